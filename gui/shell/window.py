"""The main window: menus, toolbar and pages. It shows before the engine and the plots are loaded."""

from __future__ import annotations

from functools import cached_property, partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QByteArray, QEvent, QObject, QSize, Qt, QTimer
from PySide6.QtGui import (
    QAction,
    QActionGroup,
    QCloseEvent,
    QDragEnterEvent,
    QDropEvent,
    QGuiApplication,
    QIcon,
    QKeyEvent,
    QKeySequence,
    QResizeEvent,
)
from PySide6.QtWidgets import (
    QAbstractSpinBox,
    QLineEdit,
    QMainWindow,
    QMenu,
    QStackedWidget,
    QToolBar,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from engine.errors import InputError
from gui.panels.notice import NoticeBar
from gui.panels.status import StatusBar
from gui.panels.welcome import Welcome
from gui.scene.direction import left_to_right
from gui.shell import actions
from gui.state import State
from gui.system import preferences
from gui.system.theme import RESOURCES, THEME_CHOICES, apply_theme, theme_for
from gui.system.toolkit import application
from gui.widgets.basic import GAP, icon, menu_text, stack, tooltip
from gui.worker import Worker, import_for_good, notice_of
from resources import SAMPLES

if TYPE_CHECKING:
    from gui.shell.commands import Commands
    from gui.shell.workspace import Workspace


class Window(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.state = State(self)
        self.worker = Worker(self.state)
        self._theme_choice = preferences.theme_choice()
        self._follow_theme()
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._follow_theme)
        QGuiApplication.setWindowIcon(QIcon(str(RESOURCES / "icons" / "application.svg")))
        self.setAcceptDrops(True)
        application().focusChanged.connect(self._watch_text_box)

        self.entries: dict[str, tuple[actions.Entry, QAction]] = {}
        self.submenus: dict[str, QMenu] = {}
        self._build_menus()
        self._build_toolbar()
        self._show_icons()
        self._toolbar_width = self.toolbar.sizeHint().width()
        self.setStatusBar(StatusBar(self.state, self.worker.stop))
        self.notice = NoticeBar(
            self.state, lambda remedy: self.commands.controls.remedies.apply(remedy), self._dismiss
        )
        self.welcome = Welcome(
            partial(self.command, "open"), self.open_path, partial(self.command, "experiment")
        )
        self._pages = QStackedWidget()
        self._pages.addWidget(self.welcome)
        self._notice_line = stack(QVBoxLayout(), self.notice)
        self.setCentralWidget(centre := QWidget())
        stack(QVBoxLayout(centre), self._notice_line, self._pages).setSpacing(0)

        self.resize(QSize(1440, 860).boundedTo(self.screen().availableSize()))
        if isinstance(geometry := preferences.stored().value("geometry"), QByteArray):
            self.restoreGeometry(geometry)
        self.welcome.open_button.setFocus()
        self.state.watch(self, self._enable_actions, *actions.NEEDED_FIELDS)
        self.state.watch(self, self._name_steps, "to_undo", "to_redo")
        self.state.watch(self, self._show_page, "table", "project_path", "unsaved", "notice")

    @cached_property
    def commands(self) -> Commands:
        from gui.shell.commands import Commands

        return Commands(self, self.state, self.worker)

    @cached_property
    def workspace(self) -> Workspace:
        from gui.shell.workspace import Workspace

        workspace = Workspace(self.commands.controls, self.commands.change_import)
        self._pages.addWidget(workspace)
        return workspace

    def load_the_rest(self, path: Path | None) -> None:
        """Load the engine off the main thread, then open `path`."""

        def load(job: object) -> None:
            import_for_good("polars")
            methods = import_module("engine.methods")
            import_module("engine.project")
            for name in methods.METHOD_NAMES:
                methods.get_method(name)

        def begin(_: None) -> None:
            self.commands.begin(path)
            QTimer.singleShot(0, self, lambda: self.workspace)  # while the user looks for a file

        self.worker.start("load", load, begin, title="Starting" * bool(path))

    def command(self, name: str) -> None:
        self._finish_typing()
        try:
            getattr(self.commands, name)()
        except InputError as error:
            self.state.update(notice=notice_of(error))

    def open_path(self, path: Path) -> None:
        self._finish_typing()
        self.commands.open_path(path)

    def _show_icons(self) -> None:
        for entry, action in self.entries.values():
            if entry.icon:
                action.setIcon(icon(entry.icon, self.state.theme))
        self.submenus[actions.SAMPLES].setIcon(icon("samples", self.state.theme))

    def resizeEvent(self, event: QResizeEvent) -> None:
        """In a narrow window the toolbar keeps every button, without the words."""
        styles = Qt.ToolButtonStyle
        is_wide = self.width() >= self._toolbar_width
        self.toolbar.setToolButtonStyle(
            styles.ToolButtonTextBesideIcon if is_wide else styles.ToolButtonIconOnly
        )

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        if paths:
            self.open_path(paths[0])

    def closeEvent(self, event: QCloseEvent) -> None:
        self._finish_typing()
        if "commands" in vars(self) and not self.commands.may_close():
            event.ignore()
            return
        preferences.stored().setValue("geometry", self.saveGeometry())
        self.hide()
        self.worker.shut_down()
        if "commands" in vars(self):
            self.commands.end()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """A text box would keep Undo and Redo with nothing typed in it, and on X11 Ctrl+E and Ctrl+K."""
        if event.type() != QEvent.Type.ShortcutOverride or not isinstance(event, QKeyEvent):
            return False
        is_typing = isinstance(watched, QLineEdit) and watched.isModified()
        keys = (Qt.Key.Key_E, Qt.Key.Key_K, *(() if is_typing else (Qt.Key.Key_Z, Qt.Key.Key_Y)))
        return bool(event.modifiers() & Qt.KeyboardModifier.ControlModifier) and event.key() in keys

    def _watch_text_box(self, left: QWidget | None, entered: QWidget | None) -> None:
        if isinstance(entered, QLineEdit | QAbstractSpinBox):
            entered.installEventFilter(self)

    def _finish_typing(self) -> None:
        """A name that is still being typed counts."""
        if isinstance(box := self.focusWidget(), QLineEdit):
            box.editingFinished.emit()

    def _build_menus(self) -> None:
        for title, items in actions.MENUS.items():
            menu = self.menuBar().addMenu(title)
            for item in items:
                if item == actions.SEPARATOR:
                    menu.addSeparator()
                elif isinstance(item, str):
                    self.submenus[item] = menu.addMenu(item)
                else:
                    action = menu.addAction(item.text, partial(self.command, item.command))
                    action.setShortcut(item.shortcut)
                    action.setIconText(item.toolbar_text)
                    action.setIconVisibleInMenu(False)
                    action.setToolTip(f"{item.toolbar_text} ({item.shortcut})")
                    self.entries[item.command] = (item, action)
        self.entries["redo"][1].setShortcuts([QKeySequence("Ctrl+Y"), QKeySequence("Ctrl+Shift+Z")])
        self.submenus[actions.RECENT].aboutToShow.connect(self._list_recent_files)
        self.submenus[actions.SAMPLES].menuAction().setIconVisibleInMenu(False)
        for sample in SAMPLES:
            self.submenus[actions.SAMPLES].addAction(sample.title, partial(self.open_path, sample.path))
        for number, name in enumerate(actions.USUAL_TABS, start=1):
            self.submenus[actions.TABS].addAction(name, partial(self._go_to, name)).setShortcut(
                f"Ctrl+{number}"
            )
        themes = QActionGroup(self)
        for choice, name in THEME_CHOICES.items():
            action = self.submenus[actions.THEMES].addAction(name, partial(self._choose_theme, choice))
            action.setCheckable(True)
            action.setChecked(choice == self._theme_choice)
            themes.addAction(action)

    def _build_toolbar(self) -> None:
        self.toolbar = QToolBar("Toolbar", movable=False, iconSize=QSize(17, 17))
        self.toolbar.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.toolbar.toggleViewAction().setVisible(False)
        self.addToolBar(self.toolbar)
        for name in actions.TOOLBAR:
            if name == actions.SEPARATOR:
                self.toolbar.addSeparator()
                continue
            action = self.submenus[name].menuAction() if name in self.submenus else self.entries[name][1]
            self.toolbar.addAction(action)
            if isinstance(tool := self.toolbar.widgetForAction(action), QToolButton):
                tool.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)

    def _list_recent_files(self) -> None:
        menu = self.submenus[actions.RECENT]
        menu.clear()
        for path in preferences.recent_files():
            menu.addAction(menu_text(str(path)), partial(self.open_path, path))
        if menu.isEmpty():
            menu.addAction("No files yet").setEnabled(False)

    def _enable_actions(self) -> None:
        for entry, action in self.entries.values():
            action.setEnabled(bool(entry.needs(self.state)))

    def _name_steps(self) -> None:
        for name, step in (("undo", self.state.to_undo), ("redo", self.state.to_redo)):
            entry, action = self.entries[name]
            action.setText(f"{entry.text} {menu_text(step)}".strip())
            action.setToolTip(tooltip(f"{entry.toolbar_text} {step} ({entry.shortcut})"))

    def _dismiss(self) -> None:
        self.state.update(notice=None)

    def _show_page(self) -> None:
        state = self.state
        self._pages.setCurrentWidget(self.welcome if state.table is None else self.workspace)
        self._notice_line.setContentsMargins(GAP, GAP * bool(state.notice), GAP, 0)
        source = state.project_path or state.table
        self.setWindowTitle(
            f"{left_to_right(source.name)}[*] – Cluster Studio" if source else "Cluster Studio[*]"
        )
        self.setWindowModified(state.unsaved)

    def _go_to(self, tab: str) -> None:
        self.state.update(tab=tab)

    def _choose_theme(self, choice: str) -> None:
        self._theme_choice = choice
        preferences.stored().setValue("theme", choice)
        self._follow_theme()

    def _follow_theme(self) -> None:
        theme = theme_for(self._theme_choice)
        apply_theme(self, theme)
        self.state.update(theme=theme)
        if self.isVisible():
            self._show_icons()
