"""The trees' defaults on labelled sets: `python -m tests.benchmarks.trees_quality FOLDER`."""

import argparse

import numpy as np

import engine
from engine.algorithms.hierarchy.linkage import LINKAGES
from engine.measures.agreement import adjusted_rand
from tests.benchmarks.labelled_sets import labelled_sets


def scores(found):
    """The adjusted Rand index of each run, by name."""
    matrix, truth = found.load()
    scored = truth > 0
    results = {}
    for linkage, name in LINKAGES.items():
        chosen = engine.cluster(matrix, "hierarchical", linkage=linkage)
        results[f"{name}, k given"] = engine.recut(chosen, matrix, len(np.unique(truth[scored])))
        results[f"{name}, k chosen"] = chosen
    results["HDBSCAN, defaults"] = engine.cluster(matrix, "hdbscan")
    ours = {name: adjusted_rand(truth[scored], result.labels[scored] + 1) for name, result in results.items()}
    return ours | {"scikit-learn's HDBSCAN": float(found.published["hdbscan_no_k"])}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", help="labelled sets, with their INDEX.tsv")
    sets = sorted(labelled_sets(parser.parse_args().folder), key=lambda found: found.path.name)
    rows = [scores(found) for found in sets]
    is_real = np.array([found.kind == "real" for found in sets])
    print("| Run | All | Every second set | Real |\n|---|---|---|---|")
    for name in rows[0]:
        values = np.array([row[name] for row in rows])
        print(f"| {name} | {values.mean():.3f} | {values[1::2].mean():.3f} | {values[is_real].mean():.3f} |")


if __name__ == "__main__":
    main()
