"""The quality of the ensemble methods.

python -m tests.benchmarks.ensembles pools FOLDER      the table of Huang, Wang and Lai (2018), ours beside it
python -m tests.benchmarks.ensembles labelled FOLDER   every method's defaults beside k-means
python -m tests.benchmarks.ensembles sampled           the consensus on a sample against the exact one
"""

import argparse
import math
from pathlib import Path

import numpy as np
from scipy.io import loadmat

import engine
from engine.algorithms.ensemble.consensus import THETA_DEFAULT, build_tree
from engine.algorithms.ensemble.overlaps import measure_overlaps
from engine.algorithms.ensemble.votes import gather_votes
from engine.measures.agreement import adjusted_rand, nmi
from engine.methods import METHOD_GROUPS
from tests.benchmarks.harness import blobs
from tests.benchmarks.jobs_ensembles import members_of
from tests.benchmarks.labelled_sets import labelled_sets

FUNCTIONS = {
    "LWEA": ("dependability", {}),
    "LWGP": ("graph", {"function": "lwgp"}),
    "EAC": ("evidence", {}),
    "HBGF": ("graph", {"function": "hbgf"}),
    "MCLA": ("graph", {"function": "mcla"}),
    "CSPA": ("graph", {"function": "cspa"}),
}
# The paper's mean and standard deviation of NMI over 100 draws, in thousandths, in the order above.
PUBLISHED = {
    "VS": ((133, 10), (132, 12), (129, 14), (127, 12), (130, 26), (131, 22)),
    "Semeion": ((655, 17), (642, 24), (616, 33), (621, 26), (572, 38), (537, 50)),
    "SPF": ((151, 29), (152, 23), (114, 24), (129, 18), (95, 29), (72, 14)),
    "IS": ((621, 26), (629, 29), (599, 22), (609, 25), (621, 35), (610, 28)),
    "Texture": ((778, 28), (743, 24), (695, 32), (706, 27), (687, 27), (655, 22)),
    "LS": ((616, 27), (644, 19), (559, 86), (618, 35), (518, 36), (485, 40)),
    "PD": ((769, 22), (774, 21), (697, 36), (730, 24), (678, 35), (659, 35)),
    "LR": ((416, 17), (411, 13), (365, 21), (385, 13), (351, 17), (280, 65)),
}


def print_row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_head(*cells):
    print_row(*cells)
    print("|" + "---|" * len(cells))


def pools(folder, draws):
    """A mean that is below the paper's by more than chance allows is marked with a star."""
    print_head("Pool", *FUNCTIONS)
    for name, published in PUBLISHED.items():
        pool = loadmat(folder / f"{name}.mat")
        known, random = pool["gt"].ravel(), np.random.default_rng(0)
        scores = np.empty((draws, len(FUNCTIONS)))
        for draw in range(draws):
            members = pool["members"][:, random.choice(pool["members"].shape[1], 10, replace=False)]
            for column, (method, settings) in enumerate(FUNCTIONS.values()):
                result = engine.cluster(None, method, k=len(set(known)), members=members, **settings)
                scores[draw, column] = nmi(result.labels, known, "max")
        cells = []
        for ours, (mean, spread), (method, _) in zip(
            scores.mean(axis=0), np.array(published) / 1000, FUNCTIONS.values(), strict=True
        ):
            tolerance = 0.02 if method == "graph" else 3 * spread * math.sqrt(1 / draws + 1 / 100)
            cells.append(f"{ours:.3f} ({mean:.3f})" + (" *" if ours < mean - tolerance else ""))
        print_row(name, *cells)


def labelled(folder):
    """Columns are z-scored. Rows with label 0 are noise: they are clustered but not scored."""
    methods = ("kmeans", *METHOD_GROUPS["Ensembles"])
    sets = labelled_sets(folder)
    scores = np.empty((len(sets), len(methods), 2))
    for line, each in enumerate(sets):
        (matrix, known), k = each.load(), int(each.published["k"])
        for column, method in enumerate(methods):
            for case, given in enumerate((k, None)):
                labels = engine.cluster(matrix, method, k=given).labels
                scores[line, column, case] = adjusted_rand(labels[known > 0], known[known > 0])
    real = np.array([each.kind == "real" for each in sets])
    print_head("Method", "True k: all", "shapes", "real", "Automatic k: all", "shapes", "real")
    for column, method in enumerate(methods):
        means = [scores[part, column, case].mean() for case in (0, 1) for part in (slice(None), ~real, real)]
        print_row(f"`{method}`", *(f"{mean:.3f}" for mean in means))


def sampled(rows):
    """The last column shows how far the exact result itself moves when the members are drawn again."""
    print_head("Data", "Distinct rows", "Sampled against exact", "Exact against exact, another seed")
    for columns, groups in ((4, 8), (8, 10), (16, 10)):
        matrix = blobs(rows, columns, groups)
        first, second = (members_of(matrix, seed) for seed in (0, 1))
        all_votes = (gather_votes(first, limit=rows), gather_votes(first), gather_votes(second, limit=rows))
        exact, *others = (dependable_cut(votes, groups) for votes in all_votes)
        agreements = (f"{adjusted_rand(exact, other):.3f}" for other in others)
        print_row(f"{rows:,} x {columns}, k = {groups}", f"{len(all_votes[0].counts):,}", *agreements)


def dependable_cut(votes, k):
    weights = measure_overlaps(votes).exponential_weights(THETA_DEFAULT)
    return build_tree(votes, votes.association(weights)).cut(k)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    tables = parser.add_subparsers(required=True)
    for function in (pools, labelled, sampled):
        table = tables.add_parser(function.__name__)
        table.set_defaults(function=function)
        if function is sampled:
            table.add_argument("--rows", type=int, default=250_000)
        else:
            table.add_argument("folder", type=Path)
        if function is pools:
            table.add_argument("--draws", type=int, default=20)
    arguments = vars(parser.parse_args())
    arguments.pop("function")(**arguments)


if __name__ == "__main__":
    main()
