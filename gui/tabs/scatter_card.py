"""The scatter plot with its controls: axes, colour, lasso and replay."""

from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QHBoxLayout, QSlider, QWidget

from gui.control import Controls
from gui.plots.scatter import ScatterPlot
from gui.scene.plane import ROW_NUMBER, default_columns
from gui.tabs.cards import PlotCard
from gui.widgets.basic import OneLine, icon, quiet_button, stack, tooltip
from gui.widgets.choice import Choice

_PROJECTIONS = {"components": "Axes: principal components", "tsne": "Axes: t-SNE", "columns": "Axes: columns"}


class ScatterCard(PlotCard[ScatterPlot]):
    def __init__(self, controls: Controls) -> None:
        state, self._state, self._views = controls.state, controls.state, controls.views
        super().__init__(controls, ScatterPlot)
        self.projection = Choice("Axes", _PROJECTIONS, self._choose_projection, "quiet")
        self.across = Choice("Horizontal axis", {}, self._choose_columns, "quiet")
        self.up = Choice("Vertical axis", {}, self._choose_columns, "quiet")
        self.colour = Choice("Colour", {}, controls.views.colour_by, "quiet")
        self.lasso = quiet_button(
            "", "Lasso: drag round points to select them (or hold Shift)", self._toggle_lasso
        )
        self.lasso.setCheckable(True)
        self.fit = quiet_button("", "Show all points (or double-click)", self.plot.fit)
        self.header.setSpacing(2)
        for widget in (self.projection, self.across, self.up, self.colour, self.lasso, self.fit):
            self.header.addWidget(widget)
        self.replay = ReplayBar(controls)
        self.body.addWidget(self.replay)
        state.watch(self, self._show_choices, "table", "run")
        state.watch(self, self._show_chosen, "table", "run", "plane", "axes", "colour_by")
        state.watch(self, self._show_icons, "theme")

    def refresh(self) -> bool:
        """The card keeps its room while a new plane is worked out."""
        return self._state.picture is not None

    def _show_choices(self) -> None:
        state = self._state
        columns = list(enumerate(state.table.columns if state.table else ()))
        numeric = {at: column.name for at, column in columns if column.numbers is not None}
        for choice in (self.across, self.up):
            choice.offer(numeric | {ROW_NUMBER: "Row number"})
        colours: dict[Any, str] = {"cluster": "Colour: cluster"}
        if state.run is not None and state.run.result.confidence is not None:
            colours["confidence"] = "Colour: confidence"
        self.colour.offer(colours | {at: f"Colour: {column.name}" for at, column in columns})

    def _show_chosen(self) -> None:
        state = self._state
        axes = state.axes or (state.plane.axes if state.plane else "components")
        self.projection.show_value("columns" if isinstance(axes, tuple) else axes)
        self.projection.setToolTip(tooltip(state.plane.note if state.plane else ""))
        for side, choice in enumerate((self.across, self.up)):
            choice.setVisible(isinstance(axes, tuple))
            if isinstance(axes, tuple):
                choice.show_value(axes[side])
        self.colour.show_value(state.colour_by)
        if self.colour.currentIndex() < 0:
            self.colour.show_value("cluster")

    def _show_icons(self) -> None:
        self.lasso.setIcon(icon("lasso", self._state.theme))
        self.fit.setIcon(icon("fit-to-screen-outline", self._state.theme))

    def _choose_projection(self, name: Any) -> None:
        if (picture := self._state.picture) is not None:
            self._views.set_axes(default_columns(picture.dataset) if name == "columns" else name)

    def _choose_columns(self, _: int) -> None:
        self._views.set_axes((self.across.value(), self.up.value()))

    def _toggle_lasso(self) -> None:
        self.plot.lasso_is_on = self.lasso.isChecked()


class ReplayBar(QWidget):
    """Says what the plot shows when that is not the result, and steps through the recording."""

    def __init__(self, controls: Controls) -> None:
        super().__init__()
        self._state, self._replay = controls.state, controls.replay
        replay = controls.replay
        self.play = quiet_button("Replay", "Watch the run again (Ctrl+Shift+R)", replay.toggle)
        self.play.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.back = quiet_button("", "One step back", lambda: replay.go_to(replay.step - 1))
        self.forward = quiet_button("", "One step on", lambda: replay.go_to(replay.step + 1))
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setPageStep(1)
        self.slider.setAccessibleName("Step of the replay")
        self.slider.setFixedWidth(130)
        self.slider.valueChanged.connect(lambda step: replay.go_to(step))
        self.caption = OneLine()
        self.to_result = quiet_button("Back to the result", "", controls.runs.back_to_result)
        self.selected = quiet_button("", "Clear the selection", lambda: controls.views.select(None))
        parts = (self.play, self.back, self.slider, self.forward, self.caption, self.to_result, self.selected)
        layout = stack(QHBoxLayout(self), *parts)
        layout.setSpacing(2)
        layout.setStretchFactor(self.caption, 1)
        self.setFixedHeight(self.fontMetrics().height() + 8)
        self._state.watch(self, self._show_icons, "theme", "playing")
        self._state.watch(self, self._refresh, "picture", "recording", "replay_step", "running")
        self._state.watch(self, self._show_selection, "selection")

    def _show_icons(self) -> None:
        playing, theme = self._state.playing, self._state.theme
        self.play.setText("Pause" if playing else "Replay")
        self.play.setIcon(icon("pause" if playing else "play", theme))
        self.back.setIcon(icon("chevron-left", theme))
        self.forward.setIcon(icon("chevron-right", theme))

    def _refresh(self) -> None:
        state = self._state
        caption = state.picture.caption if state.picture else ""
        self.caption.say(caption)
        self.to_result.setVisible(bool(caption) and not state.running)
        for widget in (self.play, self.back, self.slider, self.forward):
            widget.setVisible(bool(state.recording) and not state.running)
        with QSignalBlocker(self.slider):
            self.slider.setMaximum(len(state.recording))
            self.slider.setValue(self._replay.step)

    def _show_selection(self) -> None:
        selection = self._state.selection
        self.selected.setVisible(selection is not None)
        if selection is not None:
            self.selected.setText(f"{int(selection.sum()):,} selected  ×")
