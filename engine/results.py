"""What a method shows while it runs, and what it returns."""

from collections.abc import Callable, Generator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeAlias

from engine.support.arrays import Array, Flags, Floats, Ints, Labels

NOISE = -1
PENDING = -2
"""The label of a row that a running method has not reached yet."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Ensemble:
    """The members of an ensemble and what was made of them. A field is None until it is known."""

    members: Array
    """One line of labels, 0 and up, for each member: members x rows."""
    member_names: tuple[str, ...]
    quality: Floats | None = None
    diversity: Floats | None = None
    kept: Flags | None = None
    """Which members the consensus uses."""
    cluster_weights: Floats | None = None
    """A weight or stability for each cluster of each member, member after member."""
    cluster_kept: Flags | None = None
    weight_name: str = "Weight"
    coassociation: Floats | None = None
    """A square image, 0 to 1, of at most 256 pixels a side, with the rows in order of cluster."""
    lifetimes: Floats | None = None
    """The range of cut heights that gives k clusters, at index k."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Candidate:
    """One of several partitions that a method weighed against each other."""

    name: str
    clusters: int
    criteria: Mapping[str, float | None]
    """The columns of the ranking, by heading. The first decides the order."""
    settings: Mapping[str, Any] = field(default_factory=dict)
    """Changes to the settings that make the same method return this candidate; empty if none do."""
    chosen: bool = False


@dataclass(frozen=True, eq=False, kw_only=True)
class Snapshot:
    """A clustering at one moment: all that the plots draw. Its arrays are never changed afterwards."""

    labels: Labels
    centers: Floats | None = None
    memberships: Floats | None = None
    """Rows x clusters; each row adds to 1."""
    linkage: Floats | None = None
    """SciPy's format, with rising heights. While a tree builds, it holds the merges so far."""
    leaf_of_row: Labels | None = None
    """Each row's leaf, where the tree stands on fewer leaves than there are rows."""
    core: Flags | None = None
    """The core rows of a density method. Its other clustered rows are border rows."""
    ensemble: Ensemble | None = None
    candidates: tuple[Candidate, ...] = ()
    """Best first."""

    @cached_property
    def cluster_count(self) -> int:
        return int(self.labels.max(initial=NOISE)) + 1

    @property
    def leaf_count(self) -> int:
        return len(self.labels) if self.leaf_of_row is None else int(self.leaf_of_row.max()) + 1


@dataclass(frozen=True, eq=False, kw_only=True)
class Result(Snapshot):
    """A finished clustering. Labels run from 0 by falling size, and noise is -1."""

    confidence: Floats | None = None
    """0 to 1 for each row. Unless the method says otherwise, its membership of its own cluster."""
    unusual: Flags | None = None
    """Rows far from all others. They have a cluster, but did not shape it."""
    verdict: str = ""
    """What a method that chooses for itself chose, why, and how sure it is."""
    notes: tuple[str, ...] = ()
    statistics: Mapping[str, float] = field(default_factory=dict)
    """Figures that only the method knows, such as `iterations` or `bic`."""
    model: Mapping[str, Array] = field(default_factory=dict)
    """The fitted arrays that the method's `assign` needs, beyond the other fields."""
    method: str = ""
    settings: Mapping[str, Any] = field(default_factory=dict)
    """The values used, suggested ones included. Arrays are left out."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Step:
    """What a method did in one true step on a small table. Its frame's message says so in a sentence."""

    visited: int | None = None
    """The row that DBSCAN has in hand."""
    radius: float | None = None
    neighbours: Ints | None = None
    """The rows within `radius` of it."""
    frontier: Ints | None = None
    """The rows that wait to be visited."""
    assigned: bool = False
    """The rows have just gone to their nearest centres."""
    moved_from: Floats | None = None
    """Where the centres were before this move."""


@dataclass(frozen=True, eq=False)
class Frame:
    """One step of a running method."""

    message: str
    progress: float
    snapshot: Callable[[], Snapshot] | None = None
    """Called, if at all, before the method goes on; so a run that nobody watches pays for no pictures."""
    step: Step | None = None


Frames: TypeAlias = Generator[Frame, None, Result]
