"""What cells mean: bounds, dashes, codes, durations, dates and scales."""

import datetime
import random
from dataclasses import replace

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest

from engine.errors import InputError
from engine.tables.export import export_table
from engine.tables.frames import column_from, table_from_frame
from engine.tables.inference.scale_words import find_order
from engine.tables.reading import read_pasted, read_table
from engine.tables.retyping import as_type, conformed, is_yes_no, value_text
from engine.tables.storing import table_from_bytes, table_to_bytes
from tests.engine.tables.table_helpers import cells_of, opened, table_of

NAN = np.nan
SCALE = [1, 2, 3, 4, 5, 3, 2, 4]


def column_of(cells, name="x"):
    table = table_of(**{name: cells}, other=np.arange(len(cells)) / 4)
    back = table_from_bytes(*table_to_bytes(table)).columns[0]
    np.testing.assert_array_equal(back.numbers, table.columns[0].numbers)
    assert (back.kind, back.levels, back.unit) == (
        table.columns[0].kind,
        table.columns[0].levels,
        table.columns[0].unit,
    )
    return back


def day(*parts):
    return (datetime.datetime(*parts) - datetime.datetime(1970, 1, 1)) / datetime.timedelta(days=1)


def remedied(path, note):
    return read_table(path, replace(read_table(path).options, **note.remedies[0].reading))


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["<0.01", "< 0.01", "<0.01", "2.5", ">1000", "≥ 7"], [0.01, 0.01, 0.01, 2.5, 1000, 7]),
        (["0", "1", "3+", "3+", "2"], [0, 1, 3, 3, 2]),
        (["<LOD", "0.4", "BDL", "0.2", "NA"], [0.2, 0.4, 0.2, 0.2, NAN]),
        (["ND", "<0.1", "0.5"], [0.1, 0.1, 0.5]),
        (["n.d.", "0.1", "0.5"], [NAN, 0.1, 0.5]),
        ([" -   ", " 1,200.50 ", " (3.25)", " - "], [0, 1200.5, -3.25, 0]),
        ([" $-   ", " $(12.00)", " $5.50 "], [0, -12, 5.5]),
        (["-", "$12.50", "$3.00"], [0, 12.5, 3]),
        (["-", "12.5", "3"], [NAN, 12.5, 3]),
        (["#WERT!", "#¡VALOR!", "#Н/Д", "#NOM?", "#SAYI/0!", "Err:502", "####", "1.5"], [NAN] * 7 + [1.5]),
        (["<30", "30-59", ">=60", "<30", "5"], None),
        (["<=50", ">50", "<=50"], None),
        (["#ff0000", "#00ff00", "#fun"], None),
    ],
)
def test_stand_ins_for_numbers(cells, numbers):
    np.testing.assert_array_equal(column_of(cells).numbers, numbers)


def test_a_plain_dash_is_missing_until_the_user_says_that_it_is_zero(tmp_path):
    table = opened(tmp_path, "x,y\n-,1\n2,5\n3,2\n")
    assert (table.columns[0].missing, table.notes[0].level) == (1, "check")
    assert remedied(table.path, table.notes[0]).columns[0].numbers.tolist() == [0, 2, 3]


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("shop;sales\na;796\nb;1.430\nc;12.005\n", [796, 1430, 12005]),
        ("shop\tsales\na\t796\nb\t1.430\nc\t512\n", [796, 1430, 512]),
        ("shop;sales\na;796\nb;1,430\nc;512\n", [796, 1430, 512]),
        ("shop;sales\na;2\nb;1.435\nc;3.125\n", [2, 1.435, 3.125]),
        ("shop;sales\na;796\nb;1.430\nc;2.5\n", [796, 1.43, 2.5]),
    ],
)
def test_hundreds_beside_thousands_settle_the_mark(text, numbers):
    assert read_pasted(text).columns[1].numbers.tolist() == numbers


