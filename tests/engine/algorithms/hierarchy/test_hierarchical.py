from threading import Event

import numpy as np
import pytest
from scipy.cluster import hierarchy
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial.distance import cdist
from sklearn.metrics import adjusted_rand_score

import engine
from engine.algorithms.hierarchy import limits, linkage
from engine.algorithms.hierarchy.linkage import LINKAGES, build_linkage
from engine.algorithms.hierarchy.linkage_matrix import (
    cut_tree,
    linkage_from_merges,
    partition_so_far,
    tree_layout,
)
from engine.algorithms.hierarchy.nn_chain import merge_by_rows, most_row_bytes
from engine.algorithms.hierarchy.spanning import spanning_tree
from engine.distances.ruler import EUCLIDEAN
from engine.errors import Cancelled
from engine.jobs import job
from engine.results import PENDING
from engine.running import run_method
from engine.support.sorting import rising_order

CLASSIC = ("ward", "single", "average", "complete")


def groups(rows, columns, count=4, apart=12.0, seed=0):
    random = np.random.default_rng(seed)
    truth = np.arange(rows) % count
    return random.normal(size=(rows, columns)) + apart * truth[:, None], truth


def chain(rows):
    return np.cumsum(np.arange(rows, dtype=float))[:, None]


def assert_scipys_tree(matrix, name, metric="euclidean"):
    ours = build_linkage(matrix, name, metric)
    theirs = hierarchy.linkage(matrix, name, metric.replace("manhattan", "cityblock"))
    assert hierarchy.is_valid_linkage(ours)
    np.testing.assert_allclose(ours[:, 2], theirs[:, 2], rtol=1e-9, atol=1e-14)
    np.testing.assert_allclose(hierarchy.cophenet(ours), hierarchy.cophenet(theirs), rtol=1e-9, atol=1e-14)


@pytest.fixture(params=[*CLASSIC, "ward on centres"])
def classic(request, monkeypatch):
    """Each of SciPy's linkages. Small tables take Ward's other route only when made to."""
    if request.param == "ward on centres":
        monkeypatch.setattr(linkage, "stores_rows", lambda *_: False)
    return request.param.split()[0]


@pytest.mark.parametrize("shape", [(2, 1), (33, 2), (64, 1), (900, 2), (700, 7), (300, 70), (100, 300)])
def test_the_tree_is_scipys(classic, shape):
    assert_scipys_tree(groups(*shape, apart=1.5)[0], classic)


@pytest.mark.parametrize("name", ["ward", "single"])
@pytest.mark.parametrize(("scale", "far"), [(1, 0), (1e-80, 0), (1, 1e5), (1, 1e40)])
def test_tables_long_enough_for_fans_give_scipys_heights(name, scale, far):
    matrix = scale * groups(2300, 6, apart=1.5)[0]
    matrix[:200] *= 1 + far
    expected = hierarchy.linkage(matrix, name)[:, 2]
    np.testing.assert_allclose(build_linkage(matrix, name)[:, 2], expected, rtol=1e-9)


@pytest.mark.parametrize("name", CLASSIC[1:])
@pytest.mark.parametrize("metric", ["manhattan", "cosine", "correlation"])
def test_other_distances_give_scipys_tree(name, metric):
    assert_scipys_tree(groups(300, 5, apart=1)[0], name, metric)


def test_repeated_rows_count_as_often_as_they_occur(classic):
    random = np.random.default_rng(1)
    assert_scipys_tree(random.normal(size=(80, 3))[random.integers(80, size=500)], classic)


def test_a_chain_of_rows_gives_scipys_tree(classic):
    assert_scipys_tree(chain(1200) + np.random.default_rng(2).random((1200, 1)) / 10, classic)


