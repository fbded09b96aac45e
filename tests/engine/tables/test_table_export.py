import csv
import errno
import os
import random
import subprocess
import sys
from pathlib import Path
from threading import Event

import numpy as np
import openpyxl
import polars as pl
import pytest

from engine.errors import Cancelled, InputError
from engine.jobs import job
from engine.support.writing import atomic_write
from engine.tables.export import export_frame, export_table
from engine.tables.reading import read_table
from tests.engine.tables.table_helpers import cells_of, opened, prepared
from tests.engine.tables.test_table_formats import FILES

FRAGILE = """id,zip,country,x
9007199254740993,00420,NA,1.50
9007199254740995,01001,DE,2.5
9007199254740997,07030,FR,3.5
"""
SUFFIXES = [".csv", ".tsv", ".xlsx", ".parquet"]
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions and limits")


def labels(table):
    return {"cluster": pl.Series(["1"] * table.row_count)}


def rows_in(path, separator=","):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file, delimiter=separator))


def test_ids_zeros_and_namibia_come_back_as_they_were(tmp_path):
    table = opened(tmp_path, FRAGILE)
    assert prepared(table).feature_names == ("x",)
    for suffix in SUFFIXES:
        assert export_table(tmp_path / f"out{suffix}", table, labels(table)) == ()
    source = [line.split(",") for line in FRAGILE.splitlines()]
    assert (tmp_path / "out.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    assert [row[:-1] for row in rows_in(tmp_path / "out.csv")] == source
    assert [list(row[:-1]) for row in pl.read_parquet(tmp_path / "out.parquet").rows()] == source[1:]
    first = openpyxl.load_workbook(tmp_path / "out.xlsx").active[2]
    assert [cell.value for cell in first[:4]] == ["9007199254740993", "00420", "NA", 1.5]
    assert first[3].number_format == "0.00"


def test_plain_numbers_are_numbers_in_typed_files(tmp_path):
    text = "count;size;price;rough;gappy\n1;3,0;1,50;1,50;NA\n;0,25;2,25;2,5;2\n-777;1e-07;;3;3\n"
    table = opened(tmp_path, text, missing_codes=("-777",))
    added = {"cluster": pl.Series(["1", "noise", None]), "far": pl.Series([0.1 + 0.2, float("inf"), None])}
    export_table(tmp_path / "out.parquet", table, added)
    stored = pl.read_parquet(tmp_path / "out.parquet")
    assert stored.dtypes[:5] == [pl.Int64, pl.Float64, pl.Decimal(38, 2), pl.String, pl.String]
    assert [str(cell) for cell in stored.row(0)[:5]] == ["1", "3.0", "1.50", "1,50", "NA"]
    export_table(tmp_path / "out.xlsx", table, added)
    assert list(openpyxl.load_workbook(tmp_path / "out.xlsx").active.values)[1:] == [
        (1, 3, 1.5, 1.5, "NA", 1, 0.3),
        (None, 0.25, 2.25, 2.5, 2, "noise", "inf"),
        (-777, 1e-7, None, 3, 3, None, None),
    ]


@pytest.mark.parametrize("step", ["Writing the workbook", "Packing the workbook"])
def test_a_workbook_can_be_stopped_at_each_step(tmp_path, earlier, step):
    table, stop = opened(tmp_path, FRAGILE), Event()
    with job(stop, lambda message, _: message == step and stop.set()), pytest.raises(Cancelled):
        export_table(earlier.with_suffix(".xlsx"), table, {})
    assert_untouched(earlier)


def test_a_declared_missing_code_is_left_out_but_still_exported(tmp_path):
    table = opened(tmp_path, "x\n1\n2\n3\n-777\n21\n22\n23\n", missing_codes=("-777",))
    dataset = prepared(table, scale="none")
    assert dataset.matrix.ravel().tolist() == [1, 2, 3, 21, 22, 23]
    assert dataset.notes[0].startswith("1 row was left out")
    export_table(tmp_path / "out.csv", table, labels(table))
    assert rows_in(tmp_path / "out.csv")[4][0] == "-777"


def test_the_sources_separator_decimal_mark_and_cluster_column_stay(tmp_path):
    table = opened(tmp_path, "x;Cluster\n1,5;a\n2,5;b\n3,5;c\n")
    added = {**labels(table), "membership_1": pl.Series([0.25, None, 1.0])}
    notes = export_table(tmp_path / "out.csv", table, added, only_rows=np.array([0, 1]))
    assert rows_in(tmp_path / "out.csv", ";") == [
        ["x", "Cluster", "cluster_2", "membership_1"],
        ["1,5", "a", "1", "0,25"],
        ["2,5", "b", "1", ""],
    ]
    assert "cluster as cluster_2" in notes[0]


def test_formulas_stay_text(tmp_path):
    texts = ["=1+1", "@SUM(A1)", "-2+3", "+A1", "-5", "-", "<r>x</r>"]
    table = opened(tmp_path, "=name,x\n" + "".join(f"{text},-1.5\n" for text in texts))
    notes = export_table(tmp_path / "out.csv", table, labels(table))
    guarded = ["'" + text for text in ["=name", *texts[:4]]]
    assert [row[0] for row in rows_in(tmp_path / "out.csv")] == [*guarded, *texts[4:]]
    assert "5 cells" in notes[0]
    export_table(tmp_path / "out.xlsx", table, labels(table))
    cells = openpyxl.load_workbook(tmp_path / "out.xlsx").active["A"][1:]
    assert [(cell.value, cell.data_type) for cell in cells] == [(text, "s") for text in texts]


@pytest.mark.parametrize("seed", range(8))
def test_any_table_survives_the_round_trip(tmp_path, seed):
    rng = random.Random(seed)
    parts = ["a", "é", "سلام", " ", '"', ",", ";", "\t", "\n", "\r\n", "007", "NA", "😀", "\\", "'", "1.50"]
    makers = [
        lambda: "w" + "".join(rng.choices(parts, k=rng.randint(0, 4))),
        lambda: rng.choice(["", "NA", " 1", "1.50", "1e3", "007", "12345678901234567890123", "-0"]),
    ]
    columns = [
        lambda: repr(rng.gauss(0, 10 ** rng.randint(-9, 9))),
        *rng.choices(makers, k=rng.randint(1, 4)),
    ]
    rows = [[make() for make in columns] for _ in range(rng.randint(3, 30))]
    header, separator = ["x", *rng.choices(["a", "a ", "", "b,c"], k=len(columns) - 1)], rng.choice(",;\t|")
    with (tmp_path / "in.csv").open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, delimiter=separator).writerows([header, *rows])
    table = read_table(tmp_path / "in.csv")
    for suffix in SUFFIXES:
        export_table(tmp_path / f"out{suffix}", table, labels(table))
    assert [row[:-1] for row in rows_in(tmp_path / "out.csv", separator)] == [header, *rows]
    for cells, texts in zip(pl.read_parquet(tmp_path / "out.parquet"), zip(*rows, strict=True), strict=False):
        if cells.dtype == pl.String:
            assert cells.fill_null("").to_list() == list(texts)
        else:
            assert cells.cast(pl.Float64).to_list() == [float(text) if text else None for text in texts]
    np.testing.assert_array_equal(
        read_table(tmp_path / "out.xlsx").columns[0].numbers, table.columns[0].numbers
    )


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize("source", ["xlsx", "parquet", "mat"])
def test_typed_cells_come_back_in_every_format(tmp_path, source, suffix):
    table = opened(tmp_path, FILES[source]())
    export_table(tmp_path / f"out{suffix}", table, {})
    assert cells_of(read_table(tmp_path / f"out{suffix}")) == cells_of(table)


