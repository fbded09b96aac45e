"""Indexes that judge a partition by the features alone. Noise is left out."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from engine.distances.space import Space
from engine.measures.geometry import Geometry
from engine.results import Result
from engine.support.arrays import Array, Floats


@dataclass(frozen=True, eq=False)
class Index:
    key: str
    label: str
    reading: str
    """One line on how to read it."""
    direction: int
    """1 if higher is better, -1 if lower is."""
    formula: Callable[[Geometry], float]
    sampled: Callable[[Geometry], bool] = lambda geometry: False
    """Whether the value comes from a sample of the rows."""
    needs_division: bool = True

    def value(self, geometry: Geometry) -> float | None:
        """None where it is not defined."""
        if not (geometry.divided if self.needs_division else geometry.matrix.size):
            return None
        value = float(self.formula(geometry))
        return value if math.isfinite(value) else None


@dataclass(frozen=True, eq=False)
class MethodScore:
    """A score that only some methods have, and report among their statistics."""

    key: str
    label: str
    reading: str
    direction: int

    def value(self, result: Result) -> float | None:
        value = float(result.statistics.get(self.key, math.nan))
        return value if math.isfinite(value) else None


def index_values(
    rows: Floats | Space, labels: Array, keys: Iterable[str] | None = None
) -> dict[str, float | None]:
    """The indexes named by `keys`, or all. Only `silhouette` and `dunn` look at pairs of rows."""
    geometry = Geometry(rows, labels)
    return {key: INDEXES[key].value(geometry) for key in (INDEXES if keys is None else keys)}


def _ratio(above: float, below: float) -> float:
    return above / below if below > 0 else math.nan


def _calinski_harabasz(geometry: Geometry) -> float:
    freedom = (geometry.row_count - geometry.count) / (geometry.count - 1)
    return _ratio(geometry.between, geometry.within) * freedom


def _davies_bouldin(geometry: Geometry) -> float:
    nearest, _, worst = geometry.centre_extremes
    return float(worst.mean()) if nearest > 0 else math.nan


def _alternative_silhouette(geometry: Geometry) -> float:
    _, own, other = geometry.margins
    return float(np.mean(geometry.accompanied * other / (own + 1e-6)))


def _pbm(geometry: Geometry) -> float:
    tightening = _ratio(geometry.distance_to_middle, float(geometry.own.sum()))
    root = tightening * geometry.centre_extremes[1] / geometry.count
    return root * root


_ALL = (
    Index(
        "silhouette",
        "Silhouette",
        "From -1 to 1: how much nearer rows are to their own cluster than to the next. Above 0.5 is good, "
        "and below 0.25 is weak.",
        1,
        lambda geometry: geometry.silhouettes[1].mean(),
        lambda geometry: geometry.pairs_sampled,
    ),
    Index(
        "sse",
        "Sum of squared errors",
        "How far rows lie from their cluster's centre. Lower is tighter, but more clusters always lower it.",
        -1,
        lambda geometry: geometry.within,
        needs_division=False,
    ),
    Index(
        "calinski_harabasz",
        "Calinski-Harabasz",
        "Spread between clusters over spread within them. Higher is better; compare runs on the same data.",
        1,
        _calinski_harabasz,
    ),
    Index(
        "davies_bouldin",
        "Davies-Bouldin",
        "How much each cluster overlaps the one most like it. Lower is better, and below 1 is good.",
        -1,
        _davies_bouldin,
    ),
    Index(
        "simplified_silhouette",
        "Simplified silhouette",
        "The silhouette, measured to the centres of clusters. Nearer to 1 is better.",
        1,
        lambda geometry: geometry.centre_silhouettes.mean(),
        lambda geometry: geometry.margins_sampled,
    ),
    Index(
        "alternative_silhouette",
        "Alternative simplified silhouette",
        "Distance to the next centre over distance to the own one. Higher is better; use it only to rank "
        "runs.",
        1,
        _alternative_silhouette,
        lambda geometry: geometry.margins_sampled,
    ),
    Index(
        "pbm",
        "PBM",
        "Rewards few, tight clusters that lie far apart. Higher is better; compare runs on the same data.",
        1,
        _pbm,
    ),
    Index(
        "dunn",
        "Dunn",
        "The smallest gap between clusters over the widest cluster. Higher is better; one stray row can "
        "spoil it.",
        1,
        lambda geometry: _ratio(*geometry.gap_and_diameter),
        lambda geometry: geometry.pairs_sampled,
    ),
    Index(
        "dunn_centres",
        "Dunn by centres",
        "The distance of the closest two centres over the width of the widest cluster. Above 1 is good.",
        1,
        lambda geometry: _ratio(geometry.centre_extremes[0], 2 * float(geometry.radii.max())),
    ),
)
INDEXES = {index.key: index for index in _ALL}

_OF_METHODS = (
    MethodScore(
        "partition_coefficient",
        "Partition coefficient",
        "How firmly rows belong to one cluster, from 1/k (evenly shared) to 1 (firmly).",
        1,
    ),
    MethodScore(
        "partition_entropy",
        "Partition entropy",
        "How widely rows are shared among clusters. Lower is firmer, and 0 is no sharing.",
        -1,
    ),
    MethodScore(
        "xie_beni",
        "Xie-Beni",
        "Fuzzy spread over the distance of the closest two centres. Lower is better.",
        -1,
    ),
    MethodScore(
        "bic",
        "BIC",
        "How badly the mixture fits, with a charge for each cluster. Lower is better on the same data.",
        -1,
    ),
)
METHOD_SCORES = {score.key: score for score in _OF_METHODS}
