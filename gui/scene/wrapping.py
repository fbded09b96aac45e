"""Breaking a name into lines."""

import re
from collections.abc import Callable


def in_lines(text: str, fits: Callable[[str], bool], most: int) -> list[str]:
    """Each ends after the last space or hyphen that fits."""
    breaks = [found.end() for found in re.finditer(r" |(?<=\w)-", text)]
    if most == 1 or fits(text) or not breaks:
        return [text]
    at = max((at for at in breaks if fits(text[:at].rstrip())), default=breaks[0])
    return [text[:at].rstrip(), *in_lines(text[at:], fits, most - 1)]
