"""Choosing the best members or clusters. Ties go to the earlier one."""

import numpy as np

from engine.algorithms.ensemble.votes import Votes
from engine.support.arrays import Flags, Floats, Ints


def best_first(scores: Floats) -> Ints:
    """Scores that differ only by rounding are ties."""
    return np.argsort(-scores.round(12), kind="stable")


def best(scores: Floats, count: int) -> Flags:
    chosen = np.zeros(len(scores), bool)
    chosen[best_first(scores)[:count]] = True
    return chosen


def covering(votes: Votes, kept: Flags, scores: Floats, allowed: Flags) -> Flags:
    """Go down the other `allowed` clusters and keep each that holds a row that no kept one holds yet."""
    kept = kept.copy()
    uncovered = votes.clusters[~kept[votes.clusters].any(axis=1)]
    rank = np.empty(len(scores), np.int32)
    order = best_first(scores)
    rank[order] = np.arange(len(scores))
    rank[~allowed] = len(scores)
    # A row is covered by its best cluster at the latest, and no better one holds it. So that is the one.
    firsts = rank[uncovered].min(axis=1, initial=len(scores))
    kept[order[firsts[firsts < len(scores)]]] = True
    return kept


def ranks(values: Floats) -> Floats:
    """1 for the highest of each column. Equal values share the mean of their ranks, and NaN comes last."""
    filled = np.where(np.isnan(values), -np.inf, values)
    equal = np.isclose(filled[None], filled[:, None], rtol=1e-10, atol=0)
    higher = (filled[None] > filled[:, None]) & ~equal
    return np.asarray(higher.sum(axis=1) + (equal.sum(axis=1) + 1) / 2)
