"""An experiment's results as tables: of every run, of one score, and of the pairs of methods."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl

from engine.analysis.experiments.plan import Cell, Plan, Trial, value_text
from engine.analysis.experiments.significance import p_text, pairs, pairs_sentence, ranking
from engine.analysis.experiments.summary import Summary
from engine.analysis.experiments.trials import SCORES, Outcome
from engine.support.wording import NOT_DEFINED, counted

_LATEX = {
    **{sign: "\\" + sign for sign in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",  # after a line break these two would be read as options
    "*": "{*}",
    "±": r"$\pm$",
}


@dataclass(frozen=True)
class TextTable:
    caption: str
    headings: list[str]
    lines: list[list[str]]
    bold: frozenset[tuple[int, int]] = frozenset()
    """Lines and columns."""
    note: str = ""
    text_columns: int = 1
    """The first ones. The rest hold numbers."""

    def as_latex(self) -> str:
        def line(texts: list[str], number: int) -> str:
            cells = (
                rf"\textbf{{{_latex(t)}}}" if (number, at) in self.bold else _latex(t)
                for at, t in enumerate(texts)
            )
            return " & ".join(cells) + r" \\"

        sides = "l" * self.text_columns + "r" * (len(self.headings) - self.text_columns)
        rows = [line(self.headings, -1), r"\hline", *(line(texts, at) for at, texts in enumerate(self.lines))]
        caption = _latex(f"{self.caption}. {self.note}".strip())
        return "\n".join(
            [
                *(
                    r"\begin{table}",
                    r"\centering",
                    rf"\caption{{{caption}}}",
                    rf"\begin{{tabular}}{{{sides}}}",
                ),
                *(r"\hline", *rows, r"\hline", r"\end{tabular}", r"\end{table}", ""),
            ]
        )


def score_table(summary: Summary, value: int) -> TextTable:
    """Data sets by methods. Column 1 + i is method i, and any columns of members come after them all."""
    plan = summary.plan
    labels = [entrant.label for entrant in plan.entrants]
    lines = [
        [source.name, *(_cell(summary, (value, at, method)) for method in range(len(labels)))]
        for at, source in enumerate(plan.sources)
    ]
    if ranked := ranking(summary.complete(value)):
        lines.append(["Mean rank", *(f"{rank:.2f}" for rank in ranked.ranks)])
    notes = ["The best for each data set is bold." * (len(labels) > 1)]
    if ranked and ranked.sets < len(plan.sources):
        notes.append(f"Ranks use the {counted(ranked.sets, 'data set')} on which every method has a score.")
    best = frozenset((int(at), int(method) + 1) for at, method in np.argwhere(summary.best[value]))
    caption = f"{SCORES[summary.score]}: mean ± standard deviation over {counted(plan.repeats, 'repeat')}"
    return TextTable(
        caption + at_value(plan, value),
        ["Data set", *labels],
        lines,
        best if len(labels) > 1 else frozenset(),
        " ".join(filter(None, notes)),
    )


def members_table(summary: Summary, value: int) -> TextTable | None:
    plan, columns = summary.plan, (summary.mean, summary.members_mean, summary.members_best)
    lines = [
        [
            plan.sources[at].name,
            plan.entrants[method].label,
            *(f"{c[value, at, method]:z.3f}" for c in columns),
        ]
        for at, method in np.argwhere(~np.isnan(summary.members_mean[value]))
    ]
    caption = f"{SCORES[summary.score]} of each ensemble beside its members{at_value(plan, value)}"
    headings = ["Data set", "Ensemble", "Consensus", "Members' mean", "Best member"]
    note = "The best member is picked by looking at the known groups, which no method can do."
    return TextTable(caption, headings, lines, note=note, text_columns=2) if lines else None


def pairs_table(summary: Summary, value: int) -> TextTable | None:
    labels, merits = [entrant.label for entrant in summary.plan.entrants], summary.complete(value)
    lines = [
        [
            labels[p.first],
            labels[p.second],
            *map(str, (p.wins, p.ties, p.losses)),
            p_text(p.p),
            p_text(p.holm_p),
        ]
        for p in pairs(merits)
    ]
    caption = f"{SCORES[summary.score]}, pair by pair{at_value(summary.plan, value)}"
    headings = ["Method", "Against", "Wins", "Ties", "Losses", "p", "Holm's p"]
    note = pairs_sentence(len(merits), len(lines))
    return TextTable(caption, headings, lines, note=note, text_columns=2) if lines else None


def at_value(plan: Plan, value: int) -> str:
    return f", at {plan.varied} = {value_text(plan.steps[value])}" if plan.varied and plan.values else ""


def run_records(plan: Plan, outcomes: Mapping[Trial, Outcome]) -> list[dict[str, object]]:
    return [
        {
            "data": cell.trial.data,
            "method": cell.trial.method,
            "settings": cell.trial.settings,
            "varied": {plan.varied: plan.steps[cell.value]} if plan.varied else {},
            "seed": cell.trial.seed,
            **vars(outcome),
            "error": outcome.error or None,
        }
        for cell, outcome in _finished(plan, outcomes)
    ]


def runs_frame(plan: Plan, outcomes: Mapping[Trial, Outcome]) -> pl.DataFrame:
    done = _finished(plan, outcomes)
    labels = [entrant.label for entrant in plan.entrants]
    columns = [
        pl.Series("data", [cell.trial.data for cell, _ in done], pl.String),
        pl.Series("method", [cell.trial.method for cell, _ in done], pl.String),
        pl.Series("label", [labels[cell.entrant] for cell, _ in done], pl.String),
        pl.Series(f"varied_{plan.varied}", [plan.steps[cell.value] for cell, _ in done], strict=False),
        pl.Series("seed", [cell.trial.seed for cell, _ in done], pl.Int64),
        pl.Series("k", [outcome.k for _, outcome in done], pl.Int64),
        *(pl.Series(key, [outcome.score(key) for _, outcome in done], pl.Float64) for key in SCORES),
    ]
    for part in ("members_mean", "members_best"):
        keys = dict.fromkeys(key for _, outcome in done for key in getattr(outcome, part))
        columns += [pl.Series(f"{part}_{key}", [getattr(o, part).get(key) for _, o in done]) for key in keys]
    frame = pl.DataFrame([*columns, pl.Series("error", [o.error or None for _, o in done], pl.String)])
    return frame if plan.varied else frame.drop("varied_")


def _finished(plan: Plan, outcomes: Mapping[Trial, Outcome]) -> list[tuple[Cell, Outcome]]:
    """By data set, method, varied value and seed."""
    cells = sorted(plan.cells, key=lambda cell: (cell.source, cell.entrant, cell.value))
    return [(cell, outcomes[cell.trial]) for cell in cells if cell.trial in outcomes]


def _cell(summary: Summary, place: tuple[int, int, int]) -> str:
    mean, deviation, failed = summary.mean[place], summary.deviation[place], summary.failed[place]
    if np.isnan(mean):
        return "failed" if failed else NOT_DEFINED if summary.done[place] else ""
    text = f"{mean:z.3f}" + ("" if np.isnan(deviation) else f" ± {deviation:.3f}")
    return f"{text} ({failed} failed)" if failed else text


def _latex(text: str) -> str:
    return re.sub(".", lambda found: _LATEX.get(found[0], found[0]), " ".join(text.split()))
