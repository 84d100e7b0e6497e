"""Each method's evidence along the whole gene, which doubles as a map of the alignment."""

import numpy as np
from PySide6.QtCore import QLineF, QPoint, QPointF, QRectF, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent

from selshift.data.notice import counted
from selshift.report.table import format_value
from selshift.report.tracks import Track
from selshift_gui.document import Document
from selshift_gui.drawing import CENTRE, RIGHT, draw_dots, draw_lines, draw_text, font, pen, ticks
from selshift_gui.findings import Findings
from selshift_gui.style.theme import theme, translucent
from selshift_gui.views.alignment_view import step_site
from selshift_gui.widgets import Canvas

_LEFT, _RIGHT, _AXIS, _TITLE = 40, 16, 20, 20
_FIRST_LANE, _FURTHER_LANE, _LEAST_LANE, _ALL_LANES = 84, 44, 30, 172
_REACH = 7
_LINEAR_UP_TO = 15  # Past this, one very strong site would flatten all the others.


class ScorePlot(Canvas):
    def __init__(self, document: Document, findings: Findings) -> None:
        super().__init__()
        self._document, self._findings = document, findings
        self._in_view = range(0)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName("Scores along the gene")
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        document.site_changed.connect(self.update)
        findings.table_ready.connect(self._refresh)
        self._drawn: tuple = ()
        self._refresh()

    def mark_columns(self, columns: range) -> None:
        """Shade the part of the gene that the alignment shows."""
        if columns != self._in_view:
            self._in_view = columns
            self.update()

    def position_of(self, method: str, site: int) -> QPoint:
        lane = self._lanes[method]
        heights = self._heights(self._findings.tracks[method], lane)
        return QPointF(self._across[site - 1], heights[site - 1]).toPoint()

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, across, site = theme(), self._across, self._document.site
        bottom, half = self.height() - _AXIS, (self.width() - _LEFT - _RIGHT) / len(across) / 2
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), colours.surface)
            if self._in_view and len(self._in_view) < len(across):
                left, right = across[self._in_view[0]] - half, across[self._in_view[-1]] + half
                painter.fillRect(QRectF(left, 0, right - left, bottom), colours.window)
            if site:
                painter.setPen(pen(translucent(colours.accent, 0.45)))
                painter.drawLine(QLineF(across[site - 1], 0, across[site - 1], bottom))
            for method, lane in self._lanes.items():
                self._draw_lane(painter, method, lane)
            self._draw_axis(painter, bottom)

    def hint(self, position: QPointF) -> str:
        site = self._site_at(position)
        lines = [
            f"{track.title}: {format_value(track.scores[site - 1])} ({track.axis})"
            for track in self._findings.tracks.values()
        ]
        return "\n".join([self._findings.site_title(site), *lines])

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._document.select_site(self._site_at(event.position()))

    mouseMoveEvent = mousePressEvent

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not step_site(self._document, event):
            super().keyPressEvent(event)

    def _refresh(self) -> None:
        if self._drawn == (drawn := (self._findings.tracks, self._findings.stale)):
            return
        self._drawn, lanes = drawn, len(self._findings.tracks)
        height = min(
            _FIRST_LANE + _FURTHER_LANE * (lanes - 1), max(_ALL_LANES, _LEAST_LANE * lanes)
        )
        self.setFixedHeight(_AXIS + height if lanes else 0)
        self.setEnabled(lanes > 0)
        self.update()

    @property
    def _across(self) -> np.ndarray:
        sites = len(self._findings.hits)
        return _LEFT + (np.arange(sites) + 0.5) / sites * (self.width() - _LEFT - _RIGHT)

    @property
    def _lanes(self) -> dict[str, QRectF]:
        height = (self.height() - _AXIS) / max(1, len(self._findings.tracks))
        width, title = self.width() - _LEFT - _RIGHT, min(_TITLE, height // 2)
        return {
            method: QRectF(_LEFT, round(index * height) + title, width, round(height) - title)
            for index, method in enumerate(self._findings.tracks)
        }

    @staticmethod
    def _highest(track: Track) -> float:
        return float(np.max(track.scores, where=np.isfinite(track.scores), initial=1))

    def _heights(self, track: Track, lane: QRectF, scores: np.ndarray | None = None) -> np.ndarray:
        """Evidence against a shift is drawn as none."""
        highest = self._highest(track)
        shares = np.clip((track.scores if scores is None else scores) / highest, 0, 1)
        return lane.bottom() - shares ** (0.5 if highest > _LINEAR_UP_TO else 1) * lane.height()

    def _site_at(self, position: QPointF) -> int:
        """The site of the nearest dot, or else the one under the pointer."""
        offsets = np.abs(self._across - position.x())
        for method, lane in self._lanes.items():
            if lane.top() - _TITLE <= position.y() <= lane.bottom():
                track = self._findings.tracks[method]
                rises = self._heights(track, lane) - position.y()
                distances = np.nan_to_num(np.hypot(offsets, rises), nan=np.inf)
                if distances.min() <= _REACH:
                    return int(distances.argmin()) + 1
        return int(offsets.argmin()) + 1

    def _draw_lane(self, painter: QPainter, method: str, lane: QRectF) -> None:
        colours, track, site = theme(), self._findings.tracks[method], self._document.site
        stale = method in self._findings.stale
        x, y, highest = self._across, self._heights(track, lane), self._highest(track)
        painter.setFont(font(10))
        roomy = lane.height() >= 1.5 * _TITLE
        marked = ticks(0, highest, max(2.6, lane.height() / 20))[1:]
        if highest > _LINEAR_UP_TO:
            marked = marked[0] / np.array([10, 1])
        painter.setPen(pen(colours.muted))
        for value, height in zip(marked, self._heights(track, lane, marked), strict=True):
            if roomy:
                draw_text(
                    painter, lane.left() - 8, max(height, lane.top() + 4), f"{value:g}", RIGHT
                )
        painter.setPen(pen(colours.border))
        painter.drawLine(QLineF(lane.bottomLeft(), lane.bottomRight()))
        if track.threshold is not None:
            height = round(self._heights(track, lane, np.array([track.threshold]))[0])
            painter.setPen(pen(translucent(colours.faint, 0.7), dashed=True))
            painter.drawLine(QLineF(lane.left(), height, lane.right(), height))

        rest, strong = ~np.isnan(y) & ~track.hits, colours.muted if stale else colours.accent
        draw_dots(painter, x[rest], y[rest], colours.faint, 3)
        painter.setPen(pen(translucent(strong, 0.45)))
        draw_lines(painter, np.c_[x, y, x, np.full(len(x), lane.bottom())][track.hits])
        draw_dots(painter, x[track.hits], y[track.hits], strong, 5.5)
        if site and not np.isnan(y[site - 1]):
            centre = strong if track.hits[site - 1] else colours.faint
            for colour, size in (colours.text, 11), (colours.surface, 8), (centre, 5.5):
                draw_dots(painter, x[[site - 1]], y[[site - 1]], colour, size)

        painter.setFont(font(11, bold=True))
        painter.setPen(pen(colours.text))
        draw_text(painter, 12, lane.top() - 7 - 3 * roomy, track.title)
        left = 20 + painter.fontMetrics().horizontalAdvance(track.title)
        painter.setFont(font(11))
        painter.setPen(pen(colours.warning if stale else colours.muted))
        axis = track.axis + ", on a square-root scale" * (highest > _LINEAR_UP_TO)
        about = f"{axis} · {counted(int(track.hits.sum()), 'hit')}" + " · out of date" * stale
        draw_text(painter, left, lane.top() - 7 - 3 * roomy, about)

    def _draw_axis(self, painter: QPainter, bottom: float) -> None:
        colours, across, reference = theme(), self._across, self._document.analysis.reference
        painter.setPen(pen(colours.border))
        painter.drawLine(QLineF(_LEFT, bottom, self.width() - _RIGHT, bottom))
        painter.drawLine(QLineF(0, self.height() - 1, self.width(), self.height() - 1))
        numbers = reference.positions if reference else np.arange(len(across)) + 1
        numbered = numbers[numbers > 0]
        painter.setFont(font(10))
        painter.setPen(pen(colours.muted))
        draw_text(painter, 12, bottom + 9, "Ref." if reference else "Site")
        if len(numbered) > 1:
            marked = ticks(numbered.min(), numbered.max(), self.width() / 70, whole=True)
            for index in np.flatnonzero(np.isin(numbers, marked) & (across > _LEFT + 8)):
                draw_text(painter, across[index], bottom + 9, str(numbers[index]), CENTRE)
        if true_shifts := self._document.dataset.true_shifts:
            x = across[np.array(true_shifts) - 1]
            painter.setPen(pen(colours.warning, 2))
            draw_lines(
                painter, np.c_[x, np.full(len(x), bottom + 1), x, np.full(len(x), bottom + 2)]
            )
            painter.setPen(pen(colours.warning))
            if self._findings.tracks:
                draw_text(painter, self.width() - _RIGHT, 10, "▪ simulated shifts", RIGHT)
