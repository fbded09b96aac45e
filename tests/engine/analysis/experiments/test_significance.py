import numpy as np
import pytest
from scipy import stats

from engine.analysis.experiments.significance import pairs, pairs_sentence, ranking
from engine.analysis.experiments.tables import TextTable


def merits(sets, methods, seed=0):
    return np.random.default_rng(seed).normal(size=(sets, methods)) + np.linspace(2, 0, methods)


def test_ranks_and_friedman_equal_the_textbook_formula():
    table = merits(14, 4)
    ranks = (np.argsort(np.argsort(-table)) + 1).mean(axis=0)
    statistic = 12 * 14 / (4 * 5) * ((ranks**2).sum() - 4 * 25 / 4)
    found = ranking(table)
    np.testing.assert_allclose(found.ranks, ranks)
    assert found.friedman_p == pytest.approx(stats.chi2.sf(statistic, 3))
    assert found.critical_difference == pytest.approx(1.25, abs=0.005)  # Demšar's example


@pytest.mark.parametrize("seed", range(5))
def test_a_bar_joins_exactly_those_within_the_critical_difference(seed):
    found = ranking(merits(30, 6, seed))
    assert found.differ
    for low in found.ranks:
        for high in found.ranks[found.ranks > low]:
            joined = any(start <= low and high <= end for start, end in found.alike)
            assert joined == (high - low < found.critical_difference)


def test_holm_and_the_wins():
    table = merits(8, 3)
    table[0, 1] = table[0, 0]
    found = pairs(table)
    raw = [stats.wilcoxon(table[:, pair.first], table[:, pair.second]).pvalue for pair in found]
    low, middle, high = sorted(raw)
    expected = np.minimum(1, [3 * low, max(3 * low, 2 * middle), max(3 * low, 2 * middle, high)])
    np.testing.assert_allclose(sorted(pair.holm_p for pair in found), expected)
    wins = int((table[:, 0] > table[:, 1]).sum())
    assert (found[0].wins, found[0].ties, found[0].losses) == (wins, 1, 7 - wins)


@pytest.mark.parametrize(
    "gaps", [[1, 2, -3, 4, 5, 6], [0, 0, 1, -2, 3, 4], [0, 1, 1, -1, 2, 2], [1, -1], [0, *range(-3, 12)]]
)
def test_wilcoxons_p_is_scipys_with_any_ties(gaps):
    table = np.column_stack([gaps, np.zeros(len(gaps))])
    assert pairs(table)[0].p == pytest.approx(stats.wilcoxon(gaps).pvalue)


def test_too_few_data_sets_and_all_ties():
    assert "too few data sets" in ranking(merits(2, 5)).sentence
    assert "takes 6" in pairs_sentence(5, 1) and "too few" not in pairs_sentence(6, 1)
    assert ranking(np.ones((4, 3))).friedman_p == 1 and pairs(np.ones((4, 2)))[0].holm_p == 1


def test_latex_keeps_names_as_text():
    latex = TextTable("A", ["50% & $x_1$"], [[r"[a] \input{b} #~^"]], frozenset({(0, 0)})).as_latex()
    assert r"50\% \& \$x\_1\$ \\" in latex
    assert r"\textbf{{[}a] \textbackslash{}input\{b\} \#\textasciitilde{}\textasciicircum{}}" in latex
