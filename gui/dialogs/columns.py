"""Choosing the columns that hold the user's own partitions."""

from PySide6.QtWidgets import QListWidget, QWidget

from engine.declaration import Parameter
from engine.tables.table import Table
from gui.dialogs.base import Dialog
from gui.widgets.basic import Paragraph


class ColumnPicker(Dialog):
    def __init__(self, parent: QWidget, parameter: Parameter, table: Table, chosen: list[str]) -> None:
        super().__init__(parent, parameter.label, "Use these columns")
        self.columns = QListWidget()
        self.columns.setUniformItemSizes(True)
        self.columns.setAccessibleName("Columns")
        self.columns.setSelectionMode(QListWidget.SelectionMode.MultiSelection)
        self.columns.addItems([column.name for column in table.columns])
        for at, column in enumerate(table.columns):
            if column.name in chosen:
                self.columns.item(at).setSelected(True)
        self.lay_out(Paragraph(text=f"{parameter.help} Click each column to use."), self.columns)
        self.resize(380, 420)

    def names(self) -> list[str]:
        return [item.text() for item in sorted(self.columns.selectedItems(), key=self.columns.row)]
