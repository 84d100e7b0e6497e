"""Profiles that recur among the sites of a long alignment, found by EM."""

from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from selshift.detectors.profile_bayes.design import STREAM, Design, blocks, spread
from selshift.detectors.profile_bayes.histories import Histories
from selshift.detectors.profile_bayes.library import feature_table, features_of, histories_of
from selshift.detectors.profile_bayes.mixtures import fitted_weights, log_total
from selshift.detectors.profile_bayes.neutral import Neutral
from selshift.detectors.profile_bayes.prior import PPS, SCALES, Prior, residue_covariance
from selshift.likelihood.lane_functions import WIDTH
from selshift.likelihood.library_kernel import share_sites
from selshift.runtime.job import Job
from selshift.runtime.lanes import aligned_zeros

_FEWEST_SITES, _MOST_SITES = 2000, 16384
_MOST_CONDITIONS = 8
_SITES_PER_PROFILE, _MOST_PROFILES = 16, 512
_STEPS = 10
_SITES_PER_BLOCK = 2500
_TETHER = 5.0  # The scale of the prior that holds each profile near where it began.
# Sites at each level of PPS, and shifted ones. After a trial, a rare level is dropped.
_FIRST_KINDS = np.array([0.4, 0.4, 0.1, 0.1])
_TRIAL_STEPS, _RARE = 2, 0.05


class Shares(NamedTuple):
    """What learned profiles make of some sites.

    Attributes:
        wholes: The log evidence of one profile for the whole tree, as (site, level).
        sides: That of one profile for each side of a contrast, as (site, contrast, side).
        features: Each profile's share of the histories, as (level, condition, feature, profile).
        members: Each profile's share of the sites.
    """

    wholes: np.ndarray
    sides: np.ndarray
    features: np.ndarray
    members: np.ndarray


@dataclass(frozen=True, eq=False)
class Learned:
    """Learned profiles, ready to weigh histories against.

    Attributes:
        levels: The indices into `PPS` that the gene needs. The first is 0.
        tables: For each of those levels, the `feature_table` of the profiles.
        kinds: The share of sites at each of those levels, and last of shifted sites.
        share: The profiles' weight in the prior, beside its Gaussians.
    """

    levels: np.ndarray
    tables: np.ndarray
    log_weights: np.ndarray
    kinds: np.ndarray
    share: float = 1.0

    def weigh(self, design: Design, features: np.ndarray, share_out: bool = False) -> Shares:
        levels, contrasts = len(self.levels), len(design.contrasts)
        everywhere = np.ones((levels, design.num_conditions))
        conditions = np.vstack([everywhere, *design.sides]) > 0
        log_priors = np.log(np.r_[self.kinds[:-1], [self.kinds[-1] / contrasts] * contrasts])
        evidence = np.empty((len(features), len(conditions)))
        sums = aligned_zeros((levels * share_out, *self.tables.shape[1:]), np.float32)
        members = np.zeros_like(self.log_weights)
        share_sites(
            features,
            self.tables,
            self.log_weights,
            np.r_[:levels, [0] * 2 * contrasts],
            conditions,
            np.r_[:levels, levels + np.arange(2 * contrasts) // 2],
            log_priors,
            evidence,
            sums,
            members,
            aligned_zeros((len(conditions), len(members)), np.float32),
            np.empty(len(log_priors)),
            np.empty((features[0].size, 2), np.int64),
            np.empty(WIDTH, np.float32),
        )
        sides = evidence[:, levels:].reshape(len(features), contrasts, 2)
        return Shares(evidence[:, :levels], sides, sums, members)


def can_learn(design: Design, num_sites: int) -> bool:
    return num_sites >= _FEWEST_SITES and design.num_conditions <= _MOST_CONDITIONS


def learn_profiles(
    design: Design, neutral: Neutral, prior: Prior, histories: Histories, job: Job
) -> Learned:
    """Move random draws of the prior towards the sites that they explain, shifted or not."""
    sites = spread(histories.num_sites, _MOST_SITES)
    # Sites with the same residue use the same rows of the tables, which then stay in the cache.
    sites = sites[np.argsort(histories.roots[sites].argmax(axis=1), kind="stable")]
    parts = [
        features_of(design, histories.at(sites[b])) for b in blocks(len(sites), _SITES_PER_BLOCK)
    ]
    count = min(_MOST_PROFILES, len(sites) // _SITES_PER_PROFILE // WIDTH * WIDTH)
    profiles = _first_profiles(prior, count, job.random(STREAM, 1))
    tether = prior.single(_TETHER)._replace(mean=profiles)

    def built(levels: np.ndarray, members: np.ndarray, kinds: np.ndarray) -> Learned:
        tables = np.stack([feature_table(design, neutral, profiles, pps) for pps in PPS[levels]])
        log_weights = np.log((members + 1) / (members + 1).sum(), dtype=np.float32)
        return Learned(levels, tables, log_weights, kinds / kinds.sum())

    learned = built(np.arange(len(PPS)), np.zeros(count), _FIRST_KINDS)
    for step in range(_STEPS):
        weigh = partial(learned.weigh, design, share_out=True)
        wholes, sides, features, members = zip(
            *job.part(step / _STEPS, (step + 1) / _STEPS).map(weigh, parts), strict=True
        )
        shifted = log_total(np.vstack(sides).sum(axis=2)) - np.log(len(design.contrasts))
        kinds = fitted_weights(np.c_[np.vstack(wholes), shifted], 10 * learned.kinds + 1, 20)
        kept = (kinds[:-1] > _RARE) | (learned.levels == 0) | (step < _TRIAL_STEPS)

        pooled = np.sum(features, axis=0)[kept].reshape(-1, *features[0].shape[2:])
        tallies = histories_of(design, pooled.transpose(2, 0, 1)).tallies(design, neutral)
        pps = np.repeat(PPS[learned.levels[kept]], design.num_conditions)
        profiles = tallies.posterior(np.zeros(len(pps), int), tether, pps=pps, start=profiles).modes
        learned = built(learned.levels[kept], np.sum(members, axis=0), kinds[np.r_[kept, True]])
    return learned


def with_share(learned: Learned, wholes: np.ndarray, gaussian: np.ndarray) -> Learned:
    """Fit the profiles' weight, from their log evidence and the Gaussians' as (site, level)."""
    rivals = np.stack([gaussian[:, learned.levels], wholes], axis=1) + np.log(learned.kinds[:-1])
    return replace(learned, share=fitted_weights(log_total(rivals), np.array([20, 1.0]))[1])


def _first_profiles(prior: Prior, count: int, rng: np.random.Generator) -> np.ndarray:
    covariance = residue_covariance()
    fitness = rng.normal(size=(count, len(covariance))) @ np.linalg.cholesky(covariance).T
    fitness *= rng.choice(SCALES, (count, 1), p=prior.weights)
    # The rates are centred on that of mutation, which leaves an excess of change to PPS.
    return np.c_[fitness, rng.normal(0, prior.rate_deviation, count)]
