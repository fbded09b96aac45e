"""A short rule for each cluster, in the table's own units, tried on rows that it was not made from."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np

from engine.analysis.amounts import AmountProfile, moments_of
from engine.analysis.categories import ShareProfile
from engine.analysis.column_profile import ALL, ColumnProfile, Grouping
from engine.analysis.decision_tree import Node, grow_tree
from engine.analysis.profiles import Profiles
from engine.results import NOISE
from engine.support.arrays import Flags, Floats, Ints
from engine.support.sampling import order_by_label, sample_rows
from engine.support.wording import counted, percent_text
from engine.tables.retyping import value_text

MOST_CLUSTERS = 30
_MOST_COLUMNS = 40
_SAMPLE = 15_000
_MOST_TRAINING_ROWS = 5000
_LEAST_OF_A_CLUSTER = 60
_HELD_ASIDE = 3
"""One row in this many."""
_TOO_FEW_TO_SPARE = 100
_OPEN_ENDS: tuple[dict[str, Any], ...] = ({"above": -math.inf}, {"up_to": math.inf})


@dataclass(frozen=True)
class Condition:
    """A gap meets no condition."""

    profile: ColumnProfile
    above: float = -math.inf
    up_to: float = math.inf
    codes: frozenset[int] | None = None
    """Instead of those bounds: the allowed codes of the column's categories."""

    def holds(self, rows: Ints) -> Flags:
        values = _values(self.profile, rows)
        if self.codes is not None:
            return np.isin(values, list(self.codes))
        return (values > self.above) & (values <= self.up_to)

    def overlaps(self, other: "Condition") -> bool:
        if self.codes is not None and other.codes is not None:
            return bool(self.codes & other.codes)
        return max(self.above, other.above) < min(self.up_to, other.up_to)

    def covers(self, other: "Condition") -> bool:
        if self.codes is not None and other.codes is not None:
            return self.codes >= other.codes
        return self.above <= other.above and self.up_to >= other.up_to

    @property
    def words(self) -> str:
        name, column = self.profile.called, self.profile.column
        if self.codes is None:
            return f"{name} {self._range_words()}"
        levels = column.categories()[1]
        inside = [levels[code] for code in sorted(self.codes)]
        outside = [level for code, level in enumerate(levels) if code not in self.codes]
        if self.profile.type == "order" and len(inside) > 1:
            if inside[0] == levels[0]:
                return f"{name} is {inside[-1]} or below"
            return f"{name} is {inside[0]} " + (
                "or above" if inside[-1] == levels[-1] else f"to {inside[-1]}"
            )
        if len(outside) < len(inside) > 2:
            return f"{name} is not {' or '.join(outside)}"
        return f"{name} is {' or '.join(inside)}"

    def _range_words(self) -> str:
        above, up_to = self.above, self.up_to
        if (
            isinstance(self.profile, AmountProfile)
            and self.profile.is_whole
            and min(abs(above), abs(up_to)) < 20
        ):
            least, most = self._bound(np.floor(above) + 1), self._bound(np.floor(up_to))
            if most and np.floor(up_to) == self.profile.quantiles[ALL, 0]:
                least = most
            if least and most:
                return f"is {least}" + f" to {most}" * (least != most)
            return f"is {least} or more" if least else f"is {most} or less"
        over, under = ("after", "until") if self.profile.type == "date" else ("above", "up to")
        bounds = ((over, self._bound(above)), (under, self._bound(up_to)))
        return " but ".join(f"{word} {bound}" for word, bound in bounds if bound)

    def _bound(self, value: float) -> str:
        if not math.isfinite(value):
            return ""
        if self.profile.type in ("date", "duration"):
            return value_text(self.profile.column, value)
        return f"{value:,.15g}" + "%" * (self.profile.column.unit == "%")


Branch: TypeAlias = dict[int, Condition]
"""By the place of its column."""


