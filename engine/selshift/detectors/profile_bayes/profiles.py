"""Each site's amino-acid preferences in each condition."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from selshift.data.genetic_code import AMINO_ACIDS
from selshift.detectors.profile_bayes.design import STREAM, blocks
from selshift.detectors.profile_bayes.fitting import Fit
from selshift.detectors.profile_bayes.hypotheses import shift_prior
from selshift.detectors.profile_bayes.mixtures import pick, shares
from selshift.detectors.profile_bayes.prior import PPS, SCALES
from selshift.likelihood.evidence import Posterior, Tallies, residue_pairs
from selshift.runtime.job import Job

# Of 80 draws, the second from each end bound 95% of the distribution.
_DRAWS = 80
_LIMITS = [1, -2]
# With no shift, half of the draws come from each of two components, at these quantiles.
_QUANTILES = np.array([0.25, 0.85])
_SHARPER = np.float32(8)
_RESIDUES = len(AMINO_ACIDS)


class Profiles(NamedTuple):
    """Preferences, allowing for both a shift and none. They sum to 1 over the amino acids.

    Attributes:
        centres: As (site, condition, amino acid).
        intervals: Their 95% limits, with a last axis of (lower, upper).
    """

    centres: np.ndarray
    intervals: np.ndarray


def estimate_profiles(fit: Fit, job: Job) -> Profiles:
    normals = job.random(STREAM, 2).normal(size=(_DRAWS // 2, 2 * _RESIDUES + 1))
    # Most sites need few draws of a shift, so those of like chances go together.
    order = np.argsort(fit.posteriors, kind="stable")
    parts = job.map(
        lambda block: _estimate(fit, order[block], normals),
        blocks(len(order), 4 * fit.model.design.block_size),
    )
    return Profiles(*(np.concatenate(each)[np.argsort(order)] for each in zip(*parts, strict=True)))


def profiles_if_shifted(fit: Fit, sites: np.ndarray, job: Job) -> np.ndarray:
    """On each side of each site's likeliest contrast, as (site, side, amino acid)."""
    sides, contrasts = np.empty((len(sites), 2, _RESIDUES)), fit.evidence.contrasts[sites]
    for contrast in np.unique(contrasts).tolist():
        places = np.flatnonzero(contrasts == contrast)
        for block in blocks(len(places), 4 * fit.model.design.block_size):
            job.check()
            sides[places[block]] = _sides(_shifted(fit, sites[places[block]], contrast, None))
    return sides


def null_components(fit: Fit, sites: np.ndarray) -> np.ndarray:
    """The probability of each level of PPS and scale, flattened, if there was no shift."""
    weights = np.outer(fit.model.null_weights, fit.model.prior.weights)
    return shares((fit.evidence.by_scale[sites] + np.log(weights)).reshape(len(sites), -1))


def unshifted_posterior(
    fit: Fit, sites: np.ndarray, components: np.ndarray, normals: np.ndarray | None, weighted: bool
) -> Posterior:
    """Each site under its own component, numbered as in `null_components`."""
    together = np.zeros(fit.model.design.num_conditions, np.int64)

    def posterior(tallies: Tallies, component: int) -> Posterior:
        level, scale = divmod(component, len(SCALES))
        prior = fit.model.prior.singles[scale]
        return tallies.posterior(
            together, prior, pps=PPS[level], normals=normals, weighted=weighted
        )

    return _by_component(fit, sites, components, posterior)


def _shifted(fit: Fit, sites: np.ndarray, contrast: int, normals: np.ndarray | None) -> Posterior:
    vectors, prior = fit.model.design.contrasts[contrast], fit.model.prior
    return _by_component(
        fit,
        sites,
        fit.evidence.likeliest[sites, contrast],
        lambda tallies, index: tallies.posterior(
            vectors, shift_prior(prior, index), normals=normals
        ),
    )


def _sides(shift: Posterior) -> np.ndarray:
    return shares(shift.modes[:, :-1].reshape(-1, 2, _RESIDUES).astype(float))


