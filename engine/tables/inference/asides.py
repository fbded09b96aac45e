"""Rows among the data that are not data: annotations and limits at the top, and aggregates below."""

import re
from collections.abc import Sequence

import numpy as np
import polars as pl

from engine.support.arrays import Flags, Ints
from engine.tables.cells import rows_at
from engine.tables.inference.header import Top
from engine.tables.inference.stand_ins import is_stand_in
from engine.tables.inference.totals import AGGREGATE, TOTAL

_MOST_ANNOTATIONS = 40
_MOST_AGGREGATES = 100
_LONGEST_PREAMBLE = 1000
_FEWEST_SAMPLES = 3
_FEWEST_GENES = 12
_LONGEST_BREAK = 6  # rows of numbers between two annotations in words
_BEGIN = re.compile(
    r"\W*(\w*(table|data)[_ ](begin|start)|(begin|start)[_ ](of[_ ])?(table|data))\W*|\[data\]", re.IGNORECASE
)
_END = r"(?i)^\W*(\w*(table|data)[_ ]end|end[_ ](of[_ ])?(table|data|file))\W*$"
_LIMIT = re.compile(
    r"(l?lo[dqr]|m?dl|pql|rl|mcl|l[dq]|nwg)s?( ?\(.*\))?|.*\b((detection|reporting|quanti\w+) limits?"
    r"|limits? of \w+|guideline"
    r"( values?)?)\b.*|(nachweis|bestimmungs)grenze|l[ií]mite de (d[eé]tec|[qc]uanti|rileva)\w+"
    r"|检出限|[検定][出量]下限値?|предел обнаружения",
    re.IGNORECASE,
)
_TRAIT = re.compile(
    r"(age|sex|gender|batch|dose|time|day|group|class|grade|stage|status|bmi|weight|replicate|survival)\b.*",
    re.IGNORECASE,
)
_STATISTIC = re.compile(
    rf"{TOTAL}|mean|average|avg|median|mode|min(imum)?|max(imum)?|range|s\.?d\.?|sem?|cv|n|count|variance"
    r"|st(an)?d(ard)?\.? ?(dev(iation)?|err(or)?)?\.?|stdev|\d\d%|mittelwert|moyenne|[ée]cart.type",
    re.IGNORECASE,
)


def end_of_preamble(text: str) -> int:
    """Where the table starts in a text that has a begin mark; 0 in any other."""
    start = 0
    for _ in range(_LONGEST_PREAMBLE):
        if not (end := text.find("\n", start) + 1):
            break
        if end - start < 200 and _BEGIN.fullmatch(text[start:end].strip()[:60].rstrip(",;")):
            return end
        start = end
    return 0


def find_begin_mark(grid: pl.DataFrame) -> int | None:
    """The row, such as GEO's !series_matrix_table_begin, after which the table starts."""
    for row, text in enumerate(grid.to_series().head(min(_LONGEST_PREAMBLE, grid.height - 2))):
        if text and len(text) < 60 and _BEGIN.fullmatch(text.strip()) and not any(grid.row(row)[1:]):
            return row
    return None


def find_end_mark(body: pl.DataFrame) -> int | None:
    tail = body.to_series().tail(1000)
    rows = tail.str.contains(_END).arg_true() + (body.height - len(tail))
    return next((row for row in rows if row and not any(body.row(row)[1:])), None)


