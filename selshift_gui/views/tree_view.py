"""The tree that the user paints: zooming, panning, hovering, the mouse and the keyboard."""

import numpy as np
from PySide6.QtCore import QEvent, QPoint, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QContextMenuEvent,
    QFontMetricsF,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QApplication

from selshift.data.notice import counted
from selshift.data.painting import UNKNOWN
from selshift.report.layout import TreeLayout
from selshift_gui.brush import Brush
from selshift_gui.document import Document
from selshift_gui.drawing import font, pen
from selshift_gui.findings import Findings
from selshift_gui.style.theme import theme, translucent
from selshift_gui.views.rows import (
    HEADER,
    LEAST_FOR_TEXT,
    READABLE,
    Rows,
    wheel_factor,
    wheel_pixels,
)
from selshift_gui.views.tree_marks import (
    draw_duplications,
    draw_header,
    draw_substitutions,
    label_nodes,
    ring_at,
)
from selshift_gui.views.tree_scene import TreeScene, leaf_name, text_size
from selshift_gui.views.tree_tips import draw_tips
from selshift_gui.widgets import Canvas

_MARGIN = 12
_RING_WIDTH = 21
_LARGEST_ZOOM = 500
_CTRL, _SHIFT = Qt.KeyboardModifier.ControlModifier, Qt.KeyboardModifier.ShiftModifier


