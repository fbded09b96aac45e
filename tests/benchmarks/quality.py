"""How well Auto clusters labelled data: `python -m tests.benchmarks.quality FOLDER`.

FOLDER holds the sets and an INDEX.tsv with other programs' scores. Columns are z-scored, noise rows are
clustered but not scored, and there is one seed. Every figure is a mean adjusted Rand index.
"""

import argparse

import numpy as np
from sklearn.metrics import adjusted_rand_score

import engine
from tests.benchmarks.labelled_sets import labelled_sets

AUTO_GIVEN, AUTO_FREE = "Auto, k given", "Auto, k not given"
PUBLISHED = {
    "K-means, k given": "kmeans",
    "Gaussian mixture, k given": "mixture",
    "LWEA on k-means members, k given": "lwea",
    "Genie, k given": "genie_0.5",
    "Ceiling: the best of eight, picked with the labels": "best_of_eight",
    "HDBSCAN, k not given": "hdbscan_no_k",
    "K-means by silhouette, k not given": "kmeans_silhouette_no_k",
}
OURS = {
    "Our mixture, k given": ("mixture", True),
    "Our spectral, k given": ("spectral", True),
    AUTO_GIVEN: ("auto", True),
    AUTO_FREE: ("auto", False),
}
TARGETS = {"Target, k given": (0.80, 0.53), "Target, k not given": (0.72, 0.44)}


def scores_of(labelled, seed):
    matrix, known = labelled.load()
    scored = known > 0
    scores = {title: float(labelled.published[column]) for title, column in PUBLISHED.items()}
    for title, (method, is_given) in OURS.items():
        k = int(labelled.published["k"]) if is_given else None
        labels = engine.cluster(matrix, method, k=k, seed=seed).labels
        scores[title] = adjusted_rand_score(known[scored], labels[scored])
    return scores


def print_table(headings, lines):
    print("", f"| {' | '.join(headings)} |", "|---" * len(headings) + "|", sep="\n")
    for line in lines:
        print(f"| {' | '.join(f'{cell:.3f}' if isinstance(cell, float) else str(cell) for cell in line)} |")


def report(scores):
    def mean(title, sets):
        return float(np.mean([scores[each.name][title] for each in sets]))

    sets = [score["set"] for score in scores.values()]
    real = [each for each in sets if each.kind == "real"]
    print_table(
        ["", f"all {len(sets)}", f"the {len(real)} real sets"],
        [(title, mean(title, sets), mean(title, real)) for title in (*PUBLISHED, *OURS)]
        + [(title, *targets) for title, targets in TARGETS.items()],
    )
    shown = [AUTO_GIVEN, AUTO_FREE, "K-means, k given", "Genie, k given", "HDBSCAN, k not given"]
    lines = []
    for part, tuning in (("tuning", True), ("untouched", False)):
        side = [each for each in sets if each.tuning == tuning]
        families = {
            name: [each for each in side if each.family == name] for name in sorted({s.family for s in side})
        }
        for family, members in (families | {"all": side} if side else {}).items():
            lines.append((part, family, len(members), *(mean(title, members) for title in shown)))
    print_table(["Part", "Family", "Sets", *shown], lines)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("--tuning", action="store_true", help="leave the untouched sets out")
    parser.add_argument("--each", action="store_true", help="print Auto's scores on every set")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    scores = {}
    for labelled in labelled_sets(options.folder):
        if labelled.tuning or not options.tuning:
            own = scores[labelled.name] = scores_of(labelled, options.seed) | {"set": labelled}
            if options.each:
                print(f"{labelled.name:28} {own[AUTO_GIVEN]:6.3f} {own[AUTO_FREE]:6.3f}", flush=True)
    report(scores)


if __name__ == "__main__":
    main()
