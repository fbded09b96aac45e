"""The ensembles' numbers: the worked example, and each sparse path against a dense reference."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, is_valid_linkage
from scipy.linalg import subspace_angles
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score, pair_confusion_matrix

import engine
from engine.algorithms.ensemble.consensus import build_tree
from engine.algorithms.ensemble.crowd import start_independence
from engine.algorithms.ensemble.graph_cuts import transfer_embedding
from engine.algorithms.ensemble.overlaps import measure_overlaps
from engine.algorithms.ensemble.result import by_voices
from engine.algorithms.ensemble.selection import ranks
from engine.algorithms.ensemble.votes import gather_votes
from engine.measures.indexes import index_values
from tests.engine.algorithms.ensemble import dense_ensembles as dense
from tests.engine.algorithms.ensemble.dense_ensembles import WORKED, same_partition, voronoi_partitions


def combine(partitions, method, **settings):
    return engine.cluster(None, method, members=partitions, **settings)


def test_worked_example_entropies():
    entropy = measure_overlaps(gather_votes(WORKED.T - 1)).entropy.sum(axis=1)
    assert entropy == pytest.approx([2.5613, 0, 0.7219, 0.9710, 0.9183, 1.9544, 1.8483, 1.4439, 0], abs=6e-5)


@pytest.mark.parametrize(
    ("method", "settings", "expected"),
    [
        ("dependability", {"theta": 0.5}, ".1813 1 .6180 .5235 .5422 .2717 .2916 .3819 1"),
        ("dependability", {"weights": "normalised"}, ".4613 1 .8482 .7958 .8069 .5890 .6113 .6963 1"),
        ("stability", {"measure": "nmi"}, ".3010 .2467 .5639 .5218 0 .5814 .5179 0 .3430"),
        ("stability", {"measure": "max"}, ".1946 .4041 .5639 .5218 .1502 .3927 .2808 .1311 .5149"),
        ("stability", {"measure": "apmm"}, ".6141 1 .9115 .8878 .9201 .6718 .7210 .8230 1"),
    ],
)
def test_worked_example_weights_and_stabilities(method, settings, expected):
    weights = combine(WORKED, method, k=3, **settings).ensemble.cluster_weights
    assert weights == pytest.approx(np.array(expected.split(), float), abs=6e-5)


@pytest.mark.parametrize("weights", ["exponential", "normalised"])
def test_worked_example_clusters(weights):
    result = combine(WORKED, "dependability", k=3, theta=0.5, weights=weights)
    assert result.labels.tolist() == [1, 1, 1, 1, 2, 2, 1, 2] + [0] * 8
    assert is_valid_linkage(result.linkage)
    assert same_partition(fcluster(result.linkage, 3, "maxclust"), result.labels)


def test_worked_example_last_merges():
    linkage = combine(WORKED, "dependability", k=3, theta=0.5).linkage
    assert linkage[-3:, 2] == pytest.approx([0.8840, 0.9110, 0.9779], abs=6e-5)


@pytest.mark.parametrize("seed", range(4))
def test_dependability_equals_scipy_on_the_dense_matrix(seed):
    partitions, _ = voronoi_partitions(seed, rows=900, size=12, most=30)
    result = combine(partitions, "dependability", k=5)
    similarity = dense.coassociation(partitions, result.ensemble.cluster_weights)
    expected = dense.tree(similarity, partitions)
    assert result.linkage[:, 2] == pytest.approx(expected[:, 2], abs=1e-12)
    assert same_partition(result.labels, fcluster(expected, 5, "maxclust"))
    assert result.memberships == pytest.approx(dense.memberships(similarity, result.labels))


@pytest.mark.parametrize("seed", range(12))
def test_average_link_is_exact_however_many_ties_there_are(seed):
    partitions, _ = voronoi_partitions(seed, rows=90, size=1 + seed, most=3 + 5 * (seed % 4))
    if seed % 3 == 2:
        partitions = np.random.default_rng(seed).permuted(partitions, axis=0)
    result = combine(partitions, "evidence", k=2)
    dense.assert_greedy_average_link(result.linkage, dense.coassociation(partitions), partitions)


@pytest.mark.parametrize("seed", range(6))
def test_single_link_equals_scipy(seed):
    partitions, _ = voronoi_partitions(seed, rows=700, size=1 + 3 * seed, most=25)
    heights = combine(partitions, "evidence", k=2, linkage="single").linkage[:, 2]
    assert heights == pytest.approx(dense.tree(dense.coassociation(partitions), partitions, "single")[:, 2])


@pytest.mark.parametrize("seed", range(6))
def test_extended_evidence_equals_the_dense_formula(seed):
    partitions, _ = voronoi_partitions(seed, rows=120)
    result = combine(partitions, "stability", k=3, share=0.2 + seed / 10)
    similarity = dense.extended(partitions, result.ensemble.cluster_kept)
    dense.assert_greedy_average_link(result.linkage, similarity, partitions)
    assert result.memberships == pytest.approx(dense.memberships(similarity, result.labels))


@pytest.mark.parametrize("choice", [{"count": 3}, {"threshold": 0.85}, {"share": 0.1}])
def test_rejected_clusters_are_added_in_turn_until_every_row_is_covered(choice):
    partitions, _ = voronoi_partitions(1)
    ensemble = combine(partitions, "stability", k=2, **choice).ensemble
    stability, table = ensemble.cluster_weights, dense.indicator(partitions) > 0
    count = choice.get("count") or int(np.ceil(choice.get("share", 0) * len(stability)))
    kept = stability >= choice.get("threshold", 2)
    for place, cluster in enumerate(np.argsort(-stability, kind="stable")):
        kept[cluster] |= place < count or (table[:, cluster] & ~table[:, kept].any(axis=1)).any()
    assert (ensemble.cluster_kept == kept).all()


def test_pieces_that_share_no_kept_cluster_are_joined_as_the_rejected_clusters_say():
    rows = np.arange(24)
    result = combine(np.column_stack([rows // 4, rows // 4, rows // 4 % 2]), "stability", k=2, count=12)
    assert not result.ensemble.cluster_kept[-2:].any()
    assert same_partition(result.labels, rows // 4 % 2)


def test_the_automatic_k_has_the_longest_lifetime():
    result = combine(voronoi_partitions(2)[0], "evidence")
    lifetimes = -np.diff(result.linkage[::-1, 2])[:13]
    assert result.ensemble.lifetimes[2:] == pytest.approx(lifetimes)
    assert result.cluster_count == result.settings["k"] == 2 + lifetimes.argmax()


def test_the_image_is_the_matrix_in_cluster_order():
    partitions, _ = voronoi_partitions(3)
    result = combine(partitions, "evidence", k=4)
    image, similarity, in_order = (
        result.ensemble.coassociation,
        dense.coassociation(partitions),
        np.sort(result.labels),
    )
    for one, other in np.ndindex(4, 4):
        block = similarity[np.ix_(result.labels == one, result.labels == other)]
        assert np.sort(image[np.ix_(in_order == one, in_order == other)], None) == pytest.approx(
            np.sort(block, None)
        )


def test_the_image_of_many_rows_is_binned():
    partitions, _ = voronoi_partitions(3, rows=1024)
    image = combine(partitions, "evidence", k=4).ensemble.coassociation
    assert image.shape == (256, 256)
    assert image.mean() == pytest.approx(dense.coassociation(partitions).mean())


def test_agreement_between_members_equals_scikit_learn():
    members = voronoi_partitions(4, size=4)[0].T
    overlaps = measure_overlaps(gather_votes(members))
    for one, other in np.ndindex(4, 4):
        nmi = normalized_mutual_info_score(members[one], members[other], average_method="geometric")
        pairs = pair_confusion_matrix(members[one], members[other])
        assert overlaps.member_nmi()[one, other] == pytest.approx(nmi)
        assert overlaps.member_jaccard()[one, other] == pytest.approx(pairs[1, 1] / pairs.ravel()[1:].sum())


def test_selective_keeps_and_weighs_members_by_quality_and_diversity():
    partitions, points = voronoi_partitions(5)
    result = engine.cluster(points, "selective", k=3, members=partitions, balance=0.3)
    looseness = []
    for labels in partitions.T:
        centres = np.array([points[labels == label].mean(axis=0) for label in np.unique(labels)])
        gaps = np.square(centres[:, None] - centres).sum(axis=2)
        looseness.append(np.square(points - centres[labels]).sum(axis=1).mean() / gaps[gaps > 0].min())
    nmi = measure_overlaps(gather_votes(partitions.T)).member_nmi()
    fitness = 0.3 * nmi[np.argmin(looseness)] + 0.7 * (1 - (nmi.sum(axis=1) - 1) / 7)
    kept = fitness > np.median(fitness)
    weights = np.repeat(fitness * kept / fitness[kept].sum(), partitions.max(axis=0) + 1)
    assert result.ensemble.quality == pytest.approx(nmi[np.argmin(looseness)])
    assert (result.ensemble.kept == kept).all()
    assert result.ensemble.cluster_weights == pytest.approx(weights)
    expected = dense.memberships(dense.coassociation(partitions, weights), result.labels)
    assert result.memberships == pytest.approx(expected)


def test_ranks_share_ties_and_put_undefined_values_last():
    assert ranks(np.array([[3.0], [np.nan], [5.0], [3.0], [-1e300]])).ravel().tolist() == [2.5, 5, 1, 2.5, 4]


def test_validated_returns_the_smallest_sum_of_ranks_and_any_other_candidate_on_request():
    partitions, points = voronoi_partitions(6, size=12)
    result = engine.cluster(points, "validated", k=3, members=partitions)
    totals = [candidate.criteria["Sum of ranks"] for candidate in result.candidates]
    assert totals == sorted(totals)
    assert sum(totals) == 6 * sum(range(1, 11))
    assert [candidate.chosen for candidate in result.candidates] == [True] + [False] * 9
    for candidate in result.candidates:
        other = engine.cluster(points, "validated", k=3, members=partitions, **candidate.settings)
        assert candidate.criteria["PBM"] == pytest.approx(index_values(points, other.labels, ["pbm"])["pbm"])
        assert other.ensemble.kept.sum() == (12 if candidate.name == "All members" else 3)
        if candidate.name == "Best by Davies-Bouldin":
            values = [index_values(points, labels)["davies_bouldin"] for labels in partitions.T]
            assert set(np.flatnonzero(other.ensemble.kept)) == set(np.argsort(values)[:3])


def test_validated_prefers_the_whole_ensemble_in_a_tie():
    matrix, truth = dense.groups()
    result = engine.cluster(matrix, "validated", k=3, members=np.tile(truth, (8, 1)).T)
    assert result.candidates[0].name == "All members"


def test_independence_of_starting_centres():
    start = np.array([[0.0], [10.0], [20.0]])
    assert start_independence(start, start[::-1]) == 0
    assert start_independence(start, np.array([[24.0], [1.0]])) == pytest.approx((1 + 4) / 2 / 4)


def test_the_crowd_turns_away_partitions_that_add_too_little():
    # APMM of the second against the first is 1 for every cluster; that of the third is well below.
    partitions = np.column_stack([WORKED[:, 0], WORKED[:, 0], WORKED[:, 1]])
    assert combine(partitions, "crowd", k=2).ensemble.kept.tolist() == [True, False, True]


def test_a_repeat_adds_to_the_weight_of_the_member_that_it_repeats():
    partitions = voronoi_partitions(3)[0][:, [0, 1, 2, 1, 1]]
    result = combine(partitions, "crowd", k=3, diversity=0.01)
    assert result.ensemble.kept.tolist() == [True, True, True, False, False]
    assert "2 others repeated a member" in result.notes[-1]
    shares = by_voices(votes := gather_votes(result.ensemble.members), result.ensemble)
    held = shares.indicator[votes.pattern_of_row]
    np.testing.assert_allclose((held @ shares.coupling @ held.T).toarray(), dense.coassociation(partitions))
    unweighted = replace(result, ensemble=replace(result.ensemble, cluster_weights=None))
    assert engine.recut(unweighted, None, 2).cluster_count == 2


def test_the_transfer_cut_spans_the_eigenvectors_of_the_dense_formula():
    partitions, _ = voronoi_partitions(7)
    votes = gather_votes(partitions.T)
    weights = measure_overlaps(votes).exponential_weights(0.4)
    links = dense.indicator(partitions) * weights
    steps = links / links.sum(axis=1, keepdims=True)
    roots = np.sqrt((links.T @ steps).sum(axis=1))
    vectors = np.linalg.eigh(links.T @ steps / np.outer(roots, roots))[1][:, -4:]
    ours = transfer_embedding(votes, weights, 4, 0)[votes.pattern_of_row]
    assert subspace_angles(ours, steps @ (vectors / roots[:, None])).max() < 0.03


@pytest.mark.parametrize("seed", range(4))
def test_cspa_ends_where_no_row_would_move_on_the_dense_graph(seed):
    partitions, _ = voronoi_partitions(seed)
    similarity = dense.coassociation(partitions)

    def normalised_cut(labels):
        return sum(
            similarity[labels == c][:, labels != c].sum() / similarity[labels == c].sum() for c in range(4)
        )

    labels = combine(partitions, "graph", k=4, function="cspa").labels
    assert normalised_cut(labels) <= normalised_cut(combine(partitions, "graph", k=4, function="hbgf").labels)
    degrees = similarity.sum(axis=1)
    kernel = similarity / np.outer(degrees, degrees)
    means = np.column_stack([degrees * (labels == c) / degrees[labels == c].sum() for c in range(4)])
    assert ((np.diag(means.T @ kernel @ means) - 2 * kernel @ means).argmin(axis=1) == labels).all()


@pytest.mark.parametrize("function", ["lwgp", "hbgf", "cspa", "mcla"])
def test_graph_functions_recover_groups_from_noisy_copies(function):
    random, truth = np.random.default_rng(0), np.arange(300) % 4
    noisy = np.where(random.random((15, 300)) < 0.2, random.integers(4, size=(15, 300)), truth)
    assert same_partition(combine(noisy.T, "graph", k=4, function=function).labels, truth)


def test_a_sampled_consensus_agrees_with_the_exact_one():
    matrix, _ = dense.groups((1200, 1000, 800), columns=6)
    members = engine.cluster(matrix, "evidence", size=12).ensemble.members
    votes = gather_votes(members, limit=500)
    assert votes.sampled
    assert len(votes.counts) <= 500
    labels = build_tree(votes, votes.association(measure_overlaps(votes).exponential_weights(0.4))).cut(3)
    exact = engine.cluster(None, "dependability", k=3, members=members.T).labels
    assert adjusted_rand_score(labels, exact) > 0.98


def test_a_row_that_shares_nothing_with_the_sample_stays_apart():
    members = voronoi_partitions(0, rows=2000)[0].T
    members[:, 7] = members.max(axis=1) + 1
    votes = gather_votes(members, limit=50)
    assert votes.counts[votes.pattern_of_row[7]] == 1
