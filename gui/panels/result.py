"""The Result card: each cluster with its colour, name, size and sentence."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPixmap
from PySide6.QtWidgets import QColorDialog, QLineEdit, QVBoxLayout, QWidget

from engine.analysis.run import Run
from engine.results import NOISE
from engine.support.wording import counted
from gui.control import Controls
from gui.scene.colours import NOISE_COLOUR, run_colours
from gui.scene.run_grids import size_text
from gui.widgets.basic import Card, Paragraph, quiet_button, row, scrolling, stack, styled, tooltip
from gui.widgets.fold import NoteBox

_PAGE = 15


class ClusterEntry(QWidget):
    def __init__(self, controls: Controls, label: int) -> None:
        super().__init__()
        self._controls, self._label, self._colour = controls, label, NOISE_COLOUR
        self.dot = styled(quiet_button("", "Change the colour", self._pick_colour), "fold")
        self.name = styled(QLineEdit(readOnly=label == NOISE, maxLength=80), "name")
        self.name.setAccessibleName(f"Name of cluster {label + 1}" if label >= 0 else "Noise")
        self.name.editingFinished.connect(self._rename)
        self.rows = quiet_button("", "Select these rows", self._select)
        self.sentence = Paragraph()
        heading = row(self.dot, self.name, self.rows)
        heading.setSpacing(1)
        stack(QVBoxLayout(self), heading, self.sentence).setSpacing(1)

    def show_cluster(self, run: Run, colours: tuple[str, ...]) -> None:
        profiles, label = run.profiles, self._label
        is_noise = label == NOISE
        self._colour = NOISE_COLOUR if is_noise else colours[label]
        self.dot.setIcon(_dot(self._colour))
        self.name.setText(run.cluster_name(label))
        self.name.setCursorPosition(0)
        self.name.setToolTip(tooltip(self.name.text() + "\nClick to rename" * (not is_noise)))
        self.rows.setText(size_text(run, profiles.noise if is_noise else int(profiles.sizes[label])))
        self.sentence.say("Rows that belong to no cluster." if is_noise else profiles.sentences[label])

    def _rename(self) -> None:
        if self.name.isModified():
            self.name.setModified(False)
            self._controls.runs.rename(self._label, self.name.text())
            if (run := self._controls.state.run) is not None:
                self.name.setText(run.cluster_name(self._label))

    def _pick_colour(self) -> None:
        if self._label != NOISE:
            dialog = QColorDialog(QColor(self._colour), self.window())
            dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            dialog.colorSelected.connect(
                lambda colour: self._controls.runs.recolour(self._label, colour.name())
            )
            dialog.open()

    def _select(self) -> None:
        state = self._controls.state
        if (run := state.run) is not None:
            selection = np.zeros(run.dataset.table.row_count, np.bool_)
            selection[run.dataset.rows] = run.result.labels == self._label
            again = state.selection is not None and np.array_equal(selection, state.selection)
            state.update(selection=None if again else selection)


class ResultPanel(Card):
    def __init__(self, controls: Controls) -> None:
        super().__init__("3  Result")
        self._controls, self._state = controls, controls.state
        self._room = _PAGE
        self.invitation, self.stale = Paragraph(), Paragraph("note")
        self.verdict, self.notes = NoteBox("info"), NoteBox("info")
        self.entries: list[ClusterEntry] = []
        self._entry_layout = stack(QVBoxLayout())
        self._noise = ClusterEntry(controls, NOISE)
        self._more = quiet_button("Show more clusters", "", self._show_more)
        self.warning = Paragraph("note")
        parts = (
            self.invitation,
            self.warning,
            self._entry_layout,
            self._more,
            self._noise,
            self.verdict,
            self.notes,
        )
        self.body.addWidget(self.stale)
        self.body.addWidget(scrolling(*parts, None), 1)
        self._state.watch(self, self._show_run, "run")
        self._state.watch(self, self._show_match, "run", "running", "preparation", "method", "settings")

    def _show_run(self) -> None:
        run = self._state.run
        count = run.result.cluster_count if run else 0
        self.hint.say(counted(count, "cluster") if run else "")
        self.invitation.say("" if run else "Press Run. Each cluster is then described here, in plain words.")
        self.warning.say(run.scores.structure_warning if run else "")
        self.verdict.list_notes([run.result.verdict] if run else [])
        self.notes.list_notes(_other_notes(run) if run else [])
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

    def _show_match(self) -> None:
        state = self._state
        changed = state.mismatch(state.run) if state.run and not state.running else ""
        self.stale.say(changed and f"Out of date: the {changed} have changed. Press Run to use them.")
        self.setEnabled(not state.running)

    def _show_more(self) -> None:
        self._room += 3 * _PAGE
        self._show_run()


def _other_notes(run: Run) -> list[str]:
    """All but the verdict: what needs a look, then the method's notes, then those on the table."""
    notes = [note for note in run.notes if note not in (run.result.verdict, run.scores.structure_warning)]
    return [*sorted(notes, key=lambda note: (note.level != "check", note not in run.result.notes))]


def _dot(colour: str) -> QIcon:
    picture = QPixmap(64, 64)
    picture.fill(Qt.GlobalColor.transparent)
    with QPainter(picture) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(colour))
        painter.drawEllipse(6, 6, 52, 52)
    return QIcon(picture)
