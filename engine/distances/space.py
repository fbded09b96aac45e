"""The rows to be clustered, as something that can be asked for distances."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from engine.distances.coding import amounts, degrees_of, gower_coding, on_globe
from engine.distances.columns import TypedColumns, plain_columns
from engine.distances.metrics import ANGULAR_METRICS, embed
from engine.distances.principal_coordinates import LANDMARKS, principal_axes
from engine.distances.ruler import EUCLIDEAN, Ruler
from engine.errors import InputError
from engine.support.arrays import Floats, Ints
from engine.support.checks import checked_distances, checked_matrix
from engine.support.sampling import sample_rows
from engine.support.threads import serial_blas

__all__ = ["Space", "TypedColumns", "as_space"]

_MOST_AXES = 20
_SPARSE_TICKS = 0.25
_FEWEST_SPECIES, _SITES_PER_SPECIES = 10, 5


@dataclass(frozen=True, eq=False)
class Space:
    vectors: Floats
    """Rows x coordinates: scaled numbers, and a fair coding of the other columns."""
    columns: TypedColumns | None = None
    sources: Ints | None = None
    """The typed column that each coordinate codes; None where coordinates mix columns."""
    shapes: Floats | None = None
    """Filled rows that are not scaled, which cosine and correlation compare in place of `vectors`."""
    ruler: Ruler = EUCLIDEAN
    lines: Ints | None = None
    """Each row's line in a table of distances."""

    @staticmethod
    def of_distances(square: ArrayLike) -> "Space":
        """Rows that are known by their distances alone. The vectors are their principal coordinates."""
        table = checked_distances(square)
        bare = Space(table[:, :0], ruler=Ruler("precomputed", table=table), lines=np.arange(len(table)))
        return replace(bare, vectors=bare.principal_coordinates(_MOST_AXES)[0])

    def placed(self, distances: Floats) -> "Space":
        """New rows, known by their distances to each row of this table of distances."""
        assert self.ruler.table is not None and self.lines is not None
        table = np.zeros((len(distances), self.ruler.table.shape[1]))
        table[:, self.lines] = distances
        marks = sample_rows(table.shape[1], LANDMARKS)
        with serial_blas():
            vectors = principal_axes(self.ruler.table[np.ix_(marks, marks)], _MOST_AXES)[0](table[:, marks])
        return Space(vectors, ruler=Ruler(self.metric, table=table), lines=np.arange(len(table)))

    def __len__(self) -> int:
        return len(self.vectors)

    def take(self, rows: Ints) -> "Space":
        """Some of the rows, at the same distances from each other."""
        return replace(
            self,
            vectors=self.vectors[rows],
            columns=self.columns and self.columns.take(rows),
            shapes=None if self.shapes is None else self.shapes[rows],
            lines=None if self.lines is None else self.lines[rows],
        )

    @property
    def metric(self) -> str:
        return self.ruler.metric

    @property
    def unit(self) -> str:
        return "km" if self.metric == "haversine" else ""

    @property
    def degrees(self) -> Floats | None:
        """Each row's latitude and longitude, if the rows are places and nothing else."""
        is_place = self.metric == "haversine" or self.default_metric == "haversine"
        return degrees_of(self._typed) if is_place else None

    @cached_property
    def default_metric(self) -> str:
        if self.lines is not None:
            return "precomputed"
        if self.columns is None:
            return "euclidean"
        types = set(self.columns.types)
        if self.columns.place and len(self.columns.types) == 2:
            return "haversine"
        if types == {"yesno"} and np.nanmean(self._some_values) < _SPARSE_TICKS:
            return "jaccard"
        if types & {"category", "yesno"}:
            return "gower"
        return "braycurtis" if types == {"number"} and self._is_community else "euclidean"

    @property
    def _is_community(self) -> bool:
        """Sites by species: many kinds of amount for the rows, often absent, and none on a scale apart."""
        if self._typed.values.shape[1] < max(_FEWEST_SPECIES, len(self) / _SITES_PER_SPECIES):
            return False
        values = np.nan_to_num(self._some_values, nan=np.finfo(np.float64).tiny)
        totals, is_absent = values.sum(axis=0), values == 0
        is_sparse = is_absent.mean() >= 1 / 3 and is_absent.any(axis=0).mean() >= 3 / 4
        return bool(is_sparse and values.min() == 0 and 2 * totals.max() < totals.sum())

    @cached_property
    def metrics(self) -> tuple[str, ...]:
        """The distances that suit the columns, the default first."""
        if self.default_metric in ("precomputed", "haversine"):
            return (self.default_metric,)
        types, some = set(self._typed.types), self._some_values
        are_amounts = types <= {"number", "yesno"} and not (some < 0).any()
        suits = {
            "euclidean": True,
            "manhattan": True,
            "cosine": "category" not in types and some.shape[1] > 1,
            "correlation": "category" not in types and some.shape[1] > 2,
            "gower": True,
            "jaccard": types <= {"category", "yesno"} or (are_amounts and (some == 0).any()),
            "braycurtis": are_amounts,
            "haversine": bool(self._typed.place),
        }
        return tuple(dict.fromkeys([self.default_metric, *(name for name in suits if suits[name])]))

    def with_metric(self, metric: str | None) -> "Space":
        """The same rows under another distance, or under the default for None."""
        metric = metric or self.default_metric
        if metric == self.metric:
            return self
        if self.lines is not None:
            raise InputError("This table already holds distances. Leave the distance automatic.")
        if metric == "precomputed":
            return Space.of_distances(self._typed.values)
        ruler = Ruler(metric)
        if metric == "gower":
            values, weights, ranges = gower_coding(self._typed)
            ruler = Ruler(metric, weights, ranges, bool(np.isnan(values).any()))
        elif metric in ("jaccard", "braycurtis"):
            ruler = Ruler(metric, amounts(self._typed.take(np.arange(0)), True)[1])
        return replace(self, ruler=ruler)

    def alike(self, new: "Space") -> "Space":
        """New rows of the same columns, measured as these are."""
        if new.lines is not None or new.metric == self.metric == "euclidean":
            return new
        if self.lines is not None:
            return self.placed(new._typed.values)
        return replace(new, ruler=replace(self.ruler, gaps=True))

    @cached_property
    def points(self) -> Floats:
        """The rows as `ruler` measures them."""
        if self.lines is not None:
            return self.lines[:, None].astype(np.float64)
        if self.ruler.ranges is not None:
            return np.ascontiguousarray(gower_coding(self._typed)[0] / self.ruler.ranges, np.float64)
        if self.metric in ("jaccard", "braycurtis"):
            return np.ascontiguousarray(amounts(self._typed, self.metric == "jaccard")[0], np.float64)
        if self.metric == "haversine":
            return on_globe(degrees_of(self._typed).astype(np.float64))
        rows = self.shapes if self.metric in ANGULAR_METRICS and self.shapes is not None else self.vectors
        return embed(np.ascontiguousarray(rows, np.float64), self.metric)[0]

    def distances(self, rows: Ints | None = None, others: Ints | None = None) -> Floats:
        """`rows` x `others`. None stands for all rows."""
        return self.ruler.between(
            *(self.points if each is None else self.points[each] for each in (rows, others))
        )

    def neighbours(self, count: int, new: "Space | None" = None) -> tuple[Ints, Floats]:
        """The `count` nearest rows to each row, itself first, or to each of `new`; and their distances."""
        if new is None:
            return self.ruler.nearest(self.points, count)
        new = self.alike(new)
        points, queries = self.points_with(new)
        return new.ruler.nearest(points, count, queries)

    def points_with(self, new: "Space") -> tuple[Floats, Floats]:
        """The points of both, equally wide: only one may have the axis for rows without a direction."""
        own, others = self.points, new.points
        extra = others.shape[1] - own.shape[1]
        if extra > 0:
            return np.pad(own, ((0, 0), (0, extra))), others
        return own, np.pad(others, ((0, 0), (0, -extra))) if extra else others

    def principal_coordinates(self, most: int = 2) -> tuple[Floats, Floats]:
        """Rows x at most `most` axes, and the share of the spread on each."""
        marks = self.points[sample_rows(len(self), LANDMARKS)]
        with serial_blas():
            place, shares = principal_axes(self.ruler.between(marks, marks), most)
            return np.vstack(self.ruler.map_blocks(lambda _, block: place(block), self.points, marks)), shares

    @property
    def _typed(self) -> TypedColumns:
        return self.columns or plain_columns(self.vectors)

    @property
    def _some_values(self) -> Floats:
        values = self._typed.values
        return values[:: max(1, values.size // 10**6)]


def as_space(data: "ArrayLike | Space", metric: str | None = None) -> Space:
    """A Space keeps its distance unless `metric` names another. A bare matrix is checked."""
    space = data if isinstance(data, Space) else Space(checked_matrix(data))
    return space.with_metric(metric) if metric else space
