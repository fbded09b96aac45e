"""The dendrogram. Only the merges that the eye can tell apart are drawn, so any size is quick."""

from itertools import pairwise

import numpy as np
from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QResizeEvent

from engine.support.arrays import Array, Ints
from engine.support.wording import counted
from gui.plots.lettering import CENTRE
from gui.plots.level import LevelPlot
from gui.plots.painting import Viewport, paint_lines, pen
from gui.scene.colouring import Key, area_entries
from gui.scene.plane import metric_of
from gui.scene.tree import Tree
from gui.state import State

_MOST_CLUSTERS_BY_HAND = 300
_FOOT = 0.04
"""The share of the height under the leaves, where selected rows are marked."""


class DendrogramPlot(LevelPlot):
    fields = ("picture", "selection")
    zooms = (True, False)
    names_rows = True

    cut_requested = Signal(int)
    tree: Tree

    def __init__(self, state: State, export_ratio: float | None = None) -> None:
        super().__init__(state, export_ratio)
        self._clusters = 0
        self.box.sigXRangeChanged.connect(self._follow_zoom)

    @classmethod
    def applies(cls, state: State) -> bool:
        return state.picture is not None and state.picture.tree is not None

    def load(self) -> None:
        assert self.state.picture is not None and self.state.picture.tree is not None
        self.picture, self.tree = self.state.picture, self.state.picture.tree
        tree, count = self.tree, self.tree.leaf_count
        self._clusters = min(len(self.picture.colours), count)
        can_cut = tree.is_whole and not self.picture.caption
        self.level = tree.cut_height(self._clusters) if can_cut else None
        flags = self.selected_rows(self.picture)
        self._selected = np.empty(0) if flags is None else tree.x[tree.leaf_of_row[flags]]
        self.key.show_key(Key(entries=area_entries(self.picture) if self.exporting else ()))
        if tree.is_stretched:
            self.y_axis.show_names(
                "Merge height", lambda nines: f"{1 - 0.1**nines:.{nines}f}", int(tree.heights[-1] * 1.08) + 1
            )
        else:
            self.y_axis.show_numbers("Merge height" + " (km)" * self._is_in_km)
        margin = 0.5 + 0.01 * count
        self.box.setLimits(xMin=-margin, xMax=count - 1 + margin, minXRange=min(count, 4))
        self.set_extent((-margin, count - 1 + margin), (0, 1))
        self._fit_view()

    def paint_data(self, painter: QPainter, view: Viewport) -> None:
        tree = self.tree
        merges = self._drawn_merges(view)
        children, parents, feet = tree.forks(merges)
        # A branch that is not drawn in detail is shown as a stem, or as a block if it is wide.
        folded = ~np.isin(children, merges)
        x, top = view.x(tree.x[children]).clip(-9, view.width + 9), view.y(tree.heights[parents]).clip(-9)
        foot = view.y(feet).clip(-9)
        middle = view.x(tree.x[parents]).clip(-9, view.width + 9)
        bar_colours, stem_colours = self._colours(parents), self._colours(children)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, view.exporting)
        for colour in np.unique([bar_colours, stem_colours]).tolist():
            painter.setPen(pen(colour))
            bars, stems = bar_colours == colour, stem_colours == colour
            paint_lines(painter, x[bars], top[bars], middle[bars], top[bars])
            paint_lines(painter, x[stems], top[stems], x[stems], foot[stems])
        wide = folded & (tree.sizes[children] > 4 * max(1, (view.right - view.left) / view.width))
        for node, colour in zip(children[wide], stem_colours[wide].tolist(), strict=True):
            first, last = (
                max(tree.first[node], view.left),
                min(tree.first[node] + tree.sizes[node], view.right),
            )
            if first < last:
                painter.fillRect(view.box(first, last, 0, min(tree.heights[node], view.top)), QColor(colour))
        marks = np.unique(view.x(self._selected).round())
        painter.setPen(pen(self.theme.text, max(1, min(6, view.width / (view.right - view.left)))))
        paint_lines(painter, marks, 0 * marks + view.y(0.0) + 2, marks, 0 * marks + view.height)
        self.paint_level(painter, view, counted(self._clusters, "cluster"))
        if self.picture.is_grey and self.level is not None:
            self._number_clusters(painter, view)

    def _number_clusters(self, painter: QPainter, view: Viewport) -> None:
        labels = self.picture.labels[self.tree.row_of_leaf[self.tree.order]]
        for start, end in pairwise(np.flatnonzero(np.diff(labels, prepend=-9, append=-9)).tolist()):
            box = view.box(start - 0.5, end - 0.5, 0, view.bottom)
            if labels[start] >= 0 and box.width() > 0.6 * self.text_font.pixelSize():
                self.write(painter, box.adjusted(-9, 0, 9, 0), str(labels[start] + 1), CENTRE)

    def level_moved(self, level: float) -> None:
        self._cut(self.tree.clusters_at(level))

    def describe(self, point: QPointF, view: Viewport) -> str:
        node = self._branch_at(point, view)
        if node is None:
            return ""
        height = self.tree.linkage[node - self.tree.leaf_count, 2]
        return (
            f"{counted(len(self.tree.rows_under(node)), 'row')}, merged at {height:.6g}"
            + " km" * self._is_in_km
        )

    def clicked(self, point: QPointF, view: Viewport) -> None:
        node = self._branch_at(point, view)
        self.select_rows(self.picture, np.empty(0, np.int64) if node is None else self.tree.rows_under(node))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.is_current and self.level is not None and event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            self._cut(self._clusters + (1 if event.key() == Qt.Key.Key_Down else -1))
        else:
            super().keyPressEvent(event)

    def fit(self) -> None:
        super().fit()
        self._follow_zoom()

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if hasattr(self, "tree"):
            self._follow_zoom()

    @property
    def _is_in_km(self) -> bool:
        run = self.state.run
        return run is not None and self.tree.linkage is run.result.linkage and metric_of(run) == "haversine"

    def _cut(self, clusters: int) -> None:
        clusters = min(max(clusters, 1), self.tree.leaf_count, _MOST_CLUSTERS_BY_HAND)
        if clusters != self._clusters:
            self._clusters = clusters
            self.cut_requested.emit(clusters)

    def _follow_zoom(self) -> None:
        if self.is_current and hasattr(self, "tree"):
            self._fit_view()
            self.make_room()

    def _fit_view(self) -> None:
        """Fit the height to the branches in view, and name the rows once there is room."""
        tree, view = self.tree, self.viewport_now()
        merges = self._drawn_merges(view)
        inside = (tree.first[merges] >= view.left) & (
            tree.first[merges] + tree.sizes[merges] - 1 <= view.right
        )
        top = float(tree.heights[merges[inside]].max(initial=0) or tree.heights[-1] or 1) * 1.08
        foot = 1.6 * self.text_font.pixelSize() / view.height if self.picture.is_grey else _FOOT
        self.box.setYRange(-foot * top, top, padding=0)
        pitch, wanted = view.width / (view.right - view.left), self.look.row_names
        named = pitch >= 1.25 * self.text_font.pixelSize() if wanted is None else wanted
        self.x_axis.shrink_names(pitch)
        self.x_axis.show_names("", self._leaf_name, tree.leaf_count * named, upright=True)

    def _leaf_name(self, place: int) -> str:
        return self.picture.dataset.row_name(int(self.tree.row_of_leaf[self.tree.order[place]]))

    def _drawn_merges(self, view: Viewport) -> Ints:
        return self.tree.merges_in_view(view.left, view.right, 2 * (view.right - view.left) / view.width)

    def _colours(self, nodes: Ints) -> Array:
        """A branch under the cut has its cluster's colour."""
        tree, colours = self.tree, self.picture.colours
        labels = self.picture.labels[tree.row_of_leaf[tree.order[tree.first[nodes]]]]
        if tree.is_whole:
            labels = np.where(nodes < 2 * tree.leaf_count - len(colours), labels, -1)
        return np.array([*colours, self.theme.faint]).take(labels.clip(-1))

    def _branch_at(self, point: QPointF, view: Viewport) -> int | None:
        return self.tree.branch_at(
            self._drawn_merges(view), view.data_x(point.x()), view.data_y(point.y() - 5)
        )
