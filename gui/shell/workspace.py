"""The layout of an open table: forms at the left, pages in the middle, results at the right."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QResizeEvent, QShortcut
from PySide6.QtWidgets import QHBoxLayout, QTabWidget, QVBoxLayout, QWidget

from gui.control import Controls
from gui.panels.data import DataPanel
from gui.panels.method import MethodPanel
from gui.panels.result import ResultPanel
from gui.panels.runs import RunsPanel
from gui.scene.registry import VIEWS
from gui.shell.actions import TAB_NAMES
from gui.tabs.choose import ChoosePage
from gui.tabs.columns import ColumnsPage
from gui.tabs.compare import ComparePage
from gui.tabs.consensus import consensus_page
from gui.tabs.heatmap import heatmap_page
from gui.tabs.profiles import profiles_page
from gui.tabs.result_pages import classes_page, ensemble_page, overview_page, quality_page
from gui.tabs.table import TablePage
from gui.widgets.basic import GAP, discard, scrolling, stack
from gui.widgets.splitter import Panes

_NARROW = 1200
_BY_TAB = Qt.FocusPolicy.TabFocus
_PAGES: dict[str, Callable[[Controls], QWidget]] = {
    "Columns": ColumnsPage,
    "Overview": overview_page,
    "Choose": ChoosePage,
    "Consensus": consensus_page,
    "Profiles": profiles_page,
    "Classes": classes_page,
    "Heatmap": heatmap_page,
    "Quality": quality_page,
    "Ensemble": ensemble_page,
    "Compare": ComparePage,
    "Table": TablePage,
}


class Workspace(QWidget):
    def __init__(self, controls: Controls, change_import: Callable[[], None]) -> None:
        super().__init__()
        self._controls, self._state = controls, controls.state
        self.data, self.method = DataPanel(controls, change_import), MethodPanel(controls)
        left = stack(QVBoxLayout(), self.data, self.method)
        left.setStretch(1, 1)
        self._form_area, self._forms = scrolling(left), (forms := QWidget())
        self.side = QTabWidget(tabBarAutoHide=True)
        # Else the Tab key would stick at its hidden bar.
        self.side.setFocusProxy(None)  # type: ignore[arg-type]
        self.side.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.side.tabBar().setAccessibleName("Panels")
        self.side.addTab(self._form_area, "Data and method")
        stack(QVBoxLayout(forms), self.side, self.method.run_button)
        for signal in (self.method.method.activated, self.method.form.advanced.toggle.clicked):
            signal.connect(lambda: QTimer.singleShot(30, self, self._show_method))
        forms.setMinimumWidth(18 * self.fontMetrics().height() - 10)

        self.pages: dict[str, QWidget] = {}
        self.tabs = QTabWidget()
        self.tabs.tabBar().setAccessibleName("Pages")
        for name in TAB_NAMES:
            holder = QWidget()
            stack(QVBoxLayout(holder)).setContentsMargins(0, 6, 0, 0)
            self.tabs.addTab(holder, name)
        self.tabs.currentChanged.connect(lambda index: controls.messages.go_to(TAB_NAMES[index]))

        self.result, self.runs = ResultPanel(controls), RunsPanel(controls)
        self._results = results = QWidget()
        self._result_layout = stack(QVBoxLayout(results), self.result, self.runs)
        self._result_layout.setStretch(0, 1)
        results.setMinimumWidth(280)
        self._panes = panes = Panes("workspace", (forms, 310), (self.tabs, 816), (results, 282))
        panes.setStretchFactor(1, 1)
        stack(QHBoxLayout(self), panes).setContentsMargins(GAP, GAP, GAP, 0)
        for keys, step in (("Ctrl+Tab", 1), ("Ctrl+Shift+Tab", -1)):
            QShortcut(keys, self, partial(self._turn_page, step))
        self._state.watch(self, self._offer_tabs, "picture", "sweep", "distance_curve")
        self._state.watch(self, self._offer_classes, "run")
        self._state.watch(self, self._start_afresh, "table")
        self._state.watch(self, self._show_tab, "tab")
        self._state.watch(self, self._show_side, "run")
        self._state.watch(self, self._place_results, "pages_alone", "runs")

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place_results()

    def _place_results(self) -> None:
        """In a narrow window they share the forms' pane, so that the pages keep their width."""
        is_narrow = self.window().width() < _NARROW
        if is_narrow and self.side.count() == 1:
            self.side.addTab(self._results, "Result")
            self.side.addTab(self.runs, "Runs")
        elif not is_narrow and self.side.count() > 1:
            for index in (2, 1):
                self.side.removeTab(index)
            self._panes.addWidget(self._results)
            self._result_layout.addWidget(self.runs)
        self.runs.is_brief = not is_narrow
        self.runs.fit()
        self._forms.setVisible(not self._state.pages_alone)
        if not is_narrow:
            self.runs.setVisible(bool(self._state.runs))
            self._results.setVisible(self._state.tab != "Columns" and not self._state.pages_alone)

    def _show_side(self) -> None:
        self.side.setCurrentIndex(int(self._state.run is not None))

    def _turn_page(self, step: int) -> None:
        offered = [at for at in range(self.tabs.count()) if self.tabs.isTabVisible(at)]
        self.tabs.setCurrentIndex(offered[(offered.index(self.tabs.currentIndex()) + step) % len(offered)])

    def _show_method(self) -> None:
        bar = self._form_area.verticalScrollBar()
        bar.setValue(min(self.method.y(), bar.maximum()))

    def _start_afresh(self) -> None:
        """Pages out of sight would keep the last table in memory."""
        discard(*self.pages.values())
        self.pages = {}
        self._offer("Consensus", False)
        self._show_tab()
        if self._state.table is not None:
            QTimer.singleShot(0, self, self.method.run_button.setFocus)

    def _show_tab(self) -> None:
        """A page is built when it is first looked at."""
        name = self._state.tab
        index = TAB_NAMES.index(name)
        if name == "Consensus":  # it is slow to work out, so it waits to be asked for
            self._offer(name, True)
        if not self.tabs.isTabVisible(index):
            self._controls.messages.go_to(TAB_NAMES[self.tabs.currentIndex()])
            return
        if name not in self.pages and self._state.table is not None:
            self.pages[name] = self._built_page(name)
        self.tabs.setCurrentIndex(index)
        self._place_results()

    def _built_page(self, name: str) -> QWidget:
        """Filling it takes as long as building it, so it is shown at the next turn of the event loop."""
        page = _PAGES[name](self._controls)
        self.tabs.widget(TAB_NAMES.index(name)).layout().addWidget(page)  # type: ignore[union-attr]
        page.hide()
        QTimer.singleShot(0, page, lambda: page.setVisible(self.pages.get(name) is page))
        stops = [each for each in page.findChildren(QWidget) if each.focusPolicy() & _BY_TAB]
        for first, second in pairwise(
            [self.tabs.tabBar(), *(w for w in stops if w.window() is self.window())]
        ):
            self.setTabOrder(first, second)
        return page

    def _offer_tabs(self) -> None:
        state = self._state
        has_ensemble = state.picture is not None and state.picture.ensemble is not None
        offered = {
            "Choose": state.sweep is not None or state.distance_curve is not None,
            "Ensemble": has_ensemble
            or (state.tab == "Ensemble" and bool(state.picture and state.picture.caption)),
        }
        for name, visible in offered.items():
            self._offer(name, visible)

    def _offer_classes(self) -> None:
        run, table = self._state.run, VIEWS["classes"].table
        self._offer("Classes", run is not None and table is not None and table(run) is not None)

    def _offer(self, name: str, visible: bool) -> None:
        if self.tabs.isTabVisible(index := TAB_NAMES.index(name)) != visible:
            if not visible and TAB_NAMES[self.tabs.currentIndex()] == name:
                self.tabs.setCurrentIndex(TAB_NAMES.index("Overview"))
            self.tabs.setTabVisible(index, visible)
