import numpy as np
import pytest
from scipy.cluster.hierarchy import is_valid_linkage
from scipy.spatial.distance import cdist
from sklearn.metrics import adjusted_rand_score

import engine
from engine.algorithms.ensemble.base_methods import ALGORITHMS
from engine.algorithms.ensemble.pool import MemberPool
from engine.algorithms.hierarchy.linkage_matrix import cut_tree
from engine.analysis import ensemble_numbers
from engine.distances.space import Space
from engine.measures.indexes import index_values
from engine.methods import METHOD_GROUPS
from engine.running import recut, run_method
from tests.engine.algorithms.mixture.test_latent import survey
from tests.engine.methods.contract import same_partition, three_groups
from tests.engine.runs import clustered_run, dataset_of

ENSEMBLES = METHOD_GROUPS["Ensembles"]


def partitions_with_a_stray():
    """Two groups of 40 that half of the members join, and a row that most members leave alone."""
    groups = np.repeat([0, 1, 2], [40, 40, 1])
    split = [np.where(np.arange(81) < cut, 3, groups) for cut in (5, 9)]
    return np.column_stack([groups, *split, groups // 2, groups // 2, np.minimum(groups, 1)])


@pytest.mark.parametrize("method", ENSEMBLES)
def test_no_ensemble_spends_a_cluster_on_a_stray_row(method):
    members = partitions_with_a_stray()
    result = engine.cluster(members[:, :1] * 1.0, method, k=2, members=members)
    assert np.bincount(result.labels).min() >= 40
    if result.linkage is not None:
        assert is_valid_linkage(result.linkage)
        assert same_partition(cut_tree(result.linkage, 81, 2), result.labels)


def test_the_stray_row_is_flagged_and_can_be_kept_apart():
    members = partitions_with_a_stray()
    result = engine.cluster(None, "evidence", k=2, members=members)
    assert np.flatnonzero(result.unusual).tolist() == [80] and result.labels[80] == result.labels[79]
    kept = engine.cluster(None, "evidence", k=2, members=members, **result.notes[-1].remedies[0].settings)
    assert np.bincount(kept.labels).tolist() == [80, 1]
    whole = engine.cluster(None, "evidence", k=1, members=members)
    assert (recut(whole, None, 2).labels == result.labels).all()


@pytest.mark.parametrize("share", [1, 0.8])
@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_every_method_makes_members_of_mixed_columns(algorithm, share):
    columns, classes = survey(150, gaps=0)
    coded = np.column_stack(
        [*(columns.values[:, :6] == level for level in range(3)), columns.values[:, 6:] / 10]
    )
    settings = {"k": 3, "size": 4, "min_k": 3, "max_k": 6, "row_share": share, "feature_share": share}
    result = run_method(Space(coded, columns), "graph", settings | {"algorithms": algorithm})
    assert result.settings["metric"] == "gower" and adjusted_rand_score(classes, result.labels) > 0.3
    assert all(name.startswith(ALGORITHMS[algorithm].label) for name in result.ensemble.member_names)


@pytest.mark.parametrize("method", ENSEMBLES)
def test_ensembles_work_on_distances_alone(method):
    matrix, groups = three_groups()
    result = engine.cluster(cdist(matrix, matrix), method, k=3, size=8, metric="precomputed")
    assert same_partition(result.labels, groups) and "medoids" in result.settings["algorithms"]


def test_a_shared_pool_changes_no_result():
    matrix, pool = np.random.default_rng(0).normal(size=(150, 3)), MemberPool()
    runs = [
        ("dependability", {}),
        ("graph", {}),
        ("graph", {"metric": "manhattan", "algorithms": "kmeans,medoids"}),
    ]
    for method, settings in runs:
        with pool.in_use():
            shared = engine.cluster(matrix, method, k=4, size=6, **settings)
        assert (
            shared.memberships == engine.cluster(matrix, method, k=4, size=6, **settings).memberships
        ).all()
    assert pool.seconds_saved > 0


def test_a_crowd_never_admits_a_repeat():
    matrix = three_groups(spread=2)[0]
    ensemble = engine.cluster(matrix, "crowd", k=2, size=12, diversity=0).ensemble
    admitted = ensemble.members[ensemble.kept]
    assert not any(same_partition(one, other) for at, one in enumerate(admitted) for other in admitted[:at])


def test_the_image_and_the_matrix_are_true_shares_of_the_members():
    members = partitions_with_a_stray()
    members[3, 0] = members[4, 0] = -1
    run = clustered_run(dataset_of({"x": np.arange(81.0)}), "dependability", k=2, members=members)
    shares = ((members[:, None] == members) & (members >= 0)).mean(axis=2)
    np.testing.assert_allclose(ensemble_numbers.coassociation_frame(run).drop("Row"), shares, atol=1e-6)
    order = ensemble_numbers.coassociation_order(run.result)
    np.testing.assert_allclose(run.result.ensemble.coassociation, shares[np.ix_(order, order)])
    assert ensemble_numbers.label_frame(run)["Member 1"].null_count() == 2
    clusters, listed = ensemble_numbers.cluster_frame(run), ensemble_numbers.member_frame(run)
    assert listed["Clusters"].to_list() == [3, 4, 4, 2, 2, 2] and len(clusters) == 17
    own = clusters.filter(Member=2)
    assert listed["Weight"][1] == pytest.approx(np.average(own["Weight"], weights=own["Rows"]), abs=1e-5)


def test_a_lone_row_is_a_stray_in_a_small_table_too():
    members = partitions_with_a_stray()[np.r_[:80:5, 80]]
    assert np.bincount(engine.cluster(None, "evidence", k=2, members=members).labels).tolist() == [9, 8]


def test_a_one_row_cluster_earns_nothing_from_the_simplified_silhouettes():
    matrix, labels = np.array([[0.0], [2], [10]]), np.array([0, 0, 1])
    values = index_values(matrix, labels, ("simplified_silhouette", "alternative_silhouette"))
    assert list(values.values()) == pytest.approx([(9 / 10 + 7 / 8) / 3, (10 + 8) / 3], rel=1e-5)
