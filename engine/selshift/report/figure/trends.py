"""A continuous trait's colour key, and preferences against the trait."""

from collections.abc import Mapping

import numpy as np

from selshift.analysis.analysis import Analysis
from selshift.analysis.evidence.trend import Trend, site_trend
from selshift.data.gradient import SHADES, Gradient
from selshift.report.figure.style import FAINT, Canvas
from selshift.report.residues import trend_colours
from selshift.report.text import one_line

_KEY_WIDTH = 110
_ACROSS, _HEIGHT, _AXIS_ROOM, _ROW = 4, 44, 30, 6.5
_MOST_PLOTS = 12


def draw_key(canvas: Canvas, left: float, top: float, gradient: Gradient) -> float:
    """Returns the y below it."""
    trait, (low, high) = gradient.trait, gradient.ends
    canvas.text(left, top + 5, one_line(trait.title, 40))
    for index, shade in enumerate(SHADES):  # They overlap, so that no seam shows.
        start = index / len(SHADES) * _KEY_WIDTH
        canvas.box(left + start, top + 11, _KEY_WIDTH - start, 5, shade)
    canvas.text(left, top + 22, trait.text(low), 6, color=FAINT)
    canvas.text(left + _KEY_WIDTH, top + 22, trait.text(high), 6, ha="right", color=FAINT)
    return top + 27


def draw_trends(
    canvas: Canvas, left: float, top: float, analysis: Analysis, labels: Mapping[int, str]
) -> float:
    """A plot for each of the first sites in `labels`. Returns the y below them."""
    trends = [
        (label, trend)
        for site, label in list(labels.items())[:_MOST_PLOTS]
        if (trend := site_trend(analysis, site)) and trend.curves
    ]
    width = (canvas.width - 2 * left - _AXIS_ROOM) / _ACROSS
    for start in range(0, len(trends), _ACROSS):
        line = trends[start : start + _ACROSS]
        rugs = _ROW * max(len(trend.tips) for _, trend in line)
        for index, (label, trend) in enumerate(line):
            x = left + _AXIS_ROOM + index * width
            canvas.text(x, top + 8, label, weight="bold")
            _draw_trend(canvas, (x, top + 15, width - 20, _HEIGHT + rugs), trend, index == 0)
        top += _HEIGHT + rugs + 38
    return top


def _draw_trend(
    canvas: Canvas, box: tuple[float, float, float, float], trend: Trend, first: bool
) -> None:
    axes, colours = canvas.plot(*box), trend_colours(trend.tips)
    for row, (letter, values) in enumerate(trend.tips.items()):
        colour, y = colours[letter], -(row + 0.8) * _ROW / _HEIGHT
        axes.plot(trend.grid, trend.curves[letter], color=colour, linewidth=0.9, clip_on=False)
        axes.plot(values, np.full(len(values), y), "|", color=colour, ms=3.5, mew=0.5)
        axes.text(
            1.02, y, letter, size=6, color=colour, weight="bold", va="center_baseline",
            transform=axes.get_yaxis_transform(),
        )  # fmt: skip
    margin = 0.02 * np.ptp(trend.grid)
    axes.set(xlim=trend.grid[[0, -1]] + (-margin, margin), ylim=(0.95 - box[3] / _HEIGHT, 1))
    axes.set_xticks(*zip(*trend.ticks(3), strict=True))
    axes.set_yticks([0, 0.5, 1], ["0", "0.5", "1"] if first else [""] * 3)
    axes.set_xlabel(one_line(trend.trait.name, 28), labelpad=2)
    axes.set_ylabel("Preference" * first)
