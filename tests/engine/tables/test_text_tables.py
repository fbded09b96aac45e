import csv
import gzip
import io
from threading import Event

import numpy as np
import pytest

from engine.errors import Cancelled, InputError
from engine.jobs import job
from engine.tables.formats import decoding
from engine.tables.reading import read_pasted, read_table
from engine.tables.table import ReadOptions
from tests.engine.tables.table_helpers import cells_of, numbers_of, opened

CLEAN = """name,town,age,income
Ann,North,31,42300.5
Bob,South,45,1800.25
Cy,North,28,98900.75
Di,South,52,7.5
Ed,North,39,56000.5
Flo,South,61,1234567.5
"""
NUMBERS = [[31, 42300.5], [45, 1800.25], [28, 98900.75], [52, 7.5], [39, 56000.5], [61, 1234567.5]]
HEADER, *LINES = CLEAN.splitlines(keepends=True)
BODY = "".join(LINES)
GERMAN = CLEAN.replace(",", ";").replace(".", ",")


def with_incomes(write, separator=","):
    rows = [[*line.split(",")[:3], write(income)] for line, (_, income) in zip(LINES, NUMBERS, strict=True)]
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([HEADER.strip().split(","), *rows])
    return text.getvalue()


FORMS = {
    "windows line ends": CLEAN.replace("\n", "\r\n"),
    "old mac line ends": CLEAN.replace("\n", "\r"),
    "mixed line ends and quotes": HEADER + BODY.replace("\n", "\r", 2).replace("Ann", '"Ann"'),
    "no last line end": CLEAN.strip(),
    "blank lines": "\n" + HEADER + "\n" + "".join(LINES[:2]) + "  \n" + "".join(LINES[2:]) + "\n,,,\n",
    "title": "Survey of 2024,,,\n,,,\n" + CLEAN,
    "export details": "Source,Bureau\nRows,6\n\n" + CLEAN,
    "comments with commas": "# made by a, b, c, d, e\n# on Monday\n" + CLEAN + "# end, really\n",
    "long preamble": "".join(f"setting {index}: on\n" for index in range(70)) + CLEAN,
    "code fence": f"```csv\n{CLEAN}```\n",
    "separator line": "sep=;\n" + GERMAN,
    "group names": "Who,,Values,\n" + CLEAN,
    "units": HEADER + ",,years,EUR\n" + BODY,
    "totals": CLEAN + "Total,,256,1433577\n",
    "totals without a label": CLEAN + ",,256,1433577\n",
    "subtotals": HEADER + "".join(LINES[:2]) + "Subtotal,,76,44100.75\n" + "".join(LINES[2:]),
    "footnotes": CLEAN + "\nFigures are provisional\nSource: Bureau\n",
    "tabs": CLEAN.replace(",", "\t"),
    "title above spaces": "A survey of six people in 2024\n" + CLEAN.replace(",", " "),
    "arabic commas": CLEAN.replace(",", "،"),
    "bars": CLEAN.replace(",", "|"),
    "aligned with spaces": "  " + CLEAN.replace(",", "   "),
    "spaces and tabs": HEADER.replace(",", "\t") + BODY.replace(",", "\t").replace("\t", "\t\t", 2),
    "header as a comment": "# " + CLEAN.replace(",", " "),
    "space before quotes": CLEAN.replace(",", ", ").replace("North", '"North, far"'),
    "inch sign": CLEAN.replace("Bob", 'Bob 6"'),
    "backslashed quotes": CLEAN.replace("Bob", r'"Bob \"B\", jr"'),
    "separator after each row": HEADER + BODY.replace("\n", ",\n"),
    "decimal comma": GERMAN,
    "quoted decimal comma": with_incomes(lambda value: str(value).replace(".", ",")),
    "thousands commas": with_incomes("{:,}".format),
    "thousands points": with_incomes(lambda value: f"{value:,}".translate(str.maketrans(",.", ".,")), ";"),
    "thousands spaces": with_incomes(
        lambda value: f"{value:,}".translate(str.maketrans(",.", "\u00a0,")), ";"
    ),
    "currency": with_incomes("${:,} ".format),
    "per cent": with_incomes("{} %".format),
    "exponents": with_incomes("{:.9E}".format),
    "persian digits": CLEAN.translate(str.maketrans("0123456789.", "۰۱۲۳۴۵۶۷۸۹٫")),
    "arabic digits": CLEAN.translate(str.maketrans("0123456789.", "٠١٢٣٤٥٦٧٨٩٫")),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "gzip": gzip.compress(CLEAN.encode()),
}


