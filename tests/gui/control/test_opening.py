import numpy as np
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from engine.prepare.settings import ROLES
from gui.plots.scatter import ScatterPlot
from gui.shell import actions
from gui.tabs.column_model import ROLE
from tests.gui.user import LEFT, NO_KEYS, sample_path

SMALL = "name,x,y\na,1,2\nb,2,1\nc,1.5,1\nd,50,60\ne,51,61\nf,52,59\n"


def test_a_new_user_tries_a_sample_and_sees_its_points_at_once(user):
    user.click(user.window.welcome.tiles["iris"])
    [plot] = user.visible(ScatterPlot)
    assert plot.is_current and len(plot.plane.x) == 150
    assert "150 rows" in user.workspace.data.summary.text()


def test_a_dropped_file_opens_and_is_listed_as_recent(user):
    path = user.folder / "a & b.csv"
    path.write_text(SMALL)
    content = QMimeData()
    content.setUrls([QUrl.fromLocalFile(str(path))])
    copy = Qt.DropAction.CopyAction
    QApplication.sendEvent(user.window, QDragEnterEvent(QPointF(9, 9), copy, content, LEFT, NO_KEYS))
    QApplication.sendEvent(user.window, QDropEvent(QPointF(9, 9), copy, content, LEFT, NO_KEYS))
    user.settle()
    assert user.state.dataset.feature_names == ("x", "y")

    user.open_sample("iris")
    menu = user.window.submenus[actions.RECENT]
    menu.aboutToShow.emit()
    [entry] = menu.actions()
    entry.trigger()
    user.settle()
    assert user.state.table.path == path


def test_cells_from_a_spreadsheet_are_pasted(user):
    QApplication.clipboard().setText(SMALL.replace(",", "\t"))
    user.press("Ctrl+V")
    assert user.state.dataset.values[:, 0].tolist() == [1, 2, 1.5, 50, 51, 52]


def test_a_file_that_cannot_be_read_leaves_the_work_as_it_was(customers):
    run = customers.run("kmeans", k=4)
    customers.open(customers.folder / "gone.csv")
    assert "gone.csv" in customers.window.notice.text.text() and customers.window.notice.isVisible()
    assert customers.state.run is run


def test_unticking_a_column_changes_the_features_and_marks_the_result(customers):
    run = customers.run("kmeans", k=4)
    columns = customers.go_to("Columns").view
    line = [column.name for column in customers.state.table.columns].index("age")
    box = columns.visualRect(columns.model().index(line, 0))
    QTest.mouseClick(columns.viewport(), LEFT, pos=QPoint(box.left() + 13, box.center().y()))
    customers.settle()
    assert set(run.dataset.feature_names) - set(customers.state.dataset.feature_names) == {"age"}
    assert "data settings" in customers.workspace.result.stale.text()

    customers.go_to("Overview")
    customers.click_line(customers.workspace.runs.view, 0)
    assert customers.state.dataset is run.dataset and not customers.workspace.result.stale.isVisible()


def test_many_columns_get_a_role_at_once_and_no_feature_is_explained(customers):
    panel = customers.workspace.data
    view = customers.click_column("age")
    QTest.keySequence(view, "Ctrl+A")
    customers.click_column("age", ROLE)
    customers.pick_action(ROLES["ignored"])
    assert set(customers.state.preparation.roles) == {"ignored"}
    assert panel.problem.isVisible() and "feature" in panel.problem.text()


def test_scaling_and_missing_values_are_chosen_from_lists(customers):
    customers.pick(customers.workspace.data.scale, "Min-max")
    customers.pick(customers.workspace.data.missing, "Leave")
    matrix = customers.state.dataset.matrix
    assert len(matrix) < 1200 and np.allclose([matrix.min(), matrix.max()], [0, 1])


def test_the_import_dialog_previews_and_applies_a_missing_code(user):
    user.open_text("x;y\n1,5;2\n2,5;-777\n3,5;4\n4,5;9\n")
    user.pick(user.workspace.data.scale, "Robust")
    user.controls.data.set_columns(["x"], role="ignored")
    user.choose("kmeans", k=2)
    user.press("Ctrl+I")
    [dialog] = user.dialogs()
    assert dialog.view.model().index(0, 0).data() == "1,5"
    user.pick(dialog.choices["header_row"], "No header")
    assert dialog.view.model().index(0, 0).data() == "x"
    user.pick(dialog.choices["header_row"], "Row 1")
    user.type(dialog.codes, "-777")
    user.click(dialog.accept_button)
    assert [column.missing for column in user.state.table.columns] == [0, 1]
    assert (user.state.preparation.roles[0], user.state.preparation.scale) == ("ignored", "robust")
    assert user.state.settings == {"k": 2}


def test_a_table_with_thousands_of_columns_can_be_searched(user):
    values = np.random.default_rng(0).normal(size=(6, 3000)).round(3)
    lines = [[f"gene {at}" for at in range(3000)], *values.astype(str)]
    user.open_text("\n".join(map(",".join, lines)))
    page = user.go_to("Columns")
    user.type(page.search, "gene 299")
    assert page.view.model().rowCount() == 11
    page.view.selectAll()
    QTest.keyClick(page.view, Qt.Key.Key_Space)
    user.settle()
    assert len(user.state.dataset.feature_names) == 2989


def test_the_file_named_at_launch_opens(user, monkeypatch):
    monkeypatch.setattr("gui.control.warmup.WarmUp.start", lambda *_: None)
    monkeypatch.setattr("gc.freeze", lambda: None)
    user.window.load_the_rest(sample_path("wine"))
    user.settle()
    assert user.state.table.row_count == 178
