"""How well Auto clusters labelled data, and how often its verdict is wrong.

    python -m tests.benchmarks.quality [--raw FOLDER] [--labelled FOLDER] [--ungrouped COUNT]

Each FOLDER holds tables and an INDEX.tsv with other programs' scores. Every score is an adjusted Rand index
against the published labels, with one seed.
"""

import argparse
from collections import Counter

import numpy as np
from sklearn.metrics import adjusted_rand_score

import engine
from engine.analysis.pipeline import analyse_table
from engine.analysis.structure import structure_of
from engine.distances.space import Space
from engine.recipe import Recipe
from engine.tables.reading import read_table
from tests.benchmarks.labelled_sets import labelled_sets, raw_tables
from tests.benchmarks.ungrouped import ungrouped_tables

RAW_PEERS = {
    "Release 1.0": "release_1.0",
    "K-means": "kmeans",
    "Gower and PAM": "gower_pam",
    "Latent classes": "latent_class",
    "The best of the index's methods, picked with the labels": "ceiling",
}
LABELLED_PEERS = {
    "K-means; by silhouette without k": ("kmeans", "kmeans_silhouette_no_k"),
    "Genie; HDBSCAN without k": ("genie_0.5", "hdbscan_no_k"),
}


def raw_run(table, k, seed):
    """Opened as `cluster-studio run FILE --known class` opens it."""
    source = read_table(table.path)
    return analyse_table(
        source, Recipe(columns={"known": ("class",)}).preparation_for(source), "auto", {"k": k, "seed": seed}
    )


def raw_scores(table, seed):
    """Rows that are left out count as one more cluster."""
    scores = []
    for k in (int(table.published["k"]), None):
        run = raw_run(table, k, seed)
        labels = np.full(run.dataset.table.row_count, -1)
        labels[run.dataset.rows] = run.result.labels
        known = next(column for column in run.dataset.table.columns if column.name == "class").categories()[0]
        scores.append(adjusted_rand_score(known, labels))
    return scores, run.result.cluster_count, run.structure.kind


def labelled_scores(labelled, seed):
    """Columns are z-scored. Noise rows are clustered but not scored."""
    matrix, known = labelled.load()
    results = [engine.cluster(matrix, k=k, seed=seed) for k in (int(labelled.published["k"]), None)]
    scores = [adjusted_rand_score(known[known > 0], result.labels[known > 0]) for result in results]
    return scores, results[1].cluster_count, structure_of(Space(matrix), results[1]).kind


def print_table(headings, lines):
    print("", f"| {' | '.join(headings)} |", "|---" * len(headings) + "|", sep="\n")
    for line in lines:
        print(f"| {' | '.join(f'{cell:.3f}' if isinstance(cell, float) else str(cell) for cell in line)} |")


def report(sets, score, peers, parts, options):
    found = {}
    for each in sets:
        scores, k, kind = found[each.name] = score(each, options.seed)
        if options.each:
            print(f"{each.name:28} {scores[0]:6.3f} {scores[1]:6.3f}  k {k:2}  {kind}", flush=True)
    groups = {name: members for name, is_in in parts.items() if (members := [*filter(is_in, sets)])}

    def line(title, pair_of):
        means = (np.mean([pair_of(each) for each in members], axis=0) for members in groups.values())
        return title, *(f"{given:.3f} / {chosen:.3f}" for given, chosen in means)

    lines = [
        line(title, lambda each, pair=pair: [float(each.published[key]) for key in pair])
        for title, pair in peers.items()
    ]
    headings = ["k given / chosen", *(f"{name} ({len(members)})" for name, members in groups.items())]
    print_table(headings, [*lines, line("Auto", lambda each: found[each.name][0])])
    print("\nVerdicts:", dict(Counter(kind for *_, kind in found.values())))


def report_ungrouped(count, seed):
    claims = []
    for kind, frame in ungrouped_tables(count, seed):
        verdict = engine.cluster(frame).verdict.values["kind"]
        if verdict != "none":
            claims.append(f"{kind} {frame.shape}: {verdict}")
    print(f"\nGroups were claimed in {len(claims)} of {count} tables that have none.", *claims, sep="\n")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--raw", metavar="FOLDER", help="real tables, whose last column is `class`")
    parser.add_argument("--labelled", metavar="FOLDER", help="sets of numbers, most of them drawn shapes")
    parser.add_argument("--ungrouped", type=int, metavar="COUNT", help="made-up tables without groups")
    parser.add_argument("--tuning", action="store_true", help="leave out the real tables that are set aside")
    parser.add_argument("--each", action="store_true", help="print Auto's scores on every table")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    if options.raw:
        tables = [each for each in raw_tables(options.raw) if each.tuning or not options.tuning]
        parts = {"Tuning": lambda each: each.tuning, "Set aside": lambda each: not each.tuning, "All": bool}
        peers = {title: (key, f"{key}_no_k") for title, key in RAW_PEERS.items()}
        report(tables, raw_scores, peers, parts, options)
    if options.labelled:
        parts = {
            "Shapes": lambda each: each.kind != "real",
            "Real": lambda each: each.kind == "real",
            "All": bool,
        }
        report(labelled_sets(options.labelled), labelled_scores, LABELLED_PEERS, parts, options)
    if options.ungrouped:
        report_ungrouped(options.ungrouped, options.seed)


if __name__ == "__main__":
    main()
