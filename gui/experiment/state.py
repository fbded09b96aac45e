"""The Experiment window's own state, beside the theme, status and notice that every window has."""

from engine.analysis.experiments.plan import Plan
from gui.experiment.board import Board
from gui.state import State


class ExperimentState(State):
    plan: Plan = Plan()
    score: str = ""
    """Empty for the default."""
    value: int = 0
    board: Board | None = None
    is_saved: bool = True
