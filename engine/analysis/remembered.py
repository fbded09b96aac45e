"""The user's edits, names and colours, kept in a recipe and put on the same clusters of another run."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from engine.analysis.edits import edit_entries, edited, read_edits
from engine.analysis.inheritance import with_clusters
from engine.analysis.run import Edit, Run
from engine.results import NOISE
from engine.support.documents import Section
from engine.support.notes import Note

Centres = tuple[Mapping[str, float], ...]
"""Of each cluster, by the name of a coordinate. Without them, clusters are known by their numbers."""

_MOST_COORDINATES = 50


@dataclass(frozen=True)
class Remembered:
    edits: tuple[tuple[Edit, Centres], ...] = ()
    """Each with the clusters that it was made among."""
    styles: tuple[tuple[str, str], ...] = ()
    """The name and colour of each cluster, after the edits."""
    centres: Centres = ()

    @classmethod
    def of(cls, run: Run) -> "Remembered":
        edits, stage = [], run.base
        for edit in run.edits:
            edits.append((replace(edit, result=None, sentence=""), _centres(stage)))
            stage = edited(stage, edit)
        if not any(run.names) and not any(run.colours):
            return cls(tuple(edits))
        return cls(tuple(edits), tuple(zip(run.names, run.colours, strict=True)), _centres(run))

    def put_on(self, run: Run) -> Run:
        """Clusters are numbered by size, so in another file the same one may have another number."""
        for edit, centres in self.edits:
            same = _same_clusters(run, centres) | {NOISE: NOISE}
            if not same.keys() >= set(edit.labels):
                return _noted(
                    run,
                    "Not all of the recipe's clusters returned, so its names and some edits were not used.",
                )
            run = edited(run, replace(edit, labels=tuple(sorted(same[label] for label in edit.labels))))
        if not self.styles:
            return run
        clusters, same = list(run.clusters), _same_clusters(run, self.centres)
        for old, (name, colour) in enumerate(self.styles):
            if old in same:
                clusters[same[old]] = replace(clusters[same[old]], name=name, colour=colour)
        run = with_clusters(run, clusters)
        if lost := [name for old, (name, _) in enumerate(self.styles) if name and old not in same]:
            return _noted(run, f"No cluster here is like the recipe's {', '.join(lost)}.")
        return run

    def entries(self) -> dict[str, Any]:
        edits = edit_entries(edit for edit, _ in self.edits)
        centres = self.centres or [None] * len(self.styles)
        return {
            "edits": [entry | {"centres": each} for entry, (_, each) in zip(edits, self.edits, strict=True)],
            "clusters": [
                {"name": name, "colour": colour, "centre": centre}
                for (name, colour), centre in zip(self.styles, centres, strict=True)
            ],
        }

    @classmethod
    def read(cls, parent: Section) -> "Remembered":
        clusters = parent.sections("clusters")
        for each in clusters:
            if not re.fullmatch("(#[0-9a-fA-F]{6})?", each.text("colour", "")):
                raise each.refusal("colour", "a colour like #1f77b4")
        among = (_read_centres(each.sections("centres")) for each in parent.sections("edits"))
        return cls(
            tuple(zip(read_edits(parent), among, strict=True)),
            tuple((each.text("name", ""), each.text("colour", "")) for each in clusters),
            _read_centres([each.section("centre") for each in clusters]),
        )


def _read_centres(sections: list[Section]) -> Centres:
    centres = tuple({key: each.number(key) for key in each.entries} for each in sections)
    return centres if all(centres) else ()


def _means(run: Run, places: list[int]) -> np.ndarray:
    groups, count = run.result.labels + 1, len(run.clusters) + 1
    sums = np.array([np.bincount(groups, run.dataset.matrix[:, at], count) for at in places]).reshape(
        -1, count
    )
    return np.asarray(sums / np.maximum(np.bincount(groups, minlength=count), 1)).T[1:]


def _centres(run: Run) -> Centres:
    names = run.dataset.matrix_names
    places = list(range(0, len(names), 1 + len(names) // (_MOST_COORDINATES + 1)))
    return tuple(
        {names[at]: float(f"{mean:.6g}") for at, mean in zip(places, means, strict=True)}
        for means in _means(run, places)
    )


def _same_clusters(run: Run, centres: Centres) -> dict[int, int]:
    """Old labels with the new ones, where each is the other's nearest."""
    if not centres or not run.clusters:
        return {label: label for label in range(len(run.clusters))}
    shared = {
        name: at for at, name in enumerate(run.dataset.matrix_names) if all(name in each for each in centres)
    }
    old = np.array([[each[name] for name in shared] for each in centres])
    with np.errstate(all="ignore"):
        apart = np.array([((old - mean) ** 2).sum(axis=1) for mean in _means(run, list(shared.values()))])
    nearest_old = apart.argmin(axis=1)
    return {
        label: int(new)
        for label, new in enumerate(apart.argmin(axis=0))
        if shared and nearest_old[new] == label
    }


def _noted(run: Run, text: str) -> Run:
    return replace(
        run, result=replace(run.result, notes=(*run.result.notes, Note(text, "recipe_clusters", "check")))
    )
