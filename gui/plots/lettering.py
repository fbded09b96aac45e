"""Text in a plot: in order where it runs from right to left, and in one piece in SVG."""

import re
from html import escape

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QFontMetricsF, QPaintEngine, QPainter

from gui.scene.direction import left_to_right, stretches

_ALIGN = Qt.AlignmentFlag
LEFT = _ALIGN.AlignLeft | _ALIGN.AlignAbsolute | _ALIGN.AlignVCenter
RIGHT = _ALIGN.AlignRight | _ALIGN.AlignAbsolute | _ALIGN.AlignVCenter
CENTRE = _ALIGN.AlignCenter
_STAND_IN = re.compile(rb">standin([0-9a-f]+)end<")
_NOT_IN_XML = re.compile("[\x00-\x1f\ufffe\uffff]")


def write_text(painter: QPainter, box: QRectF, align: Qt.AlignmentFlag, text: str) -> None:
    text = _NOT_IN_XML.sub(" ", text)
    if text.isascii():
        painter.drawText(box, align, text)
        return
    if len(stretches(text)) > 1 or not text[-1].isalpha():
        text = left_to_right(text)
    if painter.paintEngine().type() != QPaintEngine.Type.SVG:
        painter.drawText(box, align, text)
        return
    # Qt would write each script of the text on its own, and a viewer would turn each piece round again.
    metrics = QFontMetricsF(painter.font())
    spare = box.width() - metrics.horizontalAdvance(text)
    left = box.left() + spare * (
        1 if align & _ALIGN.AlignRight else 0.5 if align & _ALIGN.AlignHCenter else 0
    )
    base = box.center().y() + (metrics.ascent() - metrics.descent()) / 2
    painter.drawText(QPointF(left, base), f"standin{text.encode().hex()}end")


def with_whole_texts(svg: bytes) -> bytes:
    return _STAND_IN.sub(lambda found: f">{escape(bytes.fromhex(found[1].decode()).decode())}<".encode(), svg)


def fitted(metrics: QFontMetricsF, text: str, room: float, in_middle: bool = False) -> str:
    """On one line, and cut short if it is wider than `room`."""
    mode = Qt.TextElideMode.ElideMiddle if in_middle else Qt.TextElideMode.ElideRight
    return metrics.elidedText(" ".join(text.split()), mode, room)
