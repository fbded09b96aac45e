"""One round of expectation-maximisation for latent classes, for many starts in one pass over the rows.

A model is its `sums`: slots x classes x starts. Laid flat, a slot's classes and starts are one line of
lanes, so a row's answer adds one line to its scores and one line to the new sums.
"""

import math

import numpy as np

from engine.algorithms.kmeans.powers import log_two, two_to_the
from engine.algorithms.mixture.latent_coding import COUNT, EVERY_ROW, RATING, CodedRows
from engine.compiling.compiler import kernel, vector_kernel
from engine.compiling.simd import WIDTH, larger, load, multiply_add, repeat, repeat_at, store
from engine.distances.tiles import Shares, workspace
from engine.support.arrays import Array, Floats, Ints

_BLOCK = 16
_TINY = 1e-14
"""The share of rows that an answer is given in a class where it never occurs."""
_NO_MEMBERSHIPS = np.empty((0, 0))


def one_round(rows: CodedRows, sums: Floats, memberships: Floats = _NO_MEMBERSHIPS) -> tuple[Floats, Floats]:
    """Each start's log likelihood, less the rows' constants, and its next sums, as shares of the rows.

    There are WIDTH starts or one. For one, `memberships` is filled if it is given.
    """
    coding, (slot_count, k, starts) = rows.coding, sums.shape
    line = -(-k * starts // WIDTH) * WIDTH
    terms = workspace(slot_count * line).reshape(slot_count, line)
    _log_terms(sums.reshape(slot_count, -1), coding.family, coding.first, coding.floor, coding.weight, terms)
    shares = Shares(len(rows.counts), 2 * line * (rows.slots.shape[1] + 2 * rows.numbers.shape[1] + 10))
    found = workspace(shares.count * terms.size).reshape(shares.count, slot_count, line)
    likelihoods, summed = np.zeros((shares.count, starts)), coding.first[:-1][~coding.is_answered] + 1

    def weigh(share: int, start: int, stop: int) -> None:
        part = slice(start, stop)
        table = rows.slots[part], rows.numbers[part], rows.counts[part]
        _weigh(*table, summed, terms, k, likelihoods[share], found[share], memberships[part])

    shares.run(weigh)
    following = found.sum(axis=0)[:, : k * starts] / len(rows.pattern_of_row)
    return likelihoods.sum(axis=0) * math.log(2), following.reshape(sums.shape)


@vector_kernel
def _log_terms(sums: Floats, family: Ints, first: Ints, floor: Floats, weight: Floats, terms: Floats) -> None:
    """What each slot adds to a row's log likelihood, to base 2, under the likeliest parameters."""
    lanes, bits = sums.shape[1], 1 / math.log(2)
    held = np.empty(lanes)
    for lane in range(lanes):
        terms[EVERY_ROW, lane] = log_two(sums[EVERY_ROW, lane] + _TINY)
    for column in range(len(family)):
        slot, times = first[column], weight[column]
        if family[column] <= RATING:
            for lane in range(lanes):
                held[lane] = 0
            for answer in range(slot, first[column + 1]):
                for lane in range(lanes):
                    held[lane] += sums[answer, lane] + _TINY
            for answer in range(slot, first[column + 1]):
                for lane in range(lanes):
                    terms[answer, lane] = times * log_two((sums[answer, lane] + _TINY) / held[lane])
            continue
        for lane in range(lanes):
            size = sums[slot, lane] + _TINY
            mean = sums[slot + 1, lane] / size
            if family[column] == COUNT:
                terms[slot, lane] = -times * bits * mean
                terms[slot + 1, lane] = times * bits * math.log(mean + _TINY)
                continue
            variance = max((sums[slot + 2, lane] + _TINY) / size - mean * mean, floor[column] ** 2)
            factor = -0.5 * times * bits
            terms[slot, lane] = factor * (mean * mean / variance + math.log(2 * math.pi * variance))
            terms[slot + 1, lane] = factor * -2 * mean / variance
            terms[slot + 2, lane] = factor / variance


@kernel
def _weigh(
    slots: Array,
    numbers: Floats,
    counts: Floats,
    summed: Ints,
    terms: Floats,
    k: int,
    likelihoods: Floats,
    sums: Floats,
    memberships: Floats,
) -> None:
    """Share each row among the classes of each start, and add it to their `sums`."""
    line, starts = terms.shape[1], len(likelihoods)
    scores, tops, totals = workspace(_BLOCK * line), workspace(_BLOCK * starts), workspace(_BLOCK * starts)
    for first in range(0, len(counts), _BLOCK):
        size = min(_BLOCK, len(counts) - first)
        for place in range(size):
            row, own = np.uint64(first + place), place * line
            for lane in range(0, line, WIDTH):
                score = repeat(0.0)
                for column in range(slots.shape[1]):
                    score = score + load(terms, np.int64(slots[row, column]) * line + lane)
                for column in range(len(summed)):
                    value, at = repeat(numbers[row, column]), summed[column] * line + lane
                    score = multiply_add(
                        multiply_add(load(terms, at + line), value, load(terms, at)), value, score
                    )
                store(scores, own + lane, score)
            if starts == 1:
                highest = scores[own]
                for lane in range(own, own + k):
                    highest = max(highest, scores[lane])
                for lane in range(own, own + k):
                    scores[lane] -= highest
                tops[place] = highest
            else:
                top = load(scores, own)
                for lane in range(own, own + line, WIDTH):
                    top = larger(top, load(scores, lane))
                for lane in range(own, own + line, WIDTH):
                    store(scores, lane, load(scores, lane) - top)
                store(tops, place * WIDTH, top)
        _exponentiate(scores[: size * line])
        for place in range(size):
            row, own = np.uint64(first + place), place * line
            if starts == 1:
                totals[place] = 0
                for lane in range(own, own + k):
                    totals[place] += scores[lane]
                whole = repeat_at(totals, place)
                for cluster in range(memberships.shape[1]):
                    memberships[row, cluster] = scores[own + cluster] / totals[place]
            else:
                whole = repeat(0.0)
                for lane in range(own, own + line, WIDTH):
                    whole = whole + load(scores, lane)
                store(totals, place * WIDTH, whole)
            factor = repeat(counts[row]) / whole
            for lane in range(0, line, WIDTH):
                share = load(scores, own + lane) * factor
                for column in range(slots.shape[1]):
                    at = np.int64(slots[row, column]) * line + lane
                    store(sums, at, load(sums, at) + share)
                for column in range(len(summed)):
                    value, at = repeat(numbers[row, column]), summed[column] * line + lane
                    store(sums, at, multiply_add(share, value, load(sums, at)))
                    store(sums, at + line, multiply_add(share * value, value, load(sums, at + line)))
        _add_logs(totals, tops[: size * starts])
        for place in range(size):
            for start in range(starts):
                likelihoods[start] += counts[first + place] * tops[place * starts + start]


@vector_kernel
def _exponentiate(powers: Floats) -> None:
    for place in range(len(powers)):
        powers[place] = two_to_the(powers[place])


@vector_kernel
def _add_logs(values: Floats, sums: Floats) -> None:
    for place in range(len(sums)):
        sums[place] += log_two(values[place])
