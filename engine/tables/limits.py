"""The largest input that is read."""

from engine.errors import InputError
from engine.support.memory import available_memory, require_memory, size_in_words

LARGEST_FILE = 4_000_000_000
MOST_COLUMNS = 100_000
_BYTES_PER_CELL = 28  # the text and the number
_BYTES_PER_ROW = 56  # the lists of rows, and the working copies of one column


def check_size(size: int, what: str) -> None:
    """For a file, and for what is packed inside one."""
    if size > LARGEST_FILE:
        raise InputError(f"{what} is over the limit of {size_in_words(LARGEST_FILE)}. Save a smaller part.")
    require_memory(2 * size, "Reading it", "Save a smaller part, or close other programs.")


def check_shape(rows: int, columns: int, most_columns: int = MOST_COLUMNS) -> None:
    if columns > most_columns:
        raise InputError(
            f"It has {columns:,} columns, and the limit is {MOST_COLUMNS:,}. Save fewer columns."
        )
    require_memory(
        rows * (columns * _BYTES_PER_CELL + _BYTES_PER_ROW),
        f"A table of about {rows:,} rows and {columns:,} columns",
        "Save fewer rows or columns, or close other programs.",
    )


def most_cells() -> int:
    """What check_shape would allow now, for a reader that cannot call it."""
    return available_memory() // _BYTES_PER_CELL
