"""UMAP beside umap-learn, both warm: `python -m tests.benchmarks.umap_peer [ROWS]`.

Install umap-learn in an environment of its own, since it may ask for another numba.
"""

import sys
import warnings
from time import perf_counter, process_time

import numpy as np
from scipy.spatial.distance import cdist

from engine.analysis.projections import umap_plane
from engine.distances.space import Space


def trustworthiness(distances, plane_distances, k=15):
    """Venna and Kaski's measure, from some rows' distances to all rows, before and after."""
    some, count = distances.shape
    ranks, near = distances.argsort(axis=1).argsort(axis=1), plane_distances.argsort(axis=1)[:, 1 : k + 1]
    return 1 - 2 * (np.take_along_axis(ranks, near, 1) - k).clip(0).sum() / (
        some * k * (2 * count - 3 * k - 1)
    )


def overlapping_groups(rows):
    random = np.random.default_rng(1)
    hidden = 1.5 * random.normal(size=(20, 12))[random.integers(20, size=rows)] + random.normal(
        size=(rows, 12)
    )
    return hidden @ random.normal(size=(12, 50)) + random.normal(size=(rows, 50))


if __name__ == "__main__":
    import umap

    warnings.simplefilter("ignore")
    matrix = overlapping_groups(int(sys.argv[1]) if sys.argv[1:] else 20_000)
    layouts = {
        "Cluster Studio": lambda rows: umap_plane(Space(rows)).points,
        "umap-learn": lambda rows: umap.UMAP().fit_transform(rows),
    }
    for lay_out in layouts.values():
        lay_out(matrix[:4200])  # umap-learn compiles its search only above 4,096 rows
    for name, lay_out in layouts.items():
        start, used = perf_counter(), process_time()
        points = lay_out(matrix)
        times = f"{perf_counter() - start:.1f} s, {process_time() - used:.1f} processor seconds"
        kept = trustworthiness(cdist(matrix[:1000], matrix), cdist(points[:1000], points))
        print(f"{name}: {times}, trustworthiness {kept:.4f}", flush=True)
