"""Cluster colours that colour-blind readers can tell apart, and that hold steady between frames."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import chain, cycle

from engine.analysis.palette import PALETTE, default_colour
from engine.analysis.run import Run
from engine.measures.agreement import match_clusters
from engine.support.arrays import Ints, Labels
from engine.support.sampling import sample_rows

NOISE_COLOUR = "#8d95a1"
PENDING_COLOUR = "#9aa9bd"
ORDERED_COLOURS = ("#440154", "#414487", "#2a788e", "#22a884", "#7ad151", "#f2dc20")  # viridis
SIGNED_COLOURS = ("#2166ac", "#92c5de", "#f7f7f7", "#f4a582", "#b2182b")  # ColorBrewer's RdBu
GREY_SHADES = ("#e2e2e2", "#858585", "#111111")
_GREYS = ("#111111", "#9e9e9e", "#5e5e5e", "#b8b8b8", "#808080")
_MATCHING_ROWS = 2000


def grey_for(place: int) -> str:
    return _GREYS[place % len(_GREYS)]


def run_colours(run: Run) -> tuple[str, ...]:
    return tuple(colour or default_colour(cluster) for cluster, colour in enumerate(run.colours))


def following_colours(
    labels: Labels, count: int, earlier: Labels, earlier_colours: Sequence[str]
) -> tuple[str, ...]:
    """Give each cluster the colour that most of its rows had before."""
    rows = _matching_rows(len(labels))
    return inherited_colours(match_clusters(labels[rows], earlier[rows], count).tolist(), earlier_colours)


@lru_cache(maxsize=1)
def _matching_rows(row_count: int) -> Ints:
    return sample_rows(row_count, _MATCHING_ROWS)


def inherited_colours(parents: Sequence[int], parent_colours: Sequence[str]) -> tuple[str, ...]:
    """A few clusters end up with the first colours of the palette, which differ most."""
    repeats = len(parents) > len(PALETTE)
    taken = set(PALETTE[max(len(parents), 4) :])
    kept = []
    for parent in parents:
        colour = parent_colours[parent] if parent < len(parent_colours) else ""
        kept.append("" if colour in taken and not repeats else colour)
        taken.add(colour)
    spare = chain((colour for colour in PALETTE if colour not in taken), cycle(PALETTE))
    return tuple(colour or next(spare) for colour in kept)
