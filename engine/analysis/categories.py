"""How the answers of a category, an order or a yes-or-no column are shared among the clusters."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from engine.analysis.column_profile import (
    ALL,
    ColumnProfile,
    Difference,
    Grouping,
    Trait,
    chi_square_tail,
    explained,
)
from engine.jobs import check_cancelled
from engine.support.arrays import Flags, Floats, Ints
from engine.support.wording import percent_text
from engine.tables.table import Column

MOST_CATEGORIES = 50
OTHERS = "All others"
_LEAST_SHARE = 0.25
"""A rarer answer does not describe its cluster."""
_SPEAKS_FOR_ITSELF = re.compile(r"(?i)(?!(yes|no|none|true|false|other|low|medium|high)$)\D*[^\W\d]{3}.*")


@dataclass(eq=False, kw_only=True)
class ShareProfile(ColumnProfile):
    levels: tuple[str, ...]
    """Lowest first if they have an order. Else commonest first, with OTHERS past MOST_CATEGORIES."""
    cells: Ints
    """The rows of each cluster at each level."""
    shares: Floats
    fresh: Flags
    """For each level, whether it tells more than a level of an earlier column did."""
    telling: Ints
    """For each cluster, the level that marks it out; for an order, the lowest level of its upper part."""

    @property
    def varies(self) -> bool:
        return int(np.count_nonzero(self.cells[ALL])) > 1

    @property
    def histogram(self) -> Floats | None:
        return np.nan_to_num(self.shares) if self.type == "order" and len(self.levels) > 2 else None

    @property
    def by_level(self) -> tuple[Floats, Floats]:
        """The figures and contrasts of each level."""
        return self.shares.T, _standardised(self.shares).T

    def level_of(self, rows: Ints) -> Ints:
        """For rows of the table, the place of each one's level; -1 for a gap."""
        codes, names = self.column.categories()
        places = {level: at for at, level in enumerate(self.levels)}
        return np.array([*(places.get(name, len(places) - 1) for name in names), -1])[codes[rows]]

    def text(self, figure: float) -> str:
        return f"{figure:.0%}" if np.isfinite(figure) else ""

    def trait(self, cluster: int) -> Trait:
        level, name, title = int(self.telling[cluster]), self.called, self.titled
        if self.type == "order":
            above = self.cells[:, level:].sum(axis=1) / np.maximum(self.counts, 1)
            high = bool(above[cluster] > above[ALL])
            own, overall = map(percent_text, (above if high else 1 - above)[[cluster, ALL]])
            side, part = "high" if high else "low", _part(self.levels, level, high, "“{}”")
            return Trait(f"{side} {title} ({own} at {part}, against {overall})", f"{side} {name}")
        share, usual = self.shares[[cluster, ALL], level].tolist()
        answer = self.statistic if self.type == "yesno" else self.levels[level]
        if share < usual:
            often = "never" if share == 0 else "seldom" if share < 1 / 3 else "less often"
            short = f"{'not' if share < 1 / 3 else 'less'} {name}"
        else:
            often = "always" if share == 1 else "mostly" if share > 0.5 else "often"
            short = self._named_for(answer)
        figures = f"{percent_text(share)} against {percent_text(usual)} overall"
        return Trait(f"{title} {often} “{answer}” ({figures})", short)

    def _named_for(self, answer: str) -> str:
        if _SPEAKS_FOR_ITSELF.fullmatch(answer):
            return answer
        if answer.lower() == "yes" or self.type == "yesno":
            return self.called
        return f"no {self.called}" if answer.lower() in ("no", "none") else f"{self.called} {answer}"

    def _tested(self) -> Difference | None:
        if self.type == "order":
            return super()._tested()
        cells = self.cells[:ALL]
        cells = cells[np.ix_(cells.any(axis=1), cells.any(axis=0))]
        if min(cells.shape) < 2:
            return None
        expected = np.outer(cells.sum(axis=1), cells.sum(axis=0) / cells.sum())
        freedom = (len(cells) - 1) * (cells.shape[1] - 1)
        p = chi_square_tail((np.square(cells - expected) / expected).sum(), freedom)
        return Difference("chi-square", p, bool((expected < 5).mean() > 0.2))


def share_profiles(columns: Iterable[tuple[Column, str, bool]], grouping: Grouping) -> Iterator[ShareProfile]:
    """For each column with its type, and whether it is a feature."""
    seen: set[bytes] = set()
    for column, type, is_feature in columns:
        check_cancelled()
        levels, cells = _counted(column, type != "category", grouping)
        if not cells.any():
            continue
        # "No internet service", in each of six columns, tells only what the first of them told.
        keys = [line.tobytes() for line in cells.T]
        fresh = np.array([len(keys) < 3 or key not in seen for key in keys])
        fresh[MOST_CATEGORIES:] = False
        seen.update(keys)
        counts = cells.sum(axis=1)
        shares = cells / np.where(counts > 0, counts, np.nan)[:, None]
        is_order = type == "order" and len(levels) > 1
        if is_order:
            shown, figures, telling, strengths, separation = _by_rank(cells, shares)
        else:
            shown, figures, telling, strengths, separation = _by_answer(cells, shares, fresh, type == "yesno")
        if type == "category" and "yes" in (words := [level.lower() for level in levels]):
            figures = shares[:, shown := words.index("yes")]
        statistic = _part(levels, shown, True, "{}") if is_order else levels[shown]
        yield ShareProfile(
            column=column,
            type=type if is_order or type != "order" else "category",
            is_feature=is_feature,
            grouping=grouping,
            counts=counts,
            statistic="yes" if type == "yesno" and statistic.isascii() and len(statistic) == 1 else statistic,
            figures=figures,
            contrasts=_standardised(figures),
            strengths=strengths,
            separation=separation,
            levels=levels,
            cells=cells,
            shares=shares,
            fresh=fresh,
            telling=telling,
        )


