import numpy as np
import pytest
from sklearn.datasets import load_iris, make_blobs
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture

import engine
from engine.algorithms.mixture.em import COVARIANCES, fit_mixture
from engine.running import run_method


def ovals(rows=600, columns=3, k=3, seed=0):
    matrix, known = make_blobs(rows, columns, centers=k, random_state=seed)
    random = np.random.default_rng(seed)
    for group in range(k):
        own = matrix[known == group]
        tilt = np.eye(columns) + random.normal(size=(columns, columns)) * 0.6 / columns**0.5
        matrix[known == group] = own.mean(0) + (own - own.mean(0)) @ tilt
    return matrix, known


@pytest.mark.parametrize("columns", [1, 2, 7, 13])
@pytest.mark.parametrize("covariance", COVARIANCES)
def test_each_shape_gives_the_fit_of_scikit_learn(covariance, columns):
    matrix, known = ovals(columns=columns, seed=int(columns == 1))  # groups that coincide take long to settle
    fit = fit_mixture(
        matrix, 3, covariance=covariance, start=known.astype(np.int32), tol=1e-11, max_iter=5000
    )
    peer = GaussianMixture(
        3,
        covariance_type=covariance.replace("diagonal", "diag"),
        means_init=fit.model.means,
        reg_covar=0,
        tol=1e-11,
        max_iter=5000,
        random_state=0,
    ).fit(matrix)
    assert fit.bic == pytest.approx(peer.bic(matrix), abs=1e-3)
    assert fit.share_out(matrix)[0] == pytest.approx(peer.predict_proba(matrix), abs=2e-3)


def test_iris_gets_its_well_known_fit():
    matrix, known = load_iris(return_X_y=True)
    result = engine.cluster(matrix, "mixture", k=3)
    assert result.settings["covariance"] == "full"
    assert result.statistics["bic"] == pytest.approx(580.84, abs=0.1)
    assert adjusted_rand_score(known, result.labels) == pytest.approx(0.904, abs=0.001)


@pytest.mark.parametrize("k", [1, 2, 5])
def test_bic_chooses_k_and_a_runner_up_can_be_asked_for(k):
    matrix, _ = ovals(900, 5, k)
    result = engine.cluster(matrix, "mixture")
    assert result.cluster_count == result.settings["k"] == k
    second = result.candidates[1]
    again = engine.cluster(matrix, "mixture", **second.settings)
    assert again.statistics["bic"] == pytest.approx(second.criteria["BIC"])


def test_a_large_table_is_refined_on_all_rows_and_shown_live():
    matrix, known = ovals(20_000, 4)
    pictures = []
    result = run_method(matrix, "mixture", {"k": 3}, lambda frame: pictures.append(frame.snapshot()))
    assert len(pictures) > 3
    assert all(len(picture.labels) == len(matrix) for picture in pictures)
    assert adjusted_rand_score(known, result.labels) > 0.99
    peer = GaussianMixture(3, random_state=0).fit(matrix)
    assert result.statistics["bic"] == pytest.approx(peer.bic(matrix), rel=1e-5)


@pytest.mark.parametrize("covariance", COVARIANCES)
@pytest.mark.parametrize(("scale", "offset"), [(1e90, 0), (1e-90, 0), (1, 1.8e12)])
def test_units_do_not_matter(covariance, scale, offset):
    matrix, _ = ovals()
    plain = engine.cluster(matrix, "mixture", k=3, covariance=covariance)
    moved = engine.cluster(matrix * scale + offset, "mixture", k=3, covariance=covariance)
    assert moved.memberships == pytest.approx(plain.memberships, abs=0.01)


def test_a_yes_or_no_column_does_not_capture_the_clusters():
    matrix, known = ovals(600, 4)
    coin = np.random.default_rng(0).integers(2, size=600)
    result = engine.cluster(np.column_stack([matrix, coin]), "mixture")
    assert adjusted_rand_score(known, result.labels) > 0.6
    assert np.isfinite(result.statistics["bic"])


@pytest.mark.parametrize("covariance", [None, *COVARIANCES])
@pytest.mark.parametrize(
    ("matrix", "k"),
    [
        ([[1.0, 2.0]], None),
        ([[3.0, 3.0]] * 9, 1),
        ([[0, 0], [5, 5], [9, 0]] * 4, 3),
        ([[0], [1]], 2),
        (np.random.default_rng(0).normal(size=(8, 40)), 2),
    ],
)
def test_awkward_tables_give_finite_memberships(matrix, k, covariance):
    result = engine.cluster(matrix, "mixture", k=k, covariance=covariance)
    assert result.cluster_count == (k or 1)
    assert result.memberships.sum(axis=1) == pytest.approx(1)
    assert np.isfinite(result.statistics["bic"])


def test_tilted_clusters_in_too_many_features_are_refused():
    with pytest.raises(engine.InputError, match="at most 500 features"):
        engine.cluster(np.eye(501), "mixture", k=2, covariance="full")
