"""The probability of a site's history under mutation and selection, averaged over a prior."""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from selshift.data.genetic_code import GeneticCode
from selshift.likelihood.evidence_kernel import RESIDUES, integrate_lanes
from selshift.likelihood.lane_functions import WIDTH
from selshift.likelihood.lane_order import LaneOrder
from selshift.models.mutation_selection import gc_gains
from selshift.runtime.lanes import aligned_zeros

LEFT_OUT = -1
# A pair with less than this, in changes seen and expected together, is skipped.
_NEGLIGIBLE = 2e-3


class ResiduePairs(NamedTuple):
    """The non-synonymous changes as selection sees them: two residues, and a change in GC.

    Attributes:
        ends: The old residue and the new one, as (pair, 2).
        members: As (change, pair), 1 where a change belongs to a pair.
    """

    ends: np.ndarray
    gc_gains: np.ndarray
    members: np.ndarray


@cache
def residue_pairs(code: GeneticCode) -> ResiduePairs:
    changes = np.flatnonzero(~code.changes.synonymous)
    ends = code.amino_acids[[code.changes.source[changes], code.changes.target[changes]]]
    kinds = np.vstack([ends, gc_gains(code)[changes]])
    distinct, pairs = np.unique(kinds, axis=1, return_inverse=True)
    members = np.zeros((len(code.changes.source), distinct.shape[1]), np.float32)
    members[changes, pairs.ravel()] = 1
    return ResiduePairs(np.ascontiguousarray(distinct[:2].T), distinct[2], members)


class Gaussian(NamedTuple):
    """A prior on one or more vectors of 20 fitnesses, and last on the log of the site's rate.

    `mean` is one vector, or a vector for each site.
    """

    mean: np.ndarray
    precision: np.ndarray
    log_height: float

    @classmethod
    def of(cls, mean: np.ndarray, covariance: np.ndarray) -> "Gaussian":
        log_height = -np.linalg.slogdet(covariance)[1] / 2
        return cls(mean, np.linalg.inv(covariance).astype(np.float32), log_height)


class Posterior(NamedTuple):
    """Laplace's approximation. Every array has the sites first.

    Attributes:
        log_evidence: Without the terms that no parameter affects.
        rate_variances: Of the log rate.
        draws: From the Gaussian at the mode, as (site, draw, parameter).
        log_weights: What makes the draws a sample of the true posterior, up to a constant.
    """

    log_evidence: np.ndarray
    modes: np.ndarray
    rate_variances: np.ndarray
    draws: np.ndarray
    log_weights: np.ndarray


class Tallies:
    """A block of histories, reduced to what the likelihood of their fitnesses depends on.

    Args:
        counts: Changes, as (site, condition, pair).
        expected: How many there would be without selection or gBGC, in the same shape.
        roots: The root's residue, as probabilities by (site, residue).
        root_weights: The log frequency of each residue at the root without selection.
        gbgc: B in each condition.
    """

    def __init__(
        self,
        code: GeneticCode,
        counts: np.ndarray,
        expected: np.ndarray,
        roots: np.ndarray,
        root_weights: np.ndarray,
        root_condition: int,
        gbgc: np.ndarray,
    ) -> None:
        self._pairs, self._gbgc, self._root_condition = residue_pairs(code), gbgc, root_condition
        self._root_weights = root_weights.astype(np.float32)
        self._lanes = LaneOrder(roots.argmax(axis=1))
        self._roots = self._lanes.pack(roots)
        self._tallies = np.stack([self._lanes.pack(counts), self._lanes.pack(expected)], axis=3)
        self._tallies *= self._tallies[:, :, :, :1] + self._tallies[:, :, :, 1:] > _NEGLIGIBLE

    def posterior(
        self,
        vectors: np.ndarray,
        prior: Gaussian,
        *,
        pps: ArrayLike = 0.0,
        start: np.ndarray | None = None,
        normals: np.ndarray | None = None,
    ) -> Posterior:
        """Combine the histories with a prior.

        Args:
            vectors: For each condition, which fitness vector holds in it, or `LEFT_OUT`.
            pps: The advantage of any new residue, in all conditions or in each.
            start: Where the search for each site's mode begins, if not at the prior's mean.
            normals: Standard normal numbers as (row, parameter). Each row gives two draws.
        """
        lanes, size = self._lanes, len(prior.precision)
        groups, included = lanes.num_groups, np.flatnonzero(vectors != LEFT_OUT)
        ends = self._pairs.ends + RESIDUES * vectors[included, None, None]
        biases = (np.outer(self._pairs.gc_gains, self._gbgc) + pps).T[included].astype(np.float32)
        tallies = self._tallies if len(included) == len(vectors) else self._tallies[:, included]
        means = lanes.pack(np.broadcast_to(prior.mean, (lanes.num_sites, size)))
        modes = means.copy() if start is None else lanes.pack(start)
        normals = np.empty((0, size)) if normals is None else normals[:, :size]
        heights, deviations = np.empty((2, groups, WIDTH), np.float32)
        draws = np.empty((groups, 2 * len(normals), size, WIDTH), np.float32)
        log_weights = np.empty((groups, 2 * len(normals), WIDTH), np.float32)
        integrate_lanes(
            ends.reshape(-1, 2),
            biases.ravel(),
            int(RESIDUES * vectors[self._root_condition]),
            self._root_weights,
            prior.precision,
            np.array(normals, np.float32, order="C"),
            means,
            np.ascontiguousarray(tallies).reshape(groups, -1, WIDTH),
            self._roots,
            modes,
            heights,
            deviations,
            draws,
            log_weights,
            np.empty(biases.size, np.int64),
            aligned_zeros((size * size, WIDTH), np.float32),
            *aligned_zeros((3, size, WIDTH), np.float32),
        )
        return Posterior(
            lanes.unpack(heights).astype(float) + prior.log_height,
            lanes.unpack(modes),
            lanes.unpack(deviations).astype(float) ** 2,
            lanes.unpack(draws),
            lanes.unpack(log_weights) + np.repeat((normals**2).sum(axis=1) / 2, 2),
        )
