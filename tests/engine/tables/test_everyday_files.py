"""Tables as R, pandas, survey sites and spreadsheets save them."""

from threading import Event

import numpy as np
import openpyxl
import pytest

from engine.errors import Cancelled
from engine.jobs import job
from engine.prepare.roles import suggest_roles
from engine.tables.export import export_table
from engine.tables.formats.library_calls import call_library
from engine.tables.reading import read_pasted, read_table
from engine.tables.storing import table_from_bytes, table_to_bytes
from tests.engine.tables.table_helpers import cells_of, opened, roles_of, table_of

RANDOM = np.random.default_rng(0)
ROWS = 60
DISTINCT = RANDOM.choice(9000, ROWS, replace=False) + 1000
RATINGS = RANDOM.integers(1, 6, ROWS)
BODY = "a,1.5,7\nb,2.5,3\nc,0.5,4\nd,9.5,1\ne,3.5,2\nf,4.5,8\n"


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        (",x\n0,1.5\n1,0.2\n2,7.1\n", ["Column 1", "x"], 3),
        (",0,1,2\n0,4,4,1\n1,0,3,2\n2,1,1,5\n", ["Column 1", "0", "1", "2"], 3),
        (',class,sex\n"1",first,man\n"2",first,woman\n"3",crew,man\n', ["Column 1", "class", "sex"], 3),
        (",1940,1950\nFood,22.2,44.5\nHome,10.5,15.5\nCare,3.5,5.7\n", ["Column 1", "1940", "1950"], 3),
        (",2,9\n1.5,3,4\n2.5,1,7\n0.5,2,2\n", ["Column 1", "Column 2", "Column 3"], 4),
        ("who,Q1,Q2\nName,Your age,Your rating\n{a},{b},{c}\n" + BODY, ["who", "Q1", "Q2"], 6),
        (",x,x\n,mean,std\nshop,,\n" + BODY, ["shop", "mean", "std"], 6),
        ("who,x,y\n" + BODY + "\nSource:,Census,\n:,not available,\n", ["who", "x", "y"], 6),
        ("who,x,y\nz,refused,refused\n" + BODY, ["who", "x", "y"], 7),
        ("\n1\n2\n\n50\n51\n\n", ["Column 1"], 7),
    ],
)
def test_the_names_and_the_rows_of_data_are_found(tmp_path, text, names, rows):
    table = opened(tmp_path, text)
    assert ([column.name for column in table.columns], table.row_count) == (names, rows)
    assert cells_of(read_table(table.path, table.options)) == cells_of(table)


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["172 cm", "180.5 cm", "NA", "165"], [172, 180.5, np.nan, 165]),
        (["Strongly disagree", "Agree", "Neutral", "Don't know"], [1, 4, 3, np.nan]),
        (["Very satisfied", "Somewhat dissatisfied", "Neither satisfied nor dissatisfied"], [5, 2, 3]),
        (["1 - Not at all", "2", "5 - Very much", "1 - Not at all"], [1, 2, 5, 1]),
        (["۱۷/۲۵", "۹/۵", "۲۰"], [17.25, 9.5, 20]),
        (["1.5", ":", ":", "2.5"], [1.5, np.nan, np.nan, 2.5]),
        (["70 kg", "150 lb", "80 kg"], None),
        (["1 - North", "2 - South", "1 - North"], None),
        (["4th", "5th", "6th"], None),
        (["12B", "14B", "15B"], None),
        (["Agree", "Blue", "Disagree"], None),
    ],
)
def test_measures_written_with_words_are_read_and_given_back(cells, numbers):
    table = table_of(answer=cells, x=range(len(cells)))
    for read in (table, table_from_bytes(*table_to_bytes(table))):
        np.testing.assert_array_equal(read.columns[0].numbers, numbers)
        assert [row[0] for row in cells_of(read)] == cells


