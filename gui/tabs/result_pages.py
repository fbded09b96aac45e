"""The pages that show one run: Overview, Classes, Quality and Ensemble."""

from gui.control import Controls
from gui.plots.dendrogram import DendrogramPlot
from gui.plots.ensemble import CoassociationPlot, LifetimePlot, MemberPlot, WeightPlot
from gui.plots.membership import MembershipPlot
from gui.plots.plot import worked
from gui.plots.scatter import ScatterPlot
from gui.plots.silhouette import FirmnessPlot, SilhouettePlot
from gui.scene import run_grids
from gui.scene.grid import Grid
from gui.scene.numbers import loading_grid
from gui.scene.registry import VIEWS
from gui.tabs.cards import NO_RUN, CardPage, Line, PlotCard, table_card
from gui.tabs.scatter_card import ScatterCard
from gui.widgets.basic import styled
from gui.widgets.grid_view import GridCard


def overview_page(controls: Controls) -> CardPage:
    state = controls.state
    dendrogram = PlotCard(controls, DendrogramPlot)
    dendrogram.plot.cut_requested.connect(controls.runs.cut)

    def hint() -> None:
        fit = worked(state, "cophenetic")
        dendrogram.hint.say("drag the line to cut" if fit is None else f"drag to cut · cophenetic {fit:.3f}")

    state.watch_while_shown(dendrogram, hint, "worked")
    loadings = GridCard("Loadings", state, lambda: loading_grid(state.plane), "plane")
    below: Line = (
        270,
        [
            (PlotCard(controls, MembershipPlot), 400),
            (dendrogram, 400),
            (loadings, 320),
            (_candidates(controls), 480),
        ],
    )
    return CardPage(
        "overview", controls, [(460, [(ScatterCard(controls), 800)]), below], lambda: state.data_problem
    )


def classes_page(controls: Controls) -> CardPage:
    fits, answers = (table_card(controls, VIEWS[name]) for name in ("class-fits", "classes"))
    return CardPage("classes", controls, [(300, [(fits, 800)]), (400, [(answers, 800)])], lambda: NO_RUN)


def quality_page(controls: Controls) -> CardPage:
    scores = table_card(controls, VIEWS["scores"], stretched=-1)
    styled(scores.view, "roomy").setWordWrap(True)
    known = table_card(controls, VIEWS["known"])
    stability = table_card(controls, VIEWS["cluster-stability"])
    lines: list[Line] = [
        (300, [(PlotCard(controls, SilhouettePlot), 360), (known, 440)]),
        (400, [(scores, 800)]),
        (240, [(PlotCard(controls, FirmnessPlot), 250), (stability, 550)]),
    ]
    return CardPage("quality", controls, lines, lambda: NO_RUN)


def ensemble_page(controls: Controls) -> CardPage:
    state = controls.state
    members = PlotCard(controls, MemberPlot, "click one to see it")
    members.plot.member_chosen.connect(controls.runs.show_member)
    lifetimes = PlotCard(controls, LifetimePlot)
    lifetimes.plot.cut_requested.connect(controls.runs.cut)
    state.watch_while_shown(
        lifetimes,
        lambda: lifetimes.hint.say("click to cut" if state.run_picture and state.run_picture.tree else ""),
        "run_picture",
    )
    scatter = PlotCard(controls, ScatterPlot)
    state.watch_while_shown(
        scatter, lambda: scatter.hint.say(state.picture.caption if state.picture else ""), "picture"
    )
    lines: list[Line] = [
        (370, [(members, 400), (scatter, 400)]),
        (
            260,
            [
                (PlotCard(controls, CoassociationPlot), 290),
                (PlotCard(controls, WeightPlot), 255),
                (lifetimes, 255),
            ],
        ),
        (200, [(_candidates(controls), 800)]),
    ]
    return CardPage("ensemble", controls, lines, lambda: NO_RUN)


def _candidates(controls: Controls) -> GridCard:
    state = controls.state

    def make() -> Grid | None:
        candidates = state.picture.candidates if state.picture else ()
        card.hint.say("click to use" * any(each.settings for each in candidates))
        return run_grids.candidate_grid(candidates)

    def choose(line: int) -> None:
        if state.picture is not None and state.picture is state.run_picture:
            controls.runs.run_candidate(state.picture.candidates[line])

    card = GridCard("Candidates", state, make, "picture", chosen=choose)
    card.view.spare_from = 3
    return card
