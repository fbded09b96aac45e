"""Numbers and lists as they are written in sentences and tables."""

import math
from collections.abc import Sequence

NOT_DEFINED = "not defined"


def score_text(value: float | None) -> str:
    if value is None:
        return NOT_DEFINED
    if value and not 1e-12 < abs(value) < 1e12:
        return f"{value:.3g}"
    if 0 < abs(value) < 0.0005:
        return f"{value:.1e}"
    return f"{value:,.3f}" if abs(value) < 100 else f"{value:,.1f}"


def number_text(value: float, step: float) -> str:
    """`value` with just enough digits to show a change of `step`."""
    place = math.floor(math.log10(step)) if step > 0 else 0
    if abs(value) >= 1e15 or place < -9:
        if abs(value) < 10.0**place / 2:
            return "0"
        digits = math.floor(math.log10(abs(value))) - place + 1
        return f"{value:.{min(max(digits, 3), 16)}g}"
    return f"{value:z,.{max(0, -place)}f}"


def percent_text(share: float) -> str:
    """Never 0% or 100% unless it is so."""
    if 0 < share <= 0.005:
        return "under 1%"
    return "over 99%" if 0.995 <= share < 1 else f"{share:.0%}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(items: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(items[:-1]), *items[-1:])))


def some_of(items: Sequence[str], total: int | None = None) -> str:
    """The first few, and how many more there are."""
    more = (total or len(items)) - len(items[:5])
    return listed([*items[:5], f"{more:,} more"] if more else items)


def excerpt(text: str) -> str:
    """A cell or a name in quotation marks, short enough for a message."""
    line = " ".join("".join(letter if letter.isprintable() else " " for letter in text[:200]).split())
    return f'"{line[:30]}…"' if len(line) > 30 else f'"{line}"'
