"""HDBSCAN's choice of clusters from a tree (Campello, Moulavi and Sander 2013), in one pass up and one down.

A branch of at least `min_size` rows is a cluster, which lasts until it meets another. Its stability sums,
over its rows, 1 / height from where the row joins to where the cluster ends. A cluster is kept if it is at
least as stable as the best choice among its parts.
"""

import numpy as np

from engine.compiling.compiler import kernel
from engine.jobs import check_cancelled
from engine.support.arrays import Flags, Floats, Labels
from engine.support.threads import take_rows

_ROUNDING = 1e-9
_SMALL, _NOISE = -2, -1


def stable_clusters(linkage: Floats, sizes: Floats, cores: Floats, min_size: int) -> tuple[Labels, Floats]:
    """Each leaf's cluster, or -1, and how firmly it belongs there. A leaf stands for `sizes` equal rows."""
    heights = np.concatenate((cores, linkage[:, 2]))
    least = heights.min(where=heights > 0, initial=heights.max() or 1.0)
    # Equal rows count as very dense, not infinitely so.
    densities = least / np.maximum(heights, least * _ROUNDING)
    mass, cluster = np.resize(sizes, len(heights)), np.empty(len(heights), np.int32)
    most = 2 * int(sizes.sum()) // min_size + 1
    peak, kept = np.zeros(most), np.zeros(most, np.bool_)
    check_cancelled()
    _weigh(linkage, densities, mass, min_size, cluster, np.zeros(most), np.zeros(most), peak, kept)
    labels, names = np.full(len(heights), _NOISE, np.int32), np.full(most, _NOISE, np.int32)
    check_cancelled()
    _hand_down(linkage, densities, cluster, kept, names, labels)
    check_cancelled()
    labels, peaks = labels[: len(sizes)], np.zeros(most + 1)
    peaks[names] = peak
    own_peak = take_rows(peaks, labels)
    firmness = np.minimum(densities[: len(sizes)], own_peak) / np.where(own_peak > 0, own_peak, 1)
    return labels, np.where(labels == _NOISE, 0.0, np.where(own_peak > 0, firmness, 1.0))


@kernel
def _weigh(
    linkage: Floats,
    densities: Floats,
    mass: Floats,
    min_size: int,
    cluster: Labels,
    joined: Floats,
    best: Floats,
    peak: Floats,
    kept: Flags,
) -> None:
    """By cluster, `joined` sums the densities at which rows join, and `best` is its parts' stability."""
    leaf_count, count = len(linkage) + 1, 0
    for node in range(len(mass)):
        density, own, parts = densities[node], _SMALL, 0.0
        added = mass[node]
        if node >= leaf_count:
            left, right = int(linkage[node - leaf_count, 0]), int(linkage[node - leaf_count, 1])
            added = mass[node] = mass[left] + mass[right]
            if cluster[left] != _SMALL and cluster[right] != _SMALL:
                for child in (left, right):
                    ending = cluster[child]
                    stability = joined[ending] - mass[child] * density
                    kept[ending] = stability >= best[ending] and stability > _ROUNDING * joined[ending]
                    parts += max(stability, best[ending])
            elif cluster[left] != _SMALL:
                own, added = cluster[left], mass[right]
            elif cluster[right] != _SMALL:
                own, added = cluster[right], mass[left]
        if own == _SMALL and mass[node] >= min_size:
            own, best[count] = count, parts
            count += 1
        cluster[node] = own
        if own != _SMALL:
            joined[own] += added * density
            if peak[own] == 0 and density <= 1:  # above 1 are only equal rows
                peak[own] = density


@kernel
def _hand_down(
    linkage: Floats, densities: Floats, cluster: Labels, kept: Flags, names: Labels, labels: Labels
) -> None:
    """Label the nodes under the topmost kept clusters. A small branch takes the density where it joins."""
    leaf_count, count = len(linkage) + 1, 0
    for node in range(len(labels) - 1, -1, -1):
        own = cluster[node]
        if labels[node] == _NOISE and own != _SMALL and kept[own]:
            labels[node] = names[own] = count
            count += 1
        if node >= leaf_count:
            for side in range(2):
                child = int(linkage[node - leaf_count, side])
                labels[child] = labels[node]
                if cluster[child] == _SMALL:
                    densities[child] = densities[node]
