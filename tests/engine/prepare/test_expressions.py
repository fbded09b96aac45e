"""Conditions and new columns: their values, their mistakes, and what they cannot reach."""

import random

import numpy as np
import polars as pl
import pytest

from engine import InputError
from engine.prepare import expressions
from engine.prepare.expressions import FUNCTIONS, evaluate, matching
from engine.prepare.forms import condition, count_kept, form_expression, preview
from engine.prepare.tokens import KEYWORDS, ExpressionError
from engine.prepare.working import Working
from engine.tables.reading import read_pasted

TABLE = read_pasted(
    "zone\tvisits\tspend\tTotal Fat\tsize\tlast\tnew\tlap\tسن\n"
    "North\t5\t10.5\t1\tlow\t2024-01-01\tYes\t1:00:00\t20\n"
    "south\t0\t4\t2\thigh\t2024-01-11\tNo\t0:30:00\t30\n"
    "North\t8\t\t3\tmedium\t2024-03-01\tYes\t2:00:00\t40\n"
    "O'Hare\t2\t9\t4\tlow\t2024-02-01\tNo\t0:10:00\t50"
)
COLUMNS = {column.name: column for column in TABLE.columns}


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("spend / visits", [2.1, None, None, 4.5]),
        ("1 / 2 * visits", [2.5, 0, 4, 1]),
        ("total fat * 2 - -1", [3, 5, 7, 9]),
        ('("Total Fat" + 1) * (visits - 1)', [8, -3, 28, 5]),
        ("log(visits)", [np.log(5), None, np.log(8), np.log(2)]),
        ("mean(spend, 7 - visits)", [6.25, 5.5, -1, 7]),
        ("visits - mean(visits)", [1.25, -3.75, 4.25, -1.75]),
        ("days_since(last)", [60, 50, 0, 29]),
        ("days_since(last, '2024-03-02')", [61, 51, 1, 30]),
        ("month(last)", [1, 1, 3, 2]),
        ("round(spend / 4, 1)", [2.6, 1, None, 2.3]),
        ("coalesce(spend, 0)", [10.5, 4, 0, 9]),
        ("4 - size", [3, 1, 2, 3]),
        ("new * 10", [10, 0, 10, 0]),
        ("lap / 60", [60, 30, 120, 10]),
        ("سن + ۱٫۵", [21.5, 31.5, 41.5, 51.5]),
        ("if(visits > 2, 'often', 'seldom')", ["often", "seldom", "often", "seldom"]),
        ("case when visits > 2 then 1 else 0 end", [1, 0, 1, 0]),
        ("3", [3, 3, 3, 3]),
    ],
)
def test_values(text, values):
    assert evaluate(TABLE, text).to_list() == pytest.approx(values)


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("zone = 'north' and visits >= 5", [0, 2]),
        ('Zone == "South" OR visits ≥ 8', [1, 2]),
        ("zone not in ('NORTH', 'O''Hare')", [1]),
        ("zone = ‘North’", [0, 2]),
        ("zone like 'N%'", [0, 2]),
        ("visits in (0, 2, -1)", [1, 3]),
        ("size >= 'medium'", [1, 2]),
        ("last between '2024-01-05' and '2024-02-01'", [1, 3]),
        ("lap < '0:45:00'", [1, 3]),
        ("new = true", [0, 2]),
        ("new = 'yes' and not (spend is null)", [0]),
        ("spend > 5", [0, 3]),
    ],
)
def test_conditions(text, rows):
    assert np.flatnonzero(matching(TABLE, text)).tolist() == rows


@pytest.mark.parametrize(
    "text",
    [
        "9 - visits - 2 * visits + 8 / -visits * 2 - 1",
        "visits + 1 > 9 - visits - 1 - 1 or zone = 'south' and spend > 3 and visits < 1 or spend is null",
        "visits between 1 + 1 and 4 + 1 and spend > 9 or not visits > 0 and visits in (0, -1) or false",
        "case when visits > 2 and spend > 1 then 1 + 2 else 0 end * 2 - 1 - visits",
    ],
)
def test_a_long_chain_is_worked_out_in_parts_to_the_same_values(text, monkeypatch):
    whole = evaluate(TABLE, text)
    monkeypatch.setattr(expressions, "_LONGEST_CHAIN", 1)
    assert evaluate(TABLE, text).equals(whole)


def test_a_long_sum_is_never_parsed_whole(monkeypatch):
    parse, lengths = pl.sql_expr, []
    monkeypatch.setattr(pl, "sql_expr", lambda text: lengths.append(text.count("+")) or parse(text))
    assert evaluate(TABLE, "+".join(["visits"] * 200)).to_list() == [1000, 0, 1600, 400]
    assert max(lengths) < 100


