"""The Profiles page, the Result card and the report, by real clicks on a small table of customers."""

from xml.etree import ElementTree

import docx
import numpy as np
import polars as pl
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMenu

from gui.export.figures import Figure
from gui.plots.profiles import DistributionPlot, ProfilePlot
from gui.tabs.profiles import ColumnCard, ProfileCard, RuleCard
from tests.gui.export.test_figures import SVG, texts_of
from tests.gui.tables import subscribers
from tests.gui.user import pause


@pytest.fixture
def segments(user):
    """Three segments of 90, 60 and 30 rows, of which the second churns."""
    random, group = np.random.default_rng(0), np.repeat([0, 1, 2], [90, 60, 30])
    columns = {
        "customer": [f"C-{row:03}" for row in range(180)],
        "tenure": (np.array([60, 10, 30])[group] + random.normal(0, 2, 180)).round(1),
        "charges": (np.array([90, 80, 20])[group] + random.normal(0, 2, 180)).round(2),
        "calls": (np.array([10, 30, 50])[group] + random.normal(0, 2, 180)).round(1),
        "Churn": np.where(np.arange(180) % 10 < np.array([1, 6, 1])[group], "Yes", "No"),
    }
    user.open_text(pl.DataFrame(columns).write_csv())
    user.run("kmeans", k=3)
    return user


def take(user, menu, *texts):
    """Click through a menu and its submenus."""
    for text in texts:
        menu.popup(user.window.pos())
        action = next(each for each in menu.actions() if text in each.text())
        if (submenu := next((m for m in menu.findChildren(QMenu) if m.menuAction() is action), None)) is None:
            QTest.mouseClick(menu, Qt.MouseButton.LeftButton, pos=menu.actionGeometry(action).center())
        else:
            menu.hide()
            menu = submenu
    user.settle()


def test_a_click_on_a_line_gives_its_chart_and_only_an_unused_column_is_tested(segments):
    page = segments.go_to("Profiles")
    card, chart = page.findChild(ProfileCard), page.findChild(ColumnCard)
    assert (chart.column.currentText(), chart.hint.whole_text) == ("Churn", "differs, p < 0.001")
    segments.click_line(card.table, 1)
    assert chart.column.currentText() == segments.state.run.profiles.features[0].name
    assert "not tested" in chart.hint.whole_text
    segments.click(card.copy_button)
    lines = [line.split("\t") for line in QApplication.clipboard().text().splitlines()]
    assert lines[0] == ["Column", "Explained", "p", "All rows", "Cluster 1", "Cluster 2", "Cluster 3"]
    assert lines[-1][0] == "Churn: Yes" and lines[-1][2:] == ["<0.001", "27%", "10%", "60%", "10%"]
    assert "<table" in QApplication.clipboard().mimeData().html()


def test_every_look_shows_and_a_typical_row_can_be_selected(segments):
    card = segments.go_to("Profiles").findChild(ProfileCard)
    for look in ("every category", "spreads", "heatmap", "members", "typical rows"):
        segments.pick(card.look, look)
        assert sum(part.isVisible() for part in (card.table, card.heatmap, card.view)) == 1
        segments.window.grab()
    segments.click_line(card.view, 0)
    assert np.flatnonzero(segments.state.selection).tolist() == [
        segments.state.run.profiles.typical_rows[0][0]
    ]
    segments.window.grab()


def test_rules_copy_as_a_formula_and_as_sql(segments):
    menu = segments.go_to("Profiles").findChild(RuleCard).menu
    take(segments, menu, "Excel")
    assert QApplication.clipboard().text().startswith("=IF(AND(ISNUMBER(")
    take(segments, menu, "SQL")
    assert QApplication.clipboard().text().count("WHEN") == 3


