"""Starting the window."""

import signal
import sys
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from gui.window import Window
from gui.worker import notice_of


def application() -> QApplication:
    running = QApplication.instance()
    app = running if isinstance(running, QApplication) else QApplication(sys.argv[:1])
    app.setApplicationName("Cluster Studio")
    app.setStyle("Fusion")
    sys.setswitchinterval(0.0005)  # the main thread gets the interpreter back quickly from a busy job
    if sys.platform == "linux" and app.font().pointSize() > 11:  # what Qt falls back on without a desktop
        font = app.font()
        font.setPointSize(9)
        app.setFont(font)
    return app


def launch(path: Path | None) -> int:
    app = application()
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    window = Window()
    show_errors_in(window)
    window.show()
    app.processEvents()
    QTimer.singleShot(0, window, window.show_icons)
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
