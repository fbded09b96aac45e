"""Cards that hold plots, and rows of cards that give up their room when they have nothing to show."""

from collections.abc import Callable
from typing import Any, Generic, TypeAlias, TypeVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QVBoxLayout, QWidget

from gui.plots.plot import Plot
from gui.state import State
from gui.widgets.basic import Card, Paragraph, scrolling, stack
from gui.widgets.grid_view import GridCard
from gui.widgets.splitter import Panes

_LOWEST_LINE = 215
Shown = TypeVar("Shown", bound=Plot)


class PlotCard(Card, Generic[Shown]):
    def __init__(self, state: State, kind: type[Shown], hint: str = "") -> None:
        super().__init__(kind.title, hint)
        self.plot, self.fields = kind(state), kind.fields
        self.plot.follow_state()
        self.body.addWidget(self.plot, 1)
        self.body.setSpacing(2)
        self.body.setContentsMargins(12, 7, 8, 6)

    def refresh(self) -> bool:
        """Whether there is anything to show."""
        return self.plot.applies(self.plot.state)


AnyCard: TypeAlias = PlotCard[Any] | GridCard
Line: TypeAlias = tuple[int, list[tuple[AnyCard, int]]]


class CardPage(QWidget):
    """Lines of cards, each with its usual height and widths. `empty` says why, if none has anything."""

    def __init__(self, name: str, state: State, lines: list[Line], empty: Callable[[], str]) -> None:
        super().__init__()
        self._empty = empty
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
