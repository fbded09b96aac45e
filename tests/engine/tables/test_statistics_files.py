"""SPSS, Stata and SAS files in, and .sav out."""

import datetime

import numpy as np
import polars as pl
import pyreadstat
import pytest

from engine.errors import InputError
from engine.tables.export import export_table
from engine.tables.reading import read_table
from engine.tables.storing import table_from_bytes, table_to_bytes
from tests.engine.tables.table_helpers import opened

FRAME = pl.DataFrame(
    {
        "age": [31.5, 45, None, 52, 39, -1],
        "mood": [1.0, 3, 2, 8, 3, 1],
        "area": [2.0, 1, 3, 1, 2, 2],
        "who": ["Zoë", "Bo", "", "Di", "Ed", "Flo"],
        "seen": [datetime.date(2020, 1, day) for day in range(1, 7)],
    }
)
WORDS = {"mood": {1: "Sad", 2: "Meh", 3: "Glad", 8: "Refused"}, "area": {1: "South", 2: "North", 3: "East"}}


@pytest.fixture
def survey(tmp_path):
    pyreadstat.write_sav(
        FRAME,
        tmp_path / "survey.sav",
        column_labels={"mood": "How do you feel?"},
        variable_value_labels=WORDS,
        missing_ranges={"mood": [8], "age": [{"lo": -5, "hi": 0}]},
        variable_measure={"mood": "ordinal", "area": "nominal"},
    )
    return tmp_path / "survey.sav"


def read_back(path):
    return pyreadstat.read_sav(path, user_missing=True, output_format="polars")


def test_labels_and_declared_missing_values_are_read(survey):
    age, mood, area, who, seen = table_from_bytes(*table_to_bytes(read_table(survey))).columns
    np.testing.assert_array_equal(age.numbers, [31.5, 45, np.nan, 52, 39, np.nan])
    assert (mood.label, mood.levels, mood.missing) == ("How do you feel?", ("Sad", "Meh", "Glad"), 1)
    assert (area.kind, area.categories()[1], area.text(0)) == (
        "category",
        ("South", "North", "East"),
        "North",
    )
    assert (who.text(0), who.missing, seen.kind, seen.numbers[0]) == ("Zoë", 1, "date", 18262)


def test_an_export_keeps_the_values_and_all_that_was_declared(survey, tmp_path):
    table = table_from_bytes(*table_to_bytes(read_table(survey)))
    added = {"cluster": pl.Series(["1", "2", "noise", None, "1", "2"])}
    assert export_table(tmp_path / "پاسخ.sav", table, added) == ()
    (frame, about), (_, before) = read_back(tmp_path / "پاسخ.sav"), read_back(survey)
    assert frame.equals(FRAME.with_columns(cluster=pl.Series([1.0, 2, 0, None, 1, 2])))
    assert about.variable_value_labels == {**WORDS, "cluster": {0: "noise"}}
    assert (about.missing_ranges, about.column_labels[:5]) == (before.missing_ranges, before.column_labels)
    assert about.variable_measure["mood"] == "ordinal"


def test_any_table_can_go_to_spss(tmp_path):
    rows = [
        f"00{row},{row % 3 if row else 999},{('low', 'medium', 'high')[row % 3]},2020-01-02,0:01:0{row}"
        for row in range(8)
    ]
    table = opened(tmp_path, "\n".join(["id,2nd score (%),by,when,took", *rows]))
    (note,) = export_table(tmp_path / "out.sav", table, {})
    frame, about = read_back(tmp_path / "out.sav")
    assert frame.columns == ["id", "v2nd_score", "vby", "when", "took"]
    assert frame.row(0) == ("000", 999, 1, datetime.date(2020, 1, 2), datetime.time(0, 1))
    assert (about.column_labels[1], about.variable_value_labels["vby"][3]) == ("2nd score (%)", "high")
    assert (about.missing_ranges["v2nd_score"], "by as vby" in note) == ([{"lo": 999, "hi": 999}], True)


@pytest.mark.parametrize("writer", ["write_dta", "write_xport", "write_por", "write_sav"])
def test_each_package_opens_and_a_cut_off_file_is_called_so(tmp_path, writer):
    frame = pl.DataFrame({"X": np.arange(300) / 4, "AREA": [1.0, 2, 3] * 100})
    words = {"variable_value_labels": {"AREA": WORDS["area"]}} if writer in ("write_dta", "write_sav") else {}
    getattr(pyreadstat, writer)(frame, tmp_path / "file", **words)
    table = read_table(tmp_path / "file")
    np.testing.assert_array_equal(table.columns[0].numbers, frame["X"])
    assert table.columns[1].text(0) == ("South" if words else "1")
    data = (tmp_path / "file").read_bytes()
    for size in (300, len(data) * 3 // 4 + 1):
        with pytest.raises(InputError, match="damaged or cut off"):
            opened(tmp_path, data[:size])


def test_a_file_that_crashes_the_library_is_called_damaged(survey, tmp_path, monkeypatch):
    (tmp_path / "pyreadstat.py").write_text("import ctypes; ctypes.string_at(0)")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with pytest.raises(InputError, match="SPSS file is damaged"):
        read_table(survey)
