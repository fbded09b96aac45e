import datetime
import gzip
import io
import json
import random
import zipfile

import numpy as np
import openpyxl
import polars as pl
import pytest
from scipy import sparse
from scipy.io import savemat

from engine.errors import InputError
from engine.support import memory
from engine.tables import limits
from engine.tables.formats import workbooks
from engine.tables.reading import list_sheets, read_table
from engine.tables.storing import table_from_bytes, table_to_bytes
from tests.engine.tables.table_helpers import cells_of, numbers_of, opened, prepared, roles_of

MATRIX = np.random.default_rng(0).normal(size=(6, 3))
ARFF = """% a comment
@RELATION shop
@attribute 'full name' string
@attribute spend NUMERIC
@attribute size {1, 2}
@attribute class {'café, small', big}
@data
'O\\'Neil, Pat', 1.5, 2, 'café, small'
Kim, ?, 1, big
{0 Lee, 3 big}
"""
ORANGE = "x\tsize\tkind\twho\nc\td\td\ts\n\t\tclass\tmeta\n1.5\t1\ta\tAnn\n?\t2\tb\tBob\n2.5\t1\ta\tCy\n"
SHEET = [
    ["Report"],
    [],
    ["id", "tiny", "when", 2020, "mixed", "ok"],
    ["007", 1.5e-12, datetime.date(2020, 1, 2), 5, 0.1234567890123, True],
    ["12", 2.5e-12, datetime.date(2021, 3, 4), 7, "n/a", False],
    ["13", 1e150, None, 6, 2, True],
]


def saved(write):
    buffer = io.BytesIO()
    write(buffer)
    return buffer.getvalue()


def workbook():
    book = openpyxl.Workbook()
    book.active.title = "Notes"
    book.active.append(["The data is on the next sheet."])
    sheet = book.create_sheet("Data")
    for row in SHEET:
        sheet.append(row)
    return saved(book.save)


def opendocument(last_row=""):
    def cell(value):
        if isinstance(value, str):
            return f'<table:table-cell office:value-type="string"><text:p>{value}</text:p></table:table-cell>'
        return f'<table:table-cell office:value-type="float" office:value="{value}"/>'

    rows = "".join(
        f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in [[*"abc"], *MATRIX]
    )
    rows += last_row
    spaces = " ".join(
        f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "table", "text")
    )

    def write(buffer):
        with zipfile.ZipFile(buffer, "w") as archive:
            archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
            archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
            archive.writestr(
                "content.xml",
                f"<office:document-content {spaces}><office:body><office:spreadsheet><table:table "
                f'table:name="S">{rows}</table:table></office:spreadsheet></office:body></office:document-content>',
            )

    return saved(write)


def matlab(**variables):
    return saved(lambda buffer: savemat(buffer, variables, do_compression=True))


def typed_parquet():
    columns = {
        "id": [9007199254740993, 9007199254740995, 9007199254740997],
        "x": pl.Series([0.1, None, 2.5], dtype=pl.Float32),
        "when": [datetime.datetime(2020, 1, 2, 3, 4)] * 3,
        "tags": [[1], [2, 3], None],
        "kind": pl.Series(["a", "b", "a"], dtype=pl.Categorical),
        "raw": [b"\xff", b"a", None],
    }
    return saved(pl.DataFrame(columns).write_parquet)


FILES = {
    "xlsx": workbook,
    "ods": opendocument,
    "arff": ARFF.encode,
    "tab": ORANGE.encode,
    "mat": lambda: matlab(fea=MATRIX, gt=[1, 1, 2, 2, 3, 3]),
    "npy": lambda: saved(lambda buffer: np.save(buffer, MATRIX.astype(">f8"))),
    "parquet": typed_parquet,
    "csv": 'Title\n\nid;"a;b";c\n001;1,5;x\n002;2.000,5;"y ""z"""\n003;NA;x\nTotal;2002;\n'.encode,
    "txt": '"a" "b"\n"r1" 1 2\n"r2" 3 4.5\n"r3" 5 1\n'.encode,
    "gz": lambda: gzip.compress(b"x,y\n1,2\n3,4\n"),
}


