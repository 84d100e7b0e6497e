"""A laid-out tree at one position and zoom: where things are, and how branches are drawn."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter, QPolygonF

from selshift.data.painting import BACKGROUND, UNKNOWN
from selshift.report.layout import TreeLayout
from selshift_gui.document import Document
from selshift_gui.drawing import draw_dots, draw_lines, fill_boxes, pen
from selshift_gui.style.theme import theme, translucent

_MOST_SMOOTH_LINES = 1500  # Wide, slanted lines are a hundred times slower than thin ones.


def text_size(row_height: float) -> float:
    return min(row_height - 1, 11 + (row_height >= 15) + (row_height >= 22))


def leaf_name(layout: TreeLayout, node: int) -> str:
    tree = layout.tree
    if tree.is_tip[node]:
        return tree.labels[node]
    return f"{tree.clade_sizes[node]:,} tips: {tree.tip_names[tree.tips_before[node]]}, …"


@dataclass(frozen=True, eq=False)
class TreeScene:
    """A point of the layout is at `point * scale + offset` pixels.

    Attributes:
        area: Where branches are drawn. In a rectangular tree, the names follow to its right.
        site_width: The width of the selected site's residues, which come last.
        pitch: The distance between neighbouring tips.
    """

    document: Document
    layout: TreeLayout
    scale: np.ndarray
    offset: np.ndarray
    area: QRectF
    names_width: float
    site_width: float
    pitch: float

    @property
    def is_circular(self) -> bool:
        return self.layout.style == "circular"

    @property
    def site_left(self) -> float:
        return self.area.right() + self.names_width

    @property
    def with_tips(self) -> QRectF:
        return self.area.adjusted(0, 0, self.names_width + self.site_width, 0)

    def pixels(self, points: np.ndarray) -> np.ndarray:
        return points * self.scale + self.offset

    def point(self, position: QPointF) -> tuple[float, float]:
        x, y = (np.array([position.x(), position.y()]) - self.offset) / self.scale
        return float(x), float(y)

    def node_at(self, position: QPointF) -> int | None:
        """The branch under the pointer, or the tip whose name or residue is there."""
        x, y = self.point(position)
        if not self.area.top() <= position.y() <= self.area.bottom():
            return None
        if self.is_circular:
            beyond = (np.hypot(x, y) - 1) * self.scale[0]
            if beyond > 3:
                on_name = beyond < self.site_width + self.names_width
                return self.layout.leaf_at(x, y) if on_name else None
        elif position.x() > self.area.right():
            return self.layout.leaf_at(x, y)
        return self.layout.branch_at(x, y, tuple(self.scale), 8)

    def branches_in(self, box: QRectF) -> np.ndarray:
        """The branches that a box touches, and the tips whose names it touches."""
        found = np.empty(0, np.int64)
        if (inside := box.intersected(self.area)).isValid():
            corners = *self.point(inside.topLeft()), *self.point(inside.bottomRight())
            found = self.layout.branches_in(*corners)
        if not self.is_circular and box.right() > self.area.right():
            rows, y = self.rows
            named = self.layout.leaves[rows[(y >= box.top()) & (y <= box.bottom())]]
            found = np.union1d(found, np.flatnonzero(np.isin(self.layout.shown_as, named)))
        return found

    def in_view(self, nodes: np.ndarray) -> np.ndarray:
        """Those of the nodes that are drawn, and whose branch's middle or end is on the screen."""
        layout = self.layout
        seen = self.inside(self.pixels(layout.midpoints[nodes]))
        seen |= self.inside(self.pixels(layout.points[nodes]))
        return nodes[seen & (layout.shown_as[nodes] == nodes)]

    def highlight(self, painter: QPainter, branches: np.ndarray, colour: str) -> None:
        """Show which branches a click would take."""
        taken = np.zeros(self.layout.tree.num_nodes, bool)
        taken[self.layout.shown_as[branches]] = True
        lines, owners = self._lines
        painter.save()
        painter.setClipRect(self.area)
        self._stroke(painter, lines.compress(taken[owners], axis=1), colour, self._line_width + 2)
        if not self.is_circular:
            painter.setClipRect(self.with_tips)
            rows, _ = self.rows
            self.tint(painter, taken[self.layout.leaves[rows]], translucent(colour, 0.16))
        painter.restore()

    def ring_marks(self, painter: QPainter, points: np.ndarray, colour: str, size: float) -> None:
        x, y = self.pixels(points).T
        draw_dots(painter, x, y, colour, size)
        draw_dots(painter, x, y, theme().surface, size - 4)

    @property
    def _line_width(self) -> float:
        return 2 if self.pitch >= 7 else 1

    def inside(self, places: np.ndarray) -> np.ndarray:
        x, y, area = places[:, 0], places[:, 1], self.area
        return (x >= area.left()) & (x <= area.right()) & (y >= area.top()) & (y <= area.bottom())

    @cached_property
    def _lines(self) -> tuple[np.ndarray, np.ndarray]:
        """The strokes in view, as rows of x1, y1, x2 and y2, and their branches."""
        lines, branches = self.layout.strokes
        # Arithmetic on rows of four is several times slower than on four long rows.
        ends = np.ascontiguousarray(lines.reshape(-1, 4).T)
        ends = ends * np.tile(self.scale, 2)[:, None] + np.tile(self.offset, 2)[:, None]
        x1, y1, x2, y2 = ends
        area = self.area.adjusted(-4, -4, 4, 4)
        left, top, right, bottom = area.left(), area.top(), area.right(), area.bottom()
        seen = (np.maximum(y1, y2) >= top) & (np.minimum(y1, y2) <= bottom)
        seen &= (np.maximum(x1, x2) >= left) & (np.minimum(x1, x2) <= right)
        ends = ends.compress(seen, axis=1)
        if not self.is_circular:
            ends[::2], ends[1::2] = ends[::2].clip(left, right), ends[1::2].clip(top, bottom)
        return ends, branches[seen]

    @cached_property
    def rows(self) -> tuple[np.ndarray, np.ndarray]:
        """The rows in view in a rectangular tree, and their heights on the screen."""
        y = np.arange(self.layout.num_rows) * self.pitch + self.offset[1]
        seen = (y > self.area.top() - self.pitch) & (y < self.area.bottom() + self.pitch)
        return np.flatnonzero(seen), y[seen]

    def colour(self, condition: int) -> str:
        conditions = self.document.dataset.colouring.conditions
        return theme().border if condition == UNKNOWN else conditions[condition].colour

    def _stroke(self, painter: QPainter, lines: np.ndarray, colour: str, width: float) -> None:
        if self.is_circular:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(pen(colour, width if lines.shape[1] < _MOST_SMOOTH_LINES else 0))
            draw_lines(painter, lines.T)
            return
        # Whole device pixels keep lines sharp, and equally thick.
        ratio = painter.device().devicePixelRatioF()
        thickness = max(1, int(ratio), int(width * ratio))
        starts = np.round(np.minimum(lines[:2], lines[2:]) * ratio - thickness / 2)
        ends = np.round(np.maximum(lines[:2], lines[2:]) * ratio - thickness / 2)
        boxes = np.vstack([starts, ends - starts + thickness])
        fill_boxes(painter, boxes.T / ratio, colour)

    def draw_branches(self, painter: QPainter) -> None:
        painter.save()
        painter.setClipRect(self.area)
        layout, painted = self.layout, self.document.dataset.colouring.branches
        lines, owners = self._lines
        conditions = painted[owners]
        for condition in np.unique(conditions):
            width = self._line_width * (1 if condition > BACKGROUND else 0.75)
            own = lines.compress(conditions == condition, axis=1)
            self._stroke(painter, own, self.colour(condition), width)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for node, corners in zip(layout.collapsed, self.pixels(layout.wedges), strict=True):
            # Paint inside a collapsed clade must not go unnoticed.
            inside = max(painted[layout.tree.clade(node)].max(), BACKGROUND)
            inside = painted[node] if self.document.painting.trait else inside
            painter.setPen(pen(self.colour(painted[node])))
            painter.setBrush(translucent(self.colour(inside), 0.45))
            painter.drawPolygon(QPolygonF([QPointF(*corner) for corner in corners]))
        ties = sorted(self.document.ties)
        self.ring_marks(painter, layout.midpoints[ties], theme().warning, 9)
        painter.restore()

    def tint(self, painter: QPainter, which: np.ndarray, colour: QColor | str) -> None:
        """A band behind the names of these rows in view."""
        self.bands(painter, which, self.area.right(), self.names_width, colour)

    def bands(
        self, painter: QPainter, which: np.ndarray, left: float, width: float, colour: QColor | str
    ) -> None:
        y = self.rows[1][which]
        tops, first = np.unique(np.round(y - self.pitch / 2), return_index=True)
        boxes = np.tile([left, 0, width, 0], (len(tops), 1)).astype(float)
        boxes[:, 1], boxes[:, 3] = tops, np.maximum(np.round(y[first] + self.pitch / 2) - tops, 1)
        fill_boxes(painter, boxes, colour)

    def site_cells(self, leaves: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The selected site's token for these leaves, and its letter: a gap's for a wedge."""
        tree, alignment = self.layout.tree, self.document.dataset.alignment
        assert self.document.site
        tokens = alignment.cells(tree.tips_before[leaves], self.document.site - 1)
        tokens[~tree.is_tip[leaves]] = alignment.alphabet.gap
        return tokens, alignment.alphabet.letters[tokens]
