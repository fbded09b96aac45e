"""Cards that hold plots, and rows of cards that give up their room when they have nothing to show."""

from collections.abc import Callable
from typing import Any, Generic, TypeAlias, TypeVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QVBoxLayout, QWidget

from gui.control import Controls
from gui.plots.plot import Plot, kind_of, worked
from gui.scene.grid import Grid
from gui.scene.registry import VIEWS
from gui.scene.view import View
from gui.widgets.basic import Card, Paragraph, scrolling, stack
from gui.widgets.grid_view import GridCard
from gui.widgets.splitter import Panes

_LOWEST_LINE, _USUAL_LINE = 215, 260
Shown = TypeVar("Shown", bound=Plot)


class PlotCard(Card, Generic[Shown]):
    def __init__(self, controls: Controls, kind: type[Shown], hint: str = "") -> None:
        super().__init__(kind.title, hint)
        self.plot, self.fields = kind(controls.state), kind.fields
        self.plot.rows_selected.connect(controls.views.select)
        self.plot.follow_state()
        self.body.addWidget(self.plot, 1)
        self.body.setSpacing(2)
        self.body.setContentsMargins(12, 7, 8, 6)

    def refresh(self) -> bool:
        """Whether there is anything to show."""
        return self.plot.applies(self.plot.state)


def table_card(
    controls: Controls,
    view: View,
    chosen: Callable[[int], object] | None = None,
    stretched: int | None = None,
) -> GridCard:
    state = controls.state

    def make() -> Grid | None:
        subject = state.run if view.work is None else worked(state, view.name)
        return None if subject is None or view.table is None else view.table(subject)

    fields = ("run",) if view.work is None else ("run", "worked")
    return GridCard(view.title, state, make, *fields, chosen=chosen, stretched=stretched)


AnyCard: TypeAlias = PlotCard[Any] | GridCard
Line: TypeAlias = tuple[int, list[tuple[AnyCard, int]]]


class CardPage(QWidget):
    """Lines of cards, each with its usual height and widths. `empty` says why, if none has anything."""

    def __init__(self, name: str, controls: Controls, lines: list[Line], empty: Callable[[], str]) -> None:
        super().__init__()
        self._empty, state = empty, controls.state
        lines = [*lines, *_unplaced(name, controls, lines)]
        self._message = Paragraph()
        self._message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._lines = [Panes(f"{name}-{at}", *cards) for at, (_, cards) in enumerate(lines)]
        heights = [height for height, _ in lines]
        self._panes = Panes(name, *zip(self._lines, heights, strict=True), vertical=True)
        self._filled: dict[QWidget | None, bool] = {}
        self.page_layout = stack(QVBoxLayout(self))
        self.page_layout.addWidget(self._message, 1)
        self._area = scrolling(self._panes)
        self.page_layout.addWidget(self._area, 1)
        for line, height in zip(self._lines, heights, strict=True):
            line.setMinimumHeight(min(height, _LOWEST_LINE))
        for _, cards in lines:
            for card, _ in cards:
                state.watch_while_shown(self, self._refresher(card), "theme", *card.fields)

    def _refresher(self, card: AnyCard) -> Callable[[], None]:
        def refresh() -> None:
            self._filled[card] = card.refresh()
            card.setVisible(self._filled[card])
            for line in self._lines:
                line.setVisible(any(self._filled.get(line.widget(at)) for at in range(line.count())))
            anything = any(self._filled.values())
            self._area.setVisible(anything)
            self._message.say("" if anything else self._empty())

        return refresh


def _unplaced(page: str, controls: Controls, lines: list[Line]) -> list[Line]:
    """A line for each view of the page that is not among its cards."""
    cards = [card for _, line in lines for card, _ in line]
    plots = {type(card.plot) for card in cards if isinstance(card, PlotCard)}
    titles = {card.title.text() for card in cards}
    more: list[Line] = []
    for view in VIEWS.values():
        if (
            view.page.lower() == page
            and view.title not in titles
            and not (view.plot and kind_of(view) in plots)
        ):
            plot: list[AnyCard] = [PlotCard(controls, kind_of(view))] if view.plot else []
            table = [table_card(controls, view)] if view.table else []
            more.append((_USUAL_LINE, [(card, 400) for card in (*plot, *table)]))
    return more
