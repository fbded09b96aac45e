"""What must not change a method's answer, and how every method behaves as a job."""

from dataclasses import fields
from threading import Event

import numpy as np
import pytest

import engine
from engine.errors import Cancelled
from engine.jobs import job
from engine.methods import METHOD_NAMES, get_method
from engine.prepare.dataset import prepare
from engine.prepare.settings import Preparation
from engine.prepare.specs import column_specs
from engine.running import run_method
from engine.support import memory
from engine.tables.reading import read_pasted
from tests.engine.methods.contract import (
    asking_for,
    assert_valid_result,
    assert_valid_snapshot,
    every_method,
    same_partition,
    three_groups,
)


def data_for(name):
    """A method that draws random numbers can only be held to groups that are clear."""
    return three_groups(spread=0.3 if get_method(name).parameter("seed") else 3)[0]


def labels_of(data, name):
    return engine.cluster(data, name, **asking_for(name, 3)).labels


def scaled(data):
    text = "\n".join(["a\tb\tc", *("\t".join(map(repr, row)) for row in data.tolist())])
    table = read_pasted(text)
    return prepare(table, Preparation(column_specs(table, ["feature"] * 3))).matrix


def arrays_in(snapshot):
    values = {field.name: getattr(snapshot, field.name) for field in fields(snapshot)}
    inner = arrays_in(values["ensemble"]) if values.get("ensemble") else {}
    return inner | {key: value.copy() for key, value in values.items() if isinstance(value, np.ndarray)}


@every_method
def test_sorting_the_table_changes_nothing(name):
    data = data_for(name)
    order = np.random.default_rng(3).permutation(len(data))
    assert same_partition(labels_of(data, name)[order], labels_of(data[order], name))


@pytest.mark.parametrize("name", [name for name in METHOD_NAMES if not get_method(name).parameter("seed")])
def test_ties_are_not_settled_by_the_order_of_the_rows(name):
    rng = np.random.default_rng(4)
    for _ in range(5):
        data, order = rng.integers(0, 8, (70, 2)).astype(float), rng.permutation(70)
        assert same_partition(labels_of(data, name)[order], labels_of(data[order], name))


@every_method
def test_a_shift_changes_nothing(name):
    data = data_for(name)
    assert same_partition(labels_of(data, name), labels_of(data + np.array([1e4, -273.15, 0.5]), name))


@every_method
def test_other_units_change_nothing_when_scaling_is_on(name):
    data = data_for(name)
    converted = data * [1e6, 1.8, 1e-7] + [0, 32, 0]
    assert same_partition(labels_of(scaled(data), name), labels_of(scaled(converted), name))


@every_method
def test_one_core_and_two_give_the_same_bits(name, monkeypatch):
    data, _ = three_groups(spread=4, size=400)
    results = []
    for cores in ("1", "2"):
        monkeypatch.setenv("CLUSTER_STUDIO_THREADS", cores)
        results.append(arrays_in(engine.cluster(data, name, seed=5, **asking_for(name, 4))))
    np.testing.assert_equal(*results)


@every_method
def test_the_defaults_work_and_leave_the_data_alone(name):
    data, _ = three_groups()
    result = engine.cluster(data, name)
    assert_valid_result(result, data.shape)
    assert result.method == name and result.cluster_count >= 2
    np.testing.assert_array_equal(data, three_groups()[0])


@every_method
def test_frames_can_be_drawn_and_kept_and_watching_changes_nothing(name):
    data, _ = three_groups(spread=3)
    kept = []

    def watch(frame):
        assert frame.message and 0 <= frame.progress <= 1
        if frame.snapshot is not None:
            snapshot = frame.snapshot()
            assert_valid_snapshot(snapshot, data.shape)
            kept.append((snapshot, arrays_in(snapshot)))

    watched = run_method(data, name, asking_for(name, 3), watch)
    assert kept
    for snapshot, as_first_seen in kept:
        np.testing.assert_equal(arrays_in(snapshot), as_first_seen)
    np.testing.assert_equal(arrays_in(watched), arrays_in(engine.cluster(data, name, **asking_for(name, 3))))


@every_method
def test_stop_ends_a_run_and_the_next_one_is_unharmed(name):
    data, _ = three_groups(spread=3)
    before, stop, frames = labels_of(data, name), Event(), []

    def stop_at_once(frame):
        frames.append(frame)
        stop.set()

    with job(stop), pytest.raises(Cancelled):
        run_method(data, name, asking_for(name, 3), stop_at_once)
    assert len(frames) == 1
    np.testing.assert_array_equal(labels_of(data, name), before)


@every_method
def test_a_job_that_cannot_fit_is_refused_before_its_first_frame(name, monkeypatch):
    monkeypatch.setattr(memory, "available_memory", lambda: 0)
    monkeypatch.setattr(memory, "_ALWAYS_FITS", 0)
    with pytest.raises(engine.InputError, match=r"needs about .* of memory") as refusal:
        run_method(three_groups()[0], name, asking_for(name, 3), lambda frame: pytest.fail("It started."))
    assert get_method(name).lighter in str(refusal.value)


@every_method
def test_a_tree_can_be_cut_again_without_a_rerun(name):
    data, _ = three_groups(spread=3)
    result = engine.cluster(data, name, **asking_for(name, 3))
    if result.linkage is None:
        with pytest.raises(engine.InputError, match="no tree"):
            engine.recut(result, data, 2)
    else:
        coarser = engine.recut(result, data, 2)
        assert_valid_result(coarser, data.shape)
        assert coarser.cluster_count == 2
