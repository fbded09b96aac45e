import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QApplication,
    QColorDialog,
    QComboBox,
    QLineEdit,
)

from gui.plots.dendrogram import DendrogramPlot
from gui.plots.membership import MembershipPlot
from gui.plots.plot import Plot
from gui.plots.scatter import ScatterPlot
from gui.shell import actions
from gui.system.theme import DARK
from gui.tabs.scatter_card import ScatterCard
from gui.widgets.grid_view import GridCard
from tests.gui.user import LEFT, place_in


def selected(user):
    return np.flatnonzero(user.state.selection).tolist()


def test_any_two_columns_can_be_the_axes_and_hovering_names_the_row(customers):
    run = customers.run("kmeans", k=4)
    [card] = customers.visible(ScatterCard)
    customers.pick(card.projection, "columns")
    customers.pick(card.across, "visits")
    customers.pick(card.up, "basket")
    plot, view = card.plot, card.plot.viewport_now()
    assert plot.plane.names == ("visits_per_year", "average_basket")
    row = int(plot.plane.y.argmax())
    text = plot.describe(QPointF(view.x(plot.plane.x[row]), view.y(plot.plane.y[row])), view)
    assert run.dataset.row_name(row) in text and run.cluster_name(run.result.labels[row]) in text
    means = [plot.plane.x[run.result.labels == label].mean() for label in range(4)]
    assert plot.plane.cut.place(run.result.centers)[:, 0] == pytest.approx(means)


def test_dragging_pans_and_fit_brings_all_back(iris):
    [card] = iris.visible(ScatterCard)
    before = card.plot.viewport_now().left
    iris.drag(card.plot, (0, 0), (0.5, 0), (1, 0))
    assert card.plot.viewport_now().left == pytest.approx(before - 1, abs=0.05)
    iris.click(card.fit)
    assert card.plot.viewport_now().left == before


def test_points_are_coloured_by_a_column_or_by_confidence_and_laid_out_by_umap(user):
    user.open_sample("iris")
    user.run("fuzzy", k=3)
    [card] = user.visible(ScatterCard)
    user.pick(card.colour, "species")
    assert [name for name, _ in card.plot.colouring.key.entries] == ["setosa", "versicolor", "virginica"]
    user.pick(card.colour, "confidence")
    assert np.corrcoef(card.plot.colouring.codes, user.state.run.result.confidence)[0, 1] > 0.99
    user.pick(card.projection, "UMAP")
    assert "UMAP" in card.plot.plane.names[0]


def test_a_lasso_selects_rows_that_are_listed_and_exported(customers):
    customers.run("kmeans", k=4)
    [card] = customers.visible(ScatterCard)
    customers.click(card.lasso)
    plane, view = card.plot.plane, card.plot.viewport_now()
    gap = np.sort(plane.x)[np.diff(np.sort(plane.x)).argmax() :][:2].mean()
    left, top, bottom = view.data_x(2), view.data_y(2), view.data_y(view.height - 2)
    customers.drag(card.plot, (left, top), (gap, top), (gap, bottom), (left, bottom))
    expected = np.flatnonzero(plane.x < gap).tolist()
    assert selected(customers) == expected

    page = customers.go_to("Table")
    QTest.keyClick(page.only_selected, Qt.Key.Key_Space)
    assert page.view.model().rowCount() == len(expected)
    customers.menu("export_selection", path := customers.folder / "some.csv")
    assert len(path.read_text(encoding="utf-8-sig").splitlines()) == len(expected) + 1


def test_a_branch_a_band_and_a_table_row_each_select(customers):
    labels = customers.run("dependability", k=4).result.labels
    [tree], [heatmap] = customers.visible(DendrogramPlot), customers.visible(MembershipPlot)
    customers.click_plot(tree, 100, tree.level - 0.1)
    assert len(set(labels[selected(customers)])) == 1 and len(selected(customers)) > 20
    customers.drag(heatmap, (0.01, 1), (0.1, 1), (0.2, 1))
    assert set(labels[selected(customers)]) == {0} and len(selected(customers)) == pytest.approx(228, abs=12)
    customers.click_line(customers.go_to("Table").view, 5)
    assert selected(customers) == [5]
    customers.press("Ctrl+Shift+A")
    assert customers.state.selection is None


def test_the_table_sorts_by_number_with_empty_cells_last(user):
    user.open_text("x,y\n10,1\n,2\n9.5,3\n100,4\n")
    view = user.go_to("Table").view
    header = view.horizontalHeader()
    for expected in (["9.5", "10", "100", ""], ["100", "10", "9.5", ""]):
        QTest.mouseClick(header.viewport(), LEFT, pos=QPointF(15, 8).toPoint())
        user.settle()
        assert [view.model().index(line, 0).data() for line in range(4)] == expected


