"""One plain sentence and one short name for each cluster."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from engine.analysis.amounts import AmountProfile
from engine.analysis.column_profile import ALL, ColumnProfile, Grouping, Trait
from engine.analysis.whereabouts import among_distances, on_the_globe
from engine.jobs import check_cancelled
from engine.prepare.dataset import Dataset
from engine.support.arrays import Floats, Ints
from engine.support.wording import listed

NOTABLE = 0.25
"""Standard deviations from all rows."""
_TRAITS = 3
_MOST_TWINS = 50
_SHORT_NAME = 22


def cluster_traits(
    dataset: Dataset, grouping: Grouping, features: Sequence[ColumnProfile], typical: Sequence[Ints]
) -> list[list[Trait]]:
    """What most sets each cluster apart, strongest first. Where it lies comes before all else."""
    traits: list[list[Trait]] = [[] for _ in range(grouping.count)]
    place = {profile.type: profile for profile in features if profile.type in ("latitude", "longitude")}
    if dataset.space.metric == "precomputed":
        traits = among_distances(dataset, grouping, typical)
    elif len(place) == 2:
        traits = on_the_globe(dataset, place["latitude"], place["longitude"], typical)
        features = [profile for profile in features if profile not in place.values()]
    if not features:
        return traits
    strengths = np.array([profile.strengths[:ALL] for profile in features]).T.round(9)
    for cluster, (line, found) in enumerate(zip(strengths, traits, strict=True)):
        check_cancelled()
        if not found and line.max() < 2 * NOTABLE and (middling := _in_the_middle(features, cluster)):
            found += middling
            continue
        strongest = np.argsort(-line, kind="stable")[: _TRAITS - len(found)]
        for at in strongest:  # each further trait must say more to earn its place
            if line[at] >= max(NOTABLE * (1.6 if len(found) > 1 else 1), line.max() / 3):
                found.append(features[at].trait(cluster))
    _tell_twins_apart(traits, features, strengths)
    return traits


def _tell_twins_apart(
    traits: list[list[Trait]], features: Sequence[ColumnProfile], strengths: Floats
) -> None:
    """Clusters with the same leading traits get, as their second, the one in which they differ most."""
    alike = defaultdict[frozenset[str], list[int]](list)
    for cluster, found in enumerate(traits[:_MOST_TWINS]):
        alike[frozenset(trait.short for trait in found[:2])].append(cluster)
    for shorts, twins in alike.items():
        if len(shorts) < 2 or len(twins) < 2:
            continue
        contrasts = np.array([profile.contrasts[twins] for profile in features]).T
        for cluster, own in zip(twins, contrasts, strict=True):
            apart = np.abs(own - contrasts.mean(axis=0)) * (strengths[cluster] >= NOTABLE)
            for at in np.argsort(-apart, kind="stable")[:_TRAITS]:
                if apart[at] >= NOTABLE and (trait := features[at].trait(cluster)).short not in shorts:
                    first, *rest = (each for each in traits[cluster] if each != trait)
                    traits[cluster] = [first, trait, *rest][:_TRAITS]
                    break


def _in_the_middle(features: Sequence[ColumnProfile], cluster: int) -> list[Trait]:
    """A cluster that stands out in nothing may still lie between the others in what divides them."""
    return [
        profile.trait(cluster, "middling")
        for profile in features[:2]
        if isinstance(profile, AmountProfile)
        and profile.separation > 0.5
        and np.nanmin(profile.figures[:ALL]) < profile.figures[cluster] < np.nanmax(profile.figures[:ALL])
    ]


def cluster_sentences(traits: Sequence[Sequence[Trait]], sizes: Ints) -> tuple[str, ...]:
    """`sizes` ends with that of noise."""
    if len(traits) == 1 and not sizes[-1]:
        return ("Holds every row.",)
    texts = (
        listed([trait.words for trait in found if trait.words]) or "near the average on every feature"
        for found in traits
    )
    pairs = zip(texts, sizes, strict=False)
    return tuple(f"{_capitalised(text)}." if size else "Holds no rows." for text, size in pairs)


def suggested_names(traits: Sequence[Sequence[Trait]]) -> tuple[str, ...]:
    """Two traits if they fit, and more where clusters would share a name."""
    if len(traits) < 2:
        return ("",) * len(traits)

    def name(found: Sequence[Trait], length: int) -> str:
        return _capitalised(", ".join(dict.fromkeys(trait.short for trait in found[:length])))

    lengths = [
        2 if len(name(found, 2)) <= _SHORT_NAME and found[1:] and found[1].words else 1 for found in traits
    ]
    for _ in range(_TRAITS):
        names = [name(found, length) or "Near average" for found, length in zip(traits, lengths, strict=True)]
        uses = Counter(names)
        lengths = [length + (uses[each] > 1) for length, each in zip(lengths, names, strict=True)]
    return tuple(each if uses[each] == 1 else f"{each} ({at + 1})" for at, each in enumerate(names))


def _capitalised(text: str) -> str:
    """A name such as pH keeps its own capitals."""
    return text[:1].upper() + text[1:] if text.partition(" ")[0].islower() else text
