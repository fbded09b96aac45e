"""The clusters' default colours, which colour-blind readers can tell apart."""

from collections.abc import Sequence

# The first six are Okabe and Ito's; the rest are after Paul Tol's schemes, and show on dark and on white.
PALETTE = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#6f5bc7", "#d6c52b"),
    *("#a23268", "#44bb99", "#8c8c2b", "#ee8866", "#aa4499", "#228833", "#9cb8dd", "#996633"),
)


def default_colour(cluster: int) -> str:
    return PALETTE[cluster % len(PALETTE)]


def settled_colours(kept: Sequence[str]) -> list[str]:
    """A cluster that keeps no colour gets its default, or a spare one if that is taken. Defaults are ""."""
    taken = set(kept)
    in_use = taken | {default_colour(at) for at, colour in enumerate(kept) if not colour}
    spare = (colour for colour in PALETTE if colour not in in_use)
    colours = [
        colour or (next(spare, "") if default_colour(at) in taken else "") for at, colour in enumerate(kept)
    ]
    return ["" if colour == default_colour(at) else colour for at, colour in enumerate(colours)]
