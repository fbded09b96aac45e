"""The Heatmap page: the clustered heatmap with its controls."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtWidgets import QLineEdit, QMenu, QToolButton

from engine.support.wording import counted
from gui.control import Controls
from gui.plots.heatmap import CHOICES, HeatmapPlot, heat_choices
from gui.plots.plot import worked
from gui.scene.heat import READABLE, SCALINGS, Side, heat_frame
from gui.scene.strips import MOST_STRIPS, default_strips, strip_choices
from gui.scene.view import View
from gui.tabs.cards import NO_RUN, CardPage, Line, PlotCard
from gui.widgets.basic import menu_text, quiet_button
from gui.widgets.choice import Choice

_MOST_OFFERED = 200
_LOWEST, _AROUND_CELLS, _NAME_PITCH = 400, 146, 10


def heatmap_page(controls: Controls) -> CardPage:
    lines: list[Line] = [(620, [(HeatmapCard(controls), 800)])]
    return CardPage("heatmap", controls, lines, lambda: "" if controls.state.run else NO_RUN)


class HeatmapCard(PlotCard[HeatmapPlot]):
    def __init__(self, controls: Controls) -> None:
        super().__init__(controls, HeatmapPlot)
        self._state, self._views = controls.state, controls.views
        self._last_search, self._next_match = "", 0
        self.search = QLineEdit(placeholderText="Find a name", clearButtonEnabled=True)
        self.search.setAccessibleName("Find a row or feature")
        self.search.setMinimumWidth(70)
        self.search.setMaximumWidth(130)
        self.search.returnPressed.connect(lambda: self.go_to_name(self.search.text()))
        self.search.textChanged.connect(self._forget_search)
        scalings = {name: f"Scale: {words}" for name, words in SCALINGS.items()}
        self.scaling = Choice("Scaling", scalings, partial(self._views.set_options, "heatmap"), "quiet")
        self.strips = quiet_button("Strips", "Choose the columns that are shown as strips", lambda: None)
        self.strips.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.strips.setMenu(menu := QMenu(self.strips))
        menu.aboutToShow.connect(self._offer_strips)
        self.turn = quiet_button("Turn", "Swap the rows and the features", self._turn)
        self.header.setSpacing(2)
        for widget in (self.search, self.scaling, self.strips, self.turn):
            self.header.addWidget(widget)

    def refresh(self) -> bool:
        if (heat := worked(self._state, "heatmap")) is not None and self._state.run is not None:
            self.scaling.show_value(heat.scaling)
            self.strips.setVisible(bool(strip_choices(self._state.run.dataset)))
        return super().refresh()

    def least_height(self) -> int:
        """On a small screen the page scrolls, so that the names of a few features stay legible."""
        heat = worked(self._state, "heatmap")
        count = 0 if heat is None else len(heat.features.order)
        return max(_LOWEST, _AROUND_CELLS + _NAME_PITCH * count) if count <= READABLE else _LOWEST

    def view_shown(self) -> View:
        return replace(self.plot.view, numbers=partial(heat_frame, scaling=self.scaling.value()))

    def go_to_name(self, text: str) -> None:
        """Go to the next name that holds `text`, whole names first. All such rows are selected."""
        wanted = " ".join(text.casefold().split())
        if not wanted or not self.plot.is_current:
            return
        heat = self.plot.heat
        matches: list[tuple[Side, int]] = [
            (side, place)
            for side in (heat.features, heat.rows)
            for place, name in enumerate(side.names)
            if wanted in name.casefold()
        ]
        matches.sort(key=lambda match: len(match[0].names[match[1]]) > len(wanted))
        if not matches:
            self.hint.say("no name holds that")
            return
        at = self._next_match % len(matches) if wanted == self._last_search else 0
        self._last_search, self._next_match, (side, place) = wanted, at + 1, matches[at]
        self.hint.say(f"{at + 1:,} of {counted(len(matches), 'name')}")
        if side is heat.rows:
            self.plot.select_rows(
                self.plot.picture, side.order[np.array([p for s, p in matches if s is side])]
            )
        self._change(found=heat.features.names[place] if side is heat.features else "")
        self.plot.show_place(side, place)

    def _forget_search(self) -> None:
        self.hint.say("")
        self._change(found="")

    def _turn(self) -> None:
        self._change(rows_across=not self.plot.rows_across)

    def _offer_strips(self) -> None:
        menu, dataset = self.strips.menu(), self.plot.picture.dataset
        chosen = heat_choices(self._state).strips
        shown = default_strips(dataset) if chosen is None else chosen
        menu.clear()
        for name in dict.fromkeys(
            [*shown, *(column.name for column in strip_choices(dataset)[:_MOST_OFFERED])]
        ):
            toggled = tuple(each for each in shown if each != name) if name in shown else (*shown, name)
            action = menu.addAction(menu_text(name), partial(self._change, strips=toggled))
            action.setCheckable(True)
            action.setChecked(name in shown)
            action.setEnabled(len(toggled) <= MOST_STRIPS)

    def _change(self, **choices: Any) -> None:
        if (changed := replace(heat_choices(self._state), **choices)) != heat_choices(self._state):
            self._views.set_options(CHOICES, changed)
