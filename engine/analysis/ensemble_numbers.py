"""The numbers behind an ensemble's plots."""

import numpy as np
import polars as pl

from engine.analysis.run import Run
from engine.errors import InputError
from engine.results import Ensemble, Result
from engine.support.arrays import Array, Flags, Ints
from engine.support.threads import map_chunks

MOST_PAIRED_ROWS = 5_000


def member_labels(result: Result, in_use: bool = True) -> list[Array]:
    """Each member's labels, with -1 where it has none; of all members unless only those `in_use`."""
    ensemble = _ensemble_of(result)
    labelled = np.split(_labelled(result), _first_clusters(ensemble)[1:-1])
    used = _kept(ensemble) | (not in_use)
    return [
        labels if real.all() else np.where(real[labels], labels, -1)
        for labels, real, is_used in zip(ensemble.members, labelled, used, strict=True)
        if is_used
    ]


def coassociation_order(result: Result) -> Ints:
    """The rows as the co-association image shows them, from its first pixel to its last."""
    from engine.algorithms.ensemble.frames import rows_in_image

    return rows_in_image(result)


def coassociation_frame(run: Run) -> pl.DataFrame | None:
    """For each pair of rows, the share of the members in use that put them together."""
    if run.result.ensemble is None:
        return None
    members, count = member_labels(run.result), len(run.result.labels)
    if count > MOST_PAIRED_ROWS:
        raise InputError(
            f"The co-association matrix is written for at most {MOST_PAIRED_ROWS:,} rows, and this run has "
            f"{count:,}. The members' labels (member-labels) hold the same facts at any size."
        )
    shares = np.zeros((count, count))

    def fill(start: int, stop: int) -> None:
        together = np.zeros((stop - start, count), np.int16)
        for labels in members:
            together += (labels[start:stop, None] == labels) & (labels >= 0)
        shares[start:stop] = (together / len(members)).round(6)

    map_chunks(fill, count, 128)
    numbers = run.dataset.rows + 1
    frame = pl.DataFrame(shares, schema=[str(number) for number in numbers], orient="col")
    return frame.insert_column(0, pl.Series("Row", numbers))


def member_frame(run: Run) -> pl.DataFrame | None:
    """A line for each member. Its weight is the mean, over the rows, of what its clusters count for."""
    if (clusters := cluster_frame(run)) is None:
        return None
    ensemble = _ensemble_of(run.result)
    counted = (clusters["Rows"] * clusters["Weight"] * clusters["Used"]).to_numpy()
    weights = np.bincount(clusters["Member"].to_numpy() - 1, counted) / len(run.result.labels)
    scores = {"Weight": weights, "Quality": ensemble.quality, "Diversity": ensemble.diversity}
    return pl.DataFrame(
        {
            "Member": np.arange(len(weights)) + 1,
            "Name": ensemble.member_names,
            "Clusters": np.bincount(clusters["Member"].to_numpy() - 1),
            "Used": _kept(ensemble),
            **{name: values.round(6) for name, values in scores.items() if values is not None},
        }
    )


def cluster_frame(run: Run) -> pl.DataFrame | None:
    """A line for each cluster of each member."""
    if (ensemble := run.result.ensemble) is None:
        return None
    first, labelled = _first_clusters(ensemble), _labelled(run.result)
    member = np.repeat(np.arange(len(first) - 1), np.diff(first))
    weights = np.ones(len(member)) if ensemble.cluster_weights is None else ensemble.cluster_weights
    columns = {
        "Member": member + 1,
        "Cluster": np.arange(len(member)) - first[member] + 1,
        "Rows": np.concatenate([np.bincount(labels) for labels in ensemble.members]),
        "Weight": weights.round(6),
        "Used": labelled if ensemble.cluster_kept is None else ensemble.cluster_kept,
    }
    return pl.DataFrame(columns).filter(labelled)


def label_frame(run: Run) -> pl.DataFrame | None:
    """Each row's cluster in each member, counted from 1."""
    if run.result.ensemble is None:
        return None
    members = enumerate(member_labels(run.result, in_use=False), 1)
    columns = {f"Member {number}": pl.Series(labels + 1).replace(0, None) for number, labels in members}
    return pl.DataFrame({"Row": run.dataset.rows + 1, **columns})


def _ensemble_of(result: Result) -> Ensemble:
    assert result.ensemble is not None
    return result.ensemble


def _kept(ensemble: Ensemble) -> Flags:
    return np.ones(len(ensemble.members), bool) if ensemble.kept is None else ensemble.kept


def _first_clusters(ensemble: Ensemble) -> Ints:
    return np.concatenate([[0], np.cumsum(ensemble.members.max(axis=1).astype(np.int64) + 1)])


def _labelled(result: Result) -> Flags:
    """For each cluster of each member, whether it is more than the rows that the member leaves blank."""
    return ~np.isin(np.arange(_first_clusters(_ensemble_of(result))[-1]), result.model.get("blanks", []))
