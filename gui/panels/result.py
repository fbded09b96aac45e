"""The Result card: the verdict, then each cluster with its colour, name, size, sentence and menu."""

from functools import partial

import numpy as np
from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QColorDialog, QLineEdit, QMenu, QToolButton, QVBoxLayout, QWidget

from engine.analysis.conclusions import remarks, stability_text
from engine.analysis.run import Run
from engine.results import NOISE
from engine.support.notes import Note
from engine.support.wording import counted, percent_text
from gui.control import Controls
from gui.panels.verdict import VerdictBox
from gui.scene.colours import NOISE_COLOUR, run_colours
from gui.scene.direction import left_to_right
from gui.widgets.basic import (
    Card,
    Paragraph,
    discard,
    menu_text,
    quiet_button,
    row,
    scrolling,
    stack,
    styled,
    tooltip,
)
from gui.widgets.checks import NoteLine
from gui.widgets.fold import NoteBox
from gui.widgets.grid_view import LEFT, dot
from gui.widgets.link import Link

_PAGE = 15
_MOST_PARTS = 6
_MOST_OFFERS = 4
_MOST_PARTNERS = 40


class _NameBox(QLineEdit):
    def paintEvent(self, event: QPaintEvent) -> None:
        """At rest, a name that is too long ends in an ellipsis."""
        box = self.rect().adjusted(5, 0, -3, 0)
        short = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, box.width())
        if self.hasFocus() or short == self.text():
            super().paintEvent(event)
        else:
            with QPainter(self) as painter:
                painter.drawText(box, LEFT, left_to_right(short))


