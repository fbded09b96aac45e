"""The prepared rows, and how they relate to the table."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from engine.distances.space import Space
from engine.errors import InputError
from engine.jobs import report_progress
from engine.prepare import checks
from engine.prepare import notes as account
from engine.prepare.features import AMOUNTS, Columns, Features
from engine.prepare.matrices import matrix_notes, square_of
from engine.prepare.rows import Omitted, chosen_rows, usable_rows
from engine.prepare.same_rows import fingerprinted, still_there
from engine.prepare.scaling import most_variable
from engine.prepare.settings import ColumnSpec, LeftOut, Preparation, Role, check_preparation
from engine.prepare.specs import column_specs, typed
from engine.prepare.steps import NO_STEPS, Steps, fit_steps
from engine.prepare.working import Working, working_table
from engine.support.arrays import Flags, Floats, Ints, Labels
from engine.support.notes import Note, as_notes
from engine.support.wording import counted, some_of
from engine.tables.column_names import find_columns
from engine.tables.retyping import conformed
from engine.tables.table import Column, Table

if TYPE_CHECKING:
    from engine.algorithms.auto.structure import Evidence


@dataclass(frozen=True, eq=False)
class Dataset:
    working: Working
    preparation: Preparation
    matrix: Floats
    """Used rows x prepared features: what is clustered."""
    rows: Ints
    """The table's row of each used row, rising."""
    omitted: Omitted
    values: Floats
    """Used rows x numeric features, in their original units, with gaps filled."""
    notes: tuple[Note, ...]
    description: str
    steps: Steps
    given_space: Space | None = None
    """Where the space does not follow from the features, as for a table of distances."""

    @property
    def source(self) -> Table:
        """The table as it was read."""
        return self.working.source

    @property
    def table(self) -> Table:
        """With any new columns, or with one row per customer."""
        return self.working.table

    @property
    def group_of_row(self) -> Labels | None:
        return self.working.group_of_row

    @cached_property
    def feature_names(self) -> tuple[str, ...]:
        """Empty for a table of distances."""
        return self.steps.features.names

    @property
    def value_names(self) -> tuple[str, ...]:
        return self.steps.features.numeric

    @cached_property
    def matrix_names(self) -> tuple[str, ...]:
        if self.preparation.matrix:
            return tuple(f"Coordinate {index + 1}" for index in range(self.matrix.shape[1]))
        return self.steps.matrix_names

    @property
    def known(self) -> Labels | None:
        """The known group of each used row; -1 where it is missing."""
        return self._known[0]

    @property
    def known_names(self) -> tuple[str, ...]:
        return self._known[1]

    @cached_property
    def evidence(self) -> "Evidence":
        """What the rows show of groups. Every run on them shares it."""
        from engine.algorithms.auto.structure import Evidence  # it loads the compiler

        return Evidence.of(self.space)

    @cached_property
    def space(self) -> Space:
        if self.given_space is not None:
            return self.given_space
        steps = self.steps
        if steps.reduction is not None:  # the components are all that the user asked to cluster
            return Space(self.matrix)
        columns = feature_columns(self.table, steps.features.specs, self.preparation)
        shapes = steps.shapes(self.values) if self.preparation.scale == "auto" else None
        typed_columns = steps.features.typed_columns(columns, self.rows, self.values, steps.limits)
        return Space(self.matrix, typed_columns, sources=steps.sources, shapes=shapes)

    def row_name(self, index: int) -> str:
        """For the used row at `index`."""
        row = int(self.rows[index])
        if self._name_column:
            return " ".join(self._name_column.text(row).split()) or f"Row {row + 1}"
        if (
            self.preparation.matrix
            and len(self.table.columns) == self.table.row_count
            and self.table.columns[row].heading
        ):
            return self.table.columns[row].name
        return f"Row {row + 1}"

    def without(self, places: Ints, reason: str) -> "Dataset":
        """Without the used rows at `places`, and prepared as before."""
        kept, gone = np.delete(np.arange(len(self.rows)), places), self.rows[places]
        space, left_out = self.space.take(kept), LeftOut(tuple(gone.tolist()), reason)
        return replace(
            self,
            preparation=replace(self.preparation, left_out=(*self.preparation.left_out, left_out)),
            matrix=space.vectors,
            rows=self.rows[kept],
            omitted=self.omitted | {reason: np.union1d(self.omitted.get(reason, gone), gone)},
            values=self.values[kept],
            given_space=space,
        )

    @cached_property
    def _name_column(self) -> Column | None:
        return next(iter(_with_role(self.table, self.preparation, "name")), None)

    @cached_property
    def _known(self) -> tuple[Labels | None, tuple[str, ...]]:
        if not (groups := _with_role(self.table, self.preparation, "known")):
            return None, ()
        codes, names = groups[0].categories()
        present = np.flatnonzero(np.bincount(codes[self.rows] + 1, minlength=len(names) + 1)[1:])
        renumbered = np.full(len(names) + 1, -1, np.int32)
        renumbered[present] = np.arange(len(present))
        return renumbered[codes[self.rows]] if len(present) else None, tuple(names[code] for code in present)


