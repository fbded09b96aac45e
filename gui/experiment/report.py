"""An experiment's report."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from engine.analysis.experiments.damage import DAMAGES
from engine.analysis.experiments.plan import Plan, value_text
from engine.analysis.experiments.summary import Summary
from engine.analysis.experiments.tables import TextTable, at_value
from engine.analysis.experiments.trials import SCORES
from engine.methods import get_method
from engine.support.version import VERSION
from engine.support.wording import counted, listed
from gui.experiment.board import Board, as_grid, board_of
from gui.experiment.plots import CurvePlot, RankPlot
from gui.experiment.state import ExperimentState
from gui.export.document import TEXT_WIDTH_MM, Block, Document, Heading, Picture, Table, Text
from gui.export.figures import Figure
from gui.export.writers import write_document
from gui.plots.plot import Plot
from gui.system.toolkit import windowless_application

_DEMSAR = (
    "Demšar, J. (2006). Statistical comparisons of classifiers over multiple data sets. "
    "Journal of Machine Learning Research, 7, 1-30."
)


def boards_of(summary: Summary) -> list[Board]:
    return [board_of(summary, value) for value in range(len(summary.plan.steps))]


def report_of(boards: Sequence[Board]) -> Document:
    """It draws, which only the main thread may."""
    plan = boards[0].summary.plan
    subtitle = f"{counted(len(plan.entrants), 'method')} on {counted(len(plan.sources), 'data set')}"
    return Document("Comparison of clustering methods", subtitle, list(_blocks(boards)))


def write_reports(summary: Summary, paths: Sequence[Path]) -> None:
    """For the command line."""
    windowless_application()
    document = report_of(boards_of(summary))
    for path in paths:
        write_document(path, document)


def _blocks(boards: Sequence[Board]) -> Iterator[Block]:
    summary = boards[0].summary
    plan, score = summary.plan, SCORES[summary.score]
    yield Heading("Results")
    if left := plan.size - int(summary.done.sum()):
        yield Text(
            f"The experiment is not finished: {left:,} of its {counted(plan.size, 'run')} are still to do.",
            "lead",
        )
    yield from _figure(
        boards[0], CurvePlot, 80, f"{score} against {plan.varied}, as the mean of the data sets."
    )
    for board in boards:
        yield from _tables(board.shown_scores)
        if board.ranking is not None:
            yield Text(board.ranking.sentence)
        height = 30 + 4 * len(plan.entrants)
        yield from _figure(
            board, RankPlot, height, f"Mean ranks by {score}{at_value(plan, board.value)}; 1 is best."
        )
        yield from _tables(board.pairs, board.members)
    for data, entrant, error in dict.fromkeys((*at[1:], text) for at, text in summary.errors.items()):
        yield Text(f"{plan.entrants[entrant].label} failed on {plan.sources[data].name}: {error}", "bullet")
    yield from (Heading("Methods"), Text(_design(plan)))
    for source in plan.sources:
        groups = f"; {counted(source.groups, 'known group')}" if source.groups else ""
        yield Text(f"{source.name}{groups}. {source.description}", "bullet")
    yield Heading("References")
    citations = dict.fromkeys(get_method(entrant.method).citation for entrant in plan.entrants)
    yield from (Text(citation, "small") for citation in (*citations, _DEMSAR))


def _design(plan: Plan) -> str:
    k = "the number of known groups" if plan.known_k else "chosen by each method"
    names, times = listed([entrant.label for entrant in plan.entrants]), counted(plan.repeats, "time")
    text = (
        f"{names} were each run {times} on each data set in Cluster Studio {VERSION}, with seeds from 0 "
        f"upward. Unless it was set, k was {k}; all other settings had their defaults. Ranks and tests "
        "use each data set's mean, as Demšar (2006) advises."
    )
    if plan.same_members and len(plan.ensembles) > 1:
        text += f" In each repeat, all ensembles drew on the members of {plan.ensembles[0].label}."
    if plan.varied:
        varied = plan.variable[plan.varied]
        text += f" {varied.label} took the values {listed([value_text(value) for value in plan.values])}."
        text += f" {varied.help}" * (plan.varied in DAMAGES)
    return text


def _tables(*tables: TextTable | None) -> Iterator[Table]:
    for table in filter(None, tables):
        yield Table(as_grid(table), f"{table.caption}.", table.text_columns, most_lines=len(table.lines))


def _figure(board: Board, kind: type[Plot], height_mm: float, caption: str) -> Iterator[Picture]:
    state = ExperimentState()
    state.update(board=board)
    if kind.applies(state):
        yield Picture(Figure(state, kind, (TEXT_WIDTH_MM, height_mm)).image(), caption)
