"""The methods paragraph of a report, and its references."""

import re
from collections.abc import Iterator

from engine.analysis.assign import ASSIGNED
from engine.analysis.run import Run
from engine.declaration import Method, Parameter
from engine.methods import get_method
from engine.support.version import VERSION
from engine.support.wording import counted, listed

_SILHOUETTE_SOURCE = (
    "Rousseeuw (1987). Silhouettes: a graphical aid to the interpretation and validation of cluster analysis."
)
_ARI_SOURCE = "Hubert and Arabie (1985). Comparing partitions."
_AUTHORS_AND_YEAR = re.compile(r"((?:[A-Z][\w'-]+(?:, | and | ))*[A-Z][\w'-]+) \((\d{4})\)")
_MOST_SIZES = 12


def methods_paragraph(run: Run) -> str:
    """The data, method, settings, seed and outcome, in plain text that can go into a paper."""
    method = get_method(run.result.method)
    assigned = [note for note in run.result.notes if note.startswith(ASSIGNED)]
    settings = "; ".join(_settings(run, method))
    sentences = [
        run.dataset.description,
        *assigned,
        f"The {'original ' if assigned else ''}rows were clustered in Cluster Studio {VERSION} with the "
        f"method “{method.label}”{_short_citation(run)}.",
        f"The settings were: {settings}." if settings else "",
        run.result.verdict,
        _outcome(run),
        *_quality(run),
        run.scores.structure_warning,
    ]
    return " ".join(filter(None, sentences))


def references(run: Run) -> tuple[str, ...]:
    """The sources that the methods paragraph cites."""
    scores = (("silhouette", _SILHOUETTE_SOURCE), ("ari", _ARI_SOURCE))
    return (
        *_sources(run),
        *(source for key, source in scores if run.scores.values[key] is not None),
    )


def _sources(run: Run) -> Iterator[str]:
    """Sources stand between semicolons. "Authors (year) for Choice" is cited only if that was chosen."""
    method = get_method(run.result.method)
    settings = " ".join(_settings(run, method))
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
    return f"{value:.6g}" if isinstance(value, float) else parameter.choices.get(str(value), str(value))


def _outcome(run: Run) -> str:
    sizes, noise = run.profiles.sizes[run.profiles.sizes > 0], run.profiles.noise
    if not len(sizes):
        return "No cluster was found: every row is noise."
    if len(sizes) <= _MOST_SIZES:
        rows = listed([f"{size:,}" for size in sizes])
    else:
        rows = f"{sizes.min():,} to {sizes.max():,}" if sizes.min() < sizes.max() else f"{sizes[0]:,}"
    left = f", and left {counted(noise, 'row')} as noise" if noise else ""
    return f"This gave {counted(len(sizes), 'cluster')} of {rows} {'row' if rows == '1' else 'rows'}{left}."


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
