"""The report's table of columns, in which those that are treated alike share a line."""

from collections import defaultdict

from engine.analysis.run import Run
from engine.prepare.settings import ROLES, TYPES
from engine.support.wording import listed, some_of
from gui.scene.grid import Grid, grid_of

_MOST_NAMED = 40


def role_grid(run: Run) -> Grid:
    """A column with a label, such as its question, has a line of its own."""
    preparation, kept = run.dataset.preparation, set(run.dataset.feature_names)
    alike = defaultdict[tuple[str, ...], list[tuple[str, int]]](list)
    for column, spec in zip(run.dataset.table.columns, preparation.columns, strict=True):
        role, reason = ROLES[spec.role], spec.reason
        if spec.role == "feature" and preparation.most_variable and column.name not in kept:
            role, reason = ROLES["ignored"], "It is not among the most variable."
        elif spec.role == "feature" and spec.weight != 1:
            role += f", weight {spec.weight:g}"
        label = f": {column.label}" * (column.label not in ("", column.name))
        alike[TYPES[spec.type], role, reason, label].append((column.name + label, column.missing))
    lines = []
    for (kind, role, reason, _), members in alike.items():
        names, gaps = zip(*members, strict=True)
        named = some_of(names) if len(names) > _MOST_NAMED else listed(names)
        lines.append([named, kind, role, f"{sum(gaps):,}", reason])
    return grid_of(["Columns", "Type", "Role", "Missing", "Reason for each"], lines, 1, 2, 4)