@dataclass(frozen=True)
class Rule:
    label: int
    branches: tuple[tuple[Condition, ...], ...]
    """A row meets the rule if it meets every condition of any branch. Empty if no short rule was found."""
    precision: float
    """Of the rows held aside that meet the rule, the share that are in its cluster. NaN if there are none."""
    coverage: float
    """Of the cluster's rows held aside, the share that meet the rule."""

    @property
    def words(self) -> str:
        """What all branches have in common is said once."""
        branches = [[condition.words for condition in branch] for branch in self.branches]
        if len(branches) < 2:
            return " and ".join(branches[0]) if branches else "No short rule"
        common = [words for words in branches[0] if all(words in branch for branch in branches)]
        rests = [[each for each in branch if each not in common] for branch in branches]
        joint = " or " if common and max(map(len, rests)) == 1 else "; or "
        ways = joint.join(" and ".join(rest) for rest in rests)
        return f"{' and '.join(common)} and ({ways})" if common else ways


@dataclass(frozen=True)
class Rules:
    """No row meets two of them."""

    rules: tuple[Rule, ...]
    accuracy: float
    held_aside: int
    in_turns: bool
    """Whether they were made from all rows, and judged by rules that were made without each third."""

    @property
    def summary(self) -> str:
        rows, right = counted(self.held_aside, "row"), percent_text(self.accuracy)
        if self.in_turns:
            return f"With each third of the {rows} held aside in turn, {right} went to the right cluster."
        return f"The rules put {right} of {rows} held aside in the right cluster."


def find_rules(profiles: Profiles) -> Rules | None:
    """None without features, with too many or too few clusters, or where no rule helps."""
    grouping = profiles.grouping
    classes = int(np.count_nonzero(grouping.sizes))
    if not profiles.features or classes < 2 or grouping.count > MOST_CLUSTERS:
        return None
    if grouping.sizes.max() < _HELD_ASIDE:
        return None
    in_turns = len(grouping.rows) < _TOO_FEW_TO_SPARE
    divisions = [_divided_rows(grouping, turn) for turn in range(_HELD_ASIDE if in_turns else 1)]
    trials = [(_learnt(profiles, training), held) for training, held in divisions]
    if not (branches := _learnt(profiles, grouping.rows) if in_turns else trials[0][0]):
        return None
    truth = np.concatenate([grouping.of_row[held] for _, held in trials])
    given = np.concatenate([_labels_by(*trial) for trial in trials])
    rules = []
    for group in np.flatnonzero(grouping.sizes).tolist():
        own = tuple(tuple(branch.values()) for label, branch in branches if label == group)
        hits = int(((given == group) & (truth == group)).sum()) * bool(own)
        met, members = int((given == group).sum()) * bool(own), int((truth == group).sum())
        shares = hits / (met or math.nan), hits / (members or math.nan)
        rules.append(Rule(group if group < grouping.count else NOISE, own, *shares))
    return Rules(tuple(rules), float(np.mean(given == truth)), len(truth), in_turns)


def _learnt(profiles: Profiles, training: Ints) -> list[tuple[int, Branch]]:
    """Each branch with its class; none if no split helps."""
    grouping = profiles.grouping
    classes = int(np.count_nonzero(grouping.sizes))
    columns = _likeliest(profiles.features, training, grouping)
    root = grow_tree(
        np.array([_values(profile, training) for profile in columns]),
        [profile.type == "category" for profile in columns],
        grouping.of_row[training].astype(np.int64),
        most_leaves=min(2 * classes + 2, 2 * MOST_CLUSTERS),
        deepest=max(4, math.ceil(math.log2(classes)) + 2),
    )
    return _shortened(list(_branches(root, columns, {}))) if root.children else []


def _labels_by(branches: list[tuple[int, Branch]], rows: Ints) -> Ints:
    """-1 for a row that meets no rule."""
    labels = np.full(len(rows), -1)
    for label, branch in branches:
        labels[np.logical_and.reduce([condition.holds(rows) for condition in branch.values()])] = label
    return labels


