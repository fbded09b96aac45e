import numpy as np
import pytest
from scipy.stats import norm, rankdata
from sklearn.datasets import make_moons

import engine
from engine.algorithms.auto.surrogates import Surrogates
from engine.analysis.pipeline import analyse_table
from engine.analysis.structure import structure_of
from engine.distances.space import Space
from engine.recipe import Recipe
from engine.results import Result
from engine.tables.frames import table_from_frame
from tests.benchmarks.ungrouped import KINDS, ungrouped_tables


def kind_of(matrix, labels):
    return structure_of(Space(matrix), Result(labels=np.asarray(labels, np.int32))).kind


def groups(apart, rows=600):
    random, known = np.random.default_rng(0), np.arange(rows) % 3
    return random.normal(size=(rows, 4)) + np.eye(3, 4)[known] * apart / 2**0.5


@pytest.mark.parametrize(("apart", "kind"), [(0, "none"), (3.5, "overlapping"), (8, "separated")])
def test_the_verdict_follows_the_distance_between_groups(apart, kind):
    matrix = groups(apart)
    assert kind_of(matrix, engine.cluster(matrix, "kmeans", k=3).labels) == kind


def test_a_cut_through_separate_groups_has_no_gaps():
    matrix, known = make_moons(400, noise=0.05, random_state=0)
    assert kind_of(matrix, known) == "separated"
    assert kind_of(matrix, matrix[:, 0] > 0.5) == "overlapping"


def test_noise_taken_from_between_clusters_makes_no_gap():
    matrix = groups(0)
    assert kind_of(matrix, np.where(abs(matrix[:, 0]) < 0.6, -1, matrix[:, 0] > 0)) == "none"


def test_one_category_alone_is_no_finding():
    matrix, level = groups(0), np.arange(600) % 2
    assert kind_of(np.column_stack([matrix, 4 * level]), level) == "none"


@pytest.mark.parametrize(("kind", "frame"), list(ungrouped_tables(len(KINDS), seed=7)), ids=list(KINDS))
def test_tables_without_groups_get_none(kind, frame):
    table = table_from_frame(frame.head(400))
    assert analyse_table(table, Recipe().preparation_for(table), "kmeans", {"k": 2}).structure.kind == "none"


def test_surrogates_keep_values_and_rank_correlations_but_fill_valleys():
    random = np.random.default_rng(0)
    side = random.integers(2, size=2_000)
    table = np.column_stack([8 * side + random.normal(size=2_000), random.binomial(6, 0.2 + 0.4 * side)])
    none = np.empty((2_000, 0), int)
    made = Surrogates(table, none, none[0], none).make(random)
    assert np.array_equal(np.sort(made[:, 1]), np.sort(table[:, 1]))
    ours, theirs = (np.corrcoef(norm.ppf(rankdata(each, axis=0) / 2_001).T)[0, 1] for each in (made, table))
    assert ours == pytest.approx(theirs, abs=0.03)
    assert np.mean(abs(made[:, 0] - 4) < 1) > 0.1 > 0.01 > np.mean(abs(table[:, 0] - 4) < 1)
