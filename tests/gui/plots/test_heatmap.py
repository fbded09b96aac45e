import numpy as np
import polars as pl
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QToolButton
from scipy.cluster.hierarchy import cophenet, linkage
from scipy.stats import zscore

from engine.analysis import heatmap
from engine.analysis.heatmap import heat_values
from gui.export.figures import Figure
from gui.plots.heatmap import HeatmapPlot
from gui.scene.heat import heat_of
from gui.tabs.heatmap import HeatmapCard
from tests.gui.export.test_figures import texts_of
from tests.gui.user import LEFT, pause


def genes(rows=24, columns=14):
    random = np.random.default_rng(0)
    values = random.normal(5, 1, (rows, columns))
    values[::3, :4] += 6
    return values


def open_genes(user, values):
    frame = pl.DataFrame(values.round(3), [f"gene {at}" for at in range(values.shape[1])], orient="row")
    rows = range(len(values))
    named = pl.DataFrame(
        {"sample": [f"S{at}x" for at in rows], "class": [("ill", "well", "well")[at % 3] for at in rows]}
    )
    user.open_text(named.hstack(frame).write_csv())


@pytest.fixture
def card(user):
    open_genes(user, genes())
    user.run("kmeans", k=2)
    user.go_to("Heatmap")
    return user.visible(HeatmapCard)[0]


def test_the_cells_are_z_scores_and_the_features_tree_is_wards(user, card):
    scores, heat = zscore(genes().round(3), ddof=1), card.plot.heat
    shown = heat.low + (heat.shades[0, 0] + 0.5) / 256 * (heat.high - heat.low)
    expected = scores[heat.rows.order][:, heat.features.order].clip(heat.low, heat.high)
    np.testing.assert_allclose(shown, expected, atol=0.02)
    np.testing.assert_allclose(
        cophenet(heat.features.trees[0][1].linkage), cophenet(linkage(scores.T, "ward"))
    )
    assert (np.diff(user.state.run.result.labels[heat.rows.order]) >= 0).all()
    user.pick(card.scaling, "each row")
    assert card.plot.heat.scaling == "rows"
    np.testing.assert_allclose(heat_values(user.state.run, "rows").values, zscore(genes().round(3), 1, 1))


def test_a_runs_own_tree_orders_the_rows(user, card):
    run = user.run("hierarchical", k=2)
    assert card.plot.heat.rows.order.tolist() == user.state.picture.tree.order.tolist()
    assert card.plot.heat.rows.trees[0][1].linkage is run.result.linkage


def test_rows_are_selected_by_a_drag_a_strip_or_a_search(user, card):
    plot, order = card.plot, card.plot.heat.rows.order
    user.drag(plot, (2, 3), (4, 3), (5, 3))
    assert set(np.flatnonzero(user.state.selection)) == set(order[2:6])
    margin = plot.top_margin
    on_strip = plot.mapFromScene(margin.mapToScene(QPointF(margin.width() - 3, margin.height() - 8)))
    QTest.mouseMove(plot.viewport(), on_strip)
    QTest.mouseClick(plot.viewport(), LEFT, pos=on_strip)
    assert np.flatnonzero(user.state.selection).tolist() == list(range(0, 24, 3))
    QTest.keyClicks(card.search, "s17X")
    QTest.keyClick(card.search, Qt.Key.Key_Return)
    assert np.flatnonzero(user.state.selection).tolist() == [17] and "1 of 1" in card.hint.whole_text


def test_strips_are_chosen_and_the_figure_names_all(user, card):
    card.strips.menu().aboutToShow.emit()
    [strip] = card.strips.menu().actions()
    if not strip.isChecked():
        strip.trigger()
    user.click(card.turn)
    assert not card.plot.rows_across
    texts = set(texts_of(Figure(user.state, HeatmapPlot, (170, 150)).svg()))
    assert {"class", "ill", "Cluster", "SD from mean:", "gene 13", "S23x"} <= texts


def test_the_card_exports_its_numbers(user, card):
    menu = card.findChildren(QToolButton)[-1].menu()
    menu.aboutToShow.emit()
    user.file_to_pick = user.folder / "cells.csv"
    menu.actions()[-1].trigger()
    user.settle()
    written = pl.read_csv(user.file_to_pick)
    assert written["Name"].to_list() == card.plot.heat.rows.names
    assert written.columns[3:] == card.plot.heat.features.names


def test_a_large_table_is_sampled_and_its_small_copies_keep_the_colour(user, monkeypatch):
    monkeypatch.setattr(heatmap, "MOST_ROWS", 601)
    open_genes(user, genes(700, 130))
    heat = heat_of(user.run("kmeans", k=2))
    assert heat.shades[0, 0].shape == (601, 130) and heat.shades_for(9, 3)[1:] == (8, 2)
    block = heat.shades[0, 0][:600].reshape(75, 8, 65, 2).mean(axis=(1, 3))
    assert np.abs(heat.shades[3, 1][:75] - block).max() <= 2


def test_forty_names_are_all_shown_at_ten_pixels_on_a_small_screen(user):
    user.window.resize(911, 470)
    open_genes(user, genes(60, 40))
    user.run("kmeans", k=2)
    axis = user.go_to("Heatmap").findChild(HeatmapPlot).y_axis
    pause(10)
    [(_, places)] = axis.tickValues(*axis.range, axis.height())
    assert len(places) == 40 and axis._name_font.pixelSize() >= 10


def test_the_copied_figure_is_as_tall_as_the_exported_one(user, card):
    user.press("Ctrl+Shift+C")
    assert QApplication.clipboard().image().height() == round(180 / 25.4 * 300)
