"""How strongly the groups of a partition are linked in a graph, and merging the most linked."""

import numpy as np

from engine.algorithms.spectral.eigenvectors import Graph
from engine.compiling.compiler import kernel
from engine.support.arrays import Floats, Ints, Labels


def group_links(graph: Graph, labels: Labels) -> Floats:
    """The total weight between each two groups; the diagonal holds the weight inside each."""
    count = int(labels.max()) + 1
    links = np.zeros((count, count))
    _add_links(*graph, labels, links)
    return links


def leaks(graph: Graph, labels: Labels) -> Floats:
    """For each group, the share of its links that leave it. Their sum is the normalised cut."""
    links = group_links(graph, labels)
    shares: Floats = np.maximum(1 - links.diagonal() / links.sum(axis=1), 0)
    return shares


def merged_groups(graph: Graph, labels: Labels) -> Labels:
    """Line k gives each group's cluster when k are left, if each merge lowers the normalised cut most."""
    links = group_links(graph, labels)
    volumes = links.sum(axis=1)
    np.fill_diagonal(links, 0)
    history = np.zeros((len(links) + 1, len(links)), np.int32)
    history[-1] = np.arange(len(links))
    _merge(links, links.sum(axis=1), volumes, history)
    return history


@kernel
def _add_links(starts: Ints, ends: Ints, weights: Floats, labels: Labels, links: Floats) -> None:
    for row in range(len(labels)):
        own, inside = labels[row], 0.0
        for edge in range(starts[row], starts[row + 1]):
            other = labels[ends[edge]]
            if other == own:
                inside += weights[edge]
            else:
                links[own, other] += weights[edge]
        links[own, own] += inside


@kernel
def _merge(links: Floats, cuts: Floats, volumes: Floats, history: Labels) -> None:
    """The live groups are numbered from 0 throughout: the last takes the place of the one merged away."""
    for live in range(len(links), 1, -1):
        best, kept, gone = -np.inf, 0, 1
        for a in range(live):
            for b in range(a + 1, live):
                together = (cuts[a] + cuts[b] - 2 * links[a, b]) / (volumes[a] + volumes[b])
                gain = cuts[a] / volumes[a] + cuts[b] / volumes[b] - together
                if gain > best:
                    best, kept, gone = gain, a, b
        last = live - 1
        cuts[kept] = max(cuts[kept] + cuts[gone] - 2 * links[kept, gone], 0.0)
        volumes[kept] += volumes[gone]
        for other in range(live):
            links[kept, other] = links[other, kept] = links[kept, other] + links[gone, other]
        for other in range(live):
            links[gone, other] = links[other, gone] = links[last, other]
        cuts[gone], volumes[gone] = cuts[last], volumes[last]
        for group in range(history.shape[1]):
            old = history[live, group]
            history[last, group] = kept if old == gone else gone if old == last else old
