"""The bar that shows an error or an offer, inline."""

from PySide6.QtWidgets import QFrame, QHBoxLayout

from gui.state import State
from gui.widgets.basic import Paragraph, button, quiet_button, stack, styled


class NoticeBar(QFrame):
    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self.text = Paragraph("")
        self.button = button("", self._act)
        close = quiet_button("×", "Dismiss", lambda: state.update(notice=None))
        close.setAccessibleName("Dismiss")
        layout = stack(QHBoxLayout(self), self.text, self.button, close)
        layout.setContentsMargins(12, 6, 6, 6)
        layout.setStretch(0, 1)
        self.setAccessibleName("Message")
        state.watch(self, self._refresh, "notice")

    def _refresh(self) -> None:
        notice = self._state.notice
        if notice is not None:
            styled(self, notice.look)
            self.text.say(notice.text)
            self.button.setText(notice.button)
            self.button.setVisible(bool(notice.button))
        self.setVisible(notice is not None)

    def _act(self) -> None:
        notice = self._state.notice
        if notice is not None and notice.action is not None:
            notice.action()
