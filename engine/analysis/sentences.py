"""One plain sentence for each cluster."""

import math
from collections.abc import Sequence

import numpy as np

from engine.analysis.categories import CategoryShares
from engine.analysis.features import FeatureSummary
from engine.jobs import check_cancelled
from engine.support.arrays import Ints
from engine.support.wording import number_text, percent_text

_TRAITS = 2
_NOTABLE = 0.25
"""Standard deviations from the overall mean."""
_LEAST_SHARE = 0.25


def cluster_sentences(
    names: Sequence[str],
    summary: FeatureSummary,
    categories: Sequence[CategoryShares],
    sizes: Ints,
    noise: int,
) -> tuple[str, ...]:
    if len(sizes) == 1 and not noise:
        return ("Holds every row.",)
    strengths = np.abs(summary.z_scores)
    strongest = np.argsort(-strengths, axis=1, kind="stable")[:, :_TRAITS]
    features = [column for column in categories if column.is_feature]
    sentences = []
    for cluster, size in enumerate(sizes):
        check_cancelled()
        traits = [
            (strengths[cluster, feature], _number_trait(names[feature], summary, cluster, feature))
            for feature in strongest[cluster].tolist()
            if strengths[cluster, feature] >= _NOTABLE
        ]
        for column in features:
            if size and (trait := _category_trait(column.name, *column.telling[cluster])):
                traits.append(trait)
        traits.sort(key=lambda trait: -trait[0])
        text = " and ".join(words for _, words in traits[:_TRAITS]) or "near the average on every feature"
        sentences.append(f"{text[0].upper()}{text[1:]}." if size else "Holds no rows.")
    return tuple(sentences)


def _number_trait(name: str, summary: FeatureSummary, cluster: int, feature: int) -> str:
    mean, overall = float(summary.means[cluster, feature]), float(summary.overall_means[feature])
    step = float(summary.overall_spreads[feature]) / 10
    level = "high" if mean > overall else "low"
    return f"{level} {name} ({number_text(mean, step)} against {number_text(overall, step)} overall)"


def _category_trait(name: str, category: str, share: float, overall: float) -> tuple[float, str] | None:
    """Its strength is the z-score of the category's yes-or-no column."""
    strength = (share - overall) / math.sqrt(overall * (1 - overall)) if overall < 1 else 0
    if strength < _NOTABLE or share < _LEAST_SHARE:
        return None
    how_often = "always" if share == 1 else "mostly" if share > 0.5 else "often"
    shares = f"{percent_text(share)} against {percent_text(overall)} overall"
    return strength, f"{how_often} {name} “{category}” ({shares})"