@pytest.mark.parametrize(
    ("cells", "codes"),
    [
        ([*SCALE, 999], [999]),
        ([*SCALE, 99, 98, 99], [98, 99]),
        ([*SCALE, -99, 999], [-99, 999]),
        ([-3.5, 12.1, 7.7, 20.4, 0.3, -999.9], [-999.9]),
        ([20_000, 35_000, 90_000, 41_000, 52_000, -99], [-99]),
        ([18, 25, 40, 67, 80, 99], []),
        ([5, 120, 480, 610, 30, 999], []),
        ([9, 19, 49, 19, 9, 999, 999], []),
        ([-40, -80, 15, 60, 3, -99], []),
        ([*SCALE, 9], []),
        ([*SCALE, 1000], []),
    ],
)
def test_only_a_plain_code_is_missing(cells, codes):
    np.testing.assert_array_equal(
        column_of(cells).numbers, [NAN if cell in codes else cell for cell in cells]
    )


def test_a_code_is_named_can_be_kept_and_is_exported(tmp_path):
    table = opened(tmp_path, "a,b,c\n" + "".join(f"{value},{value},{value}\n" for value in [*SCALE, 9]))
    (note,) = table.notes
    assert (note.code, note.level, note.values["codes"]) == ("missing_codes", "check", ["9"])
    kept = remedied(table.path, note)
    assert (kept.notes, kept.columns[0].numbers[-1]) == ((), 9)
    export_table(tmp_path / "out.csv", table, {})
    assert (tmp_path / "out.csv").read_text().endswith("9,9,9\n")


def test_chance_makes_no_codes_among_many_skewed_counts():
    counts = np.random.default_rng(0).lognormal(2, 1.5, (30, 3000)).astype(int)
    assert not table_from_frame(pl.DataFrame(counts)).notes


@pytest.mark.parametrize(
    ("name", "cells", "kind", "numbers"),
    [
        (
            "x",
            ["1:02:33", "0:00:05.5", "25:00:01", "59:10", "DNF"],
            "duration",
            [3753, 5.5, 90001, 3550, NAN],
        ),
        ("x", ["0 days 01:00:00", "2 days, 0:00:01"], "duration", [3600, 172801]),
        ("x", ["1h 30m", "2h 5min 3s", "45m", "PT1H2M"], "duration", [5400, 7503, 2700, 3720]),
        ("sleep", ["7:30", "8:15"], "duration", [27000, 29700]),
        ("time", ["06:00", "18:00"], "date", [0.25, 0.75]),
        ("start", ["06:00:00", "03:00:00"], "date", [0.25, 0.125]),
        ("x", ["6:00 AM", "6:00 PM"], "date", [0.25, 0.75]),
        (
            "x",
            ["19970101", "19981231", "19970630"],
            "date",
            [day(1997, 1, 1), day(1998, 12, 31), day(1997, 6, 30)],
        ),
        ("x", ["19970101", "19981331", "19970630"], "number", [19970101, 19981331, 19970630]),
        ("x", ["01/02/2024", "25/12/2023", ""], "date", [day(2024, 2, 1), day(2023, 12, 25), NAN]),
        ("x", ["12/1/2010 8:26", "1/13/2011 18:00"], "date", [day(2010, 12, 1, 8, 26), day(2011, 1, 13, 18)]),
        ("x", ["01.02.24", "03.04.24"], "date", [day(2024, 2, 1), day(2024, 4, 3)]),
        ("x", ["2024-02-01T06:00:00Z", "2024-02-02"], "date", [day(2024, 2, 1, 6), day(2024, 2, 2)]),
        ("x", ["2024-02-01 06:00:00+02:00"] * 2, "date", [day(2024, 2, 1, 4)] * 2),
        (
            "x",
            ["5-Jan-21", "March 3, 2020", "Feb 2019"],
            "date",
            [day(2021, 1, 5), day(2020, 3, 3), day(2019, 2, 1)],
        ),
        ("x", ["2020 Q2", "2020-11"], "date", [day(2020, 4, 1), day(2020, 11, 1)]),
        (
            "x",
            ["1403/01/01", "1403/12/30", "1357/11/22"],
            "date",
            [day(2024, 3, 20), day(2025, 3, 20), day(1979, 2, 11)],
        ),
    ],
)
def test_durations_are_seconds_and_dates_are_days(name, cells, kind, numbers):
    column = column_of(cells, name)
    assert column.kind == kind
    np.testing.assert_allclose(column.numbers, numbers, rtol=1e-12)


