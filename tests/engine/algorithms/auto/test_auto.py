from threading import Event

import numpy as np
import pytest
from sklearn.datasets import make_blobs, make_circles, make_moons
from sklearn.metrics import adjusted_rand_score

import engine
from engine.algorithms.spectral.cut_weights import leaks, merged_groups
from engine.algorithms.spectral.graph import neighbour_graph
from engine.errors import Cancelled
from engine.jobs import job
from engine.running import run_method


def scaled(matrix):
    return (matrix - matrix.mean(axis=0)) / matrix.std(axis=0)


def segments(rows=400, columns=5, k=4, seed=0):
    """Unit clouds whose centres are 8 apart."""
    random = np.random.default_rng(seed)
    known = random.integers(k, size=rows)
    return random.normal(size=(rows, columns)) + np.eye(k, columns)[known] * 8 / 2**0.5, known


def note_of(result, code):
    return next(note for note in result.notes if note.code == code)


def stripes():
    matrix, known = make_blobs(450, centers=[[0, 0], [0, 7], [0, 14]], random_state=0)
    return matrix @ [[9, 9], [-0.5, 0.5]], known


SHAPES = {
    "segments": segments,
    "moons": lambda: make_moons(400, noise=0.05, random_state=0),
    "rings": lambda: make_circles(600, noise=0.04, factor=0.5, random_state=0),
    "stripes": stripes,
    "lattice": lambda: make_blobs(750, centers=np.mgrid[:5, :5].reshape(2, -1).T * 10, random_state=0),
}


@pytest.mark.parametrize(("shape", "is_given"), [*((shape, False) for shape in SHAPES), ("rings", True)])
def test_plain_clusters_of_any_shape_are_found(shape, is_given):
    matrix, known = SHAPES[shape]()
    result = engine.cluster(scaled(matrix), k=known.max() + 1 if is_given else None)
    assert result.cluster_count == known.max() + 1
    assert adjusted_rand_score(known, result.labels) > 0.97
    assert result.memberships.sum(axis=1) == pytest.approx(1)
    assert (result.memberships.argmax(axis=1) == result.labels).all()
    assert result.confidence.mean() > 0.9
    assert result.verdict.values["kind"] == "separated"


@pytest.mark.parametrize("shape", [(500, 2), (300, 6), (40, 200), (400, 1)])
def test_one_cloud_gets_a_useful_division_that_is_called_that(shape):
    result = engine.cluster(np.random.default_rng(1).standard_normal(shape))
    assert 2 <= result.cluster_count <= 8
    assert np.bincount(result.labels).min() >= 0.03 * shape[0]
    assert "no natural groups" in result.verdict


@pytest.mark.parametrize("k", [None, 3])
def test_each_runner_up_is_a_different_grouping_that_its_settings_return(k):
    matrix, _ = segments(150)
    candidates = engine.cluster(matrix, k=k).candidates
    scores = [candidate.criteria["Score"] for candidate in candidates]
    assert scores == sorted(scores, reverse=True)
    seen = set()
    for place, candidate in enumerate(candidates):
        result = engine.cluster(matrix, k=k, **candidate.settings)
        assert result.cluster_count == candidate.clusters
        assert [each.chosen for each in result.candidates].index(True) == place
        seen.add(result.labels.tobytes())
    assert len(seen) == len(candidates) > 1


def test_a_rank_past_the_list_is_refused():
    with pytest.raises(engine.InputError, match="Rank must be at most 1"):
        engine.cluster([1, 1, 1], rank=2)


def test_the_ranking_grows_live_with_the_leader_s_labels():
    matrix, _ = segments()
    pictures = []
    result = run_method(
        matrix, "auto", {}, lambda frame: frame.snapshot and pictures.append(frame.snapshot())
    )
    assert len(pictures[0].candidates) < len(pictures[-1].candidates)
    assert all(picture.cluster_count == picture.candidates[0].clusters for picture in pictures)
    assert adjusted_rand_score(pictures[-1].labels, result.labels) == 1


def test_stop_ends_the_search():
    stop = Event()
    with job(stop), pytest.raises(Cancelled):
        run_method(segments()[0], "auto", {}, lambda frame: frame.snapshot and stop.set())


