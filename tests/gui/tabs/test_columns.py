import numpy as np
import polars as pl
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from gui.tabs.column_model import TYPE, WEIGHT, WORDS
from tests.gui.tables import purchases, subscribers


@pytest.fixture
def mixed(user):
    user.open_text(subscribers().write_csv())
    return user


def spec(user, name):
    return next(spec for spec in user.state.preparation.columns if spec.name == name)


def dialog_of(user, name):
    user.click(user.go_to("Columns").buttons[name])
    return user.dialogs()[0]


def test_a_clean_table_has_no_checks_and_each_role_its_reason(mixed):
    assert mixed.state.tab == "Overview" and not mixed.workspace.data.checks.isVisible()
    page = mixed.go_to("Columns")
    assert not page.checks.isVisible()
    assert spec(mixed, "Churn").reason.rstrip(".") in page.view.lines.index(6, WORDS).data()
    mixed.wait_until(lambda: "median" in page.view.lines.index(1, WORDS).data())


def test_a_type_its_levels_and_a_weight_are_changed_and_undone(mixed):
    first = mixed.state.preparation
    mixed.click_column("internet", TYPE)
    mixed.pick_action("Put the levels in order…")
    [dialog] = mixed.dialogs()
    mixed.click_line(dialog.levels, 2)
    mixed.click(dialog.up)
    mixed.click(dialog.up)
    mixed.click(dialog.accept_button)
    assert (spec(mixed, "internet").type, spec(mixed, "internet").levels) == (
        "order",
        ("None", "DSL", "Fibre"),
    )
    mixed.click_column("tenure", WEIGHT)
    mixed.pick_action("Another…")
    mixed.type(mixed.dialogs()[0].box, "2.5")
    mixed.click(mixed.dialogs()[0].accept_button)
    assert spec(mixed, "tenure").weight == 2.5
    mixed.press("Ctrl+Z")
    mixed.press("Ctrl+Z")
    assert mixed.state.preparation == first == mixed.state.dataset.preparation


def test_a_type_that_no_cell_fits_is_refused(mixed):
    mixed.click_column("internet", TYPE)
    mixed.pick_action("Date")
    assert "internet" in mixed.state.notice.text and spec(mixed, "internet").type == "category"


def test_quick_changes_are_all_kept_and_run_waits_for_them(mixed):
    view = mixed.click_column("tenure")
    for key in (Qt.Key.Key_Space, Qt.Key.Key_Down, Qt.Key.Key_Space):
        QTest.keyClick(view, key)
    mixed.window.entries["run"][1].trigger()
    mixed.settle()
    assert mixed.state.run.dataset.preparation.roles[1:3] == ("ignored", "ignored")


def test_a_check_shows_its_rows_and_mends_them(user):
    table = subscribers()
    table[17, "monthly"] = 99_500
    user.open_text(table.write_csv())
    assert user.state.tab == "Columns"
    [line] = user.workspace.pages["Columns"].checks.lines
    user.click(line.buttons["Show row"])
    assert user.workspace.pages["Table"].view.sheet_model.rows.tolist() == [17]
    user.click(user.workspace.data.checks)
    user.click(next(button for name, button in line.buttons.items() if name.startswith("Leave")))
    assert 17 not in user.state.dataset.rows and not user.workspace.pages["Columns"].checks.isVisible()


def test_filters_come_from_the_form_or_are_typed_and_go_with_their_chips(mixed):
    table, dialog = subscribers(), dialog_of(mixed, "filter")
    mixed.pick(dialog.column, "internet")
    for level in ("DSL", "Fibre"):
        mixed.tick(dialog.levels, level)
    assert dialog.outcome.text() == "It keeps 160 of 240 rows."
    mixed.click(dialog.accept_button)
    dialog = dialog_of(mixed, "filter")
    mixed.type(dialog.formula, "tenur >= 7")
    assert "<u>tenur</u>" in dialog.problem.text() and not dialog.accept_button.isEnabled()
    mixed.type(dialog.formula, "tenure >= 7")
    mixed.click(dialog.accept_button)
    long_enough = (table["tenure"] >= 7).to_numpy()
    kept = long_enough & (table["internet"] != "None").to_numpy()
    mixed.run("kmeans", k=2)
    mixed.press("Ctrl+E", path := mixed.folder / "out.csv")
    assert pl.read_csv(path)["cluster"].is_not_null().to_list() == kept.tolist()
    mixed.click(next(iter(mixed.workspace.data.chips.values())))
    assert np.array_equal(mixed.state.dataset.rows, np.flatnonzero(long_enough))


def test_a_selection_is_left_out(mixed):
    mixed.click_line(mixed.go_to("Table").view, 3, 1)
    mixed.click(mixed.workspace.data.leave_out)
    assert 3 not in mixed.state.dataset.rows and len(mixed.workspace.data.chips) == 1


def test_a_ratio_is_previewed_and_added(mixed):
    table, dialog = subscribers(), dialog_of(mixed, "new")
    for name in ("monthly", "tenure"):
        mixed.tick(dialog.columns, name)
    ratios = (table["monthly"] / table["tenure"]).to_numpy()
    assert float(dialog.view.model().index(0, 0).data()) == pytest.approx(ratios[0], rel=1e-5)
    mixed.click(dialog.accept_button)
    assert np.allclose(mixed.state.working.table.columns[-1].numbers, ratios)
    mixed.press("Ctrl+Z")
    assert mixed.state.working.table is mixed.state.table


def test_grouping_takes_the_users_own_summaries(user):
    user.open_text(purchases(), "purchases.txt")
    dialog = dialog_of(user, "per")
    user.click(dialog.add)
    user.pick(dialog.lines[-1].how, "Highest")
    user.click(dialog.accept_button)
    table = user.state.working.table
    assert (
        table.row_count == 90
        and table.columns[-1].numbers.max() == user.state.table.columns[-1].numbers.max()
    )


def test_the_encoding_is_one_click_from_changing(user):
    (path := user.folder / "old.csv").write_bytes("é,y\n1.5,2\n2.5,7\n".encode("cp1252"))
    user.open(path)
    user.pick(user.workspace.data.encoding, "Cyrillic (Windows")
    assert user.state.table.columns[0].name == "й"
    user.press("Ctrl+Z")
    assert user.state.table.columns[0].name == "é"


def test_copying_an_empty_preview_leaves_the_clipboard_alone(user):
    user.open_sample("iris")
    user.press("Ctrl+N")
    QApplication.clipboard().setText("Kept")
    QTest.keyClick(user.dialogs()[0].view, Qt.Key.Key_C, Qt.KeyboardModifier.ControlModifier)
    assert QApplication.clipboard().text() == "Kept"
