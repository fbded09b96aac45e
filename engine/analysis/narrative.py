"""The methods paragraph of a report, and its references."""

import re
from collections.abc import Iterator

import numpy as np

from engine.analysis.conclusions import choices_made
from engine.analysis.run import Run
from engine.declaration import Method, Parameter
from engine.methods import get_method
from engine.results import Result
from engine.support.notes import as_notes
from engine.support.version import VERSION
from engine.support.wording import counted, listed

_SILHOUETTE_SOURCE = (
    "Rousseeuw (1987). Silhouettes: a graphical aid to the interpretation and validation of cluster analysis."
)
_ARI_SOURCE = "Hubert and Arabie (1985). Comparing partitions."
_STABILITY_SOURCE = "Hennig (2007). Cluster-wise assessment of cluster stability."
_AUTHORS_AND_YEAR = re.compile(r"((?:[A-Z][\w'-]+(?:, | and | ))*[A-Z][\w'-]+) \((\d{4})\)")
_MOST_SIZES = 12


def methods_paragraph(run: Run) -> str:
    """The data, method, settings, seed, edits and outcome, in plain text that can go into a paper."""
    base, method = run.base, get_method(run.result.method)
    assigned = [note for note in as_notes(run.result.notes) if note.code == "assigned"]
    settings, account = "; ".join(_settings(base, method)), _account(run)
    sentences = [
        base.dataset.description,
        *assigned,
        f"The {'original ' if assigned else ''}rows were clustered in Cluster Studio {VERSION} with the "
        f"method “{method.label}”{'' if account else _short_citation(run)}.",
        account,
        f"The settings were: {settings}." if settings else "",
        *choices_made(base.result),
        _outcome(base.result, "This gave") if run.edits else "",
        *(note for note in as_notes(run.result.notes) if note.code == "edit"),
        _outcome(run.result, "That left" if run.edits else "This gave"),
        run.structure.sentence,
        *_quality(run),
    ]
    return " ".join(dict.fromkeys(filter(None, sentences)))


def references(run: Run) -> tuple[str, ...]:
    """The sources that the methods paragraph cites."""
    others = (
        (run.scores.values["silhouette"], _SILHOUETTE_SOURCE),
        (run.scores.values["ari"], _ARI_SOURCE),
        (run.findings.stability, _STABILITY_SOURCE),
    )
    return (*_sources(run), *(source for used, source in others if used is not None))


def _account(run: Run) -> str:
    """Rows that were only assigned hold too little of the fit to tell how it went."""
    account = get_method(run.result.method).account
    return account(run.base.result) if account and run.result.settings and run.operation != "assign" else ""


def _sources(run: Run) -> Iterator[str]:
    """Sources stand between semicolons. "Authors (year) for Choice" is cited only if that was chosen."""
    method = get_method(run.result.method)
    settings = " ".join(_settings(run.base, method))
    for source in method.citation.split("; "):
        work, _, purpose = source.rstrip(".").partition(") for ")
        choice = purpose.split(" ")[0]
        if work and (not choice[:1].isupper() or choice in settings):
            yield f"{work})." if purpose else f"{work}."


def _short_citation(run: Run) -> str:
    """A method that only follows a paper keeps its "after", so that it is not put down to the authors."""
    names = []
    for source in _sources(run):
        opening, *followed = re.split(r"\b[Aa]fter ", source, maxsplit=1)
        work = followed[0] if followed else opening
        found = "; ".join(f"{authors}, {year}" for authors, year in _AUTHORS_AND_YEAR.findall(work))
        names.append(("after " if followed else "") + (found or work.rstrip(".")))
    return f" ({'; '.join(names)})" if names else ""


def _settings(run: Run, method: Method) -> Iterator[str]:
    used = run.result.settings
    for parameter in method.parameters:
        value, given = used.get(parameter.name), run.given.get(parameter.name, parameter.default)
        if parameter.only_when and used.get(parameter.only_when[0]) not in parameter.only_when[1]:
            continue
        if value == parameter.default and any(parameter.name in c.settings for c in run.result.candidates):
            continue  # it only picks a runner-up
        if parameter.kind == "partitions" and isinstance(given, list | tuple) and given:
            yield f"{parameter.label} = {listed([str(name) for name in given])}"
        elif value is not None:
            chosen = ", chosen automatically" if parameter.unset and parameter.checked(given) is None else ""
            yield f"{parameter.label} = {_value_text(parameter, value)}{chosen}"


def _value_text(parameter: Parameter, value: object) -> str:
    if parameter.kind == "flag":
        return "yes" if value else "no"
    if parameter.kind == "choices":
        return listed([parameter.choices.get(each, each) for each in str(value).split(",")])
    return f"{value:.6g}" if isinstance(value, float) else parameter.choices.get(str(value), str(value))


def _outcome(result: Result, opening: str) -> str:
    counts = np.bincount(result.labels + 1)
    sizes, noise = counts[1:][counts[1:] > 0], int(counts[0])
    if not len(sizes):
        return "No cluster was found: every row is noise."
    if len(sizes) <= _MOST_SIZES:
        rows = listed([f"{size:,}" for size in sizes])
    else:
        rows = f"{sizes.min():,} to {sizes.max():,}" if sizes.min() < sizes.max() else f"{sizes[0]:,}"
    left = f", and left {counted(noise, 'row')} as noise" if noise else ""
    return f"{opening} {counted(len(sizes), 'cluster')} of {rows} {'row' if rows == '1' else 'rows'}{left}."


def _quality(run: Run) -> Iterator[str]:
    silhouette, ari, nmi = map(run.scores.entry, ("silhouette", "ari", "nmi"))
    if silhouette and silhouette.value is not None:
        noise = ", with noise left out" if run.profiles.noise else ""
        yield f"The mean silhouette (Rousseeuw, 1987) was {silhouette.text}{noise}."
    if ari and nmi and ari.value is not None:
        yield (
            f"Against the known group, the adjusted Rand index (Hubert and Arabie, 1985) was {ari.text} and "
            f"the normalised mutual information was {nmi.text}."
        )
    if (stability := run.findings.stability) is not None and np.isfinite(stability.jaccard).any():
        yield (
            f"In {stability.resamples} bootstrap resamples, the clusters' mean Jaccard indexes "
            f"(Hennig, 2007) ran from {np.nanmin(stability.jaccard):.2f} to "
            f"{np.nanmax(stability.jaccard):.2f}."
        )
