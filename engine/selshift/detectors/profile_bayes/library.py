"""A finite set of profiles, under which a history's log-likelihood is linear in its features."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from selshift.detectors.profile_bayes.design import Design
from selshift.detectors.profile_bayes.histories import Histories
from selshift.detectors.profile_bayes.mixtures import log_total
from selshift.detectors.profile_bayes.neutral import Neutral
from selshift.likelihood.evidence import residue_pairs
from selshift.likelihood.lane_functions import WIDTH
from selshift.likelihood.library_kernel import share_sites
from selshift.models.mutation_selection import fixation_factor
from selshift.runtime.lanes import aligned_zeros


class Shares(NamedTuple):
    """What a library makes of some sites.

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
class Library:
    """Profiles, ready to weigh histories against.

    Attributes:
        profiles: Rows of 20 fitnesses and a log rate.
        levels: The indices into `PPS` that the gene needs. The first is 0.
        tables: For each of those levels, the `feature_table` of the profiles.
        kinds: The share of sites at each of those levels, and last of shifted sites.
    """

    profiles: np.ndarray
    levels: np.ndarray
    tables: np.ndarray
    log_weights: np.ndarray
    kinds: np.ndarray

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


def features_of(design: Design, histories: Histories) -> np.ndarray:
    """The counts, the times and the root, end to end, as (site, condition, feature)."""
    has_root = np.arange(design.num_conditions) == design.root_condition
    roots = histories.roots[:, None] * has_root[:, None]
    return np.concatenate([histories.counts, histories.times, roots], axis=2)


def histories_of(design: Design, features: np.ndarray) -> Histories:
    pairs = len(residue_pairs(design.code).ends)
    counts, times, roots = np.split(features, [pairs, pairs + len(design.code.codons)], axis=2)
    return Histories(counts, times, roots.sum(axis=1))


def feature_table(
    design: Design, neutral: Neutral, profiles: np.ndarray, pps: ArrayLike
) -> np.ndarray:
    """What each feature adds to a log-likelihood, as (condition, feature, profile).

    Args:
        profiles: Rows of 20 fitnesses and a log rate.
        pps: Of every profile, or of each.
    """
    pairs, columns = residue_pairs(design.code), np.ascontiguousarray(profiles.T, float)
    gains = columns[pairs.ends[:, 1]] - columns[pairs.ends[:, 0]] + pps
    biases = np.outer(neutral.gbgc, pairs.gc_gains)[:, :, None]
    factors = (fixation_factor(np.maximum(gains + biases, -60)) * np.exp(columns[-1])).astype("f4")
    heights = profiles[:, :-1] + neutral.log_residue_frequencies(design.root_condition)
    roots = np.tile((heights - log_total(heights)[:, None]).T, (design.num_conditions, 1, 1))
    parts = np.log(factors), -neutral.pair_rates @ factors, roots
    return np.concatenate(parts, axis=1, dtype=np.float32)
