"""What the dialogs share."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QBoxLayout, QDialog, QDialogButtonBox, QVBoxLayout, QWidget

from gui.widgets.basic import stack


class Dialog(QDialog):
    """With `accept_text` it has that button and Cancel; without, only Close."""

    def __init__(self, parent: QWidget, title: str, accept_text: str = "") -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.buttons = QDialogButtonBox()
        self.buttons.addButton("Cancel" if accept_text else "Close", QDialogButtonBox.ButtonRole.RejectRole)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        if accept_text:
            self.accept_button = self.buttons.addButton(accept_text, QDialogButtonBox.ButtonRole.AcceptRole)
            self.accept_button.setDefault(True)

    def lay_out(self, *parts: QWidget | QBoxLayout) -> None:
        stack(QVBoxLayout(self), *parts, self.buttons, margin=14)
