"""Filling gaps with the median, or from the rows that are most alike. Arrays here are features x rows."""

from contextlib import nullcontext
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.jobs import report_progress
from engine.prepare.scaling import Scaling, map_features
from engine.support.arrays import Floats, Ints
from engine.support.threads import map_chunks, serial_blas

_MOST_NEIGHBOURS = 5
_FEWEST_DONORS, _MOST_DONORS = 400, 10_000
_COMPARISONS = 2 * 10**8  # of a gap with a donor; the donors are thinned to stay near it
_MOST_DONOR_CELLS = 5 * 10**6
_BLOCK_CELLS = 2**17


def medians(features: Floats) -> Floats:
    # Halved first: the mean of two middle values near 1e308 would overflow.
    return np.concatenate(map_features(lambda block: 2 * _median(block / 2), features))


def _median(block: Floats) -> Floats:
    ordered, counts = np.sort(block, axis=1), np.count_nonzero(~np.isnan(block), axis=1)
    features = np.arange(len(block))
    return np.asarray((ordered[features, (counts - 1) // 2] + ordered[features, counts // 2]) / 2)


@dataclass(frozen=True, eq=False)
class Donors:
    """Rows that lend their values. Likeness is measured in z-scores, on the features that a row has."""

    values: Floats
    scaling: Scaling
    weights: Floats
    fallback: Floats
    """For a feature that no donor has."""

    @classmethod
    def choose(cls, features: Floats, weights: Floats, gap_count: int) -> "Donors":
        scaling = Scaling.fit(features, "zscore")
        wanted = min(_COMPARISONS // max(1, gap_count), _MOST_DONOR_CELLS // len(features), _MOST_DONORS)
        wanted = max(wanted, _FEWEST_DONORS)
        rows = np.arange(features.shape[1])
        if len(rows) > wanted:
            # Even steps along one direction: every group gets its share, whatever the order of the rows.
            direction = np.random.default_rng(0).normal(size=len(features))

            def project(start: int, stop: int) -> Floats:
                scores = np.nan_to_num(scaling.apply(features[:, start:stop]), copy=False)
                return np.asarray(np.einsum("i,ij->j", direction, scores))

            places = np.concatenate(map_chunks(project, len(rows), 1 + _BLOCK_CELLS // len(features)))
            rows = np.argsort(places)[((np.arange(wanted) + 0.5) * len(rows) / wanted).astype(np.int64)]
        return cls(features[:, rows], scaling, weights, scaling.centre * scaling.unit)

    def fill(self, features: Floats, rows: Ints) -> None:
        """Replace each gap in `rows` by the mean of the nearest donors that have the feature."""
        terms = self._terms
        size = max(1, min(_BLOCK_CELLS // self.values.shape[1], 2 * 10**8 // terms.size))

        def fill_block(start: int, stop: int) -> None:
            report_progress("Filling missing values", start / len(rows))
            block = features[:, rows[start:stop]]
            gaps = np.isnan(block)
            scores = np.where(gaps, 0, np.clip(self.scaling.apply(block), -1e6, 1e6))
            weights = ~gaps * self.weights[:, None]
            distances = np.vstack([weights, scores * weights]).T @ terms
            feature, row = np.nonzero(gaps)
            step = 1 + _BLOCK_CELLS // distances.shape[1]
            for at in range(0, len(row), step):
                part = slice(at, at + step)
                block[feature[part], row[part]] = self._nearest_mean(distances[row[part]], feature[part])
            features[:, rows[start:stop]] = block

        with serial_blas() if len(rows) * terms.size > 10**7 else nullcontext():
            map_chunks(fill_block, len(rows), size)

    @cached_property
    def _terms(self) -> Floats:
        """The donor's part of a squared distance. A gap of its own costs what a value at random would."""
        scores = np.nan_to_num(self.scaling.apply(self.values))
        return np.vstack([scores**2 + np.isnan(self.values), -2 * scores])

    def _nearest_mean(self, distances: Floats, features: Ints) -> Floats:
        values = self.values[features]
        np.putmask(distances, np.isnan(values), np.inf)
        count = int(np.clip(round(values.shape[1] ** 0.5 / 2), 1, _MOST_NEIGHBOURS))
        reach = np.partition(distances, count - 1, axis=1)[:, count - 1]
        # Donors that tie with the last one count too, so that the order of the rows does not matter.
        reach = np.minimum(reach + 1e-9 * (1 + np.abs(reach)), np.finfo(float).max)
        gap, donor = np.divmod(np.flatnonzero(distances <= reach[:, None]), values.shape[1])
        found, unit = np.bincount(gap, minlength=len(values)), self.scaling.unit[features]
        means = np.bincount(gap, values[gap, donor] / unit[gap], len(values)) / np.maximum(found, 1) * unit
        return np.where(found > 0, means, self.fallback[features])
