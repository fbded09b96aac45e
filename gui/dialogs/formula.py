"""A dialog round a typed expression, which is tried as it is typed."""

from collections.abc import Callable
from html import escape
from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QWidget

from engine.errors import InputError
from engine.prepare.tokens import ExpressionError
from gui.control import Controls
from gui.dialogs.base import Dialog
from gui.widgets.basic import Paragraph

Answer = TypeVar("Answer")
_AROUND = 30


class FormulaDialog(Dialog):
    def __init__(
        self, parent: QWidget, controls: Controls, title: str, accept_text: str, example: str
    ) -> None:
        super().__init__(parent, title, accept_text)
        state = controls.state
        assert state.working is not None and state.preparation is not None
        self.controls, self.working, self.specs = controls, state.working, state.preparation.columns
        self.formula, self.problem = QLineEdit(placeholderText=f"such as {example}"), Paragraph("error")
        self.formula.setAccessibleName("Expression")
        self.formula.textChanged.connect(self.retry)
        self.problem.setTextFormat(Qt.TextFormat.RichText)
        self.accept_button.setEnabled(False)

    @property
    def text(self) -> str:
        return self.formula.text().strip()

    def try_out(self, text: str) -> None:
        """Calls `check`."""
        raise NotImplementedError

    def retry(self) -> None:
        self.accept_button.setEnabled(False)
        self.try_out(self.text)

    def write(self, expression: Callable[[], str]) -> None:
        """Show what a form makes of the user's choices."""
        try:
            self.formula.setText(expression())
        except InputError as error:
            self.formula.clear()
            self.problem.say(escape(str(error)))

    def check(self, work: Callable[[], Answer], show: Callable[[Answer], None]) -> None:
        text = self.text

        def tried() -> Answer | InputError | None:
            try:
                return work() if text else None
            except InputError as error:
                return error.with_traceback(None)

        def finish(answer: Answer | InputError | None) -> None:
            if isinstance(answer, InputError):
                self.problem.say(_pointing(answer, text))
            elif answer is not None:
                self.problem.say("")
                show(answer)

        if not text:
            self.problem.say("")
        self.work_out(self.controls.worker, tried, finish)


def _pointing(error: InputError, text: str) -> str:
    """The message, and under it the expression with the mistake marked."""
    start, stop = error.span if isinstance(error, ExpressionError) else (0, 0)
    if stop <= start:
        return escape(str(error))
    before, wrong, after = (
        text[max(start - _AROUND, 0) : start],
        text[start:stop],
        text[stop : stop + _AROUND],
    )
    return f"{escape(str(error))}<br>{escape(before)}<b><u>{escape(wrong)}</u></b>{escape(after)}"