class TreeView(Canvas):
    menu_requested = Signal(int, QPoint)

    def __init__(self, document: Document, findings: Findings, rows: Rows, brush: Brush) -> None:
        super().__init__()
        self._document, self._findings, self._rows, self._brush = document, findings, rows, brush
        self.shown = {"substitutions": True, "ancestors": False, "support": True}
        self._zoom, self._pan = 1.0, np.zeros(2)
        self._hovered: int | None = None
        self._by_keyboard = self._on_ring = False
        self._pressed: QPointF | None = None
        self._dragged_to: QPointF | None = None
        self._boxing = False
        self._take(rows.layout)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setMinimumSize(220, 120)
        self.setAccessibleName("Tree")
        self.setAccessibleDescription("Arrow keys move between branches, and Space paints.")
        rows.changed.connect(self._on_rows_changed)
        for signal in (
            document.changed,
            document.site_changed,
            document.chosen_changed,
            findings.site_ready,
        ):
            signal.connect(self.update)
        brush.changed.connect(self.update)

    @property
    def scene(self) -> TreeScene:
        layout, rows = self._rows.layout, self._rows
        area = QRectF(self.rect()).adjusted(0, HEADER, 0, 0)
        if layout.style == "circular":
            site_width: float = _RING_WIDTH
            room = min(area.width(), area.height()) / 2 - site_width - 8
            names_width = self._names_width(LEAST_FOR_TEXT + 1, 0.45 * room)
            radius = (room - names_width) * self._zoom
            pitch = float(np.ptp(layout.angles(np.arange(2)))) * (radius + site_width)
            if pitch < LEAST_FOR_TEXT:  # Without names, the tree takes their room.
                radius, names_width = radius + names_width, 0
            else:
                names_width = self._names_width(pitch, 0.45 * room * self._zoom)
            self._pan = np.clip(self._pan, -radius - names_width, radius + names_width)
            scale, offset = np.full(2, radius), area.center().toTuple() + self._pan
        else:
            pitch, site_width = rows.height, 0
            readable = pitch >= LEAST_FOR_TEXT
            if self._document.site:
                site_width = 54 if readable and self._document.dataset.alignment.is_codon else 26
            names_width = self._names_width(pitch, 0.36 * self.width()) if readable else 14
            area.setRight(area.right() - names_width - site_width)
            width = area.width() - 2 * _MARGIN
            self._pan[0] = np.clip(self._pan[0], width * (1 - self._zoom), 0)
            scale = np.array([width * self._zoom, pitch])
            offset = np.array([_MARGIN + self._pan[0], rows.origin])
        return TreeScene(
            self._document, layout, scale, offset, area, names_width, site_width, pitch
        )

    def position_of(self, node: int) -> QPoint:
        """Where the middle of a branch is drawn."""
        return QPointF(*self.scene.pixels(self._rows.layout.midpoints[node])).toPoint()

    def reveal(self, node: int) -> None:
        if self._rows.style != "circular":
            self._rows.reveal(self._rows.layout.rows[node])
        area, position = self.scene.area, QPointF(self.position_of(node))
        if not area.contains(position):
            self._pan += (area.center() - position).toTuple()
        self.update()

    def zoom(self, factor: float, position: QPointF | None = None) -> None:
        if self._rows.style == "circular":
            self.widen(factor, position)
        else:
            self._rows.zoom(factor, position.y() if position else None)

    def widen(self, factor: float, position: QPointF | None = None) -> None:
        """Stretch the branches, keeping the point at `position` in place."""
        position = position or self.scene.area.center()
        point = np.array(self.scene.point(position))
        self._zoom = min(max(self._zoom * factor, 1), _LARGEST_ZOOM)
        self._pan = (self._pan + position.toTuple() - self.scene.pixels(point)) * (self._zoom > 1)
        self.update()

    def fit(self) -> None:
        self._zoom, self._pan = 1.0, np.zeros(2)
        self._rows.fit()

    def make_readable(self) -> None:
        self.zoom(READABLE / self.scene.pitch)

    def show_marks(self, kind: str, shown: bool) -> None:
        self.shown[kind] = shown
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        scene, colours, history = self.scene, theme(), self._findings.history
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), colours.surface)
            draw_tips(painter, scene)
            scene.draw_branches(painter)
            if self._boxing and self._dragged_to:
                self._preview(painter, scene, scene.branches_in(self._box), toggle=False)
                painter.setPen(pen(colours.accent, dashed=True))
                painter.setBrush(translucent(colours.accent, 0.06))
                painter.drawRect(self._box)
            elif self._hovered is not None and not self._dragged_to:
                reach = self._brush.reach(self._hovered, "branch" if self._on_ring else None)
                self._preview(painter, scene, reach, toggle=True)
            draw_duplications(painter, scene, self._findings.duplications)
            if self.shown["ancestors"] or self.shown["support"]:
                label_nodes(painter, scene, self._node_label)
            if history and self.shown["substitutions"]:
                draw_substitutions(painter, scene, history)
            if self._by_keyboard and self._hovered is not None:
                scene.ring_marks(painter, scene.layout.points[[self._hovered]], colours.accent, 11)
            draw_header(painter, scene)

    def hint(self, position: QPointF) -> str:
        node = self.scene.node_at(position)
        return "" if node is None else self.describe(node)

    def leaveEvent(self, event: QEvent) -> None:
        self._hover(None)

    focusOutEvent = leaveEvent

    def describe(self, node: int) -> str:
        document, tree = self._document, self._document.tree
        size = counted(int(tree.clade_sizes[node]), "tip")
        title = tree.labels[node] if tree.is_tip[node] else f"{'Clade' if node else 'Root'}, {size}"
        lines = [title, self._brush.condition_name(document.painting.branches[node])]
        if gradient := document.dataset.gradient:
            lines[-1] = gradient.describe(node)
        if node in self._findings.duplications:
            lines.append("Ends in a duplication")
        if node in document.ties:
            lines[-1] += " (a tie: another condition fits the trait table as well)"
        if node and not np.isnan(tree.lengths[node]):
            lines.append(f"Length {tree.lengths[node]:.4g}")
        if tree.labels[node] and not tree.is_tip[node]:
            lines.append(f"Support or label: {tree.labels[node]}")
        if (history := self._findings.history) and history.letter(node):
            lines.append(f"Site {document.site}: {history.letter(node)}")
            if not tree.is_tip[node]:
                lines[-1] += f", with probability {history.confidence[node]:.2f}"
        return "\n".join(lines)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._rows.set_room(self.height() - HEADER)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() in (Qt.MouseButton.LeftButton, Qt.MouseButton.MiddleButton):
            self._pressed = event.position()
            boxes = self._brush.tool in ("box", "choose") or bool(event.modifiers() & _SHIFT)
            self._boxing = boxes and event.button() == Qt.MouseButton.LeftButton

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """A second click in the same place would erase what the first one painted."""

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        position = event.position()
        if self._pressed is None:
            ring = self._ring_at(position)
            on_ring = ring is not None
            self._hover(ring if on_ring else self.scene.node_at(position), on_ring=on_ring)
        elif (
            self._dragged_to
            or (position - self._pressed).manhattanLength() >= QApplication.startDragDistance()
        ):
            if not self._boxing:
                self.setCursor(Qt.CursorShape.ClosedHandCursor)
                step = position - (self._dragged_to or self._pressed)
                self._move_by(step.x(), step.y())
            self._dragged_to = position
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._pressed is None:
            return
        adding = bool(event.modifiers() & _CTRL)
        if self._dragged_to and self._boxing:
            branches = self.scene.branches_in(self._box)
            if self._brush.tool == "choose":
                self._choose(branches, adding)
            else:
                self._brush.paint(branches)
        elif not self._dragged_to and event.button() == Qt.MouseButton.LeftButton:
            if not adding and (ring := self._ring_at(self._pressed)) is not None:
                self._brush.paint(np.array([ring]), toggle=True)
            else:
                self._click(self.scene.node_at(self._pressed), adding)
        self._pressed, self._dragged_to, self._boxing = None, None, False
        self._hover(None)
        self.update()

    def wheelEvent(self, event: QWheelEvent) -> None:
        if event.modifiers() & _CTRL:
            stretch = self.widen if event.modifiers() & _SHIFT else self.zoom
            stretch(wheel_factor(event), event.position())
        else:
            self._move_by(*wheel_pixels(event))
        self._hover(None)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        node, where = self.scene.node_at(QPointF(event.pos())), event.globalPos()
        if event.reason() == QContextMenuEvent.Reason.Keyboard:
            node = self._hovered or 0
            where = self.mapToGlobal(self.position_of(node))
        if node is not None:
            self.menu_requested.emit(node, where)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, node, rows = event.key(), self._hovered, self._rows
        if key in (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_Left, Qt.Key.Key_Right):
            node = self._neighbour(node, Qt.Key(key))
            self._hover(node, by_keyboard=True)
            self.reveal(node)
        elif key in (Qt.Key.Key_PageUp, Qt.Key.Key_PageDown):
            self._move_by(0, rows.room * (0.9 if key == Qt.Key.Key_PageUp else -0.9))
        elif key == Qt.Key.Key_Space and node is not None:
            self._click(node, bool(event.modifiers() & _CTRL))
        elif key == Qt.Key.Key_Return and node is not None:
            self.menu_requested.emit(node, self.mapToGlobal(self.position_of(node)))
        else:
            super().keyPressEvent(event)

    @property
    def _box(self) -> QRectF:
        assert self._pressed is not None and self._dragged_to is not None
        return QRectF(self._pressed, self._dragged_to).normalized().adjusted(0, 0, 1, 1)

    def _neighbour(self, node: int | None, key: Qt.Key) -> int:
        layout, tree = self._rows.layout, self._document.tree
        if node is None:
            return int(layout.leaves[self._rows.visible[0]])
        if key == Qt.Key.Key_Left:
            return max(int(tree.parents[node]), 0)
        if key == Qt.Key.Key_Right:
            return node if node in layout.leaves else node + 1
        row = layout.rows[node]
        row = np.ceil(row) - 1 if key == Qt.Key.Key_Up else np.floor(row) + 1
        return int(layout.leaves[int(np.clip(row, 0, layout.num_rows - 1))])

    def _names_width(self, pitch: float, most: float) -> float:
        metrics = QFontMetricsF(font(text_size(pitch)))
        return round(min(max(map(metrics.horizontalAdvance, self._longest_names)) + 18, most))

    def _node_label(self, node: int) -> str:
        history = self._findings.history
        letter = history.letter(node) if history and self.shown["ancestors"] else ""
        return f"{letter} {self._document.tree.labels[node] * self.shown['support']}".strip()

    def _preview(
        self, painter: QPainter, scene: TreeScene, branches: np.ndarray, toggle: bool
    ) -> None:
        if self._brush.tool == "choose":
            scene.highlight(painter, branches[self._document.tree.is_tip[branches]], theme().accent)
            return
        branches, condition = self._brush.stroke(branches, toggle)
        conditions = self._document.painting.conditions
        colour = theme().faint if condition == UNKNOWN else conditions[condition].colour
        scene.highlight(painter, branches, colour)

    def _click(self, node: int | None, adding: bool) -> None:
        if adding or self._brush.tool == "choose":
            empty = np.empty(0, np.int64)
            self._choose(empty if node is None else self._brush.reach(node, "tips"), adding)
        elif node is not None:
            self._brush.paint(self._brush.reach(node), toggle=True)

    def _choose(self, branches: np.ndarray, adding: bool) -> None:
        tips, chosen = branches[self._document.tree.is_tip[branches]], self._document.chosen
        if adding:
            tips = (np.setdiff1d if np.isin(tips, chosen).all() else np.union1d)(chosen, tips)
        self._document.choose(tips)

    def _move_by(self, x: float, y: float) -> None:
        if self._rows.style != "circular":
            self._pan[0] += x
            self._rows.scroll_to(self._rows.top - y)
        elif self._zoom > 1:
            self._pan += (x, y)
        self.update()

    def _ring_at(self, position: QPointF) -> int | None:
        duplications = self._findings.duplications
        if self._brush.tool == "choose" or not (len(duplications) or self._document.ties):
            return None
        return ring_at(self.scene, duplications, position)

    def _hover(self, node: int | None, by_keyboard: bool = False, on_ring: bool = False) -> None:
        if (node, by_keyboard, on_ring) != (self._hovered, self._by_keyboard, self._on_ring):
            self._hovered, self._by_keyboard, self._on_ring = node, by_keyboard, on_ring
            self.update()
        if node is not None:
            self.setCursor(Qt.CursorShape.PointingHandCursor)
        elif self._brush.tool == "box":
            self.setCursor(Qt.CursorShape.CrossCursor)
        else:
            self.unsetCursor()

    def _on_rows_changed(self) -> None:
        layout = self._rows.layout
        if layout is not self._seen:
            self._hovered = None
            if (layout.style == "circular") != (self._seen.style == "circular"):
                self._zoom, self._pan = 1.0, np.zeros(2)
            self._take(layout)
        self.update()

    def _take(self, layout: TreeLayout) -> None:
        self._seen = layout
        self._longest_names = sorted(layout.tree.tip_names, key=len)[-8:]
        self._longest_names += [leaf_name(layout, node) for node in layout.collapsed[:8]]