@pytest.mark.parametrize("seed", range(3))
def test_with_heavy_ties_every_merge_joins_a_nearest_pair(classic, seed):
    matrix = np.random.default_rng(seed).integers(5, size=(45, 3)).astype(float)
    distances = cdist(matrix, matrix)

    def between(a, b):
        if classic == "ward":
            gap = np.linalg.norm(matrix[a].mean(axis=0) - matrix[b].mean(axis=0))
            return gap * np.sqrt(2 * len(a) * len(b) / (len(a) + len(b)))
        return {"single": np.min, "average": np.mean, "complete": np.max}[classic](distances[np.ix_(a, b)])

    clusters = {row: [row] for row in range(45)}
    for node, (left, right, height, size) in enumerate(build_linkage(matrix, classic), 45):
        a, b = clusters.pop(left), clusters.pop(right)
        assert between(a, b) == pytest.approx(height)
        assert all(between(side, other) >= height - 1e-9 for side in (a, b) for other in clusters.values())
        clusters[node] = a + b
        assert size == len(a + b)


@pytest.mark.parametrize("columns", [2, 12])
def test_ward_keeps_its_digits_far_from_zero(columns):
    matrix = (groups(1500, columns)[0] + 1.8e12) - 1.8e12
    np.testing.assert_allclose(
        build_linkage(matrix + 1.8e12, "ward")[-300:, 2], build_linkage(matrix, "ward")[-300:, 2], rtol=1e-9
    )


def test_a_deep_tree_is_cut_and_laid_out():
    result = engine.cluster(chain(3000), "hierarchical", linkage="single", k=3)
    assert result.linkage[-1, 2] == 2999
    assert np.bincount(result.labels).tolist() == [2998, 1, 1]
    assert sorted(tree_layout(result.linkage, 3000)[0]) == list(range(3000))


def plain_genie(matrix, threshold, k):
    tree = minimum_spanning_tree(cdist(matrix, matrix)).tocoo()
    edges = sorted(zip(tree.data, tree.row, tree.col, strict=True))
    labels = np.arange(len(matrix))
    for left in range(len(matrix), k, -1):
        size = np.bincount(labels)
        sizes = size[size > 0]
        gini = np.abs(sizes[:, None] - sizes).sum() / 2 / ((left - 1) * len(matrix))
        edge = next(e for e in edges if gini <= threshold or size[labels[list(e[1:])]].min() == sizes.min())
        edges.remove(edge)
        labels[labels == labels[edge[1]]] = labels[edge[2]]
    return labels


@pytest.mark.parametrize("threshold", [0, 0.11, 0.31, 0.52, 1])
def test_genie_follows_its_definition_and_its_heights_rise(threshold):
    matrix = groups(150, 2, apart=2)[0]
    tree = spanning_tree(matrix).genie(threshold)
    assert hierarchy.is_valid_linkage(tree) and hierarchy.is_monotonic(tree)
    for k in (2, 5, 40):
        assert adjusted_rand_score(cut_tree(tree, 150, k), plain_genie(matrix, threshold, k)) == 1
    assert np.array_equal(
        tree, engine.cluster(matrix, "hierarchical", linkage="genie", gini=threshold).linkage
    )


@pytest.mark.parametrize("name", LINKAGES)
def test_row_order_and_cores_do_not_matter_even_with_ties(name, monkeypatch):
    random = np.random.default_rng(3)
    matrix, order = random.integers(60, size=(4000, 2)).astype(float), random.permutation(4000)
    monkeypatch.setenv("CLUSTER_STUDIO_THREADS", "1")
    first = engine.cluster(matrix, "hierarchical", linkage=name, k=7)
    monkeypatch.setenv("CLUSTER_STUDIO_THREADS", "4")
    second = engine.cluster(matrix[order], "hierarchical", linkage=name, k=7)
    assert adjusted_rand_score(first.labels[order], second.labels) == 1
    assert np.array_equal(first.linkage[:, 2], second.linkage[:, 2])


