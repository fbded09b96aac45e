"""Changing how a file is read, with a live preview."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from engine.tables.formats.decoding import ENCODINGS
from engine.tables.formats.dialect import SEPARATORS
from engine.tables.numerals import DECIMALS
from engine.tables.reading import list_sheets
from engine.tables.table import ReadOptions, Table
from gui.control.opening import read_source
from gui.dialogs.base import Dialog
from gui.scene.sheet import sheet_of
from gui.state import Notice
from gui.widgets.basic import Card, Paragraph, row
from gui.widgets.choice import Choice
from gui.widgets.fold import form_layout
from gui.widgets.sheet_view import SheetView
from gui.worker import Worker

_PREVIEW_ROWS = 100
_FOUND: dict[Any, str] = {None: "Automatic"}
_HEADER_ROWS = {**_FOUND, 0: "No header", **{line: f"Row {line}" for line in range(1, 201)}}


class ImportDialog(Dialog):
    def __init__(self, parent: QWidget, worker: Worker, source: Path | str, options: ReadOptions) -> None:
        """`source` is a file, or pasted text."""
        super().__init__(parent, "Import settings", "Open")
        self._worker, self._source = worker, source
        self.options = options
        self.choices: dict[str, Choice] = {}
        settings = Card("How to read it")
        self._form = form_layout()
        settings.body.addLayout(self._form)
        settings.body.addStretch(1)
        settings.setFixedWidth(330)
        self._add_choice("sheet", "Sheet", {options.sheet: options.sheet or ""})
        self._form.setRowVisible(0, False)
        self._add_choice("encoding", "Encoding", ENCODINGS)
        self._add_choice("separator", "Separator", SEPARATORS)
        self._add_choice("decimal", "Decimal mark", DECIMALS)
        self._add_choice("header_row", "Header", _HEADER_ROWS)
        self._add_choice("day_first", "01/02/2024", {True: "1 February", False: "January 2"})
        self._add_choice("dash_is_zero", "A dash", {True: "Means 0", False: "Is missing"})
        self.codes = QLineEdit("; ".join(options.missing_codes), placeholderText="such as -999; 9999")
        self.codes.textEdited.connect(self._change_codes)
        self.codes.setAccessibleName("Missing-value codes")
        self._form.addRow("Missing codes", self.codes)
        self.keep_codes = self._add_switch("keep_codes", "Keep 999 and -99 as values")
        self.keep_rows = self._add_switch("keep_rows", "Keep annotation and summary rows")
        self.transpose = self._add_switch("transpose", "Swap rows and columns")

        preview = Card("Preview")
        self.view, self.assumed, self.problem = SheetView("Preview"), Paragraph(), Paragraph("error")
        for widget in (self.assumed, self.problem):
            preview.body.addWidget(widget)
        preview.body.addWidget(self.view, 1)
        self.lay_out(row(settings, preview))
        self.resize(1000, 560)
        if isinstance(source, Path):
            self.work_out(worker, partial(list_sheets, source), self._offer_sheets, "sheets", lambda _: None)
        self._change()

    def _add_choice(self, option: str, name: str, choices: dict[Any, str]) -> None:
        value = getattr(self.options, option)
        offered = (
            {value: str(value)} | _FOUND | choices if value not in _FOUND | choices else _FOUND | choices
        )
        choice = self.choices[option] = Choice(name, offered, lambda chosen: self._change(**{option: chosen}))
        choice.show_value(value)
        self._form.addRow(name, choice)

    def _add_switch(self, option: str, name: str) -> QCheckBox:
        switch = QCheckBox(name)
        switch.setChecked(getattr(self.options, option))
        switch.toggled.connect(lambda on: self._change(**{option: on}))
        self._form.addRow(switch)
        return switch

    def _offer_sheets(self, sheets: tuple[str, ...]) -> None:
        self.choices["sheet"].offer({**_FOUND, **{sheet: sheet for sheet in sheets}})
        self.choices["sheet"].show_value(self.options.sheet)
        self._form.setRowVisible(0, bool(sheets))
        for line in (1, 2):
            self._form.setRowVisible(line, not sheets)

    def _change_codes(self, text: str) -> None:
        self._change(missing_codes=tuple(filter(None, (code.strip() for code in text.split(";")))))

    def _change(self, **changes: Any) -> None:
        self.options = replace(self.options, **changes)
        read = partial(read_source, self._source, self.options, _PREVIEW_ROWS)
        self.work_out(self._worker, read, self._show_table, failed=self._show_problem)

    def _show_table(self, table: Table) -> None:
        self.problem.say("")
        self.assumed.say(" ".join((table.assumed, *table.notes[:3])))
        self.view.show_sheet(sheet_of(table), np.arange(min(table.row_count, _PREVIEW_ROWS)))
        self.accept_button.setEnabled(True)

    def _show_problem(self, notice: Notice) -> None:
        self.assumed.say("")
        self.problem.say(notice.text)
        self.view.show_sheet(None, np.arange(0))
        self.accept_button.setEnabled(False)
