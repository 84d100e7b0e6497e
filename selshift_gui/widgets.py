"""Small parts that views and dialogs share. Text given to them is never read as markup."""

import html
from collections.abc import Callable

from PySide6.QtCore import QEvent, QPointF, QSize, Qt
from PySide6.QtGui import QAction, QHelpEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QToolButton,
    QToolTip,
    QVBoxLayout,
    QWidget,
)

from selshift_gui.style.icons import icon

STRETCH = None
Part = QWidget | QLayout | None
Margins = int | tuple[int, int, int, int]


def tooltip(text: str) -> str:
    """Qt guesses whether a tooltip is markup, so make it markup that shows `text` as it is."""
    return f'<div style="white-space: pre-wrap">{html.escape(text)}</div>' if text else ""


def literal(text: str) -> str:
    """Text for a menu or button, where a single ampersand would mark a shortcut."""
    return text.replace("&", "&&")


def label(text: str = "", role: str = "") -> QLabel:
    """One line. The roles are display, title, heading, muted and warning."""
    result = QLabel()
    result.setTextFormat(Qt.TextFormat.PlainText)
    result.setText(text)
    result.setProperty("role", role)
    return result


def paragraph(text: str = "", role: str = "") -> QLabel:
    """Text that wraps, and can be selected and copied."""
    result = label(text, role)
    result.setWordWrap(True)
    result.setMinimumWidth(60)  # A long name must not widen the window.
    result.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    return result


def button(text: str, clicked: Callable[[], object], role: str = "") -> QPushButton:
    """The roles are primary and link."""
    result = QPushButton(text)
    result.setProperty("role", role)
    result.setAutoDefault(False)
    result.clicked.connect(lambda: clicked())
    if role == "link":
        result.setCursor(Qt.CursorShape.PointingHandCursor)
    return result


def tool_button(action: QAction, with_text: bool = False) -> QToolButton:
    result = QToolButton()
    result.setDefaultAction(action)
    result.setIconSize(QSize(18, 18))
    if with_text:
        result.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    return result


def search_field(placeholder: str, explanation: str) -> QLineEdit:
    field = QLineEdit(placeholderText=placeholder, clearButtonEnabled=True)
    field.setAccessibleName(placeholder)
    field.setToolTip(tooltip(explanation))
    field.addAction(icon("search", "muted"), QLineEdit.ActionPosition.LeadingPosition)
    return field


def row(*parts: Part, spacing: int = 8, margins: Margins = 0) -> QBoxLayout:
    return _filled(QHBoxLayout(), parts, spacing, margins)


def column(*parts: Part, spacing: int = 8, margins: Margins = 0) -> QBoxLayout:
    return _filled(QVBoxLayout(), parts, spacing, margins)


def _filled(box: QBoxLayout, parts: tuple[Part, ...], spacing: int, margins: Margins) -> QBoxLayout:
    box.setSpacing(spacing)
    box.setContentsMargins(*(margins if isinstance(margins, tuple) else (margins,) * 4))
    for part in parts:
        if part is STRETCH:
            box.addStretch(1)
        elif isinstance(part, QLayout):
            box.addLayout(part)
        else:
            box.addWidget(part)
    return box


def frame(layout: QLayout, role: str = "") -> QFrame:
    """The roles are surface, bar, card, drop, info and caution."""
    result = QFrame()
    result.setProperty("role", role)
    result.setLayout(layout)
    return result


def scrolling(content: QWidget | None = None) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    if content:
        area.setWidget(content)
    return area


class Line(QLabel):
    """One line that is cut short where there is no room, with the whole text in its tooltip."""

    def __init__(self, role: str = "") -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self.setMinimumWidth(1)

    def setText(self, text: str) -> None:
        super().setText(text)
        self.setToolTip(tooltip(text))

    def paintEvent(self, event: QPaintEvent) -> None:
        area = self.contentsRect()
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, area.width())
        with QPainter(self) as painter:
            painter.drawText(area, self.alignment(), text)


class Callout(QFrame):
    """A tinted remark with an icon, and perhaps buttons. It hides when it has nothing to say."""

    def __init__(self, text: str = "", *buttons: QWidget, warning: bool = True) -> None:
        super().__init__()
        self.setProperty("role", "caution" if warning else "info")
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self._text = paragraph(text)
        sign = Sign("warning", "warning") if warning else Sign("info", "accent")
        layout = row(sign, self._text, *buttons, margins=(9, 6, 10, 6))
        layout.setStretch(1, 1)
        self.setLayout(layout)
        if not text:
            self.hide()

    def text(self) -> str:
        return self._text.text()

    def say(self, text: str) -> None:
        self._text.setText(text)
        self.setVisible(bool(text))


class Sign(QWidget):
    """An icon beside text."""

    def __init__(self, name: str, colour: str) -> None:
        super().__init__()
        self._icon = icon(name, colour)
        self.setFixedSize(16, 16)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self._icon.paint(painter, self.rect())


class Canvas(QWidget):
    """A drawn view, whose tooltip depends on what is under the pointer."""

    def hint(self, position: QPointF) -> str:
        raise NotImplementedError

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            QToolTip.showText(event.globalPos(), tooltip(self.hint(QPointF(event.pos()))), self)
            return True
        return super().event(event)