class ClusterEntry(QWidget):
    def __init__(self, controls: Controls, label: int) -> None:
        super().__init__()
        self._controls, self._label, self._colour = controls, label, NOISE_COLOUR
        self.dot = styled(quiet_button("", "Change the colour", self._pick_colour), "fold")
        self.dot.setIconSize(QSize(14, 14))
        self.name = styled(_NameBox(readOnly=label == NOISE, maxLength=80), "name")
        self.name.setAccessibleName(f"Name of cluster {label + 1}" if label >= 0 else "Noise")
        self.name.editingFinished.connect(self._rename)
        self.rows = quiet_button("", "Select these rows", self._select)
        self.menu = QMenu(self)
        self.menu.aboutToShow.connect(self._fill_menu)
        self.more = quiet_button("···", "Rename, merge, cluster further or leave out", lambda: None)
        self.more.setAccessibleName(f"Change cluster {label + 1}" if label >= 0 else "Change the noise")
        self.more.setFixedWidth(26)
        self.more.setMenu(self.menu)
        self.more.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.sentence = Paragraph()
        heading = row(self.dot, self.name, self.rows, self.more)
        heading.setSpacing(0)
        stack(QVBoxLayout(self), heading, self.sentence).setSpacing(1)

    def show_cluster(self, run: Run, colours: tuple[str, ...]) -> None:
        profiles, label = run.profiles, self._label
        is_noise = label == NOISE
        self._colour = NOISE_COLOUR if is_noise else colours[label]
        self.dot.setIcon(dot(self._colour))
        is_named = not is_noise and bool(run.names[label])  # plots and rules give its number
        styles = Qt.ToolButtonStyle
        self.dot.setToolButtonStyle(
            styles.ToolButtonTextBesideIcon if is_named else styles.ToolButtonIconOnly
        )
        self.dot.setText(str(label + 1))
        self.dot.setFixedWidth(20 + (self.fontMetrics().horizontalAdvance(self.dot.text()) + 6) * is_named)
        if not self.name.isModified():
            self.name.setText(run.cluster_name(label))
            self.name.setCursorPosition(0)
        self.name.setToolTip(tooltip(self.name.text() + "\nClick to rename" * (not is_noise)))
        size = profiles.noise if is_noise else int(profiles.sizes[label])
        share = percent_text(size / len(run.result.labels))
        self.rows.setText(share)
        self.rows.setFixedWidth(self.fontMetrics().horizontalAdvance(share) + 14)
        self.rows.setAccessibleName(f"Select these {counted(size, 'row')}")
        self.rows.setToolTip(tooltip(f"Select these {counted(size, 'row')}"))
        words = ["In no cluster."] if is_noise else [profiles.brief_sentences[label]]
        if not is_noise and (stability := stability_text(run, label)):
            words.append(f"{stability}.".replace(" ", "\N{NO-BREAK SPACE}", 1))
        if profiles.medoids is not None and not is_noise:
            words.append(f"Medoid: {run.dataset.row_name(int(profiles.medoids[label]))}.")
        self.sentence.setToolTip(tooltip("" if is_noise else left_to_right(profiles.sentences[label])))
        self.sentence.say(" ".join(filter(None, (f"{counted(size, 'row')}.", *words))))

    def _fill_menu(self) -> None:
        menu, runs, run, label = self.menu, self._controls.runs, self._controls.state.run, self._label
        for submenu in menu.findChildren(QMenu):
            submenu.deleteLater()
        menu.clear()
        if run is None:
            return
        if label != NOISE:
            menu.addAction("Rename", self._start_renaming)
            if (name := run.profiles.suggested_names[label]) and name not in run.names:
                menu.addAction(_entry(f"Name it “{name}”"), partial(runs.rename, label, name))
            menu.addAction("Colour…", self._pick_colour)
            menu.addSeparator()
            partners = menu.addMenu("Merge with")
            for other in _partners(run, label):
                icon = dot(run_colours(run)[other])
                partners.addAction(icon, _entry(run.cluster_name(other)), partial(runs.merge, (label, other)))
            partners.setEnabled(not partners.isEmpty())
            parts = menu.addMenu("Cluster these further")
            parts.addAction("Automatic", partial(runs.split, label, None))
            for k in range(2, min(_MOST_PARTS, int(run.profiles.sizes[label])) + 1):
                parts.addAction(f"Into {k}", partial(runs.split, label, k))
            parts.setEnabled(bool(run.profiles.sizes[label] > 1))
        leave = menu.addAction("Leave these rows out", partial(runs.leave_out, label))
        leave.setEnabled(bool((run.result.labels != label).any()))
        menu.addSeparator()
        menu.addAction("Show rows", self._show_rows)

    def _start_renaming(self) -> None:
        self.name.setFocus()
        self.name.selectAll()

    def _rename(self) -> None:
        if self.name.isModified():
            self.name.setModified(False)
            self._controls.runs.rename(self._label, self.name.text())
            if (run := self._controls.state.run) is not None:
                self.name.setText(run.cluster_name(self._label))
                self.name.setCursorPosition(0)

    def _pick_colour(self) -> None:
        if self._label != NOISE:
            dialog = QColorDialog(QColor(self._colour), self.window())
            dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            dialog.colorSelected.connect(
                lambda colour: self._controls.runs.recolour(self._label, colour.name())
            )
            dialog.open()

    def _select(self, or_clear: bool = True) -> None:
        state = self._controls.state
        if (run := state.run) is not None:
            selection = np.zeros(run.dataset.table.row_count, np.bool_)
            selection[run.dataset.rows] = run.result.labels == self._label
            again = or_clear and state.selection is not None and np.array_equal(selection, state.selection)
            self._controls.views.select(None if again else selection)

    def _show_rows(self) -> None:
        self._select(or_clear=False)
        self._controls.messages.go_to("Table")


