"""What the user can make happen. Each control turns a request into a job, and its answer into state."""

from collections.abc import Callable
from pathlib import Path

from gui.control.choosing import ChoiceControl
from gui.control.data import DataControl
from gui.control.history import History
from gui.control.messages import MessageControl
from gui.control.opening import OpeningControl
from gui.control.remedies import RemedyControl
from gui.control.replay import ReplayControl
from gui.control.runs import RunControl
from gui.control.stability import StabilityControl
from gui.control.storage import StorageControl
from gui.control.views import ViewControl
from gui.state import State
from gui.worker import Worker


class Controls:
    ask_and_write: Callable[[str, str, dict[str, str], Callable[[Path], object]], None]
    """Set by the window. It takes a title, the ending of the name, the kinds of file, and the job."""

    def __init__(self, state: State, worker: Worker) -> None:
        self.state, self.worker = state, worker
        self.history = history = History(state, worker)
        self.messages = MessageControl(state, worker)
        self.choice = ChoiceControl(history)
        self.runs = RunControl(history)
        self.data = DataControl(history)
        self.opening = OpeningControl(history, self.runs)
        self.remedies = RemedyControl(history, self.opening, self.data, self.runs)
        self.stability = StabilityControl(state, worker)
        self.replay = ReplayControl(state, worker)
        self.views = ViewControl(state, worker)
        self.storage = StorageControl(history)
