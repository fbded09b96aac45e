"""Breaking a name into two lines."""

import re
from collections.abc import Callable


def two_lines(text: str, fits: Callable[[str], bool]) -> tuple[str, str]:
    """After the last space or hyphen that fits, though never just after a cluster's number."""
    breaks = [found.end() for found in re.finditer(r"(?<!\d) |(?<=\w)-", text)]
    if fits(text) or not breaks:
        return text, ""
    at = max((at for at in breaks if fits(text[:at].rstrip())), default=breaks[0])
    return text[:at].rstrip(), text[at:]