@pytest.mark.parametrize(
    ("name", "cells", "is_feature"),
    [
        ("Kundennummer", DISTINCT, False),
        ("N° client", DISTINCT, False),
        ("Code postal", DISTINCT + 10_000, False),
        ("Customer", DISTINCT, False),
        ("firm", np.repeat([3, 8, 9, 14, 20, 31], 10), False),
        ("litter", np.repeat(range(1, 21), 3), False),
        ("What is your zip code?", DISTINCT, False),
        ("ship to zip", DISTINCT + 10_000, False),
        ("Roll No", DISTINCT, False),
        ("Store number", RATINGS, False),
        ("Mobile", DISTINCT + 9 * 10**9, False),
        ("Telephone", RATINGS, True),
        ("cell shape", RATINGS, True),
        ("student", RATINGS % 3, True),
        ("employees", DISTINCT, True),
        ("mpg_city", RATINGS + 20, True),
        ("sales by region", RATINGS, True),
        ("I enjoy working in a group", RATINGS, True),
        ("minutes on phone", DISTINCT, True),
        ("platelet number", np.tile([90_000, 150_000, 990_000], 20), True),
        ("x", range(ROWS), True),
        ("Height (m)", range(ROWS), True),
    ],
)
def test_names_are_weighed_against_the_values(name, cells, is_feature):
    assert (roles_of(table_of(**{name: cells}, other=DISTINCT / 7))[name] == "feature") == is_feature


def test_the_parts_of_a_date_are_not_features():
    table = table_of(Month=RATINGS, Day=RATINGS[::-1], ozone=DISTINCT)
    assert list(roles_of(table).values()) == ["ignored", "ignored", "feature"]


def test_each_reason_says_what_the_column_is():
    lead = [f"{value / 7:.3f}" if value % 3 else "trace" for value in DISTINCT]
    table = table_of(customer_id=DISTINCT, postcode=DISTINCT + 10_000, order_id=DISTINCT, lead=lead)
    assert [choice.reason for choice in suggest_roles(table)] == [
        "It looks like an ID, not a measure.",
        "It looks like a code, not a measure.",
        "It looks like an ID, not a measure.",
        'Too many of its cells are not numbers, such as "trace".',
    ]


def test_error_cells_are_missing_but_come_back(tmp_path):
    book = openpyxl.Workbook()
    sheet = book.create_sheet("Shops & stalls")
    rows = [
        ["shop", "growth", "twice"],
        ["a", 0.5, "=C3*2"],
        ["b", "#DIV/0!", 1],
        ["c", "#N/A", 2],
        ["d", 2, 3],
    ]
    for row in [[], *rows]:
        sheet.append([None, *row])
    book.save(tmp_path / "in.xlsx")
    table = read_table(tmp_path / "in.xlsx")
    np.testing.assert_array_equal(table.columns[1].numbers, [0.5, np.nan, np.nan, 2])
    assert table.notes[0].startswith("No result was saved for 1 formula.")
    export_table(tmp_path / "out.xlsx", table, {})
    stored = openpyxl.load_workbook(tmp_path / "out.xlsx").active["B"]
    assert [cell.value for cell in stored] == [row[1] for row in rows]


def test_stop_does_not_wait_for_a_library():
    stop, release = Event(), Event()
    with job(stop), pytest.raises(Cancelled):
        call_library(lambda: (stop.set(), release.wait(30)))
    release.set()


def test_a_table_of_two_rows_and_columns_is_read_whole():
    assert (
        cells_of(read_pasted("x,y\n1,2\n3,4"))
        == cells_of(read_pasted("1,2\n3,4"))
        == [["1", "2"], ["3", "4"]]
    )


def test_one_accent_at_the_end_of_a_long_file_is_seen(tmp_path):
    plain = "name,x\n" + f"{'a' * 200},1\n" * 11_000
    assert opened(tmp_path, plain).options.encoding is None
    table = opened(tmp_path, plain + "Zoé,2\n")
    assert (table.options.encoding, table.columns[0].text(11_000)) == ("utf-8", "Zoé")
