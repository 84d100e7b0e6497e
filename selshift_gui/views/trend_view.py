"""A site's preferences against a continuous trait, above a row of tips for each amino acid."""

from typing import Any

import numpy as np
from PySide6.QtCore import QLineF, QRectF
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from selshift.analysis.evidence.trend import Trend
from selshift.report.residues import trend_colours
from selshift_gui.drawing import CENTRE, RIGHT, draw_lines, draw_text, font, pen
from selshift_gui.style.theme import theme
from selshift_gui.widgets import tooltip

_TITLE, _CURVES, _ROW, _AXIS = 22, 80, 13, 38
_ABOUT = "Curves are the preferences that Pelican fitted. Each tick is a tip with that amino acid."


class TrendView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.trend: Trend | None = None
        self.setAccessibleName("Preferences against the trait")
        self.setToolTip(tooltip(_ABOUT))
        self.hide()

    def show_trend(self, trend: Trend | None) -> None:
        self.trend = trend
        self.setVisible(bool(trend and trend.tips))
        if trend:
            self.setFixedHeight(_rows_top(trend) + _ROW * len(trend.tips) + _AXIS)
            self.setAccessibleDescription(" ".join(trend.sentences()))
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not (trend := self.trend):
            return
        area, colours = QRectF(30, _TITLE, self.width() - 56, _CURVES), theme()
        bottom = self.height() - _AXIS

        def across(values: Any) -> Any:
            return area.left() + (values - trend.grid[0]) / np.ptp(trend.grid) * area.width()

        with QPainter(self) as painter:
            painter.setFont(font(11))
            for value, text in trend.ticks(max(2, int(area.width() / 80))):
                painter.setPen(pen(colours.hover))
                painter.drawLine(QLineF(across(value), area.top(), across(value), bottom + 2))
                painter.setPen(pen(colours.muted))
                draw_text(painter, across(value), bottom + 11, text, CENTRE)
            painter.setPen(pen(colours.muted))
            draw_text(painter, area.center().x(), bottom + 27, trend.trait.title, CENTRE)
            draw_text(painter, 0, 7, "Preference" if trend.curves else "Tips with each amino acid")
            for share in (0, 0.5, 1) if trend.curves else ():
                y = area.bottom() - share * area.height()
                painter.setPen(pen(colours.hover if share else colours.border))
                painter.drawLine(QLineF(area.left(), y, area.right(), y))
                painter.setPen(pen(colours.muted))
                draw_text(painter, area.left() - 8, y, f"{share:g}", RIGHT)

            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(font(11, bold=True))
            for row, (letter, colour) in enumerate(trend_colours(trend.tips).items()):
                x, y = across(trend.tips[letter]), _rows_top(trend) + _ROW * (row + 0.5)
                painter.setPen(pen(colour, 1.2))
                draw_lines(painter, np.c_[x, np.full(len(x), y - 4), x, np.full(len(x), y + 4)])
                draw_text(painter, area.left() - 8, y, letter, RIGHT)
                if trend.curves:
                    heights = area.bottom() - trend.curves[letter] * area.height()
                    points = np.c_[across(trend.grid), heights]
                    painter.setPen(pen(colour, 2))
                    draw_lines(painter, np.c_[points[:-1], points[1:]])


def _rows_top(trend: Trend) -> int:
    return _TITLE + (_CURVES + 8) * bool(trend.curves)
