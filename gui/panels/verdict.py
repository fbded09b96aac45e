"""The one verdict on a run and, on request, why its method chose these clusters."""

from functools import partial

from PySide6.QtWidgets import QFrame, QVBoxLayout, QWidget

from engine.analysis.conclusions import HEADLINES, choices_made
from engine.analysis.run import Run
from gui.control import Controls
from gui.widgets.basic import Paragraph, discard, label, row, stack, styled
from gui.widgets.link import Disclosure, Link

_RUNNERS_UP = 3


class VerdictBox(QFrame):
    def __init__(self, controls: Controls) -> None:
        super().__init__()
        self._controls = controls
        self._run: Run | None = None
        self.reasons: tuple[str, ...] = ()
        self.headline, self.sentence, self.reason = Paragraph("title"), Paragraph(""), Paragraph("")
        self.why = Disclosure("Why these?", "What was tried, and what came close", "link")
        self.why.toggled.connect(self._unfold)
        self.choices: list[Link] = []
        self._runners_up = label("Runners-up", "title")
        self._details = QWidget()
        self._details_layout = stack(QVBoxLayout(self._details), self.reason, self._runners_up)
        self._details_layout.setSpacing(2)
        parts = (self.headline, self.sentence, row(self.why, None), self._details)
        stack(QVBoxLayout(self), *parts, margin=8).setSpacing(2)

    def show_run(self, run: Run | None) -> None:
        self.setVisible(run is not None)
        if run is self._run:
            return
        self._run, self.reasons = run, ()
        discard(*self.choices)
        self.choices = []
        if run is None:
            self.why.setChecked(False)
            return
        styled(self, "note" if run.structure.kind == "none" else "info")
        self.headline.say(HEADLINES[run.structure.kind] if run.result.cluster_count > 1 else "")
        self.sentence.say(run.structure.sentence)
        self.reasons = notes = choices_made(run.result)
        self.reason.say(" ".join(notes))
        for remedy in (remedy for note in notes for remedy in note.remedies):
            action = partial(self._controls.remedies.apply, remedy)
            self.choices.append(Link(remedy.label, "", action, wraps=True))
            self._details_layout.insertWidget(len(self.choices), self.choices[-1])
        others = [each for each in run.result.candidates if each.settings and not each.chosen]
        for candidate in others[:_RUNNERS_UP]:
            text = f"{candidate.clusters:,} clusters: {candidate.name}"
            action = partial(self._controls.runs.run_candidate, candidate)
            self.choices.append(Link(text, "Run this one", action, wraps=True))
            self._details_layout.addWidget(self.choices[-1])
        self._runners_up.setVisible(bool(others))
        self.why.setVisible(bool(notes or self.choices))
        self._unfold()

    def _unfold(self) -> None:
        self._details.setVisible(self.why.isChecked() and bool(self.reasons or self.choices))
