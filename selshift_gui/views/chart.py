"""A small plot of bars, dots and marks, in the theme's colours."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from PySide6.QtCore import QLineF, QRectF
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from selshift.report.tracks import QQ
from selshift_gui.drawing import (
    CENTRE,
    RIGHT,
    draw_dots,
    draw_lines,
    draw_text,
    fill_boxes,
    font,
    pen,
    ticks,
)
from selshift_gui.style.theme import theme


@dataclass(frozen=True, eq=False)
class Series:
    """Values to draw. A named series is in the legend; with no colour it takes the accent."""

    kind: Literal["bars", "dots", "line", "dashes"]
    x: np.ndarray
    y: np.ndarray
    name: str = ""
    colour: str | None = None


class Chart(QWidget):
    def __init__(self, x_title: str, y_title: str, whole_x: bool = False) -> None:
        super().__init__()
        self._titles, self._whole_x = (x_title, y_title), whole_x
        self.series: Sequence[Series] = ()
        self.setMinimumHeight(210)
        self.setAccessibleName(f"{y_title} against {x_title}")

    def plot(self, *series: Series) -> None:
        self.series = [each for each in series if len(each.x)]
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.series:
            return
        colours = theme()
        area = QRectF(self.rect()).adjusted(38, 28, -14, -36)
        bars = [each.x for each in self.series if each.kind == "bars"]
        bar_width = float(np.diff(bars[0]).min()) if bars and len(bars[0]) > 1 else len(bars)
        every_x = np.concatenate([each.x for each in self.series])
        left, right = min(0, every_x.min()) - bar_width / 2, every_x.max() + bar_width / 2
        right += 0.02 * (right - left) or 1
        every_y = np.concatenate([each.y for each in self.series])
        bottom, top = 0.0, 1.05 * float(every_y.max()) or 1
        if every_y.min() < 0:  # Such as log-likelihoods, for which zero is far away.
            margin = max(0.05 * float(np.ptp(every_y)), 1)
            bottom, top = float(every_y.min()) - margin, float(every_y.max()) + margin
            area.setLeft(area.left() + 5 * len(f"{bottom:.0f}") - 10)

        def across(x: Any) -> Any:
            return area.left() + (x - left) / (right - left) * area.width()

        def up(y: Any) -> Any:
            return area.bottom() - (y - bottom) / (top - bottom) * area.height()

        with QPainter(self) as painter:
            painter.setFont(font(11))
            for value in ticks(bottom, top, area.height() / 30):
                painter.setPen(pen(colours.border if value == 0 else colours.hover))
                painter.drawLine(QLineF(area.left(), up(value), area.right(), up(value)))
                painter.setPen(pen(colours.muted))
                draw_text(painter, area.left() - 6, up(value), f"{value:.10g}", RIGHT)
            for value in ticks(left, right, area.width() / 50, self._whole_x):
                draw_text(painter, across(value), area.bottom() + 11, f"{value:g}", CENTRE)
            draw_text(painter, area.center().x(), area.bottom() + 27, self._titles[0], CENTRE)
            draw_text(painter, 0, 10, self._titles[1])

            legend = area.right()
            for each in self.series:
                x, y, colour = across(each.x), up(each.y), each.colour or colours.accent
                painter.setRenderHint(QPainter.RenderHint.Antialiasing, each.kind != "bars")
                if each.kind == "bars":
                    width = np.full(
                        len(x), max(1, 0.85 * bar_width / (right - left) * area.width())
                    )
                    fill_boxes(painter, np.c_[x - width / 2, y, width, area.bottom() - y], colour)
                elif each.kind == "dots":
                    draw_dots(painter, x, y, colour, 5)
                else:
                    dashed = each.kind == "dashes"
                    painter.setPen(pen(colour, 1 if dashed else 2, dashed))
                    draw_lines(painter, np.c_[x[:-1], y[:-1], x[1:], y[1:]])
                if each.name:
                    painter.setPen(pen(colours.muted))
                    draw_text(painter, legend, 10, each.name, RIGHT)
                    legend -= painter.fontMetrics().horizontalAdvance(each.name) + 22
                    draw_dots(painter, np.array([legend + 14]), np.array([10]), colour, 7)


def null_band(points: QQ) -> list[Series]:
    """The dashed lines between which a QQ plot's points stay if nothing has shifted."""
    # Evenly spaced ends leave room for the dashes.
    wanted = np.linspace(points.expected[-1], points.expected[0], 12)
    ends = np.unique(np.abs(points.expected - wanted[:, None]).argmin(axis=1))
    return [
        Series("dashes", points.expected[ends], edge[ends], colour=theme().faint)
        for edge in points.band.T
    ]
