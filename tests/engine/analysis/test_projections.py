import subprocess
import sys
from pathlib import Path
from threading import Event

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from engine.analysis import projections
from engine.analysis.projections import principal_plane, tsne_plane
from engine.errors import Cancelled, InputError
from engine.jobs import job
from tests.engine.runs import blobs


@pytest.mark.parametrize("shape", [(40_000, 4), (30, 900), (520, 600)])
def test_the_principal_plane_is_that_of_the_singular_value_decomposition(shape):
    random = np.random.default_rng(0)
    matrix = random.normal(size=shape) + random.normal(size=(shape[0], 3)) @ random.normal(size=(3, shape[1]))
    plane = principal_plane(matrix)
    left, sizes, axes = np.linalg.svd(matrix - matrix.mean(axis=0), full_matrices=False)
    signs = np.sign(axes[[0, 1], np.abs(axes[:2]).argmax(axis=1)])
    np.testing.assert_allclose(plane.points, left[:, :2] * sizes[:2] * signs, atol=1e-4)
    assert plane.axis_names[1] == f"Principal component 2 ({sizes[1] ** 2 / (sizes**2).sum():.0%})"
    np.testing.assert_allclose(plane.place(matrix[:3]), plane.points[:3], atol=1e-9)


@pytest.mark.parametrize(("scale", "offset"), [(1, [1e9, 0]), (1, 1.8e12), (1e90, 0), (1e-90, 0)])
def test_an_offset_or_a_unit_does_not_move_the_picture(scale, offset):
    matrix = np.array([[1.0, 3], [2, 1], [3, 2], [5, 5], [5, 5], [7, 3]])
    moved = principal_plane(matrix * scale + offset).points / scale
    np.testing.assert_allclose(moved, principal_plane(matrix).points, atol=1e-9 + np.spacing(np.max(offset)))


def test_the_order_of_rows_does_not_flip_the_picture():
    matrix = blobs(columns=2, count=3)[0]
    matrix = (matrix - matrix.mean(axis=0)) / matrix.std(axis=0)
    np.testing.assert_allclose(principal_plane(matrix[::-1]).points[::-1], principal_plane(matrix).points)


def test_one_feature_lies_along_the_first_axis():
    assert principal_plane(np.array([[1.0], [2], [6]])).points.tolist() == [[-2, 0], [-1, 0], [3, 0]]


@pytest.mark.parametrize("shape", [(1, 1), (1, 5), (7, 3), (4, 0), (510, 510)])
def test_identical_rows_lie_at_the_origin(shape):
    assert principal_plane(np.full(shape, 0.1)).points.tolist() == [[0, 0]] * shape[0]


def test_the_first_picture_does_not_wait_for_the_compiler():
    program = (
        "import sys, numpy; from engine.analysis.projections import principal_plane;"
        "principal_plane(numpy.eye(3)); print({'numba', 'sklearn'} & set(sys.modules))"
    )
    root = Path(__file__).parents[3]
    assert subprocess.check_output([sys.executable, "-c", program], cwd=root, text=True).strip() == "set()"


def test_rows_outside_the_tsne_sample_land_among_their_own_group(monkeypatch):
    monkeypatch.setattr(projections, "TSNE_ROWS", 120)
    matrix, labels = blobs(900, columns=60)
    plane = tsne_plane(matrix, 0)
    middles = np.array([plane.points[labels == label].mean(axis=0) for label in range(4)])
    assert (cdist(plane.points, middles).argmin(axis=1) == labels).all()
    centers = np.array([matrix[labels == label].mean(axis=0) for label in range(4)])
    assert cdist(plane.place(centers), middles).argmin(axis=1).tolist() == [0, 1, 2, 3]
    assert "120 rows" in plane.note
    assert (tsne_plane(matrix, 0).points == plane.points).all()


def test_tsne_copes_with_one_feature_full_of_ties():
    points = tsne_plane(np.repeat([[1e90], [2e90]], 10, axis=0), 0).points
    assert cdist(points[:10], points[:10]).mean() < cdist(points[:10], points[10:]).mean()
    with pytest.raises(InputError, match="not all the same"):
        tsne_plane(np.ones((20, 2)), 0)


def test_tsne_stops_in_the_round_after_stop_is_pressed():
    stop, seen = Event(), []

    def listen(message, fraction):
        seen.append(fraction)
        if len(seen) == 5:
            stop.set()

    with job(stop, listen), pytest.raises(Cancelled):
        tsne_plane(blobs()[0], 0)
    assert len(seen) == 5
    assert sys.getprofile() is None
