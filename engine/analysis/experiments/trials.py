"""Carrying out an experiment's trials. Each takes the same path as a single run, and so equals it."""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, field, replace
from hashlib import sha256
from importlib import import_module
from itertools import groupby
from pathlib import Path
from statistics import median
from time import perf_counter

import numpy as np

from engine.algorithms.ensemble.pool import MemberPool
from engine.analysis.ensemble_numbers import member_labels
from engine.analysis.experiments.damage import damaged
from engine.analysis.experiments.helpers import Crew
from engine.analysis.experiments.plan import Plan, Source, Trial
from engine.analysis.pipeline import analyse_table
from engine.analysis.run import Run
from engine.compiling.timing import compiling_time
from engine.errors import Cancelled, InputError
from engine.jobs import report_progress, unreported
from engine.measures.agreement import Overlap, overlap
from engine.prepare.dataset import Dataset, prepare
from engine.prepare.settings import Preparation
from engine.support.diagnostics import log_error
from engine.support.memory import available_memory
from engine.support.threads import core_count
from engine.tables.reading import SUFFIXES
from engine.tables.table import Table

SCORES = {
    "nmi": "NMI",
    "ari": "Adjusted Rand",
    "accuracy": "Accuracy",
    "f_measure": "F-measure",
    "silhouette": "Silhouette",
    "seconds": "Seconds",
}
_AGREEMENTS = {
    "nmi": Overlap.nmi,
    "ari": Overlap.adjusted_rand,
    "accuracy": Overlap.accuracy,
    "f_measure": Overlap.f_measure,
}
_LOADED_LATE = ("scipy.sparse", "scipy.special")
"""Methods load these when they first need them, which must not count in a run's seconds."""
_WORTH_HELP_SECONDS = 10
"""A helper takes a few seconds to start."""
_MOST_HELPERS, _BYTES_PER_HELPER = 8, 10**9
_MOST_SHARED_ROWS, _MOST_SHARED_CELLS = 5_000, 2_000_000


@dataclass(frozen=True, kw_only=True)
class Outcome:
    k: int | None = None
    """The clusters found."""
    scores: Mapping[str, float | None] = field(default_factory=dict)
    seconds: float | None = None
    members_mean: Mapping[str, float] = field(default_factory=dict)
    """An ensemble's members, scored against the known groups."""
    members_best: Mapping[str, float] = field(default_factory=dict)
    error: str = ""

    def score(self, key: str) -> float | None:
        return self.seconds if key == "seconds" else self.scores.get(key)


def source_of(name: str, table: Table, preparation: Preparation, taken: Collection[str]) -> Source:
    """A name that is `taken` gets a number."""
    try:
        dataset = prepare(table, preparation)
    except InputError as error:
        raise InputError(f"{name} cannot be used. {error}") from None
    names = (f"{name} ({number})" if number > 1 else name for number in range(1, len(taken) + 2))
    return Source(
        next(each for each in names if each not in taken),
        table,
        preparation,
        len(dataset.known_names) or None,
        dataset.description,
    )


def tables_in(paths: Collection[Path]) -> list[Path]:
    """A folder stands for the tables in it."""
    found: list[Path] = []
    for path in paths:
        if not path.is_dir():
            found.append(path)
        elif inside := [each for each in sorted(path.iterdir()) if _is_table(each)]:
            found += inside
        else:
            raise InputError(f"There is no table in the folder {path.name}.")
    return found


def _is_table(path: Path) -> bool:
    about_the_folder = path.stem.lower() in ("readme", "index", "license", "licence")
    return path.suffix.lower() in SUFFIXES and not path.name.startswith((".", "~$")) and not about_the_folder


def default_score(plan: Plan) -> str:
    return "nmi" if not plan.sources or any(source.groups for source in plan.sources) else "silhouette"


@dataclass(frozen=True)
class _Shared:
    """What the trials of one form share."""

    form: object
    dataset: Dataset
    pool: MemberPool = field(default_factory=MemberPool)
    scored: dict[bytes, list[float]] = field(default_factory=dict)
    """Each member's scores, by a digest of its labels."""


