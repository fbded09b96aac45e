"""Samples of rows. They are seeded, so a sampled figure is the same each time that it is worked out."""

import numpy as np

from engine.support.arrays import Array, Ints


def sample_rows(row_count: int, size: int, seed: int = 0) -> Ints:
    """At most `size` rows, rising: one at random from each equal stretch of the table."""
    return sample_runs(np.array([row_count]), np.array([size]), seed)


def sample_runs(sizes: Ints, quotas: Ints, seed: int = 0) -> Ints:
    """As `sample_rows` within each of several runs of positions that lie end to end."""
    taken = np.minimum(sizes, quotas)
    if (taken == sizes).all():
        return np.arange(sizes.sum())
    step = np.arange(taken.sum()) - np.repeat(starts_of(taken), taken)
    start, size, count = (np.repeat(each, taken) for each in (starts_of(sizes), sizes, taken))
    places: Ints = np.random.default_rng(seed).integers(step * size // count, (step + 1) * size // count)
    return start + places


def starts_of(sizes: Ints) -> Ints:
    return np.cumsum(sizes) - sizes


def order_by_label(labels: Array) -> Ints:
    """The rows of label 0, then those of label 1, and so on. No label may be negative."""
    narrow = labels.astype(np.min_scalar_type(labels.max(initial=0)))  # numpy sorts these in linear time
    return np.argsort(narrow, kind="stable")
