"""What the Experiment window shows of one score, worked out without Qt in a job."""

from dataclasses import dataclass, replace

from engine.analysis.experiments.significance import Ranking, ranking
from engine.analysis.experiments.summary import Summary
from engine.analysis.experiments.tables import TextTable, members_table, pairs_table, score_table
from gui.scene.grid import Grid, grid_of

_BEST_ON_PAPER = "#e6eefc"
_METHODS_ACROSS = 6


@dataclass(frozen=True, eq=False)
class Board:
    summary: Summary
    value: int
    """Which of the varied values."""
    scores: TextTable
    ranking: Ranking | None
    pairs: TextTable | None
    members: TextTable | None

    @property
    def is_turned(self) -> bool:
        """Many methods fit the screen better down the side than along the top."""
        plan = self.summary.plan
        return len(plan.entrants) > max(_METHODS_ACROSS, len(plan.sources))

    @property
    def shown_scores(self) -> TextTable:
        return turned(self.scores) if self.is_turned else self.scores


def turned(table: TextTable) -> TextTable:
    """A line for each method."""
    (_, *headings), *lines = map(list, zip(table.headings, *table.lines, strict=True))
    bold = frozenset((column - 1, line + 1) for line, column in table.bold)
    return replace(table, headings=["Method", *headings], lines=lines, bold=bold)


def board_of(summary: Summary, value: int, with_pairs: bool = True) -> Board:
    pairs = pairs_table(summary, value) if with_pairs else None
    ranked = ranking(summary.complete(value))
    return Board(summary, value, score_table(summary, value), ranked, pairs, members_table(summary, value))


def as_grid(table: TextTable) -> Grid:
    return replace(
        grid_of(table.headings, table.lines, *range(table.text_columns)),
        note=table.note,
        tint=lambda line, column: _BEST_ON_PAPER * ((line, column) in table.bold),
        bold=table.bold,
    )
