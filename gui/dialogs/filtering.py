"""Keeping only some rows, by a form or a typed condition."""

from PySide6.QtWidgets import QLineEdit, QWidget

from engine.prepare.forms import COMPARISONS, condition, count_kept
from engine.prepare.specs import typed
from engine.support.wording import counted
from engine.tables.table import Column
from gui.control import Controls
from gui.dialogs.formula import FormulaDialog
from gui.widgets.basic import Paragraph, label, row
from gui.widgets.choice import Choice
from gui.widgets.ticks import TickList
from gui.widgets.whole_number import plain_digits

_TICKED_TYPES = ("category", "yesno", "order")


class FilterDialog(FormulaDialog):
    def __init__(self, parent: QWidget, controls: Controls) -> None:
        super().__init__(parent, controls, "Filter rows", "Filter", "zone = 'north' and visits >= 5")
        self._column: Column | None = None
        self.column = Choice("Column", dict(enumerate(spec.name for spec in self.specs)), self._choose_column)
        self.comparison = Choice("Comparison", COMPARISONS, lambda _: self._write())
        self.value, self.levels, self.outcome = QLineEdit(), TickList("Values"), Paragraph("")
        self.value.setAccessibleName("Value")
        self.value.textEdited.connect(self._write)
        self.upper = QLineEdit(placeholderText="and")
        self.upper.setAccessibleName("Upper end")
        self.upper.textEdited.connect(self._write)
        self.levels.changed.connect(self._write)
        self.lay_out(
            label("Keep the rows where", "title"),
            row(self.column, self.comparison, self.value, self.upper),
            self.levels,
            label("Or type a condition", "title"),
            self.formula,
            self.problem,
            self.outcome,
            None,
        )
        self.accepted.connect(lambda: controls.data.add_filter(self.text))
        self.resize(600, 360)
        first = next((at for at, spec in enumerate(self.specs) if spec.role != "name"), 0)
        self.column.show_value(first)
        self._choose_column(first)

    def try_out(self, text: str) -> None:
        self.outcome.say("")
        self.check(lambda: count_kept(self.working, text), self._show_count)

    def _choose_column(self, at: int) -> None:
        source, spec = self.working.table.columns[at], self.specs[at]
        is_ticked, self._column = spec.type in _TICKED_TYPES, None

        def work() -> tuple[Column, tuple[str, ...]]:
            column = typed(source, spec)
            return column, column.categories()[1] if is_ticked else ()

        def offer(answer: tuple[Column, tuple[str, ...]]) -> None:
            self._column = answer[0]
            self.levels.offer(answer[1])
            self._write()

        self._is_ticked = is_ticked
        self.value.clear()
        self.value.setPlaceholderText("2024-12-31" if spec.type == "date" else "")
        self.comparison.show_value("=" if is_ticked or spec.type == "text" else ">=")
        self._write()
        self.work_out(self.controls.worker, work, offer, "levels")

    def _write(self) -> None:
        key, column = self.comparison.value(), self._column
        takes_values = key not in ("blank", "filled")
        self.levels.setVisible(takes_values and self._is_ticked)
        self.value.setVisible(takes_values and not self._is_ticked)
        self.upper.setVisible(key == "between" and not self._is_ticked)
        if column is None:
            return
        texts = [box.text() for box in (self.value, self.upper) if box.text() and not box.isHidden()]
        values = self.levels.ticked or [
            text if column.numbers is None else plain_digits(text) for text in texts
        ]
        if values or not takes_values:
            self.write(lambda: condition(column, key, values))
        else:
            self.formula.clear()

    def _show_count(self, counts: tuple[int, int]) -> None:
        kept, everything = counts
        self.outcome.say(f"It keeps {kept:,} of {counted(everything, 'row')}.")
        self.accept_button.setEnabled(kept > 0)
