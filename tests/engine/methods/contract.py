"""What every method promises, as checks that the contract tests share."""

import numpy as np
import pytest

import engine
from engine.methods import METHOD_NAMES, get_method
from engine.results import NOISE, PENDING

every_method = pytest.mark.parametrize("name", METHOD_NAMES)


def three_groups(spread=0.3, size=20, seed=0):
    """Rows in three groups of unequal size, and the group of each."""
    groups = np.repeat(np.arange(3), [size + 4, size, size - 4])
    centres = np.array([[0.0, 0, 0], [10, 2, 7], [3, 11, -6]])
    return centres[groups] + np.random.default_rng(seed).normal(0, spread, (len(groups), 3)), groups


def asking_for(name, k):
    """Settings that ask for `k` clusters, if the method takes a number, and keep an ensemble small."""
    return {key: value for key, value in {"k": k, "size": 8}.items() if get_method(name).parameter(key)}


def result_or_refusal(data, name, **settings):
    """A checked result, or None after a refusal in one plain line."""
    try:
        result = engine.cluster(data, name, **settings)
    except engine.InputError as error:
        assert_plain_line(str(error))
        return None
    assert_valid_result(result, np.shape(data))
    return result


def assert_plain_line(message):
    assert 10 < len(message) < 600 and "\n" not in message, message


def same_partition(first, second):
    pairs = set(zip(first.tolist(), second.tolist(), strict=True))
    one_to_one = len(pairs) == len(set(first.tolist())) == len(set(second.tolist()))
    return one_to_one and np.array_equal(first == NOISE, second == NOISE)


def assert_valid_snapshot(snapshot, shape):
    rows, columns = shape
    assert snapshot.labels.shape == (rows,) and snapshot.labels.dtype == np.int32
    assert snapshot.labels.min() >= PENDING
    if snapshot.centers is not None:
        assert snapshot.centers.shape[1] == columns and len(snapshot.centers) >= snapshot.cluster_count
        assert np.isfinite(snapshot.centers).all()
    if snapshot.memberships is not None:
        assert len(snapshot.memberships) == rows and snapshot.memberships.shape[1] >= snapshot.cluster_count
        if snapshot.memberships.size:
            assert snapshot.memberships.min() >= 0
            np.testing.assert_allclose(snapshot.memberships.sum(axis=1), 1, atol=1e-9)
    if snapshot.linkage is not None:
        assert snapshot.linkage.shape[1] == 4 and len(snapshot.linkage) < snapshot.leaf_count
        assert np.isfinite(snapshot.linkage).all() and (np.diff(snapshot.linkage[:, 2]) >= 0).all()
    if snapshot.core is not None:
        assert snapshot.core.shape == (rows,) and snapshot.core.dtype == bool
    if snapshot.ensemble is not None:
        assert snapshot.ensemble.members.shape == (len(snapshot.ensemble.member_names), rows)


def assert_valid_result(result, shape):
    assert_valid_snapshot(result, shape)
    assert result.labels.min() >= NOISE
    sizes = np.bincount(result.labels[result.labels >= 0])
    assert (sizes > 0).all() and (np.diff(sizes) <= 0).all()
    if result.confidence is not None:
        assert result.confidence.shape == (shape[0],)
        assert ((result.confidence >= 0) & (result.confidence <= 1 + 1e-9)).all()
    if result.linkage is not None:
        assert len(result.linkage) == result.leaf_count - 1
    assert not np.isnan(list(result.statistics.values())).any()
    for note in result.notes:
        assert_plain_line(note)
