"""What a run found, in the sentences that lead the Result card and the report."""

from collections.abc import Iterator

import numpy as np

from engine.analysis.categories import ShareProfile
from engine.analysis.column_profile import ALL, ColumnProfile
from engine.analysis.profiles import WIDE
from engine.analysis.run import Run
from engine.analysis.stability import STABLE
from engine.results import Result
from engine.support.notes import Note, as_notes
from engine.support.wording import counted, listed

HEADLINES = {
    "separated": "Clearly separate groups",
    "overlapping": "Groups that overlap",
    "none": "A useful division",
}
_WORTH_TELLING = 0.015
"""The share of a column's variation that the clusters explain."""
_LEVEL = 0.01
_MOST_LEADING = _MOST_OUTCOMES = 4
_NAMED_ROWS = 5


def choices_made(result: Result) -> tuple[Note, ...]:
    """What a method that chooses for itself chose, and why."""
    return tuple(note for note in as_notes(result.notes) if note.code == "auto_choice")


def remarks(run: Run) -> list[Note]:
    """Every note but the verdict: what needs a look, then the method's notes, then those on the table."""
    notes = (note for note in run.notes if note != run.structure.sentence)
    return sorted(notes, key=lambda note: (note.level != "check", note not in run.result.notes))


def outcome(run: Run) -> str:
    dataset, profiles = run.dataset, run.profiles
    used, total, clusters = len(dataset.rows), dataset.table.row_count, int(np.count_nonzero(profiles.sizes))
    rows = counted(used, "row") if used == total else f"{used:,} of the {total:,} rows"
    if not clusters:
        return f"No cluster was found among {rows}: every row is noise."
    verb = (
        "form" if clusters == 1 else "were assigned to" if run.operation == "assign" else "were divided into"
    )
    noise = f", with {profiles.noise:,} left as noise" * bool(profiles.noise)
    return f"{'The ' * (used == total)}{rows} {verb} {counted(clusters, 'cluster')}{noise}."


def findings(run: Run) -> Iterator[str]:
    """What the clusters differ in, how far they can be trusted, and which rows stand apart."""
    profiles = run.profiles
    first = profiles.features[: min(_MOST_LEADING, (len(profiles.features) - 1) * 2 // 3)]
    if leading := [profile.called for profile in first if profile.separation >= _WORTH_TELLING]:
        yield f"The clusters differ most in {listed(leading)}."
    yield from (_unused_finding(run, profile) for profile in telling_unused(run))
    alike = [profile.called for profile in profiles.unused if profile.separation < _WORTH_TELLING]
    if 0 < len(alike) <= _NAMED_ROWS and len(profiles.sizes) > 1:
        yield f"The clusters differ little in {listed(alike)}."
    if (stability := run.findings.stability) is not None and len(stability.jaccard) > 1:
        weak = [run.quoted_name(label) for label in np.flatnonzero(stability.jaccard < STABLE).tolist()]
        names = listed(weak) if len(weak) <= _NAMED_ROWS else counted(len(weak), "cluster")
        doubt = f"{names} {'does' if len(weak) == 1 else 'do'} not come back reliably"
        yield f"When the rows are resampled, {doubt if weak else 'every cluster comes back'}."
    if rows := unusual_rows(run):
        few = len(rows) <= _NAMED_ROWS
        names = listed([run.dataset.row_name(row) for row in rows]) if few else counted(len(rows), "row")
        yield f"{names} {'lies' if len(rows) == 1 else 'lie'} far from all others, and shaped no cluster."


def telling_unused(run: Run) -> Iterator[ColumnProfile]:
    """The few columns that did not form the clusters, yet clearly differ between them. Of thousands that
    were set aside, as in a table of genes, some would by chance: only categories are told of then."""
    offered = {spec.name for spec in run.dataset.preparation.columns if spec.role == "feature"}
    unused = tuple(profile for profile in run.profiles.unused if profile.name not in offered)
    if len(unused) >= WIDE:
        unused = tuple(profile for profile in unused if isinstance(profile, ShareProfile))
    for profile in unused[:_MOST_OUTCOMES]:
        if profile.separation >= _WORTH_TELLING and profile.difference and profile.difference.p < _LEVEL:
            yield profile


def unusual_rows(run: Run) -> list[int]:
    return [] if run.result.unusual is None else np.flatnonzero(run.result.unusual).tolist()


def stability_text(run: Run, label: int) -> str:
    """Empty until the run has been resampled."""
    if (stability := run.findings.stability) is None or np.isnan(value := float(stability.jaccard[label])):
        return ""
    return f"Stability {value:.2f}{', which is low' * (value < STABLE)}"


def _unused_finding(run: Run, profile: ColumnProfile) -> str:
    assert profile.difference is not None
    what = f"“{profile.statistic}”" if isinstance(profile, ShareProfile) else f"its {profile.statistic}"
    low, high = (
        f"{profile.text(profile.figures[at])} in {run.quoted_name(int(at))}"
        for at in (np.nanargmin(profile.figures[:ALL]), np.nanargmax(profile.figures[:ALL]))
    )
    overall = f"{profile.text(profile.figures[ALL])} overall; {profile.difference.words}"
    return f"{profile.titled} was not used, yet differs: {what} runs from {low} to {high} ({overall})."
