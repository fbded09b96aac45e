"""Tables whose cells compare each row with every other: distances, similarities and correlations."""

from dataclasses import dataclass

import numpy as np

from engine.errors import InputError
from engine.support.arrays import Flags, Floats, Ints
from engine.support.memory import require_memory
from engine.support.notes import Note, RemediableError, Remedy
from engine.tables.inference.square import name_key
from engine.tables.table import Column, Table

_FEWEST_ROWS, _FEWEST_UNNAMED_ROWS = 3, 4
_TOLERANCE = 1e-4  # of the largest cell: more than rounding to a few decimals gives
_ORDINARY = Remedy("Use it as an ordinary table", steps={"matrix": ""})


@dataclass(frozen=True, eq=False)
class Square:
    table: Table
    places: Ints
    """The column that stands for each row."""
    is_named: bool
    """Whether a column of names says so, and not only their order."""

    @classmethod
    def of(cls, table: Table) -> "Square | None":
        count = table.row_count
        if not _FEWEST_ROWS <= count <= len(table.columns) <= count + 20:
            return None
        measures = [
            at
            for at, column in enumerate(table.columns)
            if column.kind == "number" or column.missing == count
        ]
        numeric = {name_key(table.columns[at].name): at for at in measures}
        for at, names in enumerate(table.columns[:2]):
            places = [numeric.get(name_key(names.text(row)), at) for row in range(count)]
            if len({at, *places}) == count + 1:
                return cls(table, np.array(places), True)
        if len(measures) == count + 1 and measures[0] == 0:  # row numbers
            measures = measures[1:]
        return cls(table, np.array(measures), False) if len(measures) == count else None

    def kind(self) -> str:
        """A key of MATRIX_KINDS, or "" for an ordinary table."""
        cells = self._cells()
        diagonal, mirrored = cells.diagonal(), np.where(np.isnan(cells), cells.T, cells)
        if np.isnan(mirrored).mean() > 0.5:
            return ""
        is_even = not _lopsided(mirrored).any()
        if not self.is_named and not (is_even and len(cells) >= _FEWEST_UNNAMED_ROWS):
            return ""
        low, high = np.nanmin(mirrored), np.nanmax(mirrored)
        if (diagonal == 0).all() or (np.isnan(diagonal).all() and not -1 <= low < 0 < high <= 1):
            return "distances"
        if not is_even or (mirrored > diagonal[:, None] + _TOLERANCE * abs(high)).any():
            return ""
        return "correlations" if -1 <= low < 0 and high <= 1 + _TOLERANCE else "similarities"

    @property
    def is_triangle(self) -> bool:
        return sum(self.table.columns[at].missing for at in self.places) > len(self.places) ** 2 / 3

    def distances(self, kind: str) -> Floats:
        cells = self._cells()
        cells = np.where(np.isnan(cells), cells.T, cells)
        itself = np.eye(len(cells), dtype=bool)
        self._refuse(np.isnan(cells) & ~itself, "is empty, and so is the cell opposite", cells)
        self._refuse(_lopsided(cells), "is {cell:g}, but the cell opposite is {opposite:g}", cells)
        if kind == "distances":
            self._refuse(cells < 0, "is {cell:g}, and a distance cannot be negative", cells)
            self._refuse(itself & (cells > 0), "is {cell:g}, and a row's distance from itself is 0", cells)
        elif kind == "correlations":
            self._refuse(np.abs(cells) > 1 + _TOLERANCE, "is {cell:g}, which is no correlation", cells)
        cells = _as_distances(cells / 2 + cells.T / 2, kind, np.nanmax(cells))
        cells[itself] = 0
        return cells

    def distances_from(self, other: Table, columns: list[Column], kind: str) -> Floats:
        """From each row of `other` to the rows whose `columns` it has."""
        cells = _stacked(columns)
        if np.isnan(cells).any() and (own := Square.of(other)) is not None:
            order = {other.columns[at].name: row for row, at in enumerate(own.places)}
            if all(column.name in order for column in columns):
                return own.distances(kind)[:, [order[column.name] for column in columns]]
        if np.isnan(cells).any() or (kind == "distances" and (cells < 0).any()):
            raise InputError(f"{other.name} must give each row's distance to every row that was clustered.")
        return _as_distances(cells, kind, np.nanmax(self._cells()))

    def _cells(self) -> Floats:
        return _stacked([self.table.columns[at] for at in self.places])

    def _refuse(self, faulty: Flags, problem: str, cells: Floats) -> None:
        if faulty.any():
            row, column = np.unravel_index(faulty.argmax(), faulty.shape)
            names = [self.table.columns[self.places[at]].name for at in (row, column)]
            problem = problem.format(cell=cells[row, column], opposite=cells[column, row])
            raise RemediableError(f"The cell in row {names[0]}, column {names[1]} {problem}.", _ORDINARY)


def suggested_matrix(table: Table) -> str:
    """A full table of similarities can be clustered as it is, so that is left to the user."""
    square = Square.of(table)
    kind = square.kind() if square else ""
    return kind if square and (kind == "distances" or square.is_triangle) else ""


def square_of(table: Table) -> Square:
    if square := Square.of(table):
        return square
    raise RemediableError(f"{table.name} is not square: distances need a column for each row.", _ORDINARY)


def matrix_notes(table: Table, kind: str) -> list[Note]:
    if kind:
        how = {
            "distances": "distances between its rows",
            "similarities": "similarities, each taken from the highest to give a distance",
            "correlations": "correlations, each taken from 1 to give a distance",
        }
        return [Note(f"The table was used as {how[kind]}.", "matrix", remedies=[_ORDINARY])]
    square = Square.of(table)
    if not (found := square.kind() if square else ""):
        return []
    what = "a correlation or similarity matrix" if found != "distances" else "a matrix of distances"
    remedy = Remedy(
        "Use it as distances" if found == "distances" else "Convert to distances", steps={"matrix": found}
    )
    text = f"This looks like {what}, but its columns are used as measurements, not converted to distances."
    return [Note(text, "looks_like_matrix", "info" if found == "distances" else "check", remedies=[remedy])]


def _as_distances(cells: Floats, kind: str, highest: float) -> Floats:
    return cells if kind == "distances" else np.maximum(max(highest, 1) - cells, 0)


def _stacked(columns: list[Column]) -> Floats:
    count = len(columns[0].cells)
    require_memory(40 * count * len(columns), "This table of distances", "Use fewer rows.")
    return np.array([np.full(count, np.nan) if each.numbers is None else each.numbers for each in columns]).T


def _lopsided(cells: Floats) -> Flags:
    return np.asarray(np.abs(cells / 2 - cells.T / 2) > _TOLERANCE / 2 * np.nanmax(np.abs(cells)))
