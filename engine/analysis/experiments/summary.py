"""One score of an experiment, gathered over its repeats."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.analysis.experiments.plan import Plan, Trial
from engine.analysis.experiments.trials import Outcome
from engine.support.arrays import Flags, Floats, Ints

_TIE_DECIMALS = 9  # equal partitions may differ in the last bits of a score


@dataclass(frozen=True, eq=False)
class Summary:
    """Its arrays are varied values x data sets x methods, and NaN where no run has the score."""

    plan: Plan
    score: str
    mean: Floats
    deviation: Floats
    """The sample standard deviation; NaN for one run."""
    members_mean: Floats
    members_best: Floats
    done: Ints
    failed: Ints
    errors: Mapping[tuple[int, int, int], str]

    @cached_property
    def merit(self) -> Floats:
        """The means, turned so that higher is better."""
        return np.round(-self.mean if self.score == "seconds" else self.mean, _TIE_DECIMALS)

    @cached_property
    def best(self) -> Flags:
        return np.asarray(self.merit == np.fmax.reduce(self.merit, axis=2, keepdims=True, initial=-np.inf))

    def complete(self, value: int) -> Floats:
        """The merits on those data sets where every method has one: all that ranks and tests may use."""
        return np.asarray(self.merit[value][~np.isnan(self.merit[value]).any(axis=1)])

    @property
    def curves(self) -> Floats:
        """Values x methods: the mean over the data sets, of those that have every value for that method."""
        whole = ~np.isnan(self.mean).any(axis=0)
        with np.errstate(invalid="ignore"):
            return np.asarray(np.where(whole, self.mean, 0).sum(axis=1) / whole.sum(axis=0))


def summarise(plan: Plan, outcomes: Mapping[Trial, Outcome], score: str) -> Summary:
    shape = (len(plan.steps), len(plan.sources), len(plan.entrants))
    done, failed, errors = np.zeros(shape, np.int64), np.zeros(shape, np.int64), {}
    scores = np.full((3, plan.repeats if plan.cells else 0, *shape), np.nan)
    for cell in plan.cells:
        if (outcome := outcomes.get(cell.trial)) is not None:
            place = (cell.value, cell.source, cell.entrant)
            done[place] += 1
            if outcome.error:
                failed[place] += 1
                errors[place] = outcome.error
            found = (outcome.score(score), outcome.members_mean.get(score), outcome.members_best.get(score))
            scores[:, cell.trial.seed, *place] = np.array(found, float)
    counts = np.count_nonzero(~np.isnan(scores), axis=1)
    with np.errstate(invalid="ignore", divide="ignore"):
        mean, members_mean, members_best = np.nansum(scores, axis=1) / counts
        squares = np.nansum((scores[0] - mean) ** 2, axis=0)
        deviation = np.sqrt(squares / np.where(counts[0] > 1, counts[0] - 1, np.nan))
    return Summary(plan, score, mean, deviation, members_mean, members_best, done, failed, errors)
