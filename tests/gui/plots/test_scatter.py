"""The scatter plot on places, distances and categories, and its replays."""

import numpy as np
import pytest
from PySide6.QtCore import QPointF
from scipy.spatial.distance import cdist, pdist

from gui.export.figures import Figure
from gui.plots.dendrogram import DendrogramPlot
from gui.plots.ensemble import CoassociationPlot
from gui.plots.scatter import ScatterPlot
from gui.scene.globe import longitude_text, ring, unbroken
from gui.scene.look import Look
from gui.tabs.scatter_card import ScatterCard
from tests.gui.export.test_figures import texts_of

POINTS = np.random.default_rng(0).normal(size=(24, 2)).round(2) + [[0, 0], [6, 3]] * 12


def card_of(user):
    user.go_to("Overview")
    return user.visible(ScatterCard)[0]


def open_points(user):
    user.open_text("x,y\n" + "".join(f"{x:.2f},{100 * y:.1f}\n" for x, y in POINTS))


def test_islands_across_the_date_line_lie_together_in_true_proportion(user):
    places = [(-60 + at % 3, (178.5 + 0.5 * at + 180) % 360 - 180) for at in range(8)]
    user.open_text(
        "town,latitude,longitude\n"
        + "".join(f"Isle {chr(65 + at)},{a}.1,{b}\n" for at, (a, b) in enumerate(places))
    )
    user.run("hierarchical", k=2)
    plot = card_of(user).plot
    view = plot.viewport_now()
    assert plot.plane.axes == "map" and np.ptp(plot.plane.x) == pytest.approx(3.5)
    assert (view.x(1.0) - view.x(0.0)) / (view.y(0.0) - view.y(1.0)) == pytest.approx(
        np.cos(np.radians(59.1)), 0.01
    )
    texts = texts_of(Figure(user.state, ScatterPlot).svg())
    assert {"Isle A", "179°W", "180°", "179°E"} <= {text.replace(".0", "") for text in texts}
    assert any(text.endswith(" km") for text in texts)
    assert "Merge height (km)" in texts_of(Figure(user.state, DendrogramPlot).svg())
    user.choose("dbscan")
    assert user.workspace.method.form.labels["epsilon"].text() == "Epsilon (km)"


def test_a_map_is_cut_in_its_widest_gap_and_its_rings_are_true():
    assert unbroken(np.array([-170.0, 170, 350])).tolist() == [190, 170, 350]
    assert unbroken(np.array([-120.0, 0, 125])).tolist() == [-120, 0, 125]
    assert [longitude_text(value, 10) for value in (0, 190, 170)] == ["0°", "170°W", "170°E"]
    assert ring(10, 0, 111.195, np.radians([0, 90])) == pytest.approx(np.array([[10, 1], [11, 0]]))


def test_a_table_of_distances_is_drawn_at_those_distances_with_its_medoids(user):
    names, square = [f"Town {chr(65 + at)}" for at in range(12)], cdist(POINTS[:12], POINTS[:12])
    lines = (
        ",".join([name, *(f"{value:.5f}" for value in row)]) for name, row in zip(names, square, strict=True)
    )
    user.open_text("\n".join([",".join(["", *names]), *lines]))
    run = user.run("medoids", k=2)
    plane = card_of(user).plot.plane
    assert pdist(np.column_stack([plane.x, plane.y])) == pytest.approx(pdist(POINTS[:12]), abs=1e-3)
    texts = texts_of(Figure(user.state, ScatterPlot).svg())
    assert {"Medoid", *(names[row] for row in run.result.model["medoids"])} <= set(texts)
    assert not set(names) & set(texts_of(Figure(user.state, ScatterPlot, look=Look(row_names=False)).svg()))
    user.go_to("Heatmap")
    heat = user.state.worked["heatmap"].answer
    assert heat.rows.names == heat.features.names and not heat.shades[0, 0].diagonal().any()


def test_categories_are_axes_with_their_names(user):
    user.open_text("pet,town\n" + "cat,Oslo\ndog,Rome\nfish,Rome\ncat,Bern\n" * 8)
    plane = card_of(user).plot.plane
    assert plane.levels == (("cat", "dog", "fish"), ("Bern", "Oslo", "Rome"))
    assert plane.x.round().tolist() == [0, 1, 2, 0] * 8 and len(set(plane.x)) == 32


def test_a_biplot_names_the_features_and_lists_their_loadings(user):
    user.open_sample("iris")
    card = card_of(user)
    user.pick(card.projection, "biplot")
    axes = np.linalg.svd(user.state.dataset.matrix - user.state.dataset.matrix.mean(axis=0))[2]
    assert np.abs(card.plot.plane.cut.directions) == pytest.approx(np.abs(axes[:2]))
    assert set(user.state.dataset.matrix_names) <= set(texts_of(Figure(user.state, ScatterPlot).svg()))


def test_dbscan_is_stepped_through_with_a_round_and_true_circle(user):
    open_points(user)
    run, card = user.run("dbscan", epsilon="0.5"), card_of(user)
    user.click(card.replay.back)
    assert (card.plot.picture.labels >= 0).tolist() == (run.result.labels >= 0).tolist()
    card.replay.slider.setValue(0)
    user.click(card.replay.forward)
    step, plane, view = card.plot.picture.step, card.plot.plane, card.plot.viewport_now()
    assert card.replay.sentence.text() == user.state.recording[1].message
    x, y = plane.reach(step.visited, step.radius).T
    radii = np.hypot(view.x(x) - view.x(plane.x[step.visited]), view.y(y) - view.y(plane.y[step.visited]))
    apart = np.hypot(
        view.x(plane.x) - view.x(plane.x[step.visited]), view.y(plane.y) - view.y(plane.y[step.visited])
    )
    assert np.ptp(radii) < 0.01 * radii[0] and set(np.flatnonzero(apart <= radii[0])) == set(step.neighbours)
    assert not card.plot.grab().isNull()


def test_k_means_starts_from_centres_that_are_clicked(user):
    open_points(user)
    user.choose("kmeans")
    card, starts = card_of(user), [(0, 100), (2, 0)]
    user.click(card.replay.place)
    for start in starts:
        user.click_plot(card.plot, *start)
    user.click(card.replay.start)
    assert user.state.replay_step == 0 and user.state.selection is None
    placed = card.plot.plane.cut.place(card.plot.picture.centers)
    assert np.abs((placed - starts) / (1, 100)).max() < 0.1
    colours, kinds = card.plot.picture.colours, set()
    while (step := card.plot.picture.step) is not None:
        kinds.add((step.assigned, step.moved_from is not None))
        assert card.plot.picture.colours == colours and not card.plot.grab().isNull()
        user.click(card.replay.forward)
    assert {(True, False), (False, True)} <= kinds
    assert len(set(zip(user.state.run.result.labels, [0, 1] * 12, strict=True))) == 2


def test_the_co_association_plot_gives_the_true_share_and_selects(user):
    open_points(user)
    run = user.run("dependability", k=2)
    user.go_to("Ensemble")
    [plot] = user.visible(CoassociationPlot)
    assert plot.describe(QPointF(0, 0), plot.viewport_now()).endswith("together: 1.00")
    user.click_plot(plot, 0.9, 0.1)
    assert user.state.selection.tolist() == (run.result.labels == 1).tolist()
