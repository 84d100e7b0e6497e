"""Shows one of the engine's sketches, such as a tanglegram, at the widget's own width."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent

from selshift.report.sketches import TEXT_SIZE, Palette, Sketch
from selshift_gui.drawing import (
    CENTRE,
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
from selshift_gui.widgets import Canvas

Sketcher = Callable[[float, Palette], Sketch]
_ALIGNMENTS = {"left": LEFT, "center": CENTRE, "right": RIGHT}


class SketchView(Canvas):
    def __init__(self, name: str, sketcher: Sketcher) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.show_sketch(sketcher)

    def show_sketch(self, sketcher: Sketcher) -> None:
        self._sketcher = sketcher
        self._redraw()

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width():
            self._redraw()

    def hint(self, position: QPointF) -> str:
        return next(
            (text for box, text in self.sketch.hints if QRectF(*box).contains(position)), ""
        )

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self._redraw()

    def paintEvent(self, event: QPaintEvent) -> None:
        sketch, seen = self.sketch, event.rect().adjusted(0, -TEXT_SIZE, 0, TEXT_SIZE)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for x, y, radius, colour in sketch.circles:
                painter.setPen(pen(colour))
                painter.setBrush(translucent(colour, 0.2))
                painter.drawEllipse(QPointF(x, y), radius, radius)
            for boxes, colour in sketch.boxes:
                fill_boxes(painter, np.reshape(boxes, (-1, 4)), colour)
            for lines, colour, width in sketch.lines:
                ends = np.reshape(lines, (-1, 4))
                ys = ends[:, 1::2]
                painter.setPen(pen(colour, width))
                draw_lines(painter, ends[(ys.max(1) > seen.top()) & (ys.min(1) < seen.bottom())])
            for centres, colour, size in sketch.dots:
                xs, ys = np.reshape(centres, (-1, 2)).T
                draw_dots(painter, xs, ys, colour, size)
            for x, y, text, colour, align, style in sketch.texts:
                if seen.top() < y < seen.bottom():
                    painter.setFont(font(TEXT_SIZE, style == "bold", style == "italic"))
                    painter.setPen(pen(colour))
                    draw_text(painter, x, y, text, _ALIGNMENTS[align])

    def _redraw(self) -> None:
        colours = theme()
        palette = Palette(colours.text, colours.muted, colours.border, colours.accent)
        self.sketch = self._sketcher(self.width() - 1, palette)
        self.setFixedHeight(round(self.sketch.height))
        self.update()
