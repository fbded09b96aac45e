"""The feature columns as one array of features x rows: numbers first, then a 0/1 line for each category."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.distances.space import TypedColumns
from engine.errors import InputError
from engine.jobs import check_cancelled
from engine.prepare.settings import MOST_CATEGORIES, ColumnSpec
from engine.support.arrays import Floats, Ints, Labels
from engine.support.memory import require_memory
from engine.support.threads import map_chunks
from engine.tables.categories import in_order
from engine.tables.table import Column

Columns = Mapping[str, Column]
"""Typed, by the name of their feature."""

UNORDERED = ("category", "text")
AMOUNTS = ("number", "duration", "date")


@dataclass(frozen=True, eq=False)
class Features:
    specs: tuple[ColumnSpec, ...]
    """In the table's order, each with the levels or categories that it was fitted with."""

    @classmethod
    def of(cls, specs: Sequence[ColumnSpec], columns: Columns) -> "Features":
        fitted = []
        for spec in specs:
            column = columns[spec.name]
            levels = column.categories()[1] if spec.type in UNORDERED else column.levels
            if spec.type in UNORDERED and len(levels) > MOST_CATEGORIES:
                raise InputError(
                    f"{column.name} holds {len(levels):,} different texts, and a feature may have "
                    f"{MOST_CATEGORIES} categories. Ignore it, or check how its numbers are written."
                )
            fitted.append(spec if levels == spec.levels else replace(spec, levels=levels))
        return cls(tuple(fitted))

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(spec.name for spec in self.specs)

    @cached_property
    def numeric_specs(self) -> tuple[ColumnSpec, ...]:
        """Those with one line. An order counts from 1, and no is 0."""
        return tuple(spec for spec in self.specs if spec.type not in UNORDERED)

    @cached_property
    def numeric(self) -> tuple[str, ...]:
        return tuple(spec.name for spec in self.numeric_specs)

    @cached_property
    def categories(self) -> dict[str, tuple[str, ...]]:
        return {spec.name: spec.levels for spec in self.specs if spec.type in UNORDERED}

    @cached_property
    def line_names(self) -> tuple[str, ...]:
        pairs = (f"{name} = {value}" for name, values in self.categories.items() for value in values)
        return (*self.numeric, *pairs)

    @cached_property
    def sources(self) -> Ints:
        """The place of each line's feature."""
        places = {name: at for at, name in enumerate(self.names)}
        owners = (name for name, values in self.categories.items() for _ in values)
        return np.array([places[name] for name in (*self.numeric, *owners)], np.int64)

    @cached_property
    def blocks(self) -> list[slice]:
        """The lines of each category column."""
        ends = np.cumsum([len(self.numeric), *map(len, self.categories.values())]).tolist()
        return list(map(slice, ends, ends[1:]))

    @cached_property
    def places(self) -> list[tuple[int, int]]:
        """The lines of each latitude and its longitude."""
        latitudes, longitudes = (
            [at for at, spec in enumerate(self.numeric_specs) if spec.type == type]
            for type in ("latitude", "longitude")
        )
        return list(zip(latitudes, longitudes, strict=False))

    @cached_property
    def weights(self) -> Floats:
        return np.array([spec.weight for spec in self.specs], np.float64)

    @cached_property
    def line_weights(self) -> Floats:
        """Together, the lines of a category column count as one."""
        weights = np.ones(len(self.line_names))
        for block in self.blocks:
            weights[block] /= block.stop - block.start
        return weights

    def gather(self, columns: Columns, rows: Ints) -> Floats:
        """NaN marks a gap. A category that was not seen in fitting is 0 on every line."""
        require_memory(
            3 * 8 * len(self.line_names) * len(rows), "Preparing the table", "Choose fewer features."
        )
        lines = np.empty((len(self.line_names), len(rows)))

        def copy(start: int, stop: int) -> None:
            for index in range(start, stop):
                numbers = columns[self.numeric[index]].numbers
                assert numbers is not None
                lines[index] = numbers if len(rows) == len(numbers) else numbers[rows]

        map_chunks(copy, len(self.numeric), 1 + 2**17 // len(rows))
        for block, (name, fitted) in zip(self.blocks, self.categories.items(), strict=True):
            check_cancelled()
            codes = _codes(columns[name], fitted)[rows]
            lines[block] = codes == np.arange(len(fitted))[:, None]
            if columns[name].missing:
                lines[block, columns[name].categories()[0][rows] < 0] = np.nan
        return lines

    def typed_columns(
        self, columns: Columns, rows: Ints, values: Floats, limits: Floats | None
    ) -> TypedColumns:
        """`values` are the numeric ones with gaps filled, which serve as they are where they can."""
        paired = {self.numeric[line] for pair in self.places for line in pair}
        types = tuple(
            "category"
            if spec.type in UNORDERED
            else spec.type
            if spec.levels or spec.name in paired
            else "number"
            for spec in self.specs
        )
        if {"category", "order"} & set(types) or any(column.missing for column in columns.values()):
            values = np.empty((len(rows), len(self.specs)))
            for at, spec in enumerate(self.specs):
                column = columns[spec.name]
                if column.numbers is None:
                    codes = _codes(column, spec.levels)[rows]
                    values[:, at] = np.where(codes < 0, np.nan, codes)
                else:
                    values[:, at] = column.numbers[rows] - (spec.type == "order")
        if limits is not None:
            limits, of_lines = np.full((2, len(types)), [[-np.inf], [np.inf]]), limits
            limits[:, self.sources[: len(self.numeric)]] = of_lines
        levels = tuple(spec.levels for spec in self.specs)
        return TypedColumns(values, self.names, types, levels, self.weights, limits=limits)

    def unseen(self, columns: Columns) -> list[str]:
        """The category columns that hold a value which was not there in fitting."""
        return [
            name
            for name, fitted in self.categories.items()
            if ((_codes(columns[name], fitted) < 0) & (columns[name].categories()[0] >= 0)).any()
        ]


def _codes(column: Column, fitted: tuple[str, ...]) -> Labels:
    """Each row's place among the fitted categories, or -1."""
    codes, present = column.categories()
    return codes if present == fitted else in_order(codes, present, fitted)[0]
