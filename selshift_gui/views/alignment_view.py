"""The alignment, row by row beside the tree's tips. Only the cells in view are touched."""

import math
from functools import cache

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontDatabase,
    QFontMetricsF,
    QImage,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QScrollBar

from selshift.data.genetic_code import AMINO_ACIDS
from selshift.report.residues import residue_fill
from selshift_gui.document import Document
from selshift_gui.drawing import CENTRE, INK_ON_FILL, draw_text, font, pen, round_step
from selshift_gui.findings import Findings
from selshift_gui.style.theme import theme, translucent
from selshift_gui.views.rows import HEADER, LEAST_FOR_TEXT, Rows, wheel_pixels
from selshift_gui.views.tree_scene import text_size
from selshift_gui.widgets import Canvas

_GAP, _BLANK = ord("-"), ord(" ")
_OVERVIEW_WIDTH, _CELL_WIDTH, _CODON_WIDTH = 6, 14, 28


class AlignmentView(Canvas):
    """Residues that differ from their column's commonest are coloured, or all are."""

    moved = Signal()

    def __init__(self, document: Document, findings: Findings, rows: Rows) -> None:
        super().__init__()
        self._document, self._findings, self._rows = document, findings, rows
        self.shown = {"codons": False, "every_colour": False}
        self._commonest: dict[int, int] = {}
        self._counted = document.dataset.alignment
        self._measured_width = 0
        self.scroll_bar = QScrollBar(Qt.Orientation.Horizontal)
        self.scroll_bar.valueChanged.connect(self._on_scrolled)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setMinimumWidth(60)
        self.setAccessibleName("Alignment")
        rows.changed.connect(self._on_rows_changed)
        findings.results_changed.connect(self.update)
        document.site_changed.connect(self._on_site_changed)

    @property
    def cell_width(self) -> int:
        if self._rows.height < LEAST_FOR_TEXT:
            return _OVERVIEW_WIDTH
        return _CODON_WIDTH if self.shown["codons"] else _CELL_WIDTH

    @property
    def columns(self) -> range:
        """The columns in view, from 0."""
        first = self.scroll_bar.value()
        last = first + self.width() // self.cell_width
        return range(first, min(last + 1, self._document.dataset.alignment.num_sites))

    def left_of(self, column: int) -> int:
        return (column - self.scroll_bar.value()) * self.cell_width

    def show_marks(self, kind: str, shown: bool) -> None:
        self.shown[kind] = shown
        self._measure()

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, site = theme(), self._document.site
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), colours.surface)
            self._draw_ruler(painter)
            painter.setClipRect(0, HEADER, self.width(), self.height())
            self._draw_cells(painter)
            if site:
                rows = self._rows
                bottom = rows.origin + (rows.layout.num_rows - 0.5) * rows.height + 2
                box = QRectF(
                    self.left_of(site - 1), 0, self.cell_width, min(bottom, self.height() + 2)
                )
                painter.setPen(pen(colours.accent, 1 + (self.cell_width > _OVERVIEW_WIDTH)))
                painter.setBrush(translucent(colours.accent, 0.05))
                painter.drawRect(box)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._measure()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._document.select_site(self._column_at(event.position()) + 1)

    def wheelEvent(self, event: QWheelEvent) -> None:
        across, down = wheel_pixels(event)
        if abs(across) > abs(down):
            steps = np.sign(across) * max(1, round(abs(across) / self.cell_width))
            self.scroll_bar.setValue(self.scroll_bar.value() - int(steps))
        else:
            self._rows.wheel(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            self._rows.scroll_to(self._rows.top + (45 if event.key() == Qt.Key.Key_Down else -45))
        elif not step_site(self._document, event):
            super().keyPressEvent(event)

    def _column_at(self, position: QPointF) -> int:
        return self.scroll_bar.value() + int(position.x() // self.cell_width)

    def hint(self, position: QPointF) -> str:
        tree, alignment, layout = (
            self._document.tree,
            self._document.dataset.alignment,
            self._rows.layout,
        )
        row, column = self._rows.row_at(position.y()), self._column_at(position)
        if column not in self.columns:
            return ""
        text = self._findings.site_title(column + 1)
        if position.y() > HEADER and 0 <= row < layout.num_rows and tree.is_tip[layout.leaves[row]]:
            index = tree.tips_before[layout.leaves[row]]
            token = alignment.cells(index, column)
            text += f"\n{alignment.names[index]}: {chr(alignment.alphabet.letters[token])}"
            if alignment.is_codon:
                text += f" ({alignment.alphabet.spellings[token].tobytes().decode()})"
        return text

    def _on_rows_changed(self) -> None:
        if self.cell_width != self._measured_width:
            self._measure()
        self.update()

    def _measure(self) -> None:
        self._measured_width = self.cell_width
        whole = max(1, self.width() // self.cell_width)
        self.scroll_bar.setPageStep(whole)
        self.scroll_bar.setMaximum(max(0, self._document.dataset.alignment.num_sites - whole))
        self._on_site_changed()
        self.moved.emit()

    def _on_scrolled(self) -> None:
        self.update()
        self.moved.emit()

    def _on_site_changed(self) -> None:
        site, whole = self._document.site, self.scroll_bar.pageStep()
        if site and not 0 <= site - 1 - self.scroll_bar.value() < whole:
            self.scroll_bar.setValue(site - 1 - whole // 2)
        self.update()

    def _commonest_letters(self) -> np.ndarray:
        alignment = self._document.dataset.alignment
        if alignment is not self._counted:
            if set(alignment.names) != set(self._counted.names):
                self._commonest = {}
            self._counted = alignment
        columns = self.columns
        if new := [column for column in columns if column not in self._commonest]:
            counts = alignment.with_sites(new).residue_counts(
                np.zeros(alignment.num_sequences, np.intp), 1
            )
            letters = (ord(AMINO_ACIDS[index]) for index in counts[:, 0].argmax(axis=1))
            self._commonest.update(zip(new, letters, strict=True))
        return np.array([self._commonest[column] for column in columns])

    def _draw_cells(self, painter: QPainter) -> None:
        rows, columns, tree = self._rows, self.columns, self._document.tree
        alignment, visible = self._document.dataset.alignment, rows.visible
        lines = math.ceil(len(visible) * min(1, rows.height * self.devicePixelRatioF()))
        leaves = rows.layout.leaves[visible[np.arange(lines) * len(visible) // lines]]
        tokens = alignment.cells(tree.tips_before[leaves], slice(columns.start, columns.stop))
        letters = alignment.alphabet.letters[tokens]
        letters[~tree.is_tip[leaves]] = _BLANK
        coloured = (letters != _GAP) & (letters != _BLANK)
        usual = letters == self._commonest_letters()
        if not self.shown["every_colour"]:
            coloured &= ~usual & (letters != ord("X"))

        readable, top = (
            rows.height >= LEAST_FOR_TEXT,
            rows.origin + (visible[0] - 0.5) * rows.height,
        )
        plain = QColor(theme().surface).rgb()
        cells = np.where(coloured, _fills()[letters], np.uint32(plain))
        if not readable:  # Without letters, only a tint can tell residues from gaps.
            cells[usual & ~coloured] = QColor(theme().window).rgb()
        image = QImage(cells.data, len(columns), lines, QImage.Format.Format_RGB32)
        width, height = len(columns) * self.cell_width, len(visible) * rows.height
        painter.drawImage(QRectF(0, top, width, height), image)
        if not readable:
            return

        characters = letters[:, :, None]
        if self.shown["codons"]:
            characters = np.where(
                characters == _BLANK, _BLANK, alignment.alphabet.spellings[tokens]
            )
        self._draw_letters(painter, characters, ~coloured, top, theme().muted)
        self._draw_letters(painter, characters, coloured, top, INK_ON_FILL)

    def _draw_letters(
        self, painter: QPainter, characters: np.ndarray, which: np.ndarray, top: float, colour: str
    ) -> None:
        """One call draws a whole row, in a fixed-width font spaced out to the cells."""
        height, (_, _, per_cell) = self._rows.height, characters.shape
        typeface = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
        typeface.setPixelSize(round(text_size(height)))
        advance = QFontMetricsF(typeface).horizontalAdvance("M")
        typeface.setLetterSpacing(QFont.SpacingType.AbsoluteSpacing, self.cell_width - advance)
        painter.setFont(typeface)
        painter.setPen(pen(colour))
        characters = np.where(which[:, :, None], characters, _BLANK).astype(np.uint8)
        for row in np.flatnonzero(which.any(axis=1)):
            for place in range(per_cell):
                x = self.cell_width / 2 + (place - per_cell / 2) * advance
                text = characters[row, :, place].tobytes().decode()
                draw_text(painter, x, top + (row + 0.5) * height, text)

    def _draw_ruler(self, painter: QPainter) -> None:
        colours, site, hits = theme(), self._document.site, self._findings.hits
        reference = self._document.analysis.reference
        width, columns = self.cell_width, self.columns
        step = round_step(48 / width, 1)
        painter.setFont(font(11))
        for column in columns:
            x = (column - columns.start + 0.5) * width
            number = int(reference.positions[column]) if reference else column + 1
            if hits[column]:
                mark = QRectF(x - width / 2 + 1, HEADER - 4, width - 2, 3)
                painter.fillRect(mark, colours.accent)
            crowded = site and abs(site - 1 - column) * width < 32
            if column + 1 == site:
                painter.setFont(font(11, bold=True))
                painter.setPen(pen(colours.accent))
                draw_text(painter, x, HEADER / 2 - 1, str(number or "–"), CENTRE)
                painter.setFont(font(11))
            elif number and number % step == 0 and not crowded and 12 < x < self.width() - 12:
                painter.setPen(pen(colours.muted))
                draw_text(painter, x, HEADER / 2 - 1, str(number), CENTRE)
                painter.setPen(pen(colours.faint))
                painter.drawLine(QLineF(x, HEADER - 6, x, HEADER - 3))


def step_site(document: Document, event: QKeyEvent) -> bool:
    """Move the selection along the gene if the key is one that does so."""
    site, last = document.site or 0, document.dataset.alignment.num_sites
    keys = Qt.Key
    targets = {
        keys.Key_Left: site - 1,
        keys.Key_Right: site + 1,
        keys.Key_Home: 1,
        keys.Key_End: last,
    }
    for key, target in targets.items():
        if event.key() == key:
            document.select_site(target)
            return True
    return False


@cache
def _fills() -> np.ndarray:
    return np.array([QColor(residue_fill(chr(code))).rgb() for code in range(128)], np.uint32)
