"""Parameters that several methods share. A method adapts one with `dataclasses.replace`."""

from engine.declaration import Method, Parameter, Settings
from engine.distances.metrics import METRICS
from engine.distances.space import Space
from engine.measures.cluster_count import MOST_CLUSTERS, USUAL_CLUSTERS
from engine.support.arrays import Floats
from engine.support.chosen import chosen_k, k_at_limit
from engine.support.notes import Note, RemediableError, Remedy

_SENTENCE_NAMES = {
    "cosine": "cosine distances",
    "correlation": "correlation distances (1 minus Pearson's r)",
    "gower": "Gower's (1971) distances",
    "haversine": "great-circle distances in km",
    "precomputed": "the given distances",
}
_REASONS = {
    "gower": "Rows are compared by Gower's distance, in which each column counts once, whatever its type.",
    "jaccard": "Rows are compared by Jaccard's distance: most answers are no, so only a shared yes counts.",
    "braycurtis": "Rows are compared by the Bray-Curtis distance: the columns are amounts that are often 0, "
    "and an absence that two rows share does not count.",
    "haversine": "Rows are compared by their distance on the globe, in km.",
}


def _suggested_cluster_count(rows: Floats | Space, settings: Settings) -> int:
    from engine.algorithms.kmeans.quick_k import quick_k  # importing the engine should not load the compiler

    return quick_k(rows.vectors if isinstance(rows, Space) else rows, settings.get("seed", 0))


CLUSTER_COUNT = Parameter(
    name="k",
    label="Clusters (k)",
    help="How many clusters to form. Left automatic, it is chosen from the data.",
    kind="int",
    minimum=1,
    maximum=10_000,
    unset="Automatic",
    suggest=_suggested_cluster_count,
)

SEED = Parameter(
    name="seed",
    label="Random seed",
    help="The same seed gives the same result, on any number of cores.",
    kind="int",
    default=0,
    maximum=2**31 - 1,
    advanced=True,
)

METRIC = Parameter(
    name="metric",
    label="Distance",
    help="How the distance between two rows is measured. Left automatic, it suits the columns. Cosine and "
    "correlation compare the shape of rows and ignore their size. Gower takes any mix of columns, Jaccard "
    "compares what is present, and Bray-Curtis compares counts.",
    kind="choice",
    choices=METRICS,
    unset="Automatic",
)


def distance_name(metric: str) -> str:
    """As it reads in a sentence."""
    return _SENTENCE_NAMES.get(metric, f"{METRICS[metric]} distances")


def suggested(parameter: Parameter, value: float) -> list[Note]:
    reason = "as the data suggests"
    if parameter.name == CLUSTER_COUNT.name:
        at_limit = [k_at_limit(int(value))] if value in (USUAL_CLUSTERS, MOST_CLUSTERS) else []
        return [chosen_k(int(value), reason), *at_limit]
    text = f"{parameter.label} was set to {value:,.6g}, {reason}."
    return [Note(text, "suggested", values={parameter.name: value})]


def metric_notes(space: Space, is_automatic: bool) -> list[Note]:
    """What the user should know about the distance in use."""
    if space.metric == "haversine" and space.columns is not None and len(space.columns.names) > 2:
        text = "Distance on the globe uses the latitude and longitude alone, and no other feature."
        return [Note(text, "place_alone")]
    if not is_automatic or space.metric not in _REASONS:
        return []
    return [Note(_REASONS[space.metric], "chosen_metric", values={"metric": space.metric})]


def coordinate_notes(method: Method, space: Space) -> list[Note]:
    """For a method without a choice of distance."""
    if method.needs != "vectors":
        return []
    remedies = [Remedy("Use k-medoids", method="medoids")]
    if space.metric == "precomputed":
        text = (
            f"{method.label} needs coordinates, so it used the {space.vectors.shape[1]:,} principal "
            "coordinates that best keep these distances. K-medoids uses the distances themselves."
        )
        return [Note(text, "principal_coordinates", remedies=remedies)]
    if space.default_metric in ("jaccard", "braycurtis"):
        text = (
            f"These columns are often 0, and {method.label} takes a shared absence for likeness. K-medoids "
            f"can use {distance_name(space.default_metric)}, which do not."
        )
        return [Note(text, "shared_absence", remedies=remedies)]
    return []


def with_coordinates(method: Method, space: Space, metric: str | None) -> Space:
    """For a method without a choice of distance, which was given one."""
    if metric in (None, "euclidean") or (metric == "haversine" == space.default_metric):
        return space
    if metric == "precomputed":
        return space.with_metric(metric)
    raise RemediableError(
        f"{method.label} has no choice of distance, so it cannot use {distance_name(metric)}. Leave the "
        "distance out, or use k-medoids (medoids), which takes any.",
        Remedy("Use k-medoids", method="medoids", settings={"metric": metric}),
    )
