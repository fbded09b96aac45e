"""How often the suggested k is right.

python -m tests.benchmarks.analysis_quality FOLDER_OF_LABELLED_SETS
"""

import argparse
from collections import defaultdict

import numpy as np

import engine
from engine.analysis.sweep import sweep_k
from engine.measures.agreement import adjusted_rand
from tests.benchmarks.labelled_sets import labelled_sets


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
    report_suggestions(sets)
