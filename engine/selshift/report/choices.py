"""What an export shows, and on which data."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from selshift.analysis.analysis import Analysis
from selshift.analysis.evidence import check_site
from selshift.data.notice import Notice, listed
from selshift.detectors.registry import DETECTORS
from selshift.report.layout import Style
from selshift.report.tracks import leading_method
from selshift.runtime.errors import SelShiftError

MAX_SITES = 40
_USUAL_SITES = 12
_SITES_WITHOUT_HITS = 5


@dataclass(frozen=True)
class ExportOptions:
    """The options of `export`, which explains them."""

    method: str | None = None
    sites: Sequence[int] | None = None
    layout: Style = "phylogram"
    names: bool | None = None
    analysis_file: str = "analysis.selshift"


def shown_sites(analysis: Analysis, choices: ExportOptions) -> list[int]:
    """The chosen sites; else the strongest hits; else the strongest sites. In the gene's order."""
    if choices.sites is not None:
        sites = sorted(set(map(int, choices.sites)))
        for site in sites:
            check_site(analysis.dataset, site)
        if len(sites) > MAX_SITES:
            raise SelShiftError(f"A figure holds {MAX_SITES} sites at most, not {len(sites):,}.")
        return sites
    if not analysis.runs:
        return []
    method = leading_method(analysis, choices.method)
    hits = analysis.hits(method)[:_USUAL_SITES]
    return sorted((hits if len(hits) else ranked(analysis, method)[:_SITES_WITHOUT_HITS]).tolist())


def ranked(analysis: Analysis, method: str) -> np.ndarray:
    """The sites that have a score, from 1, strongest first."""
    scores = analysis[method].columns["score"]
    return np.argsort(-scores, kind="stable")[: np.count_nonzero(~np.isnan(scores))] + 1


def consistent(analysis: Analysis, method: str | None) -> tuple[Analysis, list[Notice]]:
    """The analysis with only runs that belong to its tree and painting.

    If the wanted run is stale, or every run is, its own data set takes the place of the edited one.
    """
    notices = []
    fresh = [name for name in analysis.runs if not analysis.staleness(name)]
    if method is not None or (analysis.runs and not fresh):
        method = leading_method(analysis, method)
        if changed := analysis.staleness(method):
            collapsed = () if changed == "tree" else analysis.collapsed
            analysis = replace(analysis, dataset=analysis.runs[method].dataset, collapsed=collapsed)
            fresh = [name for name in analysis.runs if not analysis.staleness(name)]
            text = (
                f"The {changed} has changed since {DETECTORS[method].title} ran. This export has "
                f"the {changed} that gave the results, not the edited one."
            )
            notices.append(Notice("method", text, warning=True))
    if stale := [DETECTORS[name].title for name in analysis.runs if name not in fresh]:
        text = f"This export leaves out {listed(stale)}, which ran on another tree or painting."
        notices.append(Notice("method", text, warning=True))
    if analysis.comparison and not analysis.comparison.belongs_to(analysis.dataset):
        text = "This export leaves out the rival trees, as the tree or painting has changed."
        notices.append(Notice("method", text, warning=True))
        analysis = replace(analysis, comparison=None)
    if analysis.unknown_runs:
        text = f"The results of {listed(analysis.unknown_runs)} need a later SelShift to export."
        notices.append(Notice("method", text, warning=True))
    return replace(analysis, runs={name: analysis.runs[name] for name in fresh}), notices