def _counted(column: Column, in_order: bool, grouping: Grouping) -> tuple[tuple[str, ...], Ints]:
    codes, levels = column.categories()
    groups = grouping.of_row
    if not in_order:
        totals = np.bincount(codes[grouping.rows] + 1, minlength=len(levels) + 1)[1:]
        shown = np.argsort(-totals, kind="stable")[: min(np.count_nonzero(totals), MOST_CATEGORIES)]
        places = np.append(np.full(len(levels), len(shown)), -1)
        places[shown] = np.arange(len(shown))
        others = (OTHERS,) if np.count_nonzero(totals) > len(shown) else ()
        codes, levels = places[codes], (*(levels[code] for code in shown), *others)
    width = len(levels) + 2  # gaps come first, and rows that were left out may hold a level past the last
    cells = np.bincount((groups + np.int64(1)) * width + codes + 1, minlength=(grouping.count + 2) * width)
    cells = cells.reshape(-1, width)[1:, 1:-1]
    cells[ALL] = cells.sum(axis=0)
    return levels, cells


def _by_answer(
    cells: Ints, shares: Floats, fresh: Flags, is_yes_no: bool
) -> tuple[int, Floats, Ints, Floats, float]:
    between, within = _sums_of_squares(cells.sum(axis=1), shares)
    tau = between.sum() / (between.sum() + within.sum() or 1)  # Goodman and Kruskal's
    if is_yes_no:
        yes = shares[:, -1]
        strengths = np.abs(_standardised(yes)) * (np.fmax(yes, yes[ALL]) >= _LEAST_SHARE)
        return shares.shape[1] - 1, yes, np.full(len(cells), shares.shape[1] - 1), strengths, float(tau)
    shown = 1 if shares.shape[1] == 2 else int(np.argmax(between * fresh))
    gains = _standardised(shares) * (shares >= _LEAST_SHARE) * fresh
    return shown, shares[:, shown], gains.argmax(axis=1), gains.max(axis=1), float(tau)


def _by_rank(cells: Ints, shares: Floats) -> tuple[int, Floats, Ints, Floats, float]:
    """The figure is the share of the scale's upper half, unless another cut tells much more."""
    counts = cells.sum(axis=1)
    above = np.cumsum(cells[:, :0:-1], axis=1)[:, ::-1] / np.where(counts > 0, counts, np.nan)[:, None]
    between = _sums_of_squares(counts, above)[0]
    middle = (cells.shape[1] - 1) // 2
    cut = middle if between[middle] >= between.max() / 2 else int(between.argmax())
    ranks = np.cumsum(shares[ALL]) - shares[ALL] / 2
    means = shares @ ranks
    squares = np.nansum(cells * np.square(ranks - means[:, None]), axis=1)
    strengths = np.nan_to_num(np.abs(means - means[ALL]) / (np.sqrt(squares[ALL] / counts[ALL]) or np.inf))
    separation = explained(counts[:ALL], means[:ALL], squares[:ALL].sum())
    towards = np.nan_to_num((above - above[ALL]) * np.sign(means - means[ALL])[:, None])
    return cut + 1, above[:, cut], towards.argmax(axis=1) + 1, strengths, float(separation)


def _sums_of_squares(counts: Ints, shares: Floats) -> tuple[Floats, Floats]:
    """Between and within the clusters, for the yes-or-no column of each level."""
    sizes, shares = counts[:ALL].astype(np.float64), np.nan_to_num(shares[:ALL])
    middle = sizes @ shares / max(sizes.sum(), 1)
    return sizes @ np.square(shares - middle), sizes @ (shares * (1 - shares))


def _standardised(shares: Floats) -> Floats:
    spread = np.sqrt(shares[ALL] * (1 - shares[ALL]))
    contrasts: Floats = np.nan_to_num((shares - shares[ALL]) / np.where(spread > 0, spread, np.inf))
    return contrasts


def _part(levels: tuple[str, ...], cut: int, upper: bool, form: str) -> str:
    """The levels from `cut` upward, or those below it."""
    level = levels[cut if upper else cut - 1]
    text = level if level.lstrip("+-").isdigit() else form.format(level)
    return text if cut == (len(levels) - 1 if upper else 1) else f"{text} or {'above' if upper else 'below'}"
