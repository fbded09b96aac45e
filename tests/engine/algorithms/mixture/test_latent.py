from dataclasses import replace

import numpy as np
import pytest
from scipy import special, stats
from sklearn.metrics import adjusted_rand_score

from engine.algorithms.mixture import latent_coding
from engine.algorithms.mixture.latent import fit_latent
from engine.algorithms.mixture.latent_model import is_whole, model_of
from engine.distances.columns import TypedColumns, plain_columns
from engine.distances.space import Space
from engine.methods.latent import METHOD
from engine.support.generators import outcome


def survey(rows=600, gaps=0.1, seed=0):
    """Six questions with three answers, a count and a number, from three classes."""
    random = np.random.default_rng(seed)
    classes = random.choice(3, rows, p=[0.5, 0.3, 0.2])
    answers = np.where(random.random((rows, 6)) < 0.6, classes[:, None], random.integers(3, size=(rows, 6)))
    values = np.column_stack([answers, random.poisson(1 + 5 * classes), random.normal(50 + 8 * classes, 5)])
    values[random.random(values.shape) < gaps] = np.nan
    types, levels = ("category",) * 6 + ("number",) * 2, (("a", "b", "c"),) * 6 + ((),) * 2
    return TypedColumns(values, tuple("ABCDEFGH"), types, levels, np.ones(8)), classes


def run(columns, **settings):
    return outcome(METHOD.run(Space(np.nan_to_num(columns.values), columns), **METHOD.checked(settings)))


def test_the_fit_is_a_fixed_point_of_textbook_em_with_gaps_left_out():
    columns, _ = survey()
    fit = fit_latent(columns, 3, tol=1e-12)
    shares, values = fit.memberships, columns.values
    logs = np.tile(np.log(shares.mean(axis=0)), (len(shares), 1))
    for column, cells in enumerate(values.T):
        known = ~np.isnan(cells)
        cells, weights = cells[known, None], shares[known] / shares[known].sum(axis=0)
        mean = (weights * cells).sum(axis=0)
        if column < 6:
            logs[known] += np.log((cells == cells.T) @ weights)
        elif column == 6:
            logs[known] += stats.poisson.logpmf(cells, mean)
        else:
            logs[known] += stats.norm.logpdf(
                cells, mean, np.sqrt((weights * (cells - mean) ** 2).sum(axis=0))
            )
    assert fit.log_likelihood == pytest.approx(special.logsumexp(logs, axis=1).sum(), abs=1e-4)
    np.testing.assert_allclose(shares, special.softmax(logs, axis=1), atol=1e-4)
    assert fit.parameter_count == 2 + 3 * (6 * 2 + 1 + 2)


def test_the_likelihood_is_no_worse_than_stepmix():
    stepmix = pytest.importorskip("stepmix")
    values = survey(300)[0].values[:, :6]
    theirs = stepmix.StepMix(3, measurement="categorical_nan", random_state=0, progress_bar=0).fit(values)
    ours = run(plain_columns(values), k=3).statistics["log_likelihood"]
    assert -1e-4 < ours - theirs.score(values) * len(values) < 1


def test_bic_finds_the_classes_and_a_file_gets_its_own_memberships():
    columns, classes = survey()
    result = run(columns)
    assert result.cluster_count == 3 and adjusted_rand_score(classes, result.labels) > 0.8
    assert result.model["fits"][:, 0].tolist() == [1, 2, 3, 4, 5, 6]
    assert result.notes[0].values == {"rows": np.isnan(columns.values).any(axis=1).sum()}
    space = Space(np.nan_to_num(columns.values), columns)
    np.testing.assert_allclose(METHOD.assign(space, result, space)[0].memberships, result.memberships)
    assert (run(columns, k=3).labels == result.labels).all()


def test_a_bic_that_never_turns_gives_its_bend_unless_the_lowest_is_asked_for():
    random = np.random.default_rng(0)
    tied = random.normal(size=(1500, 1)) + random.normal(scale=0.1, size=(1500, 4))
    result = run(plain_columns(tied), restarts=4)
    bics = result.model["fits"][:, 4]
    assert 2 < result.cluster_count < 7 and bics.argmin() == len(bics) - 1
    assert result.candidates[0].chosen and result.candidates[0].clusters == result.cluster_count
    assert result.notes[0].remedies[0].settings["largest_k"] > 12
    assert run(plain_columns(tied), restarts=1, largest_k=12).cluster_count > 10


def test_more_than_ten_true_classes_are_all_found():
    random = np.random.default_rng(0)
    classes, keys = random.choice(14, 1500, p=np.arange(7, 21) / 189), random.integers(4, size=(14, 16))
    answers = np.where(random.random((1500, 16)) < 0.8, keys[classes], random.integers(4, size=(1500, 16)))
    assert run(plain_columns(answers * 1.0)).cluster_count == 14


def test_a_search_that_ends_at_its_limit_says_so():
    assert "k_at_limit" in [note.code for note in run(survey()[0], largest_k=2).notes]


def test_the_order_of_the_rows_does_not_matter():
    columns, _ = survey(200)
    order = np.random.default_rng(0).permutation(200)
    assert (fit_latent(columns, 5).labels[order] == fit_latent(columns.take(order), 5).labels).all()


def test_a_row_of_gaps_gets_the_class_sizes_and_a_new_answer_is_a_gap():
    columns, _ = survey()
    fit = fit_latent(columns, 3)
    new = np.full((2, 8), np.nan)
    new[1, 0] = 7
    np.testing.assert_allclose(fit.share_out(replace(columns, values=new))[0], fit.sums[[0, 0]], atol=1e-9)


def test_each_column_gets_a_family_that_suits_it():
    random = np.random.default_rng(0)
    table = [
        random.integers(1, 6, 500),
        random.poisson(random.choice([2, 9], 500)),
        random.integers(18, 80, 500),
    ]
    coding = latent_coding.coded(plain_columns(np.column_stack([*table, random.lognormal(5, 1, 500)]))).coding
    names = ("RATING", "COUNT", "NUMBER", "AMOUNT")
    assert coding.family.tolist() == [getattr(latent_coding, name) for name in names]


def test_places_across_the_date_line_stay_together():
    random = np.random.default_rng(0)
    longitude = (np.repeat([180, 150], 100) + random.normal(size=200) + 180) % 360 - 180
    columns = replace(plain_columns(longitude[:, None]), types=("longitude",))
    assert adjusted_rand_score(np.repeat([0, 1], 100), fit_latent(columns, 2).labels) == 1


@pytest.mark.parametrize("name", [*latent_coding.Coding._fields, "sums"])
def test_a_damaged_model_is_noticed(name):
    fit = fit_latent(survey(100)[0], 2)
    model = model_of(fit, [fit])
    assert is_whole(model, 2)
    assert not is_whole(model | {name: model[name][:-1]}, 2)
