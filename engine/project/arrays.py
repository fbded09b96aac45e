"""Checking the arrays of a project, since compiled code trusts their types, shapes and ranges."""

import math
import sys
from dataclasses import dataclass

import numpy as np

from engine.errors import InputError
from engine.jobs import check_cancelled
from engine.project.archive import ArchiveReader
from engine.support.arrays import Array, Floats
from engine.support.documents import Section, quoted

Shape = tuple[int | None, ...]
Limits = tuple[float, float]

FINITE = (-sys.float_info.max, sys.float_info.max)
POSITIVE = (math.ulp(0), FINITE[1])
SHARES = (-1e-6, 1 + 1e-6)


@dataclass(frozen=True)
class Arrays:
    """The arrays that the entries of one section name."""

    section: Section
    archive: ArchiveReader

    def required(self, key: str, kind: type, shape: Shape, limits: Limits | None = None) -> Array:
        """None in `shape` allows any length. `limits` refuse NaN too."""
        array = self.archive.read_array(self.section.text(key))
        fits = array.ndim == len(shape) and all(
            n in (None, m) for n, m in zip(shape, array.shape, strict=True)
        )
        self.check(key, fits and np.issubdtype(array.dtype, kind), "has the wrong size or type")
        values, limits = (array.view(np.uint8), (0, 1)) if kind is np.bool_ else (array, limits)
        if limits is not None and array.size:
            check_cancelled()
            low, high = float(values.min()), float(values.max())
            self.check(key, limits[0] <= low and high <= limits[1], "holds values that are out of range")
        return array

    def optional(self, key: str, kind: type, shape: Shape, limits: Limits | None = None) -> Array | None:
        return self.required(key, kind, shape, limits) if self.section.has(key) else None

    def check(self, key: str, holds: object, fault: str) -> None:
        if not holds:
            raise InputError(f"It is damaged: {quoted(self.section.place + key)} {fault}.")


def is_tree(linkage: Floats) -> bool:
    """Whether each merge joins two earlier nodes that nothing else joins, and counts their leaves."""
    leaf_count = len(linkage) + 1
    children, node = linkage[:, :2], np.arange(leaf_count, 2 * leaf_count - 1)
    if not ((children >= 0).all() and (children < node[:, None]).all() and (linkage[:, 2] >= 0).all()):
        return False
    whole = children.astype(np.int64)
    if (whole != children).any() or np.bincount(whole.ravel()).max(initial=0) > 1:
        return False
    sizes = np.concatenate([np.ones(leaf_count), linkage[:, 3]])
    return bool((sizes[whole[:, 0]] + sizes[whole[:, 1]] == linkage[:, 3]).all())
