"""The only thread code. A job runs in a thread of its own; its answer is applied on the main thread."""

import gc
import sys
from collections.abc import Callable, Hashable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from importlib import import_module
from threading import Event, Thread
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtGui import QGuiApplication
from shiboken6 import isValid

from engine import jobs
from engine.errors import Cancelled, InputError
from engine.support.notes import RemediableError
from gui.state import Activity, Notice, State

Answer = TypeVar("Answer")
FRAME_INTERVAL_MS = 15
_TICKS_A_PROGRESS_STEP = 8


@dataclass(eq=False)
class Job:
    lane: Hashable
    title: str
    done: Callable[[Any], None]
    failed: Callable[[Notice], None]
    stopped: Callable[[], None] | None
    writes: bool
    owner: QObject
    stop: Event = field(default_factory=Event)
    waiting: list[Callable[[], object]] = field(default_factory=list)
    progress: Activity | None = None
    latest: Callable[[], None] | None = None
    """What the main thread should show next. A newer one replaces it, so the picture never lags."""

    def report(self, message: str, fraction: float) -> None:
        self.progress = Activity(message, fraction)


def notice_of(error: BaseException) -> Notice:
    if isinstance(error, InputError):
        return Notice(str(error), remedies=error.remedies if isinstance(error, RemediableError) else ())
    if isinstance(error, MemoryError):
        return Notice("There is not enough memory for this. Close other programs, or use fewer rows.")
    from engine.support.diagnostics import log_error

    log_error(error)
    return Notice(
        f"Something unexpected went wrong ({type(error).__name__}). Your data and runs are unchanged.",
        button="Copy details",
        action=copy_diagnostics,
    )


def copy_diagnostics() -> None:
    from engine.support.diagnostics import diagnostics

    QGuiApplication.clipboard().setText(diagnostics())


def import_for_good(module: str) -> None:
    """On a thread that never ends: on Windows, polars crashes once the thread that loaded it has gone."""
    loaded = Event()

    def load() -> None:
        try:
            import_module(module)
        finally:
            loaded.set()
        Event().wait()

    if module not in sys.modules:
        Thread(target=load, name=f"keeper of {module}", daemon=True).start()
        loaded.wait()


class Worker(QObject):
    """Each lane holds one job: a new one stops the old, whose answer is then never applied."""

    _ended = Signal(object, object, object)

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._state = state
        self._jobs: dict[Hashable, Job] = {}
        self.setting: Callable[[], AbstractContextManager[object]] = nullcontext
        """What each job is run within."""
        self._ticks, self._is_shut_down = 0, False
        self._threads: list[Thread] = []
        self._ended.connect(self._finish, Qt.ConnectionType.QueuedConnection)
        self._frame_timer = QTimer(self, interval=FRAME_INTERVAL_MS, timerType=Qt.TimerType.PreciseTimer)
        self._frame_timer.timeout.connect(self._show_latest)
        # Left to itself the collector runs in any thread, and Qt objects may only die in this one.
        gc.disable()
        self._collector = QTimer(self, interval=500)
        self._collector.timeout.connect(self._collect_garbage)
        self._collector.start()

    def start(
        self,
        lane: Hashable,
        work: Callable[[Job], Answer],
        done: Callable[[Answer], None],
        *,
        title: str = "",
        failed: Callable[[Notice], None] | None = None,
        stopped: Callable[[], None] | None = None,
        writes: bool = False,
        owner: QObject | None = None,
    ) -> None:
        """Run `work`. A job with a title shows in the status bar, and the user can stop it.

        Its answer is dropped if `owner` has been deleted by then.
        """
        if self._is_shut_down:  # timers still fire in a closed window
            return
        self.cancel(lane)
        job = Job(lane, title, done, failed or self._show_notice, stopped, writes, owner or self)
        self._jobs[lane] = job
        thread = Thread(target=self._work, args=(job, work), name=f"job {lane}")
        self._threads = [*(each for each in self._threads if each.is_alive()), thread]
        thread.start()
        if not self._frame_timer.isActive():
            self._frame_timer.start()
        self._show_activity()

    def is_busy(self, lane: Hashable | None = None) -> bool:
        return bool(self._jobs) if lane is None else lane in self._jobs

    def put_off(self, lane: Hashable, action: Callable[[], object]) -> bool:
        """Whether `lane` is busy. If so, `action` is called once its job has succeeded."""
        if job := self._jobs.get(lane):
            job.waiting.append(action)
        return job is not None

    def cancel(self, *lanes: Hashable) -> None:
        for lane in lanes:
            if job := self._jobs.pop(lane, None):
                job.stop.set()
        self._show_activity()

    def stop(self) -> None:
        """Stop what the user can see, but the writing of files only if there is nothing else.

        The window does not wait for the threads to notice, except to learn whether a file was written.
        """
        visible = [job for job in self._jobs.values() if job.title]
        for job in [job for job in visible if not job.writes] or visible:
            job.stop.set()
            if not job.writes:
                self._finish(job, [], None)

    def shut_down(self) -> None:
        self._is_shut_down = True
        self.cancel(*self._jobs)
        for thread in self._threads:
            thread.join()
        self._frame_timer.stop()
        self._collector.stop()
        gc.enable()

    def _work(self, job: Job, work: Callable[[Job], object]) -> None:
        try:
            with jobs.job(job.stop, job.report), self.setting():
                self._ended.emit(job, [work(job)], None)
        except Cancelled:
            self._ended.emit(job, [], None)
        except BaseException as error:  # a panic in a Rust library is no Exception
            self._ended.emit(job, [], notice_of(error))

    def _finish(self, job: Job, answer: list[object], notice: Notice | None) -> None:
        if self._jobs.get(job.lane) is not job:
            return
        self.cancel(job.lane)
        if not isValid(job.owner):
            return
        if notice is not None:
            job.failed(notice)
        elif answer:
            job.done(answer[0])
            for action in job.waiting:
                action()
        else:
            self._state.update(status="Stopped")
            if job.stopped is not None:
                job.stopped()

    def _show_notice(self, notice: Notice) -> None:
        self._state.update(notice=notice)

    def _show_latest(self) -> None:
        for job in list(self._jobs.values()):
            show, job.latest = job.latest, None
            if show is not None and not job.stop.is_set():
                show()
        self._ticks += 1
        if self._ticks % _TICKS_A_PROGRESS_STEP == 0:
            self._show_activity()
        if not self._jobs:
            self._frame_timer.stop()

    def _show_activity(self) -> None:
        job = next((job for job in reversed(self._jobs.values()) if job.title), None)
        activity = job and (job.progress or Activity(job.title, None))
        if activity != self._state.activity:
            self._state.update(activity=activity)

    def _collect_garbage(self) -> None:
        if "load" in self._jobs:  # what it makes is frozen when it ends
            return
        young, middle, old = gc.get_count()
        if old > 10 and not self._jobs:
            gc.collect()
        elif young > 700:
            gc.collect(1 if middle > 3 else 0)