def test_dates_that_can_be_read_in_two_ways_get_a_check(tmp_path):
    table = opened(tmp_path, "when,x\n01/02/2024,1\n03/04/2024,5\n")
    assert table.columns[0].numbers[0] == day(2024, 1, 2)
    other = remedied(table.path, table.notes[0])
    assert (other.columns[0].numbers[0], other.notes) == (day(2024, 2, 1), ())


def test_25_hours_in_a_workbook_are_a_duration_and_go_out_as_one(tmp_path):
    book, lengths = (
        openpyxl.Workbook(),
        [datetime.timedelta(seconds=each) for each in (90001, 60, 70 * 86400)],
    )
    for row in [["bike", "x"], *([length, 1.5] for length in lengths)]:
        book.active.append(row)
    book.save(tmp_path / "in.xlsx")
    table = read_table(tmp_path / "in.xlsx")
    assert table.columns[0].numbers.tolist() == [90001, 60, 70 * 86400]
    assert value_text(table.columns[0], 3753.2) == "1:02:33"
    export_table(tmp_path / "out.csv", table, {})
    assert "25:00:01,1.5" in (tmp_path / "out.csv").read_text()
    export_table(tmp_path / "out.xlsx", table, {})
    assert [cell.value for cell in openpyxl.load_workbook(tmp_path / "out.xlsx").active["A"][1:]] == lengths


@pytest.mark.parametrize(
    "levels",
    [
        "low|Medium|HIGH",
        "Very low|Low|High|Very high",
        "Never|Rarely|Sometimes|Often|Always",
        "Poor|Fair|Good|Very Good|Excellent",
        "Very Inaccurate|Moderately Inaccurate|Slightly Inaccurate|Slightly Accurate|Very Accurate",
        "Not at all useful|Slightly useful|Moderately useful|Very useful|Extremely useful",
        "Disagree strongly|Disagree|Neither agree nor disagree|Agree",
        "Very difficult|Difficult|Neutral|Easy",
        "Never|Once a year|Every three months|Monthly|2-3 times a month|Weekly|More than once a week|Daily",
        "Under 18|18-24|25-34|65+",
        "Less than $10,000|$10,000 - $49,999|$50,000 to $99,999|$100,000 or more",
        "< 6 months|6-12 months|1-2 years|Over 2 years",
        "I hate it!-5|-4|0|+2|I love it!+5",
        "1 - Low|2 - Medium|3 - High",
        "S|M|L|XL",
        "High school|Bachelor's degree|Master's degree|PhD",
        "nie|selten|oft|immer",
        "کم|متوسط|زیاد",
    ],
)
def test_a_scale_in_words_gets_its_order(levels):
    levels = tuple(levels.split("|"))
    assert find_order(random.Random(0).sample([*levels, "Don't know"], len(levels) + 1)) == levels


@pytest.mark.parametrize(
    "answers",
    ["red|green|blue", "Yes|No|No phone service", "1 - North|2 - South|3 - East", "A1|B2|C3", "low|high|red"],
)
def test_categories_get_no_order(answers):
    assert find_order(answers.split("|")) == ()


def test_questions_share_a_scale_and_no_answer_is_missing():
    table = table_of(
        a=["low", "high", "medium", "very high", "low", "Don't know"], b=["high", "low", "very high"] * 2
    )
    first, second = table_from_bytes(*table_to_bytes(table)).columns
    assert first.levels == second.levels == ("low", "medium", "high", "very high")
    assert (first.categories()[0].tolist(), first.missing) == ([0, 2, 1, 3, 0, -1], 1)
    assert as_type(second, "order").numbers.tolist() == [3, 1, 4] * 2


