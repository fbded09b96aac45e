"""The partitions of the methods that take the columns as what they are: categories, ratings or abundances."""

import numpy as np

from engine.algorithms.auto.lenses import WIDE, tamed_lens
from engine.algorithms.auto.sampling import Drawn
from engine.algorithms.hierarchy.linkage import build_linkage
from engine.algorithms.hierarchy.linkage_matrix import cut_tree
from engine.algorithms.medoids.search import fit_medoids
from engine.algorithms.mixture.latent import fit_latent
from engine.algorithms.mixture.latent_coding import coded
from engine.distances.space import Space, TypedColumns
from engine.support.arrays import Floats, Ints, Labels
from engine.support.sampling import sample_rows

_MEDOID_ROWS = 400


class TypedProposer:
    def __init__(self, drawn: Drawn, seed: int) -> None:
        columns = _typed_columns(drawn)
        self._seed, self._coded = seed, coded(columns)
        self._gower = Space(columns.values, columns).with_metric("gower")

    @staticmethod
    def suits(drawn: Drawn) -> bool:
        """Where all columns are smooth numbers, the mixtures do the same work."""
        layout = drawn.layout
        return (layout.categories > 0 or not layout.smooth.all()) and layout.numbers < WIDE

    def propose(self, k: int) -> dict[str, Labels]:
        some = sample_rows(len(self._gower), max(_MEDOID_ROWS, 4 * k))
        medoids = some[fit_medoids(self._gower.take(some), k, self._seed, restarts=1).medoids]
        return {
            "latent": fit_latent(self._coded, k, seed=self._seed, tol=1e-3).labels,
            "gower": self._gower.distances(None, medoids).argmin(axis=1).astype(np.int32),
        }


class CommunityProposer:
    """Ward's tree under the Bray-Curtis distance, the usual way to group sites by their species."""

    def __init__(self, drawn: Drawn) -> None:
        self.space = drawn.space.take(drawn.rows).with_metric("braycurtis")
        self._tree = build_linkage(self.space, "ward")

    def propose(self, k: int) -> dict[str, Labels]:
        return {"braycurtis": cut_tree(self._tree, len(self.space), k)}


def _typed_columns(drawn: Drawn) -> TypedColumns:
    """Made from the sample, so that the table's order and units make no difference."""
    return columns_of(tamed_lens(drawn, np.arange(drawn.layout.numbers)).bend(drawn.numbers), drawn.codes)


def columns_of(numbers: Floats, codes: Ints) -> TypedColumns:
    count, values = numbers.shape[1], np.hstack([numbers, codes])
    levels = ((),) * count + tuple(("",) * (most + 1) for most in codes.max(axis=0))
    types = ("number",) * count + ("category",) * codes.shape[1]
    return TypedColumns(values, ("",) * len(types), types, levels, np.ones(len(types)))
