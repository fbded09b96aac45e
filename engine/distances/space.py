"""The rows to be clustered, as something that can be asked for distances."""

from dataclasses import dataclass, replace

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

    def take(self, rows: Ints) -> "TypedColumns":
        return replace(self, values=self.values[rows])


@dataclass(frozen=True, eq=False)
class Space:
    vectors: Floats
    """Rows x coordinates: scaled numbers, and a fair coding of the other columns."""
    columns: TypedColumns | None = None
    metric: str = "euclidean"

    def __len__(self) -> int:
        return len(self.vectors)

    def take(self, rows: Ints) -> "Space":
        return replace(self, vectors=self.vectors[rows], columns=self.columns and self.columns.take(rows))
