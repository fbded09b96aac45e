"""The tables that describe one run."""

from dataclasses import replace

import numpy as np

from engine.analysis.run import Run
from engine.measures.cross_table import CrossTable
from engine.results import Candidate
from engine.support.wording import number_text, percent_text, score_text
from gui.scene.grid import Grid, grid_of

_MOST_FEATURES = 500
_MOST_CATEGORY_LINES = 200
_EXAMPLE_FEATURES = 6
_MOST_EXAMPLE_CLUSTERS = 200


def size_text(run: Run, size: int) -> str:
    return f"{size:,} row{'s' * (size != 1)} · {percent_text(size / len(run.result.labels))}"


def cluster_grid(run: Run) -> Grid:
    sizes, total = run.profiles.sizes.tolist(), len(run.result.labels)
    lines = [
        [run.cluster_name(label), f"{size:,}", percent_text(size / total), sentence]
        for label, (size, sentence) in enumerate(zip(sizes, run.profiles.sentences, strict=True))
    ]
    if noise := run.profiles.noise:
        lines.append(["Noise", f"{noise:,}", percent_text(noise / total), "Rows that belong to no cluster."])
    return grid_of(["Cluster", "Rows", "Share", "What sets it apart"], lines, 3)


def centre_grid(run: Run, most_features: int = _MOST_FEATURES) -> Grid | None:
    profiles = run.profiles
    features = profiles.feature_order[:most_features]
    if not profiles.means.size:
        return None
    means = np.vstack([profiles.overall_means[features], profiles.means[:, features]])
    spreads = np.vstack([profiles.overall_spreads[features], profiles.spreads[:, features]])
    sizes = [len(run.result.labels), *profiles.sizes.tolist()]

    def cell(line: int, column: int) -> str:
        if line == len(features):
            return ("Rows", "")[column] if column < 2 else f"{sizes[column - 2]:,}"
        if column < 2:
            return (profiles.feature_names[features[line]], f"{profiles.separation[features[line]]:.0%}")[
                column
            ]
        pair = means[column - 2, line], spreads[column - 2, line]
        return " ± ".join(number_text(v, spreads[0, line] / 10) for v in pair) if np.isfinite(pair[0]) else ""

    note = "Mean ± standard deviation. Separation is the share of variance that the clusters explain."
    if len(features) < len(profiles.feature_names):
        note += f" These are the best {len(features):,} of {len(profiles.feature_names):,} features."
    return Grid(["Feature", "Separation", "Overall", *_names(run)], len(features) + 1, cell, note=note)


def category_grid(run: Run) -> Grid | None:
    lines = [(shares, at) for shares in run.profiles.categories for at in range(len(shares.categories))]
    if not lines or not run.result.cluster_count:
        return None

    def cell(line: int, column: int) -> str:
        shares, at = lines[line]
        if column == 0:
            return f"{shares.name}: {shares.categories[at]}"
        return f"{shares.overall[at] if column == 1 else shares.shares[column - 2, at]:.0%}"

    headings, note = (
        ["Category", "Overall", *_names(run)],
        "The share of each cluster's rows in each category.",
    )
    return Grid(headings, min(len(lines), _MOST_CATEGORY_LINES), cell, note=note)


def example_rows(run: Run) -> list[tuple[str, int]]:
    """Each cluster's most typical rows, then its most doubtful ones."""
    pairs = zip(run.profiles.typical_rows[:_MOST_EXAMPLE_CLUSTERS], run.profiles.doubtful_rows, strict=False)
    return [
        (kind, row)
        for typical, doubtful in pairs
        for kind, rows in (("Typical", typical), ("Doubtful", doubtful))
        for row in rows[:3].tolist()
    ]


def example_grid(run: Run) -> Grid | None:
    dataset, examples = run.dataset, example_rows(run)
    by_name = {column.name: column for column in dataset.table.columns}
    columns = [by_name[name] for name, _ in run.profiles.ranking[:_EXAMPLE_FEATURES]]

    def cell(line: int, column: int) -> str:
        kind, row = examples[line]
        if column < 3:
            return (run.cluster_name(run.result.labels[row]), kind, dataset.row_name(row))[column]
        source = columns[column - 3]
        if source.name not in dataset.value_names:
            return source.text(dataset.rows[row])
        feature = dataset.value_names.index(source.name)
        return number_text(dataset.values[row, feature], run.profiles.overall_spreads[feature] / 10)

    headings = ["Cluster", "Kind", "Row", *(column.name for column in columns)]
    note = f"Typical rows are those nearest to their cluster's centre. {run.profiles.doubt_rule}"
    return Grid(headings, len(examples), cell, (0, 1, 2), note) if examples else None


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


def _names(run: Run) -> list[str]:
    return [run.cluster_name(label) for label in range(run.result.cluster_count)]
