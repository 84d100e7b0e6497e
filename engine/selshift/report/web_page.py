"""A report in one web page, which needs no other file and runs no script."""

import base64
from functools import partial
from typing import Any

import jinja2
from markupsafe import Markup

from selshift.analysis.analysis import Analysis
from selshift.analysis.design import design_warnings
from selshift.analysis.evidence import site_evidence
from selshift.data.notice import Notice, counted, listed
from selshift.detectors.registry import DETECTORS
from selshift.report import robustness
from selshift.report.choices import ExportOptions, ranked, shown_sites
from selshift.report.figure.logos import outline_commands
from selshift.report.figure.page import paper_figure
from selshift.report.figure.plots import qq_figure
from selshift.report.figure.robustness import robustness_figure
from selshift.report.figure.style import rendered
from selshift.report.methods_text import methods_text
from selshift.report.provenance import versions
from selshift.report.residues import logo, residue_colour
from selshift.report.table import format_value, site_table
from selshift.report.text import one_line
from selshift.report.tracks import agreements, hit_rule, leading_method, qq_points
from selshift.runtime.job import Job

_MOST_EXAMINED = 30
_FEWEST_LISTED = 5
_ELSEWHERE = ("reference_position", "methods_agreeing", "note")


def html_report(analysis: Analysis, choices: ExportOptions, notices: list[Notice], job: Job) -> str:
    dataset, method = analysis.dataset, leading_method(analysis, choices.method)
    hits = {name: analysis.hits(name).tolist() for name in analysis.runs}
    strongest = hits[method][:_MOST_EXAMINED] or ranked(analysis, method)[:_FEWEST_LISTED].tolist()
    shown = shown_sites(analysis, choices)
    evidence = {}
    for site in dict.fromkeys([*strongest, *shown]):
        evidence[site] = site_evidence(analysis, site, method, job=job.inner())
        job.report(0.5 * len(evidence) / (_MOST_EXAMINED + len(shown)))
    figure = rendered(partial(paper_figure, analysis, choices, job), "svg", notices)
    job.report(0.8)
    table = site_table(analysis)
    columns = [c for c in table.brief if c.kind != "text" or (c.values != "").any()]
    hit_columns = [
        column
        for column in columns
        if (column.method == method and column.kind not in ("text", "flag"))
        or (not column.method and column.header not in _ELSEWHERE)
    ]
    context: dict[str, Any] = {
        "analysis": analysis,
        "dataset": dataset,
        "num_origins": len(dataset.painting.origins(dataset.tree)),
        "detectors": DETECTORS,
        "method": method,
        "hits": hits,
        "rules": {name: hit_rule(analysis, name) for name in analysis.runs},
        "strongest": strongest,
        "evidence": evidence,
        "figure": Markup(figure[figure.index(b"<svg") :].decode()),  # matplotlib escaped its text.
        "qq_plots": [
            (points.title, _image(rendered(partial(qq_figure, points), "svg", notices)))
            for name in analysis.runs
            if (points := qq_points(analysis, name))
        ],
        "robustness": _robustness(analysis, notices),
        "agreements": agreements(analysis),
        "columns": columns,
        "hit_columns": hit_columns,
        "cells": {c.header: [format_value(v, c.kind) for v in c.values.tolist()] for c in columns},
        "methods_text": methods_text(analysis, choices.analysis_file),
        "notices": [
            *notices,
            *dataset.notices,
            *design_warnings(dataset),
            *(notice for run in analysis.runs.values() for notice in run.result.notices),
        ],
        "versions": versions(),
    }
    return _environment().get_template("report.html").render(context)


def _robustness(analysis: Analysis, notices: list[Notice]) -> dict[str, Any] | None:
    if not ((comparison := analysis.comparison) and comparison.methods):
        return None
    first = comparison.methods[0]
    return {
        "verdicts": [robustness.verdict(analysis, method) for method in comparison.methods],
        "tables": {
            method: robustness.tree_table(analysis, method) for method in comparison.methods
        },
        "legend": robustness.TREE_LEGEND,
        "notices": robustness.tree_notices(comparison),
        "image": _image(rendered(partial(robustness_figure, analysis, first), "svg", notices)),
    }


def _image(svg: bytes) -> str:
    """As an image, a plot keeps its identifiers apart from those of the main figure."""
    return "data:image/svg+xml;base64," + base64.b64encode(svg).decode()


def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("selshift_resources", "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "counted": counted,
        "listed": listed,
        "one_line": one_line,
        "value": format_value,
    }
    environment.globals |= {
        "logo": logo,
        "residue_colour": residue_colour,
        "outline": outline_commands,
    }
    return environment
