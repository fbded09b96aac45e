"""Runs that do not take the columns as prepared, of which the usual account would be untrue."""

from collections.abc import Iterator

from engine.distances.space import Space
from engine.methods import get_method
from engine.prepare import notes as account
from engine.prepare.checks import HELD_BACK
from engine.prepare.dataset import Dataset
from engine.prepare.settings import Preparation
from engine.results import Result
from engine.support.notes import Note

_TAKERS = {
    "gower": "Gower's distance",
    "jaccard": "the Jaccard distance",
    "braycurtis": "the Bray-Curtis distance",
    "latent": "a latent class model",
}


def own_view(space: Space, result: Result) -> Space | None:
    """The rows as the method saw them, such as with logs of amounts; None if it took them as prepared."""
    seen = get_method(result.method).own_view if result.method else None
    if seen is None or result.settings.get("metric", "euclidean") != "euclidean":
        return None
    vectors = seen(result, space.vectors)
    return None if vectors is None else Space(vectors)


def description_for(dataset: Dataset, result: Result) -> str:
    """How the rows were prepared, as far as that reached the method."""
    if not _taker(dataset, result):
        return dataset.description
    return account.description(dataset.working, dataset.preparation, dataset.steps, None, dataset.omitted)


def notes_for(dataset: Dataset, result: Result) -> Iterator[Note]:
    if not (taker := _taker(dataset, result)):
        yield from dataset.notes
        return
    for note in dataset.notes:
        if note.code == "gaps" and (blank := note.values.get("blank")):
            yield note.reworded(f"{blank}. Gaps were passed over, not filled.")
        elif note.code == "wild":
            yield note.reworded(note.removesuffix(f" {HELD_BACK}"))
        elif note.code not in ("held", "logs", "no_logs"):
            yield note
    preparation = dataset.preparation
    chosen = ["logs"] * preparation.log_skewed
    chosen += ["scaling"] * (preparation.scale not in (Preparation.scale, "none"))
    if chosen and result.method != "auto":
        text = (
            f"The {' and '.join(chosen)} did not shape the clusters: {taker} takes the columns' own values."
        )
        yield Note(text, "not_scaled", "check")


def _taker(dataset: Dataset, result: Result) -> str:
    """Empty if the run took the prepared coordinates. Principal components leave no columns to take."""
    if dataset.steps.reduction is not None:
        return ""
    return _TAKERS.get(result.method) or _TAKERS.get(str(result.settings.get("metric")), "")
