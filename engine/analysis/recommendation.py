"""Reading the curves of a sweep."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from engine.measures.geometry import Geometry
from engine.support.wording import listed, score_text

_STABLE = 0.8
_NEIGHBOURS = 10
_MOST_CUT_LINKS = 0.001
_LEAST_SHARE = 0.02
_LEAST_MISPLACED = 0.05


@dataclass(frozen=True, eq=False)
class Curve:
    label: str
    values: tuple[float | None, ...]
    """One for each k of the sweep; None where it is not defined."""
    reading: str
    """One line on how to read it."""
    best: int | None
    """The k that this curve favours."""


def best_k(ks: Sequence[int], values: Sequence[float | None], direction: int) -> int | None:
    """Of equally good values, the last: a finer partition that is as good says more."""
    defined = [(direction * value, k) for k, value in zip(ks, values, strict=True) if value is not None]
    return max(defined)[1] if defined else None


def shaped_k(ks: Sequence[int], geometries: Sequence[Geometry]) -> int | None:
    """The largest k that cuts only through gaps, if its clusters are shapes that the indexes misjudge.

    Such shapes, like rings, have many rows that lie nearer to another cluster's centre than to their own.
    """
    usable = [
        (k, each)
        for k, each in zip(ks, geometries, strict=True)
        if each.divided
        and not each.noise
        and each.sizes.min() > max(_NEIGHBOURS, _LEAST_SHARE * each.row_count)
    ]
    shaped = {k for k, each in usable if (each.centre_silhouettes < 0).mean() > _LEAST_MISPLACED}
    if not shaped:
        return None
    links = usable[0][1].space.neighbours(_NEIGHBOURS + 1)[0]
    clean = [
        k for k, each in usable if (each.labels[links] != each.labels[:, None]).mean() <= _MOST_CUT_LINKS
    ]
    return clean[-1] if clean and clean[-1] in shaped else None


def recommend(ks: Sequence[int], curves: Mapping[str, Curve], shaped: int | None = None) -> tuple[int, str]:
    """One k, and the reason for it. `shaped` is the answer of `shaped_k`."""
    stable = [value is not None and value >= _STABLE for value in curves["stability"].values]
    silhouette = curves["silhouette"]
    among_stable = [value if kept else None for value, kept in zip(silhouette.values, stable, strict=True)]
    if "bic" in curves and (k := curves["bic"].best):
        decider, why = "bic", "has the lowest BIC, which weighs the fit of a mixture against its size"
    elif (k := shaped) and stable[ks.index(k)]:
        decider = ""
        why = (
            "is the largest k that cuts only through gaps. The clusters are not round, so the indexes mislead"
        )
    elif k := best_k(ks, among_stable, 1) or silhouette.best:
        among = "" if k == silhouette.best else " of those that are stable"
        value = score_text(silhouette.values[ks.index(k)])
        decider, why = "silhouette", f"has the highest silhouette ({value}){among}"
    else:
        return ks[0], "No k in this range divides the rows, so the smallest is given."
    sentences = [f"k = {k:,} {why}."]
    if (stability := curves["stability"].values[ks.index(k)]) is not None:
        verdict = "come back" if stability >= _STABLE else "change, though,"
        sentences.append(
            f"Its clusters {verdict} when rows are left out (stability {score_text(stability)})."
        )
    others = [curve for key, curve in curves.items() if key not in (decider, "stability") and curve.best]
    if agreeing := [curve.label for curve in others if curve.best == k]:
        sentences.append(f"{listed(agreeing)} {'agrees' if len(agreeing) == 1 else 'agree'}.")
    if differing := [f"{curve.label} favours {curve.best:,}" for curve in others if curve.best != k]:
        sentences.append(f"{listed(differing)}.")
    return k, " ".join(sentences)
