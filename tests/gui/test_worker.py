from PySide6.QtCore import QObject
from shiboken6 import delete

from gui.state import State
from gui.worker import Worker


def test_an_answer_is_dropped_once_its_owner_is_gone(qtbot):
    state, owner, answers = State(), QObject(), []
    worker = Worker(state)
    worker.start("owned", lambda job: 1, answers.append, owner=owner)
    worker.start("free", lambda job: 2, answers.append)
    delete(owner)
    qtbot.waitUntil(lambda: not worker.is_busy())
    worker.shut_down()
    assert answers == [2]


def test_no_job_starts_after_the_window_has_closed(qtbot):
    state = State()
    worker = Worker(state)
    worker.shut_down()
    worker.start("late", lambda job: 1, print)
    assert not worker.is_busy()
