"""The scatter plot with its controls: axes, colour, lasso and replay."""

from dataclasses import replace
from functools import partial
from typing import Any
from weakref import ref

from gui.control import Controls
from gui.plots.scatter import ScatterPlot
from gui.scene.numbers import plane_frame
from gui.scene.plane import ROW_NUMBER, Plane, can_be_axis, default_columns, offered_axes, seen_by
from gui.scene.view import View
from gui.tabs.cards import PlotCard
from gui.tabs.replay_bar import ReplayBar
from gui.widgets.basic import icon, quiet_button, tooltip
from gui.widgets.choice import Choice

_PROJECTIONS = {"map": "map", "components": "principal components", "biplot": "biplot", "umap": "UMAP"}


class ScatterCard(PlotCard[ScatterPlot]):
    def __init__(self, controls: Controls) -> None:
        state, self._state, self._views = controls.state, controls.state, controls.views
        super().__init__(controls, ScatterPlot)
        self.projection = Choice("Axes", {}, self._choose_projection, "quiet")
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
        self._placing, self._offered_for = controls.replay.placing, tuple[object, ...]()
        self.plot.point_chosen.connect(self._placing.add)
        state.watch_while_shown(self, self._show_chosen, "run", "plane", "axes", "colour_by")
        state.watch(self, self._follow_placing, "picture")
        state.watch(self, self._show_icons, "theme")

    def refresh(self) -> bool:
        """The card keeps its room while a new plane is worked out."""
        return self._state.picture is not None

    def view_shown(self) -> View:
        return replace(self.plot.view, numbers=partial(plane_frame, axes=self._state.axes))

    def _show_choices(self, plane: Plane) -> None:
        dataset, run = plane.dataset, self._state.run
        has_confidence = run is not None and run.result.confidence is not None
        own = {"own": f"as {run.method_label} saw it"} if run and seen_by(run) else {}
        if self._offered_for == (wanted := (ref(dataset), plane.metric, has_confidence, own)):
            return
        self._offered_for = wanted
        names = _PROJECTIONS | (
            {} if plane.metric == "euclidean" else {"components": "principal coordinates"}
        )
        offered = {
            axes: names[str(axes)]
            for axes in dict.fromkeys([*offered_axes(dataset), *["map"] * (plane.metric == "haversine")])
        }
        self.projection.offer(
            {axes: f"Axes: {name}" for axes, name in (own | offered | {"columns": "columns"}).items()}
        )
        columns = {at: column.name for at, column in enumerate(dataset.table.columns)}
        axes = {at: name for at, name in columns.items() if can_be_axis(dataset, at)}
        for choice in (self.across, self.up):
            choice.offer(axes | {ROW_NUMBER: "Row number"})
        colours: dict[Any, str] = {"cluster": "Colour: cluster"}
        if has_confidence:
            colours["confidence"] = "Colour: confidence"
        self.colour.offer(colours | {at: f"Colour: {name}" for at, name in columns.items()})

    def _follow_placing(self) -> None:
        self.plot.takes_points = self._placing.placed is not None

    def _show_chosen(self) -> None:
        state = self._state
        if state.plane is not None:
            self._show_choices(state.plane)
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
            self._views.set_axes({"columns": default_columns(picture.dataset), "own": None}.get(name, name))

    def _choose_columns(self, _: int) -> None:
        self._views.set_axes((self.across.value(), self.up.value()))

    def _toggle_lasso(self) -> None:
        self.plot.lasso_is_on = self.lasso.isChecked()
