"""Drawing a million points into an image: first count them by pixel, then stamp each pixel once."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from engine.compiling.compiler import kernel
from engine.support.arrays import Array, Floats, Labels
from gui.scene.markers import POLYGONS, Marker, Shape, marker_opacity, marker_radius

_PILE_DEPTH = 15
_DENSE = 100_000


class Raster:
    """Points counted by pixel. They can then be coloured in a time that does not depend on their number."""

    def __init__(self, x: Floats, y: Floats, edges: tuple[float, ...], size: tuple[int, int]) -> None:
        """`edges` are the data at the left, right, top and bottom; `size` is the width and height."""
        (left, right, top, bottom), (width, height) = edges, size
        self._cells = np.zeros((height, width), np.uint32)
        x_scale, y_scale = width / (right - left), height / (bottom - top)
        self._visible = _count_points(x, y, left, x_scale, top, y_scale, self._cells)
        self._inked: tuple[Array, ...] | None = None

    def pixels(self, codes: Labels, markers: Sequence[Marker], pixel_ratio: float) -> Array:
        """Premultiplied ARGB. Each point's code is an index into `markers`."""
        stamps = _stamps(marker_radius(self._visible) * pixel_ratio)
        opacities = 256 * (1 - (1 - marker_opacity(self._visible)) ** np.arange(_PILE_DEPTH + 1))
        colours = _argb(markers)
        shapes = np.array([marker.shape for marker in markers], np.int64)
        reach, (height, width) = stamps.shape[1] // 2, self._cells.shape
        image = np.zeros((height + 2 * reach, width + 2 * reach), np.uint32)
        _stamp_cells(self._cells, codes, colours, shapes, stamps, opacities.astype(np.int64), image)
        return image[reach : reach + height, reach : reach + width]

    def recoloured(self, codes: Labels, markers: Sequence[Marker], pixel_ratio: float) -> Array:
        """As `pixels`, for frame after frame. In a dense cloud each pixel takes the colour of one point."""
        if self._visible < _DENSE:
            return self.pixels(codes, markers, pixel_ratio)
        if self._inked is None:
            self._inked = self._ink(len(codes), pixel_ratio)
        return _recoloured(codes, markers, *self._inked)

    def _ink(self, count: int, pixel_ratio: float) -> tuple[Array, ...]:
        """An image, and the pixels that points cover: each with its point, opacity and present colour.

        They are in the order of the points, so that a frame reads its labels in one sweep.
        """
        cover = self.pixels(np.zeros(count, np.int32), [Marker("#000000")], pixel_ratio) >> 24
        owners = self._cells.copy()
        for _ in range(int(marker_radius(self._visible) * pixel_ratio + 0.49)):
            for lines in (owners, owners.T):
                np.copyto(lines[1:], lines[:-1].copy(), where=lines[1:] == 0)
                np.copyto(lines[:-1], lines[1:].copy(), where=lines[:-1] == 0)
        places = np.flatnonzero(cover).astype(np.uint32)
        places = places[np.argsort(owners.take(places))]
        points, opacity = owners.take(places) >> 4, cover.take(places).astype(np.uint8)
        return np.zeros_like(owners), places, points, opacity, np.zeros_like(places)


def compile_raster() -> None:
    raster, codes = Raster(np.zeros(1), np.zeros(1), (0.0, 1.0, 0.0, 1.0), (1, 1)), np.zeros(1, np.int32)
    _recoloured(codes, [Marker("#000000")], *raster._ink(1, 1))


def _recoloured(codes: Labels, markers: Sequence[Marker], image: Array, *inked: Array) -> Array:
    places, points, cover, shown = inked
    _recolour(places, points, cover, shown, codes, _argb(markers), image.reshape(-1))
    return image


def _argb(markers: Sequence[Marker]) -> Array:
    return np.array([0xFF000000 | int(marker.colour[1:], 16) for marker in markers], np.int64)


@lru_cache(maxsize=16)
def _stamps(radius: float) -> Array:
    """How much of each pixel each shape covers, out of 256."""
    reach = int(radius + 0.49)
    places = np.mgrid[-reach : reach + 1, -reach : reach + 1]
    down, across = np.abs(places)
    distance = np.hypot(down, across)
    dot = (radius + 0.5 - distance).clip(0, 1)
    cover = {
        Shape.DOT: dot,
        Shape.RING: dot - (0.6 * radius + 0.4 - distance).clip(0, 1) * (radius > 1.5),
        Shape.CROSS: dot * (0.25 * radius + 0.5 - np.abs(down - across) / np.sqrt(2)).clip(0, 1),
        Shape.PLUS: dot * (0.25 * radius + 0.5 - np.minimum(down, across)).clip(0, 1),
    }
    for shape, corners in POLYGONS.items():
        sides = np.roll(corners, -1, axis=0) - corners
        inwards = np.column_stack([-sides[:, 1], sides[:, 0]]) / np.hypot(*sides.T)[:, None]
        depths = (
            np.tensordot(inwards, places[::-1], 1) - radius * (inwards * corners).sum(axis=1)[:, None, None]
        )
        cover[shape] = (depths.min(axis=0) + 0.5).clip(0, 1)
    return np.array([256 * cover[shape] for shape in Shape], np.int64)


@kernel
def _count_points(
    x: Floats, y: Floats, left: float, x_scale: float, top: float, y_scale: float, cells: Array
) -> int:
    """Each cell gets the number of its last point, above four bits that count its points."""
    height, width = cells.shape
    visible = 0
    for point in range(len(x)):
        across, down = (x[point] - left) * x_scale, (y[point] - top) * y_scale
        if 0 <= across < width and 0 <= down < height:
            line, column = np.uint32(down), np.uint32(across)
            cells[line, column] = point << 4 | min((cells[line, column] & _PILE_DEPTH) + 1, _PILE_DEPTH)
            visible += 1
    return visible


@kernel
def _stamp_cells(
    cells: Array, codes: Labels, colours: Array, shapes: Array, stamps: Array, opacities: Array, image: Array
) -> None:
    side = stamps.shape[1]
    line_codes = np.empty(cells.shape[1], np.int32)
    for line in range(cells.shape[0]):
        for column in range(cells.shape[1]):  # on their own, these scattered reads overlap
            line_codes[column] = codes[cells[line, column] >> 4]
        for column in range(cells.shape[1]):
            pile, code = cells[line, column] & _PILE_DEPTH, line_codes[column]
            if pile == 0:
                continue
            colour, shape, opacity = colours[code], np.uint32(shapes[code]), opacities[pile]
            for down in range(side):
                for across in range(side):
                    share = stamps[shape, down, across] * opacity >> 8
                    at = np.uint32(line + down), np.uint32(column + across)
                    old = np.int64(image[at])
                    # Two channels are blended in each multiplication.
                    low = (colour & 0xFF00FF) * share + (old & 0xFF00FF) * (256 - share)
                    high = (colour >> 8 & 0xFF00FF) * share + (old >> 8 & 0xFF00FF) * (256 - share)
                    image[at] = (low >> 8 & 0xFF00FF) | (high & 0xFF00FF00)


@kernel
def _recolour(
    places: Array, points: Array, cover: Array, shown: Array, codes: Labels, colours: Array, image: Array
) -> None:
    for at in range(len(places)):
        colour = colours[codes[points[at]]]
        if colour == shown[at]:
            continue
        shown[at], share = colour, np.int64(cover[at]) + 1
        image[places[at]] = ((colour & 0xFF00FF) * share >> 8 & 0xFF00FF) | (
            (colour >> 8 & 0xFF00FF) * share & 0xFF00FF00
        )