def test_clusters_are_named_merged_divided_and_left_out_from_their_menus(segments):
    card, state = segments.workspace.result, segments.state
    segments.type(card.entries[2].name, "Phone & only")
    segments.click(card.suggest)
    assert all(state.run.names) and state.run.names[2] == "Phone & only" and not card.suggest.isVisible()
    third = state.run.clusters[2].id
    take(segments, card.entries[0].menu, "Merge with", state.run.names[1])
    assert state.run.profiles.sizes.tolist() == [150, 30] and state.run.clusters[1].id == third
    take(segments, card.entries[0].menu, "further", "Into 2")
    assert state.run.profiles.sizes.tolist() == [90, 30, 60]
    take(segments, card.entries[1].menu, "Leave")
    assert state.run.profiles.sizes.tolist() == [90, 60]
    segments.press("Ctrl+Z")
    assert state.run.names[1] == "Phone & only"


def test_the_word_report_leads_with_findings_and_has_the_sections_that_were_ticked(segments):
    take(segments, segments.workspace.result.entries[0].menu, "Merge with", "Cluster 3")
    segments.menu("report_sections", path := segments.folder / "report.docx")
    [dialog] = segments.dialogs()
    for key in ("rows", "quality", "figures", "data"):
        QTest.keyClick(dialog.boxes[key], Qt.Key.Key_Space)
    segments.click(dialog.accept_button)
    paragraphs = docx.Document(path).paragraphs
    headings = [each.text for each in paragraphs if each.style.name == "Heading 1"]
    assert [each for each in headings if each != "Stability"] == [
        "Findings",
        "Profiles",
        "Rules",
        "Method",
        "References",
    ]
    text = "\n".join(each.text for each in paragraphs)
    assert "from 10% in Cluster 1 to 60% in Cluster 2" in text and "merged by hand" in text
    assert text.count(segments.state.run.structure.sentence) == 2


def test_the_rules_card_grows_to_show_its_last_rule(user):
    user.open_text(subscribers().rename(lambda name: f"{name} as the billing system last had it").write_csv())
    user.run("kmeans", k=6)
    view = user.go_to("Profiles").findChild(RuleCard).view
    pause(20)
    assert view.verticalHeader().length() > 215 - 60  # more than a card of the usual height holds
    assert view.verticalHeader().length() <= view.viewport().height()


def test_long_names_are_whole_in_the_figure_of_profiles(user):
    name = "Payment by electronic cheque each month"
    user.open_text(subscribers().rename({"monthly": name}).write_csv())
    user.run("kmeans", k=4)
    user.controls.runs.rename(3, "Homes without any phone line")
    texts = texts_of(Figure(user.state, ProfilePlot).svg())
    assert name in texts and "Homes without any phone line" in " ".join(texts)


def test_a_bars_figure_steps_aside_for_the_line_of_all_rows(user):
    cells = (
        f"{at // 50 * 9 + at % 5 / 10},{'Yes' if at % 50 < 24 + at // 50 else 'No'}" for at in range(100)
    )
    user.open_text("\n".join(["x,Churn", *cells]))
    user.run("kmeans", k=2)
    user.controls.views.show_feature("Churn")
    drawing = ElementTree.fromstring(Figure(user.state, DistributionPlot).svg())
    [dashes] = [group for group in drawing.iter(f"{SVG}g") if group.get("stroke-dasharray") and len(group)][
        :1
    ]
    line = float(dashes[0].get("points").split(",")[0])
    figures = [float(text.get("x")) for text in drawing.iter(f"{SVG}text") if text.text in ("48%", "50%")]
    assert len(figures) == 2 and min(figures) > line


def test_a_silhouette_by_another_distance_is_in_brackets(segments):
    runs = segments.workspace.runs
    assert not runs.note.isVisible()
    segments.run("medoids", k=3, metric="Manhattan")
    assert [runs.view.grid.cell(line, 2)[0] for line in (0, 1)] == ["(", "0"] and runs.note.isVisible()
    segments.click_line(runs.view, 0)
    assert [runs.view.grid.cell(line, 2)[0] for line in (0, 1)] == ["0", "("]


def test_the_charts_give_way_before_a_cluster_goes_out_of_sight(user):
    user.window.resize(911, 470)
    user.open_text(subscribers().write_csv())
    user.run("kmeans", k=5)
    table = user.go_to("Profiles").findChild(ProfileCard).table
    assert table.horizontalHeader().length() <= table.viewport().width()
