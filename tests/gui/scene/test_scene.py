from types import SimpleNamespace

import numpy as np
import pytest
from scipy.cluster import hierarchy

from engine.analysis.palette import PALETTE
from engine.results import Frame, Snapshot
from gui.scene.colours import following_colours
from gui.scene.markers import Marker
from gui.scene.membership import membership_map
from gui.scene.raster import Raster
from gui.scene.recorder import MOST_MOMENTS, Recorder
from gui.scene.rows import rows_in_outline
from gui.scene.tree import tree_of
from gui.system import libraries


@pytest.mark.parametrize("seed", range(5))
def test_renumbered_clusters_keep_their_colours(seed):
    random = np.random.default_rng(seed)
    labels, renumbering = random.integers(9, size=500), random.permutation(9)
    colours = following_colours(renumbering[labels], 9, labels, PALETTE[:9])
    assert [colours[new] for new in renumbering] == list(PALETTE[:9])


def test_a_lasso_holds_what_plain_geometry_says():
    x, y = np.random.default_rng(0).uniform(0, 400, (2, 5000))
    angles = np.linspace(0, 2 * np.pi, 200, endpoint=False)
    inside = np.zeros(5000, bool)
    inside[rows_in_outline(x, y, 200 + 150 * np.column_stack([np.cos(angles), np.sin(angles)]))] = True
    radius = np.hypot(x - 200, y - 200)
    assert inside[radius < 148.5].all() and not inside[radius > 151.5].any()


def test_the_raster_puts_each_point_in_its_place_and_colour():
    x, y = 1e9 + np.array([10.5, 30.5, 500, np.nan]), np.array([5.5, 25.5, 5, 5])
    markers = [Marker("#ff0000"), Marker("#0000ff")]
    image = Raster(x, y, (1e9, 1e9 + 40, 0.0, 40.0), (40, 40)).pixels(np.int32([0, -1, 0, 0]), markers, 1)
    assert image[5, 10] & 0xFFFFFF > 0xC00000 and 0xC0 < image[25, 30] & 0xFFFFFF <= 0xFF
    lines, columns = np.nonzero(image)
    assert np.minimum(np.hypot(lines - 5, columns - 10), np.hypot(lines - 25, columns - 30)).max() < 5


def test_the_tree_stands_and_cuts_as_scipys():
    linkage = hierarchy.linkage(np.random.default_rng(0).normal(size=(60, 2)), "ward")
    tree = tree_of(Snapshot(labels=np.zeros(60, np.int32), linkage=linkage))
    assert tree.order.tolist() == hierarchy.leaves_list(linkage).tolist()
    for k in (1, 2, 7, 60):
        height = tree.cut_height(k)
        assert tree.clusters_at(height) == hierarchy.fcluster(linkage, height, "distance").max() == k


def test_the_heatmap_groups_rows_by_cluster_surest_first():
    memberships = np.random.default_rng(0).dirichlet(np.ones(3), 200)
    labels = memberships.argmax(axis=1)
    shown = membership_map(Snapshot(labels=labels, memberships=memberships), all_rows=True)
    assert np.allclose(shown.image.T, memberships[np.lexsort((-memberships.max(axis=1), labels))])


def test_a_long_run_leaves_a_bounded_recording_that_spans_it(monkeypatch):
    monkeypatch.setattr("gui.scene.recorder.perf_counter", lambda: 0.0)
    recorder, snapshot = (
        Recorder(SimpleNamespace(rows=range(9)), None, print),
        Snapshot(labels=np.zeros(9, np.int32)),
    )
    for step in range(10_000):
        recorder.watch(Frame(str(step), 0, lambda: snapshot))
    steps = [int(moment.message) for moment in recorder.moments]
    assert MOST_MOMENTS // 2 <= len(steps) <= MOST_MOMENTS and steps[0] == 0 and steps[-1] > 9_500


def test_a_missing_qt_library_is_named_with_its_package(monkeypatch):
    monkeypatch.setattr(libraries.sys, "platform", "linux")
    monkeypatch.setenv("QT_QPA_PLATFORM", "xcb")
    monkeypatch.setattr(libraries, "_loads", lambda library: "cursor" not in library)
    assert "apt install libxcb-cursor0" in libraries.missing_libraries(needs_display=True)
    assert libraries.missing_libraries(needs_display=False) == ""


def test_a_live_frame_of_a_dense_cloud_looks_like_the_finished_one():
    x, y = np.random.default_rng(0).normal(size=(2, 150_000))
    codes, markers = (x > 0).astype(np.int32), [Marker("#0072b2"), Marker("#e69f00")]
    raster = Raster(x, y, (-4.0, 4.0, 4.0, -4.0), (200, 100))
    raster.recoloured(1 - codes, markers, 1)
    live, finished = (
        draw(codes, markers, 1).copy().view(np.uint8).astype(int)
        for draw in (raster.recoloured, raster.pixels)
    )
    assert (np.abs(live - finished) > 8).mean() < 0.01
