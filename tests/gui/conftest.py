import threading

import pytest

from tests.gui.user import User


@pytest.fixture
def user(qtbot, tmp_path, monkeypatch):
    """A user in front of a fresh window. The test fails if a job's thread outlives it."""
    monkeypatch.setattr("engine.analysis.stability.RESAMPLES", 3)  # the engine's tests take them all
    monkeypatch.setattr("engine.analysis.consensus_k.RESAMPLES", 20)
    user = User(tmp_path, monkeypatch)
    yield user
    user.leave()
    assert not [thread.name for thread in threading.enumerate() if thread.name.startswith("job")]


@pytest.fixture
def customers(user):
    """The same, with the sample of customers open."""
    user.open_sample("customers")
    return user


@pytest.fixture
def iris(user):
    """The same, with a smaller sample, for tests that need no particular clusters."""
    user.open_sample("iris")
    return user
