"""The small requests that change neither the user's work nor the plots."""

from gui.control.base import Control
from gui.state import Notice


class MessageControl(Control):
    def say(self, status: str) -> None:
        self.state.update(status=status)

    def show(self, notice: Notice | None) -> None:
        self.state.update(notice=notice)

    def go_to(self, tab: str) -> None:
        self.state.update(tab=tab)
