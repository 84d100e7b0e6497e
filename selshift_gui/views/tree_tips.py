"""What stands beside the tips: their names, their conditions and the selected site's residues."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter

from selshift.data.painting import BACKGROUND, UNKNOWN
from selshift.report.residues import residue_fill
from selshift.report.text import is_species
from selshift_gui.drawing import (
    CENTRE,
    INK_ON_FILL,
    LEFT,
    RIGHT,
    draw_dots,
    draw_lines,
    draw_text,
    font,
    pen,
)
from selshift_gui.style.theme import theme, translucent
from selshift_gui.views.rows import LEAST_FOR_TEXT
from selshift_gui.views.tree_scene import TreeScene, leaf_name, text_size

_LONGEST_RING_CELL = 22


def draw_tips(painter: QPainter, scene: TreeScene) -> None:
    painter.save()
    painter.setClipRect(scene.with_tips)
    (_draw_ring if scene.is_circular else _draw_rows)(painter, scene)
    painter.restore()


def _draw_rows(painter: QPainter, scene: TreeScene) -> None:
    layout, colours, (rows, y) = scene.layout, theme(), scene.rows
    leaves, left = layout.leaves[rows], scene.area.right()
    conditions = scene.document.dataset.colouring.branches[leaves]
    readable = scene.pitch >= LEAST_FOR_TEXT
    for condition in np.unique(conditions[conditions > BACKGROUND]):
        colour = scene.colour(condition)
        scene.tint(painter, conditions == condition, translucent(colour, 0.12))
        scene.bands(painter, conditions == condition, left, 3 if readable else 8, colour)
    chosen = np.isin(leaves, layout.shown_as[scene.document.chosen])
    scene.tint(painter, chosen, translucent(colours.accent, 0.25 if readable else 1))
    if scene.document.site:
        _draw_site_column(painter, scene, leaves, y)
    if not readable:
        return

    ends = np.clip(layout.reaches[rows] * scene.scale[0] + scene.offset[0] + 4, 0, left - 2)
    painter.setPen(pen(colours.hover))
    draw_lines(painter, np.c_[ends, np.round(y), np.full(len(y), left - 2), np.round(y)])
    for node, condition, height in zip(leaves, conditions, y, strict=True):
        _draw_name(painter, scene, node, condition, left + 8, height)


def _draw_ring(painter: QPainter, scene: TreeScene) -> None:
    layout, colours, radius = scene.layout, theme(), scene.scale[0]
    rows = np.arange(layout.num_rows, dtype=float)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)

    def ring(distance: float) -> np.ndarray:
        return scene.pixels(layout.place(1 + distance / radius, rows))

    conditions = scene.document.dataset.colouring.branches[layout.leaves]
    arcs = np.hstack(
        [scene.pixels(layout.place(1 + 3 / radius, rows + end)) for end in (-0.5, 0.5)]
    )
    for condition in np.unique(conditions[conditions > BACKGROUND]):
        painter.setPen(pen(scene.colour(condition), 2.5))
        draw_lines(painter, arcs[conditions == condition])

    centres = ring(5 + scene.site_width / 2)
    size = float(np.clip(scene.pitch - 1, 4, _LONGEST_RING_CELL - 4))
    readable = scene.pitch >= LEAST_FOR_TEXT
    letters = np.full(layout.num_rows, ord("-"))
    if scene.document.site:
        _, letters = scene.site_cells(layout.leaves)
        for letter in np.unique(letters[letters != ord("-")]):
            draw_dots(
                painter,
                centres[letters == letter, 0],
                centres[letters == letter, 1],
                residue_fill(chr(letter)),
                size,
            )
    chosen = np.isin(layout.leaves, layout.shown_as[scene.document.chosen])
    x, y = ring(2)[chosen].T
    draw_dots(painter, x, y, colours.accent, 6)
    if not readable:
        return

    starts = ring(scene.site_width + 7)
    seen = np.flatnonzero(scene.inside(starts) | scene.inside(ring(scene.names_width)))
    tips = scene.pixels(layout.place(layout.reaches, rows))
    painter.setPen(pen(colours.hover))
    draw_lines(painter, np.hstack([tips, ring(2)])[seen])
    painter.setFont(font(min(size - 2, 11), bold=True))
    painter.setPen(pen(INK_ON_FILL))
    for row in seen[letters[seen] != ord("-")]:
        draw_text(painter, centres[row, 0], centres[row, 1], chr(letters[row]), CENTRE)
    for row, angle in zip(seen, np.degrees(layout.angles(rows[seen])), strict=True):
        node, flipped = layout.leaves[row], 90 < angle < 270
        painter.save()
        painter.translate(*starts[row])
        painter.rotate(angle + 180 * flipped)
        _draw_name(painter, scene, node, conditions[row], 0, 0, RIGHT if flipped else LEFT)
        painter.restore()


def _draw_name(
    painter: QPainter,
    scene: TreeScene,
    node: int,
    condition: int,
    x: float,
    y: float,
    align: Qt.AlignmentFlag = LEFT,
) -> None:
    name, room = leaf_name(scene.layout, node), int(scene.names_width - 12)
    painter.setFont(font(text_size(scene.pitch), italic=is_species(name)))
    painter.setPen(pen(theme().faint if condition == UNKNOWN else theme().text))
    name = painter.fontMetrics().elidedText(name, Qt.TextElideMode.ElideMiddle, room)
    draw_text(painter, x, y, name, align)


def _draw_site_column(
    painter: QPainter, scene: TreeScene, leaves: np.ndarray, y: np.ndarray
) -> None:
    alphabet, left = scene.document.dataset.alignment.alphabet, scene.site_left
    tokens, letters = scene.site_cells(leaves)
    present = letters != ord("-")
    # Rare residues go on top, where rows are thinner than a pixel.
    kinds, counts = np.unique(letters[present], return_counts=True)
    for letter in kinds[np.argsort(-counts)]:
        scene.bands(painter, letters == letter, left, 22, residue_fill(chr(letter)))
    if scene.pitch < LEAST_FOR_TEXT:
        return
    painter.setFont(font(text_size(scene.pitch), bold=True))
    painter.setPen(pen(INK_ON_FILL))
    for letter, height in zip(letters[present], y[present], strict=True):
        draw_text(painter, left + 11, height, chr(letter), CENTRE)
    if alphabet.kind == "codon":
        painter.setFont(font(text_size(scene.pitch) - 2))
        painter.setPen(pen(theme().muted))
        for token, height in zip(tokens[present], y[present], strict=True):
            draw_text(painter, left + 26, height, alphabet.spellings[token].tobytes().decode())