@pytest.mark.parametrize(
    ("cells", "type", "levels", "numbers"),
    [
        (["b", "a", "Cat", "b"], "order", ("cat", "b"), [2, NAN, 1, 2]),
        (["10", "2", "2.0", "7"], "order", (), [3, 1, 1, 2]),
        (["10.0", "2.0"], "order", ("2", "7", "10"), [3, 1]),
        (["Oui", "non", "", "oui"], "yesno", (), [1, 0, NAN, 1]),
        (["Pear", "", "", "Pear"], "yesno", (), [1, 0, 0, 1]),
        (["No", "No"], "yesno", (), [0, 0]),
        (["Yes", "Yes"], "yesno", (), [1, 1]),
        (["TRUE", "FALSE"], "yesno", ("No", "Yes"), [1, 0]),
        (["1", "2", "1"], "yesno", (), [0, 1, 0]),
        (["x", "y", "z", "3,5", "w"], "number", (), [NAN, NAN, NAN, 3.5, NAN]),
        (["35°30'0\"S", "51.5 N", "-2"], "latitude", (), [-35.5, 51.5, -2]),
        (["45000", "45001.5"], "date", (), [day(2023, 3, 15), day(2023, 3, 16, 12)]),
        (["2001", "1999"], "date", (), [day(2001, 1, 1), day(1999, 1, 1)]),
        (["13:00", "14:30"], "duration", (), [780, 870]),
        (["90 min", "2 min"], "duration", (), [5400, 120]),
        (["19970101"] * 3, "number", (), [19970101] * 3),
    ],
)
def test_a_column_takes_the_chosen_type(cells, type, levels, numbers):
    np.testing.assert_array_equal(as_type(column_of(cells), type, levels).numbers, numbers)


def test_numbers_as_categories_keep_their_order_and_their_gaps():
    column = as_type(column_of([10, 2, 2.0, 1, 5, 3, 999]), "category")
    assert (column.numbers, column.categories()[1]) == (None, ("1", "2", "3", "5", "10"))
    assert np.isnan(as_type(column, "number").numbers[-1])


def test_a_type_that_fits_no_cell_is_refused():
    for type in ("number", "date", "duration", "yesno"):
        with pytest.raises(InputError, match="x"):
            as_type(column_of(["red", "green", "blue"]), type)


def test_yes_or_no_is_told_from_other_pairs():
    pairs = ["Yes No", "0 1", "true false", "Ja Nein", "male female", "1 2"]
    assert [is_yes_no(column_of(pair.split() * 3)) for pair in pairs] == [True] * 4 + [False] * 2


@pytest.mark.parametrize(
    ("fitted", "new", "units"),
    [
        (["61 kg", "70 kg"], ["134 lb"], "lb.*kg"),
        (["61 kg", "70 kg"], ["60 kg", "134 lb"], "lb.*kg"),
        (["$5", "$7"], ["€6"], r"€.*\$"),
    ],
)
def test_new_rows_in_another_unit_are_refused(fitted, new, units):
    with pytest.raises(InputError, match=f"weight.*{units}"):
        conformed(column_of(new, "weight"), column_of(fitted, "weight"))


def test_new_rows_follow_the_fitted_codes():
    assert conformed(column_of(["62 KG"]), column_of(["61 kg", "70 kg"])).numbers.tolist() == [62]
    np.testing.assert_array_equal(conformed(column_of([999, 2]), column_of([*SCALE, 999])).numbers, [NAN, 2])
    assert conformed(column_of([*SCALE, 99]), column_of([1, 50, 120])).numbers[-1] == 99


def test_new_dates_follow_the_fitted_order_of_day_and_month():
    new = column_of(["03/04/2024"])
    assert conformed(new, column_of(["25/12/2023", "01/02/2024"])).numbers[0] == day(2024, 4, 3)
    assert conformed(new, column_of(["12/25/2023", "01/02/2024"])).numbers[0] == day(2024, 3, 4)


def test_frames_are_read_as_files_are():
    frame = pd.DataFrame(
        {
            "x": [1.5, NAN, 3],
            "n": pd.array([1, None, 3], "Int64"),
            "size": pd.Categorical(["big", "wee", None], ["wee", "big"], ordered=True),
            "when": pd.to_datetime(["2020-01-02", None, "2020-01-03"]),
            "took": pd.to_timedelta([1, 2, 3], "min"),
            7: ["a", None, 5],
        },
        index=["p", "q", "r"],
    )
    table = table_from_frame(frame)
    assert cells_of(table)[0] == ["p", "1.5", "1", "big", "2020-01-02 00:00:00", "0:01:00", "a"]
    assert [column.missing for column in table.columns] == [0, 1, 1, 1, 1, 0, 1]
    assert (table.columns[3].levels, table.columns[5].numbers[0]) == (("wee", "big"), 60)
    assert table_from_frame(pl.DataFrame({"x": ["1,5", "<2"]}).lazy()).columns[0].numbers.tolist() == [1.5, 2]
    assert column_from("sum", pl.Series([*SCALE, 999])).missing == 0
