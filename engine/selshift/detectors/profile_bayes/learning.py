"""Profiles that recur among the sites of a long alignment, found by EM."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial, reduce

import numpy as np

from selshift.detectors.profile_bayes.design import STREAM, Design, blocks, spread
from selshift.detectors.profile_bayes.histories import Histories
from selshift.detectors.profile_bayes.library import Library
from selshift.detectors.profile_bayes.mixtures import log_total, shares, shares_and_total
from selshift.detectors.profile_bayes.neutral import Neutral
from selshift.detectors.profile_bayes.prior import PPS, SCALES, Prior, residue_covariance
from selshift.runtime.job import Job

FEWEST_SITES = 2000
MOST_CONDITIONS = 8
_MOST_SITES = 12288
_SITES_PER_PROFILE = 16
_MOST_PROFILES = 512
_PASSES = 6
_SITES_PER_STEP = 2048
_TETHER = 3.0  # The scale of the prior that holds each profile near where it began.


@dataclass(frozen=True, eq=False)
class Learned:
    """Attributes:
    libraries: The same profiles at some levels of `PPS`, by its index. The first is 0.
    """

    libraries: dict[int, Library]
    log_weights: np.ndarray

    def log_evidence(self, design: Design, histories: Histories) -> tuple[np.ndarray, np.ndarray]:
        """Of the whole history as (site, level), and of its parts as (site, contrast, side)."""
        wholes, sides = self.log_posteriors(design, histories)
        return log_total(wholes).T, log_total(sides).transpose(2, 0, 1)

    def log_posteriors(self, design: Design, histories: Histories) -> tuple[np.ndarray, np.ndarray]:
        """Unscaled, as (level, site, profile) and as (contrast, side, site, profile)."""
        logs = [library.log_likelihoods(histories) for library in self.libraries.values()]
        wholes = np.stack([part.sum(axis=0) for part in logs])
        sides = np.tensordot(design.sides, logs[0], 1)
        wholes += self.log_weights
        sides += self.log_weights
        return wholes, sides


def learn_profiles(
    design: Design,
    neutral: Neutral,
    prior: Prior,
    levels: list[int],
    histories: Histories,
    job: Job,
) -> Learned:
    """Move random draws of the prior towards the sites that they explain, with or without shifts.

    Args:
        levels: The indices of `PPS` that are common in the gene, beginning with 0.
    """
    sites = spread(histories.num_sites, _MOST_SITES)
    count = min(_MOST_PROFILES, len(sites) // _SITES_PER_PROFILE)
    rng = job.random(STREAM, 1)
    profiles = rng.normal(size=(count, 21))
    profiles[:, :-1] = profiles[:, :-1] @ np.linalg.cholesky(residue_covariance()).T
    profiles[:, :-1] *= rng.choice(SCALES, (count, 1), p=prior.weights)
    profiles[:, -1] = prior.rate_mean + prior.rate_deviation * profiles[:, -1]
    tether = prior.single(_TETHER)._replace(mean=profiles)

    def built(members: np.ndarray) -> Learned:
        libraries = {level: Library.of(design, neutral, profiles, PPS[level]) for level in levels}
        return Learned(libraries, np.log((members + 1) / (members + 1).sum(), dtype=np.float32))

    learned = built(np.zeros(count))
    kinds = np.r_[np.full(len(levels), 9 / len(levels)), 1]
    num_steps = -(-len(sites) // _SITES_PER_STEP)
    # Incremental EM: a step replaces what one batch contributes, and refits to all batches.
    contributions: dict[int, list[np.ndarray]] = {}
    for step in range(_PASSES * num_steps):
        batch = sites[step % num_steps :: num_steps]
        parts = job.part(step / _PASSES / num_steps, (step + 1) / _PASSES / num_steps).map(
            partial(_share_out, design, learned, kinds, histories),
            [batch[block] for block in blocks(len(batch), 256)],
        )
        contributions[step % num_steps] = _summed(parts)
        *pooled, members, kinds = _summed(contributions.values())
        tallies = Histories(*pooled).tallies(design, neutral)
        pps = np.repeat(PPS[levels], design.num_conditions)
        profiles = tallies.posterior(np.zeros(len(pps), int), tether, pps=pps, start=profiles).modes
        learned = built(members)
    return learned


def _summed(parts: Iterable[Sequence[np.ndarray]]) -> list[np.ndarray]:
    return [reduce(np.add, each) for each in zip(*parts, strict=True)]


def _share_out(
    design: Design, learned: Learned, kinds: np.ndarray, histories: Histories, sites: np.ndarray
) -> tuple[np.ndarray, ...]:
    """Each profile's share of the sites' histories, its members, and the members of each kind."""
    histories = histories.at(sites)
    (wholes, null), (sides, apart) = map(
        shares_and_total, learned.log_posteriors(design, histories)
    )
    weights = np.r_[kinds[:-1], np.full(len(apart), kinds[-1] / len(apart))] + 1
    chances = shares(np.vstack([null, apart.sum(axis=1)]).T + np.log(weights)).T.astype(np.float32)
    wholes *= chances[: len(null), :, None]
    sides *= chances[len(null) :, None, :, None]
    owners = np.repeat(wholes[:, None], design.num_conditions, axis=1)
    owners[0] += np.tensordot(design.sides, sides, ((0, 1), (0, 1)))
    owners = owners.swapaxes(2, 3)

    def pooled(values: np.ndarray) -> np.ndarray:
        return (owners @ values.swapaxes(0, 1)).reshape(-1, *owners.shape[2:3], values.shape[2])

    return (
        pooled(histories.counts).swapaxes(0, 1),
        pooled(histories.times).swapaxes(0, 1),
        owners[:, design.root_condition].sum(axis=0) @ histories.roots,
        wholes.sum(axis=(0, 1)) + sides.sum(axis=(0, 1, 2)),
        np.r_[chances[: len(null)].sum(axis=1), chances[len(null) :].sum()],
    )
