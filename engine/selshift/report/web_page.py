"""A report in one web page, which needs no other file and runs no script."""

import base64
from functools import partial
from typing import Any

import jinja2

from selshift.analysis.analysis import Analysis
from selshift.analysis.evidence import site_evidence
from selshift.data.notice import Notice, counted
from selshift.detectors.registry import DETECTORS
from selshift.report.choices import Choices, ranked, shown_sites
from selshift.report.figure.logos import outline_commands
from selshift.report.figure.page import paper_figure
from selshift.report.figure.plots import qq_figure
from selshift.report.figure.style import rendered
from selshift.report.methods_text import methods_text
from selshift.report.provenance import versions
from selshift.report.residues import logo, residue_colour
from selshift.report.table import format_value, site_table
from selshift.report.text import one_line
from selshift.report.tracks import agreements, leading_method, qq_points
from selshift.runtime.job import Job

_MOST_EXAMINED = 20
_FEWEST_LISTED = 5


def html_report(analysis: Analysis, choices: Choices, notices: list[Notice], job: Job) -> str:
    dataset, method = analysis.dataset, leading_method(analysis, choices.method)
    hits = {name: analysis.hits(name).tolist() for name in analysis.runs}
    called = list(dict.fromkeys(site for found in (hits[method], *hits.values()) for site in found))
    strongest = called or ranked(analysis, method)[:_FEWEST_LISTED].tolist()
    shown = shown_sites(analysis, choices)
    evidence = {}
    for site in dict.fromkeys([*strongest[:_MOST_EXAMINED], *shown]):
        evidence[site] = site_evidence(analysis, site, method, job=job.inner())
        job.report(0.5 * len(evidence) / (_MOST_EXAMINED + len(shown)))
    figure = rendered(partial(paper_figure, analysis, choices, job), "svg", notices)
    job.report(0.8)
    table = site_table(analysis)
    columns = [c for c in table.brief if c.kind != "text" or (c.values != "").any()]
    context: dict[str, Any] = {
        "analysis": analysis,
        "dataset": dataset,
        "num_origins": len(dataset.painting.origins(dataset.tree)),
        "detectors": DETECTORS,
        "method": method,
        "hits": hits,
        "called": called,
        "strongest": strongest,
        "evidence": evidence,
        "figure": _image(figure),
        "qq_plots": [
            (points.title, _image(rendered(partial(qq_figure, points), "svg", notices)))
            for name in analysis.runs
            if (points := qq_points(analysis, name))
        ],
        "agreements": agreements(analysis),
        "columns": columns,
        "hit_columns": [c for c in columns if any(c.text(site - 1) for site in strongest)],
        "cells": {c.header: [format_value(v, c.kind) for v in c.values.tolist()] for c in columns},
        "methods_text": methods_text(analysis, choices.analysis_file),
        "notices": [
            *notices,
            *dataset.notices,
            *(notice for run in analysis.runs.values() for notice in run.result.notices),
        ],
        "versions": versions(),
    }
    return _environment().get_template("report.html").render(context)


def _image(svg: bytes) -> str:
    """As an image, a figure keeps its own styles and identifiers apart from the page's."""
    return "data:image/svg+xml;base64," + base64.b64encode(svg).decode()


def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("selshift_resources", "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"counted": counted, "one_line": one_line, "value": format_value}
    environment.globals |= {
        "logo": logo,
        "residue_colour": residue_colour,
        "outline": outline_commands,
    }
    return environment
