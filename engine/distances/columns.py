"""The features with their types, for the distances and methods that do not work on scaled coordinates."""

from dataclasses import dataclass, replace

import numpy as np

from engine.support.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class TypedColumns:
    """The features as the user has them: not scaled, coded or filled."""

    values: Floats
    """Rows x columns. A category, an order or a yes-or-no answer is the place of its level. NaN is a gap."""
    names: tuple[str, ...]
    types: tuple[str, ...]
    """Each is number, order, category, yesno, latitude or longitude. Durations and dates are numbers."""
    levels: tuple[tuple[str, ...], ...]
    """Empty for a number. For yesno, no comes first."""
    weights: Floats
    limits: Floats | None = None
    """2 x columns: the least and greatest value that is not a lone wild one."""

    @property
    def held(self) -> Floats:
        """The values, kept within `limits`."""
        return self.values if self.limits is None else np.clip(self.values, *self.limits)

    @property
    def place(self) -> list[int]:
        """The columns of the latitude and the longitude; empty unless both are there."""
        both = ("latitude", "longitude")
        return [self.types.index(kind) for kind in both] if set(both) <= set(self.types) else []

    def take(self, rows: Ints) -> "TypedColumns":
        return replace(self, values=self.values[rows])


def plain_columns(matrix: Floats) -> TypedColumns:
    """A bare matrix, as numbers of equal weight."""
    count = matrix.shape[1]
    names = tuple(f"column {index + 1}" for index in range(count))
    return TypedColumns(matrix, names, ("number",) * count, ((),) * count, np.ones(count))
