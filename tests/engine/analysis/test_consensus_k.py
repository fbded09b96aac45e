import numpy as np
import pytest

from engine.analysis.consensus_k import consensus_matrix, consensus_sweep
from engine.distances.space import Space
from tests.engine.methods.contract import three_groups


def test_consensus_is_a_share_of_the_resamples_that_held_both_rows():
    labels = np.random.default_rng(0).integers(-1, 3, (30, 12))
    both = (labels[:, :, None] >= 0) & (labels[:, None] >= 0)
    together = both & (labels[:, :, None] == labels[:, None])
    np.testing.assert_allclose(consensus_matrix(labels), together.sum(axis=0) / both.sum(axis=0))


@pytest.mark.parametrize("metric", ["euclidean", "manhattan"])
def test_the_true_k_has_no_ambiguous_pairs(metric):
    sweep = consensus_sweep(Space(three_groups()[0]).with_metric(metric), range(2, 6))
    assert sweep.best == 3 and sweep.ambiguous[1] == 0 and (sweep.ambiguous[2:] > 0.05).all()
    apart = 1 - (24 * 23 + 20 * 19 + 16 * 15) / (60 * 59)
    assert sweep.curves[1, :-1] == pytest.approx(apart) and sweep.areas[1] == pytest.approx(apart)


def test_too_few_rows_give_nothing():
    assert consensus_sweep(Space(np.arange(6.0)[:, None]), range(2, 6)) is None
    assert consensus_sweep(Space(np.ones((40, 2))), range(2, 6)) is None
