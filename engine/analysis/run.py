"""A finished run with all that is shown of it."""

import re
from dataclasses import dataclass, replace

from engine.analysis.profiles import Profiles, describe
from engine.analysis.scores import Scores, evaluate
from engine.declaration import Settings
from engine.errors import InputError
from engine.measures.geometry import Geometry
from engine.methods import get_method
from engine.prepare.dataset import Dataset
from engine.results import Result
from engine.support.wording import counted


@dataclass(frozen=True, eq=False)
class Run:
    dataset: Dataset
    result: Result
    given: Settings
    """The settings as the user set them. `result.settings` has the values that were used."""
    scores: Scores
    profiles: Profiles
    names: tuple[str, ...]
    """One for each cluster; "" unless it was renamed."""
    colours: tuple[str, ...]
    """One for each cluster, as "#rrggbb"; "" for the default."""

    @property
    def method_label(self) -> str:
        return get_method(self.result.method).label

    @property
    def title(self) -> str:
        """Such as "K-means, 4 clusters"."""
        return f"{self.method_label}, {counted(self.result.cluster_count, 'cluster')}"

    def cluster_name(self, label: int) -> str:
        if label < 0:
            return "Noise"
        return (self.names[label] if label < len(self.names) else "") or f"Cluster {label + 1}"

    def renamed(self, label: int, name: str) -> "Run":
        """An empty name brings back the default."""
        name = " ".join(name.split())
        return replace(self, names=_with(self.names, label, "" if name == f"Cluster {label + 1}" else name))

    def recoloured(self, label: int, colour: str) -> "Run":
        """An empty colour brings back the default."""
        if not re.fullmatch("(#[0-9a-fA-F]{6})?", colour):
            raise InputError(f"A colour must be written like #0072b2, not {colour!r}.")
        return replace(self, colours=_with(self.colours, label, colour.lower()))


def make_run(dataset: Dataset, result: Result, given: Settings) -> Run:
    geometry = Geometry(dataset.matrix, result.labels)
    scores, profiles = evaluate(dataset, result, geometry), describe(dataset, result, geometry)
    unset = ("",) * result.cluster_count
    return Run(dataset, result, dict(given), scores, profiles, unset, unset)


def _with(texts: tuple[str, ...], label: int, text: str) -> tuple[str, ...]:
    if not 0 <= label < len(texts):
        raise InputError("Noise cannot be changed." if label < 0 else f"There is no cluster {label + 1}.")
    return (*texts[:label], text, *texts[label + 1 :])
