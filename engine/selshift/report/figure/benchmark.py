"""A benchmark's measurements as figures. Call each through `style.rendered`."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, NullLocator

from selshift.analysis.benchmark import LEVELS, LIMIT, ORACLE, Measurement
from selshift.detectors.interface import DEFAULT_FDR
from selshift.detectors.registry import DETECTORS
from selshift.report.benchmark_tables import case_labels, titles_of
from selshift.report.figure.style import INK
from selshift.simulation.accuracy import Estimate

_AUC = "Precision-recall AUC"
_GRID, _MARKERS = "#e3e5e8", "osD^vP<>"
# Paul Tol's vibrant colours and an indigo, which colour-blind readers can tell apart.
_COLOURS = ("#cc3311", "#0077bb", "#33bbee", "#009988", "#ee7733", "#999999", "#ee3377", "#332288")
_SYNTHETIC = {
    "3a": ("a. Foreground tips", "Transitions"),
    "3b": ("b. The same amount of foreground", "Transitions"),
    "3c": ("c. Four foreground clades", "Branch lengths, in units of 0.01"),
}


class _Panel(NamedTuple):
    """An axis of values. `mark` is where a method's promise lies."""

    label: str
    value: Callable[[Measurement], Estimate]
    mark: float | None = None
    log: bool = False


def auc(measurements: Sequence[Measurement], title: str) -> Figure:
    return _dots(measurements, title, [_Panel(_AUC, lambda m: m.auc)])


def discoveries(measurements: Sequence[Measurement], title: str) -> Figure:
    panels = [
        _Panel("Share of shifted sites found", lambda m: m.found),
        _Panel("False share of the calls", lambda m: m.false_share, DEFAULT_FDR),
    ]
    return _dots(measurements, title, panels)


def false_positives(measurements: Sequence[Measurement], title: str) -> Figure:
    def panel(index: int, level: float) -> _Panel:
        label = f"Share with p ≤ {level}"
        return _Panel(label, lambda m: Estimate(m.variable_false_positives[index]), level, True)

    return _dots(measurements, title, [panel(*pair) for pair in enumerate(LEVELS)])


def synthetic(parts: Mapping[str, Sequence[Measurement]], title: str) -> Figure:
    """Figure 3 of the paper. A tree's place on the axis is the number in its recipe."""
    figure = Figure((9, 4.2), layout="constrained")
    for axes, (part, (heading, label)) in zip(
        figure.subplots(1, len(_SYNTHETIC), sharey=True), _SYNTHETIC.items(), strict=True
    ):
        shown = parts[part]
        titles = titles_of(shown)
        for index, method in enumerate(titles):
            series = [measured for measured in shown if measured.title == method]
            x = np.array([float(measured.case.name.partition(":")[2]) for measured in series])
            value, low, high = np.array([measured.auc for measured in series]).T
            dodged = x * 1.06 ** (index - (len(titles) - 1) / 2)
            style = _style(series[0]) | {"linestyle": "-", "linewidth": 1}
            if series[0].method == ORACLE:
                axes.plot(x, value, **style | {"linestyle": "--", "marker": ""})
            else:
                axes.plot(dodged, value, **style)
                axes.vlines(dodged, low, high, style["color"], linewidth=0.9)
        axes.set(xscale="log", xlabel=label, ylim=(0, 1.02))
        axes.set_xticks(x, [f"{tick:g}" for tick in x])
        axes.xaxis.set_minor_locator(NullLocator())
        axes.set_title(heading, loc="left", fontsize=10)
        _tidy(axes, "y")
    figure.axes[0].set_ylabel(_AUC)
    return _finished(figure, title)


def _dots(measurements: Sequence[Measurement], title: str, panels: Sequence[_Panel]) -> Figure:
    """A band for each case, in which each method has a dot and its 95% interval."""
    labels = case_labels(measurements)
    rows = {case: row for row, case in enumerate(labels)}
    shown = [m for m in measurements if not math.isnan(panels[0].value(m).value)]
    titles = titles_of([measured for measured in shown if measured.method != ORACLE])
    height = 1.3 + len(rows) * (0.16 + 0.09 * max(2, len(titles)))
    figure = Figure((7 + len(panels) * 0.8, min(height, 100)), layout="constrained")
    for axes, panel in zip(
        figure.subplots(1, len(panels), sharey=True, squeeze=False)[0], panels, strict=True
    ):
        for method in titles_of(shown):
            series = [measured for measured in shown if measured.title == method]
            y = np.array([rows[measured.case] for measured in series], float)
            value, low, high = np.array([panel.value(measured) for measured in series]).T
            style = _style(series[0])
            if method in titles:
                y += 0.8 * ((titles.index(method) + 0.5) / len(titles) - 0.5)
                axes.hlines(y, low, high, style["color"], linewidth=1.1)
            else:
                axes.vlines(value, y - 0.42, y + 0.42, style["color"], linewidth=1)
            axes.plot(value, y, clip_on=False, **style)
        _value_axis(axes, panel)
        for row in range(0, len(rows), 2):
            axes.axhspan(row - 0.5, row + 0.5, color="#f5f6f7", linewidth=0, zorder=0)
        axes.set_ylim(len(rows) - 0.5, -0.5)
        axes.set_yticks(range(len(rows)), list(labels.values()))
        _tidy(axes, "x")
    return _finished(figure, title)


def _value_axis(axes: Axes, panel: _Panel) -> None:
    if panel.log and panel.mark:  # A rate of zero needs a place too.
        axes.set_xscale("symlog", linthresh=panel.mark / 10, linscale=0.4)
        axes.set_xticks([0, *(t for t in (0.001, 0.01, 0.1, 1) if t > panel.mark / 10)])
        axes.xaxis.set_major_formatter(FuncFormatter(lambda tick, _: f"{tick:g}"))
    if panel.mark:
        axes.axvline(panel.mark, color=INK, linewidth=0.8, linestyle=":")
    axes.set(xlim=(0, 1), xlabel=panel.label)


def _style(measured: Measurement) -> dict[str, Any]:
    """A method keeps its colour and marker in every figure."""
    style = {"label": measured.title, "linestyle": "", "zorder": 3}
    if measured.method == ORACLE:
        colour = INK if measured.title == LIMIT else "#b4b9c0"
        return style | {"color": colour, "marker": "|", "markersize": 10, "zorder": 2}
    index = list(DETECTORS).index(measured.method)
    return style | {
        "color": _COLOURS[index % len(_COLOURS)],
        "marker": _MARKERS[index % len(_MARKERS)],
        "markersize": 4.5,
    }


def _tidy(axes: Axes, grid: Any) -> None:
    axes.grid(axis=grid, color=_GRID, linewidth=0.7)
    axes.set_axisbelow(True)
    axes.spines["left"].set_visible(False)
    axes.tick_params(labelsize=9, labelcolor=INK, left=False)
    for axis in axes.xaxis, axes.yaxis:
        axis.label.set_fontsize(10)


def _finished(figure: Figure, title: str) -> Figure:
    handles, labels = figure.axes[0].get_legend_handles_labels()
    if handles:
        columns = min(len(labels), 5)
        figure.legend(
            handles, labels, loc="outside lower center", ncols=columns, frameon=False, fontsize=9
        )
    heading = f"{title} (simulated data)"
    figure.suptitle(heading, x=0.01, ha="left", fontsize=11, weight="bold")
    return figure
