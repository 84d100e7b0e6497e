"""A finite set of profiles, under which a history's log-likelihood is linear in its features."""

import numpy as np
from numpy.typing import ArrayLike

from selshift.detectors.profile_bayes.design import Design
from selshift.detectors.profile_bayes.histories import Histories
from selshift.detectors.profile_bayes.mixtures import log_total
from selshift.detectors.profile_bayes.neutral import Neutral
from selshift.likelihood.evidence import residue_pairs
from selshift.models.mutation_selection import fixation_factor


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
