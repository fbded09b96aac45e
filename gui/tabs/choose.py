"""The Choose page: scores against k, or the sorted distances against Epsilon."""

from functools import partial

from PySide6.QtWidgets import QHBoxLayout, QWidget

from gui.control import Controls
from gui.plots.choice import EpsilonPlot, SweepPlot
from gui.plots.plot import kind_of
from gui.scene.registry import SWEEP_TITLES, VIEWS
from gui.tabs.cards import AnyCard, CardPage, Line, PlotCard
from gui.widgets.basic import Card, Paragraph, button, label, stack
from gui.widgets.whole_number import WholeNumber


class ChoosePage(CardPage):
    def __init__(self, controls: Controls) -> None:
        self._state, self._choice = state, choice = controls.state, controls.choice
        self.sweeps = [PlotCard(controls, kind_of(VIEWS[f"k-{score}"])) for score in SWEEP_TITLES]
        self._readings: list[tuple[SweepPlot, Paragraph]] = []
        for card in self.sweeps:
            card.plot.k_chosen.connect(partial(choice.set, "k"))
            self._readings.append((card.plot, reading := Paragraph()))
            card.body.addWidget(reading)
        self.distances = PlotCard(controls, EpsilonPlot, "drag the line to set Epsilon")
        self.distances.plot.epsilon_chosen.connect(partial(choice.set, "epsilon"))
        cards: list[tuple[AnyCard, int]] = [(card, 300) for card in self.sweeps]
        lines: list[Line] = [(300, cards[:3]), (300, cards[3:]), (600, [(self.distances, 800)])]
        super().__init__("choose", controls, lines, lambda: "Press Suggest, beside k or Epsilon.")

        self.advice, self.reason, self.notes = Card(""), Paragraph(), Paragraph("note")
        self.low, self.high = WholeNumber("Smallest k", 2, 199), WholeNumber("Largest k", 3, 200)
        self._range = QWidget()
        again = button("Try these", self._sweep_again)
        stack(
            QHBoxLayout(self._range),
            label("k from", "muted"),
            self.low,
            label("to", "muted"),
            self.high,
            again,
        )
        self.advice.header.addWidget(self._range)
        self.advice.body.addWidget(self.reason)
        self.advice.body.addWidget(self.notes)
        self.page_layout.insertWidget(0, self.advice)
        state.watch_while_shown(self, self._show_advice, "sweep", "distance_curve", "epsilon_counts")

    def _show_advice(self) -> None:
        sweep = self._state.sweep
        self.advice.setVisible(sweep is not None or self._state.distance_curve is not None)
        self._range.setVisible(sweep is not None)
        self.notes.say(" ".join(sweep.notes) if sweep else "")
        if sweep is None:
            self.advice.title.setText(self._state.epsilon_counts)
            self.reason.say(
                "Rows under the line are core rows. A good Epsilon lies where the curve bends upwards."
            )
            return
        self.advice.title.setText(f"Recommended: k = {sweep.recommended}")
        self.reason.say(f"{sweep.reason} A ring marks each score's favourite. Click a point to use that k.")
        self.low.show_value(self._choice.k_range[0])
        self.high.show_value(self._choice.k_range[1])
        for plot, reading in self._readings:
            reading.say(sweep.curves[plot.score()].reading if plot.score() in sweep.curves else "")

    def _sweep_again(self) -> None:
        self._choice.k_range = (self.low.value(), max(self.high.value(), self.low.value() + 1))
        self._choice.suggest()