@pytest.mark.parametrize("source", ["csv", "xlsx", "parquet", "npy"])
def test_a_source_that_changed_or_vanished_does_not_matter(tmp_path, source):
    table = opened(tmp_path, FILES[source]())
    export_table(tmp_path / "before.csv", table, labels(table))
    table.path.write_bytes(b"other")
    table.path.unlink()
    export_table(tmp_path / "after.csv", table, labels(table))
    assert (tmp_path / "after.csv").read_bytes() == (tmp_path / "before.csv").read_bytes()


@pytest.fixture
def earlier(tmp_path):
    (tmp_path / "out").mkdir()
    path = tmp_path / "out" / "earlier.csv"
    path.write_text("earlier")
    return path


def assert_untouched(path):
    assert (path.read_text(), list(path.parent.iterdir())) == ("earlier", [path])


@pytest.mark.parametrize(
    ("owner", "step", "code", "cause"),
    [(os, "fsync", errno.ENOSPC, "disk is full"), (Path, "replace", errno.EACCES, "open in another program")],
)
def test_a_full_disk_or_a_locked_target_loses_nothing(
    tmp_path, earlier, monkeypatch, owner, step, code, cause
):
    def fail(*_):
        raise OSError(code, os.strerror(code))

    monkeypatch.setattr(owner, step, fail)
    with pytest.raises(InputError, match=cause):
        export_table(earlier, opened(tmp_path, FRAGILE), {})
    assert_untouched(earlier)


