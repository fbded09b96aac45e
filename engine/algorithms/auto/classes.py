"""Whether a table of categories has latent classes. Their rows need not clump: the answers go together."""

import numpy as np
from numpy.random import default_rng

from engine.algorithms.auto.layout import binned, level_codes
from engine.algorithms.auto.surrogates import Surrogates
from engine.algorithms.auto.typed_candidates import columns_of
from engine.algorithms.mixture.latent import LatentFit, fit_latent
from engine.algorithms.mixture.latent_coding import coded
from engine.measures.agreement import adjusted_rand
from engine.support.arrays import Floats, Ints
from engine.support.threads import map_tasks

_KS = (2, 3, 5)
_SURROGATES = 4
_ROWS_PER_CLASS = 20
_SLIGHT, _SLIGHT_SHARE = 0.04, 0.08
"""Of the log likelihood per row, and of the surrogates' own gain: what an imperfect surrogate may miss."""


def classes_beyond_chance(surrogates: Surrogates, numbers: int, blocks: Ints, comes_back: float) -> bool:
    """Classes must explain more than they do in the surrogates, and be found again in two resamples."""
    table = surrogates.table
    if not (ks := [k for k in _KS if k * _ROWS_PER_CLASS <= len(table)]):
        return False

    def fit(rows: Floats, k: int) -> LatentFit:
        codes = np.hstack([binned(rows[:, :numbers]), level_codes(rows[:, numbers:], blocks)])
        return fit_latent(coded(columns_of(rows[:, :0], codes)), k, starts=3, tol=1e-3)

    def gain(seed: int) -> float:
        rows = surrogates.make(default_rng(seed)) if seed else table
        return (fit(rows, ks[-1]).log_likelihood - fit(rows, 1).log_likelihood) / len(rows)

    def is_found_again(k: int) -> bool:
        labels = fit(table, k).labels
        draws = (np.unique(default_rng(seed).integers(len(table), size=len(table))) for seed in (1, 2))
        return all(adjusted_rand(labels[rows], fit(table[rows], k).labels) >= comes_back for rows in draws)

    own, *chance = map_tasks(gain, range(_SURROGATES + 1))
    needed = (1 + _SLIGHT_SHARE) * np.mean(chance) + _SLIGHT + 3 * np.std(chance, ddof=1)
    return bool(own > needed) and any(map(is_found_again, ks))
