import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import engine
from engine.compiling.compiler import kernel
from engine.compiling.simd import LANES, WIDTH, below, choose, larger, least, load_leaf, repeat_leaf, store
from engine.distances.leaf_search import occupied_lanes
from engine.distances.tiles import tiled
from engine.support.threads import take_rows


def in_new_process(code):
    ended = subprocess.run(
        [sys.executable, "-c", code],
        cwd=Path(__file__).parents[3],
        capture_output=True,
        text=True,
        check=True,
    )
    return json.loads(ended.stdout)


@kernel
def halve_where_lower(first, second, answer):
    one, other = load_leaf(first, 0), load_leaf(second, 1)
    mask = below(one, other)
    store(answer, 0, choose(mask, one / repeat_leaf(2.0), larger(one, other)))
    return mask, least(one)


def test_lanes_and_masks_equal_numpy():
    first, second = np.random.default_rng(0).normal(size=(2, LANES + 1))
    answer, one, other = np.empty(LANES), first[:LANES], second[1:]
    mask, lowest = halve_where_lower(first, second, answer)
    assert mask == sum(1 << int(lane) for lane in np.flatnonzero(one < other))
    assert lowest == one.min()
    assert np.array_equal(answer, np.where(one < other, one / 2, one))


@pytest.mark.parametrize("columns", [1, 3, 4, 5, 11])
def test_tiles_hold_the_chosen_rows_on_their_side(columns):
    matrix, rows = np.arange(50.0 * columns).reshape(50, columns), np.arange(49, 12, -1)
    padded = np.pad(rows, (0, -len(rows) % WIDTH), mode="edge")
    assert np.array_equal(
        tiled(matrix, rows), matrix[padded].reshape(-1, WIDTH, columns).swapaxes(1, 2).ravel()
    )


def test_calling_a_helper_from_python_is_a_plain_error():
    with pytest.raises(TypeError, match="occupied_lanes is a helper kernel"):
        occupied_lanes(40, 1)


@pytest.mark.parametrize("shape", [(300_000,), (70_000, 3), (0,), (5, 0)])
def test_rows_taken_on_all_cores_equal_numpy(shape):
    values = np.random.default_rng(0).random(shape)
    rows = np.random.default_rng(1).permutation(len(values)) - 1
    assert np.array_equal(take_rows(values, rows), values[rows])


def test_a_second_launch_compiles_nothing_and_loads_neither_the_compiler_nor_scipy():
    code = """
import json, sys, numpy, engine
from numba.core.event import install_recorder
with install_recorder("numba:compile") as compiled:
    labels = engine.cluster(numpy.arange(8.0) // 4, "spectral", k=2).labels
for name in engine.methods.METHOD_NAMES:
    engine.methods.get_method(name)
slow = {"scipy.linalg", "scipy.sparse", "scipy.special", "numba.np.arrayobj"} & sys.modules.keys()
print(json.dumps([labels.tolist(), len(compiled.buffer), sorted(slow)]))
"""
    engine.cluster(np.arange(8.0) // 4, "spectral", k=2)
    assert in_new_process(code) == [[0] * 4 + [1] * 4, 0, []]


def test_a_blas_that_is_imported_during_a_job_keeps_to_one_thread():
    code = """
from engine.support.threads import serial_blas
with serial_blas():
    import json, scipy.linalg, threadpoolctl
    print(json.dumps([each["num_threads"] for each in threadpoolctl.threadpool_info()]))
"""
    assert set(in_new_process(code)) <= {1}
