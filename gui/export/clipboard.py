"""Copying a figure, in the forms that Word, PowerPoint and drawing programs read."""

import sys

from PySide6.QtCore import QMimeData
from PySide6.QtGui import QGuiApplication, QImage

from gui.control import Controls
from gui.export.figures import Figure, png_of, usual_size
from gui.plots.plot import Plot
from gui.worker import Job

_WINDOWS_PNG = 'application/x-qt-windows-mime;value="PNG"'
"""Office takes a picture's size in millimetres from this form, and not from the bitmap."""


def copy_plot(kind: type[Plot], controls: Controls) -> None:
    """At its usual size, as the user last dressed it."""
    copy_figure(
        Figure(controls.state, kind, usual_size(kind), look=controls.views.look_of(kind.title)), controls
    )


def copy_figure(figure: Figure, controls: Controls) -> None:
    drawing = figure.laid_out()

    def draw(job: Job) -> tuple[QImage, bytes, bytes]:
        image = drawing.image()
        return image, png_of(image), drawing.svg()

    def offer(forms: tuple[QImage, bytes, bytes]) -> None:
        image, png, svg = forms
        content = QMimeData()
        content.setData("image/svg+xml", svg)
        content.setData(_WINDOWS_PNG if sys.platform == "win32" else "image/png", png)
        content.setImageData(image)
        QGuiApplication.clipboard().setMimeData(content)
        controls.messages.say(f"Copied the figure “{figure.kind.title}”")

    controls.worker.start("copy", draw, offer)
