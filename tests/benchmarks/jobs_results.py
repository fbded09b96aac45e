"""Profiles and rules, against the few lines of pandas, polars or scikit-learn that give the same."""

import numpy as np

from tests.benchmarks.harness import Job, blobs

CLUSTERS = 6


def clustered(rows, columns):
    import polars as pl

    from engine.distances.centres import nearest_centre
    from engine.prepare.choices import suggested
    from engine.prepare.dataset import prepare
    from engine.tables.frames import table_from_frame

    values = blobs(rows, columns, CLUSTERS)
    frame = pl.DataFrame(values)
    table = table_from_frame(frame)
    labels = nearest_centre(values, values[:CLUSTERS].copy())[0]
    dataset = prepare(table, suggested(table))
    return values, labels, frame.with_columns(label=labels), dataset, {}


def our_means(data):
    from engine.analysis.amounts import amount_profiles
    from engine.analysis.column_profile import Grouping

    _, labels, _, dataset, _ = data
    grouping = Grouping(labels, CLUSTERS, dataset.rows, len(labels))
    profiles = amount_profiles([(column, "number", True) for column in dataset.table.columns], grouping)
    return np.array([profile.means[:-1] for profile in profiles]).T


def pandas_means(data):
    import pandas as pd

    groups = pd.DataFrame(data[0]).groupby(data[1])
    _ = groups.std(), groups.min(), groups.max(), groups.quantile([0.05, 0.25, 0.5, 0.75, 0.95])
    return groups.mean().to_numpy()


def polars_means(data):
    import polars as pl

    each = pl.exclude("label")
    others = [each.std(), each.min(), each.max(), *map(each.quantile, (0.05, 0.25, 0.5, 0.75, 0.95))]
    named = (other.name.suffix(f"_{at}_") for at, other in enumerate(others))
    return data[2].group_by("label").agg(each.mean(), *named).sort("label").to_numpy()[:, 1 : data[2].width]


def our_accuracy(data):
    from engine.analysis.profiles import describe
    from engine.analysis.rules import find_rules
    from engine.results import Result

    _, labels, _, dataset, kept = data
    if not kept:  # in the untimed first call
        kept["profiles"] = describe(dataset, Result(labels=labels))
    return find_rules(kept["profiles"]).accuracy


def scikit_accuracy(data):
    """On as many rows, with as many leaves."""
    from sklearn.tree import DecisionTreeClassifier

    values, labels = data[:2]
    tree = DecisionTreeClassifier(criterion="entropy", max_depth=5, max_leaf_nodes=2 * CLUSTERS + 2)
    return tree.fit(values[:5000], labels[:5000]).score(values[-5000:], labels[-5000:])


def whole(data):
    return data


JOBS = [
    *(
        Job(
            f"Profiles, {rows:,} x {columns:,}",
            2,
            lambda rows=rows, columns=columns: clustered(rows, columns),
            our_means,
            {"pandas": pandas_means, "polars": polars_means},
            np.allclose,
            warm_up=whole,
        )
        for rows, columns in ((1_000_000, 10), (200, 5000))
    ),
    Job(
        "Rules, 100,000 x 20",
        None,
        lambda: clustered(100_000, 20),
        our_accuracy,
        {"scikit-learn": scikit_accuracy},
        lambda ours, theirs: ours > theirs - 0.05,
        warm_up=whole,
    ),
]
