"""Drawing a plot afresh, on white, at a size in millimetres, as PNG, SVG or PDF."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import QBuffer, QIODevice, QMarginsF, QRect, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import QImage, QPageSize, QPaintDevice, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator

from engine.support.writing import atomic_write
from gui.plots.plot import Plot
from gui.scene.plane import plane_of
from gui.state import State

FIGURE_SUFFIXES = {".png": "PNG image", ".svg": "SVG drawing", ".pdf": "PDF document"}
DEFAULT_SIZE_MM = (160, 110)
DEFAULT_DPI = 300
SCREEN_DPI = 96


@dataclass(frozen=True)
class Figure:
    state: State
    kind: type[Plot]
    size_mm: tuple[float, float] = DEFAULT_SIZE_MM
    dpi: float = DEFAULT_DPI

    def writer(self, path: Path) -> Callable[[], None]:
        """Draw now, which only the main thread may. What is returned writes the file, from any thread."""
        suffix = path.suffix.lower()
        if suffix == ".png":
            return image_writer(path, self.image())
        content = self.svg() if suffix == ".svg" else self.pdf()
        return lambda: write_bytes(path, content)

    def image(self) -> QImage:
        image = QImage(self._pixels(self.dpi), QImage.Format.Format_RGB32)
        image.setDevicePixelRatio(image.width() / self._pixels(SCREEN_DPI).width())
        self._paint(image)
        image.setDevicePixelRatio(1)
        image.setDotsPerMeterX(round(self.dpi / 0.0254))
        image.setDotsPerMeterY(round(self.dpi / 0.0254))
        return image

    def svg(self) -> bytes:
        generator, size = QSvgGenerator(), self._pixels(SCREEN_DPI)
        generator.setResolution(SCREEN_DPI)
        generator.setSize(size)
        generator.setViewBox(QRect(0, 0, size.width(), size.height()))
        generator.setTitle(self.kind.title)
        generator.setDescription("Made with Cluster Studio")
        generator.setOutputDevice(buffer := memory_file())
        self._paint(generator)
        return bytes_of(buffer)

    def pdf(self) -> bytes:
        writer = QPdfWriter(buffer := memory_file())
        writer.setResolution(SCREEN_DPI)
        exact = QPageSize.SizeMatchPolicy.ExactMatch
        writer.setPageSize(QPageSize(QSizeF(*self.size_mm), QPageSize.Unit.Millimeter, "", exact))
        writer.setPageMargins(QMarginsF())
        writer.setTitle(self.kind.title)
        self._paint(writer)
        return bytes_of(buffer)

    def _pixels(self, dpi: float) -> QSize:
        return QSize(*(round(side / 25.4 * dpi) for side in self.size_mm))

    def _paint(self, device: QPaintDevice) -> None:
        size = self._pixels(SCREEN_DPI)
        plot = self.kind(self.state, export_ratio=self.dpi / SCREEN_DPI)
        plot.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        plot.resize(size)
        plot.show()
        for _ in range(2):  # how much fits on an axis depends on the room that the first pass leaves
            plot.refresh()
        area = QRectF(0, 0, size.width(), size.height())
        with QPainter(device) as painter:
            painter.fillRect(area.adjusted(0, 0, 2, 2), Qt.GlobalColor.white)
            painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
            plot.scene().render(painter, area, area)
        plot.hide()
        plot.deleteLater()


def report_state(state: State) -> State:
    """A copy that shows the run itself, so that the user may work on while it is drawn."""
    assert state.run is not None
    is_ready = state.plane is not None and state.plane.dataset is state.run.dataset
    copy = State()
    copy.update(run=state.run, picture=state.run_picture, run_picture=state.run_picture)
    copy.update(plane=state.plane if is_ready else plane_of(state.run.dataset), feature=state.feature)
    return copy


def image_writer(path: Path, image: QImage) -> Callable[[], None]:
    return lambda: write_bytes(path, png_of(image))


def png_of(image: QImage) -> bytes:
    image.save(buffer := memory_file(), "PNG")  # type: ignore[call-overload]
    return bytes_of(buffer)


def memory_file() -> QBuffer:
    """Qt's writers keep quiet about a full disk, so they write here and Python writes the file."""
    buffer = QBuffer()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    return buffer


def bytes_of(buffer: QBuffer) -> bytes:
    return bytes(buffer.data().data())


def write_bytes(path: Path, content: bytes) -> None:
    with atomic_write(path) as temporary:
        temporary.write_bytes(content)
