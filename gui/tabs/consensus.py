"""The Consensus page: how steadily resamples agree, for each k."""

from functools import partial

from gui.control import Controls
from gui.plots.consensus import ConsensusCurvePlot, ConsensusMatrixPlot
from gui.scene.registry import VIEWS
from gui.tabs.cards import NO_RUN, CardPage, Line, PlotCard, table_card


def consensus_page(controls: Controls) -> CardPage:
    matrices = PlotCard(controls, ConsensusMatrixPlot, "click one to use its k")
    curves = PlotCard(controls, ConsensusCurvePlot)
    for card in (matrices, curves):
        card.plot.k_chosen.connect(partial(controls.choice.set, "k"))
    scores = table_card(controls, VIEWS["consensus-scores"])
    lines: list[Line] = [(300, [(matrices, 800)]), (340, [(curves, 350), (scores, 450)])]

    def why_empty() -> str:
        if controls.state.run is None:
            return NO_RUN
        is_done = "consensus" in controls.state.worked
        return "This needs features, and 10 rows or more." if is_done else "Clustering resamples…"

    return CardPage("consensus", controls, lines, why_empty)
