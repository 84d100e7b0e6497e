"""Tanglegrams, Venn diagrams, UpSet plots and matrices, as shapes for screen and figure alike.

A unit is a pixel beside text of `TEXT_SIZE` pixels, and y runs downwards.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from selshift.analysis.rivals.comparison import ComparedTree
from selshift.data.notice import counted, listed
from selshift.data.painting import BACKGROUND, UNKNOWN
from selshift.data.tree import Tree
from selshift.phylogeny.clades import ABSENT, CladeMatch
from selshift.report.layout import lay_out
from selshift.report.robustness import Matrix
from selshift.report.text import is_species, one_line

TEXT_SIZE = 12
_LETTER = 7.1  # A generous mean width.
_ROW = 15
_MOST_NAMED_TIPS, _MOST_OVERLAPS = 500, 30
_VENN_COLOURS = ("#0072b2", "#e69f00", "#009e73")


class Palette(NamedTuple):
    ink: str
    faint: str
    rule: str
    hit: str


class Text(NamedTuple):
    x: float
    y: float
    text: str
    colour: str
    align: Literal["left", "center", "right"] = "left"
    style: Literal["plain", "bold", "italic", "upright"] = "plain"


@dataclass
class Sketch:
    """Drawn in the order of the fields. `upright` text is turned to run upwards from its point.

    Attributes:
        circles: The centre, radius and colour of translucent discs.
        boxes: Rows of (left, top, width, height), with their colour.
        lines: As (line, end, xy), with their colour and width.
        dots: Centres, with their colour and diameter.
        hints: Boxes, with what to say when the pointer is on them.
    """

    height: float
    circles: list[tuple[float, float, float, str]] = field(default_factory=list)
    boxes: list[tuple[ArrayLike, str]] = field(default_factory=list)
    lines: list[tuple[ArrayLike, str, float]] = field(default_factory=list)
    dots: list[tuple[ArrayLike, str, float]] = field(default_factory=list)
    texts: list[Text] = field(default_factory=list)
    hints: list[tuple[tuple[float, float, float, float], str]] = field(default_factory=list)


def untangled(own: Tree, rival: Tree) -> np.ndarray:
    """A rank for the rival's nodes: the mean row of their tips in the other tree."""
    rows = np.zeros(rival.num_nodes)
    rows[rival.tips] = CladeMatch(own, rival).rows
    return rival.sum_below(rows) / rival.clade_sizes


def tanglegram(own: ComparedTree, rival: ComparedTree, width: float, palette: Palette) -> Sketch:
    """The trees face each other. Dots mark clades that only one has, and figures give the CBL."""
    tree, count = rival.tree, own.tree.num_tips
    turned, sources = Tree.from_parents(
        tree.parents, tree.lengths, tree.labels, untangled(own.tree, tree)
    )
    match, named = CladeMatch(own.tree, turned), count <= _MOST_NAMED_TIPS
    pitch, top = _ROW * min(1, _MOST_NAMED_TIPS / count), 2.4 * _ROW
    letters = min(max(map(len, tree.tip_names)), int(0.21 * width / _LETTER)) * named
    names, figures = letters * _LETTER + 10, 52 * bool(named and rival.cbl)
    span = (0.86 * width - 2 * names - figures) / 2
    sketch = Sketch(top + count * pitch)
    sides = (
        (own, own.tree, own.painting.branches, match.in_new, 0, 1),
        (rival, turned, rival.painting.branches[sources], match.in_old, width, -1),
    )
    for compared, drawn, paint, twins, edge, sign in sides:
        layout, scale, offset = lay_out(drawn), (sign * span, pitch), (edge, top)
        align: Literal["left", "right"] = "left" if sign > 0 else "right"
        title = one_line(compared.name, int(0.45 * width / _LETTER))
        sketch.texts.append(Text(edge, _ROW / 2, title, palette.ink, align, "bold"))
        tips, ends = layout.points[drawn.tips], layout.place(1.0, np.arange(count))
        sketch.lines.append((np.stack([tips, ends], 1) * scale + offset, palette.rule, 0.6))
        lines, branches = layout.strokes
        for condition in np.unique(paint).tolist():
            known = compared.painting.conditions[condition].colour
            chosen = lines[paint[branches] == condition] * scale + offset
            colour = palette.rule if condition == UNKNOWN else known
            sketch.lines.append((chosen, colour, 2.2 if condition > BACKGROUND else 1.3))
        sketch.dots.append((layout.points[twins == ABSENT] * scale + offset, palette.hit, 7))
        for row, name in enumerate(drawn.tip_names * named):
            x, y = edge + sign * (span + 5), top + row * pitch
            style: Literal["plain", "italic"] = "italic" if is_species(name) else "plain"
            sketch.texts.append(Text(x, y, one_line(name, letters), palette.ink, align, style))

    links = np.empty((count, 2, 2))
    links[:, :, 0] = span + names + figures, width - span - names
    links[:, :, 1] = top + pitch * np.c_[match.rows, np.arange(count)]
    conflicting = rival.conflicts[match.rows] != 0
    sketch.lines.append((links[~conflicting], palette.faint, 0.7))
    sketch.lines.append((links[conflicting], palette.hit, 1.6))
    if figures:
        x = span + names + figures - 5
        sketch.texts.append(Text(x, top - _ROW, "CBL", palette.faint, "right"))
        for row in np.flatnonzero(rival.conflicts).tolist():
            text = f"{rival.conflicts[row]:+.4f}"[:7].replace("-", "−")
            sketch.texts.append(Text(x, top + row * pitch, text, palette.hit, "right"))
    return sketch


def overlap_plot(matrix: Matrix, names: Sequence[str], width: float, palette: Palette) -> Sketch:
    """A Venn diagram for up to three trees, and an UpSet plot for more."""
    return (_venn if len(names) <= 3 else _upset)(matrix, names, width, palette)


