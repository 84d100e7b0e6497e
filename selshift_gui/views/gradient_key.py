"""The colours of a continuous trait, between its lowest and highest values."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QLinearGradient, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from selshift.data.gradient import SHADES, Gradient
from selshift_gui.widgets import label, row


class GradientKey(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.low, self.high = label(role="muted"), label(role="muted")
        self.setLayout(row(self.low, _Bar(), self.high, spacing=5))

    def show_gradient(self, gradient: Gradient | None) -> None:
        self.setVisible(gradient is not None)
        if gradient:
            for end, value in zip((self.low, self.high), gradient.ends, strict=True):
                end.setText(gradient.trait.text(value))


class _Bar(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setFixedSize(110, 8)

    def paintEvent(self, event: QPaintEvent) -> None:
        shades = QLinearGradient(0, 0, self.width(), 0)
        for index, shade in enumerate(SHADES):
            shades.setColorAt(index / (len(SHADES) - 1), QColor(shade))
        with QPainter(self) as painter:
            painter.fillRect(QRectF(self.rect()), shades)
