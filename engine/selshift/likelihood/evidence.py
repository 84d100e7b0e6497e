"""The probability of a site's history under mutation and selection, averaged over a prior."""

from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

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
# An unseen residue is bounded on one side only, so Laplace's method misses some log evidence: more
# as the data narrow the prior, up to these amounts. They are fitted to Monte Carlo integrals.
_MISSED, _MISSED_WITH_ROOT = 0.9, 0.3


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


class Fits(NamedTuple):
    """Laplace's approximation, as (site, prior).

    Attributes:
        log_evidence: Without the terms that no parameter affects.
        log_rates: At the mode, and likewise `rate_variances`.
    """

    log_evidence: np.ndarray
    log_rates: np.ndarray
    rate_variances: np.ndarray


class Posterior(NamedTuple):
    """Laplace's approximation to each site's posterior.

    Attributes:
        modes: As (site, parameter).
        draws: From the Gaussian that fits at the mode, as (site, draw, parameter).
        log_weights: What makes the draws a sample of the true posterior, up to a constant.
    """

    modes: np.ndarray
    draws: np.ndarray
    log_weights: np.ndarray


class Tallies:
    """A block of histories, reduced to what the likelihood of their fitnesses depends on.

    Its methods take `vectors`, which says for each condition which fitness vector holds in it, or
    `LEFT_OUT`; and `pps`, the advantage of any new residue in all conditions or in each.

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
        kept = counts + expected > _NEGLIGIBLE
        both = np.empty((*counts.shape, 2), np.float32)
        np.multiply(counts, kept, out=both[..., 0])
        np.multiply(expected, kept, out=both[..., 1])
        self._tallies = self._lanes.pack(both)

    def evidence(self, vectors: np.ndarray, priors: Sequence[Gaussian], pps: float = 0.0) -> Fits:
        """Under each of several priors, of which each should be like the one before."""
        likelihood, modes, results = self._likelihood(vectors, pps), self._means(priors[0]), []
        for prior in priors:
            heights, volumes, deviations, *_ = self._integrate(likelihood, prior, modes)
            results.append(
                (heights, volumes + prior.log_height, modes[:, -1].copy(), deviations**2)
            )
        unpacked = self._lanes.unpack(np.transpose(results, (2, 1, 0, 3))).astype(float)
        heights, narrowing, log_rates, variances = unpacked.swapaxes(0, 1)
        has_root = vectors[self._root_condition] != LEFT_OUT
        missed = (_MISSED_WITH_ROOT if has_root else _MISSED) * np.tanh(-narrowing / 4)
        return Fits(heights + narrowing + missed, log_rates, variances)

    def posterior(
        self,
        vectors: np.ndarray,
        prior: Gaussian,
        *,
        pps: ArrayLike = 0.0,
        start: np.ndarray | None = None,
        normals: np.ndarray | None = None,
        weighted: bool = False,
    ) -> Posterior:
        """Under one prior.

        Args:
            start: Where the search for each site's mode begins, if not at the prior's mean.
            normals: Standard normal numbers as (row, parameter). Each row gives two draws.
            weighted: Whether to compute the draws' weights.
        """
        modes = self._means(prior) if start is None else self._lanes.pack(start)
        _, _, _, *sample = self._integrate(
            self._likelihood(vectors, pps), prior, modes, normals, weighted
        )
        return Posterior(*map(self._lanes.unpack, (modes, *sample)))

    def _means(self, prior: Gaussian) -> np.ndarray:
        if prior.mean.ndim > 1:
            return self._lanes.pack(prior.mean)
        means = np.empty((self._lanes.num_groups, len(prior.mean), WIDTH), np.float32)
        means[:] = prior.mean.repeat(WIDTH).reshape(-1, WIDTH)
        return means

    def _likelihood(self, vectors: np.ndarray, pps: ArrayLike) -> tuple[Any, ...]:
        """The kernel's arguments that no prior affects."""
        included = np.flatnonzero(vectors != LEFT_OUT)
        ends = self._pairs.ends + RESIDUES * vectors[included, None, None]
        biases = (np.outer(self._pairs.gc_gains, self._gbgc) + pps).T[included].astype(np.float32)
        tallies = self._tallies.take(included, axis=1)
        return (
            ends.reshape(-1, 2),
            biases.ravel(),
            int(RESIDUES * vectors[self._root_condition]),
            self._root_weights,
            tallies.reshape(len(tallies), -1, WIDTH),
            self._roots,
            np.empty(biases.size, np.int64),
        )

    def _integrate(
        self,
        likelihood: tuple[Any, ...],
        prior: Gaussian,
        modes: np.ndarray,
        normals: np.ndarray | None = None,
        weighted: bool = False,
    ) -> tuple[np.ndarray, ...]:
        groups, size, _ = modes.shape
        normals = np.array(
            np.empty((0, size)) if normals is None else normals[:, :size], "f4", order="C"
        )
        results = (
            *np.empty((3, groups, WIDTH), np.float32),
            np.empty((groups, 2 * len(normals), size, WIDTH), np.float32),
            np.zeros((groups, 2 * len(normals), WIDTH), np.float32),
        )
        scratch = aligned_zeros((size + 6, size, WIDTH), np.float32)
        inputs = *likelihood, prior.precision, self._means(prior), normals, weighted, modes
        arguments: list[Any] = [*inputs, *results, scratch[3:], *scratch[:3]]
        integrate_lanes(*arguments)
        return results