@pytest.mark.parametrize("shape", ["segments", "rings"])
def test_a_large_table_is_sampled_and_every_row_labelled(shape):
    matrix, known = (
        segments(30_000)
        if shape == "segments"
        else make_circles(30_000, noise=0.04, factor=0.5, random_state=0)
    )
    order = np.argsort(known)
    result = engine.cluster(matrix[order], k=known.max() + 1)
    assert adjusted_rand_score(known[order], result.labels) > 0.99
    assert note_of(result, "sampled").values["rows"] <= 10_000


def with_category(matrix, random):
    return np.column_stack([matrix, np.eye(4)[random.integers(4, size=len(matrix))]])


def with_outliers(matrix, random):
    matrix[[0, 1, 2], [0, 1, 2]] = [30, -40, 25]
    return matrix


MESSES = {
    "an unrelated category": with_category,
    "a rare flag": lambda matrix, random: np.column_stack([matrix, random.random(len(matrix)) < 0.06]),
    "a column of mostly zeros": lambda matrix, random: np.column_stack(
        [matrix, np.maximum(random.normal(size=len(matrix)), 0)]
    ),
    "a five-point scale": lambda matrix, random: np.clip(np.round(matrix / 1.5), -1, 3),
    "outliers": with_outliers,
    "copies": lambda matrix, random: np.tile(matrix, (12, 1)),
    "a repeated column": lambda matrix, random: matrix[:, [0, 0, 1, 2, 3, 4]],
}


@pytest.mark.parametrize("mess", MESSES)
def test_segments_are_found_in_a_messy_table(mess):
    matrix, known = segments()
    result = engine.cluster(scaled(MESSES[mess](matrix, np.random.default_rng(3))))
    assert result.cluster_count == 4
    assert adjusted_rand_score(known, result.labels[: len(known)]) > 0.95


def test_more_columns_than_rows():
    matrix, known = make_blobs(45, 500, centers=3, cluster_std=8, random_state=0)
    assert adjusted_rand_score(known, engine.cluster(matrix).labels) == 1


@pytest.mark.parametrize(
    ("matrix", "k", "sizes"),
    [
        ([[1.0, 2.0]], None, [1]),
        ([[3.0, 3.0]] * 50, None, [50]),
        ([[0], [1]], 2, [1, 1]),
        ([0, 1, 2, 10, 11, 12], None, [3, 3]),
        ([[0, 0], [5, 5], [9, 0]] * 40, None, [40, 40, 40]),
        ([0.0] * 20_000 + [1.0, 5.0], 3, [20_000, 1, 1]),
        (np.arange(30.0), 30, [1] * 30),
        (np.arange(30.0), 1, [30]),
    ],
)
def test_tiny_tables(matrix, k, sizes):
    result = engine.cluster(matrix, k=k)
    assert np.bincount(result.labels).tolist() == sizes
    assert result.memberships.sum(axis=1) == pytest.approx(1)
    assert result.verdict


@pytest.mark.parametrize(("scale", "offset"), [(1e90, 0), (1e-90, 0), (1, 1.8e12)])
def test_units_do_not_matter(scale, offset):
    matrix, known = segments(200)
    assert adjusted_rand_score(known, engine.cluster(matrix * scale + offset).labels) == 1


def test_row_order_and_cores_do_not_matter(monkeypatch):
    matrix = make_blobs(300, 3, centers=5, cluster_std=3, random_state=0)[0]
    order = np.random.default_rng(0).permutation(300)
    monkeypatch.setenv("CLUSTER_STUDIO_THREADS", "1")
    first = engine.cluster(matrix)
    monkeypatch.setenv("CLUSTER_STUDIO_THREADS", "2")
    second = engine.cluster(matrix[order])
    assert adjusted_rand_score(first.labels[order], second.labels) == 1
    assert first.verdict == second.verdict


def test_each_merge_of_pieces_lowers_the_normalised_cut_most():
    points = np.random.default_rng(0).random((120, 2))
    graph, pieces = neighbour_graph(points, 10), (points[:, 0] * 8).astype(np.int32)
    weights = np.zeros((120, 120))
    weights[graph.origins, graph.ends] = graph.weights

    def cut(labels):
        return sum(
            weights[labels == c][:, labels != c].sum() / weights[labels == c].sum() for c in set(labels)
        )

    history = merged_groups(graph, pieces)
    for k in range(8, 2, -1):
        labels = history[k][pieces]
        assert leaks(graph, labels).sum() == pytest.approx(cut(labels))
        lowest = min(cut(np.where(labels == a, b, labels)) for a in range(k) for b in range(a))
        assert cut(history[k - 1][pieces]) == pytest.approx(lowest)
