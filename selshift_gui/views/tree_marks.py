"""What is written on and above the tree: substitutions, labels, the scale bar and the key."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QColor, QPainter

from selshift.analysis.evidence.history import History
from selshift.analysis.numbering import site_name
from selshift.data.genetic_code import AMINO_ACIDS
from selshift.report.residues import residue_fill
from selshift_gui.drawing import (
    CENTRE,
    INK_ON_FILL,
    RIGHT,
    draw_dots,
    draw_text,
    fill_boxes,
    font,
    pen,
)
from selshift_gui.style.theme import theme, translucent
from selshift_gui.views.rows import LEAST_FOR_TEXT
from selshift_gui.views.tree_scene import TreeScene

_MOST_LABELS, _MOST_LABELS_IN_OVERVIEW = 150, 30
_LABEL_SIZE = 31, 14
_LONGEST_KEY = 6
_RING_REACH = 6


def draw_duplications(painter: QPainter, scene: TreeScene, duplications: np.ndarray) -> None:
    """A square at each, and a ring on each branch after one."""
    if not len(duplications):
        return
    corners = scene.pixels(scene.layout.points[scene.in_view(duplications)]).round() - 4
    painter.save()
    painter.setClipRect(scene.area)
    scene.ring_marks(
        painter, scene.layout.midpoints[_after(scene, duplications)], theme().accent, 9
    )
    fill_boxes(painter, np.c_[corners, np.full(corners.shape, 8)], theme().accent)
    painter.restore()


def ring_at(scene: TreeScene, duplications: np.ndarray, position: QPointF) -> int | None:
    """The tie, or the branch after a duplication, whose ring is under the pointer."""
    ties = scene.in_view(np.fromiter(scene.document.ties, np.int64))
    nodes = np.r_[ties, _after(scene, duplications)]
    distances = np.hypot(*(scene.pixels(scene.layout.midpoints[nodes]) - position.toTuple()).T)
    return int(nodes[distances.argmin()]) if (distances <= _RING_REACH).any() else None


def _after(scene: TreeScene, duplications: np.ndarray) -> np.ndarray:
    return scene.in_view(np.flatnonzero(np.isin(scene.layout.tree.parents, duplications)))


def draw_substitutions(painter: QPainter, scene: TreeScene, history: History) -> None:
    """A label on each branch that changes. Where there is no room for one, a dot."""
    nodes, colours = scene.in_view(history.substitutions), theme()
    places = scene.pixels(scene.layout.midpoints[nodes])
    width, height = _LABEL_SIZE
    labelled: list[int] = []
    if len(nodes) <= (_MOST_LABELS if scene.pitch >= LEAST_FOR_TEXT else _MOST_LABELS_IN_OVERVIEW):
        for index, place in enumerate(places):
            if not (np.abs(places[labelled] - place) < (width, height - 1)).all(axis=1).any():
                labelled.append(index)
    painter.save()
    painter.setClipRect(scene.area)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setFont(font(10, bold=True))
    for node, (x, y) in zip(nodes[labelled], places[labelled], strict=True):
        x = min(max(x, width / 2 + 1), scene.area.right() - width / 2 - 1)
        painter.setPen(pen(colours.surface))
        painter.setBrush(QColor(residue_fill(history.letter(node))))
        painter.drawRoundedRect(QRectF(x - width / 2, y - height / 2, width, height), 4, 4)
        painter.setPen(pen(INK_ON_FILL))
        draw_text(painter, x, y, history.change(node), CENTRE)
    x, y = np.delete(places, labelled, axis=0).T
    residues = history.residues[np.delete(nodes, labelled)]
    draw_dots(painter, x, y, colours.muted, 7)
    for residue in np.unique(residues):
        mine = residues == residue
        draw_dots(painter, x[mine], y[mine], residue_fill(AMINO_ACIDS[residue]), 5.5)
    painter.restore()


def label_nodes(painter: QPainter, scene: TreeScene, text_of: Callable[[int], str]) -> None:
    """Small text beside the inner nodes, if there is room."""
    if scene.pitch < LEAST_FOR_TEXT:
        return
    nodes = scene.in_view(np.flatnonzero(~scene.layout.tree.is_tip))
    painter.save()
    painter.setClipRect(scene.area)
    painter.setFont(font(9))
    painter.setPen(pen(theme().text))
    backing = translucent(theme().surface, 0.85)  # Or a branch would strike the text through.
    for node, (x, y) in zip(nodes, scene.pixels(scene.layout.points[nodes]), strict=True):
        if text := text_of(node):
            width = painter.fontMetrics().horizontalAdvance(text)
            painter.fillRect(QRectF(x + 5, y - 4, width + 2, 8), backing)
            draw_text(painter, x + 6, y, text)
    painter.restore()


def draw_header(painter: QPainter, scene: TreeScene) -> None:
    """The scale bar, and the title of the site's residues."""
    colours, y = theme(), round(scene.area.top() / 2)
    painter.setFont(font(11))
    painter.setPen(pen(colours.muted))
    if bar := scene.layout.scale_bar(min(90, scene.area.width() / 3) / scene.scale[0]):
        left, right = 12, 12 + round(bar.width * scene.scale[0])
        painter.drawLine(QLineF(left, y, right, y))
        for x in left, right:
            painter.drawLine(QLineF(x, y - 3, x, y + 3))
        draw_text(painter, right + 7, y, f"{bar.length:g}")
    if not scene.document.site:
        return
    painter.setFont(font(11, bold=True))
    painter.setPen(pen(colours.accent))
    title = site_name(
        scene.document.dataset, scene.document.analysis.reference, scene.document.site
    )
    end = scene.site_left + scene.site_width - 4
    if scene.is_circular:
        end = scene.area.right() - 12
    draw_text(painter, end, y, title, RIGHT)
    if scene.pitch < LEAST_FOR_TEXT:
        _draw_key(painter, scene, end - painter.fontMetrics().horizontalAdvance(title) - 8, y)


def _draw_key(painter: QPainter, scene: TreeScene, right: float, y: float) -> None:
    """What the colours mean, where the tips are too close for letters."""
    _, letters = scene.site_cells(scene.layout.leaves)
    kinds, counts = np.unique(letters[~np.isin(letters, list(b"-X"))], return_counts=True)
    painter.setFont(font(10, bold=True))
    painter.setPen(pen(INK_ON_FILL))
    for place, letter in enumerate(map(chr, kinds[np.argsort(counts)][-_LONGEST_KEY:]), 1):
        painter.fillRect(QRectF(right - 16 * place, y - 7, 15, 15), residue_fill(letter))
        draw_text(painter, right - 16 * place + 7.5, y + 0.5, letter, CENTRE)
