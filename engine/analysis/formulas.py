"""The rules as an Excel formula or an SQL expression. A row with a gap in a tested column gets no cluster."""

import math
import re
from collections.abc import Iterator
from datetime import date, timedelta

import numpy as np

from engine.analysis.rules import Condition
from engine.analysis.run import Run
from engine.tables.cells import as_text

_PLAIN_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,14})(\.[0-9]+)?")
_LONGEST_EXCEL_TEXT = 120


def excel_formula(run: Run) -> str:
    """For the first row of data in the exported table, to be filled down."""
    table = run.dataset.table
    row = 2 + sum(aside.place <= 0 for aside in table.aside)
    cells = {column.name: f"{_letters(at)}{row}" for at, column in enumerate(table.columns)}
    tests = []
    for name, branch in _cases(run):
        conditions = ",".join(_excel_test(each, cells[each.profile.name]) for each in branch)
        tests.append(f"IF(AND({conditions}),{_excel_text(name)},")
    return "=" + "".join(tests) + '""' + ")" * len(tests)


def sql_case(run: Run) -> str:
    """In standard SQL, with durations in seconds."""
    cases = (
        f"  WHEN {' AND '.join(map(_sql_test, branch))} THEN {_sql_text(name)}"
        for name, branch in _cases(run)
    )
    return "\n".join(["CASE", *cases, "END"])


def _cases(run: Run) -> Iterator[tuple[str, tuple[Condition, ...]]]:
    for rule in run.rules.rules if run.rules else ():
        for branch in rule.branches:
            yield run.cluster_name(rule.label), branch


def _excel_test(condition: Condition, cell: str) -> str:
    if condition.codes is None:
        return _excel_range(condition, cell)
    texts, negated, are_numbers = _spellings(condition)
    tests = [
        f'{cell}&""="{float(text):.15g}"'
        if are_numbers and text and float(text).is_integer()
        else f"{cell}={text}"
        if are_numbers and text
        else f"TRIM({cell})={_excel_text(text)}"
        for text in dict.fromkeys(" ".join(text.split()) for text in texts)
    ]
    test = tests[0] if len(tests) == 1 else f"OR({','.join(tests)})"
    return f"NOT({test})" if negated else test


def _excel_range(condition: Condition, cell: str) -> str:
    profile, unit = condition.profile, condition.profile.column.unit
    if profile.type not in ("date", "duration") and not unit:
        return ",".join([f"ISNUMBER({cell})", *(f"{cell}{sign}{at:.15g}" for sign, at in _bounds(condition))])
    # Such cells may have stayed text, and a date or a time is counted in days.
    value = f'VALUE(SUBSTITUTE({cell},{_excel_text(unit)},""))' if unit not in ("", "%") else f"VALUE({cell})"
    scale = 86_400 if profile.type == "duration" else 100 if unit == "%" else 1
    bounds = [(sign, f"{bound / scale:.15g}") for sign, bound in _bounds(condition)]
    if profile.type == "date":
        form = "{:%Y%m%d}" if _is_compact(condition) else "DATE({0.year},{0.month},{0.day})"
        bounds = [(sign, form.format(day)) for sign, day in _days(condition)]
    return ",".join([f"LEN({cell})>0", *(f"IFERROR({value}{sign}{at},FALSE)" for sign, at in bounds)])


def _days(condition: Condition) -> list[tuple[str, date]]:
    """As the start of the next day, so that times of day fit too."""
    after = date(1970, 1, 2)
    return [
        (">=" if sign == ">" else "<", after + timedelta(math.floor(at))) for sign, at in _bounds(condition)
    ]


def _is_compact(condition: Condition) -> bool:
    """Whether dates are written as 19970101."""
    return bool(as_text(condition.profile.column.cells.head(100)).str.contains(r"^\s*\d{8}\s*$").any())


def _sql_test(condition: Condition) -> str:
    column = condition.profile.column
    name = '"{}"'.format((column.heading or column.name).replace('"', '""'))
    if condition.codes is None:
        if condition.profile.type == "date":
            form = "{:%Y%m%d}" if _is_compact(condition) else "'{}'"
            return " AND ".join(f"{name} {sign} {form.format(day)}" for sign, day in _days(condition))
        return " AND ".join(f"{name} {sign} {bound:.15g}" for sign, bound in _bounds(condition))
    texts, negated, are_numbers = _spellings(condition)
    literals = [text if are_numbers else _sql_text(text) for text in texts if text or not are_numbers]
    test = f"{name} {'NOT IN' if negated else 'IN'} ({', '.join(literals)})"
    if len(literals) == 1:
        test = f"{name} {'<>' if negated else '='} {literals[0]}"
    if "" in texts and not negated:  # a box that was not ticked
        return f"({name} IS NULL OR {test})" if literals else f"{name} IS NULL"
    return test


def _bounds(condition: Condition) -> list[tuple[str, float]]:
    return [pair for pair in ((">", condition.above), ("<=", condition.up_to)) if math.isfinite(pair[1])]


def _spellings(condition: Condition) -> tuple[list[str], bool, bool]:
    """Cells as they are written; whether those are the ones that fail it; and whether all are numbers."""
    column = condition.profile.column
    texts = as_text(column.cells).fill_null("")
    first = texts.arg_unique().to_numpy()
    meets = np.isin(column.categories()[0][first], list(condition.codes or ()))
    inside, outside = (sorted(texts.gather(first[side]).to_list()) for side in (meets, ~meets))
    negated = len(inside) > max(len(outside), 6) or not inside
    are_numbers = all(_PLAIN_NUMBER.fullmatch(text) for text in (outside if negated else inside) if text)
    return (outside, True, are_numbers) if negated else (inside, False, are_numbers and any(inside))


def _excel_text(text: str) -> str:
    """Excel refuses a long text in a formula, unless it comes in pieces."""
    pieces = (text[at : at + _LONGEST_EXCEL_TEXT] for at in range(0, len(text) or 1, _LONGEST_EXCEL_TEXT))
    return "&".join('"{}"'.format(piece.replace('"', '""')) for piece in pieces)


def _sql_text(text: str) -> str:
    return "'{}'".format(text.replace("'", "''"))


def _letters(place: int) -> str:
    return ("" if place < 26 else _letters(place // 26 - 1)) + chr(ord("A") + place % 26)
