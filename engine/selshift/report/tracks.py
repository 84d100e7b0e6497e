"""What plots of the results show: scores along the gene, QQ points and agreement."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from selshift.analysis.analysis import Analysis
from selshift.detectors.interface import Detector
from selshift.detectors.registry import DETECTORS, detector
from selshift.runtime.errors import SelShiftError

# No condition has the colour of hits, so that the two are never confused.
HIT_COLOUR, MISS_COLOUR = "#4b3f9e", "#aab1ba"
_LONGEST_AXIS_TITLE = 24


@dataclass(frozen=True, eq=False)
class Track:
    """One method's scores over the sites.

    Attributes:
        axis: What the score is, in a few words.
        threshold: A score that parts the hits from the rest, if there is one.
    """

    title: str
    axis: str
    scores: np.ndarray
    hits: np.ndarray
    threshold: float | None


@dataclass(frozen=True, eq=False)
class QQ:
    """−log₁₀ p of the tested sites, strongest first, against uniform p-values.

    Attributes:
        sites: The site of each point, from 1.
        band: The range that holds 95% of each point under the null, as (point, lower or upper).
    """

    title: str
    sites: np.ndarray
    expected: np.ndarray
    observed: np.ndarray
    band: np.ndarray


@dataclass(frozen=True)
class Agreement:
    """Two methods' hits, and the rank correlation of their scores at sites that both tested."""

    first: str
    second: str
    both: int
    only_first: int
    only_second: int
    correlation: float


def hit_rule(analysis: Analysis, method: str) -> str:
    """What makes a site one of a method's hits, in a few words."""
    found, calibrated = detector(method), "q_calibrated" in analysis[method].columns
    rule = found.hit_rule or "calibrated " * calibrated + "FDR {fdr}"
    return rule.replace("{fdr}", f"{analysis.fdr:g}")


def score_track(analysis: Analysis, method: str) -> Track:
    found, result = detector(method), analysis[method]
    scores, hits = result.columns["score"], found.hits(result, analysis.fdr)
    threshold, others = None, scores[~hits & ~np.isnan(scores)]
    if hits.any() and len(others) and others.max() < scores[hits].min():
        threshold = float(others.max() + scores[hits].min()) / 2
    return Track(found.title, score_axis(found), scores, hits, threshold)


def score_axis(method: Detector) -> str:
    declared = next(column for column in method.columns if column.key == "score")
    meaning = declared.description.partition(":")[0]
    return meaning if len(meaning) <= _LONGEST_AXIS_TITLE else declared.title


def qq_points(analysis: Analysis, method: str) -> QQ | None:
    """By the calibrated p-values where there are any; None if the method gives no p-values."""
    columns, title = analysis[method].columns, detector(method).title
    p = columns.get("p_calibrated", columns.get("p"))
    if p is None or np.isnan(p).all():
        return None
    order = np.argsort(p, kind="stable")[: np.count_nonzero(~np.isnan(p))]
    title += " (calibrated)" * ("p_calibrated" in columns)
    observed = np.abs(np.log10(np.maximum(p[order], np.finfo(float).tiny)))
    return qq_of_ranks(title, order + 1, observed, np.arange(1, len(order) + 1), len(order))


def qq_of_ranks(
    title: str, sites: np.ndarray, observed: np.ndarray, ranks: np.ndarray, total: int
) -> QQ:
    """For the p-values that have these ranks, from 1, among `total`."""
    from scipy.special import betaincinv

    band = betaincinv(ranks[:, None], total + 1 - ranks[:, None], [0.975, 0.025])
    return QQ(title, sites, -np.log10(ranks / (total + 1)), observed, -np.log10(band))


def agreements(analysis: Analysis) -> list[Agreement]:
    """Every pair of the methods that were run, by their titles."""
    tracks = [score_track(analysis, method) for method in analysis.runs]
    return [
        Agreement(
            a.title,
            b.title,
            int((a.hits & b.hits).sum()),
            int((a.hits & ~b.hits).sum()),
            int((b.hits & ~a.hits).sum()),
            _rank_correlation(a.scores, b.scores),
        )
        for a, b in combinations(tracks, 2)
    ]


def _rank_correlation(first: np.ndarray, second: np.ndarray) -> float:
    """Spearman's. scipy.stats has it, but takes a second to load."""
    both = ~np.isnan(first) & ~np.isnan(second)
    ranks = []
    for values in first[both], second[both]:
        _, places, ties = np.unique(values, return_inverse=True, return_counts=True)
        if len(ties) < 2:
            return np.nan
        ranks.append((np.cumsum(ties) - ties / 2)[places])
    return float(np.corrcoef(ranks).flat[1])


def leading_method(analysis: Analysis, chosen: str | None = None) -> str:
    """The method that an export shows: the chosen one, or the first in the order of offer."""
    if chosen is not None:
        analysis[chosen]  # Refuses a method that was not run.
        return detector(chosen).name
    if not analysis.runs:
        raise SelShiftError("This analysis has no results yet. Run a method first.")
    return next(name for name in DETECTORS if name in analysis.runs)
