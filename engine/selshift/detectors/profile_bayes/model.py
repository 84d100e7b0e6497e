"""A model fitted to a gene, which can then score any sites on the same tree."""

from dataclasses import dataclass

import numpy as np

from selshift.detectors.profile_bayes.design import Design, blocks
from selshift.detectors.profile_bayes.histories import Histories, map_sites
from selshift.detectors.profile_bayes.hypotheses import (
    NULL_KINDS,
    Evidence,
    weigh,
)
from selshift.detectors.profile_bayes.learning import Learned
from selshift.detectors.profile_bayes.mixtures import log_total
from selshift.detectors.profile_bayes.neutral import Neutral
from selshift.detectors.profile_bayes.prior import Prior
from selshift.runtime.job import Job


@dataclass(frozen=True, eq=False)
class GeneModel:
    """The parameters that a gene's sites share.

    Attributes:
        kind_weights: The share of sites of each of `NULL_KINDS`, and then of `SHIFT_KINDS`.
        learned: Profiles learned from a long alignment.
    """

    design: Design
    neutral: Neutral
    prior: Prior
    kind_weights: np.ndarray
    learned: Learned | None = None

    @property
    def null_weights(self) -> np.ndarray:
        weights = self.kind_weights[: len(NULL_KINDS)]
        return weights / weights.sum()

    @property
    def shifted_share(self) -> float:
        return float(self.kind_weights[len(NULL_KINDS) :].sum())

    @property
    def shift_weights(self) -> np.ndarray:
        return self.kind_weights[len(NULL_KINDS) :] / self.shifted_share

    def score(self, tokens: np.ndarray, job: Job) -> np.ndarray:
        """log₁₀ of the Bayes factor for a shift at each site of `tokens`, which is (tip, site)."""
        histories, _ = map_sites(self.design, self.neutral, tokens, job.part(0, 0.6))
        return self.log_bayes_factors(self.weigh(histories, job.part(0.6, 1))) / np.log(10)

    def weigh(self, histories: Histories, job: Job) -> Evidence:
        parts = job.map(
            lambda sites: weigh(
                self.design, self.neutral, self.prior, self.learned, histories.at(sites)
            ),
            blocks(histories.num_sites, self.design.block_size),
        )
        return Evidence(*map(np.concatenate, zip(*parts, strict=True)))

    def log_bayes_factors(self, evidence: Evidence) -> np.ndarray:
        shift = log_total(evidence.shift + np.log(self.shift_weights))
        return shift - log_total(evidence.null + np.log(self.null_weights))
