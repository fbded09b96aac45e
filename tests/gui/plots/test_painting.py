import numpy as np
from PySide6.QtGui import QImage, QPainter

from gui.plots.painting import paint_markers
from gui.scene.markers import Marker


def test_many_dots_are_all_drawn_in_short_calls(qapp):
    calls = []

    class Counting(QPainter):
        def drawPointsNp(self, x, y):
            calls.append(len(x))
            super().drawPointsNp(x, y)

    image = QImage(200, 200, QImage.Format.Format_RGB32)
    image.fill("white")
    x, y = (4 + 6.0 * places for places in np.divmod(np.arange(900), 30))
    with Counting(image) as painter:
        paint_markers(painter, x, y, Marker("#ff0000"), 2)
    assert {image.pixelColor(int(a), int(b)).name() for a, b in zip(x, y, strict=True)} == {"#ff0000"}
    assert 0 < max(calls) <= 250  # other threads wait for each