def test_the_sheet_with_the_table_is_found_and_keeps_its_digits(tmp_path):
    table = opened(tmp_path, workbook(), "book.xlsx")
    assert (table.options.sheet, table.options.header_row) == ("Data", 3)
    assert list_sheets(table.path) == ("Notes", "Data")
    assert cells_of(table)[0] == ["007", "1.5e-12", "2020-01-02", "5", "0.1234567890123", "true"]
    assert [name for name, role in roles_of(table).items() if role == "feature"] == ["tiny", "2020", "mixed"]
    with pytest.raises(InputError, match=r'no sheet "Old".*"Notes" and "Data"'):
        opened(tmp_path, workbook(), "book.xlsx", sheet="Old")


@pytest.mark.parametrize("suffix", ["ods", "npy", "mat"])
def test_numbers_come_through_exactly(tmp_path, suffix):
    np.testing.assert_array_equal(prepared(opened(tmp_path, FILES[suffix]())).values, MATRIX)


def test_a_matlab_matrix_is_turned_to_match_its_labels(tmp_path):
    data = matlab(set={"X": sparse.csc_array(MATRIX.T), "labels": np.array([*"aabbcc"], object)})
    dataset = prepared(opened(tmp_path, data))
    np.testing.assert_array_equal(dataset.values, MATRIX)
    assert dataset.known_names == ("a", "b", "c")


def test_arff_with_quotes_and_sparse_rows(tmp_path):
    table = opened(tmp_path, ARFF)
    assert cells_of(table) == [
        ["O'Neil, Pat", "1.5", "2", "café, small"],
        ["Kim", "?", "1", "big"],
        ["Lee", "0", "1", "big"],
    ]
    assert list(roles_of(table).values()) == ["name", "feature", "ignored", "known"]


def test_orange_files_bring_their_roles(tmp_path):
    table = opened(tmp_path, ORANGE)
    assert (table.row_count, list(roles_of(table).values())) == (3, ["feature", "ignored", "known", "name"])


def test_parquet_keeps_its_types(tmp_path):
    table = opened(tmp_path, typed_parquet())
    assert cells_of(table)[0] == ["9007199254740993", "0.1", "2020-01-02 03:04:00", "[1]", "a", "ff"]
    assert prepared(table).feature_names == ("x",)


def test_a_typed_matrix_can_be_transposed(tmp_path):
    np.testing.assert_array_equal(numbers_of(opened(tmp_path, FILES["npy"](), transpose=True)), MATRIX.T)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"MATLAB 7.3 MAT-file" + bytes(200), "-v7"),
        (saved(lambda buffer: np.save(buffer, np.array([{}], object))), "Python objects"),
        (saved(lambda buffer: np.save(buffer, np.zeros((2, 2, 2)))), "3 dimensions"),
        (saved(lambda buffer: np.savez(buffer, MATRIX)), "zip archive"),
        (ARFF + "a,1\n", "Line 11"),
    ],
    ids=lambda value: value if len(value) < 20 else "",
)
def test_unsupported_content_names_the_remedy(tmp_path, data, cause):
    with pytest.raises(InputError, match=cause):
        opened(tmp_path, data)