def test_unusable_targets_are_refused(tmp_path, earlier):
    table = opened(tmp_path, FRAGILE)
    earlier.chmod(0o444)
    for path, cause in (
        (earlier, "read-only"),
        (tmp_path / "no" / "a.csv", "folder"),
        (tmp_path / "a.doc", "end in"),
    ):
        with pytest.raises(InputError, match=cause):
            export_table(path, table, {})
    assert_untouched(earlier)


def test_a_stopped_export_loses_nothing(tmp_path, earlier):
    table, stop = opened(tmp_path, FRAGILE), Event()
    stop.set()
    with job(stop), pytest.raises(Cancelled):
        export_table(earlier, table, {})
    assert_untouched(earlier)


def run_python(code, *arguments):
    command = [sys.executable, "-c", code, *map(str, arguments)]
    return subprocess.run(command, cwd=Path(__file__).parents[3], capture_output=True, text=True)


def test_a_process_that_dies_while_writing_leaves_the_earlier_file(earlier):
    code = (
        "import os, sys; from engine.support.writing import atomic_write\n"
        "with atomic_write(sys.argv[1]) as path: path.write_text('half'); os._exit(9)"
    )
    assert run_python(code, earlier).returncode == 9
    assert earlier.read_text() == "earlier"


@posix_only
def test_every_format_reports_a_disk_that_fills_up_half_way(tmp_path):
    code = """
import resource, sys
from engine.errors import InputError
from engine.tables.export import export_frame, export_table
from engine.tables.reading import read_pasted
table = read_pasted("x,y\\n" + "".join(f"{row ** 0.5},{row}\\n" for row in range(3000)))
resource.setrlimit(resource.RLIMIT_FSIZE, (9000, 9000))
sys.dont_write_bytecode = True
for path in sys.argv[1:]:
    try:
        export_table(path, table, {})
    except InputError as error:
        print(error)
"""
    finished = run_python(code, *(tmp_path / f"out{suffix}" for suffix in (*SUFFIXES, ".sav")))
    assert (finished.stdout.count("larger than this disk allows"), finished.returncode) == (
        len(SUFFIXES) + 1,
        0,
    )
    assert not list(tmp_path.iterdir())


@posix_only
def test_a_replaced_file_keeps_its_permissions_and_its_links(tmp_path, earlier):
    earlier.chmod(0o640)
    (tmp_path / "link.csv").symlink_to(earlier)
    with atomic_write(tmp_path / "link.csv") as temporary:
        temporary.write_text("new")
    assert (earlier.read_text(), earlier.stat().st_mode & 0o777) == ("new", 0o640)
    assert (tmp_path / "link.csv").is_symlink()


def test_memberships_have_six_decimals_at_most(tmp_path):
    shares = pl.Series([2.1354008208439816e-8, -1e-9, 3.2e-6, 1.23e-5, 0.1 + 0.2, 2 / 3])
    export_table(tmp_path / "out.csv", opened(tmp_path, "x\n1\n2\n3\n4\n5\n7\n"), {"membership_1": shares})
    written = [row[1] for row in rows_in(tmp_path / "out.csv")[1:]]
    assert written == ["0.0", "0.0", "0.000003", "0.000012", "0.3", "0.666667"]


def test_plain_tables_and_extra_sheets_keep_text_as_text(tmp_path):
    frame = pl.DataFrame({"=rule": ["=1+1", "007"], "share": [0.25, float("nan")]})
    export_frame(tmp_path / "view.csv", frame)
    assert rows_in(tmp_path / "view.csv") == [["'=rule", "share"], ["'=1+1", "0.25"], ["007", ""]]
    export_frame(tmp_path / "view.xlsx", frame)
    sheets = {"Rules: all": frame, "data": frame.clear()}
    export_table(tmp_path / "out.xlsx", opened(tmp_path, FRAGILE), {}, extra_sheets=sheets)
    book = openpyxl.load_workbook(tmp_path / "out.xlsx")
    assert book.sheetnames == ["Data", "Rules  all", "data 3"]
    assert next(book["data 3"].values) == ("=rule", "share")
    for sheet in (book["Rules  all"], openpyxl.load_workbook(tmp_path / "view.xlsx").active):
        assert list(sheet.values) == [("=rule", "share"), ("=1+1", 0.25), ("007", None)]
        assert {cell.data_type for cell in sheet["A"]} == {"s"}


def test_an_added_column_of_fractions_looks_like_one_from_its_first_row(tmp_path):
    table = opened(tmp_path, "a,b\n" + "1,2\n" * 200)
    export_table(tmp_path / "out.csv", table, {"membership_1": pl.Series([0.0, 1.0] * 99 + [2e-6, 0.5])})
    assert pl.read_csv(tmp_path / "out.csv")["membership_1"].tail(3).to_list() == [1, 2e-6, 0.5]
