"""Each site's amino-acid preferences in each condition."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from selshift.data.genetic_code import AMINO_ACIDS
from selshift.detectors.profile_bayes.design import STREAM, blocks
from selshift.detectors.profile_bayes.histories import Histories
from selshift.detectors.profile_bayes.hypotheses import Evidence, shift_prior
from selshift.detectors.profile_bayes.mixtures import shares
from selshift.detectors.profile_bayes.model import GeneModel
from selshift.detectors.profile_bayes.prior import PPS, SCALES
from selshift.likelihood.evidence import Posterior, Tallies
from selshift.runtime.job import Job

# Of 80 draws, the second from each end bound 95% of the distribution.
_DRAWS = 80
_LIMITS = [1, -2]
_RESIDUES = len(AMINO_ACIDS)


class Profiles(NamedTuple):
    """Preferences, which sum to 1 over the amino acids.

    Attributes:
        centres: As (site, condition, amino acid), allowing for both a shift and none.
        intervals: Their 95% limits, with a last axis of (lower, upper).
        if_shifted: On each side of the site's likeliest contrast, as (site, side, amino acid).
    """

    centres: np.ndarray
    intervals: np.ndarray
    if_shifted: np.ndarray


def estimate_profiles(
    model: GeneModel, histories: Histories, evidence: Evidence, chances: np.ndarray, job: Job
) -> Profiles:
    """`chances` are the sites' posterior probabilities of a shift."""
    normals = job.random(STREAM, 2).normal(size=(_DRAWS // 2, 2 * _RESIDUES + 1))

    def estimate(sites: slice) -> Profiles:
        block = Evidence(*(part[sites] for part in evidence))
        return _estimate(model, histories.at(sites), block, chances[sites], normals)

    parts = job.map(estimate, blocks(histories.num_sites, 4 * model.design.block_size))
    return Profiles(*map(np.concatenate, zip(*parts, strict=True)))


def unshifted_posterior(
    model: GeneModel, histories: Histories, components: np.ndarray, normals: np.ndarray
) -> Posterior:
    """Each site under its own component of the null, numbered as in `null_components`."""
    together = np.zeros(model.design.num_conditions, np.int64)

    def fit(tallies: Tallies, component: int) -> Posterior:
        level, scale = divmod(component, len(SCALES))
        prior = model.prior.singles[scale]
        return tallies.posterior(together, prior, pps=PPS[level], normals=normals)

    return _by_component(model, histories, components, fit)


def null_components(model: GeneModel, by_scale: np.ndarray) -> np.ndarray:
    """The probability of each level of PPS and scale, flattened, if there was no shift."""
    weights = np.outer(model.null_weights, model.prior.weights)
    return shares((by_scale + np.log(weights)).reshape(len(by_scale), -1))


def _by_component(
    model: GeneModel,
    histories: Histories,
    components: np.ndarray,
    fit: Callable[[Tallies, int], Posterior],
) -> Posterior:
    parts = [
        fit(histories.at(components == each).tallies(model.design, model.neutral), each)
        for each in np.unique(components).tolist()
    ]
    places = np.argsort(np.argsort(components, kind="stable"))
    return Posterior(*(np.concatenate(each)[places] for each in zip(*parts, strict=True)))


def _estimate(
    model: GeneModel,
    histories: Histories,
    evidence: Evidence,
    chances: np.ndarray,
    normals: np.ndarray,
) -> Profiles:
    design, count = model.design, histories.num_sites
    components = null_components(model, evidence.by_scale).argmax(axis=1)
    null = unshifted_posterior(model, histories, components, normals)
    is_shifted = np.arange(_DRAWS) + 0.5 < _DRAWS * chances[:, None]
    centres = np.empty((count, design.num_conditions, _RESIDUES))
    intervals = np.empty((*centres.shape, 2))
    if_shifted = np.empty((count, 2, _RESIDUES))

    for index, contrast in enumerate(design.contrasts):

        def fit(tallies: Tallies, component: int, contrast: np.ndarray = contrast) -> Posterior:
            return tallies.posterior(contrast, shift_prior(model.prior, component), normals=normals)

        shift = _by_component(model, histories, evidence.likeliest[:, index], fit)
        sides = shares(shift.modes[:, :-1].reshape(count, 2, -1).astype(float))
        best = evidence.contrasts == index
        if_shifted[best] = sides[best]
        for side in (0, 1) if design.num_conditions == 2 else (1,):
            condition = (contrast == side).argmax()
            unshifted = shares(null.modes[:, :-1].astype(float))
            centres[:, condition] = unshifted + chances[:, None] * (sides[:, side] - unshifted)
            own = shift.draws[:, :, side * _RESIDUES : (side + 1) * _RESIDUES]
            intervals[:, condition] = _limits(
                np.where(is_shifted[:, :, None], own, null.draws[:, :, :-1])
            )
    np.minimum(intervals[..., 0], centres, out=intervals[..., 0])
    np.maximum(intervals[..., 1], centres, out=intervals[..., 1])
    return Profiles(centres, intervals, if_shifted)


def _limits(draws: np.ndarray) -> np.ndarray:
    """From fitnesses as (site, draw, residue), the preferences' as (site, residue, limit)."""
    terms = np.ascontiguousarray(draws.swapaxes(1, 2))
    terms -= terms.max(axis=1, keepdims=True)
    np.exp(np.maximum(terms, -60, out=terms), out=terms)
    terms /= terms.sum(axis=1, keepdims=True)
    terms.sort(axis=2)
    return terms[:, :, _LIMITS]
