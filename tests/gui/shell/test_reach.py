"""Small screens, and no mouse."""

from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QComboBox, QLineEdit, QScrollArea

from gui.shell.actions import USUAL_TABS
from tests.gui.tables import subscribers


def test_nothing_is_clipped_and_run_is_in_sight(user):
    window, sizes = user.window, {"laptop at 150%": (911, 470), "150%": (1280, 660), "laptop": (1366, 705)}
    window.resize(*sizes["laptop at 150%"])
    user.open_text(subscribers().write_csv())
    user.run("kmeans", k=3)
    for screen, size in sizes.items():
        window.resize(*size)
        for number, tab in enumerate(USUAL_TABS, start=1):
            user.press(f"Ctrl+{number}")
            run = user.workspace.method.run_button
            assert user.state.tab == tab and window.size().toTuple() == size
            assert run.isVisible() and window.rect().contains(QRect(run.mapTo(window, QPoint()), run.size()))
            assert not any(area.horizontalScrollBar().maximum() for area in user.visible(QScrollArea)), (
                screen,
                tab,
            )
        assert user.workspace.result.isVisible()


def test_the_tab_key_reaches_every_control_of_the_columns_page(user):
    user.open_text(subscribers().write_csv().replace(",Yes,", ",,", 3))
    user.controls.data.add_filter("tenure > 2")
    user.press("Ctrl+1")
    reached = set()
    for _ in range(80):
        QTest.keyClick(QApplication.focusWidget() or user.window, Qt.Key.Key_Tab)
        reached.add(QApplication.focusWidget())
    page = user.workspace.pages["Columns"]
    controls = [each for kind in (QAbstractButton, QComboBox) for each in user.workspace.findChildren(kind)]
    controls = [each for each in controls if each.isVisible() and not isinstance(each.parent(), QLineEdit)]
    assert page.checks.lines and {page.view, page.search, *controls} - reached == set()


def test_a_role_is_changed_by_keyboard(user):
    user.open_text(subscribers().write_csv())
    user.press("Ctrl+1")
    view = user.workspace.pages["Columns"].view
    view.setFocus()
    for key in (Qt.Key.Key_Down, Qt.Key.Key_Right, Qt.Key.Key_Right, Qt.Key.Key_Return):
        QTest.keyClick(view, key)
    for key in (Qt.Key.Key_Up, Qt.Key.Key_Return):
        QTest.keyClick(QApplication.activePopupWidget(), key)
    user.settle()
    assert user.state.preparation.roles[1] == "ignored"


def test_the_workspace_is_built_ahead_and_leaves_the_focus_on_open(user, monkeypatch):
    monkeypatch.setattr("gui.control.warmup.WarmUp.start", lambda *_: None)
    monkeypatch.setattr("gc.freeze", lambda: None)
    user.window.load_the_rest(None)
    user.wait_until(lambda: "workspace" in vars(user.window))
    user.settle()
    assert user.window.welcome.isVisible() and user.window.welcome.open_button.hasFocus()
    user.open_sample("iris")
    assert user.workspace.pages["Overview"].isVisible() and user.workspace.method.run_button.hasFocus()
