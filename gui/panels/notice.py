"""The bar that shows an error or an offer, inline."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QFrame, QHBoxLayout, QPushButton

from engine.support.notes import Remedy
from gui.state import State
from gui.widgets.basic import Paragraph, button, discard, menu_text, quiet_button, row, stack, styled


class NoticeBar(QFrame):
    def __init__(self, state: State, apply: Callable[[Remedy], object], dismiss: Callable[[], None]) -> None:
        super().__init__()
        self._state, self._apply = state, apply
        self.text = Paragraph("")
        self.remedies: list[QPushButton] = []
        self._remedy_line = row()
        self.button = button("", self._act)
        close = quiet_button("×", "Dismiss", dismiss)
        close.setAccessibleName("Dismiss")
        layout = stack(QHBoxLayout(self), self.text, self._remedy_line, self.button, close)
        layout.setContentsMargins(12, 6, 6, 6)
        layout.setStretch(0, 1)
        self.setAccessibleName("Message")
        state.watch(self, self._refresh, "notice")

    def _refresh(self) -> None:
        notice = self._state.notice
        discard(*self.remedies)
        self.remedies = []
        if notice is not None:
            styled(self, notice.look)
            self.text.say(notice.text)
            self.button.setText(notice.button)
            self.button.setVisible(bool(notice.button))
            for remedy in notice.remedies:
                action = partial(notice.apply or self._apply, remedy)
                self.remedies.append(button(menu_text(remedy.label), action))
                self._remedy_line.addWidget(self.remedies[-1])
        self.setVisible(notice is not None)

    def _act(self) -> None:
        notice = self._state.notice
        if notice is not None and notice.action is not None:
            notice.action()
