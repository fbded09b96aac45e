"""What the user can make happen. Each control turns a request into a job, and its answer into state."""

from gui.control.choosing import ChoiceControl
from gui.control.data import DataControl
from gui.control.opening import OpeningControl
from gui.control.replay import ReplayControl
from gui.control.runs import RunControl
from gui.control.storage import StorageControl
from gui.control.views import ViewControl
from gui.state import State
from gui.worker import Worker


class Controls:
    def __init__(self, state: State, worker: Worker) -> None:
        self.state, self.worker = state, worker
        self.choice = ChoiceControl(state, worker)
        self.runs = RunControl(state, worker, self.choice)
        self.data = DataControl(state, worker)
        self.opening = OpeningControl(state, worker, self.data, self.runs)
        self.replay = ReplayControl(state, worker)
        self.views = ViewControl(state, worker)
        self.storage = StorageControl(state, worker)