@pytest.mark.parametrize("name", LINKAGES)
@pytest.mark.parametrize(("scale", "offset"), [(1, 1.8e12), (1e90, 0), (1e-90, 0)])
def test_huge_tiny_and_distant_values_give_the_same_heights(name, scale, offset):
    values = np.array([0, 1, 3, 10, 14, 19, 40.0])
    result = engine.cluster(values * scale + offset, "hierarchical", linkage=name, k=3)
    np.testing.assert_allclose(result.linkage[:, 2] / scale, build_linkage(values[:, None], name)[:, 2])


@pytest.mark.parametrize("name", LINKAGES)
def test_without_k_plain_groups_are_found_and_a_new_cut_drops_the_note(name):
    matrix, truth = groups(400, 3)
    result = engine.cluster(matrix, "hierarchical", linkage=name)
    assert adjusted_rand_score(result.labels, truth) == 1
    assert result.settings["k"] == 4 and result.notes[0].startswith("Clusters (k) was set to 4")
    again = engine.recut(result, matrix, 6)
    assert again.notes == ()
    assert np.array_equal(again.labels, engine.cluster(matrix, "hierarchical", linkage=name, k=6).labels)


@pytest.mark.parametrize("name", LINKAGES)
@pytest.mark.parametrize(
    ("rows", "clusters"),
    [([[1, 2]], 1), ([[1, 2]] * 9, 1), ([[0], [1]], 2), ([[0, 0], [5, 5], [9, 0]] * 4, 3)],
)
def test_tables_with_hardly_any_distinct_rows(name, rows, clusters):
    result = engine.cluster(rows, "hierarchical", linkage=name)
    assert result.cluster_count == clusters and result.linkage.shape == (len(rows) - 1, 4)


def test_a_cut_height_keeps_the_merges_up_to_it():
    matrix = groups(200, 2, apart=2)[0]
    tree = engine.cluster(matrix, "hierarchical", k=2).linkage
    for height in (0, 1.5, tree[-4, 2], 1e9):
        labels = engine.cluster(matrix, "hierarchical", height=height).labels
        assert adjusted_rand_score(labels, hierarchy.fcluster(tree, height, "distance")) == 1


@pytest.mark.parametrize(
    ("rows", "settings", "words"),
    [
        (chain(9), {"k": 2, "height": 1}, "not both"),
        (chain(9), {"metric": "manhattan"}, "Ward linkage needs"),
        ([[0, 0], [5, 5], [9, 0]] * 4, {"k": 5}, "only 3 distinct rows"),
        ([[1, 0], [2, 0], [0, 3]], {"k": 3, "linkage": "average", "metric": "cosine"}, "too few distinct"),
        (chain(10_050), {"height": 0, "linkage": "single"}, "10,050 clusters"),
    ],
)
def test_settings_that_cannot_work_are_refused(rows, settings, words):
    with pytest.raises(engine.InputError, match=words):
        engine.cluster(rows, "hierarchical", **settings)


@pytest.mark.parametrize("name", LINKAGES)
def test_too_many_rows_get_a_tree_of_small_groups_and_a_note(name):
    matrix, truth = groups(6000, 3)
    result = engine.cluster(matrix, "hierarchical", linkage=name, k=4, exact_rows=200)
    assert adjusted_rand_score(result.labels, truth) == 1
    assert result.leaf_count == 200 and hierarchy.is_valid_linkage(result.linkage)
    assert "200 small groups" in result.notes[0]
    assert engine.recut(result, matrix, 9).cluster_count == 9


def test_running_out_of_memory_midway_falls_back_to_small_groups(monkeypatch):
    monkeypatch.setattr(linkage, "row_memory", lambda: 2**20)
    monkeypatch.setattr("engine.methods.hierarchical.SAMPLE_ROWS", 300)
    matrix, truth = groups(5000, 6)
    result = engine.cluster(matrix, "hierarchical", linkage="complete", k=4)
    assert result.leaf_count == 300 and adjusted_rand_score(result.labels, truth) == 1