class Bench:
    """Keeps what neighbouring trials share: the prepared data, and the ensembles' members."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._sources = {source.name: source for source in plan.sources}
        self._shared: _Shared | None = None

    def outcomes(self, done: Collection[Trial]) -> Iterator[tuple[Trial, Outcome]]:
        """Those of the trials that are still to do, in any order. One that fails does not end the rest."""
        trials = dict.fromkeys(cell.trial for cell in self._plan.cells if cell.trial not in done)
        crew = Crew(self.timed_outcome, (batch for _, batch in groupby(trials, _form)))
        clock, may_hire = _Clock(trials), _most_helpers(self._plan)

        def report(finished: int) -> None:
            if finished < len(trials):
                message = f"Run {finished + 1:,} of {len(trials):,}{clock.time_left(crew.size)}"
                report_progress(message, finished / len(trials))

        report(0)
        with closing(crew.answers()) as answers:
            for finished, (trial, (outcome, seconds)) in enumerate(answers, 1):
                yield trial, outcome
                clock.record(trial, seconds)
                if may_hire > 1 and clock.seconds_left() > _WORTH_HELP_SECONDS:
                    # A copy of the plan leaves its cells behind.
                    crew.hire(may_hire, Bench(replace(self._plan)).timed_outcome)
                    may_hire = 0
                report(finished)

    def timed_outcome(self, trial: Trial) -> tuple[Outcome, float]:
        """With the seconds that all of it took, but for compiling."""
        start = perf_counter()
        with compiling_time() as compiling, unreported():
            try:
                outcome = self._outcome(trial)
            except InputError as error:
                outcome = Outcome(error=str(error))
            except Cancelled:
                raise
            except Exception as error:
                log_error(error)
                outcome = Outcome(error=f"The method failed on this data ({type(error).__name__}).")
        return outcome, perf_counter() - start - sum(compiling)

    def run(self, trial: Trial) -> Run:
        shared = self._shared_by(trial)
        dataset = shared.dataset
        with shared.pool.in_use():
            return analyse_table(
                dataset.source, dataset.preparation, trial.method, trial.settings, prepared=dataset
            )

    def _outcome(self, trial: Trial) -> Outcome:
        shared = self._shared_by(trial)
        for module in _LOADED_LATE:
            import_module(module)
        start = perf_counter() + shared.pool.seconds_saved  # so that shared members count for every ensemble
        with compiling_time() as compiling:
            run = self.run(trial)
        seconds = max(0.0, perf_counter() + shared.pool.seconds_saved - start - sum(compiling))
        members = _member_scores(run, shared.scored)
        return Outcome(
            k=run.result.cluster_count,
            scores={key: run.scores.values.get(key) for key in SCORES if key != "seconds"},
            seconds=seconds,
            members_mean={key: float(np.mean(values)) for key, values in members.items()},
            members_best={key: max(values) for key, values in members.items()},
        )

    def _shared_by(self, trial: Trial) -> _Shared:
        if self._shared is None or self._shared.form != _form(trial):
            source = self._sources[trial.data]
            table = source.table
            if trial.damage:
                table = damaged(table, source.preparation, *trial.damage, trial.seed)
            self._shared = _Shared(_form(trial), prepare(table, source.preparation))
        return self._shared


class _Clock:
    """A trial is expected to take as long as its like did last time, or else as the middle one did."""

    def __init__(self, trials: Iterable[Trial]) -> None:
        self._waiting = Counter((trial.data, trial.method) for trial in trials)
        self._taken: dict[tuple[str, str], float] = {}

    def record(self, trial: Trial, seconds: float) -> None:
        self._waiting[trial.data, trial.method] -= 1
        self._taken[trial.data, trial.method] = seconds

    def seconds_left(self) -> float:
        usual = median(self._taken.values())
        return sum(count * self._taken.get(kind, usual) for kind, count in self._waiting.items())

    def time_left(self, workers: int) -> str:
        if not self._taken:
            return ""
        left = self.seconds_left() / workers
        return f" · about {math.ceil(left)} s left" if left < 90 else f" · about {left / 60:,.0f} min left"


def _form(trial: Trial) -> object:
    """Trials of one form have the same prepared data, and may share members."""
    return trial.data, trial.damage, trial.seed


def _most_helpers(plan: Plan) -> int:
    """On a large table one run uses every core, and several at once might not fit in memory."""
    tables = [source.table for source in plan.sources]
    cells = sum(table.row_count * len(table.columns) for table in tables)
    if cells > _MOST_SHARED_CELLS or any(table.row_count > _MOST_SHARED_ROWS for table in tables):
        return 0
    return min(core_count(), _MOST_HELPERS, available_memory() // _BYTES_PER_HELPER)


def _member_scores(run: Run, scored: dict[bytes, list[float]]) -> dict[str, tuple[float, ...]]:
    known = run.dataset.known
    if run.result.ensemble is None or known is None:
        return {}
    lines = []
    for member in member_labels(run.result):
        if (rows := (known >= 0) & (member >= 0)).any():
            if (key := sha256(member.tobytes()).digest()) not in scored:
                table = overlap(known[rows], member[rows])
                scored[key] = [score(table) for score in _AGREEMENTS.values()]
            lines.append(scored[key])
    return dict(zip(_AGREEMENTS, zip(*lines, strict=True), strict=False))
