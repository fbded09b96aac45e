"""A process of its own for the libraries that hold Python's lock for long, or crash on a damaged file.

It is run by its path and imports nothing of the project, so that it starts quickly. It takes a line of JSON
and then the file, and answers with a line of JSON and then a frame in Arrow's format.
"""

import io
import json
import sys
from typing import Any

import polars as pl

_FACTS = ("column_names_to_labels", "variable_measure", "original_variable_types")


def _sheet(data: bytes, settings: dict[str, Any]) -> tuple[pl.DataFrame, dict[str, Any]]:
    import fastexcel

    return fastexcel.read_excel(data).load_sheet(settings.pop("name"), **settings).to_polars(), {}


def _statistics(data: bytes, settings: dict[str, Any]) -> tuple[pl.DataFrame, dict[str, Any]]:
    import pyreadstat

    read, most_cells = getattr(pyreadstat, settings.pop("reader")), settings.pop("most_cells")
    _, about = read(io.BytesIO(data), output_format="dict", metadataonly=True, **settings)
    rows = about.number_rows or 0
    shape = [min(rows, settings["row_limit"] or rows), about.number_columns]
    if shape[0] * shape[1] > most_cells:
        return pl.DataFrame(), {"shape": shape}
    frame, about = read(io.BytesIO(data), output_format="polars", **settings)
    facts = {name: getattr(about, name) for name in _FACTS}
    facts["labels"] = {name: list(words.items()) for name, words in about.variable_value_labels.items()}
    return frame, {**facts, "missing": about.missing_ranges, "shape": shape}


if __name__ == "__main__":
    request = json.loads(sys.stdin.buffer.readline())
    task = {"sheet": _sheet, "statistics": _statistics}[request.pop("task")]
    answer, details = task(sys.stdin.buffer.read(), request)
    packed = io.BytesIO()
    answer.write_ipc(packed)
    sys.stdout.buffer.writelines([json.dumps(details, default=str).encode(), b"\n", packed.getbuffer()])
