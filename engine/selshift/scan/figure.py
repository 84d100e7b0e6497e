"""A scan's figure for a paper: Manhattan plot, QQ plot and histogram of p-values."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from selshift.detectors.interface import Detector
from selshift.report.figure.plots import draw_qq
from selshift.report.figure.style import FAINT, Canvas, text_width
from selshift.report.text import one_line
from selshift.report.tracks import HIT_COLOUR, MISS_COLOUR
from selshift.runtime.job import Job
from selshift.scan.overview import HISTOGRAM_BINS, Overview, overview
from selshift.scan.results import ScanResults

_WIDTH, _LEFT, _HEIGHT = 510, 38, 110
_ACROSS = _WIDTH - _LEFT - 8
_MOST_NAMED, _LABEL_SIZE = 10, 6


def scan_figure(results: ScanResults, detector: Detector, job: Job) -> Figure:
    """Call it through `style.rendered`."""
    found, canvas = overview(results, detector, job), Canvas(_WIDTH)
    canvas.text(_LEFT, 10, f"{detector.title}: {results.findings(detector)}", weight="bold")
    axes = canvas.plot(_LEFT, 20, _ACROSS, _HEIGHT)
    for chosen, colour, size in (~found.hits, MISS_COLOUR, 1.6), (found.hits, HIT_COLOUR, 2.7):
        axes.plot(found.places[chosen], found.heights[chosen], "o", color=colour, ms=size, mew=0)
    low, high = found.heights.min(initial=0), found.heights.max(initial=1)
    axes.set(xlim=(-1, found.starts[-1]), ylim=(low, high + 0.12 * (high - low)), xticks=[])
    axes.set(xlabel="Sites, with the genes in order of name", ylabel=found.axis)
    _name_genes(axes, found, results.genes["gene"].to_pylist())
    if not found.qq:
        return canvas.finish(_HEIGHT + 40)
    top, half = _HEIGHT + 65, _ACROSS / 2
    canvas.text(_LEFT, top - 10, found.qq.title, weight="bold")
    draw_qq(canvas.plot(_LEFT, top, half - 30, _HEIGHT), found.qq)
    canvas.text(_LEFT + half + 30, top - 10, "Variable sites", weight="bold")
    axes = canvas.plot(_LEFT + half + 30, top, half - 30, _HEIGHT)
    axes.stairs(
        found.histogram, np.linspace(0, 1, HISTOGRAM_BINS + 1), fill=True, color=MISS_COLOUR
    )
    axes.axhline(found.histogram.mean(), color=FAINT, linewidth=0.4, dashes=(6, 5))
    axes.set(xlim=(0, 1), xlabel="p", ylabel="Sites")
    return canvas.finish(top + _HEIGHT + 28)


def _name_genes(axes: Axes, found: Overview, names: list[str]) -> None:
    """Those of the strongest hits, where their labels do not overlap."""
    hits, total = np.flatnonzero(found.hits), found.starts[-1]
    strongest: dict[int, int] = {}
    for point in hits[np.argsort(-found.heights[hits], kind="stable")].tolist():
        strongest.setdefault(found.locate(found.places[point])[0], point)
    line = 1.2 * _LABEL_SIZE / _HEIGHT * np.ptp(axes.get_ylim())
    taken: list[tuple[float, float, float]] = []
    for row, point in list(strongest.items())[:_MOST_NAMED]:
        name = one_line(names[row], 20)
        half = (text_width(name, _LABEL_SIZE) / 2 + 1) / _ACROSS * total
        x, y = np.clip(found.places[point], half, total - half), found.heights[point] + line / 2
        if not any(abs(x - u) < half + h and abs(y - v) < 1.7 * line for u, v, h in taken):
            taken.append((x, y, half))
            axes.text(x, y, name, size=_LABEL_SIZE, ha="center")
