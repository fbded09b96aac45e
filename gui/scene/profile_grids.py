"""The tables that say what the clusters are like: profiles, rules, markers and example rows."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from engine.analysis.amounts import AmountProfile
from engine.analysis.categories import ShareProfile
from engine.analysis.column_profile import ALL, ColumnProfile
from engine.analysis.profiles import WIDE, Profiles
from engine.analysis.run import Run
from engine.analysis.sentences import NOTABLE
from engine.support.arrays import Floats
from engine.support.wording import percent_text
from engine.tables.retyping import value_text
from gui.scene.colours import NOISE_COLOUR, run_colours
from gui.scene.grid import Grid, grid_of

STANDS_OUT = 2 * NOTABLE
_TINTS = {True: ("#fdeee5", "#f9d3bf"), False: ("#e8f1f8", "#c8dff0")}
"""Above or below all rows: a little, and far."""
_EXAMPLE_FEATURES = 4
_EXAMPLES = 3
_MOST_EXAMPLE_CLUSTERS = 200


class Line(NamedTuple):
    """A line of the profile table."""

    profile: ColumnProfile
    statistic: str
    figures: Floats
    contrasts: Floats

    @property
    def title(self) -> str:
        name = self.profile.name
        return f"{name}: {self.statistic}" if self.is_share else f"{name} ({self.statistic})"

    @property
    def is_share(self) -> bool:
        return isinstance(self.profile, ShareProfile)

    @property
    def reach(self) -> float:
        """From the lowest figure to the highest."""
        return float(np.nanmax(self.figures) - np.nanmin(self.figures))

    def text(self, cluster: int, with_spread: bool = False) -> str:
        profile = self.profile
        text = profile.text(float(self.figures[cluster]))
        return f"{text} {profile.spread_text(cluster)}".strip() if text and with_spread else text


def headline(profile: ColumnProfile) -> Line:
    return Line(profile, profile.statistic, profile.figures, profile.contrasts)


def every_line(profile: ColumnProfile) -> Iterator[Line]:
    """One for each category; of two, one tells all."""
    if isinstance(profile, ShareProfile) and len(profile.levels) > 2:
        yield from map(Line, [profile] * len(profile.levels), profile.levels, *profile.by_level)
    else:
        yield headline(profile)


def sections(profiles: Profiles) -> list[tuple[str, Sequence[ColumnProfile]]]:
    """A few annotations would be lost below thousands of features, so they then come first."""
    both = [("Features", profiles.features), ("Not used for clustering", profiles.unused)]
    step = -1 if len(profiles.unused) < WIDE <= len(profiles.features) else 1
    every = [*both[::step], ("Used through new columns", profiles.ingredients)]
    return [(title, columns) for title, columns in every if columns]


def explanation(profiles: Sequence[ColumnProfile]) -> str:
    amounts = [profile for profile in profiles if isinstance(profile, AmountProfile)]
    logs = ", on a log scale where a median is given" * any(each.statistic == "median" for each in amounts)
    gaps = " Gaps are left out." * any(each.counts[ALL] < len(each.grouping.rows) for each in profiles)
    return f"Explained is the share of a column's variation that lies between the clusters{logs}.{gaps}"


def line_grid(run: Run, lines: Sequence[Line | str], with_spread: bool = False) -> Grid:
    """A text among `lines` heads those below it."""
    profiles = list(dict.fromkeys(line.profile for line in lines if isinstance(line, Line)))
    is_tested = any(not (profile.is_feature or profile.is_ingredient) for profile in profiles)
    count = len(run.profiles.sizes)
    sizes = [*run.profiles.sizes.tolist(), len(run.result.labels)]

    def cell(at: int, column: int) -> str:
        cluster = column - 3 - is_tested
        if at == 0:
            return "Rows" if column == 0 else f"{sizes[cluster]:,}" if cluster >= ALL else ""
        line, above = lines[at - 1], lines[at - 2]
        if isinstance(line, str):
            return line * (column == 0)
        if column == 0 or cluster >= ALL:
            return line.text(cluster, with_spread) if column else line.title
        if at > 1 and isinstance(above, Line) and above.profile is line.profile:
            return ""
        if column == 1:
            return f"{line.profile.separation:.0%}"
        return line.profile.difference.p_text if line.profile.difference else ""

    def tint(at: int, column: int) -> str:
        line, cluster = lines[at - 1], column - 3 - is_tested
        if at == 0 or cluster < 0 or isinstance(line, str) or abs(z := line.contrasts[cluster]) < NOTABLE:
            return ""
        return _TINTS[bool(z > 0)][int(abs(z) >= 3 * NOTABLE)]

    return Grid(
        ["Column", "Explained", *["p"] * is_tested, "All rows", *map(run.cluster_name, range(count))],
        len(lines) + 1,
        cell,
        note=explanation(profiles),
        section_lines=frozenset(at for at, line in enumerate(lines, start=1) if isinstance(line, str)),
        tint=tint,
    )


def with_key(grid: Grid, profiles: Sequence[ColumnProfile]) -> Grid:
    """For paper, where no tooltip explains the shades and the tests."""
    note = f"Red is above all rows, and blue below. {grid.note}"
    if tests := sorted({each.difference.test for each in profiles if each.difference}):
        note += f" Each p is from a {' or '.join(tests)} test, and is not corrected for the number of tests."
    return replace(grid, note=note)


def profile_grid(run: Run, with_spread: bool = False) -> Grid | None:
    lines: list[Line | str] = []
    for title, columns in sections(run.profiles):
        lines += [title, *(line for profile in columns for line in every_line(profile))]
    return line_grid(run, lines, with_spread) if lines and len(run.profiles.sizes) else None


def rule_grid(run: Run) -> Grid | None:
    if run.rules is None:
        return None
    lines = [
        [run.cluster_name(rule.label), rule.words]
        + ["" if math.isnan(share) else percent_text(share) for share in (rule.precision, rule.coverage)]
        for rule in run.rules.rules
    ]
    note = (
        f"{run.rules.summary} Right is the share of a rule's rows that are in its cluster, and Covers the "
        "share of the cluster that meets the rule."
    )
    return replace(
        grid_of(["Cluster", "Rule", "Right", "Covers"], lines, 1),
        note=note,
        colours=_colours(run, (rule.label for rule in run.rules.rules)),
    )


def marker_grid(run: Run) -> Grid | None:
    lines = [
        [
            run.cluster_name(cluster),
            headline(profile).title if profile.statistic == "median" else profile.name,
            *map(profile.text, profile.figures[[cluster, ALL]]),
            f"{difference:+.1f}",
        ]
        for cluster, profile, difference in run.profiles.markers
    ]
    grid = grid_of(["Cluster", "Column", "In the cluster", "All rows", "Difference"], lines, 1)
    note = "Means, unless named as medians. The difference is from the other rows, in standard deviations."
    return (
        replace(grid, note=note, colours=_colours(run, (each.cluster for each in run.profiles.markers)))
        if lines
        else None
    )


def example_rows(run: Run) -> list[tuple[str, int]]:
    """Each cluster's most typical rows, then its borderline ones."""
    profiles, examples = run.profiles, list[tuple[str, int]]()
    for typical, borderline in zip(
        profiles.typical_rows[:_MOST_EXAMPLE_CLUSTERS], profiles.borderline_rows, strict=False
    ):
        typical = typical[: min(_EXAMPLES, (len(typical) + 1) // 2)]
        kinds = ["Typical" if profiles.medoids is None else "Medoid", *["Typical"] * _EXAMPLES]
        examples += zip(kinds, typical.tolist(), strict=False)
        examples += [
            ("Borderline", row) for row in borderline[~np.isin(borderline, typical)][:_EXAMPLES].tolist()
        ]
    return examples


def example_grid(run: Run) -> Grid | None:
    examples = example_rows(run)
    grid = row_grid(run, [row for _, row in examples])

    def cell(line: int, column: int) -> str:
        return examples[line][0] if column == 1 else grid.cell(line, column - (column > 0))

    medoid = "A medoid is the row that stands for its cluster. " * (run.profiles.medoids is not None)
    note = f"{medoid}Typical rows lie deepest inside their cluster. {run.profiles.borderline_rule}"
    headings = ["Cluster", "Kind", *grid.headings[1:]]
    text_columns = (0, *(column + 1 for column in grid.text_columns))
    colours = _colours(run, (run.result.labels[row] for _, row in examples))
    return Grid(headings, len(examples), cell, text_columns, note, colours=colours) if examples else None


def row_grid(run: Run, rows: Sequence[int]) -> Grid:
    """Rows of the dataset by name, with the features that best separate the clusters."""
    dataset, features = run.dataset, run.profiles.features[:_EXAMPLE_FEATURES]

    def cell(line: int, column: int) -> str:
        row = rows[line]
        if column < 2:
            return dataset.row_name(row) if column else run.cluster_name(int(run.result.labels[row]))
        profile, place = features[column - 2], int(dataset.rows[row])
        if not isinstance(profile, AmountProfile) or profile.column.numbers is None:
            return profile.column.text(place)
        value = float(profile.column.numbers[place])
        return value_text(profile.column, value) if abs(value) < 1e5 else profile.text(value)

    in_words = (at for at, profile in enumerate(features, start=2) if isinstance(profile, ShareProfile))
    return Grid(["Cluster", "Row", *(each.name for each in features)], len(rows), cell, (0, 1, *in_words))


def _colours(run: Run, labels: Iterable[int]) -> list[str]:
    colours = (*run_colours(run), NOISE_COLOUR)
    return [colours[label] for label in labels]
