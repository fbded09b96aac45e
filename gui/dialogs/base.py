"""What the dialogs share."""

from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QBoxLayout, QDialog, QDialogButtonBox, QVBoxLayout, QWidget

from gui.state import Notice
from gui.widgets.basic import stack
from gui.worker import Worker

_FRAME = QSize(16, 40)
Answer = TypeVar("Answer")


class Dialog(QDialog):
    """With `accept_text` it has that button and Cancel; without, only Close."""

    def __init__(self, parent: QWidget, title: str, accept_text: str = "") -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.is_closed = False
        self._lanes: dict[str, Worker] = {}
        self.buttons = QDialogButtonBox()
        self.buttons.addButton("Cancel" if accept_text else "Close", QDialogButtonBox.ButtonRole.RejectRole)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        if accept_text:
            self.accept_button = self.buttons.addButton(accept_text, QDialogButtonBox.ButtonRole.AcceptRole)
            self.accept_button.setDefault(True)

    def lay_out(self, *parts: QWidget | QBoxLayout | None) -> None:
        stack(QVBoxLayout(self), *parts, self.buttons, margin=14)

    def work_out(
        self,
        worker: Worker,
        work: Callable[[], Answer],
        show: Callable[[Answer], None],
        lane: str = "preview",
        failed: Callable[[Notice], None] | None = None,
    ) -> None:
        """A job that ends with the dialog."""
        if not self.is_closed:  # a closed dialog still hears of changes until it is deleted
            self._lanes[lane] = worker
            worker.start(lane, lambda job: work(), show, failed=failed)

    def open(self) -> None:
        self.resize(self.size().boundedTo(self.screen().availableSize() - _FRAME))
        super().open()

    def done(self, result: int) -> None:
        self.is_closed = True
        for lane, worker in self._lanes.items():
            worker.cancel(lane)
        super().done(result)
