"""From a partition of the sample to a fitted model, which gives any row its label and memberships."""

from collections.abc import Mapping
from dataclasses import fields

import numpy as np

from engine.algorithms.auto.far_rows import in_balls
from engine.algorithms.auto.lenses import Lens, View
from engine.algorithms.auto.sampling import Drawn
from engine.algorithms.auto.spaces import Sample
from engine.algorithms.kmeans.cmeans import fuzzy_memberships
from engine.algorithms.mixture.em import gaussians_of
from engine.algorithms.mixture.gaussians import Gaussians, memberships_in
from engine.algorithms.spectral.graph import NEIGHBOURS
from engine.distances.centres import cluster_means
from engine.distances.neighbours import nearest_neighbours
from engine.support.arrays import Array, Floats, Ints, Labels
from engine.support.threads import map_chunks

Model = Mapping[str, Array]

_CELLS_PER_CHUNK = 2**18
_NEGLIGIBLE = 0.003
"""The quicker rules win near ties."""
_SAME_ROW = 1e-11


def fit_model(drawn: Drawn, view: View, sample: Sample | None, labels: Labels) -> dict[str, Array]:
    """The rule that best gives the sample its own labels back, and the rows that it gets wrong."""
    k, far = int(labels.max()) + 1, drawn.far
    model = {f"lens_{field.name}": getattr(view.lens, field.name) for field in fields(Lens)}
    model |= {"rare_coordinates": far.coordinates, "rare_balls": far.balls}
    model |= {"order": np.arange(k + len(far.balls))}
    if k > 1:
        model |= _best_rule(view.points, sample, labels)
    rows = drawn.space.vectors[drawn.rows]
    wrong = _memberships(model, rows).argmax(axis=1) != labels
    origin = rows.mean(axis=0, dtype=np.float64)
    probe = np.sin(np.arange(1, len(origin) + 1)) / (np.abs(rows - origin).max() or 1)
    marks = (rows[wrong] - origin) @ probe
    order = np.argsort(marks)
    return model | {"probe": np.array([origin, probe]), "marks": marks[order], "marked": labels[wrong][order]}