def annotation_count(top: Top, first: int) -> int:
    """How many rows from `first` describe the columns, as a treatment or an age does above genes."""
    last = min(first + _MOST_ANNOTATIONS, len(top.texts) - _FEWEST_GENES)
    if last <= first or top.numeric[0] or top.numeric.sum() < _FEWEST_SAMPLES:
        return 0
    values, words = top.values[:, top.numeric], top.words[:, top.numeric]
    worded = 2 * words.sum(axis=1) > top.filled[:, top.numeric].sum(axis=1)
    labelled, end = False, first
    for row in range(first, last):
        if not top.words[row, 0] or row >= end + _LONGEST_BREAK:
            break
        if worded[row]:  # but "refused" all along a row is one person's answers
            varied = len({top.texts[row][at] for at in np.flatnonzero(top.words[row] & top.numeric)}) > 1
            if labelled or (varied and (row == first or words[row].all())):
                labelled, end = True, row + 1
    body = slice(max(end, (first + len(values)) // 2), None)
    if worded[body].any() or np.isnan(values[body]).all():
        return 0
    low, high = np.nanmin(values[body]), np.nanmax(values[body])
    given = ~np.isnan(values)
    whole = given & (values == np.rint(values))
    all_whole = (whole == given).all(axis=1) & given.any(axis=1)
    # Whole numbers are telling only above rows that hardly have any.
    nonzero = given[body] & (values[body] != 0)
    share = whole[body][nonzero].mean() if nonzero.any() else 1
    telling = share ** top.numeric.sum() < 1e-5 and not (all_whole[body] & nonzero.any(axis=1)).any()
    for row in range(end, last):
        numbers = values[row][given[row]]
        named = bool(_TRAIT.fullmatch(top.texts[row][0]))
        far = (
            len(numbers)
            and share < 0.5
            and ((numbers / 2 > high - low / 2) | (numbers / 2 < low - high / 2)).all()
        )
        coded = telling and all_whole[row]
        if not top.words[row, 0] or not (worded[row] or coded or named or (far and labelled)):
            break
        if labelled or (worded[row] and row > first) or (coded and (named or len(set(numbers)) > 1)):
            end = row + 1
    return end - first


def limit_rows(body: pl.DataFrame, rows: Ints) -> list[int]:
    """Those of `rows`, at either end, that hold detection limits."""
    if len(rows) < 4:
        return []
    ends = np.unique(np.concatenate([rows[:3], rows[-3:]]))
    labels = body[:, :3]
    found = []
    for row, cells in ((row, labels.row(row)) for row in ends.tolist()):
        for at, text in enumerate(cells):
            if text and len(text) < 80 and _LIMIT.fullmatch(text.strip()):
                others = labels.to_series(at).drop_nulls()
                # DL is also an airline and a state, among other short codes.
                is_code = len(text) < 4 and others.str.contains(r"^[A-Z]{2,3}$").all()
                if (others == text).sum() == 1 and not is_code:
                    found.append(row)
                    break
    if found and found[0] <= rows[2]:  # a laboratory gives its methods and units there too
        found = sorted({*found, *(row for row in rows[:4].tolist() if _is_worded(body.row(row)))})
    return found


def _is_worded(row: Sequence[str | None]) -> bool:
    cells = pl.Series(row, dtype=pl.String)
    return not (is_stand_in(cells) | cells.str.contains(r"^\W*\d").fill_null(False).to_numpy()).any()


def aggregate_count(body: pl.DataFrame, rows: Ints) -> int:
    """How many of the last `rows` are a block of aggregates or of statistics."""
    last = rows[-min(2 * _MOST_AGGREGATES, len(rows)) :]
    most = min(_MOST_AGGREGATES, len(rows) // 2)
    if most < 2:
        return 0
    cells = [[(cell or "").strip() for cell in row] for row in rows_at(body[:, :3], last).rows()]
    labels = [next((text for text in row if re.search(r"[^\W\d]|%", text)), "").rstrip(":") for row in cells]
    statistics = _run_at_end(np.array([bool(_STATISTIC.fullmatch(label[:40])) for label in labels]))
    if 1 < statistics <= most and len({label.lower() for label in labels[-statistics:]}) == statistics:
        return statistics
    named = pl.Series(labels).str.contains(AGGREGATE).to_numpy()
    gaps = len(last) - 1 - np.flatnonzero(np.diff(last) > 1)
    unkeyed = [_run_at_end(np.array([not row[at] for row in cells])) for at in range(min(2, body.width - 1))]
    keyed = [count for at, count in enumerate(unkeyed) if all(row[at] for row in cells[: len(cells) - count])]
    # Empty rows all through a table only part its groups.
    after_gap = [int(gaps[0])] if len(gaps) and gaps[0] <= most else []
    for count in (*after_gap, *keyed):
        if statistics < count <= most and not named[:-count].any():
            heading = labels[-count] and sum(map(bool, body.row(int(last[-count])))) == 1 and len(gaps) == 1
            set_apart = count in after_gap and count > 1 and (count in keyed or heading)
            if named[-count:].any() or set_apart:
                return count
    run = _run_at_end(named)
    return (
        run if statistics < run <= most and not named[:-run].any() and len(set(labels[-run:])) == run else 0
    )


def stray_block(rows: Ints) -> range:
    """The places among `rows` of a short block after the table's only gap, which may be of aggregates."""
    starts = np.flatnonzero(np.diff(rows) > 1) + 1
    is_short = len(starts) == 1 and len(rows) - starts[0] <= min(len(rows) / 4, _MOST_AGGREGATES)
    return range(starts[0], len(rows)) if is_short else range(0)


def _run_at_end(flags: Flags) -> int:
    return len(flags) if flags.all() else int(flags[::-1].argmin())
