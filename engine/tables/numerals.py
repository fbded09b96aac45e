"""Numbers as people write them: 1,234.5 or 1.234,5 or ۱۲٫۵ or $12 or 12% or (12)."""

import numpy as np
import polars as pl

from engine.jobs import check_cancelled
from engine.support.arrays import Flags, Floats
from engine.tables.cells import CHUNK_CELLS

DECIMALS = {".": "Point (1.5)", ",": "Comma (1,5)"}
OTHER_DECIMAL = {".": ",", ",": "."}

_MISSING_MARK = (
    r"(?i)^\s*(|[-–—?.…:*_~]+|n\.?\s?/?a\.?|n\.?/?d\.?|-?nan|<na>|null|none|nil|missing|unknown|\\N|؟"
    r"|#(n/a|nv|div/0!|value!|ref!|spill!|calc!|num!|null!|name\?))\s*$"
)
# Spreadsheets translate their errors, but keep the shape: #WERT!, #¡VALOR!, #NOM?, #Н/Д, Err:502.
_ERROR = (
    r"^\s*(#[¡¿]?\p{L}[\p{L}\p{M}0/_.\\ -]*[!?]|#\p{L}{1,4}[/.]\p{L}{1,2}\.?|#{3,}|\p{L}{3,6}: ?5\d\d"
    r"|#(NV|NB|YOK|SAKNAS|PUUTTUU|HIÁNYZIK|NEDOSTUPNÝ|NENÍ_K_DISPOZICI))\s*$"
)
_ZEROS = "۰٠０०"  # Persian, Arabic, full-width, Devanagari
_PLAIN_SIGNS = {
    **{chr(ord(zero) + digit): str(digit) for zero in _ZEROS for digit in range(10)},
    **dict.fromkeys("−–－", "-"),
    **dict.fromkeys("\u00a0\u202f\u2009٬'’", " "),
    **dict.fromkeys("\u200e\u200f\u061c\u202a\u202b\u202c\ufeff\x00\x1a", ""),
    "．": ".",
    "，": ",",
    "،": ",",
    "＋": "+",
}
# Persian writes 17.25 as ۱۷/۲۵. Four digits before the slash would be a year and its month.
_PERSIAN_SLASH = r"^(-?[۰-۹]{1,3})/([۰-۹]+)$"
_CURRENCY_NAME = r"USD|EUR|GBP|CHF|JPY|INR|IRR|kr\.?|zł|Kč|Rs\.?|ریال|ريال|تومان"
UNIT = rf"(?:(?:US|AU|CA|NZ|HK|[RAC])?\p{{Sc}}|[%٪％]|{_CURRENCY_NAME})"


def read_numbers(texts: pl.Series, decimal: str) -> Floats:
    """The finite number in each cell, with `decimal` as the decimal mark; NaN where there is none."""
    numbers = np.empty(len(texts))
    for start in range(0, len(texts), CHUNK_CELLS):
        check_cancelled()
        chunk, part = texts.slice(start, CHUNK_CELLS), numbers[start : start + CHUNK_CELLS]
        plain = _plain(chunk, decimal)
        part[:] = plain.to_numpy()
        if plain.null_count() > chunk.null_count():
            rest = np.flatnonzero(np.isnan(part))
            rest = rest[_flags(chunk[rest].str.contains(r"\d"), False)]
            if len(rest):
                part[rest] = _dressed(chunk[rest].str.strip_chars(), decimal).to_numpy()
        part[np.isinf(part)] = np.nan
    return numbers


def is_number(texts: pl.Series) -> Flags:
    """With either decimal mark."""
    found = ~np.isnan(read_numbers(texts, "."))
    rest = np.flatnonzero(~found)
    found[rest] = ~np.isnan(read_numbers(texts[rest], ","))
    return found


def is_missing_mark(texts: pl.Series) -> Flags:
    """Whether each cell is one of the usual ways to say that a number is missing."""
    return _flags(texts.str.contains(_MISSING_MARK), True)


def is_error(texts: pl.Series) -> Flags:
    """Whether each cell is a spreadsheet's error, in any language."""
    return _flags(texts.str.contains(_ERROR), False)


def plain_digits(texts: pl.Series) -> pl.Series:
    return texts.str.replace_many(list(_PLAIN_SIGNS), list(_PLAIN_SIGNS.values())).str.strip_chars()


def find_decimal(texts: pl.Series) -> str | None:
    """The mark that reads more of the cells, if either does."""
    counts = {decimal: np.count_nonzero(~np.isnan(read_numbers(texts, decimal))) for decimal in DECIMALS}
    return None if counts["."] == counts[","] else max(counts, key=counts.__getitem__)


def _flags(truths: pl.Series, if_empty: bool) -> Flags:
    """Each call of polars has a fixed cost, which is most of the time that a small table takes."""
    return (truths.fill_null(if_empty) if truths.has_nulls() else truths).to_numpy()


def _plain(texts: pl.Series, decimal: str) -> pl.Series:
    if decimal == ",":
        texts = texts.str.replace_many([".", ","], ["?", "."])
    return texts.cast(pl.Float64, strict=False)


def _dressed(texts: pl.Series, decimal: str) -> pl.Series:
    padded = _plain(texts, decimal)
    if padded.null_count() == 0:
        return padded
    signs = {**_PLAIN_SIGNS, "٫": decimal}
    bare = pl.col("text").str.replace(_PERSIAN_SLASH, "${1}٫${2}")
    bare = bare.str.replace_many(list(signs), list(signs.values()))
    bare = bare.str.strip_chars().str.replace(r"^\((.*)\)$|^([^-]+)-$", "-${1}${2}")  # accountants' negatives
    bare = bare.str.replace(rf"^-\s*{UNIT}\s*", "-").str.replace(rf"^{UNIT}\s*|\s*{UNIT}$", "")
    tidy = texts.alias("text").to_frame().select(bare).to_series()
    group = f"[ {OTHER_DECIMAL[decimal]}]"
    whole = rf"[1-9][0-9]{{0,2}}(?:{group}[0-9]{{3}})+|[1-9][0-9]?(?:,[0-9]{{2}})+{group}[0-9]{{3}}|[0-9]*"
    well_formed = tidy.str.contains(rf"^[-+]?(?:{whole})(?:[{decimal}][0-9]*)?(?:[eE][-+]?[0-9]+)?$")
    ungrouped = tidy.str.replace_many([" ", OTHER_DECIMAL[decimal]], ["", ""])
    return _plain(ungrouped, decimal).set(~well_formed, None)
