from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist

from engine import InputError
from engine.compiling.compiler import kernel
from engine.distances import ruler
from engine.distances.kdtree import build_tree
from engine.distances.metrics import embed, to_metric_distance, to_point_distance
from engine.distances.neighbours import nearest_neighbours, neighbour_distance
from engine.distances.union_find import new_sets, number_sets, union

AWKWARD = {
    "plain": lambda data: data,
    "ties": lambda data: data.round(),
    "identical": lambda data: 0 * data + 3,
    "sorted": lambda data: np.sort(data, axis=0),
    "offset": lambda data: data + 1.8e12,
    "huge": lambda data: data * 1e90,
    "tiny": lambda data: data * 1e-90,
    "far groups": lambda data: data + 1e7 * (data[:, :1] > 0),
    "far outliers": lambda data: data * np.where(data[:, :1] > 1.5, 1e60, 1),
    "all sizes": lambda data: data * 10.0 ** (12 * data[:, :1]),
}


@pytest.fixture(params=[0, ruler.FEW_POINTS], ids=["tree", "every pair"])
def each_search(request, monkeypatch):
    monkeypatch.setattr(ruler, "FEW_POINTS", request.param)


@pytest.mark.usefixtures("each_search")
@pytest.mark.parametrize("manhattan", [False, True])
@pytest.mark.parametrize("kind", AWKWARD)
@pytest.mark.parametrize(
    ("rows", "columns", "count"), [(1, 1, 1), (33, 2, 33), (900, 3, 70), (600, 20, 6), (1100, 6, 4)]
)
def test_neighbours_equal_a_full_table_of_distances(rows, columns, count, kind, manhattan):
    data = AWKWARD[kind](np.random.default_rng(rows).normal(size=(rows + 50, columns)))
    points = data[:rows]
    for queries in data[rows:], None:
        table = cdist(
            points if queries is None else queries, points, "cityblock" if manhattan else "euclidean"
        )
        indices, distances = nearest_neighbours(points, count, queries=queries, manhattan=manhattan)
        np.testing.assert_allclose(distances, np.sort(table)[:, :count], rtol=1e-13)
        np.testing.assert_allclose(distances, np.take_along_axis(table, indices, 1), rtol=1e-13)
        assert (np.diff(np.sort(indices)) > 0).all()
    assert np.array_equal(indices[:, 0], np.arange(rows))
    assert np.array_equal(neighbour_distance(points, count, manhattan=manhattan), distances[:, -1])


@pytest.mark.parametrize("kind", ["plain", "ties", "identical", "sorted"])
@pytest.mark.parametrize(("rows", "leaf_size"), [(1, 4), (77, 1), (70_001, 500)])
def test_every_node_has_a_tight_box_and_children_that_do_not_overlap(rows, leaf_size, kind):
    data = AWKWARD[kind](np.random.default_rng(0).normal(size=(rows, 3)))
    tree = build_tree(data, leaf_size)
    assert np.array_equal(np.sort(tree.order), np.arange(rows))
    assert np.array_equal(tree.points, data[tree.order])
    assert np.array_equal(tree.start[tree.leaves], np.arange(0, rows, leaf_size))
    for node, (left, right) in enumerate(zip(tree.left, tree.right, strict=True)):
        inside = tree.points[tree.start[node] : tree.stop[node]]
        assert np.array_equal([tree.low[node], tree.high[node]], [inside.min(axis=0), inside.max(axis=0)])
        assert left < 0 or (tree.high[left] <= tree.low[right]).any()


@kernel
def join_all(parents, pairs):
    joins = 0
    for pair in range(len(pairs)):
        joins += union(parents, pairs[pair, 0], pairs[pair, 1])
    return joins


def test_sets_joined_by_several_threads_at_once_are_the_connected_components():
    count = 200_000
    pairs = np.random.default_rng(0).integers(0, count, (count, 2))
    parents, numbers = new_sets(count), np.empty(count, np.int64)
    join_all(parents, pairs[:0])
    with ThreadPoolExecutor(4) as threads:
        joins = sum(threads.map(join_all, [parents] * 4, np.split(pairs, 4)))
    sets, expected = connected_components(
        coo_array((np.ones(count), pairs.T), (count, count)), directed=False
    )
    assert number_sets(parents, numbers) == sets == count - joins
    assert np.array_equal(numbers, expected)


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "cosine", "correlation"])
def test_embedded_rows_keep_the_distances_of_the_metric(metric):
    data = np.random.default_rng(0).normal(size=(40, 5))
    points, manhattan = embed(data, metric)
    distances = cdist(points, points, "cityblock" if manhattan else "euclidean")
    converted = to_metric_distance(distances, metric)
    assert np.allclose(converted, cdist(data, data, metric.replace("manhattan", "cityblock")))
    assert np.allclose(to_point_distance(converted, metric), distances)


@pytest.mark.parametrize(("metric", "value"), [("cosine", 0.0), ("correlation", 0.1)])
def test_rows_without_a_direction_are_unrelated_to_all_but_their_like(metric, value):
    points = embed(np.array([[value] * 3, [7 * value] * 3, [1, 2, 4], [0, 1e-200, 0]]), metric)[0]
    assert np.allclose(to_metric_distance(cdist(points[:1], points), metric), [0, 0, 1, 1])


def test_correlation_of_one_feature_is_refused():
    with pytest.raises(InputError, match="two features"):
        embed(np.ones((5, 1)), "correlation")