@pytest.mark.parametrize("form", FORMS)
def test_one_table_saved_in_many_ways_reads_the_same(tmp_path, form):
    table = opened(tmp_path, FORMS[form])
    assert [column.name for column in table.columns] == ["name", "town", "age", "income"]
    assert numbers_of(table).tolist() == NUMBERS
    again = read_table(table.path, table.options)  # as a recipe does
    assert cells_of(again) == cells_of(table)
    assert numbers_of(again).tolist() == NUMBERS


@pytest.mark.parametrize(
    ("text", "header_row", "rows"),
    [
        (BODY, 0, 6),
        ("1,2,3\n4,5,6\n7,8,9\n", 0, 3),
        ("1,5;2,5\n3,5;4,5\n", 0, 2),
        ("1.5,,\n2,3,4\n5,6,7\n1,1,1\n", 0, 4),
        ("1.5\n2.5\n", 0, 2),
        ("x\n1\n", 1, 1),
        ("country,2019,2020\nChad,5,6\nPeru,7,8\n", 1, 2),
        ("0,1,2\n0.5,1.5,0.1\n1.5,0.5,2.2\n0.2,0.1,3.3\n", 1, 3),
        ("My report, 2024\nx,y\n1,2\n3,4\n5,1\n", 2, 3),
        ("Table 1\tPeople\nname\tx\ty\na\t1\t2\nb\t2\t5\n", 2, 2),
        ("# from the old machine\n1 2\n3 4\n", 0, 2),
        ("sample,400.5,402.1,404\na,.1,.5,.3\nb,.2,.2,.1\nc,.3,.1,.3\n", 1, 3),
        (",x\na,1\nb,2\n", 1, 2),
        ("colour,size\nred,big\nblue,small\nred,small\n", 1, 3),
        ("red,big\nblue,small\nred,small\nblue,big\n", 0, 4),
        ("#,name,power\n1,a,5\n2,b,7\n", 1, 2),
        ("name,x\na,oops\nb,1\nc,2\nd,3\n", 1, 4),
        ("name,x,y\nTotal,3,9\nShell,5,1\nBP,4,2\nEni,9,9\n", 1, 4),
        ("name,x\na,1\nb,2\nc,\n", 1, 3),
    ],
)
def test_the_header_is_found_and_no_row_of_data_is_lost(text, header_row, rows):
    table = read_pasted(text)
    assert (table.options.header_row, table.row_count) == (header_row, rows)


def test_one_column_with_decimal_commas_is_not_split():
    assert numbers_of(read_pasted("x\n1,5\n2,25\n3\n")).ravel().tolist() == [1.5, 2.25, 3]


def test_r_leaves_out_the_heading_of_its_row_names():
    table = read_pasted('"x" "y"\n"101" 1 2\n"102" 3 5\n')
    assert [column.kind == "number" for column in table.columns] == [False, True, True]
    assert table.columns[2].name == "y"
    assert numbers_of(table).tolist() == [[1, 2], [3, 5]]


def test_repeated_and_blank_names_become_unique():
    table = read_pasted("x,x,,x (2)\n1,5,3,4\n2,1,1,1\n")
    assert [column.name for column in table.columns] == ["x", "x (3)", "Column 3", "x (2)"]


def test_a_few_unreadable_cells_are_named_by_row():
    table = read_pasted("x,y\n1,1\nabout 2,2\n3,n/a\n4,inf\n5,5\n6,6\n")
    assert [(column.kind, column.missing) for column in table.columns] == [("number", 1), ("number", 2)]
    assert 'row 2 ("about 2")' in table.notes[0]
    assert 'row 4 ("inf")' in table.notes[1]


def test_negative_amounts_as_accountants_write_them():
    table = read_pasted('x,y\n"(1,200.5)",1\n-$3,1\n−4,1\n5-,1\n"1,23,456",1\n')
    assert table.columns[0].numbers.tolist() == [-1200.5, -3, -4, -5, 123456]


def test_an_ambiguous_number_is_named_until_the_user_decides():
    text = "x\ty\n1,234\t1\n5,678\t2\n"
    guessed, told = read_pasted(text), read_pasted(text, ReadOptions(decimal=","))
    assert guessed.columns[0].numbers[0] == 1234
    assert '"1,234"' in guessed.notes[0]
    assert (told.columns[0].numbers[0], told.notes) == (1.234, ())


def test_a_column_with_its_own_decimal_mark_keeps_it():
    table = read_pasted("a;b;c\n1,5;2,5;1.234\n2,5;3,5;10.5\n")
    assert table.columns[2].numbers.tolist() == [1.234, 10.5]


