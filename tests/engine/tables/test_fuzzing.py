"""Whatever a file holds, it gives a table that can be stored, retyped and exported, or one plain line."""

import random
from contextlib import suppress

import numpy as np
import pytest

from engine.errors import InputError
from engine.tables.export import export_table
from engine.tables.retyping import as_type, is_yes_no
from engine.tables.storing import table_from_bytes, table_to_bytes
from tests.engine.tables.table_helpers import cells_of, opened
from tests.engine.tables.test_layouts import NOT_DATA, matrix_text
from tests.engine.tables.test_table_formats import ARFF, ORANGE, damaged

TYPES = ["number", "order", "category", "yesno", "duration", "date", "latitude", "text"]
CELLS = [
    "1|2|3|999|-99|1.430|1,5|1e308|-1e308|19970101|",
    "<0.01|>5|3+|BDL| -  |$(1.50)|#WERT!|2.5|NA",
    "1:02:33|25:00|1h 2m|99999999999999999999:00:00|2 days 0:00:01|-0:01|13:00 PM",
    "01/02/2024|2024-13-45|1403/01/01|0000-00-00|Feb 2019|2020 Q2|9999-12-31 23:59:60+99:00|1.1.1",
    "low|medium|high|1.2.3-4|18-24|65+|every 0 days|0 times a week|very ٣|1,2,3 k|<²",
    "Agree|Disagree|Neutral|5 kg|yes|no|World|Mean|SD|LOD|Response|c|class|cD#x|!table_begin",
]
TEXTS = [
    *NOT_DATA.values(),
    ARFF,
    ORANGE,
    matrix_text(int.__gt__, " ", header="abcd", rows=range(1, 5)),
    matrix_text(int.__le__, " ", header="abcde"),
    matrix_text(int.__ge__, ","),
]


def made_up(rng):
    kinds = [rng.sample(rng.choice(CELLS).split("|"), rng.randint(1, 5)) for _ in range(rng.randint(1, 5))]
    rows = [[rng.choice(kind) for kind in kinds] for _ in range(rng.choice([1, 2, 4, 9, 20]))]
    header = [[rng.choice(["x", "time", "", "id", "2"]) for _ in kinds]] * rng.randint(0, 1)
    return "".join(";".join(row) + "\n" for row in header + rows).encode()


def check(folder, data, rng):
    try:
        table = opened(folder, data, transpose=rng.random() < 0.2)
    except InputError as error:
        assert len(str(error).splitlines()) == 1
        return
    assert cells_of(table_from_bytes(*table_to_bytes(table))) == cells_of(table)
    for column in table.columns[:5]:
        is_yes_no(column)
        with suppress(InputError):
            numbers = as_type(column, rng.choice(TYPES)).numbers
            assert numbers is None or (len(numbers) == table.row_count and not np.isinf(numbers).any())
    export_table(folder / f"out{rng.choice(['.csv', '.xlsx', '.sav', '.parquet'])}", table, {})


@pytest.mark.parametrize("seed", range(12))
def test_odd_cells_and_damaged_layouts(tmp_path, seed):
    rng = random.Random(seed)
    check(tmp_path, made_up(rng), rng)
    check(tmp_path, damaged(rng.choice(TEXTS).encode(), rng), rng)
