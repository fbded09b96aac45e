import threading

import pytest

from tests.gui.user import User


@pytest.fixture
def user(qtbot, tmp_path, monkeypatch):
    """A user in front of a fresh window. The test fails if a job's thread outlives it."""
    user = User(tmp_path, monkeypatch)
    yield user
    user.leave()
    assert not [thread.name for thread in threading.enumerate() if thread.name.startswith("job")]


@pytest.fixture
def customers(user):
    """The same, with the sample of customers open."""
    user.open_sample("customers")
    return user
