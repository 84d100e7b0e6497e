"""The rows that the tree and the alignment share: their layout, their height and the scrolling."""

import numpy as np
from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QScrollBar

from selshift.data.painting import BACKGROUND
from selshift.report.layout import Style, TreeLayout, lay_out
from selshift_gui.document import Document
from selshift_gui.drawing import fill_boxes

HEADER = 26  # The strip above the rows, for the scale bar and the ruler.
READABLE = 15.0
LEAST_FOR_TEXT = 9.0
_TALLEST, _TALLEST_FITTED = 40.0, 24.0
_PADDING = 6
_MOST_ROWS_TO_START_READABLE = 150


class Rows(QObject):
    """Heights and positions are in pixels."""

    changed = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._document = document
        self.style: Style = "phylogram"
        self.room = 500.0
        self._top = 0.0
        self._height = READABLE if document.tree.num_tips <= _MOST_ROWS_TO_START_READABLE else 0
        self._laid_out: tuple = ()
        self._announced = self._wanted
        document.changed.connect(self._on_document_changed)

    @property
    def layout(self) -> TreeLayout:
        if self._wanted != self._laid_out:
            self._layout, self._laid_out = lay_out(*self._wanted), self._wanted
        return self._layout

    @property
    def height(self) -> float:
        fitted = (self.room - 2 * _PADDING) / self.layout.num_rows
        return max(self._height, min(fitted, _TALLEST_FITTED))

    @property
    def overflow(self) -> float:
        return max(0, self.layout.num_rows * self.height + 2 * _PADDING - self.room)

    @property
    def top(self) -> float:
        return min(self._top, self.overflow)

    @property
    def origin(self) -> float:
        """The y of the middle of row 0."""
        return HEADER + _PADDING + self.height / 2 - round(self.top)

    @property
    def visible(self) -> np.ndarray:
        first, last = self.row_at(HEADER), self.row_at(HEADER + self.room)
        return np.arange(max(first, 0), min(last + 1, self.layout.num_rows))

    def row_at(self, y: float) -> int:
        return int(np.floor((y - self.origin) / self.height + 0.5))

    def set_style(self, style: Style) -> None:
        self.style = style
        self.changed.emit()

    def set_room(self, room: float) -> None:
        self.room = max(room, 3 * _PADDING)
        self.changed.emit()

    def scroll_to(self, top: float) -> None:
        self._top = min(max(top, 0), self.overflow)
        self.changed.emit()

    def zoom(self, factor: float, y: float | None = None) -> None:
        """Make rows taller, keeping the one at `y` in place."""
        y = HEADER + self.room / 2 if y is None else y
        row = (y - self.origin) / self.height
        self._height = min(self.height * factor, _TALLEST)
        self.scroll_to(self.top + self.origin + row * self.height - y)

    def fit(self) -> None:
        self._height = 0
        self.changed.emit()

    def reveal(self, row: float) -> None:
        y = self.origin + row * self.height - HEADER
        if not self.height <= y <= self.room - self.height:
            self.scroll_to(self.top + y - self.room / 2)

    def _on_document_changed(self) -> None:
        if self._wanted != self._announced:
            self._announced = self._wanted
            self.changed.emit()

    @property
    def _wanted(self) -> tuple:
        return self._document.tree, self.style, self._document.collapsed

    def wheel(self, event: QWheelEvent) -> None:
        """Scroll, or with Ctrl zoom."""
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.zoom(wheel_factor(event), event.position().y())
        else:
            self.scroll_to(self.top - wheel_pixels(event)[1])


def wheel_factor(event: QWheelEvent) -> float:
    return float(1.3 ** ((event.angleDelta().y() or event.angleDelta().x()) / 120))


def wheel_pixels(event: QWheelEvent) -> tuple[float, float]:
    """How far a wheel or touchpad moves the content. Shift turns it sideways."""
    delta = event.angleDelta() / 2 if event.pixelDelta().isNull() else event.pixelDelta()
    if event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
        return delta.x() or delta.y(), 0
    return delta.x(), delta.y()


class RowScrollBar(QScrollBar):
    """Scrolls the rows, and marks where in the whole tree the painted tips are."""

    def __init__(self, document: Document, rows: Rows) -> None:
        super().__init__(Qt.Orientation.Vertical)
        self._document, self._rows = document, rows
        self.setSingleStep(int(READABLE))
        self.valueChanged.connect(rows.scroll_to)
        rows.changed.connect(self._refresh)
        document.changed.connect(self.update)

    def _refresh(self) -> None:
        rows = self._rows
        self.blockSignals(True)
        self.setMaximum(round(rows.overflow))
        self.setPageStep(round(rows.room))
        self.setValue(round(rows.top))
        self.blockSignals(False)
        self.setEnabled(self.maximum() > 0)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.maximum():
            return
        painting, leaves = self._document.dataset.colouring, self._rows.layout.leaves
        conditions, step = painting.branches[leaves], self.height() / len(leaves)
        with QPainter(self) as painter:
            for condition in np.unique(conditions[conditions > BACKGROUND]):
                tops = np.unique(np.floor(np.flatnonzero(conditions == condition) * step))
                boxes = np.tile([self.width() - 2, 0, 2, np.ceil(step)], (len(tops), 1))
                boxes[:, 1] = tops
                fill_boxes(painter, boxes, painting.conditions[condition].colour)
