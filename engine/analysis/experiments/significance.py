"""Whether methods differ over several data sets, after Demšar (2006), JMLR 7, 1-30. The tests are SciPy's."""

import math
from dataclasses import dataclass
from functools import cache
from itertools import combinations

import numpy as np

from engine.support.arrays import Floats
from engine.support.wording import counted

LEVEL = 0.05
_FEW_SETS = 10
"""Up to here Friedman's test is weak, and its chi-square is only a rough guide."""
_PERMUTED_SETS = 13
"""Up to here SciPy's Wilcoxon test is exact even with ties."""


@dataclass(frozen=True)
class Pair:
    first: int
    second: int
    wins: int
    ties: int
    losses: int
    p: float
    """Of Wilcoxon's signed-rank test, two-sided."""
    holm_p: float


@dataclass(frozen=True, eq=False)
class Ranking:
    sets: int
    ranks: Floats
    """Each method's mean rank; 1 is best."""
    friedman_p: float | None
    """None for fewer than three methods or two data sets."""
    critical_difference: float
    """Nemenyi's."""

    @property
    def differ(self) -> bool:
        return self.friedman_p is not None and self.friedman_p < LEVEL

    @property
    def alike(self) -> list[tuple[float, float]]:
        """The longest stretches of rank within which no two methods are shown to differ."""
        ranks, reach = np.sort(self.ranks), self.critical_difference if self.differ else math.inf
        ends = np.searchsorted(ranks, ranks + reach) - 1
        starts = [at for at, end in enumerate(ends) if end > at and (at == 0 or end > ends[at - 1])]
        return [(float(ranks[at]), float(ranks[ends[at]])) for at in starts]

    @property
    def sentence(self) -> str:
        if self.friedman_p is None:
            return "Friedman's test needs at least three methods and two data sets."
        test = f"Friedman's test on {counted(self.sets, 'data set')} ({p_text(self.friedman_p, 'p ')})"
        if not self.differ:
            text = f"{test} does not show that the methods differ."
        else:
            text = (
                f"{test} shows that the methods differ. A bar joins those whose mean ranks are within "
                f"{self.critical_difference:.2f} (Nemenyi, 5%)."
            )
        if self.critical_difference >= len(self.ranks) - 1 or not (self.differ or self.sets > _FEW_SETS):
            text += " There are too few data sets to tell these methods apart."
        return text


def ranking(merits: Floats) -> Ranking | None:
    """`merits` is data sets x methods, with higher better."""
    from scipy import stats

    sets, methods = merits.shape
    if not sets or methods < 2:
        return None
    p = None
    if methods > 2 and sets > 1:
        all_tied = (merits == merits[:, :1]).all()
        p = 1.0 if all_tied else float(stats.friedmanchisquare(*merits.T).pvalue)
    difference = _studentized_range(methods) * math.sqrt(methods * (methods + 1) / (12 * sets))
    return Ranking(sets, stats.rankdata(-merits, axis=1).mean(axis=0), p, difference)


def pairs(merits: Floats) -> list[Pair]:
    both = list(combinations(range(merits.shape[1]), 2)) if len(merits) else []
    gaps = [merits[:, first] - merits[:, second] for first, second in both]
    raw = np.array([_wilcoxon_p(gap) for gap in gaps])
    order, holm = np.argsort(raw), np.empty(len(raw))
    holm[order] = np.minimum(1, np.maximum.accumulate(raw[order] * np.arange(len(raw), 0, -1)))
    return [
        Pair(*pair, int((gap > 0).sum()), int((gap == 0).sum()), int((gap < 0).sum()), float(p), float(held))
        for pair, gap, p, held in zip(both, gaps, raw, holm, strict=True)
    ]


def _wilcoxon_p(gaps: Floats) -> float:
    """On few gaps with ties SciPy ranks every choice of signs anew, which takes seconds for each pair."""
    from scipy import stats

    if len(untied := gaps[gaps != 0]) < 2:
        return 1.0
    if len(gaps) > _PERMUTED_SETS:
        return float(stats.wilcoxon(gaps).pvalue)
    if len(np.unique(np.abs(untied))) == len(untied):
        return float(stats.wilcoxon(untied).pvalue)
    signed_ranks = np.sign(untied) * stats.rankdata(np.abs(untied))
    return float(
        stats.permutation_test((signed_ranks,), np.sum, permutation_type="samples", vectorized=True).pvalue
    )


def pairs_sentence(sets: int, pair_count: int) -> str:
    """Even a method that wins every time has a two-sided p of 2 / 2^sets, before the correction."""
    text = "Wilcoxon's signed-rank test on the data sets' means, with Holm's correction."
    if sets < (needed := math.floor(math.log2(2 * max(pair_count, 1) / LEVEL)) + 1):
        text += f" There are too few data sets to tell: it takes {needed} for any pair to differ at 5%."
    return text


def p_text(p: float, name: str = "") -> str:
    return f"{name}< 0.001" if p < 0.001 else f"{name and name + '= '}{p:.3f}"


@cache
def _studentized_range(methods: int) -> float:
    from scipy import stats

    return float(stats.studentized_range.ppf(1 - LEVEL, methods, np.inf))
