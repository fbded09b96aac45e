"""From a file to its tree and silhouette under each distance, against SciPy and scikit-learn."""

import numpy as np
import polars as pl
import pytest
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import squareform
from sklearn.metrics import adjusted_rand_score, silhouette_score

import engine
from engine.distances.metrics import METRICS
from engine.methods import METHOD_NAMES, get_method
from tests.engine.cli.command_line import columns_of, summary_of
from tests.engine.distances.oracles import example

GROUPS = np.arange(120) % 3


def written(metric, path):
    """The example as its owner would save it. Returns the options that it needs, and its distances."""
    space, table = example(metric)
    options = ["--scale", "none"] if metric in ("euclidean", "manhattan") else []
    if metric == "precomputed":
        names = [f"town {row}" for row in range(len(table))]
        frame = pl.DataFrame(table, names, orient="row").insert_column(0, pl.Series("", names))
    elif metric == "haversine":
        frame = pl.DataFrame(space.columns.values, ["latitude", "longitude"])
    elif metric == "gower":
        frame = pl.DataFrame(space.columns.values, ["a", "b", "c", "colour", "need"]).with_columns(
            pl.col("c").fill_nan(None),
            pl.col("colour").replace_strict([0, 1, 2], ["red", "green", "blue"], default=None),
            pl.col("need").replace_strict([0, 1, 2, 3], ["never", "rarely", "often", "always"], default=None),
        )
        options = ["--weight=b=2", "--weight=colour=1.5", "--weight=need=0.5"]
    else:
        frame = pl.DataFrame(space.vectors)
    frame.write_csv(path)
    return options, table


@pytest.mark.parametrize("metric", METRICS)
def test_tree_and_silhouette_of_a_file(metric, tmp_path):
    source, merges, out = (tmp_path / name for name in ("in.csv", "merges.csv", "out.csv"))
    options, table = written(metric, source)
    rule = "single" if metric == "jaccard" else "average"  # ties let other trees differ
    settings = [f"--set=metric={metric}", f"--set=linkage={rule}", "--set=k=3"]
    summary = summary_of(
        source, "--method=hierarchical", *settings, *options, f"--data=dendrogram={merges}", "--out", out
    )
    heights = columns_of(merges)["Height (km)" if metric == "haversine" else "Height"]
    expected = linkage(squareform(table, checks=False), rule)[:, 2]
    np.testing.assert_allclose(np.array(heights, float), expected, rtol=1e-6, atol=1e-12)
    silhouette = silhouette_score(table, columns_of(out)["cluster"], metric="precomputed")
    assert summary["scores"]["silhouette"] == pytest.approx(silhouette)


@pytest.mark.parametrize("method", METHOD_NAMES)
def test_every_method_keeps_places_together_across_the_date_line(method):
    frame = pl.DataFrame(example("haversine")[0].columns.values, ["latitude", "longitude"])
    settings = {"k": 3} if get_method(method).parameter("k") else {}
    labels = engine.cluster(frame, method, **settings).labels
    assert adjusted_rand_score(GROUPS[labels >= 0], labels[labels >= 0]) == 1
    assert (labels >= 0).mean() > 0.9


@pytest.mark.parametrize(("far", "reach"), [(60, 60), (1e6, 19)])
def test_gower_holds_back_only_a_value_that_would_flatten_its_column(far, reach):
    frame = pl.DataFrame({"size": [*range(20), far]}, strict=False)
    result = engine.cluster(frame, "hierarchical", linkage="single", metric="gower", k=2)
    assert np.median(result.linkage[:, 2]) == pytest.approx(1 / reach)
