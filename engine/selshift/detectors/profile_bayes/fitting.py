"""Fit the parameters that a gene's sites share."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from selshift.detectors.profile_bayes import learning
from selshift.detectors.profile_bayes.design import Design, blocks, spread
from selshift.detectors.profile_bayes.histories import Histories, map_sites
from selshift.detectors.profile_bayes.hypotheses import Evidence, Fits, fit_unshifted
from selshift.detectors.profile_bayes.mixtures import fitted_weights, log_total, shares
from selshift.detectors.profile_bayes.model import GeneModel
from selshift.detectors.profile_bayes.neutral import Neutral
from selshift.detectors.profile_bayes.prior import Prior
from selshift.detectors.profile_bayes.protein import fit_to_proteins
from selshift.runtime.job import Job

_PILOT_SITES, _PILOT_ROUNDS = 256, 3
_PRIOR_SITES, _PRIOR_ROUNDS = 1024, 4
# Imagined sites, which hold the estimates of a short gene near sensible values.
_IMAGINED_NULL = np.array([16, 1.5, 0.5])
_IMAGINED_SHIFTS = np.array([0.8, 0.8, 0.3, 0.1])
_IMAGINED_SCALES = 30
_IMAGINED_RATES = 2
_LEAST_RATE_DEVIATION = 0.1
_EVEN_SHARE = 0.5
_COMMON = 0.2


class Fit(NamedTuple):
    model: GeneModel
    histories: Histories
    evidence: Evidence


def fit_gene(design: Design, tokens: np.ndarray, job: Job) -> Fit:
    """`tokens` is (tip, site), and each site has at least one residue."""
    neutral, histories = _fit_neutral(design, tokens, job.part(0, 0.5))
    return fit_selection(design, neutral, histories, job.part(0.5, 1))


def fit_selection(design: Design, neutral: Neutral, histories: Histories, job: Job) -> Fit:
    sample = histories.at(spread(histories.num_sites, _PRIOR_SITES))
    prior, levels, fits = _fit_prior(design, neutral, sample, job.part(0, 0.2))
    imagined = np.r_[_IMAGINED_NULL, _IMAGINED_SHIFTS]
    model = GeneModel(design, neutral, prior, imagined / imagined.sum())

    is_long = histories.num_sites >= learning.FEWEST_SITES
    if is_long and design.num_conditions <= learning.MOST_CONDITIONS:
        common = [0, *(np.flatnonzero(levels[1:] > _COMMON) + 1)]
        part = job.part(0.2, 0.6)
        learned = learning.learn_profiles(design, neutral, prior, common, histories, part)
        gaussian = log_total(fits.log_evidence + np.log(prior.weights))[:, common]
        rivals = np.stack([gaussian, learned.log_evidence(design, sample)[0]], axis=1)
        share = fitted_weights(log_total(rivals + np.log(levels[common])), np.array([20, 1.0]))[1]
        model = replace(model, learned=learned, learned_share=share)

    evidence = model.weigh(histories, job.part(0.6, 1))
    weights = fitted_weights(np.c_[evidence.null, evidence.shift], imagined)
    return Fit(replace(model, kind_weights=weights), histories, evidence)


def _fit_neutral(design: Design, tokens: np.ndarray, job: Job) -> tuple[Neutral, Histories]:
    """EM on a sample of the sites, and one last round on them all."""
    pilot = tokens[:, spread(tokens.shape[1], _PILOT_SITES)]
    neutral = Neutral.guess(design.code, design.num_conditions, _first_rate(design, pilot))
    rounds = [pilot] * _PILOT_ROUNDS + [tokens]
    bounds = np.cumsum([0, *(each.shape[1] for each in rounds)])
    for index, sites in enumerate(rounds):
        part = job.part(*bounds[index : index + 2] / bounds[-1])
        histories, counts = map_sites(design, neutral, sites, part)
        if design.is_codon:
            times = histories.times.sum(axis=0, dtype=float)[:, design.code.changes.source]
            neutral = neutral.fitted(counts, times * design.code.changes.synonymous)
        else:
            neutral = fit_to_proteins(design, neutral, histories, counts, part.part(1, 1))
    return neutral, histories


def _first_rate(design: Design, tokens: np.ndarray) -> float:
    """Mutations per base and unit of length, roughly, from how many states the sites show."""
    alphabet = design.alphabet
    states = (alphabet.codons if design.is_codon else alphabet.residues)[tokens]
    ordered = np.sort(states, axis=0)
    changes = ((ordered[1:] != ordered[:-1]) & (ordered[:-1] >= 0)).sum() + 1
    return changes / tokens.shape[1] / design.tree.total_length * (1 if design.is_codon else 2)


def _fit_prior(
    design: Design, neutral: Neutral, histories: Histories, job: Job
) -> tuple[Prior, np.ndarray, Fits]:
    """The prior as if no site had shifted, the share of each level of PPS, and the last fits."""
    each = blocks(histories.num_sites, design.block_size)
    tallies = [histories.at(sites).tallies(design, neutral) for sites in each]

    def fit_all(prior: Prior, part: Job) -> Fits:
        parts = part.map(lambda block: fit_unshifted(design, prior, block), tallies)
        return Fits(*map(np.concatenate, zip(*parts, strict=True)))

    prior = Prior.guess()
    even, levels = prior.weights, _IMAGINED_NULL / _IMAGINED_NULL.sum()
    weights = even
    for index in range(_PRIOR_ROUNDS):
        fits = fit_all(prior, job.part(index / _PRIOR_ROUNDS, (index + 1) / _PRIOR_ROUNDS))
        by_scale = log_total(fits.log_evidence.swapaxes(1, 2) + np.log(levels))
        weights = fitted_weights(by_scale, _IMAGINED_SCALES * even, 30)
        levels = fitted_weights(log_total(fits.log_evidence + np.log(weights)), _IMAGINED_NULL, 30)
        if index < _PRIOR_ROUNDS - 1:
            prior = _with_rates_fitted(prior, fits, np.outer(levels, weights))
    return replace(prior, weights=weights + _EVEN_SHARE * (even - weights)), levels, fits


def _with_rates_fitted(prior: Prior, fits: Fits, weights: np.ndarray) -> Prior:
    """MacKay's update. It counts each site by how far it narrows the prior, and so outruns EM."""
    evidence, rates, variances = (values.reshape(len(values), -1) for values in fits)
    chances = shares(evidence + np.log(weights).ravel())
    offsets = (chances * rates).sum(axis=1) - prior.rate_mean
    spreads = (chances * (variances + (rates - prior.rate_mean) ** 2)).sum(axis=1) - offsets**2
    variance = prior.rate_deviation**2
    informed = np.maximum(1 - spreads / variance, 0).sum()
    step = (offsets.sum() - prior.rate_mean * variance) / (informed + variance)
    squares = (offsets**2).sum() + _IMAGINED_RATES * Prior.guess().rate_deviation ** 2
    deviation = np.sqrt(squares / (informed + _IMAGINED_RATES))
    return replace(
        prior,
        rate_mean=prior.rate_mean + float(np.clip(step, -1, 1)),
        rate_deviation=float(np.clip(deviation, _LEAST_RATE_DEVIATION, 2)),
    )
