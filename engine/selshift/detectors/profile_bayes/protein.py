"""Mutation and gBGC from proteins, which show no synonymous changes."""

import numpy as np

from selshift.detectors.profile_bayes.design import Design, blocks, spread
from selshift.detectors.profile_bayes.histories import Histories
from selshift.detectors.profile_bayes.mixtures import log_total
from selshift.detectors.profile_bayes.neutral import GBGC_DEVIATION, Neutral
from selshift.detectors.profile_bayes.prior import LOOSE_SCALE, Prior
from selshift.runtime.job import Job

_GBGC_SITES = 4096
_GBGC_PROBES = np.array([-1.0, 0.0, 1.0])
_LONGEST_GBGC_STEP = 4.0
_UNSHIFTED_SCALES = (2.0, 4.0, 8.0)
_WEIGHTS = np.array([0.3, 0.3, 0.3, 0.1])  # Those scales, and a shift.


def fit_to_proteins(
    design: Design, neutral: Neutral, histories: Histories, counts: np.ndarray, job: Job
) -> Neutral:
    """One step of the fit, from the non-synonymous changes and each site's likeliest profile."""
    prior, changes = Prior.guess().single(LOOSE_SCALE), design.code.changes

    def exposures(sites: slice) -> np.ndarray:
        block, together = histories.at(sites), np.zeros(design.num_conditions, np.int64)
        modes = block.tallies(design, neutral).posterior(together, prior).modes
        due = neutral.selected(modes[:, None, :-1]) * block.times[:, :, changes.source]
        return np.tensordot(np.exp(modes[:, -1]), due, 1) / neutral.rates

    total = np.sum(job.map(exposures, blocks(histories.num_sites, design.block_size)), axis=0)
    neutral = neutral.fitted(counts, total * ~changes.synonymous, shared_only=True)
    sample = histories.at(spread(histories.num_sites, _GBGC_SITES // design.num_conditions))
    for condition in range(1, design.num_conditions):
        neutral = _step_in_gbgc(design, neutral, sample, condition, job)
    return neutral


def _step_in_gbgc(
    design: Design, neutral: Neutral, histories: Histories, condition: int, job: Job
) -> Neutral:
    """A Newton step on the evidence of the whole gene, with the profiles integrated out."""
    prior = Prior.guess()
    singles = [prior.single(scale) for scale in _UNSHIFTED_SCALES]
    shift = prior.nudged(LOOSE_SCALE, LOOSE_SCALE)
    apart = (np.arange(design.num_conditions) == condition).astype(np.int64)
    probes = neutral.gbgc[condition] + _GBGC_PROBES
    models = [neutral.with_gbgc(condition, probe, 1.0) for probe in probes]

    def log_evidence(sites: slice) -> list[float]:
        totals = []
        for model in models:
            tallies = histories.at(sites).tallies(design, model)
            unshifted = tallies.evidence(0 * apart, singles).log_evidence
            rivals = np.c_[unshifted, tallies.evidence(apart, [shift]).log_evidence]
            totals.append(log_total(rivals + np.log(_WEIGHTS)).sum())
        return totals

    below, here, above = (
        np.sum(job.map(log_evidence, blocks(histories.num_sites, design.block_size)), axis=0)
        - (probes / GBGC_DEVIATION) ** 2 / 2
    )
    information = max(2 * here - below - above, GBGC_DEVIATION**-2)
    step = np.clip((above - below) / 2 / information, -_LONGEST_GBGC_STEP, _LONGEST_GBGC_STEP)
    return neutral.with_gbgc(condition, probes[1] + step, information**-0.5)
