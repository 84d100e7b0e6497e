"""Profiles that recur among the sites of a long alignment, found by stochastic EM.

A profile that was fitted to a site would vouch for it, and hide its shift. So the sites are dealt
into folds, and each fold only ever meets profiles that were fitted to the others.
"""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from selshift.detectors.profile_bayes.design import STREAM, Design, blocks, spread
from selshift.detectors.profile_bayes.histories import Histories
from selshift.detectors.profile_bayes.library import (
    Library,
    feature_table,
    features_of,
    histories_of,
)
from selshift.detectors.profile_bayes.mixtures import fitted_weights, log_total
from selshift.detectors.profile_bayes.neutral import Neutral
from selshift.detectors.profile_bayes.prior import PPS, SCALES, Prior, residue_covariance
from selshift.likelihood.lane_functions import WIDTH
from selshift.runtime.job import Job

_FOLDS = 4  # It divides `Design.block_size`, so a site's fold follows from its place in a block.
_FEWEST_SITES, _MOST_SITES = 2000, 16384
_MOST_CONDITIONS = 8
_SITES_PER_PROFILE, _MOST_PROFILES = 16, 512
_SWEEPS, _POOLED_SWEEPS = 8, 3
_SITES_PER_BLOCK = 1280
_TETHER = 5.0  # The scale of the prior that holds each profile near a random draw.
# Sites at each level of PPS, and shifted ones. After a trial, a rare level is dropped.
_FIRST_KINDS = np.array([0.4, 0.4, 0.1, 0.1])
_TRIAL_SWEEP, _RARE = 1, 0.05


@dataclass(frozen=True, eq=False)
class Learned:
    """A library for each fold. Sites are dealt to the folds in turn.

    Attributes:
        share: The libraries' weight in the prior, beside its Gaussians.
    """

    libraries: list[Library]
    share: float = 1.0

    @property
    def levels(self) -> np.ndarray:
        return self.libraries[0].levels

    def weigh(self, design: Design, histories: Histories) -> tuple[np.ndarray, np.ndarray]:
        """`Shares.wholes` and `Shares.sides`, of sites of which the first is in the first fold."""
        wholes = np.empty((histories.num_sites, len(self.levels)))
        sides = np.empty((histories.num_sites, len(design.contrasts), 2))
        for fold, library in enumerate(self.libraries[: histories.num_sites]):
            sites = slice(fold, None, _FOLDS)
            found = library.weigh(design, features_of(design, histories.at(sites)))
            wholes[sites], sides[sites] = found.wholes, found.sides
        return wholes, sides

    def with_share(self, design: Design, histories: Histories, gaussian: np.ndarray) -> "Learned":
        """Fit the libraries' weight, given the Gaussians' log evidence as (site, level)."""
        rivals = np.stack([gaussian[:, self.levels], self.weigh(design, histories)[0]], axis=1)
        evidence = log_total(rivals + np.log(self.libraries[0].kinds[:-1]))
        return replace(self, share=fitted_weights(evidence, np.array([20, 1.0]))[1])


def can_learn(design: Design, num_sites: int) -> bool:
    return num_sites >= _FEWEST_SITES and design.num_conditions <= _MOST_CONDITIONS


def dealt(num_sites: int, most: int) -> np.ndarray:
    """At most so many sites from all along the gene, each of which stays in its fold."""
    return (_FOLDS * spread(num_sites // _FOLDS, most // _FOLDS)[:, None] + range(_FOLDS)).ravel()


def learn_profiles(
    design: Design, neutral: Neutral, prior: Prior, histories: Histories, job: Job
) -> Learned:
    """Visit each fold in turn: draw profiles given the others, and share its sites among them.

    A draw is the likeliest profile under a prior centred on a random one. So the profiles vary
    in whatever their sites leave open, and those that have no sites start afresh.
    """
    sites, rng = dealt(histories.num_sites, _MOST_SITES), job.random(STREAM, 1)
    folds = [_in_blocks(design, histories.at(sites[fold::_FOLDS])) for fold in range(_FOLDS)]
    count = min(_MOST_PROFILES, len(sites) // _SITES_PER_PROFILE // WIDTH * WIDTH)
    levels, kinds, profiles = np.arange(len(PPS)), _FIRST_KINDS, _random_profiles(prior, count, rng)
    sums = np.zeros((_FOLDS, len(levels), *folds[0][0].shape[1:], count), np.float32)
    members = np.zeros((_FOLDS, count), np.float32)
    drawn: list[list[Library]] = [[] for _ in folds]

    for sweep, part in enumerate(job.parts(_SWEEPS)):
        evidence = []
        for fold, step in enumerate(part.parts(_FOLDS)):
            sums[fold] = members[fold] = 0
            pooled = sums.sum(axis=0).reshape(-1, *sums.shape[3:]).transpose(2, 0, 1)
            pps = np.repeat(PPS[levels], design.num_conditions)
            tether = prior.single(_TETHER)._replace(mean=_random_profiles(prior, count, rng))
            tallies = histories_of(design, pooled).tallies(design, neutral)
            profiles = tallies.posterior(0 * pps.astype(int), tether, pps=pps, start=profiles).modes

            tables = np.stack([feature_table(design, neutral, profiles, z) for z in PPS[levels]])
            sizes = members.sum(axis=0) + 1
            library = Library(profiles, levels, tables, np.log(sizes / sizes.sum()), kinds)
            drawn[fold] = [library, *drawn[fold]][:_POOLED_SWEEPS]
            for found in step.map(partial(library.weigh, design, share_out=True), folds[fold]):
                sums[fold] += found.features
                members[fold] += found.members
                shifted = log_total(found.sides.sum(axis=2)) - np.log(len(design.contrasts))
                evidence.append(np.c_[found.wholes, shifted])
        kinds = fitted_weights(np.vstack(evidence), 10 * kinds + 1, 20)
        if _TRIAL_SWEEP <= sweep < _SWEEPS - _POOLED_SWEEPS:
            kept = (kinds[:-1] > _RARE) | (levels == 0)
            levels, sums, kinds = levels[kept], sums[:, kept], kinds[np.r_[kept, True]]
    return Learned([_joined(libraries) for libraries in drawn])


def _in_blocks(design: Design, histories: Histories) -> list[np.ndarray]:
    # Sites with the same residue use the same rows of the tables, which then stay in the cache.
    order = np.argsort(histories.roots.argmax(axis=1), kind="stable")
    return [
        features_of(design, histories.at(order[block]))
        for block in blocks(len(order), _SITES_PER_BLOCK)
    ]


def _joined(libraries: list[Library]) -> Library:
    profiles = np.concatenate([each.profiles for each in libraries])
    tables = np.concatenate([each.tables for each in libraries], axis=3)
    log_weights = np.concatenate([each.log_weights for each in libraries])
    log_weights -= np.log(len(libraries))
    return replace(libraries[0], profiles=profiles, tables=tables, log_weights=log_weights)


def _random_profiles(prior: Prior, count: int, rng: np.random.Generator) -> np.ndarray:
    covariance = residue_covariance()
    fitness = rng.normal(size=(count, len(covariance))) @ np.linalg.cholesky(covariance).T
    fitness *= rng.choice(SCALES, (count, 1), p=prior.weights)
    # The rates are centred on that of mutation, which leaves an excess of change to PPS.
    return np.c_[fitness, rng.normal(0, prior.rate_deviation, count)]
