"""Sharing an experiment's trials with other processes."""

import os
import time
from functools import partial

import psutil

from engine.analysis.experiments import trials
from engine.analysis.experiments.helpers import Crew
from engine.analysis.experiments.plan import Entrant, Plan
from engine.prepare.choices import suggested
from engine.tables.reading import read_table
from resources import SAMPLES


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_a_helper_gives_the_outcomes_of_the_caller_and_ends_with_the_experiment(monkeypatch):
    table = read_table(next(sample.path for sample in SAMPLES if sample.name == "iris"))
    source = trials.source_of("iris", table, suggested(table), ())
    plan = Plan((source,), (Entrant("kmeans"), Entrant("dependability", {"size": 4})), repeats=3)
    alone, before = dict(trials.Bench(plan).outcomes(())), psutil.Process().children()

    crews, own = [], []
    monkeypatch.setattr(trials, "_WORTH_HELP_SECONDS", 0)
    monkeypatch.setattr(trials, "_most_helpers", lambda plan: 2)
    monkeypatch.setattr(trials, "Crew", lambda *given: crews.append(Crew(*given)) or crews[0])
    run = trials.Bench.run

    def run_after_the_helper(bench, trial):
        if own:
            wait_for(lambda: not crews[0]._waiting or crews[0].size < 2)
        own.append(trial)
        return run(bench, trial)

    monkeypatch.setattr(trials.Bench, "run", run_after_the_helper)
    shared = dict(trials.Bench(plan).outcomes(()))
    assert len(own) == 2 and len(shared) == 6 and psutil.Process().children() == before
    for trial, outcome in shared.items():
        assert not outcome.error and vars(outcome) | {"seconds": 0} == vars(alone[trial]) | {"seconds": 0}


def test_the_tasks_of_a_helper_that_dies_are_done_by_the_caller():
    crew = Crew(partial(pow, 2), [[1, 2], [3]])
    crew.hire(1, os._exit)
    wait_for(lambda: not crew._helpers[0][1].is_alive())
    assert sorted(crew.answers()) == [(1, 2), (2, 4), (3, 8)]