def test_spellings_of_a_category_are_one_but_namibia_is_not_missing():
    table = read_pasted(
        "side,land,gene,sex\nEast,NA,Aa,male\n EAST ,DE,aa,NA\nEast,FR,Aa,female\nＥａｓｔ.,DE,aa,male\n"
    )
    side, land, gene, sex = (column.categories() for column in table.columns)
    assert (side[1], land[1], gene[1]) == (("East",), ("DE", "FR", "NA"), ("Aa", "aa"))
    assert sex[0].tolist() == [1, -1, 0, 1]


def test_a_table_with_rows_as_features_can_be_transposed():
    table = read_pasted("gene,s1,s2,s3\nA,1,2,9\nB,4,7,6\n", ReadOptions(transpose=True))
    assert [column.name for column in table.columns] == ["gene", "A", "B"]
    assert cells_of(table) == [["s1", "1", "4"], ["s2", "2", "7"], ["s3", "9", "6"]]


def test_the_user_can_choose_the_encoding(tmp_path):
    table = opened(tmp_path, "سن,وزن\n1,5\n2,7\n".encode("cp1256"), encoding="cp1256")
    assert [column.name for column in table.columns] == ["سن", "وزن"]
    assert "Another encoding" in opened(tmp_path, b"caf\xe9,y\n1,5\n", encoding="utf-8").notes[0]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("x,y\n", "no rows"),
        ('a,x\n"two\nlines",1\nb,2\nc,1,200\nd,4\n', "Line 5 has more cells"),
        ("id,income\n1,42,300\n2,27,500\n", "Line 2 has more cells"),
        ('a,x\nb,1\n"c,2\nd,3\n"e",4\n', "Line 3 opens a quotation mark"),
        ("x y z\n1 2 3\n4 5\n6 7 8\n", "Line 3 has fewer cells"),
        ('[{"x": 1}, {"x": 2}]', "JSON"),
        (gzip.compress(CLEAN.encode())[:-20], "cut off"),
        (b"\x89PNG\r\n\x1a\n" + bytes(100), "Save it as CSV"),
    ],
)
def test_what_cannot_be_read_is_refused_with_its_cause(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        opened(tmp_path, text)


def test_a_very_long_cell_is_no_open_quote(tmp_path):
    rows = [["1", "z" * 140_000], ["2", '5" nail'], ["3", "tack"]]
    assert cells_of(opened(tmp_path, "\n".join(map(",".join, [["x", "note"], *rows])))) == rows


def test_a_file_that_stops_in_the_middle_of_a_row_is_noticed():
    assert "cut off" in read_pasted(CLEAN + "Gus,No").notes[-1]


def test_a_large_file_is_split_only_between_rows(tmp_path, monkeypatch):
    monkeypatch.setattr(decoding, "PIECE_BYTES", 301)
    rows = [[f'né "{row}"\r\nsecond, line', str(row * 0.5)] for row in range(200)]
    text = io.StringIO()
    csv.writer(text).writerows([["note", "x"], *rows])
    assert cells_of(opened(tmp_path, text.getvalue())) == rows
    assert cells_of(read_table(tmp_path / "table.csv", row_limit=7)) == rows[:7]


def test_reading_reports_progress_and_can_be_stopped(tmp_path):
    stop, fractions = Event(), []
    with job(stop, lambda _, fraction: fractions.append(fraction)):
        opened(tmp_path, CLEAN)
    assert (fractions[0], fractions[-1]) == (0, 1)
    with job(stop, lambda *_: stop.set()), pytest.raises(Cancelled):
        opened(tmp_path, CLEAN)


def test_a_very_wide_table_with_gaps():
    values = np.random.default_rng(0).normal(size=(6, 3000)).round(3)
    values[2, ::2] = np.nan
    lines = [[f"g{index}" for index in range(3000)], *values.astype(str)]
    table = read_pasted("\n".join(map(",".join, lines)).replace("nan", "NA"))
    np.testing.assert_array_equal(numbers_of(table), values)


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (r'"Bob \"B\", jr"', 'Bob "B", jr'),
        (r'"Bob \"B\" jr"', 'Bob "B" jr'),
        (r'"6\""', '6"'),
        (r'"C:\data\"', "C:\\data\\"),
        (r'"a \""b\"" c"', r"a \"b\" c"),
    ],
)
def test_a_backslash_escapes_a_quote_only_where_the_quotes_then_pair_up(written, meant):
    assert read_pasted(CLEAN.replace("Bob", written)).columns[0].text(1) == meant
