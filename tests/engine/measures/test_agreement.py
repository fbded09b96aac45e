from itertools import permutations

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment
from sklearn import metrics

from engine.errors import InputError
from engine.measures import agreement
from engine.measures.cross_table import LONGEST_SIDE, cross_table


def partitions():
    random = np.random.default_rng(0)
    for rows, first, second in [(1, 1, 1), (9, 1, 1), (9, 1, 3), (40, 3, 5), (500, 6, 2), (3000, 900, 700)]:
        one = random.integers(0, first, rows)
        yield one, np.where(random.random(rows) < 0.5, one % second, random.integers(0, second, rows)) - 1
    yield np.arange(6), np.arange(6)[::-1]
    yield np.array([255, 0, 255, 7], np.uint8), np.array([10**12, 5, 5, 5])
    yield np.array(["a", "b", "a", "c"]), np.array([0, 1, 1, 2])


@pytest.mark.parametrize(("first", "second"), list(partitions()))
def test_scores_against_a_known_group_equal_scikit_learns(first, second):
    table = metrics.cluster.contingency_matrix(first, second)
    assert (agreement.overlap(first, second).table() == table).all()
    assert agreement.adjusted_rand(first, second) == pytest.approx(metrics.adjusted_rand_score(first, second))
    assert agreement.fowlkes_mallows(first, second) == pytest.approx(
        metrics.fowlkes_mallows_score(first, second)
    )
    for mean in ("arithmetic", "geometric", "max"):
        expected = metrics.normalized_mutual_info_score(first, second, average_method=mean)
        assert agreement.nmi(first, second, mean) == pytest.approx(expected)
    best_f = (2 * table / (table.sum(1)[:, None] + table.sum(0))).max(axis=1)
    assert agreement.f_measure(first, second) == pytest.approx(best_f @ table.sum(1) / len(first))
    matched = table[linear_sum_assignment(-table)].sum()
    assert agreement.accuracy(first, second) == pytest.approx(matched / len(first))


@pytest.mark.parametrize("dense_cells", [0, 100])
def test_accuracy_is_the_best_of_all_matchings(dense_cells, monkeypatch):
    monkeypatch.setattr(agreement, "_DENSE_CELLS", dense_cells)
    random = np.random.default_rng(1)
    for _ in range(20):
        known, labels = random.integers(0, random.integers(2, 5, (2, 1)), (2, 40))
        best = max((np.array(order)[labels] == known).mean() for order in permutations(range(4)))
        assert agreement.accuracy(known, labels) == pytest.approx(best)


def test_a_million_rows_do_not_overflow_the_pair_counts():
    first = np.arange(1_000_000) % 2
    second = np.where(np.arange(1_000_000) % 10 == 0, 1, first)
    assert agreement.adjusted_rand(first, second) == pytest.approx(metrics.adjusted_rand_score(first, second))


def test_partitions_of_different_rows_are_refused():
    with pytest.raises(InputError, match="same rows"):
        agreement.nmi([0, 1], [0, 1, 1])


def test_colours_follow_the_clusters_when_their_numbers_change():
    random = np.random.default_rng(2)
    reference, renumbering = random.integers(0, 200, 5000), random.permutation(200)
    assert (agreement.match_clusters(renumbering[reference], reference)[renumbering] == np.arange(200)).all()


def test_the_larger_part_of_a_split_cluster_keeps_its_colour():
    reference = np.array([0, 0, 0, 0, 0, 1, 1, -1])
    labels = np.array([0, 0, 2, 2, 2, 1, -2, 3])
    assert agreement.match_clusters(labels, reference, count=5).tolist() == [2, 1, 0, 3, 4]


def test_colours_can_be_matched_when_one_side_is_all_noise():
    noise, labels = np.full(3, -1), np.array([1, 0, 1])
    assert agreement.match_clusters(labels, noise).tolist() == [0, 1]
    assert agreement.match_clusters(noise, labels).tolist() == []


def test_a_cross_table_of_thousands_of_clusters_pools_the_smallest():
    labels = np.concatenate([np.arange(-1, 3000), np.zeros(9, int)])
    table = cross_table(agreement.overlap(labels % 2, labels))
    assert table.counts.shape == (2, LONGEST_SIDE + 1)
    assert table.counts.sum() == len(labels)
    assert table.counts[0, 0] == 10
    assert table.column_names(str)[-2:] == ("-1", "All others")
