"""Setting up Qt, for the window and for figures without one."""

import sys

from PySide6.QtWidgets import QApplication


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
