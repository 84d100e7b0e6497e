"""The figure for a paper: tree and columns, profiles, and scores, 180 mm wide."""

from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure

from selshift.analysis.analysis import Analysis
from selshift.analysis.evidence.history import reconstruct
from selshift.analysis.evidence.profiles import OBSERVED, site_profiles
from selshift.analysis.numbering import site_name
from selshift.data.painting import UNKNOWN
from selshift.report.choices import ExportOptions, shown_sites
from selshift.report.figure.logos import draw_logo
from selshift.report.figure.plots import draw_tracks
from selshift.report.figure.style import FAINT, INK, RULE, Canvas, text_width
from selshift.report.figure.tree import SMALLEST_TEXT, USUAL_FILL, TreeFrame, names_width, text_size
from selshift.report.figure.trends import draw_key, draw_trends
from selshift.report.layout import TreeLayout, lay_out
from selshift.report.residues import RESIDUE_GROUPS
from selshift.report.text import one_line
from selshift.report.tracks import leading_method
from selshift.runtime.errors import SelShiftError
from selshift.runtime.job import Job

_PAGE_WIDTH = 180 / 25.4 * 72
_MARGIN = 6
_TREE_HEIGHT, _NARROWEST_TREE, _SMALLEST_RADIUS = 450, 170, 90
_WIDEST_PITCH, _NAMED_PITCH = 12, SMALLEST_TEXT / 0.9
_USUAL_NAMES, _MOST_NAMES = 200, 2400  # A PDF page ends at 14,400 points.
_COLUMN, _GAP, _STRIP = 13, 1.5, 4
_LOGO_HEIGHT = 30
_LONGEST_CONDITION = 24


class _Columns(NamedTuple):
    """The shown sites, their labels, and which of them are hits."""

    sites: list[int]
    labels: list[str]
    hits: list[bool]


def paper_figure(analysis: Analysis, choices: ExportOptions, job: Job) -> Figure:
    """Call it through `style.rendered`."""
    dataset, sites = analysis.dataset, shown_sites(analysis, choices)
    method = leading_method(analysis, choices.method) if analysis.runs else None
    hits = analysis.hits(method).tolist() if method else []
    labels = [site_name(dataset, analysis.reference, site) for site in sites]
    columns = _Columns(sites, labels, [site in hits for site in sites])
    layout = lay_out(dataset.tree, choices.layout, analysis.collapsed_nodes)
    named = layout.num_rows <= _USUAL_NAMES if choices.names is None else choices.names
    if named and layout.num_rows > _MOST_NAMES:
        raise SelShiftError(
            f"A figure can name {_MOST_NAMES:,} tips at most. Collapse clades, or leave names out."
        )

    draw = _circle if layout.style == "circular" else _rectangle
    frame, bottom, coloured = draw(analysis, layout, columns, named)
    canvas = frame.canvas
    frame.draw_branches()
    if len(sites) == 1:
        frame.draw_substitutions(reconstruct(dataset, sites[0], job))
    job.check()

    left = _first_column(canvas, sites)
    below_logos = bottom + 6
    if sites:
        if frame.is_circle:
            below_logos += _headings_height(columns)
            _draw_headings(canvas, left, below_logos - 3, columns)
        below_logos = _draw_profiles(canvas, left, below_logos, analysis, sites, method)
    frame.draw_scale_bar(_MARGIN + 2, bottom + 10)
    names = (
        one_line(condition.name, _LONGEST_CONDITION) for condition in dataset.painting.conditions
    )
    room = left - _MARGIN - (max(map(text_width, names)) + 28 if sites else 0)
    bottom = max(below_logos, _draw_legend(canvas, bottom + 19, room, analysis, coloured, sites))
    if method:
        strongest = sorted(
            sites, key=lambda site: -np.nan_to_num(analysis[method].columns["score"][site - 1])
        )
        bottom = draw_trends(
            canvas,
            _MARGIN,
            bottom,
            analysis,
            {site: labels[sites.index(site)] for site in strongest},
        )
        bottom = draw_tracks(
            canvas, _MARGIN, bottom + 6, analysis, method, dict(zip(sites, labels, strict=True))
        )
    return canvas.finish(bottom + _MARGIN)


def _first_column(canvas: Canvas, sites: list[int]) -> float:
    return canvas.width - _MARGIN - len(sites) * (_COLUMN + _GAP) + _GAP


def _rectangle(
    analysis: Analysis, layout: TreeLayout, columns: _Columns, named: bool
) -> tuple[TreeFrame, float, set[str]]:
    """Draw all but the branches. Returns the frame, its bottom, and the residues in colour."""
    pitch = min(_WIDEST_PITCH, max(_TREE_HEIGHT / layout.num_rows, _NAMED_PITCH * named))
    names = names_width(analysis.dataset, layout, text_size(pitch)) + 7 if named else 3
    beside = names + _STRIP + 3 + len(columns.sites) * (_COLUMN + _GAP) - _GAP
    canvas = Canvas(max(_PAGE_WIDTH, 2 * _MARGIN + max(_NARROWEST_TREE, 270 - names) + beside))
    top, reach = _MARGIN + _headings_height(columns), canvas.width - 2 * _MARGIN - beside
    frame = TreeFrame(canvas, analysis.dataset, layout, (_MARGIN, top + pitch / 2), reach, pitch)
    if named:
        frame.draw_leaders(reach + 2)
        frame.draw_names(reach + 4)
    frame.draw_band(reach + names, _STRIP, frame.colours(layout.leaves))
    left, coloured = _first_column(canvas, columns.sites), set()
    _draw_headings(canvas, left, top - 3, columns)
    for index, site in enumerate(columns.sites):
        distance = left - _MARGIN + index * (_COLUMN + _GAP)
        coloured |= frame.draw_column(distance, _COLUMN, site, pitch >= _NAMED_PITCH)
    return frame, top + pitch * layout.num_rows, coloured


