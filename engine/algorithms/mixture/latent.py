"""Latent classes: a mixture in which the columns are independent within each class, fitted from many starts.

Every start gets a few rounds, the most promising run on, and the best of those is settled on all the rows
(Biernacki, Celeux and Govaert 2003). Rounds are extrapolated by SQUAREM (Varadhan and Roland 2008).
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.algorithms.mixture.latent_coding import EVERY_ROW, NUMBER, CodedRows, Coding, coded
from engine.algorithms.mixture.latent_rounds import one_round
from engine.compiling.simd import WIDTH
from engine.distances.space import TypedColumns
from engine.support.arrays import Floats, Ints, Labels
from engine.support.generators import last
from engine.support.threads import map_tasks, take_rows

FINALISTS = 16
COMPARED_PATTERNS = 30_000
"""Numbers of classes are compared on a sample if there are more distinct rows than this."""
_FIRST_ROUNDS = 16
_FIRST_PATTERNS = 2_500
_FINAL_PATTERNS = 10_000
_FINAL_ROUNDS = 300
_FINAL_TOLERANCE = 1e-5
_OWN_SHARE = 0.3
"""How far a starting class lies from the whole table towards one row."""


@dataclass(frozen=True, eq=False)
class LatentFit:
    rows: CodedRows
    sums: Floats
    """Slots x classes, as shares of all the rows. The parameters follow from these."""
    log_likelihood: float
    iterations: int
    converged: bool

    @property
    def k(self) -> int:
        return int(self.sums.shape[1])

    @property
    def parameter_count(self) -> int:
        return self.rows.coding.parameter_count(self.k)

    @property
    def bic(self) -> float:
        return self.parameter_count * math.log(len(self.rows.pattern_of_row)) - 2 * self.log_likelihood

    @cached_property
    def by_pattern(self) -> Floats:
        return _pattern_memberships(self.rows, self.sums)

    @property
    def memberships(self) -> Floats:
        return take_rows(self.by_pattern, self.rows.pattern_of_row)

    @property
    def labels(self) -> Labels:
        return take_rows(self.by_pattern.argmax(axis=1).astype(np.int32), self.rows.pattern_of_row)

    @property
    def entropy(self) -> float:
        """1 where every row plainly belongs to one class, and 0 where each belongs equally to all."""
        doubt = -self.rows.counts @ (self.by_pattern * np.log(self.by_pattern + 1e-300)).sum(axis=1)
        return float(1 - doubt / self.rows.counts.sum() / math.log(self.k)) if self.k > 1 else math.nan

    @property
    def figures(self) -> tuple[float, ...]:
        """For papers: k, log likelihood, parameters, AIC, BIC, entropy, smallest class and rows."""
        aic, smallest = 2 * (self.parameter_count - self.log_likelihood), float(self.sums[EVERY_ROW].min())
        fit = self.log_likelihood, self.parameter_count, aic, self.bic
        return self.k, *fit, self.entropy, smallest, len(self.rows.pattern_of_row)

    def share_out(self, columns: TypedColumns) -> tuple[Floats, Labels]:
        """The memberships of any rows, and the likeliest class of each."""
        memberships = latent_memberships(columns, self.rows.coding, self.sums)
        return memberships, memberships.argmax(axis=1).astype(np.int32)

    def among(self, classes: Ints) -> "LatentFit":
        return replace(self, sums=self.sums.take(classes, axis=1))


def latent_memberships(columns: TypedColumns, coding: Coding, sums: Floats) -> Floats:
    rows = coded(columns, coding)
    return take_rows(_pattern_memberships(rows, sums), rows.pattern_of_row)


def fit_latent(
    data: TypedColumns | CodedRows,
    k: int,
    *,
    seed: int = 0,
    starts: int = FINALISTS,
    tol: float = 1e-5,
    max_iter: int = 1_000,
) -> LatentFit:
    """A class may end without rows. `tol` bounds the last gain in log likelihood per row."""
    rows = data if isinstance(data, CodedRows) else coded(data)
    return last(settle(rows, best_start(rows, k, seed, starts, tol), tol, max_iter))


def best_start(rows: CodedRows, k: int, seed: int, starts: int, tol: float) -> Floats:
    """The sums of the best of `starts` fits, which has nearly settled."""
    few, more = rows.sample(_FIRST_PATTERNS), rows.sample(_FINAL_PATTERNS)
    sums = _drawn(few, k, starts if k > 1 else 1, seed)
    if sums.shape[2] > FINALISTS:
        likelihoods, sums = _race(few, sums, 0.0, _FIRST_ROUNDS)
        sums = sums[:, :, np.argsort(-likelihoods, kind="stable")[:FINALISTS]]
    if sums.shape[2] > 1:
        likelihoods, sums = _race(more, sums, max(tol, _FINAL_TOLERANCE), _FINAL_ROUNDS)
        sums = sums[:, :, [likelihoods.argmax()]]
    return sums[:, :, 0]


def settle(rows: CodedRows, sums: Floats, tol: float, max_iter: int) -> Iterator[LatentFit]:
    """The fit as it improves. The last has converged, or has had `max_iter` rounds."""
    constant = float(rows.counts @ rows.constants)
    for rounds, likelihoods, found, done in _climb(rows, sums[:, :, None], tol, max_iter):
        yield LatentFit(rows, found[:, :, 0], float(likelihoods[0]) + constant, rounds, done)


def _pattern_memberships(rows: CodedRows, sums: Floats) -> Floats:
    memberships = np.empty((len(rows.counts), sums.shape[1]))
    one_round(rows, np.array(sums[:, :, None], order="C"), memberships)
    return memberships


def _drawn(rows: CodedRows, k: int, starts: int, seed: int) -> Floats:
    """Each class begins as the whole table, drawn part of the way towards a random row."""
    coding, random = rows.coding, np.random.default_rng(seed)
    whole = one_round(rows, np.ones((len(coding.answer), 1, 1)))[1]
    keys = random.exponential(size=(starts, len(rows.counts))) / np.sqrt(rows.counts)
    drawn = np.argpartition(keys, min(k, keys.shape[1]) - 1, axis=1)[
        :, np.arange(k) % keys.shape[1]
    ].T.ravel()
    own, summed = np.zeros((len(whole), k * starts)), coding.first[:-1][~coding.is_answered] + 1
    own[rows.slots[drawn].T, np.arange(k * starts)] = 1
    own[summed], own[summed + 1] = rows.numbers[drawn].T, rows.numbers[drawn].T ** 2
    return np.asarray((_OWN_SHARE * own.reshape(-1, k, starts) + (1 - _OWN_SHARE) * whole) / k)


def _race(rows: CodedRows, sums: Floats, tol: float, max_iter: int) -> tuple[Floats, Floats]:
    """The log likelihood and sums that each start reaches."""
    count = sums.shape[2]

    def climb(first: int) -> tuple[int, Floats, Floats, bool]:
        batch = sums.take(np.arange(first, first + WIDTH), axis=2, mode="clip")
        return last(_climb(rows, batch, tol, max_iter))

    _, likelihoods, found, _ = zip(*map_tasks(climb, range(0, count, WIDTH)), strict=True)
    return np.concatenate(likelihoods)[:count], np.concatenate(found, axis=2)[:, :, :count]


def _climb(
    rows: CodedRows, sums: Floats, tol: float, max_iter: int
) -> Iterator[tuple[int, Floats, Floats, bool]]:
    """The rounds so far, each start's log likelihood and sums, and whether all have converged.

    A start that has converged stays as it is, so it does not matter which others share its pass.
    """
    coding, sums = rows.coding, np.array(sums, order="C")
    signed = coding.first[:-1][coding.family >= NUMBER] + 1
    (likelihoods, once), rounds = one_round(rows, sums), 1
    reach, moving = np.ones(sums.shape[2]), np.ones(sums.shape[2], bool)
    while True:
        yield rounds, likelihoods, sums, not moving.any()
        if rounds >= max_iter or not moving.any():
            return
        plain, twice = one_round(rows, once)
        change, bend = once - sums, twice - 2 * once + sums
        length = np.sqrt((change**2).sum(axis=(0, 1)) / ((bend**2).sum(axis=(0, 1)) + 1e-300))
        length = np.clip(length, 1, reach)
        leap = sums + length * (2 * change + length * bend)
        floored = np.maximum(leap, twice / 10)  # a share that leapt to 0 could never come back
        floored[signed] = leap[signed]
        floored /= floored[EVERY_ROW].sum(axis=0)
        leapt, after = one_round(rows, floored)
        landed, rounds = leapt >= plain, rounds + 2
        reach = np.where(landed, np.where(length == reach, 3 * reach, reach), np.maximum(length / 3, 1))
        reached = np.where(landed, leapt, plain)
        sums = np.where(moving, np.where(landed, floored, once), sums)
        once = np.where(moving, np.where(landed, after, twice), once)
        gain, likelihoods = reached - likelihoods, np.where(moving, reached, likelihoods)
        moving &= gain > tol * len(rows.pattern_of_row)