def _by_component(
    fit: Fit,
    sites: np.ndarray,
    components: np.ndarray,
    posterior: Callable[[Tallies, int], Posterior],
) -> Posterior:
    design, neutral = fit.model.design, fit.model.neutral
    parts = [
        posterior(fit.histories.at(sites[components == each]).tallies(design, neutral), each)
        for each in np.unique(components).tolist()
    ]
    places = np.argsort(np.argsort(components, kind="stable"))
    return Posterior(*(np.concatenate(each)[places] for each in zip(*parts, strict=True)))


def _estimate(fit: Fit, sites: np.ndarray, normals: np.ndarray) -> Profiles:
    design, chances = fit.model.design, fit.posteriors[sites, None]
    by_level = null_components(fit, sites).reshape(len(sites), len(PPS), -1)
    scales = pick(by_level.sum(axis=1), _QUANTILES)
    components = by_level.sum(axis=2).argmax(axis=1) * len(SCALES) + scales.T
    halves = [
        unshifted_posterior(fit, sites, each, normals[half::2], weighted=False)
        for half, each in enumerate(components)
    ]
    unshifted = np.mean([shares(half.modes[:, :-1].astype(float)) for half in halves], axis=0)
    # Interleaved, so that the draws of a shift replace as many of each half.
    null_draws = np.empty((len(sites), _RESIDUES, _DRAWS), np.float32)
    for index, half in enumerate(halves):
        null_draws[:, :, index::2] = half.draws[:, :, :-1].swapaxes(1, 2)

    normals = normals[: math.ceil(len(normals) * chances.max())]
    is_shifted = np.arange(2 * len(normals)) + 0.5 < _DRAWS * chances
    held = _held_residues(fit, sites)
    centres = np.empty((len(sites), design.num_conditions, _RESIDUES))
    intervals = np.empty((*centres.shape, 2))
    for index, contrast in enumerate(design.contrasts):
        shift = _shifted(fit, sites, index, normals)
        for side in (0, 1) if design.num_conditions == 2 else (1,):
            condition = (contrast == side).argmax()
            centres[:, condition] = unshifted + chances * (_sides(shift)[:, side] - unshifted)
            own = shift.draws[:, :, side * _RESIDUES : (side + 1) * _RESIDUES].swapaxes(1, 2)
            draws = null_draws.copy()
            np.copyto(draws[:, :, : own.shape[2]], own, where=is_shifted[:, None])
            intervals[:, condition] = _limits(draws, held)
    np.minimum(intervals[..., 0], centres, out=intervals[..., 0])
    np.maximum(intervals[..., 1], centres, out=intervals[..., 1])
    return Profiles(centres, intervals)


def _held_residues(fit: Fit, sites: np.ndarray) -> np.ndarray:
    """Whether each site has probably held each residue, somewhere on the tree."""
    arrivals = np.eye(_RESIDUES, dtype=np.float32)[residue_pairs(fit.model.design.code).ends[:, 1]]
    visits = fit.histories.roots[sites] + fit.histories.counts[sites].sum(axis=1) @ arrivals
    return visits >= np.minimum(0.5, visits.max(axis=1, keepdims=True))


def _limits(fitness: np.ndarray, held: np.ndarray) -> np.ndarray:
    """From draws as (site, residue, draw), which it overwrites, limits as (site, residue, 2).

    The data say little of residues that a site never held. The limits assume that none is its
    best, by reflecting draws that say so: residues out of mutation's reach would otherwise make
    every interval run from 0 to 1. And every third draw lowers them all, since nothing but the
    prior bounds them from below.
    """
    fitness -= fitness.max(axis=1, keepdims=True, where=held[:, :, None], initial=-np.inf)
    costs = np.abs(fitness, out=fitness)
    costs[:, :, ::3] += _SHARPER * ~held[:, :, None]
    preferences = np.exp(np.negative(np.minimum(costs, 60, out=costs), out=costs), out=costs)
    preferences /= preferences.sum(axis=1, keepdims=True)
    preferences.sort(axis=2)
    return preferences[:, :, _LIMITS]