def test_zooming_into_the_dendrogram_names_the_rows(customers):
    customers.run("hierarchical")
    [plot] = customers.visible(DendrogramPlot)
    assert plot.x_axis.tickValues(0, 1200, 700)[0][1] == []
    for _ in range(18):
        QTest.keyClick(plot, Qt.Key.Key_Plus)
    view = plot.viewport_now()
    [(step, places)] = plot.x_axis.tickValues(view.left, view.right, view.width)
    names = [customers.state.dataset.row_name(plot.tree.order[place]) for place in places]
    assert step == 1 and names and plot.x_axis.tickStrings(places, 1, 1) == names


def test_a_new_name_and_colour_reach_the_views_and_the_export(customers):
    labels = customers.run("kmeans", k=4).result.labels
    entry = customers.workspace.result.entries[0]
    customers.type(entry.name, "Big <b>spenders")
    customers.click(entry.dot)
    [dialog] = customers.visible(QColorDialog)
    dialog.setCurrentColor(QColor("#ff00ff"))
    dialog.accept()
    [plot] = customers.visible(ScatterPlot)
    assert plot.colouring.key.entries[0][0] == "1 Big <b>spenders"
    row = np.flatnonzero(labels == 0)[0]
    drawn = plot.grab().toImage().pixelColor(place_in(plot, plot.plane.x[row], plot.plane.y[row]))
    assert drawn.red() > 230 and drawn.blue() > 230
    customers.press("Ctrl+E", path := customers.folder / "named.csv")
    assert path.read_text(encoding="utf-8").count("Big <b>spenders") == (labels == 0).sum()


def test_two_runs_are_compared_in_matched_colours(customers):
    four, three = customers.run("kmeans", k=4), customers.run("kmeans", k=3)
    page = customers.go_to("Compare")
    this, other = customers.state.run_picture, customers.state.pairing.other_picture
    differ = np.array(this.colours)[three.result.labels] != np.array(other.colours)[four.result.labels]
    customers.click(page.select_button)
    assert selected(customers) == np.flatnonzero(differ).tolist()
    assert differ.sum() in four.profiles.sizes
    assert "Agreement" not in [card.title.text() for card in customers.visible(GridCard)]
    customers.run("kmeans", k=2)
    [card] = [card for card in customers.visible(GridCard) if card.title.text() == "Agreement"]
    assert card.view.grid.line_count == 3


def test_a_table_is_copied_for_word_and_excel_with_formulas_disarmed(user):
    user.open_text("=1+1,a <b & c\n" + "".join(f"{n}.5,{n * n}.5\n" for n in range(10)))
    user.run("kmeans", k=2)
    user.go_to("Profiles")
    card = next(
        card for card in user.visible(GridCard) if card.title.text() == "What sets the clusters apart"
    )
    user.click(card.copy_button)
    content = QApplication.clipboard().mimeData()
    firsts = [line.split("\t")[0] for line in content.text().splitlines()]
    assert all(any(first.startswith(name) for first in firsts) for name in ("'=1+1", "a <b & c"))
    assert "a &lt;b &amp; c" in content.html()
    QApplication.clipboard().clear()


def test_the_theme_and_panes_are_remembered(iris):
    iris.window.submenus[actions.THEMES].actions()[2].trigger()
    panes = iris.workspace.tabs.parentWidget()
    panes.moveSplitter(400, 1)
    width = panes.sizes()[0]
    iris.leave()
    iris.launch()
    iris.open_sample("iris")
    assert iris.state.theme is DARK
    assert iris.workspace.tabs.parentWidget().sizes()[0] == pytest.approx(width, abs=40)


def test_every_page_fits_a_small_screen_and_every_control_has_a_name(iris):
    iris.run("kmeans", k=3)
    iris.press("Ctrl+K")
    for tab in ("Choose", "Ensemble", *actions.USUAL_TABS):
        if tab == "Ensemble":
            iris.run("validated", size=10)
        iris.go_to(tab)
        smallest = iris.window.minimumSizeHint()
        assert smallest.width() <= 1280 and smallest.height() <= 690, tab
        for kind in (QAbstractButton, QComboBox, QLineEdit, Plot, QAbstractItemView):
            for widget in iris.visible(kind):
                is_part = widget.objectName().startswith("qt_") or widget.inherits("QHeaderView")
                is_part |= widget.inherits("QTableCornerButton")
                assert is_part or widget.accessibleName() or widget.text(), widget


def test_the_side_panels_give_way_to_the_page_and_come_back(iris):
    tabs, width = iris.workspace.tabs, iris.workspace.tabs.width()
    iris.press("Ctrl+B")
    assert tabs.width() > iris.window.width() - 30
    iris.press("Ctrl+B")
    assert tabs.width() == width and iris.workspace.result.isVisible()


def test_f1_explains_the_current_method(iris):
    iris.choose("dbscan")
    iris.press("F1")
    assert "MinPts" in iris.dialogs()[0].text.toPlainText()