def prepare(table: Table | Working, preparation: Preparation) -> Dataset:
    report_progress("Preparing the features", 0)
    working = working_table(table, preparation)
    _check(working.table, preparation)
    kept, omitted = chosen_rows(working, preparation)
    if preparation.matrix:
        rows = np.flatnonzero(kept)
        distances = square_of(working.table).distances(preparation.matrix)
        space = Space.of_distances(distances if kept.all() else distances[np.ix_(rows, rows)])
        return _of_distances(working, preparation, rows, omitted, space)
    specs = [spec for spec in preparation.columns if spec.role == "feature"]
    columns = feature_columns(working.table, specs, preparation)
    if empty := [name for name, column in columns.items() if column.missing == len(kept)]:
        raise InputError(f"There are no values in {some_of(empty)}. Choose other features.")
    if preparation.most_variable:
        specs = _most_variable(specs, columns, kept, preparation)
        columns = {spec.name: columns[spec.name] for spec in specs}
    gaps, rows, unusable = usable_rows(columns, specs, kept, preparation)
    features = Features.of(specs, columns)
    steps, matrix, values, limits = fit_steps(
        features, columns, rows, np.flatnonzero(gaps[rows]), preparation
    )
    omitted |= unusable
    names = next(iter(_with_role(working.table, preparation, "name")), None)
    square = matrix_notes(working.table, "")  # whose diagonal is no wild value
    notes = [
        *account.grouping_notes(working),
        *checks.omitted_notes(omitted),
        *checks.gap_notes(columns, gaps, rows, preparation.missing),
        *account.step_notes(steps, preparation),
        *checks.wild_notes(names, steps, columns, values, rows, None if square else limits),
        *checks.feature_notes(steps, preparation, values),
        *checks.source_notes(working.table, preparation),
        *checks.table_notes(working.table, preparation, rows),
        *square,
    ]
    if len(groups := _with_role(working.table, preparation, "known")) > 1:
        notes.append(
            Note(f"Of the columns marked as known groups, only the first is used: {groups[0].name}.", "known")
        )
    description = account.description(working, preparation, steps, gaps[rows], omitted)
    return Dataset(working, preparation, matrix, rows, omitted, values, as_notes(notes), description, steps)


def transform(dataset: Dataset, other: Table) -> Dataset:
    """The rows of `other`, taken through every step just as those of `dataset` were."""
    steps, fitted = dataset.steps, replace(dataset.preparation, per=dataset.working.steps.per)
    working = working_table(_conformed(other, dataset), fitted)
    preparation = _carried_over(dataset, fitted, working)
    kept, omitted = chosen_rows(working, preparation)
    if preparation.matrix:
        square, rows = square_of(dataset.table), np.flatnonzero(kept)
        names = [dataset.table.columns[at].name for at in square.places[dataset.rows]]
        to_fitted = [working.table.columns[at] for at in find_columns(working.table, names)]
        distances = square.distances_from(working.table, to_fitted, preparation.matrix)
        return _of_distances(working, preparation, rows, omitted, dataset.space.placed(distances[rows]))
    columns = feature_columns(working.table, steps.features.specs, preparation)
    gaps, rows, unusable = usable_rows(columns, steps.features.specs, kept, preparation)
    matrix, values = steps.apply(steps.features.gather(columns, rows), np.flatnonzero(gaps[rows]))
    if not np.isfinite(matrix).all():
        raise InputError(f"{other.name} holds values far beyond those that were clustered. Check its units.")
    omitted |= unusable
    notes = [
        *account.grouping_notes(working),
        *checks.omitted_notes(omitted),
        *(
            Note(gap, gap.code, rows=gap.rows)
            for gap in checks.gap_notes(columns, gaps, rows, preparation.missing)
        ),
    ]
    if unseen := steps.features.unseen(columns):
        notes.append(
            Note(f"New categories in {some_of(unseen)} count as unlike all the earlier ones.", "unseen")
        )
    description = account.description(working, preparation, steps, gaps[rows], omitted)
    return Dataset(working, preparation, matrix, rows, omitted, values, as_notes(notes), description, steps)