@pytest.mark.parametrize(
    ("text", "marked", "cause"),
    [
        ("spend / vists", "vists", 'Did you mean "visits"'),
        ("zone = north", "north", "single quotes: 'north'"),
        ("spend / (visits + 1", "(", "never closed"),
        ("spend visits", "visits", "missing before"),
        ("spend * / 2", "/", "missing before"),
        ("spend +", "+", "missing after"),
        ("sqr(spend)", "sqr", 'Did you mean "sqrt"'),
        ("spend ^ 2", "^", "power"),
        ("zone = 'north", "'north", "never closed"),
        ("spend > 1,5", "5", "with a point"),
        ("zone * 2", "zone", "holds text"),
        ("size > 'huge'", "'huge'", "low, medium and high"),
        ("last > 'May'", "'May'", "not a date"),
        ("log(spend, 2)", "log(spend, 2)", "take 1 value"),
    ],
)
def test_a_mistake_is_pointed_at(text, marked, cause):
    with pytest.raises(ExpressionError, match=cause) as refusal:
        evaluate(TABLE, text)
    assert text[slice(*refusal.value.span)] == marked


def test_no_file_is_reached_and_no_code_is_run(tmp_path, monkeypatch):
    path, seen, parse = tmp_path / "other.csv", [], pl.sql_expr
    path.write_text("visits\n5\n")
    monkeypatch.setattr(pl, "sql_expr", lambda text: seen.append(text) or parse(text))
    for text in (
        f"visits in (select visits from read_csv('{path}'))",
        f"visits in (table read_csv('{path}'))",
        f"visits in (\"select\" * `from` read_csv('{path}'))",
        "__import__('os').getcwd()",
        "visits; drop table x",
    ):
        with pytest.raises(ExpressionError):
            evaluate(TABLE, text)
    assert not seen
    for tail in ("'' or ", "\\'' or ", "\\' = '' or '"):
        quoted = f"zone = 'x{tail}visits in (select visits from read_csv(''{path}'')) --'"
        try:
            assert not matching(TABLE, quoted).any()
        except ExpressionError:
            assert tail.endswith("'")


@pytest.mark.parametrize(
    "text",
    [
        "(" * 5000 + "1",
        "1" + "+1" * 5000,
        "visits" + " between 1 and 2" * 100,
        "-" * 1500 + "1",
        "not " * 1500 + "true",
    ],
    ids=len,
)
def test_an_endless_expression_is_refused(text):
    with pytest.raises(ExpressionError):
        evaluate(TABLE, text)


def test_any_text_is_worked_out_or_refused():
    dice, worked = random.Random(0), 0
    pieces = [
        *COLUMNS,
        *COLUMNS,
        *sorted(KEYWORDS),
        *(f"{name}(" for name in FUNCTIONS),
        *"+-*/%<>=,((()))))",
        "1",
        "0.5",
        "'low'",
        "1e999",
        "''",
    ]
    for _ in range(3000):
        try:
            worked += len(evaluate(TABLE, " ".join(dice.choices(pieces, k=dice.randint(1, 6))))) == 4
        except InputError:
            continue
    assert worked > 50


@pytest.mark.parametrize(
    ("key", "names", "values"),
    [
        ("ratio", ["visits", "Total Fat"], [5, 0, 8 / 3, 0.5]),
        ("log", ["visits"], np.log([6, 1, 9, 3])),
        ("reversed", ["size"], [3, 1, 2, 3]),
        ("mean", ["visits", "Total Fat"], [6, 3, 6.5, 3]),
        ("days_since", ["last"], [60, 50, 0, 29]),
    ],
)
def test_ready_forms(key, names, values):
    _, text = form_expression(key, [COLUMNS[name] for name in names], ["Total Fat"])
    assert evaluate(TABLE, text).to_list() == pytest.approx(list(values))


def test_a_form_writes_a_condition_and_a_preview_shows_values():
    working = Working(TABLE, TABLE)
    assert count_kept(working, condition(COLUMNS["zone"], "=", ["O'Hare", "south"])) == (2, 4)
    assert count_kept(working, condition(COLUMNS["Total Fat"], "between", ["2", "4"])) == (3, 4)
    shown = preview(working, "spend / visits", 2)
    assert (shown.values, shown.missing, shown.inputs.columns) == (["2.1", ""], 2, ["visits", "spend"])
