"""Every site's evidence, with the genes laid end to end."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QEvent, QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QPixmap

from selshift.report.table import format_value
from selshift.scan.overview import Overview
from selshift_gui.drawing import CENTRE, RIGHT, draw_dots, draw_text, font, pen, ticks
from selshift_gui.style.theme import theme, translucent
from selshift_gui.widgets import Canvas

_REACH = 8


class Manhattan(Canvas):
    """Its signals carry a gene's row, and a site."""

    picked = Signal(int, int)
    activated = Signal(int, int)

    def __init__(self, names: Sequence[str]) -> None:
        super().__init__()
        self._names = names
        self.overview: Overview | None = None
        self._marked: int | None = None
        self._picture, self._drawn = QPixmap(), tuple[object, ...]()
        self.setMinimumSize(320, 210)
        self.setAccessibleName("Manhattan plot")
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def plot(self, overview: Overview | None) -> None:
        self.overview = overview
        self.update()

    def mark(self, gene: int) -> None:
        self._marked = gene
        self.update()

    def positions(self) -> tuple[np.ndarray, np.ndarray]:
        assert self.overview
        return self._across(self.overview.places + 0.5), self._up(self.overview.heights)

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.overview:
            return
        state = (self.overview, self.size(), self.devicePixelRatioF(), theme())
        if self._drawn != state:
            self._drawn, self._picture = state, self._draw(self.overview)
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._picture)
            if self._marked is not None:
                left, right = self._across(self.overview.starts[self._marked :][:2])
                box = QRectF(left - 1, self._area.top(), right - left + 2, self._area.height())
                painter.fillRect(box, translucent(theme().accent, 0.2 if right > left else 0))

    def hint(self, position: QPointF) -> str:
        if not self.overview or (point := self._point_at(position)) is None:
            return ""
        gene, site = self.overview.locate(self.overview.places[point])
        height = format_value(self.overview.heights[point])
        return f"{self._names[gene]}, site {site:,}\n{self.overview.axis}: {height}"

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.overview and (point := self._point_at(event.position())) is not None:
            twice = event.type() == QEvent.Type.MouseButtonDblClick
            signal = self.activated if twice else self.picked
            signal.emit(*self.overview.locate(self.overview.places[point]))

    mouseDoubleClickEvent = mousePressEvent

    @property
    def _area(self) -> QRectF:
        return QRectF(self.rect()).adjusted(38, 28, -32, -36)

    @property
    def _top(self) -> float:
        assert self.overview
        return 1.05 * float(self.overview.heights.max(initial=0)) or 1

    def _across(self, places: np.ndarray) -> np.ndarray:
        assert self.overview
        return self._area.left() + places / max(self.overview.starts[-1], 1) * self._area.width()

    def _up(self, heights: np.ndarray) -> np.ndarray:
        return self._area.bottom() - np.maximum(heights, 0) / self._top * self._area.height()

    def _point_at(self, position: QPointF) -> int | None:
        x, y = self.positions()
        distances = np.hypot(x - position.x(), y - position.y())
        return int(distances.argmin()) if distances.min(initial=np.inf) <= _REACH else None

    def _draw(self, overview: Overview) -> QPixmap:
        colours, area, ratio = theme(), self._area, self.devicePixelRatioF()
        picture = QPixmap(self.size() * ratio)
        picture.setDevicePixelRatio(ratio)
        picture.fill(colours.surface)
        with QPainter(picture) as painter:
            painter.setFont(font(11))
            levels = ticks(0, self._top, area.height() / 30)
            for level, y in zip(levels, self._up(levels), strict=True):
                painter.setPen(pen(colours.hover if level else colours.border))
                painter.drawLine(QLineF(area.left(), y, area.right(), y))
                painter.setPen(pen(colours.muted))
                draw_text(painter, area.left() - 6, y, f"{level:g}", RIGHT)
            places = ticks(0, max(overview.starts[-1], 1), area.width() / 90, whole=True)
            for place, x in zip(places, self._across(places), strict=True):
                draw_text(painter, x, area.bottom() + 11, f"{place:,.0f}", CENTRE)
            title = "Sites, with the genes in order of name"
            draw_text(painter, area.center().x(), area.bottom() + 27, title, CENTRE)
            draw_text(painter, 0, 10, overview.axis)
            x, y = self.positions()
            draw_dots(painter, x[~overview.hits], y[~overview.hits], colours.faint, 4)
            draw_dots(painter, x[overview.hits], y[overview.hits], colours.accent, 5.5)
        return picture
