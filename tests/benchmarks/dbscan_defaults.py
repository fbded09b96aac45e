"""How well DBSCAN does with nothing set: `python -m tests.benchmarks.dbscan_defaults FOLDER`."""

import sys

import numpy as np
from sklearn.metrics import adjusted_rand_score

import engine
from engine.algorithms.dbscan.curve import neighbour_distances
from tests.benchmarks.labelled_sets import labelled_sets


def score(result, known):
    """Adjusted Rand index. Each noise row is a group of its own; rows published as noise are left out."""
    noise = result.labels < 0
    labels = np.where(noise, result.cluster_count + np.cumsum(noise), result.labels)
    return adjusted_rand_score(known[known > 0], labels[known > 0])


def plain_knee(matrix):
    curve = neighbour_distances(matrix, {"min_points": 5})
    knee = curve[np.argmax(np.linspace(curve[0], curve[-1], len(curve)) - curve)]
    return engine.cluster(matrix, "dbscan", epsilon=1.0001 * knee or 1e-9, min_points=5)


def main(folder):
    groups = {}
    for labelled in labelled_sets(folder):
        matrix, known = labelled.load()
        suggested = engine.cluster(matrix, "dbscan")
        line = (score(suggested, known), score(plain_knee(matrix), known), np.mean(suggested.labels < 0))
        for group in ("tuning" if labelled.tuning else "untouched"), labelled.kind:
            groups.setdefault(group, []).append(line)
    print("| Sets | Count | Suggested | Plain knee, MinPts 5 | Noise when suggested |\n|---|---|---|---|---|")
    for group, lines in groups.items():
        suggested, plain, noise = np.mean(lines, axis=0)
        print(f"| {group} | {len(lines)} | {suggested:.2f} | {plain:.2f} | {noise:.0%} |")


if __name__ == "__main__":
    main(sys.argv[1])
