"""The status bar: what is going on, how far it has come, and Stop."""

from collections.abc import Callable

from PySide6.QtWidgets import QProgressBar, QStatusBar

from gui.state import State
from gui.widgets.basic import OneLine, label, quiet_button, styled


class StatusBar(QStatusBar):
    def __init__(self, state: State, stop: Callable[[], None]) -> None:
        super().__init__()
        self._state = state
        self.text, self.compiling = styled(OneLine(), ""), label(look="muted")
        self.text.setContentsMargins(8, 0, 0, 0)
        self.bar = QProgressBar(textVisible=False)
        self.bar.setFixedWidth(180)
        self.bar.setAccessibleName("Progress")
        self.stop_button = quiet_button("Stop", "Stop what is running (Esc)", stop)
        self.addWidget(self.text, 1)
        for widget in (self.compiling, self.bar, self.stop_button):
            self.addPermanentWidget(widget)
        self.setFixedHeight(self.fontMetrics().height() + 14)  # showing Stop must not move the plots
        state.watch(self, self._refresh, "status", "activity", "compiling")

    def _refresh(self) -> None:
        activity = self._state.activity
        self.text.say(activity.message if activity else self._state.status)
        self.compiling.setText(self._state.compiling)
        self.bar.setVisible(activity is not None)
        self.stop_button.setVisible(activity is not None)
        if activity is not None:
            self.bar.setMaximum(0 if activity.fraction is None else 100)
            self.bar.setValue(round(100 * (activity.fraction or 0)))
