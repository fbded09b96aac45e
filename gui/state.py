"""The only mutable state, and the one signal that tells of changes to it."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from PySide6.QtCore import QEvent, QObject, Signal
from PySide6.QtWidgets import QWidget

from gui.system.guard import reporting_errors
from gui.system.theme import LIGHT, Theme

if TYPE_CHECKING:  # the window opens before these are loaded
    from engine.analysis.run import Run
    from engine.analysis.sweep import Sweep
    from engine.prepare.dataset import Dataset
    from engine.prepare.settings import Preparation
    from engine.prepare.working import Working
    from engine.support.arrays import Flags, Floats
    from engine.support.notes import Remedy
    from engine.tables.table import ReadOptions, Table
    from gui.scene.colouring import ColourBy, Colouring
    from gui.scene.pairing import Pairing
    from gui.scene.picture import Picture
    from gui.scene.plane import Axes, Plane
    from gui.scene.recorder import Moment


@dataclass(frozen=True, eq=False)
class Notice:
    """A message above the plots, and what can be done about it."""

    text: str
    look: Literal["info", "note", "error"] = "error"
    button: str = ""
    action: Callable[[], object] | None = None
    remedies: tuple[Remedy, ...] = ()
    apply: Callable[[Remedy], object] | None = None
    """What takes a remedy, if it does not concern the open table."""


@dataclass(frozen=True)
class Activity:
    message: str
    fraction: float | None


class State(QObject):
    changed = Signal(frozenset)

    theme: Theme = LIGHT
    tab: str = "Overview"
    pages_alone: bool = False
    """Whether the panels at the sides are hidden."""
    status: str = ""
    notice: Notice | None = None
    activity: Activity | None = None
    compiling: str = ""

    source: Path | str | None = None
    """The file or the pasted text that the table came from."""
    table: Table | None = None
    read_options: ReadOptions | None = None
    """What the user chose about reading the table; None if it came from a project."""
    preparation: Preparation | None = None
    working: Working | None = None
    """The table with its new columns, and grouped: the one that the preparation's columns describe."""
    dataset: Dataset | None = None
    """None while it is being prepared, or if `data_problem` prevents that."""
    data_problem: str = ""
    data_remedies: tuple[Remedy, ...] = ()
    project_path: Path | None = None
    project_stamp: object = None
    """How that file was when this window last read or wrote it."""
    unsaved: bool = False
    to_undo: str = ""
    to_redo: str = ""

    method: str = ""
    settings: Mapping[str, Any] = {}
    passing: frozenset[str] = frozenset()
    """The settings that pick a candidate, such as its rank. They last until the next change."""
    set_aside: Mapping[str, Any] = {}
    """Settings made for earlier methods, which a later one may take up."""
    sweep: Sweep | None = None
    distance_curve: Floats | None = None
    epsilon: float | None = None
    """The Epsilon in force: the user's, or else the suggested one."""
    epsilon_counts: str = ""

    running: bool = False
    runs: tuple[Run, ...] = ()
    run: Run | None = None
    run_seconds: float = math.inf
    """How long the last run took."""
    stable: object = None
    """The findings whose stability was worked out last."""
    run_picture: Picture | None = None
    picture: Picture | None = None
    """What the plots draw: the run, or else bare points, a live frame, a replayed one or a member."""
    recording: tuple[Moment, ...] = ()
    replay_step: int | None = None
    playing: bool = False

    axes: Axes | None = None
    plane: Plane | None = None
    colour_by: ColourBy = "cluster"
    colouring: Colouring | None = None
    """None when the points are coloured by cluster."""
    selection: Flags | None = None
    """A flag for each row of the working table."""
    only_selected: bool = False
    """Whether the Table page lists only those."""
    feature: str | None = None
    """The column whose distribution is shown; None for the one that separates best."""
    compared: Run | None = None
    """The run that the user chose to compare with; None for the one before."""
    pairing: Pairing | None = None
    worked: Mapping[str, Any] = {}
    """What the views' jobs have worked out, by the view's name."""
    view_options: Mapping[str, Any] = {}
    """What the user chose in a view, by its name."""

    def update(self, **values: object) -> None:
        """Set fields, then tell of all that changed at once."""
        changed = frozenset(name for name, value in values.items() if _differs(getattr(self, name), value))
        for name in changed:
            setattr(self, name, values[name])
        if changed:
            self.changed.emit(changed)

    def forget_table(self, **values: object) -> None:
        """Put all that concerned the open table back as it was at the start, then set `values`."""
        fields = (name for name in State.__annotations__ if name not in ("theme", "activity", "compiling"))
        self.update(**{name: getattr(State, name) for name in fields} | values)

    def watch(self, owner: QObject, refresh: Callable[[], None], *fields: str) -> None:
        """Call `refresh` now and whenever one of `fields` changes, for as long as `owner` lives."""
        _Watcher(self, owner, refresh, frozenset(fields), wait_until_shown=False)

    def watch_while_shown(self, owner: QWidget, refresh: Callable[[], None], *fields: str) -> None:
        """As `watch`, but a hidden widget catches up only when it is shown."""
        _Watcher(self, owner, refresh, frozenset(fields), wait_until_shown=True)

    def mismatch(self, run: Run) -> str:
        """Which part of the form no longer matches `run`; empty if all of it does."""
        if run.base.dataset.preparation != self.preparation:
            return "data settings"
        if run.result.method != self.method or dict(run.given) != dict(self.settings):
            return "method settings"
        return ""

    def lasting_settings(self) -> dict[str, Any]:
        """The Document's fields once the passing settings have gone."""
        lasting = {key: value for key, value in self.settings.items() if key not in self.passing}
        return {"settings": lasting if self.passing else self.settings, "passing": frozenset()}


def _differs(old: object, new: object) -> bool:
    return old != new if isinstance(old, str | int) and isinstance(new, str | int) else old is not new


class _Watcher(QObject):
    def __init__(
        self,
        state: State,
        owner: QObject,
        refresh: Callable[[], None],
        fields: frozenset[str],
        wait_until_shown: bool,
    ) -> None:
        super().__init__(owner)
        self._refresh, self._fields, self._waits = refresh, fields, wait_until_shown
        state.changed.connect(self._on_change)
        self._on_change(fields)

    def _on_change(self, changed: frozenset[str]) -> None:
        if changed.isdisjoint(self._fields):
            return
        owner = self.parent()
        if self._waits and isinstance(owner, QWidget) and not owner.isVisible():
            owner.installEventFilter(self)
        else:
            self._refresh()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Show:
            watched.removeEventFilter(self)
            with reporting_errors():
                self._refresh()
        return False
