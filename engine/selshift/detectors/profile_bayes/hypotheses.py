"""The evidence for each thing that may have happened at a site."""

from typing import NamedTuple

import numpy as np

from selshift.detectors.profile_bayes.design import Design
from selshift.detectors.profile_bayes.histories import Histories
from selshift.detectors.profile_bayes.learning import Learned
from selshift.detectors.profile_bayes.mixtures import log_total
from selshift.detectors.profile_bayes.neutral import Neutral
from selshift.detectors.profile_bayes.prior import PPS, SCALES, Prior
from selshift.likelihood.evidence import LEFT_OUT, Fits, Gaussian

NULL_KINDS = ("stable", "mild_pps", "strong_pps")
SHIFT_KINDS = ("new_profile", "small_change", "selection_lost", "selection_gained")
# The components under which there is selection to lose or gain. From flat to flat is no shift.
_SELECTED = slice(2, None)


class Evidence(NamedTuple):
    """What each site's history says of each hypothesis.

    Attributes:
        null: The log evidence of `NULL_KINDS`, as (site, kind), and likewise `shift`.
        by_scale: The log evidence of no shift, as (site, level of PPS, scale).
        likeliest: The likeliest shift as (site, contrast), as an index for `shift_prior`.
        contrasts: Each site's likeliest contrast.
    """

    null: np.ndarray
    shift: np.ndarray
    by_scale: np.ndarray
    likeliest: np.ndarray
    contrasts: np.ndarray


def shift_prior(prior: Prior, index: int) -> Gaussian:
    """The prior on both sides of a contrast that `Evidence.likeliest` names."""
    first, second = divmod(index, len(SCALES))
    if first == len(SCALES):
        return prior.nudges[second]
    return prior.redrawn(SCALES[first], SCALES[second])


def weigh(
    design: Design, neutral: Neutral, prior: Prior, learned: Learned | None, histories: Histories
) -> Evidence:
    """Learned profiles, if there are any, are one more component of the prior beside its scales."""
    tallies, together = histories.tallies(design, neutral), np.zeros(design.num_conditions, int)
    levels = [tallies.evidence(together, prior.singles, pps).log_evidence for pps in PPS]
    by_scale = np.stack(levels, axis=1)
    log_weights = mixed_weights = np.log(prior.weights)
    null = log_total(by_scale + log_weights)
    if learned:
        wholes, halves = learned.weigh(design, histories)
        rest, share = np.log([1 - learned.share, learned.share])
        mixed_weights = np.r_[log_weights + rest, share]
        null[:, learned.levels] = np.logaddexp(null[:, learned.levels] + rest, wholes + share)

    selected_weights = mixed_weights[_SELECTED] - log_total(mixed_weights[_SELECTED])
    shifts, likeliest = [], []
    for index, contrast in enumerate(design.contrasts):
        sides = [
            tallies.evidence(np.where(contrast == side, 0, LEFT_OUT), prior.singles)
            for side in (0, 1)
        ]
        if learned:
            sides = [
                _with_component(fits, halves[:, index, side], prior)
                for side, fits in enumerate(sides)
            ]
        apart = _with_shared_rate(sides[0], sides[1], prior)
        redrawn = apart + mixed_weights[:, None] + mixed_weights
        nudged = tallies.evidence(contrast, prior.nudges).log_evidence + log_weights
        shifts.append(
            [
                log_total(redrawn.reshape(len(null), -1)),
                log_total(nudged),
                log_total(apart[:, _SELECTED, 0] + selected_weights),
                log_total(apart[:, 0, _SELECTED] + selected_weights),
            ]
        )
        gaussian = apart[:, : len(SCALES), : len(SCALES)] + log_weights[:, None] + log_weights
        likeliest.append(np.c_[gaussian.reshape(len(null), -1), nudged].argmax(axis=1))
    by_contrast = np.transpose(shifts)
    shift = log_total(by_contrast) - np.log(len(shifts))
    best = by_contrast.max(axis=1).argmax(axis=1)
    return Evidence(null, shift, by_scale, np.transpose(likeliest), best)


def _with_component(fits: Fits, log_evidence: np.ndarray, prior: Prior) -> Fits:
    """With one more component, which says nothing about the site's rate."""
    added = np.broadcast_arrays(log_evidence, prior.rate_mean, prior.rate_deviation**2)
    return Fits(*(np.c_[old, new] for old, new in zip(fits, added, strict=True)))


def _with_shared_rate(first: Fits, second: Fits, prior: Prior) -> np.ndarray:
    """The log evidence of unrelated profiles at one rate, as (site, first's scale, second's).

    Each side was fitted with a rate of its own. The overlap of the two rates' posteriors, over
    their prior, is the factor by which sharing the rate changes the evidence.
    """
    evidence, rates, variances = (values[:, :, None] for values in first)
    other_evidence, other_rates, other_variances = (values[:, None] for values in second)
    rates, other_rates = rates - prior.rate_mean, other_rates - prior.rate_mean
    precision = 1 / variances + 1 / other_variances - 1 / prior.rate_deviation**2
    overlap = (
        (rates / variances + other_rates / other_variances) ** 2 / precision
        - rates**2 / variances
        - other_rates**2 / other_variances
        + np.log(prior.rate_deviation**2 / (variances * other_variances * precision))
    )
    return evidence + other_evidence + overlap / 2
