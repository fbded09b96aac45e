"""Drawing a plot afresh, on white, at a size in millimetres, as PNG, SVG or PDF."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import cast

from PySide6.QtCore import QBuffer, QIODevice, QMarginsF, QPoint, QPointF, QRect, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import QFont, QFontMetricsF, QImage, QPageSize, QPaintDevice, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator
from shiboken6 import isValid

from engine.support.writing import atomic_write
from gui.plots.lettering import CENTRE, fitted, with_whole_texts
from gui.plots.plot import Plot
from gui.scene.colouring import Colouring
from gui.scene.look import Look
from gui.scene.pairing import Pairing
from gui.scene.picture import Picture
from gui.scene.plane import run_plane
from gui.state import State

FIGURE_SUFFIXES = {".png": "PNG image", ".svg": "SVG drawing", ".pdf": "PDF document"}
DEFAULT_SIZE_MM = (160, 110)
DEFAULT_DPI = 300
SCREEN_DPI = 96


@dataclass(frozen=True)
class Figure:
    """Only the main thread may call these. What `laid_out` and `writer` return is for any thread."""

    state: State
    kind: type[Plot]
    size_mm: tuple[float, float] = DEFAULT_SIZE_MM
    dpi: float = DEFAULT_DPI
    look: Look = field(default_factory=Look)

    def laid_out(self) -> "Drawing":
        return Drawing(self)

    def writer(self, path: Path) -> Callable[[], None]:
        drawing = self.laid_out()
        content = {".png": drawing.png, ".svg": drawing.svg, ".pdf": drawing.pdf}[path.suffix.lower()]
        return lambda: write_bytes(path, content())

    def image(self) -> QImage:
        return self.laid_out().image()

    def svg(self) -> bytes:
        return self.laid_out().svg()

    def pdf(self) -> bytes:
        return self.laid_out().pdf()


class Drawing:
    """A private copy of a plot, laid out. Painting it is the slow part, and needs no widget's events."""

    def __init__(self, figure: Figure) -> None:
        self._figure, look = figure, figure.look
        self._size = self._pixels(SCREEN_DPI)
        self.plot = plot = figure.kind(cast(State, _Still(figure.state, look.grey)), figure.dpi / SCREEN_DPI)
        plot.dress(look)
        self._title_font = QFont(plot.text_font)
        self._title_font.setPixelSize(round(1.2 * plot.text_font.pixelSize()))
        self._title_font.setBold(True)
        self._title_height = round(1.9 * self._title_font.pixelSize()) * bool(look.title.strip())
        plot.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        plot.resize(self._size - QSize(0, self._title_height))
        plot.show()
        for _ in range(2):  # how much fits on an axis depends on the room that the first pass leaves
            plot.refresh()
        plot.hide()
        self._layers = plot.layers()

    def __del__(self) -> None:
        if hasattr(self, "plot") and isValid(self.plot):
            self.plot.deleteLater()

    def image(self) -> QImage:
        dpi = self._figure.dpi
        image = QImage(self._pixels(dpi), QImage.Format.Format_RGB32)
        image.setDevicePixelRatio(image.width() / self._size.width())
        self._paint(image)
        image.setDevicePixelRatio(1)
        image.setDotsPerMeterX(round(dpi / 0.0254))
        image.setDotsPerMeterY(round(dpi / 0.0254))
        return image

    def png(self) -> bytes:
        return png_of(self.image())

    def svg(self) -> bytes:
        generator = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # the earlier version cannot clip
        generator.setResolution(SCREEN_DPI)
        generator.setSize(self._size)
        generator.setViewBox(QRect(QPoint(), self._size))
        generator.setTitle(self._name)
        generator.setDescription("Made with Cluster Studio")
        generator.setOutputDevice(buffer := memory_file())
        self._paint(generator)
        return with_whole_texts(bytes_of(buffer))

    def pdf(self) -> bytes:
        writer = QPdfWriter(buffer := memory_file())
        writer.setResolution(SCREEN_DPI)
        exact = QPageSize.SizeMatchPolicy.ExactMatch
        writer.setPageSize(QPageSize(QSizeF(*self._figure.size_mm), QPageSize.Unit.Millimeter, "", exact))
        writer.setPageMargins(QMarginsF())
        writer.setTitle(self._name)
        self._paint(writer)
        return bytes_of(buffer)

    @property
    def _name(self) -> str:
        return " ".join(self._figure.look.title.split()) or self._figure.kind.title

    def _pixels(self, dpi: float) -> QSize:
        return QSize(*(round(side / 25.4 * dpi) for side in self._figure.size_mm))

    def _paint(self, device: QPaintDevice) -> None:
        width, top = self._size.width(), self._title_height
        with QPainter(device) as painter:
            painter.fillRect(QRectF(0, 0, width + 2, self._size.height() + 2), Qt.GlobalColor.white)
            painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
            if top:
                painter.setFont(self._title_font)
                title = fitted(QFontMetricsF(self._title_font), self._name, width - 8)
                self.plot.write(painter, QRectF(0, 3, width, top), title, CENTRE)
            for place, paint in self._layers:
                painter.save()
                painter.translate(place + QPointF(0, top))
                paint(painter)
                painter.restore()


class _Still:
    """The state as it was when each field was first read, and in grey if that is wanted."""

    def __init__(self, state: State, grey: bool) -> None:
        self._state, self._grey = state, grey
        self._greys: dict[object, object] = {}

    def __getattr__(self, name: str) -> object:
        value = getattr(self._state, name)
        if self._grey and isinstance(value, Picture | Colouring | Pairing):
            value = self._greys.setdefault(value, value.in_grey())
        setattr(self, name, value)
        return value


def usual_size(kind: type[Plot]) -> tuple[int, int]:
    """A view that needs more height in a report needs it in a file too."""
    width, height = DEFAULT_SIZE_MM
    return width, max(height, round(kind.view.height_mm))


def report_state(state: State) -> State:
    """A copy that shows the run itself, so that the user may work on while it is drawn."""
    assert state.run is not None
    is_ready = state.plane is not None and state.plane.dataset is state.run.dataset
    copy = State()
    copy.update(run=state.run, picture=state.run_picture, run_picture=state.run_picture)
    copy.update(plane=state.plane if is_ready else run_plane(state.run), feature=state.feature)
    copy.update(worked=state.worked, view_options=state.view_options)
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
