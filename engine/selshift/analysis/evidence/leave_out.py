"""Does a hit survive without each origin? The whole gene is analysed again to find out."""

from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

import numpy as np

from selshift.analysis.analysis import Analysis, Run
from selshift.analysis.detection import detect
from selshift.analysis.evidence import site_evidence
from selshift.analysis.evidence.origins import Origin, stretch_starts
from selshift.data.dataset import Dataset
from selshift.data.notice import counted, listed
from selshift.data.painting import BACKGROUND, UNKNOWN
from selshift.detectors.interface import MethodResult
from selshift.detectors.registry import detector
from selshift.runtime.errors import SelShiftError
from selshift.runtime.job import Job

MOST_ORIGINS = 20

# One rerun answers for every site, so each is kept for as long as its run lives.
_RERUNS: WeakKeyDictionary[Run, dict[frozenset[str], MethodResult | None]] = WeakKeyDictionary()


@dataclass(frozen=True)
class Omission:
    """A site without one origin. The score is NaN if nothing was left to test."""

    origin: Origin
    score: float
    hit: bool


@dataclass(frozen=True)
class OriginCheck:
    """A site's score and call with every origin, the same without each, and the verdict."""

    score: float
    hit: bool
    omissions: tuple[Omission, ...]
    summary: str


def leave_origins_out(
    analysis: Analysis,
    method: str,
    site: int,
    *,
    most: int | None = MOST_ORIGINS,
    job: Job | None = None,
) -> OriginCheck:
    """Repeat a run, with its options and seed, leaving out each origin's sequences in turn.

    Args:
        most: If there are more origins than this, only those are left out in which the most
            tips have changed. None tries them all.
    """
    found, result = detector(method), analysis[method]
    run, job = analysis.runs[found.name], job or Job()
    if changed := analysis.staleness(found.name):
        raise SelShiftError(f"The {changed} has changed since {found.title} ran. Run it again.")
    analysis.dataset.painting.require_conditions("Leaving out an origin")
    origins = site_evidence(analysis, site, job=job.inner()).origins
    if len(origins) < 2:
        raise SelShiftError("Leaving out an origin needs a trait that arose at least twice.")
    tried = sorted(origins, key=lambda origin: (-origin.departed, origin.name))[:most]

    calibrate = "p_calibrated" in result.columns
    reruns, omissions = _RERUNS.setdefault(run, {}), []
    for index, origin in enumerate(tried):
        tree = analysis.dataset.tree
        key = frozenset(tree.tip_names[tree.rows(origin.node)])
        if key not in reruns:
            part = replace(job.part(index / len(tried), (index + 1) / len(tried)), seed=run.seed)
            rest, options = _without(analysis.dataset, origin.node), {method: result.options}
            try:
                rerun = detect(rest, method, options=options, calibrate=calibrate, job=part)[method]
                reruns[key] = replace(rerun, profiles=None, profile_intervals=None)
            except SelShiftError:
                reruns[key] = None  # What is left does not fit the method.
        omissions.append(Omission(origin, *_outcome(analysis, method, reruns[key], site)))
    score, hit = _outcome(analysis, method, result, site)
    return OriginCheck(score, hit, tuple(omissions), _summary(hit, omissions, len(origins)))


def _without(dataset: Dataset, origin: int) -> Dataset:
    """The origin's tips become unknown, and its inner branches take the condition before it."""
    tree, painting = dataset.tree, dataset.painting
    stretch = stretch_starts(dataset) == origin
    before = painting.branches[tree.parents[origin]] if origin else BACKGROUND
    painting = painting.painted(stretch, before).painted(stretch & tree.is_tip, UNKNOWN)
    return dataset.with_painting(painting)


def _outcome(
    analysis: Analysis, method: str, result: MethodResult | None, site: int
) -> tuple[float, bool]:
    if result is None:
        return np.nan, False
    hits = detector(method).hits(result, analysis.fdr)
    return float(result.columns["score"][site - 1]), bool(hits[site - 1])


def _summary(hit: bool, omissions: list[Omission], num_origins: int) -> str:
    scope = f"the {counted(num_origins, 'origin')}"
    if len(omissions) < num_origins:
        scope = f"the {len(omissions)} origins (of {num_origins:,}) with the most changed tips"
    turned = [f"“{omission.origin.name}”" for omission in omissions if omission.hit != hit]
    if not turned:
        state = "stays a hit" if hit else "is still no hit"
        return f"The site {state} whichever of {scope} is left out."
    state = "is no longer a hit" if hit else "becomes a hit"
    which = turned[0] if len(turned) == 1 else f"any one of {listed(turned, 4)}"
    return f"The site {state} without {which}: {len(turned)} of {scope}."