def place(model: Model, vectors: Floats) -> tuple[Labels, Floats]:
    """Labels and memberships. The model's `order` lists its own clusters in the order that is wanted."""
    order = model["order"]
    labels, memberships = np.empty(len(vectors), np.int32), np.empty((len(vectors), len(order)))
    wanted = np.argsort(order)

    def fill(start: int, stop: int) -> None:
        shares = _memberships(model, vectors[start:stop])
        _put_marked_first(model, vectors[start:stop], shares)
        labels[start:stop], memberships[start:stop] = wanted[shares.argmax(axis=1)], shares[:, order]

    map_chunks(fill, len(vectors), min(2**14, _CELLS_PER_CHUNK // vectors.shape[1]))
    return labels, memberships


def as_seen(model: Model, vectors: Floats) -> Floats | None:
    """None if the view is much like the table, or would hide how far out a rare group lies."""
    lens = _lens(model)
    is_part = np.ptp(np.delete(vectors, lens.coordinates, axis=1), axis=0).any()
    differs = is_part or np.isfinite(lens.shifts).any() or lens.directions.any()
    return lens.place(vectors) if differs and len(lens.coordinates) and not len(model["rare_balls"]) else None


def is_sound(model: Model, columns: int, k: int) -> bool:
    """Whether a stored model can place rows. The compiled loops check no sizes, so those come first."""
    try:
        axes = model["axes"].shape[1] if "axes" in model else 0
        clouds, voters = len(model.get("weights", ())), len(model.get("votes", ()))
        shapes = {"means": (clouds, axes), "factors": (clouds, axes, axes), "voters": (voters, axes)}
        if any(name in model and model[name].shape != shape for name, shape in shapes.items()):
            return False
        if (
            "centres" in model
            and model["centres"].shape[1] != _lens(model).place(np.zeros((1, columns))).shape[1]
        ):
            return False
        is_in_range = all(0 <= label < k for name in ("votes", "marked") for label in model.get(name, ()))
        is_in_order = sorted(model["order"]) == list(range(k)) and len(model["marks"]) == len(model["marked"])
        return is_in_range and is_in_order and place(model, np.zeros((1, columns)))[1].shape == (1, k)
    except (KeyError, IndexError, TypeError, ValueError):
        return False


def _lens(model: Model) -> Lens:
    return Lens(*(model[f"lens_{field.name}"] for field in fields(Lens)))


def _best_rule(points: Floats, sample: Sample | None, labels: Labels) -> dict[str, Array]:
    """Gaussian clouds, unless the votes of neighbours follow the clusters better."""
    k = int(labels.max()) + 1
    if sample is None:
        return {"centres": cluster_means(points, labels, k)}
    reduced, columns = sample.reduced, sample.reduced.shape[1]
    axes = (np.eye(columns) if sample.axes is None else sample.axes) / sample.units[:, None]
    least, best = np.inf, {}
    for covariance in ("tied", "full"):
        clouds = gaussians_of(reduced, labels, covariance, sample.floor, columns)
        if (mismatch := _mismatch(memberships_in(clouds, reduced), labels)) < least:
            least, best = mismatch, {"axes": axes, **clouds._asdict()}
    least -= _NEGLIGIBLE
    for stretch in (np.eye(columns), sample.stretch):
        if least > 0:
            others = nearest_neighbours(reduced @ stretch, NEIGHBOURS + 1)[0][:, 1:]
            if (mismatch := _mismatch(_votes(others, labels), labels)) < least:
                least, best = mismatch, {"axes": axes @ stretch, "voters": reduced @ stretch, "votes": labels}
    return {"centre": sample.centre, **best}


def _memberships(model: Model, vectors: Floats) -> Floats:
    shares = np.ones((len(vectors), 1))
    if "centres" in model or "centre" in model:
        points = _lens(model).place(vectors)
        if "centres" in model:
            shares = fuzzy_memberships(points, model["centres"], 2.0)
        elif "voters" in model:
            points = (points - model["centre"]) @ model["axes"]
            shares = _votes(
                nearest_neighbours(model["voters"], NEIGHBOURS, queries=points)[0], model["votes"]
            )
        else:
            clouds = Gaussians(*(model[name] for name in Gaussians._fields))
            shares = memberships_in(clouds, (points - model["centre"]) @ model["axes"])
    if not len(balls := model["rare_balls"]):
        return shares
    rare = in_balls(vectors, model["rare_coordinates"], balls)[:, None]
    return np.hstack([shares * (rare < 0), rare == np.arange(len(balls))])


def _mismatch(memberships: Floats, labels: Labels) -> float:
    """The share of rows put in another cluster, plus a little for doubt about the rest."""
    own = memberships[np.arange(len(labels)), labels]
    return float(np.mean(memberships.argmax(axis=1) != labels) + np.mean(1 - own) / 4)


def _votes(neighbours: Ints, labels: Labels) -> Floats:
    """The second nearest has half the vote of the nearest, the third a third, and so on."""
    (count, voters), k = neighbours.shape, int(labels.max()) + 1
    weights = 1 / np.arange(1, voters + 1)
    cells = labels[neighbours] + k * np.arange(count)[:, None]
    votes = np.bincount(cells.ravel(), np.tile(weights / weights.sum(), count), count * k)
    return np.asarray(votes, np.float64).reshape(count, k)


def _put_marked_first(model: Model, vectors: Floats, memberships: Floats) -> None:
    """A row of the sample keeps its own label: that membership is raised to be the largest, narrowly."""
    if len(marks := model["marks"]):
        own = (vectors - model["probe"][0]) @ model["probe"][1]
        nearest = np.minimum(np.searchsorted(marks, own - _SAME_ROW), len(marks) - 1)
        rows = np.flatnonzero(np.abs(marks[nearest] - own) <= _SAME_ROW)
        memberships[rows, model["marked"][nearest[rows]]] = 1.01 * memberships[rows].max(axis=1)
        memberships[rows] /= memberships[rows].sum(axis=1, keepdims=True)
