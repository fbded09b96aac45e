"""The bar under the scatter plot: the replay, placing centres, and the selection."""

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QHBoxLayout, QSlider, QVBoxLayout, QWidget

from gui.control import Controls
from gui.widgets.basic import OneLine, Paragraph, icon, quiet_button, stack


class ReplayBar(QWidget):
    """Says what the plot shows when that is not the result, and steps through the recording."""

    def __init__(self, controls: Controls) -> None:
        super().__init__()
        self._state, self._replay, self._placing = controls.state, controls.replay, controls.replay.placing
        replay = controls.replay
        self.play = quiet_button("Replay", "Watch the run again (Ctrl+Shift+R)", replay.toggle)
        self.play.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.back = quiet_button("", "One step back", lambda: replay.go_to(replay.step - 1))
        self.forward = quiet_button("", "One step on", lambda: replay.go_to(replay.step + 1))
        for button in (self.back, self.forward):
            button.setAutoRepeat(True)
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setPageStep(1)
        self.slider.setAccessibleName("Step of the replay")
        self.slider.setFixedWidth(130)
        self.slider.valueChanged.connect(lambda step: replay.go_to(step))
        self.caption, self.sentence = OneLine(), Paragraph("")
        self.sentence.setFixedHeight(2 * self.fontMetrics().lineSpacing() + 2)
        self.sentence.setAlignment(Qt.AlignmentFlag.AlignVCenter)
        self.place = quiet_button(
            "Place centres", "Choose where the centres start, by clicks", self._placing.begin
        )
        self.start = quiet_button(
            "Start from these", "Run, and step through it", lambda: self._placing.run(controls.runs)
        )
        self.to_result = quiet_button("Back to the result", "", controls.runs.back_to_result)
        self.selected = quiet_button("", "Clear the selection", lambda: controls.views.select(None))
        self._stepping = (self.play, self.back, self.slider, self.forward)
        line = QWidget()
        parts = (*self._stepping, self.caption, self.place, self.start, self.to_result, self.selected)
        layout = stack(QHBoxLayout(line), *parts)
        layout.setSpacing(2)
        layout.setStretchFactor(self.caption, 1)
        line.setFixedHeight(self.fontMetrics().height() + 8)
        stack(QVBoxLayout(self), self.sentence, line).setSpacing(0)
        self._state.watch(self, self._show_icons, "theme", "playing")
        self._state.watch(
            self, self._refresh, "picture", "recording", "replay_step", "running", "method", "plane"
        )
        self._state.watch(self, self._show_selection, "selection")

    def _show_icons(self) -> None:
        playing, theme = self._state.playing, self._state.theme
        self.play.setText("Pause" if playing else "Replay")
        self.play.setIcon(icon("pause" if playing else "play", theme))
        self.back.setIcon(icon("chevron-left", theme))
        self.forward.setIcon(icon("chevron-right", theme))

    def _refresh(self) -> None:
        state, placed = self._state, self._placing.placed
        caption = state.picture.caption if state.picture else ""
        in_steps = state.replay_step is not None and any(moment.step for moment in state.recording)
        self.sentence.say(caption * in_steps)
        self.caption.say(
            f"Step {self._replay.step + 1:,} of {len(state.recording):,}" if in_steps else caption
        )
        self.place.setVisible(self._placing.is_possible and not caption)
        self.start.setVisible(placed is not None)
        self.start.setEnabled(placed is not None and len(placed) > 1)
        self.to_result.setText("Back to the result" if placed is None else "Cancel")
        self.to_result.setVisible(bool(caption) and not state.running)
        for widget in self._stepping:
            widget.setVisible(bool(state.recording) and not state.running and placed is None)
        with QSignalBlocker(self.slider):
            self.slider.setMaximum(len(state.recording))
            self.slider.setValue(self._replay.step)

    def _show_selection(self) -> None:
        selection = self._state.selection
        self.selected.setVisible(selection is not None)
        if selection is not None:
            self.selected.setText(f"{int(selection.sum()):,} selected  ×")
