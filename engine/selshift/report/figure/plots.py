"""Scores along the gene, and QQ plots."""

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from selshift.analysis.analysis import Analysis
from selshift.data.notice import counted
from selshift.report.figure.style import FAINT, INK, RULE, Canvas, text_width
from selshift.report.text import one_line
from selshift.report.tracks import HIT_COLOUR, MISS_COLOUR, QQ, Track, hit_rule, score_track

_TRACK_HEIGHT, _TRACK_GAP, _AXIS_ROOM = 46, 16, 30
_LABEL_SIZE = 6
_HEADROOM = 1.22


def draw_tracks(
    canvas: Canvas,
    left: float,
    top: float,
    analysis: Analysis,
    method: str,
    labels: Mapping[int, str],
) -> float:
    """Every method's scores, with `labels` by site on the first. Returns the y below them."""
    left, width = left + _AXIS_ROOM, canvas.width - 2 * left - _AXIS_ROOM
    methods = sorted(analysis.runs, key=lambda name: name != method)
    for name in methods:
        track, top = score_track(analysis, name), top + _TRACK_GAP
        hits = int(track.hits.sum())
        canvas.text(left, top - 7, track.title, weight="bold")
        note = f"{counted(hits, 'hit')} ({hit_rule(analysis, name)})"
        canvas.text(left + width, top - 7, note, ha="right", color=HIT_COLOUR if hits else FAINT)
        axes = canvas.plot(left, top, width, _TRACK_HEIGHT)
        _draw_scores(axes, track)
        axes.yaxis.set_label_coords(-(_AXIS_ROOM - 10) / width, 0.5)
        _number_sites(axes, analysis, labelled=name == methods[-1])
        if name == method:
            _label_sites(axes, track, labels, width)
        top += _TRACK_HEIGHT
    return top + 22


def _draw_scores(axes: Axes, track: Track) -> None:
    scores, finite = track.scores, np.isfinite(track.scores)
    low, high = scores[finite].min(initial=0), scores[finite].max(initial=1)
    for chosen, colour, size in (~track.hits, MISS_COLOUR, 1.6), (track.hits, HIT_COLOUR, 2.7):
        sites = np.flatnonzero(chosen & finite)
        stems = np.outer(scores[sites], [0, 1, np.nan]).ravel()  # NaN lifts the pen.
        axes.plot(np.repeat(sites + 1, 3), stems, color=colour, linewidth=0.45)
        axes.plot(sites + 1, scores[sites], "o", color=colour, ms=size, mew=0, clip_on=False)
    if track.threshold is not None:
        axes.axhline(track.threshold, color=FAINT, linewidth=0.4, dashes=(6, 5))
    axes.set(
        xlim=(0, len(scores) + 1), ylim=(low, low + (high - low) * _HEADROOM), ylabel=track.axis
    )
    axes.yaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
    axes.patch.set_visible(False)


def _number_sites(axes: Axes, analysis: Analysis, labelled: bool) -> None:
    """Ticks at round numbers of the reference, each at its own column."""
    reference, locator = analysis.reference, MaxNLocator(10, integer=True, steps=[1, 2, 5, 10])
    positions, title = np.arange(analysis.dataset.alignment.num_sites) + 1, "Alignment site"
    if reference and reference.positions.any():
        positions, title = reference.positions, f"Position in {one_line(reference.name, 60)}"
    numbered = positions[positions > 0]
    ticks = locator.tick_values(numbered.min(), numbered.max())
    sites = np.flatnonzero(np.isin(positions, ticks) & (positions > 0))
    axes.set_xticks(sites + 1, [str(positions[site]) * labelled for site in sites])
    axes.set_xlabel(title * labelled, labelpad=3)


def _label_sites(axes: Axes, track: Track, labels: Mapping[int, str], width: float) -> None:
    """Strongest first, each above or beside its point, wherever it covers no point or label."""
    (left, right), (low, high) = axes.get_xlim(), axes.get_ylim()
    xs = (np.arange(len(track.scores)) + 1 - left) / (right - left) * width
    ys = (track.scores - low) / (high - low) * _TRACK_HEIGHT
    taken: list[tuple[float, float, float]] = []
    for site in sorted(labels, key=lambda site: -np.nan_to_num(ys[site - 1])):
        half = text_width(labels[site], _LABEL_SIZE) / 2 + 0.5
        for dx, dy in (0, 5.5), (half + 2, 1.5), (-half - 2, 1.5):
            x, y = xs[site - 1] + dx, ys[site - 1] + dy
            covers = ((np.abs(xs - x) < half) & (ys > y - 3)).any()
            clashes = any(abs(x - u) < half + h and abs(y - v) < _LABEL_SIZE for u, v, h in taken)
            if np.isfinite(y) and half <= x <= width - half and not (covers or clashes):
                taken.append((x, y, half))
                axes.text(
                    x / width, y / _TRACK_HEIGHT, labels[site], size=_LABEL_SIZE, ha="center",
                    va="center_baseline", transform=axes.transAxes,
                )  # fmt: skip
                break


def qq_figure(points: QQ) -> Figure:
    canvas = Canvas(165)
    canvas.text(32, 8, points.title, weight="bold")
    draw_qq(canvas.plot(32, 18, 125, 110), points)
    return canvas.finish(154)


def draw_qq(axes: Axes, points: QQ) -> None:
    axes.fill_between(points.expected, *points.band.T, color=RULE, alpha=0.6, linewidth=0)
    axes.plot(*[[0, points.expected[0]]] * 2, color=FAINT, linewidth=0.5)
    axes.scatter(points.expected, points.observed, 5, INK, linewidths=0, clip_on=False, zorder=3)
    axes.set(xlabel="Expected −log₁₀ p", ylabel="Observed −log₁₀ p", xlim=0, ylim=0)
    for axis in axes.xaxis, axes.yaxis:
        axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
