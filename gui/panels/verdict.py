"""The one verdict on a run and, on request, why its method chose these clusters."""

from functools import partial

from PySide6.QtWidgets import QFrame, QSizePolicy, QToolButton, QVBoxLayout, QWidget

from engine.analysis.conclusions import HEADLINES, choices_made
from engine.analysis.run import Run
from gui.control import Controls
from gui.widgets.basic import Paragraph, menu_text, quiet_button, row, stack, styled

_RUNNERS_UP = 3


class VerdictBox(QFrame):
    def __init__(self, controls: Controls) -> None:
        super().__init__()
        self._controls = controls
        self._run: Run | None = None
        self.reasons: tuple[str, ...] = ()
        self.headline, self.sentence, self.reason = Paragraph("title"), Paragraph(""), Paragraph("")
        self.why = styled(
            quiet_button("Why these?", "What was tried, and what came close", self._unfold), "fold"
        )
        self.why.setCheckable(True)
        self.choices: list[QToolButton] = []
        self._details = QWidget()
        self._details_layout = stack(QVBoxLayout(self._details), self.reason)
        self._details_layout.setSpacing(2)
        parts = (self.headline, self.sentence, row(self.why, None), self._details)
        stack(QVBoxLayout(self), *parts, margin=8).setSpacing(2)

    def show_run(self, run: Run | None) -> None:
        self.setVisible(run is not None)
        if run is self._run:
            return
        self._run, self.reasons = run, ()
        for button in self.choices:
            button.hide()
            button.deleteLater()
        self.choices = []
        if run is None:
            return
        styled(self, "note" if run.structure.kind == "none" else "info")
        self.headline.say(HEADLINES[run.structure.kind] if run.result.cluster_count > 1 else "")
        self.sentence.say(run.structure.sentence)
        self.reasons = notes = choices_made(run.result)
        self.reason.say(" ".join(notes))
        for remedy in (remedy for note in notes for remedy in note.remedies):
            action = partial(self._controls.remedies.apply, remedy)
            self.choices.append(quiet_button(menu_text(remedy.label), remedy.label, action))
        others = [each for each in run.result.candidates if each.settings and not each.chosen]
        for candidate in others[:_RUNNERS_UP]:
            text = f"{candidate.clusters:,} clusters: {candidate.name}"
            action = partial(self._controls.runs.run_candidate, candidate)
            self.choices.append(quiet_button(menu_text(text), text, action))
        for button in self.choices:
            styled(button, "link").setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
            button.setMinimumWidth(60)
            self._details_layout.addLayout(row(button, None))
        self.why.setVisible(bool(notes or self.choices))
        self._unfold()

    def _unfold(self) -> None:
        self.why.setText(f"{'▾' if self.why.isChecked() else '▸'} Why these?")
        self._details.setVisible(self.why.isChecked() and bool(self.reasons or self.choices))
