import subprocess
import sys
from pathlib import Path
from threading import Event

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from engine.analysis import projections, umap
from engine.analysis.projections import principal_plane, umap_plane
from engine.analysis.umap import neighbour_graph
from engine.distances.space import Space
from engine.errors import Cancelled, InputError
from engine.jobs import job
from tests.benchmarks.jobs_projections import trustworthiness
from tests.engine.runs import blobs


def flat(matrix):
    return principal_plane(Space(matrix))


@pytest.mark.parametrize("shape", [(40_000, 4), (30, 900), (520, 600)])
def test_the_principal_plane_is_that_of_the_singular_value_decomposition(shape):
    random = np.random.default_rng(0)
    matrix = random.normal(size=shape) + random.normal(size=(shape[0], 3)) @ random.normal(size=(3, shape[1]))
    plane = flat(matrix)
    left, sizes, axes = np.linalg.svd(matrix - matrix.mean(axis=0), full_matrices=False)
    signs = np.sign(axes[[0, 1], np.abs(axes[:2]).argmax(axis=1)])
    np.testing.assert_allclose(plane.points, left[:, :2] * sizes[:2] * signs, atol=1e-4)
    assert plane.axis_names[1] == f"Principal component 2 ({sizes[1] ** 2 / (sizes**2).sum():.0%})"
    np.testing.assert_allclose(plane.components.place(matrix[:3]), plane.points[:3], atol=1e-9)


@pytest.mark.parametrize(("scale", "offset"), [(1, [1e9, 0]), (1, 1.8e12), (1e90, 0), (1e-90, 0)])
def test_an_offset_or_a_unit_does_not_move_the_picture(scale, offset):
    matrix = np.array([[1.0, 3], [2, 1], [3, 2], [5, 5], [5, 5], [7, 3]])
    moved = flat(matrix * scale + offset).points / scale
    np.testing.assert_allclose(moved, flat(matrix).points, atol=1e-9 + np.spacing(np.max(offset)))


def test_the_order_of_rows_does_not_flip_the_picture():
    matrix = blobs(columns=2, count=3)[0]
    matrix = (matrix - matrix.mean(axis=0)) / matrix.std(axis=0)
    np.testing.assert_allclose(flat(matrix[::-1]).points[::-1], flat(matrix).points)


def test_one_feature_lies_along_the_first_axis():
    assert flat(np.array([[1.0], [2], [6]])).points.tolist() == [[-2, 0], [-1, 0], [3, 0]]


@pytest.mark.parametrize("shape", [(1, 1), (1, 5), (7, 3), (4, 0), (510, 510)])
def test_identical_rows_lie_at_the_origin(shape):
    assert flat(np.full(shape, 0.1)).points.tolist() == [[0, 0]] * shape[0]


def test_the_first_picture_does_not_wait_for_the_compiler():
    program = (
        "import sys, numpy; from engine.analysis.projections import principal_plane;"
        "from engine.distances.space import Space; principal_plane(Space(numpy.eye(3)));"
        " print({'numba', 'sklearn'} & set(sys.modules))"
    )
    root = Path(__file__).parents[3]
    assert subprocess.check_output([sys.executable, "-c", program], cwd=root, text=True).strip() == "set()"


def test_other_distances_get_their_principal_coordinates():
    matrix = np.random.default_rng(0).gamma(1, size=(30, 6))
    plane = principal_plane(Space(matrix).with_metric("braycurtis"))
    centring = np.eye(30) - 1 / 30
    sizes, axes = np.linalg.eigh(-centring @ cdist(matrix, matrix, "braycurtis") ** 2 @ centring / 2)
    np.testing.assert_allclose(
        np.abs(plane.points), np.abs(axes * np.sqrt(sizes.clip(0)))[:, :-3:-1], atol=1e-8
    )
    assert plane.axis_names[0].startswith("Principal coordinate 1") and "Bray-Curtis" in plane.note


def kept(distances, plane):
    return trustworthiness(distances, cdist(plane.points, plane.points), k=10)


@pytest.mark.parametrize(("metric", "scipy_name"), [("euclidean", "euclidean"), ("braycurtis", "braycurtis")])
def test_umap_unrolls_what_a_flat_picture_folds(metric, scipy_name):
    turn = np.linspace(0, 1, 400)[:, None]
    matrix = 2 + np.sin(turn * np.arange(7, 40, 4)) + np.random.default_rng(0).normal(0, 0.02, (400, 9))
    space, distances = Space(matrix).with_metric(metric), cdist(matrix, matrix, scipy_name)
    assert kept(distances, umap_plane(space)) > 0.99
    assert kept(distances, principal_plane(space)) < 0.95


def test_each_rows_weights_add_to_the_logarithm_of_its_neighbours():
    rows = np.arange(40)[:, None]
    neighbours = (rows + np.arange(15)) % 40  # no pair is joined both ways
    distances = np.sort(np.random.default_rng(0).uniform(1, 9, (40, 15)), axis=1) * (np.arange(15) > 0)
    graph = neighbour_graph(neighbours, distances).toarray()
    assert (graph == graph.T).all() and np.allclose(graph[rows, neighbours[:, 1:2]], 1)
    np.testing.assert_allclose(graph[rows, neighbours].sum(axis=1), np.log2(15), rtol=2e-3)


def test_rows_outside_the_umap_sample_land_among_their_own_group(monkeypatch):
    monkeypatch.setattr(projections, "UMAP_ROWS", 120)
    matrix, labels = blobs(900, columns=60)
    plane = umap_plane(Space(matrix))
    middles = np.array([plane.points[labels == label].mean(axis=0) for label in range(4)])
    assert (cdist(plane.points, middles).argmin(axis=1) == labels).all() and "120 rows" in plane.note


def test_umap_does_not_depend_on_the_cores(monkeypatch):
    monkeypatch.setattr(umap, "_ROWS_A_TASK", 50)
    space = Space(blobs(200)[0])
    points = umap_plane(space).points
    monkeypatch.setenv("CLUSTER_STUDIO_THREADS", "1")
    assert (umap_plane(space).points == points).all()


def test_umap_copes_with_one_feature_full_of_ties():
    points = umap_plane(Space(np.repeat([[1e90], [2e90]], 20, axis=0))).points
    assert cdist(points[:20], points[:20]).mean() < cdist(points[:20], points[20:]).mean()
    with pytest.raises(InputError, match="not all the same"):
        umap_plane(Space(np.ones((20, 2))))


def test_umap_shows_each_round_and_stops_in_the_next():
    stop, seen = Event(), []

    def watch(so_far):
        seen.append(so_far().points)
        if len(seen) == 5:
            stop.set()

    with job(stop), pytest.raises(Cancelled):
        umap_plane(Space(blobs()[0]), watch)
    assert len(seen) == 5 and (seen[0] != seen[4]).any()