def _venn(matrix: Matrix, names: Sequence[str], width: float, palette: Palette) -> Sketch:
    count, radius = len(names), 56
    angles = np.radians({1: [0], 2: [180, 0], 3: [210, 330, 90]}[count])
    ways = np.c_[np.cos(angles), np.sin(angles)] * (count > 1)
    middle = np.array([radius + 38, radius + 2 + 17 * (count == 3)])
    sketch, found = Sketch(middle[1] + radius + 4 + 34 * (count == 3)), dict(matrix.overlaps)
    left = 2 * middle[0] + 14
    for index, (name, way, colour) in enumerate(zip(names, ways, _VENN_COLOURS, strict=False)):
        x, y = middle + 33 * way
        sketch.circles.append((x, y, radius, colour))
        y = sketch.height / 2 + 1.4 * _ROW * (index - (count - 1) / 2)
        sketch.dots.append(([(left, y)], colour, 10))
        text = one_line(f"{index + 1}  {name}", max(8, int((width - left - 12) / _LETTER)))
        sketch.texts.append(Text(left + 11, y, text, palette.ink))
    for region in list(np.ndindex(*[2] * count))[1:]:
        members = tuple(map(bool, region))
        sites = found.get(members, [])
        x, y = middle + ways[list(members)].sum(axis=0) * (58 if sum(members) == 1 else 37)
        colour = palette.ink if sites else palette.faint
        sketch.texts.append(Text(x, y, f"{len(sites):,}", colour, "center", "bold"))
        sketch.hints.append(((x - 14, y - 12, 28, 24), _sites_hint(sites)))
    return sketch


def _upset(matrix: Matrix, names: Sequence[str], width: float, palette: Palette) -> Sketch:
    left, step, bars = _name_room(names, width) + 34, 20, 64
    overlaps = matrix.overlaps
    shown = overlaps[: max(1, min(_MOST_OVERLAPS, int((width - left) / step)))]
    rows = _ROW + bars + 12 + _ROW * np.arange(len(names))
    sketch = Sketch(rows[-1] + _ROW * (1 + (len(shown) < len(overlaps))))
    _name_rows(sketch, names, rows, left - 34, palette)
    sketch.texts.append(Text(left - 8, _ROW + bars - 4, "Hits", palette.faint, "right"))
    for y, total in zip(rows.tolist(), matrix.hits.sum(axis=0).tolist(), strict=True):
        sketch.texts.append(Text(left - 8, y, f"{total:,}", palette.faint, "right"))
    for index, (members, sites) in enumerate(shown):
        x, tall = left + step * (index + 0.5), bars * len(sites) / len(shown[0][1])
        inside, dots = np.array(members), np.c_[np.full(len(rows), x), rows]
        colour = palette.hit if inside.all() else palette.ink
        sketch.boxes.append(([(x - 6, _ROW + bars - tall, 12, tall)], colour))
        sketch.texts.append(Text(x, _ROW + bars - tall - 8, f"{len(sites)}", colour, "center"))
        sketch.lines.append(([dots[inside][[0, -1]]], colour, 1.4))
        sketch.dots += [(dots[~inside], palette.rule, 7), (dots[inside], colour, 9)]
        sketch.hints.append(((x - step / 2, 0, step, rows[-1] + 8), _sites_hint(sites)))
    if rest := overlaps[len(shown) :]:
        text = f"{counted(sum(len(sites) for _, sites in rest), 'more site')} in smaller sets"
        sketch.texts.append(Text(width, rows[-1] + 1.3 * _ROW, text, palette.faint, "right"))
    return sketch


def hit_grid(
    matrix: Matrix, names: Sequence[str], labels: Sequence[str], width: float, palette: Palette
) -> Sketch:
    """A row for each tree, and a column for each site that there is room for."""
    left = _name_room(names, width) + 8
    count = min(len(labels), int((width - left) / _ROW))
    top = _LETTER * max(map(len, labels[:count]), default=0) + 18
    rows, xs = top + _ROW * np.arange(len(names)), left + _ROW * (np.arange(count) + 0.5)
    sketch = Sketch(rows[-1] + _ROW * (1 + (count < len(labels))))
    _name_rows(sketch, names, rows, left - 8, palette)
    for x, label, found_by in zip(xs.tolist(), labels, matrix.found_by, strict=False):
        colour = palette.hit if found_by == "all" else palette.ink
        sketch.texts.append(Text(x, top - 11, label, colour, style="upright"))
    for called, colour in (False, palette.rule), (True, palette.hit):
        site, tree = np.nonzero(matrix.hits[:count] == called)
        corners = np.c_[xs[site], rows[tree]] - _ROW / 2 + 1
        sketch.boxes.append((np.c_[corners, np.full(corners.shape, _ROW - 2)], colour))
    if rest := len(labels) - count:
        text = f"and {counted(rest, 'more site')}"
        sketch.texts.append(Text(width, rows[-1] + 1.3 * _ROW, text, palette.faint, "right"))
    return sketch


def _name_room(names: Sequence[str], width: float) -> float:
    return min(_LETTER * (max(map(len, names)) + 4), 0.42 * width)


def _name_rows(
    sketch: Sketch, names: Sequence[str], rows: np.ndarray, room: float, palette: Palette
) -> None:
    for number, (name, y) in enumerate(zip(names, rows.tolist(), strict=True), 1):
        text = one_line(f"{number}  {name}", round(room / _LETTER))
        sketch.texts.append(Text(0, y, text, palette.ink))


def _sites_hint(sites: list[int]) -> str:
    return f"{'Site' if len(sites) == 1 else 'Sites'} {listed(sites, 30)}" if sites else "No sites"