def test_the_worst_data_fits_in_the_stated_memory():
    twins = np.repeat(np.eye(400), 2, axis=0) + np.random.default_rng(4).normal(size=(800, 400)) / 1000
    *_, merges = merge_by_rows(twins, np.ones(800), "complete", EUCLIDEAN, most_row_bytes(800))
    np.testing.assert_allclose(np.sort(merges.heights), hierarchy.linkage(twins, "complete")[:, 2])
    assert most_row_bytes(limits.ALWAYS_EXACT) < 5.5e9


@pytest.mark.parametrize("name", LINKAGES)
@pytest.mark.parametrize("rows", [150, 6000])
def test_the_tree_can_be_watched_as_it_builds(name, rows):
    frames = []
    result = run_method(groups(rows, 2)[0], "hierarchical", {"linkage": name, "k": 4}, frames.append)
    pictures = [frame.snapshot() for frame in frames if frame.snapshot]
    merged = [len(picture.linkage) for picture in pictures]
    assert (20 if rows == 150 else 4) <= len(pictures) and merged == sorted(merged)
    assert (pictures[0].labels == PENDING).all()
    assert np.array_equal(pictures[-1].linkage, result.linkage)
    assert adjusted_rand_score(pictures[-1].labels, result.labels) == 1
    assert [frame.progress for frame in frames] == sorted(frame.progress for frame in frames)
    for picture in pictures:
        assert (np.diff(picture.linkage[:, 2]) >= 0).all()
        assert sorted(tree_layout(picture.linkage, rows)[0]) == list(range(rows))


@pytest.mark.parametrize("name", LINKAGES)
def test_stop_ends_a_plain_build(name):
    stop = Event()
    stop.set()
    with job(stop), pytest.raises(Cancelled):
        build_linkage(groups(500, 2)[0], name)


def test_layout_and_cuts_agree_with_scipy():
    tree = hierarchy.linkage(groups(60, 2, apart=1)[0], "average")
    order, x, first = tree_layout(tree, 60)
    assert np.array_equal(order, hierarchy.leaves_list(tree))
    drawn = np.array(hierarchy.dendrogram(tree, no_plot=True)["icoord"])
    np.testing.assert_allclose(np.sort(x[60:]), np.sort((drawn.mean(axis=1) - 5) / 10))
    for node in hierarchy.to_tree(tree, rd=True)[1]:
        assert order[first[node.id] : first[node.id] + node.count].tolist() == node.pre_order()
    for k in (1, 2, 17, 59):
        assert adjusted_rand_score(cut_tree(tree, 60, k), hierarchy.fcluster(tree, k, "maxclust")) == 1


def test_merges_named_by_leaves_are_sorted_and_ties_keep_their_order():
    tree = linkage_from_merges(np.array([4, 3, 0]), np.array([0, 2, 1]), np.array([2.0, 1.0, 1.0]), 5)
    assert tree.tolist() == [[2, 3, 1, 2], [0, 1, 1, 2], [4, 6, 2, 3]]
    assert partition_so_far(tree, 5).tolist() == [0, 0, 1, 1, 0]


def test_heights_that_differ_only_in_their_last_digits_are_sorted_stably():
    random = np.random.default_rng(5)
    heights = random.choice([-1e-17, -0.0, 0.0, 1.0], 3000) * (1 + random.integers(9, size=3000) * 2.0**-52)
    assert np.array_equal(rising_order(heights), np.argsort(heights, kind="stable"))


@pytest.mark.parametrize(
    ("name", "columns", "leaf_count"), [("single", 2, 3000), ("ward", 30, 100), ("average", 2, 100)]
)
def test_the_tree_is_exact_as_far_as_time_and_memory_allow(name, columns, leaf_count, monkeypatch):
    for constant, value in (("ALWAYS_EXACT", 1000), ("SAMPLE_ROWS", 100), ("_WARD_WORK", 1e7)):
        monkeypatch.setattr(limits, constant, value)
    monkeypatch.setattr(limits, "row_memory", lambda: 2**20)
    result = engine.cluster(groups(3000, columns)[0], "hierarchical", linkage=name, k=4)
    assert result.leaf_count == leaf_count and bool(result.notes) == (leaf_count < 3000)