def _divided_rows(grouping: Grouping, turn: int) -> tuple[Ints, Ints]:
    """Rows to learn from, among which small clusters get more than their share, and rows held aside."""
    rows = np.random.default_rng(0).permutation(grouping.sample_of_all(_SAMPLE))
    rows = rows[order_by_label(grouping.of_row[rows])]
    groups = grouping.of_row[rows]
    is_held = (np.arange(len(rows)) - np.searchsorted(groups, groups) + 1) % _HELD_ASIDE == turn
    rest = rows[~is_held]
    training = np.union1d(
        rest[sample_rows(len(rest), _MOST_TRAINING_ROWS)], grouping.sample(_LEAST_OF_A_CLUSTER)[0]
    )
    return np.setdiff1d(training, rows[is_held]), rows[is_held]


def _values(profile: ColumnProfile, rows: Ints) -> Floats:
    if isinstance(profile, ShareProfile):
        codes = profile.column.categories()[0][rows]
        return np.where(codes < 0, np.nan, codes)
    assert profile.column.numbers is not None
    return profile.column.numbers[rows]


def _likeliest(features: Sequence[ColumnProfile], training: Ints, grouping: Grouping) -> list[ColumnProfile]:
    """Among many numbers some fit the rows held aside by luck, so those rows have no say in the choice."""
    if (
        len(features) <= _MOST_COLUMNS
    ):  # the first of equal splits wins, so columns that repeat another go last
        return sorted(features, key=lambda each: isinstance(each, ShareProfile) and not each.fresh.all())
    numbers = [profile for profile in features if profile.type != "category"]
    categories = [profile for profile in features if profile.type == "category"]
    rows = training[sample_rows(len(training), max(200, 2**21 // len(features)))]
    lines = np.array([_values(profile, rows) for profile in numbers]).reshape(len(numbers), len(rows))
    separation = moments_of(lines, grouping.of_row[rows], grouping.count).separation
    return [*(numbers[at] for at in np.argsort(-separation)[:_MOST_COLUMNS]), *categories[:_MOST_COLUMNS]]


def _shortened(leaves: list[tuple[int, Branch]]) -> list[tuple[int, Branch]]:
    """Without the conditions that keep out no other class, and the branches that are then needless."""

    def meet(one: Branch, other: Branch) -> bool:
        return all(one[line].overlaps(other[line]) for line in one.keys() & other.keys())

    for label, branch in leaves:
        rivals = [other for whose, other in leaves if whose != label]
        for line, condition in list(branch.items()):
            rest = {at: each for at, each in branch.items() if at != line}
            wider = [rest] * bool(rest)
            if math.isfinite(condition.up_to - condition.above):
                wider += [branch | {line: replace(condition, **end)} for end in _OPEN_ENDS]
            if found := next(
                (each for each in wider if not any(meet(each, rival) for rival in rivals)), None
            ):
                branch.clear()
                branch.update(found)
    kept: list[tuple[int, Branch]] = []
    for label, branch in sorted(leaves, key=lambda leaf: len(leaf[1])):
        if not any(all(at in branch and wide[at].covers(branch[at]) for at in wide) for _, wide in kept):
            kept.append((label, branch))
    return kept


def _branches(
    node: Node, columns: Sequence[ColumnProfile], conditions: Branch
) -> Iterator[tuple[int, Branch]]:
    """Each leaf's class, with one condition for each column that is tested on the way to it."""
    if not node.children or node.split is None:
        yield node.label, conditions
        return
    line, value = node.split.line, node.split.value
    profile = columns[line]
    if isinstance(profile, ShareProfile):
        whole = conditions.get(
            line, Condition(profile, codes=frozenset(range(len(profile.column.categories()[1]))))
        )
        codes = whole.codes or frozenset()
        left = frozenset(
            code for code in codes if code == value or (code < value and profile.type != "category")
        )
        sides = replace(whole, codes=left), replace(whole, codes=codes - left)
    else:
        whole = conditions.get(line, Condition(profile))
        sides = replace(whole, up_to=value), replace(whole, above=value)
    for child, side in zip(node.children, sides, strict=True):
        yield from _branches(child, columns, conditions | {line: side})
