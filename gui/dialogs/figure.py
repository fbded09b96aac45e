"""Exporting a figure, with a preview."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication, QPixmap
from PySide6.QtWidgets import QDialogButtonBox, QLabel, QWidget

from gui.dialogs.base import Dialog
from gui.export.figures import DEFAULT_DPI, DEFAULT_SIZE_MM, FIGURE_SUFFIXES, SCREEN_DPI, Figure
from gui.plots.plot import Plot, kind_of, plots_of
from gui.state import State
from gui.widgets.basic import Card, Paragraph, row
from gui.widgets.choice import Choice
from gui.widgets.fold import form_layout
from gui.widgets.whole_number import WholeNumber

_PREVIEW = (640, 460)


class FigureDialog(Dialog):
    def __init__(
        self, parent: QWidget, state: State, kind: type[Plot], save: Callable[[Figure, str], bool]
    ) -> None:
        """`save` is given the figure and the chosen suffix, and says whether it was saved."""
        super().__init__(parent, "Export figure", "Save…")
        self._state, self._save = state, save
        kinds = {kind_of(view): view.title for view in plots_of(state)}
        self.view = Choice("View", kinds, lambda _: self._preview())
        if kind in kinds:
            self.view.show_value(kind)
        self.format = Choice("Format", FIGURE_SUFFIXES, lambda _: self._preview())
        self.width_mm, self.height_mm = WholeNumber("Width", 50, 420), WholeNumber("Height", 40, 420)
        self.dpi = WholeNumber("Resolution", 72, 600)
        form = form_layout()
        form.addRow("View", self.view)
        form.addRow("Format", self.format)
        starts = (*DEFAULT_SIZE_MM, DEFAULT_DPI)
        for box, start, unit in zip(
            (self.width_mm, self.height_mm, self.dpi), starts, ("mm", "mm", "dpi"), strict=True
        ):
            box.show_value(start)
            box.setSuffix(f" {unit}")
            box.edited.connect(self._preview)
            form.addRow(box.accessibleName(), box)
        settings, self._size = Card("Figure"), Paragraph()
        settings.body.addLayout(form)
        settings.body.addWidget(self._size)
        settings.body.addStretch(1)
        settings.setFixedWidth(270)
        self.preview = QLabel(alignment=Qt.AlignmentFlag.AlignCenter)
        self.preview.setFixedSize(*_PREVIEW)
        self.preview.setAccessibleName("Preview")
        self.buttons.addButton("Copy", QDialogButtonBox.ButtonRole.ActionRole).clicked.connect(self._copy)
        self.lay_out(row(settings, self.preview))
        state.watch(self, self._preview, "run", "plane")

    def accept(self) -> None:
        if (figure := self._figure()) and self._save(figure, self.format.value()):
            super().accept()

    def _figure(self, dpi: float | None = None) -> Figure | None:
        if not self.view.count() or not self.view.value().applies(self._state):
            return None
        size = (self.width_mm.value(), self.height_mm.value())
        return Figure(self._state, self.view.value(), size, dpi or self.dpi.value())

    def _preview(self) -> None:
        inches = (self.width_mm.value() / 25.4, self.height_mm.value() / 25.4)
        is_image = self.format.value() == ".png"
        self.dpi.setEnabled(is_image)
        pixels = " × ".join(f"{round(side * self.dpi.value()):,}" for side in inches)
        self._size.say(f"{pixels} pixels" if is_image else "Lines and text stay sharp at any size.")
        ratio = self.devicePixelRatioF()
        dpi = min(SCREEN_DPI * 1.5, *(room / side for room, side in zip(_PREVIEW, inches, strict=True)))
        picture = QPixmap.fromImage(figure.image()) if (figure := self._figure(dpi * ratio)) else QPixmap()
        picture.setDevicePixelRatio(ratio)
        self.preview.setPixmap(picture)

    def _copy(self) -> None:
        if figure := self._figure():
            QGuiApplication.clipboard().setImage(figure.image())
            self._state.update(status=f"Copied the figure “{figure.kind.title}”")
            self.reject()
