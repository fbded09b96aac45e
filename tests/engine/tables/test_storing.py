import io
import json

import numpy as np
import polars as pl
import pytest

from engine.errors import InputError
from engine.tables import storing
from engine.tables.reading import read_pasted
from engine.tables.storing import table_from_bytes, table_to_bytes, upgrade_description

NAN = np.nan
# Cells that later releases read in other ways, and the numbers that release 1.0 gave them.
VERSION_1 = {
    "bound": (["<0.01", "2", "3", "4", "5", "6"], [NAN, 2, 3, 4, 5, 6]),
    "dash": ([" $-   ", " $2.00 ", " $3.00 ", " -   ", " $5.00 ", " $6.00 "], [NAN, 2, 3, NAN, 5, 6]),
    "points": (["1.430", "796", "2.100", "512", "3.005", "9"], [1.43, 796, 2.1, 512, 3.005, 9]),
    "code": (["1", "2", "999", "3", "2", "999"], [1, 2, 999, 3, 2, 999]),
    "error": (["#WERT!"] * 4 + ["1", "2"], None),
    "time": (["1:02:33"] * 6, None),
    "day": (["19970101", "19970102"] * 3, [19970101, 19970102] * 3),
    "opinion": (["Agree", "Strongly disagree", "Neutral"] * 2, [4, 1, 3] * 2),
    "level": (["low", "medium", "high"] * 2, None),
    "weight": (["61 kg", "70 kg"] * 3, [61, 70] * 3),
}


def test_a_version_1_table_keeps_the_numbers_of_release_1():
    buffer = io.BytesIO()
    pl.DataFrame({str(at): cells for at, (cells, _) in enumerate(VERSION_1.values())}).write_parquet(buffer)
    options = {"separator": ",", "decimal": ".", "header_row": 1, "transpose": False, "missing_codes": []}
    description = {"name": "old.csv", "path": None, "sheets": [], "assumed": "", "options": options}
    description |= {"headings": list(VERSION_1), "hints": [""] * len(VERSION_1), "notes": ["Skipped."]}
    old = table_from_bytes(buffer.getvalue(), upgrade_description(description))
    for table in (old, table_from_bytes(*table_to_bytes(old))):
        assert table.notes == ("Skipped.",)
        for column, (_, numbers) in zip(table.columns, VERSION_1.values(), strict=True):
            np.testing.assert_array_equal(column.numbers, numbers)


def test_nothing_is_guessed_again(monkeypatch):
    table = read_pasted("x;y;side\n1,5;1;a\nabout 2;2;b\n3,5;3;a\n4,5;9;?\n")
    data, description = table_to_bytes(table)
    monkeypatch.delattr(storing, "Interpreter")
    back = table_from_bytes(data, json.loads(json.dumps(description)))
    np.testing.assert_array_equal(back.columns[0].numbers, [1.5, NAN, 3.5, 4.5])
    assert back.columns[2].categories()[0].tolist() == [0, 1, 0, -1]
    assert [vars(note) for note in back.notes] == [vars(note) for note in table.notes]
    assert (back.notes[0].code, back.notes[0].rows) == ("unreadable_cells", (1,))


@pytest.mark.parametrize("change", [{"kind": "colour"}, {"missing": 2}, {"numbers": 7}, {"name": "y"}])
def test_a_description_that_does_not_fit_its_cells_is_refused(change):
    data, description = table_to_bytes(read_pasted("x,y\n1,2\n3,5\n"))
    description["columns"][0] |= change
    with pytest.raises(InputError):
        table_from_bytes(data, description)
