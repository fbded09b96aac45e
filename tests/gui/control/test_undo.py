import re
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

import gui
from gui.plots.dendrogram import DendrogramPlot


def seen(user):
    state, workspace = user.state, user.workspace
    return (
        state.preparation,
        workspace.data.scale.currentText(),
        workspace.method.method.currentText(),
        dict(state.settings),
        state.runs,
        state.run,
        state.picture.labels.tolist(),
        state.picture.names,
        user.window.isWindowModified(),
    )


def test_every_kind_of_change_is_undone_and_redone(customers):
    user, workspace = customers, customers.workspace

    def cut():
        QTest.keyClick(user.visible(DendrogramPlot)[0], Qt.Key.Key_Down)
        user.settle()

    history = [seen(user)]
    for change in (
        lambda: user.tick_column("age"),
        lambda: user.pick(workspace.data.scale, "Robust"),
        lambda: user.choose("hierarchical"),
        lambda: user.type(workspace.method.form.editors["k"], 12),
        lambda: user.click(workspace.method.run_button),
        lambda: user.type(workspace.result.entries[0].name, "Regulars"),
        cut,
        lambda: user.click(workspace.runs.remove_button),
    ):
        change()
        assert seen(user) != history[-1]
        history.append(seen(user))
    for earlier in reversed(history[:-1]):
        user.press("Ctrl+Z")
        assert seen(user) == earlier
    assert not user.window.entries["undo"][1].isEnabled()
    for later in history[1:]:
        user.press("Ctrl+Y")
        assert seen(user) == later


def test_undoing_back_to_what_was_saved_leaves_nothing_to_save(customers):
    customers.run("kmeans", k=4)
    customers.press("Ctrl+S", customers.folder / "work.cstudio")
    customers.run("kmeans", k=3)
    assert customers.window.isWindowModified()
    customers.press("Ctrl+Z")
    assert not customers.window.isWindowModified()


def test_another_table_starts_with_nothing_to_undo(customers):
    customers.run("kmeans", k=4)
    assert customers.window.entries["undo"][1].text() == "&Undo run"
    customers.open_sample("iris")
    assert not customers.window.entries["undo"][1].isEnabled()


def test_no_widget_writes_to_the_state():
    files = [
        path
        for folder in ("panels", "tabs", "plots", "dialogs", "widgets")
        for path in Path(gui.__path__[0], folder).glob("*.py")
    ]
    assert [
        path.name for path in files if re.search(r"state\.update", path.read_text(encoding="utf-8"))
    ] == []


def test_k_outlasts_a_method_that_has_none(customers):
    customers.choose("kmeans", k=2)
    customers.choose("dbscan")
    customers.choose("evidence")
    assert customers.state.settings == {"k": 2}


def test_returning_clusters_keep_their_names(customers):
    customers.run("kmeans", k=4)
    customers.type(customers.workspace.result.entries[1].name, "Regulars")
    customers.pick(customers.workspace.data.scale, "Min-max")
    customers.press("Ctrl+R")
    assert "Regulars" in customers.state.run.names and len(customers.state.runs) == 2
