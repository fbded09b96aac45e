"""A table on its way into a file."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import polars as pl

from engine.support.arrays import Floats
from engine.tables.cells import frame_of
from engine.tables.table import AsideRow


@dataclass(frozen=True, eq=False)
class Outgoing:
    headings: Sequence[str]
    frame: pl.DataFrame
    numbers: Sequence[Floats | None]
    """For each column of numbers that are written as text, what its cells were read as."""
    aside: Sequence[AsideRow] = ()
    added: int = 0
    """How many of the last columns were not in the source."""

    @classmethod
    def of(cls, frame: pl.DataFrame) -> "Outgoing":
        return cls(frame.columns, frame_of(frame.fill_nan(None).get_columns()), [None] * frame.width)

    @property
    def preamble(self) -> list[tuple[str, ...]]:
        return [row.cells for row in self.aside if row.place < 0]

    def parts(self, step: int) -> Iterator[tuple[range, list[tuple[str, ...]]]]:
        """Runs of at most `step` rows of data, each with the rows set aside that follow it."""
        height = self.frame.height
        places = {row.place for row in self.aside if row.place >= 0}
        ends = sorted({*range(step, height, step), height, *places})
        for start, stop in pairwise([0, *ends]):
            yield range(start, stop), [row.cells for row in self.aside if row.place == stop]
