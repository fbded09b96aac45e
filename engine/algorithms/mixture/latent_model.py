"""A fitted latent class model as the named arrays of a Result."""

from collections.abc import Mapping

import numpy as np

from engine.algorithms.mixture.latent import LatentFit
from engine.algorithms.mixture.latent_coding import LONGITUDE, Coding
from engine.support.arrays import Array, Floats

FIT_HEADINGS = ("Classes", "Log-likelihood", "Parameters", "AIC", "BIC", "Entropy", "Smallest class", "Rows")
"""Of `LatentFit.figures`, and so of the model's `fits`."""


def model_of(fit: LatentFit, tried: list[LatentFit]) -> dict[str, Array]:
    return fit.rows.coding._asdict() | {"sums": fit.sums, "fits": np.array([each.figures for each in tried])}


def read_model(model: Mapping[str, Array]) -> tuple[Coding, Floats]:
    return Coding(*(model[name] for name in Coding._fields)), model["sums"]


def is_whole(model: Mapping[str, Array], k: int) -> bool:
    """Whether stored arrays are safe to give to the kernels."""
    if not {*Coding._fields, "sums", "fits"} <= model.keys():
        return False
    (coding, sums), columns, slots = read_model(model), model["family"].size, model["answer"].size
    shapes = [(columns,)] * 6 + [(columns + 1,), (slots,), (slots, k)]
    if [each.shape for each in (*coding, sums)] != shapes or model["fits"].shape[1:] != (len(FIT_HEADINGS),):
        return False
    if any(model[name].dtype != (np.int64 if name in ("family", "first") else np.float64) for name in model):
        return False
    widths = np.diff(coding.first)
    return bool(
        all(np.isfinite(each).all() for each in (*coding, sums))
        and (coding.first[0], coding.first[-1]) == (2, slots)
        and np.where(coding.is_answered, widths >= 0, widths == 3).all()
        and ((coding.family >= 0) & (coding.family <= LONGITUDE) & (coding.scale > 0)).all()
    )
