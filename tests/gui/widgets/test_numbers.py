from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from gui.widgets.whole_number import WholeNumber
from tests.gui.user import NO_KEYS


def type_letters(box, text):
    box.selectAll()
    for letter in text:
        QApplication.sendEvent(box, QKeyEvent(QEvent.Type.KeyPress, 0, NO_KEYS, letter))


def test_a_number_past_the_limit_names_it(qtbot):
    qtbot.addWidget(box := WholeNumber("Width", 50, 420))
    box.setSuffix(" mm")
    type_letters(box, "500")
    QTest.keyClick(box, Qt.Key.Key_Return)
    assert (box.value(), box.refusal) == (420, "Width must be from 50 to 420 mm.")


def test_any_digits_can_be_typed(customers):
    customers.choose("dbscan")
    type_letters(customers.workspace.method.form.editors["epsilon"], "۰٫۱")
    assert customers.state.settings == {"epsilon": 0.1}
    customers.choose("kmeans")
    type_letters(customers.workspace.method.form.editors["k"], "١٢")
    assert customers.state.settings == {"k": 12}
