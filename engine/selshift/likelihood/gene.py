"""The likelihood of a whole gene under a mixture, its gradient, and ancestral states."""

from collections.abc import Callable
from copy import copy
from dataclasses import replace
from typing import NamedTuple, TypeVar

import numpy as np

from selshift.data.tree import Tree
from selshift.likelihood import gene_kernels
from selshift.likelihood.gene_plan import NONE, RESCALE_BITS, Block, Forks, plan_steps
from selshift.likelihood.patterns import Patterns
from selshift.models.mixture import Mixture
from selshift.models.reversible import eigensystem, set_members
from selshift.runtime.job import Job
from selshift.runtime.lanes import LANES, aligned_zeros

Result = TypeVar("Result")

_MOST_PATTERNS = 256
_FEWEST_PATTERNS = 8
# For each of the three large work arrays.
_WORKSPACE_BYTES = 100e6
_ALL_THREADS_BYTES = 400e6


class Gradient(NamedTuple):
    """A log-likelihood, with its slopes in the branch lengths and in the mixture's arrays."""

    lnl: float
    lengths: np.ndarray
    mixture: Mixture


class _Spectra:
    """A mixture's matrices as U Λ U⁻¹, padded with zeros and laid out for the kernels."""

    def __init__(self, mixture: Mixture, lengths: np.ndarray, members: np.ndarray) -> None:
        count, padded = len(mixture.matrices), members.shape[1]
        self.eigenvalues, self.right, self.left = eigensystem(
            mixture.matrices, mixture.frequencies, padded
        )
        factors = np.stack([self.left.mT, self.right.mT, self.right, self.left], axis=1)
        self.bases = aligned_zeros((count, 4, padded // LANES, padded, LANES))
        self.bases[:] = factors.reshape(count, 4, padded, -1, LANES).swapaxes(2, 3)
        self.tip_coordinates = members @ self.left.mT
        self.times = lengths * mixture.speeds
        self.decays = self.eigenvalues[:, None] * self.times[:, None]
        np.expm1(self.decays, out=self.decays)

    def inverse_gaps(self) -> np.ndarray:
        """1 / (λᵢ − λⱼ), or 0 where the two are as good as equal."""
        gaps = self.eigenvalues[:, :, None] - self.eigenvalues[:, None, :]
        apart = np.abs(gaps) > -1e-6 * self.eigenvalues[:, :1, None]
        return np.divide(1, gaps, out=np.zeros_like(gaps), where=apart)


class _Workspace:
    """One thread's arrays. Pages that a computation does not touch cost nothing."""

    def __init__(self, rows: int, padded: int) -> None:
        rows += 4  # Products run over by a few rows.
        self.messages, self.coordinates, self.adjoints = aligned_zeros((3, rows * padded))
        self.rescalings = np.zeros(rows, np.int32)
        self.scratch = aligned_zeros((2, (max(_MOST_PATTERNS, padded) + 4) * padded))


class GeneLikelihood:
    """One alignment on one topology, with one assignment of matrices to classes and branches.

    Args:
        assignment: As in `Model`.
        share: Whether sites share their work within clades. Ancestral states need it off.
    """

    def __init__(
        self, tree: Tree, patterns: Patterns, assignment: np.ndarray, job: Job, share: bool = True
    ) -> None:
        self.tree, self.forks = tree, Forks.of(tree)
        self._num_classes, self._share = len(assignment), share
        self._steps = plan_steps(
            self.forks, np.broadcast_to(assignment, (len(assignment), tree.num_nodes))
        )
        self._take(patterns, job)

    def with_patterns(self, patterns: Patterns, job: Job) -> "GeneLikelihood":
        """Other sites of the same sequences, without planning the tree again."""
        other = copy(self)
        other._take(patterns, job)
        return other

    def class_log_likelihoods(self, mixture: Mixture, lengths: np.ndarray) -> np.ndarray:
        """As (class, pattern)."""
        spectra = _Spectra(mixture, lengths, self._members)

        def compute(block: Block, work: _Workspace) -> np.ndarray:
            return self._climb(block, work, mixture, spectra, keep=False)[2]

        return np.concatenate(self._each_block(compute), axis=1)

    def pattern_log_likelihoods(self, mixture: Mixture, lengths: np.ndarray) -> np.ndarray:
        return mix(self.class_log_likelihoods(mixture, lengths), mixture.weights)[0]

    def gradient(self, mixture: Mixture, lengths: np.ndarray) -> Gradient:
        """Every slope, from one pass up the tree and one down."""
        spectra = _Spectra(mixture, lengths, self._members)
        gaps, nothing = spectra.inverse_gaps(), np.empty((0, 0, 0))

        def compute(block: Block, work: _Workspace) -> tuple[np.ndarray, ...]:
            counts = self.patterns.counts[block.patterns]
            return self._descend(block, work, mixture, spectra, gaps, counts, nothing)

        parts = zip(*self._each_block(compute), strict=True)
        lnl, times, matrices, weights, roots = (np.sum(part, axis=0) for part in parts)
        size = self.patterns.num_states
        matrices = (spectra.left.mT @ matrices @ spectra.right.mT)[:, :size, :size]
        unused = np.zeros_like(mixture.frequencies)  # They only make the matrices symmetric.
        slopes = Mixture(matrices, unused, weights, roots, times * lengths)
        return Gradient(float(lnl), times * mixture.speeds, slopes)

    def ancestral_states(self, mixture: Mixture, lengths: np.ndarray) -> np.ndarray:
        """Marginal posteriors as (pattern, node, state). A tip is even over what it may be."""
        spectra = _Spectra(mixture, lengths, self._members)
        gaps, size = spectra.inverse_gaps(), self.patterns.num_states
        states = np.empty((len(self.patterns.counts), self.tree.num_nodes, size), np.float32)

        def compute(block: Block, work: _Workspace) -> None:
            cells = self.patterns.cells[block.patterns]
            if block.offsets[-1] != len(cells) * len(self._steps):
                raise ValueError("Ancestral states need a likelihood made with share=False.")
            found = np.zeros((self.tree.num_nodes, len(cells), self._padded))
            self._descend(block, work, mixture, spectra, gaps, np.ones(len(cells)), found)
            found[self.tree.tips] = self._members[cells.T]
            found = np.maximum(found[:, :, :size], 0).swapaxes(0, 1)
            states[block.patterns] = found / found.sum(axis=2, keepdims=True)

        self._each_block(compute)
        return states

    def _take(self, patterns: Patterns, job: Job) -> None:
        self.patterns, self._job, size = patterns, job, patterns.num_states
        self._padded = -(-size // LANES) * LANES
        self._members = np.zeros((len(patterns.sets) + 1, self._padded))
        self._members[:-1, :size] = set_members(patterns.sets, size)
        self._members[-1, :size] = 1
        self._blocks = self._divide()
        self._idle: list[_Workspace] = []
        self._most_rows = max(block.offsets[-1] for block in self._blocks)
        affordable = int(_ALL_THREADS_BYTES / (8 * self._padded * self._most_rows))
        self._job = replace(job, on_progress=None, threads=max(1, min(job.threads, affordable)))

    def _divide(self) -> list[Block]:
        """Blocks that depend only on the data, so that threads do not change the rounding."""
        cells, forks, missing = self.patterns.cells, self.forks.children, len(self._members) - 1
        most = min(_MOST_PATTERNS, len(cells))
        row_of = np.empty((len(forks), most), np.uint16)
        seen = np.full((max(most, len(self._members)), most), NONE, np.int32)
        sources = np.empty((len(forks) * most, 2), np.uint16)
        blocks, waiting = [], _split(slice(0, len(cells)), len(cells) / most)
        while waiting:
            self._job.check()
            run, starts = waiting.pop(), np.empty(len(forks) + 1, np.int64)
            gene_kernels.find_rows(
                forks, cells[run], missing, self._share, row_of, seen, sources, starts
            )
            offsets = np.r_[0, np.cumsum(np.diff(starts)[self._steps[:, 0]])]
            excess = offsets[-1] * 8 * self._padded / _WORKSPACE_BYTES
            if excess > 1 and run.stop - run.start >= 2 * _FEWEST_PATTERNS:
                waiting += _split(run, min(excess, (run.stop - run.start) // _FEWEST_PATTERNS))
            else:
                blocks.append(Block(run, sources[: starts[-1]].copy(), starts, offsets))
        return blocks

    def _each_block(self, compute: Callable[[Block, _Workspace], Result]) -> list[Result]:
        def with_workspace(block: Block) -> Result:
            try:
                work = self._idle.pop()
            except IndexError:
                work = _Workspace(self._most_rows, self._padded)
            result = compute(block, work)
            self._idle.append(work)
            return result

        return self._job.map(with_workspace, self._blocks)

    def _at_root(self, block: Block, rows: np.ndarray, width: int) -> np.ndarray:
        """The root's part of a work array, as (class, pattern, `width`)."""
        start, end = block.offsets[[-1 - self._num_classes, -1]] * width
        return rows[start:end].reshape(self._num_classes, -1, width)

    def _climb(
        self, block: Block, work: _Workspace, mixture: Mixture, spectra: _Spectra, keep: bool
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The root's rescaled partials and likelihoods, and the true log-likelihoods, by class."""
        size = self.patterns.num_states
        gene_kernels.climb(
            self._steps, block.sources, block.starts, block.offsets, size, self._members,
            spectra.tip_coordinates, spectra.bases, spectra.decays, keep,
            work.messages, work.coordinates, work.rescalings, work.scratch,
        )  # fmt: skip
        partials = self._at_root(block, work.messages, self._padded)[:, :, :size]
        likelihoods = (partials @ mixture.roots[:, :, None])[:, :, 0]
        rescalings = self._at_root(block, work.rescalings, 1)[:, :, 0]
        return partials, likelihoods, np.log(likelihoods) - rescalings * RESCALE_BITS * np.log(2)

    def _descend(
        self,
        block: Block,
        work: _Workspace,
        mixture: Mixture,
        spectra: _Spectra,
        gaps: np.ndarray,
        counts: np.ndarray,
        posteriors: np.ndarray,
    ) -> tuple[np.ndarray, ...]:
        """A block's log-likelihood, and its slopes in times, matrices, weights and roots."""
        size = self.patterns.num_states
        partials, likelihoods, by_class = self._climb(block, work, mixture, spectra, keep=True)
        lnl, shares = mix(by_class, mixture.weights)
        # Negligible classes would end in subnormal numbers, which are very slow.
        pulls = np.where(shares > 1e-40, shares, 0) * counts / likelihoods
        work.adjoints[: block.offsets[-1] * self._padded] = 0
        at_root = self._at_root(block, work.adjoints, self._padded)
        at_root[:, :, :size] = pulls[:, :, None] * mixture.roots[:, None]
        times, matrices = np.zeros_like(spectra.times), np.zeros_like(gaps)
        gene_kernels.descend(
            self._steps, block.sources, block.starts, block.offsets, size,
            spectra.bases, spectra.decays, spectra.eigenvalues, gaps, spectra.times,
            work.messages, work.coordinates, work.rescalings, work.adjoints, work.scratch,
            times, matrices, posteriors,
        )  # fmt: skip
        roots = (pulls[:, None] @ partials)[:, 0]
        return lnl @ counts, times, matrices, shares @ counts / mixture.weights, roots


def _split(run: slice, parts: float) -> list[slice]:
    """At least that many nearly equal runs, with the first one last."""
    edges = np.linspace(run.start, run.stop, int(np.ceil(parts)) + 1).round().astype(int).tolist()
    return list(map(slice, edges, edges[1:]))[::-1]


def mix(by_class: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Patterns' log-likelihoods, and their classes' posteriors, from those in each class."""
    best = by_class.max(axis=0)
    joint = np.exp(by_class - best) * weights[:, None]
    total = joint.sum(axis=0)
    return best + np.log(total), joint / total
