"""Changing the plan of an experiment, running it, and its files."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, QTimer

from engine.analysis.experiments.plan import Entrant, Plan, Source, Trial
from engine.analysis.experiments.summary import summarise
from engine.analysis.experiments.trials import Bench, Outcome, default_score, tables_in
from engine.errors import InputError
from engine.project import Project
from engine.project.experiment_files import open_source, write_results
from engine.project.experiments import load_experiment, save_experiment
from engine.support.wording import counted
from gui.experiment.board import Board, board_of
from gui.experiment.state import ExperimentState
from gui.state import Notice
from gui.worker import Job, Worker

_REFRESH_MS = 700


class ExperimentControl(QObject):
    def __init__(self, state: ExperimentState, worker: Worker) -> None:
        super().__init__(state)
        self.state, self.worker = state, worker
        self.outcomes: dict[Trial, Outcome] = {}
        """The running job adds to it, so that Stop loses nothing. Others read a copy."""
        self._ticker = QTimer(self, interval=_REFRESH_MS)
        self._ticker.timeout.connect(lambda: None if worker.is_busy("board") else self._refresh())

    def change(self, **fields: Any) -> None:
        plan = replace(self.state.plan, **fields)
        if plan.varied not in plan.variable:
            plan = replace(plan, varied="", values=())
        self.stop()
        self.state.update(
            plan=plan, value=min(self.state.value, len(plan.steps) - 1), is_saved=not self.outcomes
        )
        self._refresh()

    def add_data(self, paths: Sequence[Path], names: Sequence[str] = ()) -> None:
        """A table that cannot be used is named, and the rest are added."""

        def work(job: Job) -> tuple[list[Source], list[str]]:
            # A name that has results stays taken, or another table would seem to have them.
            taken = {source.name for source in self.state.plan.sources} | {
                each.data for each in self.outcomes.copy()
            }
            sources, problems, files = [], [], tables_in(paths)
            for at, path in enumerate(files):
                job.report(f"Reading {path.name}", at / len(files))
                try:
                    sources.append(open_source(path, taken, name=names[at] if names else ""))
                    taken.add(sources[-1].name)
                except InputError as error:
                    problems.append(str(error))
            return sources, problems

        def finish(answer: tuple[list[Source], list[str]]) -> None:
            self.change(sources=(*self.state.plan.sources, *answer[0]))
            self.state.update(notice=Notice(" ".join(answer[1][:3])) if answer[1] else None)

        self.worker.start(object(), work, finish, title="Reading")

    def add_methods(self, names: Iterable[str]) -> None:
        self.change(entrants=(*self.state.plan.entrants, *map(Entrant, names)))

    def put(self, part: str, at: int, *items: object) -> None:
        """Replace one of the plan's sources or entrants by `items`, which may be none."""
        old = getattr(self.state.plan, part)
        self.change(**{part: (*old[:at], *items, *old[at + 1 :])})

    def vary(self, key: str, typed: str) -> str:
        """What is wrong with the typed values; empty if nothing."""
        texts = typed.replace(",", " ").replace(";", " ").split()
        try:
            values, problem = self.state.plan.checked_values(key, texts) if key else (), ""
        except InputError as error:
            values, problem = (), str(error)
        if (key, values) != (self.state.plan.varied, self.state.plan.values):
            self.change(varied=key, values=values)
        return problem

    def show(self, **choice: Any) -> None:
        """Another `score`, or another of the varied values."""
        self.state.update(**choice)
        self._refresh()

    def run(self) -> None:
        plan, outcomes = self.state.plan, self.outcomes
        plan.check()

        def work(job: Job) -> None:
            for trial, outcome in Bench(plan).outcomes(outcomes.copy()):
                outcomes[trial] = outcome

        def fail(notice: Notice) -> None:
            self._end("")
            self.state.update(notice=notice)

        self.state.update(running=True, notice=None, is_saved=False)
        self._ticker.start()
        self.worker.start(
            "run",
            work,
            lambda _: self._end(f"Finished · {counted(plan.size, 'run')}"),
            title="Starting",
            failed=fail,
            stopped=lambda: self._end("Stopped. Run goes on from here."),
        )

    def stop(self) -> None:
        if self.state.running:
            self.worker.cancel("run")
            self._end("Stopped. Run goes on from here.")

    def project_of(self, source: int, entrant: int, seed: int, then: Callable[[Project], None]) -> None:
        """Make one run of a cell again."""
        plan, place = self.state.plan, (source, entrant, self.state.value, seed)
        trial = next(c.trial for c in plan.cells if (c.source, c.entrant, c.value, c.trial.seed) == place)

        def work(job: Job) -> Project:
            run = Bench(plan).run(trial).worked_out()
            return Project(run.dataset.source, run.dataset.preparation, trial.method, run.given, (run,), 0)

        self.worker.start("cell", work, then, title="Running it again")

    def open(self, path: Path) -> None:
        def finish(answer: tuple[Plan, dict[Trial, Outcome]]) -> None:
            self.stop()
            plan, self.outcomes = answer
            self.state.update(plan=plan, value=0, is_saved=True, notice=None, status=f"Opened {path.name}")
            self._refresh()

        self.worker.start("open", lambda job: load_experiment(path), finish, title="Opening")

    def save(self, path: Path, then: Callable[[], object] = lambda: None) -> None:
        plan, outcomes = self.state.plan, self.outcomes.copy()

        def saved() -> None:
            self.state.update(is_saved=plan is self.state.plan and not self.state.running)
            then()

        self.write(path, lambda: save_experiment(path, plan, outcomes), saved)

    def export(self, path: Path) -> None:
        plan, outcomes, score = self.state.plan, self.outcomes.copy(), self.score
        self.write(path, lambda: write_results(path, summarise(plan, outcomes, score), outcomes))

    def write(
        self, path: Path, writer: Callable[[], object], then: Callable[[], object] = lambda: None
    ) -> None:
        """It has no title, so that Stop ends only the runs."""

        def finish(answer: object) -> None:
            self.state.update(status=f"Wrote {path.name}")
            then()

        self.worker.start(("write", path), lambda job: writer(), finish)

    @property
    def score(self) -> str:
        return self.state.score or default_score(self.state.plan)

    def _end(self, status: str) -> None:
        self._ticker.stop()
        self.state.update(running=False, status=status)
        self._refresh()

    def _refresh(self) -> None:
        state, outcomes, score = self.state, self.outcomes.copy(), self.score
        plan, value, at_rest = state.plan, state.value, not state.running

        def work(job: Job) -> Board | None:
            return board_of(summarise(plan, outcomes, score), value, at_rest) if plan.size else None

        self.worker.start("board", work, lambda board: state.update(board=board))