def _circle(
    analysis: Analysis, layout: TreeLayout, columns: _Columns, named: bool
) -> tuple[TreeFrame, float, set[str]]:
    ring = 7.5
    rings = 3 + _STRIP + 1.5 + ring * len(columns.sites)
    names = names_width(analysis.dataset, layout, 6) + 4 if named else 0
    arc = float(np.diff(layout.angles(np.arange(2)))[0])
    wanted = max(_SMALLEST_RADIUS + rings, named * _NAMED_PITCH / arc)
    canvas = Canvas(
        max(_PAGE_WIDTH, 2 * (_MARGIN + wanted + names), 300 + _COLUMN * len(columns.sites))
    )
    centre = canvas.width / 2
    outside = centre - _MARGIN - names
    pitch = min(outside * arc, 6 / 0.9)
    frame = TreeFrame(canvas, analysis.dataset, layout, (centre, centre), outside - rings, pitch)
    if named:
        frame.draw_leaders(frame.reach + 3)
    frame.draw_band(frame.reach + 3, _STRIP, frame.colours(layout.leaves))
    coloured = set()
    for index, (site, label, hit) in enumerate(zip(*columns, strict=True)):
        distance = outside - ring * (len(columns.sites) - index)
        coloured |= frame.draw_column(distance, ring - 0.7, site, distance * arc >= _NAMED_PITCH)
        colour = INK if hit else FAINT
        canvas.text(
            centre + distance + ring / 2, centre, label, 5, rotation=90, ha="center", color=colour
        )
    if named:
        frame.draw_names(outside + 3)
    return frame, canvas.width - _MARGIN, coloured


def _headings_height(columns: _Columns) -> float:
    return max((1.1 * text_width(label) + 4 for label in columns.labels), default=0)


def _draw_headings(canvas: Canvas, left: float, y: float, columns: _Columns) -> None:
    for index, (label, hit) in enumerate(zip(columns.labels, columns.hits, strict=True)):
        x = left + index * (_COLUMN + _GAP) + _COLUMN / 2
        canvas.text(x, y, label, rotation=90, weight="bold" if hit else "normal")


def _draw_profiles(
    canvas: Canvas,
    left: float,
    top: float,
    analysis: Analysis,
    sites: list[int],
    method: str | None,
) -> float:
    """A row of logos for each condition, under the columns. Returns the y below them."""
    profiles = [site_profiles(analysis, site, method) for site in sites]
    if len({found.source for found in profiles}) > 1:  # One row must not mix estimates and counts.
        profiles = [site_profiles(analysis, site) for site in sites]
    for condition in analysis.dataset.painting.conditions:
        if not any(condition in found.conditions for found in profiles):
            continue
        canvas.box(left - 11, top + _LOGO_HEIGHT / 2 - 3, 6, 6, condition.colour)
        name = one_line(condition.name, _LONGEST_CONDITION)
        canvas.text(left - 14, top + _LOGO_HEIGHT / 2, name, ha="right")
        top += _LOGO_HEIGHT
        for index, found in enumerate(profiles):
            if condition in found.conditions:
                profile = found.values[found.conditions.index(condition)]
                x = left + index * (_COLUMN + _GAP) + 0.5
                draw_logo(canvas, x, top, _COLUMN - 1, _LOGO_HEIGHT, profile)
        top += 4
    source = profiles[0].source
    caption = "Frequencies at the tips" if source == OBSERVED else f"Profiles e{source[1:]}"
    canvas.text(canvas.width - _MARGIN, top + 3, caption, 6, ha="right", color=FAINT)
    return top + 8


def _draw_legend(
    canvas: Canvas,
    top: float,
    width: float,
    analysis: Analysis,
    coloured: set[str],
    sites: list[int],
) -> float:
    painting = analysis.dataset.painting
    entries = [
        (one_line(condition.name, 36), condition.colour)
        for index, condition in enumerate(painting.conditions)
        if (painting.branches == index).any() and not painting.trait
    ]
    if gradient := analysis.dataset.gradient:
        top = draw_key(canvas, _MARGIN + 2, top, gradient)
    entries += [("Unknown", RULE)] * bool((painting.branches == UNKNOWN).any())
    top = canvas.legend(_MARGIN + 2, top, width, entries) if entries else top
    if not sites:
        return top
    entries = [
        (f"Commonest in {one_line(painting.conditions[0].name, _LONGEST_CONDITION)}", USUAL_FILL)
    ]
    entries += [(" ".join(g.letters), g.fill) for g in RESIDUE_GROUPS if coloured & set(g.letters)]
    return canvas.legend(_MARGIN + 2, top + 4, width, entries)
