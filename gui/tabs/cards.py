"""Cards that hold plots, and rows of cards that give up their room when they have nothing to show."""

from collections.abc import Callable
from functools import partial
from typing import Any, Generic, TypeAlias, TypeVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu, QToolButton, QVBoxLayout, QWidget

from gui.control import Controls
from gui.export.clipboard import copy_plot
from gui.export.data import data_suffixes, data_writer
from gui.plots.plot import Plot, kind_of, worked
from gui.scene.grid import Grid
from gui.scene.registry import VIEWS
from gui.scene.view import View
from gui.widgets.basic import Card, Paragraph, icon, quiet_button, scrolling, stack
from gui.widgets.grid_view import GridCard
from gui.widgets.splitter import Panes

NO_RUN = "Press Run to see this."
_LOWEST_LINE, _USUAL_LINE, _ANY_HEIGHT = 215, 260, 100_000
_MAIN_LINE, _LOWEST_MAIN_LINE = 400, 320
"""On a small screen, a page that has one main card shows that well, and scrolls to the rest."""
Shown = TypeVar("Shown", bound=Plot)


class PlotCard(Card, Generic[Shown]):
    def __init__(self, controls: Controls, kind: type[Shown], hint: str = "") -> None:
        super().__init__(kind.title, hint)
        self._controls = controls
        self.plot, self.fields = kind(controls.state), kind.fields
        self.plot.rows_selected.connect(controls.views.select)
        self.plot.follow_state()
        self.body.addWidget(self.plot, 1)
        self.body.setSpacing(2)
        self.body.setContentsMargins(12, 7, 8, 6)

    def refresh(self) -> bool:
        """Whether there is anything to show."""
        return self.plot.applies(self.plot.state)

    def least_height(self) -> int:
        return 0

    def view_shown(self) -> View:
        """With the numbers of what the user chose to see."""
        return self.plot.view

    def add_actions(self, menu: QMenu) -> None:
        controls, view, run = self._controls, self.view_shown(), self._controls.state.run
        copy = menu.addAction("Copy the figure", partial(copy_plot, type(self.plot), controls))
        copy.setEnabled(self.plot.is_current)
        if view.has_numbers and run is not None:
            ending, suffixes = f"-{view.name}", data_suffixes(view)
            menu.addAction(
                "Export the numbers…",
                lambda: controls.ask_and_write(
                    "Export the numbers", ending, suffixes, lambda path: data_writer(run, view, path)()
                ),
            )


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
        self._empty, self._state = empty, controls.state
        lines = [*lines, *_unplaced(name, controls, lines)]
        self._message = Paragraph()
        self._message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._lines = [Panes(f"{name}-{at}", *cards) for at, (_, cards) in enumerate(lines)]
        heights = [height for height, _ in lines]
        self._panes = Panes(name, *zip(self._lines, heights, strict=True), vertical=True)
        self._filled: dict[AnyCard, bool] = {}
        self._alone: AnyCard | None = None
        self._lowest: dict[QWidget, int] = {}
        self.page_layout = stack(QVBoxLayout(self))
        self.page_layout.addWidget(self._message, 1)
        self._area = scrolling(self._panes)
        self.page_layout.addWidget(self._area, 1)
        for line, (height, cards) in zip(self._lines, lines, strict=True):
            self._lowest[line] = min(height, _LOWEST_MAIN_LINE if height > _MAIN_LINE else _LOWEST_LINE)
            for card, _ in cards:
                self._add_menu(card)
                if isinstance(card, GridCard):
                    card.view.wrapped.connect(self._limit_heights, Qt.ConnectionType.QueuedConnection)
                self._state.watch_while_shown(self, partial(self._refresh, card), "theme", *card.fields)

    def _add_menu(self, card: AnyCard) -> None:
        more = quiet_button("", f"More for “{card.title.text()}”", lambda: None)
        more.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        more.setMenu(menu := QMenu(more))
        card.header.addWidget(more)
        self._state.watch(more, lambda: more.setIcon(icon("more", self._state.theme)), "theme")

        def offer() -> None:
            menu.clear()
            alone = None if self._alone is card else card
            menu.addAction("Fill the page" if alone else "Show the other cards", lambda: self._arrange(alone))
            if isinstance(card, PlotCard):
                card.add_actions(menu)

        menu.aboutToShow.connect(offer)

    def _refresh(self, card: AnyCard) -> None:
        before, self._filled[card] = self._filled.get(card), card.refresh()
        if before != self._filled[card] or not any(self._filled.values()):
            self._arrange(self._alone)
        elif before and (isinstance(card, GridCard) or card.least_height()):
            self._limit_heights()

    def _arrange(self, alone: AnyCard | None) -> None:
        self._alone = alone if alone is not None and self._filled[alone] else None
        shown = [card for card, filled in self._filled.items() if filled and self._alone in (None, card)]
        for card in self._filled:
            card.setVisible(card in shown)
        for line in self._lines:
            line.setVisible(any(line.widget(at) in shown for at in range(line.count())))
        self._area.setVisible(bool(shown))
        self._message.say("" if shown else self._empty())
        self._limit_heights()

    def _limit_heights(self) -> None:
        """Short tables leave their room to the lines below, and a card that asks for more gets it."""
        lines = [line for line in self._lines if not line.isHidden()]
        for line in lines:
            cards = [card for card in self._filled if card.parent() is line and not card.isHidden()]
            needs = [(isinstance(card, GridCard) and card.needed_height()) or _ANY_HEIGHT for card in cards]
            most = _ANY_HEIGHT if line is lines[-1] else max(needs, default=_ANY_HEIGHT)
            least = max([self._lowest[line], *(card.least_height() for card in cards)])
            line.setMinimumHeight(min(least, most))
            for card in cards:  # a splitter takes its own limit from these
                card.setMaximumHeight(most)


def _unplaced(page: str, controls: Controls, lines: list[Line]) -> list[Line]:
    """A line for each view of the page that is not among its cards."""
    cards = [card for _, line in lines for card, _ in line]
    plots = {type(card.plot) for card in cards if isinstance(card, PlotCard)}
    titles = {card.title.text() for card in cards}
    more: list[Line] = []
    for view in (view for view in VIEWS.values() if view.title and view.page.lower() == page):
        if view.title not in titles and not (view.plot and kind_of(view) in plots):
            plot: list[AnyCard] = [PlotCard(controls, kind_of(view))] if view.plot else []
            table = [table_card(controls, view)] if view.table else []
            more.append((_USUAL_LINE, [(card, 400) for card in (*plot, *table)]))
    return more
