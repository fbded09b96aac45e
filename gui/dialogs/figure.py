"""Exporting a figure, with a preview."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QImage, QPixmap
from PySide6.QtWidgets import QCheckBox, QDialogButtonBox, QLabel, QLineEdit, QWidget

from gui.control import Controls
from gui.dialogs.base import Dialog
from gui.export.clipboard import copy_figure
from gui.export.figures import DEFAULT_DPI, DEFAULT_SIZE_MM, FIGURE_SUFFIXES, SCREEN_DPI, Figure, usual_size
from gui.plots.plot import Plot, kind_of, plots_of
from gui.scene.look import KEY_PLACES, Look
from gui.widgets.basic import Card, Paragraph, row, scrolling
from gui.widgets.choice import Choice
from gui.widgets.fold import form_layout
from gui.widgets.whole_number import WholeNumber

_PREVIEW, _AROUND_PREVIEW = QSize(560, 450), QSize(380, 110)
_ROW_NAMES = {None: "If they are few", True: "As many as fit", False: "None"}


class FigureDialog(Dialog):
    def __init__(
        self, parent: QWidget, controls: Controls, kind: type[Plot], save: Callable[[Figure, str], bool]
    ) -> None:
        """`save` is given the figure and the chosen suffix, and says whether it was saved."""
        super().__init__(parent, "Export figure", "Save…")
        self._controls, self._state, self._save = controls, controls.state, save
        kinds = {kind_of(view): view.title for view in plots_of(self._state)}
        self.view = Choice("View", kinds, lambda _: self._recall())
        if kind in kinds:
            self.view.show_value(kind)
        self.format = Choice("Format", FIGURE_SUFFIXES, lambda _: self._preview())
        self.width_mm = self._number("Width", 50, 420, DEFAULT_SIZE_MM[0], "mm")
        self.height_mm = self._number("Height", 40, 420, DEFAULT_SIZE_MM[1], "mm")
        self._usual_height = DEFAULT_SIZE_MM[1]
        self.dpi = self._number("Resolution", 72, 600, DEFAULT_DPI, "dpi")
        self.font_size = self._number("Font size", 5, 24, Look.font_points, "pt")
        self.title, self.x_name, self.y_name = map(self._text, ("Title", "Horizontal axis", "Vertical axis"))
        self.key_place = Choice("Legend", KEY_PLACES, lambda _: self._preview())
        self.row_names = Choice("Row names", _ROW_NAMES, lambda _: self._preview())
        self.grey, self.selection = QCheckBox("For print in grey"), QCheckBox("Mark the selected rows")
        self._form = form_layout()
        sizes = (self.width_mm, self.height_mm, self.dpi)
        texts = (self.title, self.x_name, self.y_name, self.font_size, self.key_place, self.row_names)
        for editor in (self.view, self.format, *sizes, *texts):
            self._form.addRow(editor.accessibleName(), editor)
        for tick in (self.grey, self.selection):
            tick.clicked.connect(self._preview)
            self._form.addRow(tick)
        self._form.setRowVisible(self.selection, self._state.selection is not None)
        settings, self._size = Card("Figure"), Paragraph()
        settings.body.addWidget(scrolling(self._form, self._size, None), 1)
        settings.setFixedWidth(320)
        room = _PREVIEW.boundedTo(self.screen().availableSize() - _AROUND_PREVIEW)
        self._room = (room.width(), room.height())
        self.preview = QLabel(alignment=Qt.AlignmentFlag.AlignCenter)
        self.preview.setMinimumSize(*self._room)
        self.preview.setAccessibleName("Preview")
        self.copy_button = self.buttons.addButton("Copy", QDialogButtonBox.ButtonRole.ActionRole)
        self.copy_button.clicked.connect(self._copy)
        self.lay_out(row(settings, self.preview))
        self._recall()
        self._state.watch(self, self._preview, "run", "plane")

    def accept(self) -> None:
        if (figure := self._figure()) and self._save(figure, self.format.value()):
            super().accept()

    def _number(self, name: str, least: int, most: int, start: int, unit: str) -> WholeNumber:
        box = WholeNumber(name, least, most)
        box.show_value(start)
        box.setSuffix(f" {unit}")
        box.edited.connect(self._preview)
        return box

    def _text(self, name: str) -> QLineEdit:
        editor = QLineEdit(maxLength=200)
        editor.setAccessibleName(name)
        editor.textEdited.connect(self._preview)
        return editor

    def _recall(self) -> None:
        look = self._controls.views.look_of(self.view.currentText())
        if self.view.count() and self.height_mm.value() == self._usual_height:
            self._usual_height = usual_size(self.view.value())[1]
            self.height_mm.show_value(self._usual_height)
        for editor, text in (
            (self.title, look.title),
            (self.x_name, look.x_name),
            (self.y_name, look.y_name),
        ):
            editor.setText(text)
        self.font_size.show_value(look.font_points)
        self.key_place.show_value(look.key_place)
        self.row_names.show_value(look.row_names)
        self.grey.setChecked(look.grey)
        self.selection.setChecked(look.selection)
        self._preview()

    def _figure(self) -> Figure | None:
        if not self.view.count() or not self.view.value().applies(self._state):
            return None
        look = Look(
            self.title.text(),
            self.x_name.text(),
            self.y_name.text(),
            self.font_size.value(),
            self.key_place.value(),
            self.row_names.value(),
            self.grey.isChecked(),
            self.selection.isChecked(),
        )
        size = (self.width_mm.value(), self.height_mm.value())
        return Figure(self._state, self.view.value(), size, self.dpi.value(), look)

    def _preview(self) -> None:
        inches = (self.width_mm.value() / 25.4, self.height_mm.value() / 25.4)
        is_image = self.format.value() == ".png"
        self.dpi.setEnabled(is_image)
        pixels = " × ".join(f"{round(side * self.dpi.value()):,}" for side in inches)
        self._size.say(f"{pixels} pixels" if is_image else "Lines stay sharp, and text stays text.")
        if (figure := self._figure()) is None:
            self.preview.clear()
            return
        self._controls.views.keep_look(figure.kind.title, figure.look)
        dpi = min(SCREEN_DPI * 1.5, *(room / side for room, side in zip(self._room, inches, strict=True)))
        drawing = replace(figure, dpi=dpi * self.devicePixelRatioF()).laid_out()
        self.x_name.setPlaceholderText(drawing.plot.x_axis.own_title)
        self.y_name.setPlaceholderText(drawing.plot.y_axis.own_title)
        self._form.setRowVisible(self.row_names, figure.kind.names_rows)
        self.work_out(self._controls.worker, drawing.image, self._show_preview)

    def _show_preview(self, image: QImage) -> None:
        image.setDevicePixelRatio(self.devicePixelRatioF())
        self.preview.setPixmap(QPixmap.fromImage(image))

    def _copy(self) -> None:
        if figure := self._figure():
            copy_figure(figure, self._controls)
            self.reject()
