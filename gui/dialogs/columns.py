"""The small questions about columns: which ones, how many, what weight, and levels in what order."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QShortcut
from PySide6.QtWidgets import QLineEdit, QListWidget, QVBoxLayout, QWidget

from engine.prepare.settings import WEIGHT_LIMITS, ColumnSpec
from engine.prepare.specs import typed
from gui.control import Controls
from gui.dialogs.base import Dialog
from gui.widgets.basic import Paragraph, button, row, stack
from gui.widgets.ticks import TickList
from gui.widgets.whole_number import WholeNumber, typed_number

_MOST_LEVELS = 500
_USUAL_KEPT = 1000


class TickDialog(Dialog):
    def __init__(
        self, parent: QWidget, title: str, help_text: str, names: Sequence[str], chosen: Sequence[str]
    ) -> None:
        super().__init__(parent, title, "Use these")
        self._names, self.ticks = names, TickList(title)
        self.ticks.offer(names, chosen)
        self.lay_out(Paragraph(text=help_text), self.ticks)
        self.resize(380, 420)

    def names(self) -> list[str]:
        ticked = set(self.ticks.ticked)
        return [name for name in self._names if name in ticked]


class WeightDialog(Dialog):
    def __init__(self, parent: QWidget, weight: float, apply: Callable[[float], object]) -> None:
        super().__init__(parent, "Weight", "Set")
        self.box, self.problem = QLineEdit(f"{weight:g}"), Paragraph("error")
        self.box.setAccessibleName("Weight")
        self.box.selectAll()
        self.box.textChanged.connect(self._check)
        self.accepted.connect(lambda: apply(typed_number(self.box.text()) or weight))
        self.lay_out(
            Paragraph(text="A weight of 2 counts as two copies of the column."), self.box, self.problem
        )

    def _check(self, text: str) -> None:
        low, high = WEIGHT_LIMITS
        is_valid = low <= (typed_number(text) or 0) <= high
        self.accept_button.setEnabled(is_valid)
        self.problem.say("" if is_valid or not text else f"Type a number from {low:f} to {high:,.0f}.")


class LevelsDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        controls: Controls,
        spec: ColumnSpec,
        apply: Callable[[tuple[str, ...]], object],
    ) -> None:
        super().__init__(parent, "Order of the levels", "Use this order")
        self.levels, self.problem = QListWidget(), Paragraph("error")
        self.levels.setAccessibleName("Levels")
        self.levels.setDragDropMode(QListWidget.DragDropMode.InternalMove)
        self.up, self.down = (
            button("Move up", lambda: self._move(-1)),
            button("Move down", lambda: self._move(1)),
        )
        for keys, step in (("Ctrl+Up", -1), ("Ctrl+Down", 1)):
            QShortcut(
                keys, self, lambda step=step: self._move(step), context=Qt.ShortcutContext.WindowShortcut
            )
        self.lay_out(
            Paragraph(text=f"{spec.name}, lowest first. Drag a level, or press Ctrl+Up or Ctrl+Down."),
            row(self.levels, stack(QVBoxLayout(), self.up, self.down, None)),
            self.problem,
        )
        self.accept_button.setEnabled(False)
        self.accepted.connect(
            lambda: apply(tuple(self.levels.item(at).text() for at in range(self.levels.count())))
        )
        self.resize(400, 340)
        assert controls.state.working is not None
        column = next(each for each in controls.state.working.table.columns if each.name == spec.name)
        self.work_out(controls.worker, lambda: spec.levels or typed(column, spec).categories()[1], self._list)

    def _list(self, levels: tuple[str, ...]) -> None:
        if len(levels) > _MOST_LEVELS:
            self.problem.say(f"It has {len(levels):,} values. At most {_MOST_LEVELS} can be put in order.")
        else:
            self.levels.addItems(levels)
            self.levels.setCurrentRow(0)
            self.accept_button.setEnabled(True)

    def _move(self, step: int) -> None:
        line = self.levels.currentRow()
        if line >= 0 and 0 <= line + step < self.levels.count():
            self.levels.insertItem(line + step, self.levels.takeItem(line))
            self.levels.setCurrentRow(line + step)


class MostVariableDialog(Dialog):
    def __init__(self, parent: QWidget, controls: Controls) -> None:
        super().__init__(parent, "Keep the most variable", "Keep")
        steps = controls.state.preparation
        assert steps is not None
        features = max(steps.roles.count("feature"), 1)
        self.count = WholeNumber("Columns to keep", 1, features)
        self.count.show_value(steps.most_variable or min(_USUAL_KEPT, max(features // 2, 1)))
        self.count.selectAll()
        self.accepted.connect(lambda: controls.data.change(most_variable=self.count.value()))
        question = f"Of the {features:,} features, cluster on this many: those whose values vary most."
        self.lay_out(Paragraph(text=question), self.count)
        self.resize(380, 140)
