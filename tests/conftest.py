import gc
import os

import pytest

from gui.system.libraries import missing_libraries

os.environ["QT_QPA_PLATFORM"] = os.environ.get("CLUSTER_STUDIO_TEST_PLATFORM", "offscreen")
if "WINDIR" in os.environ:  # without a screen, Qt finds no fonts there by itself
    os.environ.setdefault("QT_QPA_FONTDIR", os.environ["WINDIR"] + "/Fonts")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as in the program
if "PYTEST_XDIST_WORKER" in os.environ:  # each core has a worker; the tests of threads ask for two
    os.environ.setdefault("CLUSTER_STUDIO_THREADS", "1")

QT_ADVICE = missing_libraries(needs_display=False)
"""Where Qt cannot load, the engine is still tested, and the summary says what was not. CI fails."""

collect_ignore = ["gui"] if QT_ADVICE else []


def pytest_addoption(pluginmanager):
    if QT_ADVICE:
        pluginmanager.set_blocked("pytest-qt")


def pytest_configure():
    gc.set_threshold(50_000)


def pytest_collection_finish():
    gc.freeze()  # the libraries and the tests themselves would slow every collection


def pytest_sessionfinish(session):
    if QT_ADVICE and os.environ.get("CI"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


def pytest_terminal_summary(terminalreporter):
    if QT_ADVICE:
        terminalreporter.write_line(f"THE WINDOW AND FIGURES WERE NOT TESTED. {QT_ADVICE}", yellow=True)