class ResultPanel(Card):
    def __init__(self, controls: Controls) -> None:
        super().__init__("3  Result")
        self._controls, self._state = controls, controls.state
        self._room = _PAGE
        self.invitation, self.stale = Paragraph(), Paragraph("note")
        self.verdict = VerdictBox(controls)
        self.checks, self.notes = NoteBox("note"), NoteBox("muted")
        self.entries: list[ClusterEntry] = []
        self._entry_layout = stack(QVBoxLayout())
        self._noise = ClusterEntry(controls, NOISE)
        self._more = Link("Show more clusters", "", self._show_more)
        self.suggest = Link("Suggest names", "Name each cluster that has no name", self._name_all)
        self.offers: list[NoteLine] = []
        self._offer_layout = stack(QVBoxLayout())
        clusters = (self.suggest, self._entry_layout, self._more, self._noise, self._offer_layout)
        self.body.addWidget(self.stale)
        self.body.addWidget(
            scrolling(self.invitation, self.verdict, *clusters, self.checks, self.notes, None), 1
        )
        self._state.watch(self, self._show_run, "run", "stable")
        self._state.watch(self, self._show_match, "run", "running", "preparation", "method", "settings")

    def _show_run(self) -> None:
        run = self._state.run
        count = run.result.cluster_count if run else 0
        self.hint.say(counted(count, "cluster") if run else "")
        self.invitation.say("" if run else "Press Run. Each cluster is then described here, in plain words.")
        self.suggest.setVisible(run is not None and _with_suggestions(run) != run.names)
        self.verdict.show_run(run)
        notes = [note for note in remarks(run) if note not in self.verdict.reasons] if run else []
        of_table = (
            (*run.dataset.table.notes, *run.dataset.notes) if run else ()
        )  # the Columns page mends these
        offers = [note for note in notes if (note.remedies or note.rows) and note not in of_table][
            :_MOST_OFFERS
        ]
        self._show_offers(offers)
        self.checks.list_notes([note for note in notes if note.level == "check" and note not in offers])
        self.notes.list_notes([note for note in notes if note.level != "check" and note not in offers])
        shown = min(count, self._room)
        while len(self.entries) < shown:
            self.entries.append(ClusterEntry(self._controls, len(self.entries)))
            self._entry_layout.addWidget(self.entries[-1])
        for label, entry in enumerate(self.entries):
            entry.setVisible(label < shown)
        self._more.setVisible(count > shown)
        self._noise.setVisible(bool(run and run.profiles.noise))
        if run is not None:
            colours = run_colours(run)
            for entry in (*self.entries[:shown], self._noise):
                entry.show_cluster(run, colours)

    def _show_offers(self, notes: list[Note]) -> None:
        discard(*self.offers)
        remedies = self._controls.remedies
        self.offers = [NoteLine(note, remedies.apply, remedies.show_rows) for note in notes]
        for line in self.offers:
            self._offer_layout.addWidget(line)

    def _show_match(self) -> None:
        state = self._state
        changed = state.mismatch(state.run) if state.run and not state.running else ""
        self.stale.say(changed and f"Out of date: the {changed} have changed. Press Run to use them.")
        self.setEnabled(not state.running)

    def _show_more(self) -> None:
        self._room += 3 * _PAGE
        self._show_run()

    def _name_all(self) -> None:
        if self._state.run is not None:
            self._controls.runs.name_all(_with_suggestions(self._state.run))


def _with_suggestions(run: Run) -> tuple[str, ...]:
    """The user's own names stay."""
    taken, suggested = set(run.names), (*run.profiles.suggested_names, *[""] * len(run.names))
    return tuple(name or new * (new not in taken) for name, new in zip(run.names, suggested, strict=False))


def _partners(run: Run, label: int) -> list[int]:
    """The other clusters; of very many, those most like this one."""
    others = np.delete(np.arange(run.result.cluster_count), label)
    if len(others) > _MOST_PARTNERS and run.profiles.features:
        contrasts = np.array([profile.contrasts for profile in run.profiles.features[:100]]).T
        others = others[np.argsort(np.square(contrasts[others] - contrasts[label]).sum(axis=1))]
    return [int(other) for other in others[:_MOST_PARTNERS]]


def _entry(text: str) -> str:
    return menu_text(left_to_right(text))
