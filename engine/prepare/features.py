"""The feature columns as one array of features x rows: numbers first, then a 0/1 line for each category."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from engine.errors import InputError
from engine.jobs import check_cancelled
from engine.support.arrays import Floats, Ints
from engine.support.memory import require_memory
from engine.support.threads import map_chunks
from engine.tables.categories import category_keys
from engine.tables.table import Column

MOST_CATEGORIES = 200


@dataclass(frozen=True, eq=False)
class Features:
    names: tuple[str, ...]
    """Of the source columns, in the table's order."""
    numeric: tuple[str, ...]
    categories: dict[str, tuple[str, ...]]

    @classmethod
    def of(cls, columns: Sequence[Column]) -> "Features":
        categories = {}
        for column in columns:
            if column.kind == "date":
                raise InputError(f"{column.name} holds dates or times, so it cannot be a feature. Ignore it.")
            if column.numbers is None:
                categories[column.name] = names = column.categories()[1]
                if len(names) > MOST_CATEGORIES:
                    raise InputError(
                        f"{column.name} holds {len(names):,} different texts, and a feature may have "
                        f"{MOST_CATEGORIES} categories. Ignore it, or check how its numbers are written."
                    )
        numeric = tuple(column.name for column in columns if column.numbers is not None)
        return cls(tuple(column.name for column in columns), numeric, categories)

    @cached_property
    def line_names(self) -> tuple[str, ...]:
        pairs = (f"{name} = {value}" for name, values in self.categories.items() for value in values)
        return (*self.numeric, *pairs)

    @cached_property
    def blocks(self) -> list[slice]:
        """The lines of each category column."""
        ends = np.cumsum([len(self.numeric), *map(len, self.categories.values())]).tolist()
        return list(map(slice, ends, ends[1:]))

    @cached_property
    def line_weights(self) -> Floats:
        """Together, the lines of a category column count as one."""
        weights = np.ones(len(self.line_names))
        for block in self.blocks:
            weights[block] /= block.stop - block.start
        return weights

    def gather(self, columns: dict[str, Column], rows: Ints) -> Floats:
        """NaN marks a gap. A category that was not seen in fitting is 0 on every line."""
        require_memory(
            3 * 8 * len(self.line_names) * len(rows), "Preparing the table", "Choose fewer features."
        )
        lines = np.empty((len(self.line_names), len(rows)))

        def copy(start: int, stop: int) -> None:
            for index in range(start, stop):
                column = columns[self.numeric[index]]
                if column.numbers is None:
                    raise InputError(
                        f"{column.name} must hold numbers, as it did when the clusters were found."
                    )
                lines[index] = column.numbers if len(rows) == len(column.numbers) else column.numbers[rows]

        map_chunks(copy, len(self.numeric), 1 + 2**17 // len(rows))
        for block, (name, fitted) in zip(self.blocks, self.categories.items(), strict=True):
            codes, present = columns[name].categories()
            codes, places = codes[rows], _places(fitted, present)
            for line, place in enumerate(places, block.start):
                check_cancelled()
                lines[line] = np.where(codes < 0, np.nan, codes == place)
        return lines

    def unseen(self, columns: dict[str, Column]) -> list[str]:
        """The category columns that hold a value which was not there in fitting."""
        present = {name: columns[name].categories()[1] for name in self.categories}
        return [
            name
            for name, fitted in self.categories.items()
            if np.count_nonzero(_places(fitted, present[name]) >= 0) < len(present[name])
        ]


def _places(fitted: tuple[str, ...], present: tuple[str, ...]) -> Ints:
    """The code that each fitted category has among those present, or -1."""
    if fitted == present:
        return np.arange(len(fitted))
    keys = category_keys(pl.Series([*fitted, *present], dtype=pl.String)).to_list()
    codes = {key: code for code, key in enumerate(keys[len(fitted) :])}
    return np.array([codes.get(key, -1) for key in keys[: len(fitted)]], np.int64)
