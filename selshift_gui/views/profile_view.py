"""A site's profiles: a logo for each condition, their difference, and the leading residues."""

from functools import cache

import numpy as np
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QPainter, QPainterPath, QPaintEvent, QTransform
from PySide6.QtWidgets import QSizePolicy, QWidget

from selshift.analysis.evidence.profiles import Profiles
from selshift.data.genetic_code import AMINO_ACIDS
from selshift.report.residues import logo, residue_colour
from selshift_gui.drawing import CENTRE, draw_text, font, pen
from selshift_gui.style.theme import theme
from selshift_gui.widgets import tooltip

_LOGO_HEIGHT, _CAPTION, _CELL, _LOGO_WIDTH = 72, 38, 80, 46
_LEAST_FOR_RANGES = 120
_MOST_RESIDUES, _LEAST_SHARE = 4, 0.05


class ProfileView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.profiles: Profiles | None = None
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Minimum)
        self.setAccessibleName("Amino-acid profiles")

    def show_profiles(self, profiles: Profiles) -> None:
        self.profiles = profiles
        lines = [
            f"{condition.name}: " + ", ".join(self._share(row, i) for i in _leading(shares[None]))
            for row, (condition, shares) in enumerate(
                zip(profiles.conditions, profiles.values, strict=True)
            )
        ]
        note = "Lines show 95% intervals." if profiles.intervals is not None else ""
        self.setToolTip(tooltip("\n".join([f"{profiles.source}. {note}", *lines])))
        self.setAccessibleDescription("\n".join(lines))
        self.updateGeometry()
        self.update()

    def hasHeightForWidth(self) -> bool:
        return True

    def heightForWidth(self, width: int) -> int:
        cells = self._cells(width)
        return int(cells[-1].bottom()) + _CAPTION if cells else 0

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.profiles or not self.profiles.conditions:
            return
        profiles, colours, cells = self.profiles, theme(), self._cells(self.width())
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            stacks = zip(profiles.conditions, profiles.values, profiles.entropies, strict=True)
            for cell, (condition, shares, entropy) in zip(cells, stacks, strict=False):
                _draw_logo(painter, cell, shares, cell.bottom(), cell.height())
                _draw_caption(
                    painter, cell, condition.name, f"{entropy:.2f} bits", condition.colour
                )
            later = zip(cells[len(profiles.values) :], profiles.differences, strict=True)
            for (cell, change), condition in zip(later, profiles.conditions[1:], strict=True):
                _draw_logo(painter, cell, change, cell.center().y(), cell.height() / 2)
                painter.setPen(pen(colours.faint))
                painter.drawLine(
                    QLineF(cell.left(), cell.center().y(), cell.right(), cell.center().y())
                )
                about = "gain / loss" if len(profiles.values) == 2 else condition.name
                _draw_caption(painter, cell, "Difference", about, colours.border)
            rest = QRectF(cells[-1].topRight(), self.rect().bottomRight().toPointF())
            if rest.width() >= _LEAST_FOR_RANGES:
                self._draw_ranges(painter, rest.adjusted(44, 0, -8, -_CAPTION + 1))

    def _share(self, row: int, residue: int) -> str:
        assert self.profiles
        text = f"{AMINO_ACIDS[residue]} {self.profiles.values[row, residue]:.0%}"
        if self.profiles.intervals is not None:
            text += " ({:.0%} to {:.0%})".format(*self.profiles.intervals[row, residue])
        return text

    def _cells(self, width: int) -> list[QRectF]:
        """Where the logos go, wrapping when there are many conditions."""
        count = 2 * len(self.profiles.conditions) - 1 if self.profiles else 0
        places = (divmod(index, max(1, width // _CELL)) for index in range(count))
        inset = (_CELL - _LOGO_WIDTH) / 2
        return [
            QRectF(x * _CELL + inset, y * (_LOGO_HEIGHT + _CAPTION), _LOGO_WIDTH, _LOGO_HEIGHT)
            for y, x in places
        ]

    def _draw_ranges(self, painter: QPainter, area: QRectF) -> None:
        """The leading residues' shares in each condition, with their intervals."""
        assert self.profiles
        profiles, colours, residues = self.profiles, theme(), _leading(self.profiles.values)
        painter.setFont(font(10))
        for share in 0, 0.5, 1:
            x = round(area.left() + share * area.width()) + 0.5
            painter.setPen(pen(colours.hover))
            painter.drawLine(QLineF(x, area.top(), x, area.bottom()))
            painter.setPen(pen(colours.muted))
            draw_text(painter, x, area.bottom() + 15, f"{share:g}", CENTRE)
        title = "Share" if profiles.intervals is None else "Share, with 95% interval"
        draw_text(painter, area.center().x(), area.bottom() + 30, title, CENTRE)
        band, count = area.height() / len(residues), len(profiles.conditions)
        step = min(9, band / (count + 0.7))
        painter.setFont(font(12, bold=True))
        for place, residue in enumerate(residues):
            middle = area.top() + (place + 0.5) * band
            painter.setPen(pen(colours.text))
            draw_text(painter, area.left() - 13, middle, AMINO_ACIDS[residue], CENTRE)
            for row, condition in enumerate(profiles.conditions):
                y = middle + (row - (count - 1) / 2) * step
                width = max(1, area.width() * profiles.values[row, residue])
                painter.fillRect(
                    QRectF(area.left(), y - step / 2, width, step - 0.5), condition.colour
                )
                if profiles.intervals is not None:
                    low, high = area.left() + area.width() * profiles.intervals[row, residue]
                    painter.setPen(pen(colours.text))
                    painter.drawLine(QLineF(low, y, high, y))


def _leading(profiles: np.ndarray) -> list[int]:
    highest = profiles.max(axis=0)
    order = np.argsort(-highest, kind="stable")[:_MOST_RESIDUES]
    return order[highest[order] >= min(_LEAST_SHARE, highest.max())].tolist()


def _draw_logo(
    painter: QPainter, cell: QRectF, heights: np.ndarray, baseline: float, unit: float
) -> None:
    for letter, bottom, height in logo(heights):
        width = cell.width() * (0.3 if letter == "I" else 1)
        top = baseline - (bottom + height) * unit
        place = QTransform.fromTranslate(cell.center().x() - width / 2, top + 0.4)
        shape = place.scale(width, max(height * unit - 0.8, 0.2)).map(_glyph(letter))
        painter.fillPath(shape, QColor(residue_colour(letter)))


def _draw_caption(painter: QPainter, cell: QRectF, title: str, detail: str, colour: str) -> None:
    painter.fillRect(QRectF(cell.left(), cell.bottom() + 3, cell.width(), 3), colour)
    for text, size, ink, drop in (title, 11, theme().text, 15), (detail, 10, theme().muted, 30):
        painter.setFont(font(size))
        painter.setPen(pen(ink))
        text = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, _CELL - 4)
        draw_text(painter, cell.center().x(), cell.bottom() + drop, text, CENTRE)


@cache
def _glyph(letter: str) -> QPainterPath:
    """The letter's outline, filling the unit square."""
    typeface, path = font(100), QPainterPath()
    typeface.setWeight(QFont.Weight.Bold)
    path.addText(0, 0, typeface, letter)
    box = path.boundingRect()
    scaled = QTransform.fromScale(1 / (box.width() or 1), 1 / (box.height() or 1))
    return scaled.map(path.translated(-box.topLeft()))
