"""The figure of a comparison of trees: sites by trees, their overlap, and a tanglegram."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Circle

from selshift.analysis.analysis import Analysis
from selshift.analysis.numbering import site_name
from selshift.detectors.registry import DETECTORS
from selshift.report import sketches
from selshift.report.figure.style import FAINT, INK, RULE, TEXT_SIZE, Canvas
from selshift.report.robustness import comparison_of, site_matrix
from selshift.report.tracks import HIT_COLOUR

_WIDTH, _MARGIN = 510, 8
_SCALE = TEXT_SIZE / sketches.TEXT_SIZE
_PALETTE = sketches.Palette(INK, FAINT, RULE, HIT_COLOUR)
_STYLES: dict[str, dict[str, Any]] = {
    "plain": {},
    "bold": {"weight": "bold"},
    "italic": {"style": "italic"},
    "upright": {"rotation": 90},
}


def robustness_figure(analysis: Analysis, method: str | None) -> Figure:
    """The tanglegram is with the rival of most conflict."""
    comparison = comparison_of(analysis)
    matrix = site_matrix(analysis, method)
    (own, *rivals), title = comparison.trees, DETECTORS[matrix.method].title
    names, width = [each.name for each in comparison.trees], (_WIDTH - 2 * _MARGIN) / _SCALE
    labels = [site_name(analysis.dataset, analysis.reference, s) for s in matrix.sites.tolist()]
    grid = sketches.hit_grid(matrix, names, labels, width, _PALETTE)
    panels = {f"Sites that {title} calls under each tree": grid}
    if matrix.hits.any():
        panels["Hits that the trees share"] = sketches.overlap_plot(matrix, names, width, _PALETTE)
    if rivals:
        rival = max(rivals, key=lambda each: (each.cbl, each.distance))
        heading = "The rival of most conflict; dots mark clades that only one tree has"
        panels[heading] = sketches.tanglegram(own, rival, width, _PALETTE)
    canvas, top = Canvas(_WIDTH), float(_MARGIN)
    for letter, (heading, sketch) in zip("abc", panels.items(), strict=False):
        canvas.text(_MARGIN, top + 4, f"{letter}   {heading}", 8, weight="bold")
        _draw(canvas, sketch, np.array([_MARGIN, top + 16]))
        top += sketch.height * _SCALE + 28
    return canvas.finish(top - 8)


def _draw(canvas: Canvas, sketch: sketches.Sketch, corner: np.ndarray) -> None:
    def placed(points: Any) -> np.ndarray:
        return np.asarray(points, float) * _SCALE + corner

    for x, y, radius, colour in sketch.circles:
        disc = Circle(tuple(placed([x, y])), radius * _SCALE, color=colour, alpha=0.25, lw=0.5)
        canvas.figure.add_artist(disc).set_transform(canvas.axes.transData)
    for boxes, colour in sketch.boxes:
        if len(rows := np.reshape(boxes, (-1, 1, 4))):
            square = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
            canvas.shapes(placed(rows[..., :2] + rows[..., 2:] * square), colour)
    for lines, colour, width in sketch.lines:
        if np.size(lines):
            canvas.lines(placed(lines), colour, width * _SCALE, cap="projecting")
    for centres, colour, size in sketch.dots:
        if np.size(centres):
            canvas.dots(placed(centres), colour, size * _SCALE)
    for x, y, text, colour, align, style in sketch.texts:
        left, top = placed([x, y])
        canvas.text(left, top, text, color=colour, ha=align, **_STYLES[style])
