"""How often the structure warning and the suggested k are right.

python -m tests.benchmarks.analysis_quality FOLDER_OF_LABELLED_SETS
"""

import argparse
from collections import defaultdict
from itertools import product

import numpy as np

import engine
from engine.analysis.structure import has_structure
from engine.analysis.sweep import sweep_k
from engine.measures.agreement import adjusted_rand
from tests.benchmarks.labelled_sets import labelled_sets

CLOUDS = {
    "uniform box": lambda random, shape: random.random(shape),
    "Gaussian": lambda random, shape: random.normal(size=shape),
    "correlated Gaussian": lambda random, shape: (
        random.normal(size=shape) @ random.normal(size=shape[1:] * 2)
    ),
    "log-normal": lambda random, shape: random.lognormal(size=shape),
}
SHAPES = list(product((50, 200, 1000, 10_000), (1, 2, 3, 5, 10, 30, 100)))


def report_warnings(sets):
    random = np.random.default_rng(2024)
    for name, make in CLOUDS.items():
        clouds = (make(random, shape) for shape in SHAPES)
        warned = sum(not has_structure(cloud / cloud.std(axis=0)) for cloud in clouds)
        print(f"{name}: warned on {warned} of {len(SHAPES)}")
    warned = [each.name for each in sets if not has_structure(each.load()[0])]
    print(f"labelled sets: warned on {len(warned)} of {len(sets)}: {', '.join(warned)}")


def report_suggestions(sets):
    agreements = defaultdict(list)
    for each in sets:
        matrix, labels = each.load()
        sweep = sweep_k(matrix, "kmeans", {})
        choices = {"recommended": sweep.recommended, "true k": len(np.unique(labels[labels > 0]))}
        for name, k in (choices | {key: curve.best or 2 for key, curve in sweep.curves.items()}).items():
            found = engine.cluster(matrix, "kmeans", k=k).labels
            agreements[name].append(adjusted_rand(labels[labels > 0], found[labels > 0]))
    for name, values in agreements.items():
        print(f"k-means at the k of {name}: mean ARI {np.mean(values):.3f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    sets = labelled_sets(parser.parse_args().folder)
    report_warnings(sets)
    report_suggestions(sets)
