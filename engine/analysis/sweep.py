"""Trying a range of k, and recommending one."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True, eq=False)
class Curve:
    label: str
    values: tuple[float | None, ...]
    """One for each k of the sweep; None where it is not defined."""
    reading: str
    """One line on how to read it."""
    best: int | None
    """The k that this curve favours."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Sweep:
    ks: tuple[int, ...]
    """Rising. It ends early where the data has too few distinct rows."""
    curves: Mapping[str, Curve]
    """`elbow`, `silhouette`, `calinski_harabasz`, `davies_bouldin`, `stability`; `xie_beni` or `bic`."""
    recommended: int
    reason: str
    """Why, in a sentence or two."""
    at_edge: bool
    """Whether a better k may lie outside the range. A note says so too."""
    notes: tuple[str, ...]
    """Sentences on the edge, on a sample, and on data without structure."""
