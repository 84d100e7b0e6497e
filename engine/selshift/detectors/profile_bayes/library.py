"""A finite set of profiles, whose likelihoods for any history are one matrix product."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from selshift.detectors.profile_bayes.design import Design
from selshift.detectors.profile_bayes.histories import Histories
from selshift.detectors.profile_bayes.mixtures import log_total
from selshift.detectors.profile_bayes.neutral import Neutral
from selshift.likelihood.evidence import residue_pairs
from selshift.models.mutation_selection import fixation_factor


@dataclass(frozen=True, eq=False)
class Library:
    """Attributes:
    by_counts: What each count adds to a log-likelihood, as (condition, pair, profile).
    by_times: The same for times, as (condition, codon, profile).
    by_roots: The same for the root, as (residue, profile).
    """

    by_counts: np.ndarray
    by_times: np.ndarray
    by_roots: np.ndarray
    root_condition: int

    @classmethod
    def of(
        cls, design: Design, neutral: Neutral, profiles: np.ndarray, pps: ArrayLike
    ) -> "Library":
        """From rows of 20 fitnesses and a log rate, and the PPS of all or of each."""
        pairs, columns = residue_pairs(design.code), profiles.T.astype(float)
        gains = columns[pairs.ends[:, 1]] - columns[pairs.ends[:, 0]] + pps
        biases = np.outer(neutral.gbgc, pairs.gc_gains)[:, :, None]
        factors = fixation_factor(np.maximum(gains + biases, -60)) * np.exp(columns[-1])
        factors = factors.astype(np.float32)
        heights = profiles[:, :-1] + neutral.log_residue_frequencies(design.root_condition)
        by_roots = (heights - log_total(heights)[:, None]).T.astype(np.float32)
        return cls(np.log(factors), -neutral.pair_rates @ factors, by_roots, design.root_condition)

    def log_likelihoods(self, histories: Histories) -> np.ndarray:
        """As (condition, site, profile), without the terms that no profile affects."""
        logs = histories.counts.swapaxes(0, 1) @ self.by_counts
        logs += histories.times.swapaxes(0, 1) @ self.by_times
        logs[self.root_condition] += histories.roots @ self.by_roots
        return logs
