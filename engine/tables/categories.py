"""The distinct values of a column, with different spellings of one value taken together."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
import polars as pl

from engine.support.arrays import Floats, Labels
from engine.tables.cells import CHUNK_CELLS, as_text

_EXACT_WHOLE_NUMBERS = 2**53


def category_keys(texts: pl.Series) -> pl.Series:
    """What is left when spacing, capitals, a final full stop and the form of letters are set aside."""
    plain = texts.str.normalize("NFKC").str.replace_many(["ي", "ك"], ["ی", "ک"])
    plain = plain.str.replace_all(r"[\s\x00]+", " ").str.strip_chars()
    # In short codes the capitals carry meaning: Aa is not aa.
    return plain.str.to_lowercase().str.strip_suffix(".").zip_with(plain.str.len_chars() > 2, plain)


def text_categories(texts: pl.Series, missing_marks: tuple[str, ...]) -> tuple[Labels, tuple[str, ...]]:
    """Each category takes the name of its most common spelling."""
    spellings = texts.alias("text").drop_nulls().value_counts()
    spellings = spellings.with_columns(name=pl.col("text").str.strip_chars())
    spellings = spellings.filter(~pl.col("name").is_in(list(missing_marks)))
    spellings = spellings.with_columns(key=category_keys(spellings["name"]))
    spellings = spellings.sort("key", "count", "name", descending=[False, True, False])
    codes = spellings["key"].rle_id().cast(pl.Int32)
    labels = texts.replace_strict(spellings["text"], codes, default=-1, return_dtype=pl.Int32)
    names = spellings.filter(pl.col("key").is_first_distinct())["name"]
    return np.array(labels.fill_null(-1).to_numpy(), np.int32), _as_tuple(names)


def number_categories(numbers: Floats, cells: pl.Series) -> tuple[Labels, tuple[str, ...]]:
    """Equal numbers are one category, named as its first cell is written."""
    values = pl.Series(numbers + 0.0, nan_to_null=True)
    if (values.abs() >= _EXACT_WHOLE_NUMBERS).any():  # long IDs differ in digits that a float has lost
        return text_categories(as_text(cells).set(values.is_null(), None), ())
    labels = np.array(values.rank("dense").fill_null(0).to_numpy(), np.int32) - 1
    first = np.flatnonzero(values.is_first_distinct().to_numpy() & (labels >= 0))
    return labels, _as_tuple(as_text(cells.gather(first[np.argsort(labels[first])])).str.strip_chars())


def in_order(codes: Labels, names: Sequence[str], levels: Sequence[str]) -> tuple[Labels, tuple[str, ...]]:
    """The same categories, numbered by their place among `levels`. One that is not there is missing."""
    keys = category_keys(pl.Series([*levels, *names], dtype=pl.String)).to_list()
    exact = {level: place for place, level in enumerate(levels)}
    loose = {key: place for place, key in enumerate(keys[: len(levels)])}
    places = [
        exact.get(name, loose.get(key, -1)) for name, key in zip(names, keys[len(levels) :], strict=True)
    ]
    return np.array([*places, -1], np.int32)[codes], tuple(levels)


def _as_tuple(names: pl.Series) -> tuple[str, ...]:
    starts = range(0, len(names), CHUNK_CELLS)
    return tuple(chain.from_iterable(names.slice(start, CHUNK_CELLS).to_list() for start in starts))
