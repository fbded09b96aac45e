"""What every control starts with."""

from PySide6.QtCore import QObject

from gui.state import State
from gui.worker import Worker

TABLE_LANES = (
    "reshape",
    "prepare",
    "run",
    "show",
    "replay",
    "sweep",
    "counts",
    "plane",
    "colouring",
    "pairing",
    "sort",
    "view",
    "stability",
    "summaries",
)
"""The jobs that concern the open table, and end when another is opened."""


class Control(QObject):
    def __init__(self, state: State, worker: Worker) -> None:
        super().__init__(state)
        self.state, self.worker = state, worker
