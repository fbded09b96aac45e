"""The tables that set runs against each other."""

from engine.analysis.run import Run
from engine.methods import get_method
from engine.prepare.settings import MISSING_RULES, SCALES
from engine.support.wording import score_text
from gui.scene.grid import Grid
from gui.scene.pairing import Pairing
from gui.scene.run_grids import cross_grid

_SCORES = {"silhouette": "Silhouette", "davies_bouldin": "Davies-Bouldin", "ari": "ARI with known group"}


def run_name(run: Run, runs: tuple[Run, ...]) -> str:
    name = run.method_label + ", edited" * bool(run.edits)
    return f"{runs.index(run) + 1}. {name}" if run in runs else name


def settings_text(run: Run) -> str:
    """The main settings and any other that the user changed, then the preparation."""
    parts = []
    for parameter in get_method(run.result.method).parameters:
        value = run.result.settings.get(parameter.name)
        if value is not None and (not parameter.advanced or parameter.name in run.given):
            text = f"{value:.6g}" if isinstance(value, float) else parameter.choices.get(value, value)
            parts.append(f"{parameter.label}: {text}")
    steps = run.dataset.preparation
    parts += [f"Features: {len(run.dataset.feature_names):,}", f"Scaling: {SCALES[steps.scale]}"]
    return "; ".join([*parts, f"Missing values: {MISSING_RULES[steps.missing]}"])


def score_of(run: Run, key: str, current: Run | None) -> str:
    """A silhouette that cannot be set against that of `current` is in brackets."""
    if (entry := run.scores.entry(key)) is None:
        return ""
    is_apart = key == "silhouette" and entry.value is not None and _is_apart(run, current)
    return f"({entry.text})" if is_apart else entry.text


def bracket_note(runs: tuple[Run, ...], current: Run | None) -> str:
    return "In brackets: by another distance, so not comparable." * any(
        _is_apart(run, current) for run in runs
    )


def _is_apart(run: Run, current: Run | None) -> bool:
    return current is not None and run.distance != current.distance


def all_runs_grid(runs: tuple[Run, ...], current: Run | None) -> Grid:
    keys = [key for key in _SCORES if any(run.scores.entry(key) for run in runs)]

    def cell(line: int, column: int) -> str:
        run = runs[line]
        if column == 0:
            return run_name(run, runs)
        if column < 3:  # the result counts its clusters anew each time, which takes long on a large table
            return f"{(len(run.profiles.sizes), run.profiles.noise)[column - 1]:,}"
        return score_of(run, keys[column - 3], current) if column - 3 < len(keys) else settings_text(run)

    headings = ["Run", "k", "Noise", *(_SCORES[key] for key in keys), "Settings"]
    marked = runs.index(current) if current in runs else None
    return Grid(headings, len(runs), cell, (0, len(headings) - 1), bracket_note(runs, current), marked)


def moves_grid(pairing: Pairing) -> Grid | None:
    table = pairing.comparison.cross_table
    if table is None:
        return None
    lines, columns = (
        table.line_names(pairing.run.cluster_name),
        table.column_names(pairing.other.cluster_name),
    )
    return cross_grid("This ↓  Other →", table, lines, columns)


def agreement_grid(pairing: Pairing, runs: tuple[Run, ...]) -> Grid | None:
    """Of two runs, it would only repeat the sentence about the rows that moved."""
    names = [run_name(run, runs) for run in pairing.latest_runs]
    if len(names) < 3:
        return None

    def cell(line: int, column: int) -> str:
        value = float(pairing.agreement[line, column - 1])
        return score_text(value if value == value else None) if column else names[line]

    headings = ["Run", *(name.partition(".")[0] for name in names)]
    return Grid(headings, len(names), cell, note="Adjusted Rand index: 1 is the same partition, 0 is chance.")
