"""The numbers behind a view, as a file. Nothing here loads Qt."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import polars as pl

from engine.analysis.run import Run
from engine.errors import InputError
from engine.support.writing import atomic_write
from engine.tables.export import export_frame
from gui.scene.grid import Grid
from gui.scene.registry import run_views
from gui.scene.view import View

_TEXT_SUFFIXES = {".nwk": "Newick tree"}
_TABLE_SUFFIXES = {".csv": "CSV file", ".xlsx": "Excel workbook", ".tsv": "Tab-separated text"}


def check_data(requests: Sequence[tuple[str, Path]]) -> None:
    views = {name: view for name, view in run_views().items() if view.has_numbers}
    for name, path in requests:
        if name not in views:
            raise InputError(f"There are no numbers called {name!r}. Choose one of: {', '.join(views)}.")
        if path.suffix.lower() not in (suffixes := data_suffixes(views[name])):
            raise InputError(
                f"A file of {name} must end in one of {', '.join(suffixes)}, unlike {path.name}."
            )


def write_data(run: Run, requests: Sequence[tuple[str, Path]]) -> None:
    """If one of the views does not apply, nothing is written."""
    for write in [data_writer(run, run_views()[name], path) for name, path in requests]:
        write()


def data_suffixes(view: View) -> dict[str, str]:
    return _TABLE_SUFFIXES | {suffix: _TEXT_SUFFIXES.get(suffix, "Text") for suffix in view.texts}


def numbers_of(run: Run, view: View) -> pl.DataFrame | None:
    if view.numbers is not None:
        return view.numbers(run)
    grid = view.grid(run)
    return None if grid is None else _cells(grid)


def data_writer(run: Run, view: View, path: Path) -> Callable[[], object]:
    frame = numbers_of(run, view)
    if frame is None:
        raise InputError(f"There are no numbers for {view.name}: {view.lacking}.")
    if (text_of := view.texts.get(path.suffix.lower())) is None:
        return partial(export_frame, path, frame)
    return partial(_write_text, path, text_of(run))


def _write_text(path: Path, text: str) -> None:
    with atomic_write(path) as temporary:
        temporary.write_bytes(text.encode())


def _cells(grid: Grid) -> pl.DataFrame:
    """A column that shows plain numbers holds them as numbers."""
    columns: dict[str, pl.Series] = {}
    for at, heading in enumerate(grid.headings):
        texts = pl.Series([grid.cell(line, at) or None for line in range(grid.line_count)], dtype=pl.String)
        bare = texts.str.replace_all(",", "").str.replace("\N{MINUS SIGN}", "-")
        forms = (
            ()
            if at in grid.text_columns
            else (bare.cast(kind, strict=False) for kind in (pl.Int64, pl.Float64))
        )
        name = f"{heading} ({at + 1})" if heading in columns else heading
        columns[name] = next((form for form in forms if form.null_count() == texts.null_count()), texts)
    return pl.DataFrame(columns)
