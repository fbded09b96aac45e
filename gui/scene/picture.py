"""One clustering, ready to draw: a finished run, a frame of a running one, or bare points."""

from dataclasses import dataclass, replace

import numpy as np

from engine.analysis.palette import default_colour
from engine.analysis.run import Run, cluster_name
from engine.prepare.dataset import Dataset
from engine.results import PENDING, Candidate, Ensemble, Result, Snapshot, Step
from engine.support.arrays import Flags, Floats, Ints, Labels
from gui.scene.colours import NOISE_COLOUR, following_colours, grey_for, run_colours
from gui.scene.markers import Marker, grey_marker
from gui.scene.membership import MembershipMap, membership_map
from gui.scene.tree import Tree, tree_of


@dataclass(frozen=True, eq=False)
class Picture:
    dataset: Dataset
    labels: Labels
    colours: tuple[str, ...] = ()
    names: tuple[str, ...] = ()
    """As the user gave them; empty for a cluster that was not renamed."""
    caption: str = ""
    """What is shown, unless it is a finished run."""
    centers: Floats | None = None
    core: Flags | None = None
    membership: MembershipMap | None = None
    tree: Tree | None = None
    ensemble: Ensemble | None = None
    member: int | None = None
    """The member of the ensemble whose labels these are."""
    candidates: tuple[Candidate, ...] = ()
    medoids: Ints | None = None
    """The row that stands for each cluster."""
    step: Step | None = None
    is_grey: bool = False

    def name(self, label: int) -> str:
        return "" if label == PENDING else cluster_name(label, self._given_name(label))

    def short_name(self, label: int) -> str:
        return f"{label + 1} {self._given_name(label)}".strip()

    def colour(self, label: int) -> str:
        return self.colours[label] if 0 <= label < len(self.colours) else NOISE_COLOUR

    def marker(self, label: int) -> Marker:
        return grey_marker(label) if self.is_grey else Marker(self.colour(label))

    def in_grey(self) -> "Picture":
        return replace(self, colours=tuple(map(grey_for, range(len(self.colours)))), is_grey=True)

    def styled_as(self, run: Run) -> "Picture":
        return replace(self, colours=run_colours(run), names=run.names)

    def _given_name(self, label: int) -> str:
        return self.names[label] if 0 <= label < len(self.names) else ""


def bare_picture(dataset: Dataset) -> Picture:
    return Picture(dataset, np.full(len(dataset.rows), PENDING, np.int32))


def picture_of(
    dataset: Dataset, snapshot: Snapshot, earlier: Picture | None = None, caption: str = ""
) -> Picture:
    """Its colours follow those of `earlier`, if that shows the same rows."""
    count = max(snapshot.cluster_count, 0 if snapshot.centers is None else len(snapshot.centers))
    if earlier is not None and earlier.dataset is dataset:
        colours = following_colours(snapshot.labels, count, earlier.labels, earlier.colours)
    else:
        colours = tuple(map(default_colour, range(count)))
    tree = earlier.tree if earlier else None
    return Picture(
        dataset,
        snapshot.labels,
        colours,
        caption=caption,
        centers=snapshot.centers,
        core=snapshot.core,
        membership=membership_map(snapshot, all_rows=not caption),
        tree=tree if tree is not None and tree.linkage is snapshot.linkage else tree_of(snapshot),
        ensemble=snapshot.ensemble,
        candidates=snapshot.candidates,
        medoids=_medoids(snapshot, count),
    )


def _medoids(snapshot: Snapshot, count: int) -> Ints | None:
    """In the order of the clusters. After an edit they may no longer be one to a cluster."""
    rows = snapshot.model.get("medoids") if isinstance(snapshot, Result) else None
    if rows is None or rows.max() >= len(snapshot.labels):
        return None
    rows = rows[np.argsort(snapshot.labels[rows])]
    return rows if np.array_equal(snapshot.labels[rows], np.arange(count)) else None


def run_picture(run: Run) -> Picture:
    return picture_of(run.dataset, run.result).styled_as(run)


def member_picture(result: Picture, member: int) -> Picture:
    assert result.ensemble is not None
    labels = result.ensemble.members[member].astype(np.int32)
    colours = following_colours(labels, int(labels.max()) + 1, result.labels, result.colours)
    caption = f"Member {member + 1}: {result.ensemble.member_names[member]}"
    return Picture(result.dataset, labels, colours, caption=caption, ensemble=result.ensemble, member=member)
