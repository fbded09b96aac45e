"""Lengths of time as people write them: 1:02:33, 25:31, 2 days 03:00:00, 1h 30m or PT1H30M."""

import polars as pl

from engine.jobs import check_cancelled
from engine.support.arrays import Floats
from engine.tables.cells import once_for_each_text
from engine.tables.numerals import plain_digits

_AMOUNT = r"(\d+(?:[.,]\d+)?)\s*"
_CLOCK = r"^(-)?(?:(\d+)(?: days?,? \+?|d |\.))??(?:(\d+):)?(\d+):([0-5]\d(?:[.,]\d+)?)$"
_WORDED = (
    rf"(?i)^(-)?P?(?:{_AMOUNT}d(?:ays?)?,?\s*)?T?(?:{_AMOUNT}h(?:ours?|rs?)?,?\s*)?"
    rf"(?:{_AMOUNT}m(?:in(?:ute)?s?)?,?\s*)?(?:{_AMOUNT}s(?:ec(?:ond)?s?)?)?$"
)
_SECONDS = {"2": 86_400, "3": 3600, "4": 60, "5": 1}  # by the number of the group


def read_seconds(cells: pl.Series, *, hours_first: bool = False) -> Floats:
    """NaN where there is no duration. Two parts are minutes and seconds, unless `hours_first`."""
    if cells.dtype == pl.Time:
        cells = cells.cast(pl.Duration("ns"))
    if cells.dtype == pl.Duration:
        return (cells.dt.total_microseconds() / 1e6).to_numpy(writable=True)
    return once_for_each_text(cells, lambda texts: _seconds(texts, hours_first)).to_numpy(writable=True)


def _seconds(cells: pl.Series, hours_first: bool) -> pl.Series:
    check_cancelled()
    texts = plain_digits(cells)
    seconds = _summed(texts, _CLOCK)
    if hours_first:
        seconds = (seconds * 60).zip_with(texts.str.count_matches(":") == 1, seconds)
    if seconds.null_count() > texts.null_count():
        seconds = seconds.fill_null(_summed(texts, _WORDED))
    return seconds.set(seconds.is_infinite(), None)


def _summed(texts: pl.Series, pattern: str) -> pl.Series:
    parts = [
        pl.col(group).str.replace(",", ".", literal=True).cast(pl.Float64, strict=False) * seconds
        for group, seconds in _SECONDS.items()
    ]
    total = pl.sum_horizontal(parts) * pl.when(pl.col("1").is_null()).then(1).otherwise(-1)
    given = pl.any_horizontal(pl.col(*_SECONDS).is_not_null())
    return texts.str.extract_groups(pattern).struct.unnest().select(pl.when(given).then(total)).to_series()
