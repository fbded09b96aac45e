"""Default k-means beside scikit-learn's ten starts: `python -m tests.benchmarks.centres_quality FOLDER`."""

import argparse

import numpy as np
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

import engine
from tests.benchmarks.labelled_sets import labelled_sets

SAME_ERROR = 1e-7


def compare(matrix, truth):
    """Our error over scikit-learn's; then the adjusted Rand index of ours, theirs, and ours without k."""
    scored = truth > 0
    k = len(np.unique(truth[scored]))
    ours, theirs = engine.cluster(matrix, "kmeans", k=k), KMeans(k, n_init=10, random_state=0).fit(matrix)
    partitions = ours.labels, theirs.labels_, engine.cluster(matrix, "kmeans").labels
    agreements = [adjusted_rand_score(truth[scored], labels[scored]) for labels in partitions]
    return ours.statistics["inertia"] / theirs.inertia_, *agreements


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", help="labelled sets, with their INDEX.tsv")
    outcomes = np.array([compare(*found.load()) for found in labelled_sets(parser.parse_args().folder)])
    excess = outcomes[:, 0] - 1
    print(f"{len(excess)} sets; our error is {excess.mean():+.2%} on average")
    print(f"lower on {np.sum(excess < -SAME_ERROR)}, by up to {-excess.min():.1%}")
    print(f"higher on {np.sum(excess > SAME_ERROR)}, by up to {excess.max():.1%}")
    print(
        "mean ARI: ours {:.3f}, scikit-learn {:.3f}, ours without k {:.3f}".format(*outcomes[:, 1:].mean(0))
    )


if __name__ == "__main__":
    main()
