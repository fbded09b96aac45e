"""A finished run with all that is shown of it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from typing import Literal, TypeAlias
from uuid import uuid4

from engine.analysis.own_values import notes_for
from engine.analysis.profiles import Profiles, describe
from engine.analysis.rules import Rules, find_rules
from engine.analysis.scores import Scores, evaluate
from engine.analysis.stability import Stability
from engine.analysis.structure import Structure, structure_of
from engine.declaration import Settings
from engine.errors import InputError
from engine.measures.geometry import Geometry
from engine.methods import get_method
from engine.methods.parameters import distance_name
from engine.prepare.dataset import Dataset
from engine.results import Result
from engine.running import measured_for
from engine.support.notes import Note, as_notes
from engine.support.wording import counted

Operation: TypeAlias = Literal["run", "cut", "merge", "split", "leave out", "assign"]
_TESTED_AHEAD = 12


def new_id() -> str:
    return uuid4().hex[:12]


@dataclass(frozen=True)
class Cluster:
    """It keeps its id, and with that its name and colour, in every run that it returns in."""

    id: str = field(default_factory=new_id)
    name: str = ""
    """Empty unless it was renamed."""
    colour: str = ""
    """As "#rrggbb"; empty for the default."""


@dataclass(frozen=True, eq=False)
class Edit:
    """One change that the user made to a result."""

    operation: Operation
    labels: tuple[int, ...]
    """The clusters concerned, as they were numbered before it."""
    k: int | None = None
    """The number of parts that a split was asked for."""
    result: Result | None = None
    """A split's clustering of the rows of its cluster."""
    sentence: str = ""


class Findings:
    """What is worked out from a result when it is first wanted. Renamed copies of a run share it."""

    def __init__(self, dataset: Dataset, result: Result) -> None:
        self._dataset, self._result = dataset, result
        self._geometry: Geometry | None = None
        self.stability: Stability | None = None
        """It takes many runs, so it is here only once `stability_of` has been asked for it."""

    @cached_property
    def scores(self) -> Scores:
        return evaluate(self._dataset, self._result, self._shared_geometry("profiles"))

    @cached_property
    def profiles(self) -> Profiles:
        return describe(self._dataset, self._result, self._shared_geometry("scores"))

    @cached_property
    def rules(self) -> Rules | None:
        return find_rules(self.profiles)

    @cached_property
    def structure(self) -> Structure:
        return structure_of(self._dataset.space, self._result, lambda: self._dataset.evidence)

    def _shared_geometry(self, other_user: str) -> Geometry:
        """Kept only until both have had it, since it is as long as the table."""
        result = self._result
        geometry = self._geometry or Geometry(measured_for(self._dataset.space, result), result.labels)
        self._geometry = None if other_user in vars(self) else geometry
        return geometry


@dataclass(frozen=True, eq=False)
class Run:
    dataset: Dataset
    result: Result
    given: Settings
    """The settings as the user set them. `result.settings` has the values that were used."""
    findings: Findings
    clusters: tuple[Cluster, ...]
    id: str = field(default_factory=new_id)
    parent: str | None = None
    """The id of the run that `operation` made this one from."""
    operation: Operation = "run"
    edits: tuple[Edit, ...] = ()
    unedited: "Run | None" = None

    @property
    def base(self) -> "Run":
        """The run as its method gave it, before `edits`."""
        return self.unedited or self

    @property
    def structure(self) -> Structure:
        return self.findings.structure

    @property
    def scores(self) -> Scores:
        return self.findings.scores

    @property
    def profiles(self) -> Profiles:
        return self.findings.profiles

    @property
    def rules(self) -> Rules | None:
        return self.findings.rules

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(cluster.name for cluster in self.clusters)

    @property
    def colours(self) -> tuple[str, ...]:
        return tuple(cluster.colour for cluster in self.clusters)

    @property
    def notes(self) -> tuple[Note, ...]:
        """Every note from reading to scoring: what the window, the command line and the report give."""
        earlier = (*self.dataset.table.notes, *notes_for(self.dataset, self.result), *self.result.notes)
        return as_notes((*earlier, self.result.verdict, self.structure.sentence, *self.scores.notes))

    @property
    def method_label(self) -> str:
        return get_method(self.result.method).label

    @property
    def distance(self) -> str:
        """The name of the one that its silhouette is measured with."""
        return distance_name(self.result.settings.get("metric") or self.dataset.space.metric)

    @property
    def title(self) -> str:
        """Such as "K-means, 4 clusters"."""
        method = self.method_label + ", edited" * bool(self.edits)
        return f"{method}, {counted(self.result.cluster_count, 'cluster')}"

    def worked_out(self) -> "Run":
        """The same run with its findings ready, so that the window's own thread never waits for them."""
        _ = self.scores, self.profiles, self.structure, self.rules
        _ = [profile.difference for profile in self.profiles.unused[:_TESTED_AHEAD]], self.profiles.markers
        return self

    def cluster_name(self, label: int) -> str:
        return cluster_name(label, self.clusters[label].name if 0 <= label < len(self.clusters) else "")

    def quoted_name(self, label: int) -> str:
        """For a sentence."""
        name = self.cluster_name(label)
        return name if name == cluster_name(label) else f"“{name}”"

    def renamed(self, label: int, name: str) -> "Run":
        """An empty name brings back the default."""
        name = " ".join(name.split())
        return self._with_cluster(label, name="" if name == cluster_name(label) else name)

    def recoloured(self, label: int, colour: str) -> "Run":
        """An empty colour brings back the default."""
        if not re.fullmatch("(#[0-9a-fA-F]{6})?", colour):
            raise InputError(f"A colour must be written like #0072b2, not {colour!r}.")
        return self._with_cluster(label, colour=colour.lower())

    def styled(self, names: Sequence[str], colours: Sequence[str]) -> "Run":
        ids = chain((cluster.id for cluster in self.clusters), iter(new_id, ""))
        return replace(self, clusters=tuple(map(Cluster, ids, names, colours)))

    def _with_cluster(self, label: int, **changes: str) -> "Run":
        if not 0 <= label < len(self.clusters):
            raise InputError("Noise cannot be changed." if label < 0 else f"There is no cluster {label + 1}.")
        changed = replace(self.clusters[label], **changes)
        return replace(self, clusters=(*self.clusters[:label], changed, *self.clusters[label + 1 :]))


def cluster_name(label: int, given: str = "") -> str:
    return "Noise" if label < 0 else given or f"Cluster {label + 1}"


def make_run(
    dataset: Dataset, result: Result, given: Settings, parent: Run | None = None, operation: Operation = "run"
) -> Run:
    clusters = tuple(Cluster() for _ in range(result.cluster_count))
    parent_id = None if parent is None else parent.id
    return Run(
        dataset, result, dict(given), Findings(dataset, result), clusters, new_id(), parent_id, operation
    )
