"""Setting up Qt, for the window and for figures without one."""

import builtins
import ctypes
import os
import sys

from PySide6.QtWidgets import QApplication

_NAME = "Cluster Studio"


def windowless_application() -> QApplication:
    if sys.platform == "linux":  # elsewhere Qt needs no display, and finds the fonts only natively
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
    return application()


def application() -> QApplication:
    running = QApplication.instance()
    if isinstance(running, QApplication) and running.applicationName() == _NAME:
        return running
    app = running if isinstance(running, QApplication) else QApplication(sys.argv[:1])
    app.setApplicationName(_NAME)
    app.setDesktopFileName("cluster-studio")
    if sys.platform == "win32":  # or the taskbar shows Python's icon
        ctypes.windll.shell32.SetCurrentProcessExplicitAppUserModelID("ClusterStudio")
    app.setStyle("Fusion")
    # For `from __feature__`, which is not used, PySide reads the source of every module that is imported.
    builtins.__import__ = getattr(builtins, "__orig_import__", builtins.__import__)
    sys.setswitchinterval(0.0005)  # the main thread gets the interpreter back quickly from a busy job
    if sys.platform == "linux" and app.font().pointSize() > 11:  # what Qt falls back on without a desktop
        font = app.font()
        font.setPointSize(9)
        app.setFont(font)
    return app
