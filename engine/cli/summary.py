"""What `run` prints: one JSON object for programs, or a page for people."""

import json
import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from engine.analysis.run import Run
from engine.cli.execute import Outcome
from engine.cli.listing import setting_text, wrapped
from engine.cli.request import Request
from engine.methods import get_method
from engine.results import NOISE

_CLUSTERS_SHOWN = 30
_FEATURES_SHOWN = 30
_ALWAYS_SCORED = ("silhouette", "ari", "nmi")


def as_json(request: Request, outcome: Outcome, written_notes: Sequence[str]) -> str:
    run = outcome.run
    summary = {
        **_counts(run),
        "features": run.dataset.feature_names,
        "clusters": run.result.cluster_count,
        "method": run.result.method,
        "settings": _strict(run.result.settings),
        "scores": dict.fromkeys(_ALWAYS_SCORED) | _strict(run.scores.values),
        "statistics": _strict(run.result.statistics),
        "structure": run.structure.kind,
        "columns": {
            spec.name: {"type": spec.type, "role": spec.role, "reason": spec.reason}
            for spec in run.dataset.preparation.columns
        },
        "notes": _notes(outcome, written_notes),
        "assigned": None if outcome.assigned is None else _counts(outcome.assigned, run.result.cluster_count),
        "written": [str(path) for _, path in request.outputs],
    }
    return json.dumps(summary, allow_nan=False)


def as_text(request: Request, outcome: Outcome, written_notes: Sequence[str]) -> str:
    run = outcome.run
    dataset, result = run.dataset, run.result
    features = ", ".join(dataset.feature_names[:_FEATURES_SHOWN])
    if len(dataset.feature_names) > _FEATURES_SHOWN:
        features += f" and {len(dataset.feature_names) - _FEATURES_SHOWN:,} more"
    method = get_method(result.method)
    unremarkable = {each.name: each.default for each in method.parameters if each.advanced}
    settings = ", ".join(
        f"{key}={setting_text(value)}"
        for key, value in result.settings.items()
        if value is not None and (key == "seed" or value != unremarkable.get(key))
    )
    label_width = max((len(entry.label) for entry in run.scores.entries), default=0)
    sections = [
        [
            wrapped(_rows_used(run)),
            wrapped(dataset.table.assumed, "Read as:  "),
            wrapped(features, "Features: "),
            wrapped(f"{method.label} ({settings})" if settings else method.label, "Method:   "),
        ],
        ["Clusters", *_cluster_lines(run, described=True)],
        ["Scores", *(f"  {entry.label:{label_width}}  {entry.text}" for entry in run.scores.entries)],
        [_rows_used(outcome.assigned), *_cluster_lines(outcome.assigned)] if outcome.assigned else [],
        ["Notes", *(wrapped(note, "  - ") for note in _notes(outcome, written_notes))],
        ["Written", *(f"  {path}" for _, path in request.outputs)],
    ]
    return "\n\n".join("\n".join(filter(None, lines)) for lines in sections if len(lines) > 1)


def _counts(run: Run, cluster_count: int = 0) -> dict[str, Any]:
    noise, *sizes = np.bincount(run.result.labels - NOISE, minlength=cluster_count + 1).tolist()
    return {
        "rows": run.dataset.table.row_count,
        "rows_used": len(run.dataset.rows),
        "noise": noise,
        "sizes": sizes,
    }


def _rows_used(run: Run) -> str:
    table = run.dataset.table
    return f"{table.name}: {len(run.dataset.rows):,} of {table.row_count:,} rows used"


def _cluster_lines(run: Run, described: bool = False) -> list[str]:
    counts = _counts(run)
    shown = list(enumerate(counts["sizes"][:_CLUSTERS_SHOWN]))
    if counts["noise"]:
        shown.append((NOISE, counts["noise"]))
    name_width = max(len(run.cluster_name(label)) for label, _ in shown)
    size_width = len(f"{counts['rows_used']:,}")
    lines = []
    for label, size in shown:
        share = size / counts["rows_used"]
        lead = f"  {run.cluster_name(label):{name_width}}  {size:{size_width},}  {share:6.1%}"
        sentence = run.profiles.sentences[label] if described and label != NOISE else ""
        lines.append(wrapped(sentence, lead + "  ") or lead)
    if (hidden := len(counts["sizes"]) - _CLUSTERS_SHOWN) > 0:
        lines.insert(_CLUSTERS_SHOWN, f"  and {hidden:,} more")
    return lines


def _notes(outcome: Outcome, written_notes: Sequence[str]) -> list[str]:
    run, assigned = outcome.run, outcome.assigned
    notes: list[str] = [*outcome.recipe.notes_for(run.dataset.working), *run.notes]
    if assigned is not None:
        notes += [f"{assigned.dataset.table.name}: {note}" for note in _run_notes(assigned)]
    return [note for note in dict.fromkeys([*notes, *written_notes]) if note]


def _run_notes(run: Run) -> list[str]:
    return [*run.dataset.table.notes, *run.dataset.notes, *run.result.notes]


def _strict(values: Mapping[str, Any]) -> dict[str, Any]:
    """Plain values, with null for what JSON cannot hold."""
    plain = {key: value.item() if isinstance(value, np.generic) else value for key, value in values.items()}
    return {k: None if isinstance(v, float) and not math.isfinite(v) else v for k, v in plain.items()}
