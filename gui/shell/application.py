"""Starting the window."""

import signal
import sys
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QMessageBox

from engine.support.processor import processor_problem
from gui.shell.window import Window
from gui.system.toolkit import application
from gui.worker import notice_of


def launch(path: Path | None) -> int:
    app = application()
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    window = Window()
    show_errors_in(window)
    window.show()
    app.processEvents()
    if problem := processor_problem():
        QMessageBox.critical(window, "Cluster Studio", problem)
        return 1
    QTimer.singleShot(0, window, lambda: window.load_the_rest(path))
    return app.exec()


def show_errors_in(window: Window) -> None:
    """An error on the main thread becomes a message; the window and the work stay."""

    def report(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        notice = notice_of(error)
        shown = window.state.notice
        if shown is None or shown.text != notice.text:  # an error in painting comes again with each repaint
            QTimer.singleShot(0, window, lambda: window.state.update(notice=notice))

    sys.excepthook = report
