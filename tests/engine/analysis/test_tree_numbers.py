import numpy as np
import pytest
from scipy.cluster.hierarchy import cophenet
from scipy.spatial.distance import pdist, squareform

from engine.analysis.tree_numbers import cophenetic, merge_frame, newick
from tests.engine.runs import clustered_run, dataset_of


@pytest.fixture
def named_run():
    columns = {"name": ["Ann", "O'Neil (2)", "a_b"], "x": [0.0, 1.0, 5.0]}
    return clustered_run(dataset_of(columns, {"name": "name"}), "hierarchical", linkage="single", k=2)


def test_newick_quotes_names_and_its_branches_add_up_to_the_heights(named_run):
    assert newick(named_run) == "('a_b':4,(Ann:1,'O''Neil (2)':1):3);\n"


def test_the_merges_name_leaves_and_earlier_merges(named_run):
    assert merge_frame(named_run).rows() == [
        (1, "Ann", None, "O'Neil (2)", None, 1.0, 2),
        (2, "a_b", None, None, 1, 4.0, 3),
    ]


def test_a_chain_deeper_than_pythons_stack_is_written():
    run = clustered_run(dataset_of({"x": np.arange(3_000.0) ** 2}), "hierarchical", linkage="single")
    assert newick(run).count("(") == 2_999


@pytest.mark.parametrize("exact_rows", [None, 20])
@pytest.mark.parametrize("metric", ["euclidean", "braycurtis"])
def test_the_cophenetic_correlation_equals_scipys(metric, exact_rows):
    rows = np.random.default_rng(0).random((80, 3))
    dataset = dataset_of(dict(zip("abc", rows.T, strict=True)))
    run = clustered_run(dataset, "hierarchical", linkage="average", metric=metric, exact_rows=exact_rows)
    leaves = np.arange(80) if exact_rows is None else run.result.leaf_of_row
    heights = squareform(squareform(cophenet(run.result.linkage))[np.ix_(leaves, leaves)])
    assert cophenetic(run) == pytest.approx(np.corrcoef(heights, pdist(rows, metric))[0, 1])


def test_a_run_without_a_tree_has_no_such_numbers(named_run):
    run = clustered_run(named_run.dataset, "kmeans", k=2)
    assert merge_frame(run) is None and cophenetic(run) is None
