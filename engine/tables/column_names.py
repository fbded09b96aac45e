"""Finding the columns that a recipe or a command line names."""

from collections.abc import Iterable

from engine.errors import InputError
from engine.support.documents import did_you_mean, quoted
from engine.tables.table import Table

_NAMES_SHOWN = 12


def find_columns(table: Table, names: Iterable[str], *, required: bool = True) -> list[int]:
    """The position of each named column. Capitals and spaces count only where they tell two apart."""
    exact = {column.name: index for index, column in enumerate(table.columns)}
    loose: dict[str, list[int]] = {}
    for name, index in exact.items():
        loose.setdefault(_folded(name), []).append(index)
    found = []
    for name in names:
        matches = [exact[name]] if name in exact else loose.get(_folded(name), [])
        if len(matches) == 1:
            found.append(matches[0])
        elif required:
            shown = ", ".join(map(quoted, list(exact)[:_NAMES_SHOWN]))
            listing = f"Its columns are {shown}{' and more' if len(exact) > _NAMES_SHOWN else ''}."
            raise InputError(
                f"{table.name} has no column {quoted(name)}. {did_you_mean(name, exact) or listing}"
            )
    return found


def _folded(name: str) -> str:
    return " ".join(name.split()).casefold()
