"""The user's choices in the views, and keeping what the views work out in step with what is shown."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from time import perf_counter
from typing import Any

from engine.analysis.run import Run
from engine.methods import get_method
from engine.prepare.dataset import Dataset
from engine.support.arrays import Flags
from gui.control.base import Control
from gui.scene.colouring import ColourBy, Colouring, column_colouring, scale_colouring
from gui.scene.look import Look
from gui.scene.pairing import pairing_of
from gui.scene.plane import Axes, Plane, metric_of, plane_of, seen_by
from gui.scene.registry import VIEWS, answered
from gui.scene.view import View, Worked
from gui.state import Notice, State
from gui.worker import Job, Worker

_SETTLING_INTERVAL = 0.05


class ViewControl(Control):
    def __init__(self, state: State, worker: Worker) -> None:
        super().__init__(state, worker)
        self._wanted: dict[str, object] = {}
        self._looks: dict[str, Look] = {}
        self._last_look = Look()
        state.watch(self, self._looks.clear, "source")
        state.watch(self, self._follow_plane, "picture", "axes", "running")
        state.watch(self, self._follow_colouring, "picture", "colour_by")
        state.watch(self, self._follow_pairing, "run", "runs", "compared", "tab")
        state.watch(self, self._follow_work, "run", "tab", "view_options", "worked")

    def select(self, rows: Flags | None) -> None:
        self.state.update(selection=rows)

    def set_axes(self, axes: Axes | None) -> None:
        self.state.update(axes=axes)

    def colour_by(self, source: ColourBy) -> None:
        self.state.update(colour_by=source)

    def compare_with(self, run: Run) -> None:
        self.state.update(compared=run)

    def show_feature(self, feature: Any) -> None:
        self.state.update(feature=feature)

    def set_options(self, view: str, options: object) -> None:
        self.state.update(view_options={**self.state.view_options, view: options})

    def look_of(self, title: str) -> Look:
        """The figures of one report share their font and style, but each has its own words."""
        own = self._looks.get(title, Look())
        return replace(own, font_points=self._last_look.font_points, grey=self._last_look.grey)

    def keep_look(self, title: str, look: Look) -> None:
        self._looks[title] = self._last_look = look

    def _is_new(self, lane: str, *wanted: object) -> bool:
        """Live frames come many times a second, and need nothing worked out again."""
        if self._wanted.get(lane) == wanted:
            return False
        self._wanted[lane] = wanted
        self.worker.cancel(lane)
        return True

    def _follow_plane(self) -> None:
        state, axes = self.state, self.state.axes
        dataset = state.picture.dataset if state.picture else None
        metric = "" if dataset is None else self._metric(dataset)
        run = None if state.running or axes else state.run
        seer = seen_by(run) if run and run.dataset is dataset else None
        if not self._is_new("plane", dataset, axes, metric, seer) or dataset is None:
            return

        def work(job: Job) -> Plane:
            shown_at = 0.0

            def watch(so_far: Callable[[], Plane]) -> None:
                nonlocal shown_at
                if job.latest is None and perf_counter() - shown_at > _SETTLING_INTERVAL:
                    job.latest, shown_at = partial(state.update, plane=so_far()), perf_counter()

            return plane_of(dataset, axes, metric, watch, seer)

        def give_up(notice: Notice | None = None) -> None:
            state.update(axes=None, notice=notice)

        def finish(plane: Plane) -> None:
            self._wanted["plane"] = (dataset, axes, metric or plane.metric, seer)
            state.update(plane=plane)

        self.worker.start(
            "plane",
            work,
            finish,
            title="Laying out UMAP" if axes == "umap" else "",
            failed=give_up,
            stopped=give_up,
        )

    def _metric(self, dataset: Dataset) -> str:
        """That of the run in sight, or else of the one that the form would make."""
        state = self.state
        if state.run is not None and state.run.dataset is dataset and not state.running:
            return metric_of(state.run)
        if (parameter := get_method(state.method).parameter("metric")) is None:
            return "euclidean"
        if state.plane is None or state.plane.dataset is not dataset:
            return ""  # the job chooses, since building the space is too slow for this thread
        chosen = state.settings.get("metric", parameter.default)
        return str(chosen) if chosen in dataset.space.metrics else dataset.space.default_metric

    def _follow_colouring(self) -> None:
        state, by = self.state, self.state.colour_by
        dataset = state.picture.dataset if state.picture else None
        result = state.run.result if state.run and state.picture is state.run_picture else None
        if not self._is_new("colouring", dataset, by, result if by == "confidence" else None):
            return
        confidence = None if result is None else result.confidence
        is_gone = isinstance(by, int) and dataset is not None and by >= len(dataset.table.columns)
        if dataset is None or by == "cluster" or is_gone or (by == "confidence" and confidence is None):
            state.update(colouring=None)
            return

        def work(job: Job) -> Colouring:
            if isinstance(by, int):
                return column_colouring(dataset, by)
            assert confidence is not None
            return scale_colouring(dataset, "Confidence", confidence, 0, 1)

        self.worker.start("colouring", work, lambda colouring: state.update(colouring=colouring))

    def _follow_work(self) -> None:
        """The views of the page in sight are worked out one after another."""
        state, run = self.state, self.state.run
        kept = {name: done for name, done in state.worked.items() if done.is_of(run)}
        if len(kept) < len(state.worked):
            state.update(worked=kept)
            return
        for name, view in VIEWS.items():
            done, options, work = kept.get(name), state.view_options.get(name), view.work
            if run is None or work is None or view.page != state.tab:
                continue
            if done is None or done.run is not run or done.options != options:
                if self._is_new("view", name, run, options):
                    self._start_work(view, run, options, work)
                return
        self._is_new("view")

    def _start_work(self, view: View, run: Run, options: object, work: Callable[..., object]) -> None:
        def finish(answer: object = None) -> None:
            self.state.update(worked={**self.state.worked, **answered(view, Worked(run, options, answer))})

        def fail(notice: Notice) -> None:
            finish()
            self.state.update(notice=notice)

        self.worker.start(
            "view", lambda job: work(run, options), finish, title=view.title, failed=fail, stopped=finish
        )

    def _follow_pairing(self) -> None:
        state, run, runs = self.state, self.state.run, self.state.runs
        others = [each for each in runs if each is not run]
        other = state.compared if state.compared in others else others[-1] if others else None
        if run is None or other is None or state.tab != "Compare":
            self._is_new("pairing")
            state.update(pairing=None)
        elif self._is_new("pairing", run, other, runs):
            self.worker.start(
                "pairing", lambda job: pairing_of(run, other, runs), lambda made: state.update(pairing=made)
            )
