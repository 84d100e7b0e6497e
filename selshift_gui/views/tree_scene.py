"""Draws a laid-out tree at one position and zoom: branches, names and the selected site."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPolygonF

from selshift.analysis.evidence.history import History
from selshift.data.genetic_code import AMINO_ACIDS
from selshift.data.painting import BACKGROUND, UNKNOWN
from selshift.report.layout import TreeLayout
from selshift.report.residues import residue_fill
from selshift.report.text import is_species
from selshift_gui.document import Document
from selshift_gui.drawing import (
    CENTRE,
    INK_ON_FILL,
    LEFT,
    RIGHT,
    draw_dots,
    draw_lines,
    draw_text,
    fill_boxes,
    font,
    pen,
)
from selshift_gui.style.theme import theme, translucent
from selshift_gui.views.rows import LEAST_FOR_TEXT

_MOST_SMOOTH_LINES = 1500  # Wide, slanted lines are a hundred times slower than thin ones.
_MOST_LABELS, _MOST_LABELS_IN_OVERVIEW = 150, 30
_LABEL_SIZE = 31, 14
_LONGEST_KEY = 6
_LONGEST_RING_CELL = 22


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
            rows, y = self._rows
            named = self.layout.leaves[rows[(y >= box.top()) & (y <= box.bottom())]]
            found = np.union1d(found, np.flatnonzero(np.isin(self.layout.shown_as, named)))
        return found

    def _in_view(self, nodes: np.ndarray) -> np.ndarray:
        """Those of the nodes that are drawn, and whose branch's middle or end is on the screen."""
        layout = self.layout
        seen = self._inside(self.pixels(layout.midpoints[nodes]))
        seen |= self._inside(self.pixels(layout.points[nodes]))
        return nodes[seen & (layout.shown_as[nodes] == nodes)]

    def draw(self, painter: QPainter) -> None:
        painter.save()
        painter.setClipRect(QRectF(0, self.area.top(), 1e5, self.area.height()))
        if self.is_circular:
            self._draw_ring(painter)
        else:
            self._draw_rows(painter)
        painter.setClipRect(self.area)
        self._draw_branches(painter)
        painter.restore()

    def highlight(self, painter: QPainter, branches: np.ndarray, colour: str) -> None:
        """Show which branches a click would take."""
        taken = np.zeros(self.layout.tree.num_nodes, bool)
        taken[self.layout.shown_as[branches]] = True
        lines, owners = self._lines
        painter.save()
        painter.setClipRect(self.area)
        self._stroke(painter, lines[taken[owners]], colour, self._line_width + 2)
        if not self.is_circular:
            painter.setClipRect(QRectF(0, self.area.top(), 1e5, self.area.height()))
            rows, _ = self._rows
            self._tint(painter, taken[self.layout.leaves[rows]], translucent(colour, 0.16))
        painter.restore()

    def draw_substitutions(self, painter: QPainter, history: History) -> None:
        """A label on each branch that changes. Where there is no room for one, a dot."""
        nodes, colours = self._in_view(history.substitutions), theme()
        places = self.pixels(self.layout.midpoints[nodes])
        width, height = _LABEL_SIZE
        labelled: list[int] = []
        if len(nodes) <= (
            _MOST_LABELS if self.pitch >= LEAST_FOR_TEXT else _MOST_LABELS_IN_OVERVIEW
        ):
            for index, place in enumerate(places):
                if not (np.abs(places[labelled] - place) < (width, height - 1)).all(axis=1).any():
                    labelled.append(index)
        painter.save()
        painter.setClipRect(self.area)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setFont(font(10, bold=True))
        for node, (x, y) in zip(nodes[labelled], places[labelled], strict=True):
            x = min(max(x, width / 2 + 1), self.area.right() - width / 2 - 1)
            painter.setPen(pen(colours.surface))
            painter.setBrush(QColor(residue_fill(history.letter(node))))
            painter.drawRoundedRect(QRectF(x - width / 2, y - height / 2, width, height), 4, 4)
            painter.setPen(pen(INK_ON_FILL))
            draw_text(painter, x, y, history.change(node), CENTRE)
        x, y = np.delete(places, labelled, axis=0).T
        residues = history.residues[np.delete(nodes, labelled)]
        draw_dots(painter, x, y, colours.muted, 7)
        for residue in np.unique(residues):
            mine = residues == residue
            draw_dots(painter, x[mine], y[mine], residue_fill(AMINO_ACIDS[residue]), 5.5)
        painter.restore()

    def label_nodes(self, painter: QPainter, text_of: Callable[[int], str]) -> None:
        """Small text beside the inner nodes, if there is room."""
        if self.pitch < LEAST_FOR_TEXT:
            return
        nodes = self._in_view(np.flatnonzero(~self.layout.tree.is_tip))
        painter.save()
        painter.setClipRect(self.area)
        painter.setFont(font(9))
        painter.setPen(pen(theme().text))
        for node, (x, y) in zip(nodes, self.pixels(self.layout.points[nodes]), strict=True):
            draw_text(painter, x + 3, y, text_of(node))
        painter.restore()

    def ring_marks(self, painter: QPainter, points: np.ndarray, colour: str, size: float) -> None:
        x, y = self.pixels(points).T
        draw_dots(painter, x, y, colour, size)
        draw_dots(painter, x, y, theme().surface, size - 4)

    @property
    def _line_width(self) -> float:
        return 2 if self.pitch >= 7 else 1

    def _inside(self, places: np.ndarray) -> np.ndarray:
        x, y, area = places[:, 0], places[:, 1], self.area
        return (x >= area.left()) & (x <= area.right()) & (y >= area.top()) & (y <= area.bottom())

    @cached_property
    def _lines(self) -> tuple[np.ndarray, np.ndarray]:
        """The strokes in view as (x1, y1, x2, y2), and their branches."""
        lines, branches = self.layout.strokes
        lines = lines.reshape(-1, 4) * np.tile(self.scale, 2) + np.tile(self.offset, 2)
        x1, y1, x2, y2 = lines.T
        area = self.area.adjusted(-4, -4, 4, 4)
        left, top, right, bottom = area.left(), area.top(), area.right(), area.bottom()
        seen = (np.maximum(y1, y2) >= top) & (np.minimum(y1, y2) <= bottom)
        seen &= (np.maximum(x1, x2) >= left) & (np.minimum(x1, x2) <= right)
        lines = lines[seen]
        if not self.is_circular:
            lines = np.clip(lines, [left, top] * 2, [right, bottom] * 2)
        return lines, branches[seen]

    @cached_property
    def _rows(self) -> tuple[np.ndarray, np.ndarray]:
        """The rows in view in a rectangular tree, and their heights on the screen."""
        y = np.arange(self.layout.num_rows) * self.pitch + self.offset[1]
        seen = (y > self.area.top() - self.pitch) & (y < self.area.bottom() + self.pitch)
        return np.flatnonzero(seen), y[seen]

    def _colour(self, condition: int) -> str:
        conditions = self.document.painting.conditions
        return theme().border if condition == UNKNOWN else conditions[condition].colour

    def _stroke(self, painter: QPainter, lines: np.ndarray, colour: str, width: float) -> None:
        if self.is_circular:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(pen(colour, width if len(lines) < _MOST_SMOOTH_LINES else 0))
            draw_lines(painter, lines)
            return
        # Whole device pixels keep lines sharp, and equally thick.
        ratio = painter.device().devicePixelRatioF()
        thickness = max(1, int(width * ratio))
        starts = np.round(np.minimum(lines[:, :2], lines[:, 2:]) * ratio - thickness / 2)
        ends = np.round(np.maximum(lines[:, :2], lines[:, 2:]) * ratio - thickness / 2)
        fill_boxes(painter, np.hstack([starts, ends - starts + thickness]) / ratio, colour)

    def _draw_branches(self, painter: QPainter) -> None:
        layout, painted = self.layout, self.document.painting.branches
        lines, owners = self._lines
        conditions = painted[owners]
        for condition in np.unique(conditions):
            width = self._line_width * (1 if condition > BACKGROUND else 0.75)
            self._stroke(painter, lines[conditions == condition], self._colour(condition), width)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for node, corners in zip(layout.collapsed, self.pixels(layout.wedges), strict=True):
            # Paint inside a collapsed clade must not go unnoticed.
            inside = max(painted[layout.tree.clade(node)].max(), BACKGROUND)
            painter.setPen(pen(self._colour(painted[node])))
            painter.setBrush(translucent(self._colour(inside), 0.45))
            painter.drawPolygon(QPolygonF([QPointF(*corner) for corner in corners]))
        ties = sorted(self.document.ties)
        self.ring_marks(painter, layout.midpoints[ties], theme().warning, 9)

    def _tint(self, painter: QPainter, which: np.ndarray, colour: QColor | str) -> None:
        """A band behind the names of these rows in view."""
        self._bands(painter, which, self.area.right(), self.names_width, colour)

    def _bands(
        self, painter: QPainter, which: np.ndarray, left: float, width: float, colour: QColor | str
    ) -> None:
        y = self._rows[1][which]
        tops, first = np.unique(np.round(y - self.pitch / 2), return_index=True)
        boxes = np.tile([left, 0, width, 0], (len(tops), 1)).astype(float)
        boxes[:, 1], boxes[:, 3] = tops, np.maximum(np.round(y[first] + self.pitch / 2) - tops, 1)
        fill_boxes(painter, boxes, colour)

    def _draw_rows(self, painter: QPainter) -> None:
        layout, colours, (rows, y) = self.layout, theme(), self._rows
        leaves, left = layout.leaves[rows], self.area.right()
        conditions = self.document.painting.branches[leaves]
        readable = self.pitch >= LEAST_FOR_TEXT
        for condition in np.unique(conditions[conditions > BACKGROUND]):
            colour = self._colour(condition)
            self._tint(painter, conditions == condition, translucent(colour, 0.12))
            self._bands(painter, conditions == condition, left, 3 if readable else 8, colour)
        chosen = np.isin(leaves, layout.shown_as[self.document.chosen])
        self._tint(painter, chosen, translucent(colours.accent, 0.25 if readable else 1))
        if self.document.site:
            self._draw_site_column(painter, leaves, y)
        if not readable:
            return

        ends = np.clip(layout.reaches[rows] * self.scale[0] + self.offset[0] + 4, 0, left - 2)
        painter.setPen(pen(colours.hover))
        draw_lines(painter, np.c_[ends, np.round(y), np.full(len(y), left - 2), np.round(y)])
        for node, condition, height in zip(leaves, conditions, y, strict=True):
            self._draw_name(painter, node, condition, left + 8, height)

    def _draw_name(
        self,
        painter: QPainter,
        node: int,
        condition: int,
        x: float,
        y: float,
        align: Qt.AlignmentFlag = LEFT,
    ) -> None:
        name, room = leaf_name(self.layout, node), int(self.names_width - 12)
        painter.setFont(font(text_size(self.pitch), italic=is_species(name)))
        painter.setPen(pen(theme().faint if condition == UNKNOWN else theme().text))
        name = painter.fontMetrics().elidedText(name, Qt.TextElideMode.ElideMiddle, room)
        draw_text(painter, x, y, name, align)

    def _site_cells(self, leaves: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The selected site's token for these leaves, and its letter: a gap's for a wedge."""
        tree, alignment = self.layout.tree, self.document.dataset.alignment
        assert self.document.site
        tokens = alignment.tokens[tree.tips_before[leaves], self.document.site - 1]
        tokens[~tree.is_tip[leaves]] = alignment.alphabet.gap
        return tokens, alignment.alphabet.letters[tokens]

    def _draw_site_column(self, painter: QPainter, leaves: np.ndarray, y: np.ndarray) -> None:
        alphabet, left = self.document.dataset.alignment.alphabet, self.site_left
        tokens, letters = self._site_cells(leaves)
        present = letters != ord("-")
        # Rare residues go on top, where rows are thinner than a pixel.
        kinds, counts = np.unique(letters[present], return_counts=True)
        for letter in kinds[np.argsort(-counts)]:
            self._bands(painter, letters == letter, left, 22, residue_fill(chr(letter)))
        if self.pitch < LEAST_FOR_TEXT:
            return
        painter.setFont(font(text_size(self.pitch), bold=True))
        painter.setPen(pen(INK_ON_FILL))
        for letter, height in zip(letters[present], y[present], strict=True):
            draw_text(painter, left + 11, height, chr(letter), CENTRE)
        if alphabet.kind == "codon":
            painter.setFont(font(text_size(self.pitch) - 2))
            painter.setPen(pen(theme().muted))
            for token, height in zip(tokens[present], y[present], strict=True):
                draw_text(painter, left + 26, height, alphabet.spellings[token].tobytes().decode())

    def _draw_ring(self, painter: QPainter) -> None:
        layout, colours, radius = self.layout, theme(), self.scale[0]
        rows = np.arange(layout.num_rows, dtype=float)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)

        def ring(distance: float) -> np.ndarray:
            return self.pixels(layout.place(1 + distance / radius, rows))

        conditions = self.document.painting.branches[layout.leaves]
        arcs = np.hstack(
            [self.pixels(layout.place(1 + 3 / radius, rows + end)) for end in (-0.5, 0.5)]
        )
        for condition in np.unique(conditions[conditions > BACKGROUND]):
            painter.setPen(pen(self._colour(condition), 2.5))
            draw_lines(painter, arcs[conditions == condition])

        centres = ring(5 + self.site_width / 2)
        size = float(np.clip(self.pitch - 1, 4, _LONGEST_RING_CELL - 4))
        readable = self.pitch >= LEAST_FOR_TEXT
        letters = np.full(layout.num_rows, ord("-"))
        if self.document.site:
            _, letters = self._site_cells(layout.leaves)
            for letter in np.unique(letters[letters != ord("-")]):
                draw_dots(
                    painter,
                    centres[letters == letter, 0],
                    centres[letters == letter, 1],
                    residue_fill(chr(letter)),
                    size,
                )
        chosen = np.isin(layout.leaves, layout.shown_as[self.document.chosen])
        x, y = ring(2)[chosen].T
        draw_dots(painter, x, y, colours.accent, 6)
        if not readable:
            return

        starts = ring(self.site_width + 7)
        seen = np.flatnonzero(self._inside(starts) | self._inside(ring(self.names_width)))
        tips = self.pixels(layout.place(layout.reaches, rows))
        painter.setPen(pen(colours.hover))
        draw_lines(painter, np.hstack([tips, ring(2)])[seen])
        painter.setFont(font(min(size - 2, 11), bold=True))
        painter.setPen(pen(INK_ON_FILL))
        for row in seen[letters[seen] != ord("-")]:
            draw_text(painter, centres[row, 0], centres[row, 1], chr(letters[row]), CENTRE)
        for row, angle in zip(seen, np.degrees(layout.angles(rows[seen])), strict=True):
            node, flipped = layout.leaves[row], 90 < angle < 270
            painter.save()
            painter.translate(*starts[row])
            painter.rotate(angle + 180 * flipped)
            self._draw_name(painter, node, conditions[row], 0, 0, RIGHT if flipped else LEFT)
            painter.restore()

    def draw_header(self, painter: QPainter) -> None:
        """The scale bar, and the title of the site's residues."""
        colours, y = theme(), round(self.area.top() / 2)
        painter.setFont(font(11))
        painter.setPen(pen(colours.muted))
        if bar := self.layout.scale_bar(min(90, self.area.width() / 3) / self.scale[0]):
            left, right = 12, 12 + round(bar.width * self.scale[0])
            painter.drawLine(QLineF(left, y, right, y))
            for x in left, right:
                painter.drawLine(QLineF(x, y - 3, x, y + 3))
            draw_text(painter, right + 7, y, f"{bar.length:g}")
        if not self.document.site:
            return
        painter.setFont(font(11, bold=True))
        painter.setPen(pen(colours.accent))
        title, end = f"Site {self.document.site}", self.site_left + self.site_width - 4
        if self.is_circular:
            end = self.area.right() - 12
        draw_text(painter, end, y, title, RIGHT)
        if self.pitch < LEAST_FOR_TEXT:
            self._draw_key(painter, end - painter.fontMetrics().horizontalAdvance(title) - 8, y)

    def _draw_key(self, painter: QPainter, right: float, y: float) -> None:
        """What the colours mean, where the tips are too close for letters."""
        _, letters = self._site_cells(self.layout.leaves)
        kinds, counts = np.unique(letters[letters != ord("-")], return_counts=True)
        painter.setFont(font(10, bold=True))
        painter.setPen(pen(INK_ON_FILL))
        for place, letter in enumerate(map(chr, kinds[np.argsort(counts)][-_LONGEST_KEY:]), 1):
            painter.fillRect(QRectF(right - 16 * place, y - 7, 15, 15), residue_fill(letter))
            draw_text(painter, right - 16 * place + 7.5, y + 0.5, letter, CENTRE)
