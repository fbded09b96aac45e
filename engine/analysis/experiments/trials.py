"""Carrying out an experiment's trials. Each takes the same path as a single run, and so equals it."""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median
from time import perf_counter

import numpy as np

from engine.algorithms.ensemble.pool import MemberPool
from engine.analysis.ensemble_numbers import member_labels
from engine.analysis.experiments.damage import damaged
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


class Bench:
    """Keeps what neighbouring trials share: the prepared data, and the ensembles' members."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._sources = {source.name: source for source in plan.sources}
        self._prepared: tuple[object, Dataset] | None = None
        self._pool = MemberPool()

    def outcomes(self, done: Collection[Trial]) -> Iterator[tuple[Trial, Outcome]]:
        """Those of the trials that are still to do. One that fails does not end the rest."""
        trials = dict.fromkeys(cell.trial for cell in self._plan.cells if cell.trial not in done)
        clock = _Clock(trials)
        for number, trial in enumerate(trials):
            report_progress(f"Run {number + 1:,} of {len(trials):,}{clock.time_left()}", number / len(trials))
            try:
                with clock.timing(trial), unreported():
                    outcome = self._outcome(trial)
            except InputError as error:
                outcome = Outcome(error=str(error))
            except Cancelled:
                raise
            except Exception as error:
                log_error(error)
                outcome = Outcome(error=f"The method failed on this data ({type(error).__name__}).")
            yield trial, outcome

    def run(self, trial: Trial) -> Run:
        dataset = self._dataset(trial)
        with self._pool.in_use():
            return analyse_table(
                dataset.source, dataset.preparation, trial.method, trial.settings, prepared=dataset
            )

    def _outcome(self, trial: Trial) -> Outcome:
        self._dataset(trial)
        start = perf_counter() + self._pool.seconds_saved  # so that shared members count for every ensemble
        with compiling_time() as compiling:
            run = self.run(trial)
        seconds = max(0.0, perf_counter() + self._pool.seconds_saved - start - sum(compiling))
        members = _member_scores(run)
        return Outcome(
            k=run.result.cluster_count,
            scores={key: run.scores.values.get(key) for key in SCORES if key != "seconds"},
            seconds=seconds,
            members_mean={key: float(np.mean(values)) for key, values in members.items()},
            members_best={key: max(values) for key, values in members.items()},
        )

    def _dataset(self, trial: Trial) -> Dataset:
        source, form = self._sources[trial.data], (trial.data, trial.damage, trial.seed)
        if self._prepared is None or self._prepared[0] != form:
            table = source.table
            if trial.damage:
                table = damaged(table, source.preparation, *trial.damage, trial.seed)
            self._prepared, self._pool = (form, prepare(table, source.preparation)), MemberPool()
        return self._prepared[1]


class _Clock:
    """A trial is expected to take as long as its like did last time, or else as the middle one did."""

    def __init__(self, trials: Iterable[Trial]) -> None:
        self._waiting = Counter((trial.data, trial.method) for trial in trials)
        self._taken: dict[tuple[str, str], float] = {}

    @contextmanager
    def timing(self, trial: Trial) -> Iterator[None]:
        start, kind = perf_counter(), (trial.data, trial.method)
        self._waiting[kind] -= 1
        yield
        self._taken[kind] = perf_counter() - start

    def time_left(self) -> str:
        if not self._taken:
            return ""
        usual = median(self._taken.values())
        left = sum(count * self._taken.get(kind, usual) for kind, count in self._waiting.items())
        return f" · about {math.ceil(left)} s left" if left < 90 else f" · about {left / 60:,.0f} min left"


def _member_scores(run: Run) -> dict[str, list[float]]:
    known = run.dataset.known
    if run.result.ensemble is None or known is None:
        return {}
    judged = ((known >= 0) & (member >= 0) for member in member_labels(run.result))
    tables = [
        overlap(known[rows], m[rows])
        for m, rows in zip(member_labels(run.result), judged, strict=True)
        if rows.any()
    ]
    return {key: [score(table) for table in tables] for key, score in _AGREEMENTS.items()} if tables else {}