@pytest.mark.parametrize("suffix", ["xlsx", "ods", "mat", "npy", "parquet", "gz"])
def test_a_cut_off_file_is_called_so(tmp_path, suffix):
    data = FILES[suffix]()
    with pytest.raises(InputError, match="cut off"):
        opened(tmp_path, data[: len(data) * 3 // 4])


def test_a_matlab_file_with_a_wrong_type_code_does_not_crash(tmp_path):
    data = saved(lambda buffer: savemat(buffer, {"fea": MATRIX}))
    doubles = bytes([9, 0, 0, 0, MATRIX.nbytes])
    with pytest.raises(InputError, match="damaged"):
        opened(tmp_path, data.replace(doubles, b"\xf0" + doubles[1:]))


def test_a_stray_cell_far_from_the_table_is_named_but_mere_formatting_is_harmless(tmp_path):
    book = openpyxl.Workbook()
    for row in (["mass", "id"], [5.97e24, "12345678901234567890"], [4.87e24, "12345678901234567891"]):
        book.active.append(row)
    book.active["XFD1048576"].number_format = "0.00"
    table = opened(tmp_path, saved(book.save))
    assert (roles_of(table), table.columns[1].text(1)[-3:]) == ({"mass": "feature", "id": "name"}, "891")
    book.active["XFD1048576"] = 1
    with pytest.raises(InputError, match="row 1,048,576 and column 16,384"):
        opened(tmp_path, saved(book.save))


def test_a_stray_cell_is_named_in_a_sheet_that_declares_no_extent(tmp_path, monkeypatch):
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    for row in ([1], *[[]] * 9_998, [None] * 15_999 + [1]):
        sheet.append(row)
    monkeypatch.setattr(memory, "available_memory", lambda: 10**9)
    with pytest.raises(InputError, match="stray"):
        opened(tmp_path, saved(book.save))


def test_an_open_documents_repeats_count_only_where_they_hold_values(tmp_path, monkeypatch):
    monkeypatch.setattr(memory, "available_memory", lambda: 10**9)
    row = '<table:table-row table:number-rows-repeated="90000"><table:table-cell {}/></table:table-row>'
    cells = 'table:number-columns-repeated="1000"'
    assert opened(tmp_path, opendocument(row.format(cells))).row_count == len(MATRIX)
    with pytest.raises(InputError, match="row 90,007 and column 1,000"):
        opened(tmp_path, opendocument(row.format(f'office:value-type="float" office:value="1" {cells}')))


def test_a_narrow_table_needs_memory_for_its_rows_too(monkeypatch):
    monkeypatch.setattr(memory, "available_memory", lambda: 10**9)
    limits.check_shape(10**6, 25)
    with pytest.raises(InputError, match="25,000,000 rows"):
        limits.check_shape(25 * 10**6, 1)


def test_a_missing_file_or_a_folder_is_named(tmp_path):
    with pytest.raises(InputError, match=r"gone\.csv.*does not exist"):
        read_table(tmp_path / "gone.csv")
    with pytest.raises(InputError, match="folder"):
        read_table(tmp_path)


def test_input_past_the_limits_is_refused(tmp_path, monkeypatch):
    with pytest.raises(InputError, match="100,001 columns"):
        opened(tmp_path, ("1," * 100_000 + "1\n") * 2)
    monkeypatch.setattr(limits, "LARGEST_FILE", 8000)
    text = b"1,2\n" * 3000
    for data, cause in ((text, "Its size"), (gzip.compress(text), "unpacked"), (workbook(), "unpacked")):
        with pytest.raises(InputError, match=f"{cause}.*over the limit"):
            opened(tmp_path, data)


@pytest.mark.parametrize("suffix", FILES)
def test_a_stored_table_comes_back_whole(tmp_path, suffix):
    table = opened(tmp_path, FILES[suffix](), missing_codes=("3",))
    data, description = table_to_bytes(table)
    back = table_from_bytes(data, json.loads(json.dumps(description)))
    assert (back.options, back.notes, back.path) == (table.options, table.notes, table.path)
    assert (cells_of(back), roles_of(back)) == (cells_of(table), roles_of(table))
    np.testing.assert_array_equal(numbers_of(back), numbers_of(table))
    for broken in ((data[:-9], description), (data, {**description, "columns": [{}]}), (data, {})):
        with pytest.raises(InputError, match="damaged"):
            table_from_bytes(*broken)


def damaged(data, rng):
    data = bytearray(data)
    for _ in range(rng.randint(1, 4)):
        at = rng.randrange(len(data) + 1)
        filler = rng.choice(
            [b"", rng.randbytes(1), bytes([rng.choice(b"\n\r\",;\t #{}'@0-e")]), data[at // 2 : at]]
        )
        data[at : at + rng.choice([0, 1, 1, len(filler), 9])] = filler
    return bytes(data)


@pytest.mark.parametrize("suffix", FILES)
def test_a_damaged_file_gives_a_table_or_one_plain_line(tmp_path, suffix):
    rng, data = random.Random(suffix), FILES[suffix]()
    for _ in range(15):
        try:
            assert np.isfinite(prepared(opened(tmp_path, damaged(data, rng))).matrix).all()
        except InputError as error:
            assert len(str(error).splitlines()) == 1


def test_a_large_workbook_is_read_apart_to_the_same_cells(tmp_path, monkeypatch):
    here = opened(tmp_path, workbook())
    monkeypatch.setattr(workbooks, "_LARGE_FILE", 0)
    assert cells_of(opened(tmp_path, workbook())) == cells_of(here)
