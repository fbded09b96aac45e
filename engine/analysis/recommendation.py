"""Reading the curves of a sweep."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from engine.analysis.wording import listed, score_text

_STABLE = 0.8


@dataclass(frozen=True, eq=False)
class Curve:
    label: str
    values: tuple[float | None, ...]
    """One for each k of the sweep; None where it is not defined."""
    reading: str
    """One line on how to read it."""
    best: int | None
    """The k that this curve favours."""


def best_k(ks: Sequence[int], values: Sequence[float | None], direction: int) -> int | None:
    """Of equally good values, the last: a finer partition that is as good says more."""
    defined = [(direction * value, k) for k, value in zip(ks, values, strict=True) if value is not None]
    return max(defined)[1] if defined else None


def elbow_k(ks: Sequence[int], errors: Sequence[float | None]) -> int | None:
    """The k whose error lies farthest below the straight line between the ends of the curve."""
    heights = np.array(errors, np.float64)
    drops = np.linspace(heights[0], heights[-1], len(ks)) - heights
    return ks[int(drops.argmax())] if drops.max() > 0 else None


def recommend(ks: Sequence[int], curves: Mapping[str, Curve]) -> tuple[int, str]:
    """One k, and the reason for it."""
    silhouettes, stabilities = curves["silhouette"].values, curves["stability"].values
    k = curves["silhouette"].best or ks[0]
    return k, f"k = {k} has the highest silhouette."