def feature_columns(table: Table, specs: Iterable[ColumnSpec], preparation: Preparation) -> Columns:
    specs, blank_is_zero = list(specs), preparation.missing == "zero"
    places = find_columns(table, [spec.name for spec in specs])
    return {
        spec.name: typed(table.columns[at], spec, blank_is_zero=blank_is_zero)
        for spec, at in zip(specs, places, strict=True)
    }


def _check(table: Table, preparation: Preparation) -> None:
    check_preparation(preparation, len(table.columns))
    if "feature" in preparation.roles or preparation.matrix:
        return
    if any(column.kind != "text" and column.missing < table.row_count for column in table.columns):
        raise InputError("No column is a feature. Choose at least one to cluster on.")
    raise InputError("No column holds numbers or categories. Check the separator and the header row.")


def _with_role(table: Table, preparation: Preparation, role: Role) -> list[Column]:
    return [column for column, given in zip(table.columns, preparation.roles, strict=True) if given == role]


def _most_variable(
    specs: list[ColumnSpec], columns: Columns, kept: Flags, preparation: Preparation
) -> list[ColumnSpec]:
    amounts = Features(tuple(spec for spec in specs if spec.type in AMOUNTS))
    assert preparation.most_variable
    if len(amounts.names) <= preparation.most_variable:
        return specs
    lines = amounts.gather(columns, np.flatnonzero(kept))
    chosen = most_variable(lines, preparation.most_variable, logged=preparation.log_skewed)
    dropped = set(amounts.names) - {amounts.names[at] for at in chosen}
    return [spec for spec in specs if spec.name not in dropped]


def _of_distances(
    working: Working, preparation: Preparation, rows: Ints, omitted: Omitted, space: Space
) -> Dataset:
    used = matrix_notes(working.table, preparation.matrix)
    sentences = [
        f"The analysis used {counted(len(rows), 'row')}.",
        *used,
        *account.table_sentences(working, preparation, omitted),
    ]
    notes = (*used, *checks.omitted_notes(omitted))
    values = np.empty((len(rows), 0))
    return Dataset(
        working,
        preparation,
        space.vectors,
        rows,
        omitted,
        values,
        notes,
        " ".join(sentences),
        NO_STEPS,
        space,
    )


def _conformed(other: Table, dataset: Dataset) -> Table:
    """`other`, with each column in use read as the fitted one was: in its unit, with its codes."""
    preparation, per = dataset.preparation, dataset.working.steps.per
    texts = [
        *preparation.filters,
        *(text for _, text in preparation.derived),
        *(each.column for each in (per.summaries if per else ())),
    ]
    mentioned, features = " ".join(texts).casefold(), set(dataset.feature_names)
    places = {" ".join(column.name.split()).casefold(): at for at, column in enumerate(other.columns)}
    places |= {column.name: at for at, column in enumerate(other.columns)}
    columns = list(other.columns)
    for fitted in dataset.source.columns:
        at = places.get(fitted.name, places.get(fitted.name.casefold()))
        if at is not None and (fitted.name in features or fitted.name.casefold() in mentioned):
            columns[at] = conformed(columns[at], fitted)
    return other if tuple(columns) == other.columns else replace(other, columns=tuple(columns))


def _carried_over(dataset: Dataset, fitted: Preparation, working: Working) -> Preparation:
    """The fitted choices, for the columns and rows of another table."""
    table, features = working.table, {spec.name: spec for spec in dataset.steps.features.specs}
    specs = {
        table.columns[at].name: replace(spec, name=table.columns[at].name)
        for at, spec in zip(find_columns(table, features), features.values(), strict=True)
    }
    earlier = {spec.name.casefold(): spec for spec in fitted.columns if spec.role != "feature"}
    others = tuple(column for column in table.columns if column.name not in specs)
    for spec in column_specs(replace(table, columns=others)):
        was = earlier.get(spec.name.casefold(), ColumnSpec("", "ignored", reason="It was not a feature."))
        specs[spec.name] = replace(spec, role=was.role, reason=was.reason)
    marked = fingerprinted(dataset.table, fitted.left_out)
    return replace(
        fitted,
        columns=tuple(specs[column.name] for column in table.columns),
        left_out=still_there(table, marked),
    )
