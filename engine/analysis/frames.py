"""The numbers behind the profiles, the rules and the markers, as tables for a file."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from engine.analysis.amounts import AmountProfile
from engine.analysis.categories import ShareProfile
from engine.analysis.column_profile import ALL, ColumnProfile
from engine.analysis.formulas import excel_formula, sql_case
from engine.analysis.run import Run
from engine.support.arrays import Floats

_SHEET_CELLS = 500_000
_SHEET_CLUSTERS = 500


def profile_frame(run: Run) -> pl.DataFrame:
    """A line for each statistic of each column. Shares run from 0 to 1; a date is in days since 1970."""
    profiles = run.profiles
    sizes = np.append(profiles.sizes, len(run.result.labels)).astype(np.float64)
    lines: list[tuple[ColumnProfile | None, str, str | None, Floats]] = [(None, "rows", None, sizes)]
    lines += [(each, *line) for each in profiles.columns.values() for line in _statistics(each, sizes)]
    owners, statistics, categories, figures = zip(*lines, strict=True)
    tested = [each and each.difference for each in owners]
    table = np.array(figures)
    before = [
        pl.Series("Column", [each and each.name for each in owners], pl.String),
        pl.Series("Role", [each and _role(each) for each in owners], pl.String),
        pl.Series("Statistic", statistics),
        pl.Series("Category", categories, pl.String),
        pl.Series("All rows", table[:, ALL], nan_to_null=True),
    ]
    after = [
        pl.Series("Explained", [each and each.separation for each in owners], pl.Float64),
        pl.Series("Test", [each and each.test for each in tested], pl.String),
        pl.Series("p", [each and each.p for each in tested], pl.Float64),
    ]
    taken, clusters = {series.name for series in (*before, *after)}, []
    for label in range(len(profiles.sizes)):
        name = run.cluster_name(label)
        while name in taken:
            name += f" ({label + 1})"
        taken.add(name)
        clusters.append(pl.Series(name, table[:, label], nan_to_null=True))
    return pl.DataFrame([*before, *clusters, *after])


def rule_frame(run: Run) -> pl.DataFrame | None:
    """Its shares are of rows held aside."""
    if run.rules is None:
        return None
    rules = run.rules.rules
    schema = {"Cluster": pl.String, "Rule": pl.String, "Right": pl.Float64, "Covers": pl.Float64}
    lines = [(run.cluster_name(rule.label), rule.words, rule.precision, rule.coverage) for rule in rules]
    frame = pl.DataFrame(lines, schema, orient="row").fill_nan(None)
    overall = {"Accuracy of all rules": run.rules.accuracy, "Rows held aside": run.rules.held_aside}
    frame = frame.with_columns(pl.lit(value).alias(name) for name, value in overall.items())
    return frame.with_columns(pl.col(pl.Float64).round(4))


def marker_frame(run: Run) -> pl.DataFrame | None:
    texts = dict.fromkeys(("Cluster", "Column", "Statistic"), pl.String)
    numbers = dict.fromkeys(("In the cluster", "All rows", "Standard deviations from the rest"), pl.Float64)
    lines = [
        (run.cluster_name(at), each.name, each.statistic, *each.figures[[at, ALL]], difference)
        for at, each, difference in run.profiles.markers
    ]
    return pl.DataFrame(lines, texts | numbers, orient="row") if lines else None


def result_sheets(run: Run) -> dict[str, pl.DataFrame]:
    """The sheets that go beside the labelled table in a workbook."""
    profiles, sheets = run.profiles, {}
    count = len(profiles.sizes)
    if profiles.columns and 0 < count <= _SHEET_CLUSTERS and count * len(profiles.columns) <= _SHEET_CELLS:
        sheets["Profiles"] = profile_frame(run)
    if (rules := rule_frame(run)) is not None:
        formulas = {"Cluster": ["Excel formula", "SQL"], "Rule": [excel_formula(run)[1:], sql_case(run)]}
        sheets["Rules"] = pl.concat([rules, pl.DataFrame(formulas)], how="diagonal")
    if (markers := marker_frame(run)) is not None:
        sheets["Markers"] = markers
    return sheets


def _statistics(profile: ColumnProfile, sizes: Floats) -> Iterator[tuple[str, str | None, Floats]]:
    if isinstance(profile, AmountProfile):
        yield "mean", None, profile.means
        yield "median" + " of a sample" * profile.sampled, None, profile.quantiles[:, 3]
        yield "standard deviation", None, profile.spreads
    elif isinstance(profile, ShareProfile):
        yield from (
            ("share", level, shares) for level, shares in zip(profile.levels, profile.shares.T, strict=True)
        )
    if profile.counts[ALL] < sizes[ALL]:
        yield "gaps", None, sizes - profile.counts


def _role(profile: ColumnProfile) -> str:
    return "feature" if profile.is_feature else "in a feature" if profile.is_ingredient else "not used"
