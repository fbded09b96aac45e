"""Carrying out `cluster-studio experiment`."""

import json
import re
from argparse import Namespace
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from threading import Event

from engine.analysis.experiments.plan import Entrant, Plan, Source, Trial, checked_entrant
from engine.analysis.experiments.significance import ranking
from engine.analysis.experiments.summary import Summary, summarise
from engine.analysis.experiments.tables import TextTable, members_table, pairs_table, run_records, score_table
from engine.analysis.experiments.trials import SCORES, Bench, Outcome, default_score, tables_in
from engine.cli.listing import wrapped
from engine.cli.overrides import typed_setting
from engine.cli.paths import check_targets, require_suffix
from engine.errors import Cancelled, InputError
from engine.jobs import job
from engine.methods import get_method
from engine.project.experiment_files import RESULT_SUFFIXES, open_source, write_results
from engine.project.experiments import EXPERIMENT_SUFFIX, load_experiment, save_experiment

REPORT_SUFFIXES = (".docx", ".pdf", ".html")


def carry_out(options: Namespace) -> tuple[Summary, dict[Trial, Outcome]]:
    """All but the reports is written. After Ctrl+C, a `.cexperiment` still gets what is done."""
    _check_paths(options)
    if options.score not in (None, *SCORES):
        raise InputError(f"There is no score {options.score!r}. Choose one of: {', '.join(SCORES)}.")
    plan, outcomes = _planned(options)
    plan.check()
    saves = [path for path in options.out if path.suffix.lower() == EXPERIMENT_SUFFIX]
    try:
        for trial, outcome in Bench(plan).outcomes(set(outcomes)):
            outcomes[trial] = outcome
    except Cancelled:
        with job(Event()):
            for path in saves:
                save_experiment(path, plan, outcomes)
        raise
    summary = summarise(plan, outcomes, options.score or default_score(plan))
    for path in options.out:
        if path in saves:
            save_experiment(path, plan, outcomes)
        elif path.suffix.lower() in RESULT_SUFFIXES:
            write_results(path, summary, outcomes)
    return summary, outcomes


def as_json(summary: Summary, outcomes: Mapping[Trial, Outcome], written: Sequence[Path]) -> str:
    results = run_records(summary.plan, outcomes)
    return json.dumps({"results": results, "written": list(map(str, written))}, allow_nan=False)


def as_text(summary: Summary, written: Sequence[Path]) -> str:
    return "\n\n".join([*_passages(summary), *(f"Written: {path}" for path in written)])


def _passages(summary: Summary) -> Iterator[str]:
    plan = summary.plan
    for value in range(len(plan.steps)):
        yield _laid_out(score_table(summary, value))
        if ranked := ranking(summary.complete(value)):
            yield wrapped(ranked.sentence)
        yield from map(_laid_out, filter(None, (pairs_table(summary, value), members_table(summary, value))))
    for source, entrant, error in dict.fromkeys((at[1], at[2], text) for at, text in summary.errors.items()):
        yield wrapped(f"{plan.entrants[entrant].label} failed on {plan.sources[source].name}: {error}")


def _laid_out(table: TextTable) -> str:
    lines = [
        table.headings,
        *(
            [f"*{text}" if (at, c) in table.bold else text for c, text in enumerate(line)]
            for at, line in enumerate(table.lines)
        ),
    ]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    sides = "<" * table.text_columns + ">" * len(widths)
    rows = (
        "  ".join(f"{text:{side}{width}}" for text, side, width in zip(line, sides, widths, strict=False))
        for line in lines
    )
    return "\n".join(
        filter(None, [table.caption, *rows, wrapped(table.note.replace("is bold", "has a star"))])
    )


def _check_paths(options: Namespace) -> None:
    inputs = [path for path in tables_in(options.sources) if path.suffix.lower() != EXPERIMENT_SUFFIX]
    check_targets(inputs, [("--out", path) for path in options.out])
    for path in options.out:
        require_suffix("--out", path, (*RESULT_SUFFIXES, *REPORT_SUFFIXES, EXPERIMENT_SUFFIX))


def _planned(options: Namespace) -> tuple[Plan, dict[Trial, Outcome]]:
    """What is typed adds to a saved experiment."""
    entrants, paths = tuple(map(_entrant, options.method)), tables_in(options.sources)
    saved = [path for path in paths if path.suffix.lower() == EXPERIMENT_SUFFIX]
    if len(saved) > 1:
        raise InputError("Only one saved experiment can be taken up at a time.")
    plan, outcomes = load_experiment(saved[0]) if saved else (Plan(), {})
    plan = replace(
        plan, entrants=plan.entrants + entrants, same_members=plan.same_members or options.same_members
    )
    if not plan.entrants:
        raise InputError("Name at least one method, such as --method kmeans.")
    if options.repeats is not None:
        if not options.repeats:
            raise InputError("--repeats must be at least 1.")
        plan = replace(plan, repeats=options.repeats)
    if options.vary:
        key, typed = options.vary[0].lower(), filter(None, map(str.strip, options.vary[1].split(",")))
        plan = replace(plan, varied=key, values=plan.checked_values(key, typed))
    sources: list[Source] = list(plan.sources)
    for path in paths:
        if path not in saved:
            sources.append(open_source(path, [source.name for source in sources], options.known))
    return replace(plan, sources=tuple(sources)), outcomes


def _entrant(text: str) -> Entrant:
    name, _, typed = text.partition(":")
    method, settings = get_method(name.strip().lower()), {}
    for pair in filter(None, re.split(r",(?=\s*\w+\s*=)", typed)):  # a value may hold commas itself
        key, equals, value = map(str.strip, pair.partition("="))
        if not equals:
            raise InputError(f"Write a method's settings like kmeans:k=4,restarts=5, not {text!r}.")
        settings[key.lower()] = typed_setting(method.parameter(key.lower()), value)
    return checked_entrant(method.name, settings)
