"""The tables that describe one run."""

from dataclasses import replace

import numpy as np

from engine.analysis.run import Run
from engine.measures.cross_table import CrossTable
from engine.results import NOISE, Candidate
from engine.support.wording import percent_text, score_text
from gui.scene.grid import Grid, grid_of

_MOST_MEMBERS = 250


def cluster_grid(run: Run) -> Grid:
    profiles, total = run.profiles, len(run.result.labels)
    sizes, medoids = profiles.sizes.tolist(), profiles.medoids
    lines = [
        [run.cluster_name(label), f"{size:,}", percent_text(size / total), sentence]
        + ([] if medoids is None else [run.dataset.row_name(int(medoids[label]))])
        for label, (size, sentence) in enumerate(zip(sizes, profiles.sentences, strict=True))
    ]
    if noise := profiles.noise:
        lines.append(
            [run.cluster_name(NOISE), f"{noise:,}", percent_text(noise / total), "In no cluster.", ""]
        )
    headings = ["Cluster", "Rows", "Share", "What sets it apart", *["Medoid"] * (medoids is not None)]
    return grid_of(headings, lines, 3, 4)


def member_grid(run: Run) -> Grid | None:
    """For a small table whose rows have names."""
    dataset, labels = run.dataset, run.result.labels
    if len(labels) > _MOST_MEMBERS or "name" not in dataset.preparation.roles:
        return None
    names = np.array([dataset.row_name(row) for row in range(len(labels))], object)
    comma = "; " if any("," in name for name in names) else ", "
    lines = [
        [run.cluster_name(label), comma.join(names[labels == label])]
        for label in sorted(set(labels.tolist()), key=lambda label: (label == NOISE, label))
    ]
    return grid_of(["Cluster", "Members"], lines, 1)


def score_grid(run: Run) -> Grid:
    lines = [[entry.label, entry.text, entry.reading] for entry in run.scores.entries]
    return replace(grid_of(["Score", "Value", "How to read it"], lines, 2), note=" ".join(run.scores.notes))


def known_grid(run: Run) -> Grid | None:
    table = run.scores.cross_table
    if table is None:
        return None
    groups = table.line_names(run.dataset.known_names.__getitem__)
    return cross_grid("Known group", table, groups, table.column_names(run.cluster_name))


def cross_grid(corner: str, table: CrossTable, lines: tuple[str, ...], columns: tuple[str, ...]) -> Grid:
    def cell(line: int, column: int) -> str:
        return f"{table.counts[line, column - 1]:,}" if column else lines[line]

    return Grid([corner, *columns], len(lines), cell)


def candidate_grid(candidates: tuple[Candidate, ...]) -> Grid | None:
    if not candidates:
        return None
    criteria = list(candidates[0].criteria)
    lines = [
        [f"{rank}. {each.name}", f"{each.clusters:,}", *(_criterion(each.criteria.get(c)) for c in criteria)]
        for rank, each in enumerate(candidates, start=1)
    ]
    chosen = next((line for line, candidate in enumerate(candidates) if candidate.chosen), None)
    return replace(grid_of(["Candidate", "k", *criteria], lines), marked_line=chosen)


def _criterion(value: float | None) -> str:
    return score_text(value).removesuffix(".000") if value and value > 1 else score_text(value)
