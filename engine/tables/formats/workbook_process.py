"""A process of its own for the library that writes xlsx, which holds Python's lock while it packs.

It is run by its path and imports nothing of the project, so that it starts quickly. workbook_export.py sends
it pickles: a list of the sheets, and then for each its rows in batches, and None. It answers with the file.
"""

import io
import pickle
import sys
from collections.abc import Iterator
from itertools import repeat
from typing import Any

from rustpy_xlsxwriter import Format, write_worksheets


class _Heading(str):
    """The library takes each row as a dict, and headings may repeat."""

    __hash__ = object.__hash__
    __eq__ = object.__eq__


def _records(keys: list[str]) -> Iterator[dict[str, Any]]:
    """The keys are the sheet's first row. A batch is a list of columns."""
    if len(set(keys)) < len(keys):  # plain texts are quicker keys
        keys = list(map(_Heading, keys))
    while (batch := pickle.load(sys.stdin.buffer)) is not None:
        yield from map(dict, map(zip, repeat(keys), zip(*batch, strict=True)))


if __name__ == "__main__":
    entries, formats, frozen = list[tuple[str, Any]](), dict[str, Any](), dict[str, Any]()
    for name, first_row, displays, is_frozen in pickle.load(sys.stdin.buffer):
        entries.append((name, _records(first_row)))
        if any(display != "General" for display in displays):
            formats[name] = [Format().set_num_format(display) for display in displays]
        frozen[name] = {"row": 1} if is_frozen else {}
    packed = io.BytesIO()
    write_worksheets(entries, packed, freeze_panes=frozen, column_formats=formats)
    sys.stdout.buffer.write(packed.getbuffer())
