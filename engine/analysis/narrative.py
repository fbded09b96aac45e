"""The methods paragraph of a report, and its references."""

import re
from collections.abc import Iterator

import numpy as np

from engine.analysis.conclusions import choices_made
from engine.analysis.own_values import description_for
from engine.analysis.run import Run
from engine.declaration import Method, Parameter
from engine.methods import get_method
from engine.results import Result
from engine.support.notes import as_notes
from engine.support.version import VERSION
from engine.support.wording import counted, listed

_SILHOUETTE_SOURCE = (
    "Rousseeuw, P. J. (1987). Silhouettes: a graphical aid to the interpretation and validation of cluster "
    "analysis. Journal of Computational and Applied Mathematics, 20, 53-65."
)
_ARI_SOURCE = "Hubert, L. and Arabie, P. (1985). Comparing partitions. Journal of Classification, 2, 193-218."
_STABILITY_SOURCE = (
    "Hennig, C. (2007). Cluster-wise assessment of cluster stability. Computational Statistics and Data "
    "Analysis, 52, 258-271."
)
_SURNAME, _INITIALS = r"[A-Z][\w'-]+", r"(?:,(?:[ -]\w\.)+)?"
_AUTHORS_AND_YEAR = re.compile(
    rf"(?:^|(?<=\. ))({_SURNAME}){_INITIALS}((?:(?:, | and ){_SURNAME}{_INITIALS})*) \((\d{{4}})\)"
)
_MOST_SIZES = 12
_ALTERED_IN_READING = {
    *("annotation_rows", "aggregate_rows", "limit_rows", "totals", "missing_codes", "read_as"),
    *(
        f"{kind}_cells"
        for kind in ("bound", "undetected", "likely_undetected", "zero", "likely_zero", "dash")
    ),
}


def methods_paragraph(run: Run) -> str:
    """The data, method, settings, seed, edits and outcome, in plain text that can go into a paper."""
    base, method = run.base, get_method(run.result.method)
    assigned = [note for note in as_notes(run.result.notes) if note.code == "assigned"]
    settings, account = "; ".join(_settings(base, method)), _account(run)
    sentences = [
        "The file's rows and columns were swapped." * base.dataset.source.options.transpose,
        *(note for note in base.dataset.source.notes if note.code in _ALTERED_IN_READING),
        description_for(base.dataset, base.result),
        *(note for note in run.notes if note.code == "gaps" and note not in run.dataset.notes),
        *assigned,
        f"The {'original ' if assigned else ''}rows were clustered in Cluster Studio {VERSION} with the "
        f"method “{method.label}”{'' if account else _short_citation(run)}.",
        account,
        f"The settings were: {settings}." if settings else "",
        *(choice for choice in choices_made(base.result) if choice not in account),
        _outcome(base.result, "This gave") if run.edits else "",
        *(note for note in as_notes(run.result.notes) if note.code == "edit"),
        _outcome(run.result, "That left" if run.edits else "This gave"),
        run.structure.sentence,
        *_quality(run),
    ]
    return " ".join(dict.fromkeys(filter(None, sentences)))


def references(run: Run) -> tuple[str, ...]:
    """The sources that the methods paragraph cites, by their first authors."""
    others = (
        (run.scores.values["silhouette"], _SILHOUETTE_SOURCE),
        (run.scores.values["ari"], _ARI_SOURCE),
        (run.findings.stability, _STABILITY_SOURCE),
    )
    return tuple(sorted([*_sources(run), *(source for used, source in others if used is not None)]))


def _account(run: Run) -> str:
    """Rows that were only assigned hold too little of the fit to tell how it went."""
    account = get_method(run.result.method).account
    return account(run.base.result) if account and run.result.settings and run.operation != "assign" else ""


def _sources(run: Run) -> list[str]:
    """The works of the method's citation; if it gives an account of the run, those that this names."""
    citation, account = get_method(run.result.method).citation, _account(run)
    openings = list(_AUTHORS_AND_YEAR.finditer(citation))
    ends = [*(opening.start() for opening in openings[1:]), None]
    works = [
        (opening[1], citation[opening.start() : end].strip())
        for opening, end in zip(openings, ends, strict=False)
    ]
    return [work for author, work in works if not account or author in account or len(works) == 1]


def _short_citation(run: Run) -> str:
    """For a method that gives no account of the run."""
    citation = get_method(run.result.method).citation
    works = (
        f"{found[1]}{' et al.' * bool(found[2])}, {found[3]}"
        for found in _AUTHORS_AND_YEAR.finditer(citation)
    )
    return f" ({'; '.join(works) or citation[0].lower() + citation[1:].rstrip('.')})"


def _settings(run: Run, method: Method) -> Iterator[str]:
    used = run.result.settings
    chooses = bool(choices_made(run.result))
    for parameter in method.parameters:
        value, given = used.get(parameter.name), run.given.get(parameter.name, parameter.default)
        if parameter.only_when and used.get(parameter.only_when[0]) not in parameter.only_when[1]:
            continue
        if given == parameter.default and chooses and parameter.name not in ("k", "seed"):
            continue  # its account of what it chose says more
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
    silhouette, own, ari, nmi = map(run.scores.entry, ("silhouette", "own_silhouette", "ari", "nmi"))
    if silhouette and silhouette.value is not None:
        noise = ", with noise left out" if run.profiles.noise else ""
        seen = f" on the features as prepared, and {own.text} in the view that was chosen" if own else ""
        yield f"The mean silhouette (Rousseeuw, 1987) was {silhouette.text}{noise}{seen}."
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
