"""Drawing from arrays. One Python call for each line would be a hundred times slower."""

from functools import lru_cache
from typing import Any

import numpy as np
import shiboken6
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QPainter, QPen, QPixmap
from PySide6.QtWidgets import QApplication

LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
CENTRE = Qt.AlignmentFlag.AlignCenter
INK_ON_FILL = "#14181f"  # Residues have the same light fills in both themes.


def font(size: float, bold: bool = False, italic: bool = False) -> QFont:
    result = QApplication.font()
    result.setPixelSize(max(1, round(size)))
    result.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    result.setItalic(italic)
    return result


def pen(colour: str | QColor, width: float = 1, dashed: bool = False) -> QPen:
    style = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
    return QPen(QColor(colour), width, style)


def draw_lines(painter: QPainter, lines: np.ndarray) -> None:
    """Rows of (x1, y1, x2, y2), which is how Qt lays out its own array of lines."""
    if len(lines):
        lines = np.ascontiguousarray(lines, np.float64)
        painter.drawLines(_as_array_of(QLineF, lines), len(lines))


def fill_boxes(painter: QPainter, boxes: np.ndarray, colour: str | QColor) -> None:
    """Rows of (left, top, width, height)."""
    if len(boxes):
        boxes = np.ascontiguousarray(boxes, np.float64)
        painter.save()
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(colour))
        painter.drawRects(_as_array_of(QRectF, boxes), len(boxes))
        painter.restore()


def draw_dots(
    painter: QPainter, x: np.ndarray, y: np.ndarray, colour: str | QColor, size: float
) -> None:
    """Round dots. Those that would cover each other are drawn once."""
    cells = np.round(2 * x / size) * 2**20 + np.round(2 * y / size)
    _, kept = np.unique(cells, return_index=True)
    if not len(kept):
        return
    ratio = painter.device().devicePixelRatioF()
    dot = _dot(QColor(colour).rgba(), size * ratio)
    # Qt's fragment: centre, source rectangle, scales, rotation and opacity.
    stamps = np.tile(
        [0, 0, 0, 0, dot.width(), dot.height(), 1 / ratio, 1 / ratio, 0, 1], (len(kept), 1)
    )
    stamps[:, 0], stamps[:, 1] = x[kept], y[kept]
    painter.drawPixmapFragments(_as_array_of(QPainter.PixmapFragment, stamps), len(stamps), dot)


@lru_cache(128)
def _dot(rgba: int, diameter: float) -> QPixmap:
    side = int(diameter) + 2
    dot = QPixmap(side, side)
    dot.fill(Qt.GlobalColor.transparent)
    with QPainter(dot) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor.fromRgba(rgba))
        painter.drawEllipse(QPointF(side / 2, side / 2), diameter / 2, diameter / 2)
    return dot


def _as_array_of(kind: type, rows: np.ndarray) -> Any:
    """A view for Qt of contiguous doubles, which the caller must keep alive."""
    return shiboken6.wrapInstance(rows.ctypes.data, kind)


def draw_text(
    painter: QPainter, x: float, y: float, text: str, align: Qt.AlignmentFlag = LEFT
) -> None:
    """One line, centred on `y`, that starts at `x`, ends at it or is centred on it."""
    metrics = painter.fontMetrics()
    if align != LEFT:
        x -= metrics.horizontalAdvance(text) * (1 if align == RIGHT else 0.5)
    painter.drawText(QPointF(x, y + metrics.capHeight() / 2), text)


def round_step(span: float, most: float) -> float:
    """The least of 1, 2, 5, 10, 20… that divides `span` into at most `most` parts."""
    least = span / max(most, 1)
    power = 10.0 ** np.floor(np.log10(least))
    return float(next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least))


def ticks(low: float, high: float, most: float, whole: bool = False) -> np.ndarray:
    step = max(round_step(high - low, most), 1 if whole else 0)
    return np.arange(np.ceil(low / step), np.floor(high / step + 1e-9) + 1) * step + 0.0
