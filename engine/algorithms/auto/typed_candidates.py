"""The partitions of the methods that take each column by its type: latent classes, and Gower's distance."""

import numpy as np

from engine.algorithms.auto.lenses import WIDE, tamed_lens
from engine.algorithms.auto.sampling import Drawn
from engine.algorithms.mixture.latent import fit_latent
from engine.algorithms.mixture.latent_coding import coded
from engine.distances.space import TypedColumns
from engine.support.arrays import Labels

_FEWEST_NUMBERS = 4


class TypedProposer:
    def __init__(self, drawn: Drawn, seed: int) -> None:
        self._seed, self._rows = seed, coded(_typed_columns(drawn))

    @staticmethod
    def suits(drawn: Drawn) -> bool:
        layout = drawn.layout
        return (layout.categories > 0 or layout.numbers >= _FEWEST_NUMBERS) and layout.numbers < WIDE

    def propose(self, k: int) -> dict[str, Labels]:
        return {"latent": fit_latent(self._rows, k, seed=self._seed, tol=1e-3).labels}


def _typed_columns(drawn: Drawn) -> TypedColumns:
    """Made from the sample, so that the table's order and units make no difference."""
    count, codes = drawn.layout.numbers, drawn.codes
    values = np.hstack([tamed_lens(drawn, np.arange(count)).bend(drawn.numbers), codes])
    levels = ((),) * count + tuple(("",) * (most + 1) for most in codes.max(axis=0))
    types = ("number",) * count + ("category",) * codes.shape[1]
    return TypedColumns(values, ("",) * len(types), types, levels, np.ones(len(types)))
