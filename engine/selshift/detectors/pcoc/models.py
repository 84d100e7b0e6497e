"""Fit PCOC's models to a gene, and compare them at each site.

The original fits a gamma shape to the whole gene under each pair of profiles, with and without
the forced change. Here every model is computed once, on a grid of rates, and the gamma classes of
any shape are read off that grid.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from selshift.data.tree import Tree
from selshift.likelihood.gene_plan import Forks
from selshift.likelihood.interpolation import LogGrid
from selshift.likelihood.parsimony import changes_and_sites
from selshift.likelihood.patterns import Patterns
from selshift.likelihood.profile_pairs import PairLikelihood
from selshift.models.gamma import gamma_rates
from selshift.runtime.job import Job
from selshift.runtime.lanes import LANES

_CLASSES = 4
_SHAPES = LogGrid(0.05, 300, 32)
_SCALES = LogGrid(0.5, 16, 12)  # Of the length by parsimony.
_FEWEST_CHANGES = 0.005  # A site that expects fewer on the whole tree is as good as frozen.
_KEPT_BYTES = 400e6  # Of likelihoods from the first pass; the rest are computed again.


class Comparison(NamedTuple):
    """For each pattern: log-likelihoods averaged over the profiles, and profiles by condition."""

    null: np.ndarray
    pcoc: np.ndarray
    pc: np.ndarray
    oc: np.ndarray
    profiles: np.ndarray


def fitted_tree(
    tree: Tree, patterns: Patterns, profiles: np.ndarray, gamma: bool, job: Job
) -> Tree:
    """The tree in substitutions per site, at the scale that is likeliest with no convergence."""
    changes, sites = changes_and_sites(Forks.of(tree), patterns)
    rough = (changes / np.maximum(sites, 1)).sum() + 1 / patterns.counts.sum()
    if not tree.total_length > 0:
        tree = tree.with_lengths(np.ones(tree.num_nodes))
    tree = tree.with_lengths(tree.lengths * (rough / tree.total_length))
    grid = _rate_grid(tree, _SCALES.points[-1], density=1.5)
    nowhere = np.zeros(tree.num_nodes, bool)
    likelihood = PairLikelihood(tree, nowhere, patterns, profiles, grid.points, job)
    shapes = LogGrid(0.05, 20, 12)
    classes = _class_rates(shapes.points) if gamma else np.ones((len(shapes.points), 1))
    weights = grid.weights(np.multiply.outer(_SCALES.points, classes))

    def total(block: slice) -> np.ndarray:
        by_rate = _log_mean(likelihood.log_likelihoods(block)[:, :, 0, 0], axis=1)
        return _log_mean(weights @ by_rate.T, axis=2) @ patterns.counts[block]

    totals = np.sum(job.map(total, likelihood.blocks), axis=0)
    scale = _SCALES.peak(shapes.at(totals, shapes.peak(totals)))
    return tree.with_lengths(tree.lengths * scale)


def compare_models(
    tree: Tree,
    convergent: np.ndarray,
    patterns: Patterns,
    profiles: np.ndarray,
    gamma: bool,
    job: Job,
) -> Comparison:
    """Every profile, and every pair of different profiles, is equally likely beforehand."""
    grid = _rate_grid(tree, 1, density=2)
    rates = grid.points if gamma else np.ones(LANES)
    likelihood = PairLikelihood(tree, convergent, patterns, profiles, rates, job)
    if gamma:
        of_models, job = _with_fitted_shapes(likelihood, grid, patterns.counts, job)
    else:

        def of_models(block: slice) -> np.ndarray:
            return likelihood.log_likelihoods(block)[..., 0]

    parts = job.map(lambda block: _compare(of_models(block), profiles), likelihood.blocks)
    return Comparison(*map(np.concatenate, zip(*parts, strict=True)))


def _with_fitted_shapes(
    likelihood: PairLikelihood, grid: LogGrid, counts: np.ndarray, job: Job
) -> tuple[Callable[[slice], np.ndarray], Job]:
    """A block's log-likelihoods under each model's own shape, and what is left of the job."""
    classes = _class_rates(_SHAPES.points)
    weights = grid.weights(classes).swapaxes(0, 1).astype(np.float32)
    kept: dict[int, np.ndarray] = {}
    totals = np.zeros((len(_SHAPES.points), 1))
    share_kept = min(1.0, _KEPT_BYTES / (8 * likelihood.results_per_pattern * len(counts)))

    def total(block: slice) -> np.ndarray:
        table = likelihood.log_likelihoods(block)
        if block.start < share_kept * len(counts):
            kept[block.start] = table
        # Only differences between shapes count, and single precision halves the time.
        rows = table.reshape(-1, table.shape[-1]).T.astype(np.float32, order="C")
        by_shape = _log_mean(weights @ (rows - rows.max(axis=0)), axis=0)
        return counts[block] @ by_shape.reshape(len(by_shape), len(table), -1)

    share = 0.95 / (2 - share_kept)
    # In batches, so that the blocks' totals do not pile up.
    blocks = likelihood.blocks
    for start in range(0, len(blocks), 64):
        part = job.part(0, share).part(start / len(blocks), min(1, (start + 64) / len(blocks)))
        totals = totals + np.sum(part.map(total, blocks[start : start + 64]), axis=0)
    fitted = grid.weights(np.exp(_SHAPES.weights(_SHAPES.peak(totals.T)) @ np.log(classes)))

    def of_models(block: slice) -> np.ndarray:
        table = kept.pop(block.start) if block.start in kept else likelihood.log_likelihoods(block)
        by_model = table.reshape(len(table), -1, table.shape[-1]).transpose(1, 2, 0)
        return _log_mean(fitted @ by_model, axis=1).T.reshape(table.shape[:-1])

    return of_models, job.part(share, 1)


def _compare(table: np.ndarray, profiles: np.ndarray) -> Comparison:
    """From log-likelihoods as (pattern, ancestral, convergent, forced or not)."""
    same = np.eye(len(profiles), dtype=bool)
    free, forced = table[..., 0], table[..., 1]
    null, pcoc, pc, oc = (
        _log_mean(models, axis=1)
        for models in (free[:, same], forced[:, ~same], free[:, ~same], forced[:, same])
    )
    # The profiles are averaged over the null and PCOC, as the posterior weighs them.
    pairs = np.where(same, free, forced - np.log(len(profiles) - 1))
    pairs = np.exp(pairs - pairs.max(axis=(1, 2), keepdims=True))
    pairs /= pairs.sum(axis=(1, 2), keepdims=True)
    shares = np.stack([pairs.sum(axis=2), pairs.sum(axis=1)], axis=1)
    return Comparison(null, pcoc, pc, oc, shares @ profiles)


def _rate_grid(tree: Tree, largest_scale: float, density: float) -> LogGrid:
    """Every rate that a gamma class can have, with `density` points for each factor of e."""
    slowest = _FEWEST_CHANGES / max(tree.total_length, 0.1)
    fastest = _CLASSES * largest_scale
    vectors = np.ceil(density * np.log(fastest / slowest) / LANES)
    return LogGrid(slowest, fastest, LANES * int(vectors))


def _class_rates(shapes: np.ndarray) -> np.ndarray:
    return np.array([gamma_rates(shape, _CLASSES) for shape in shapes.tolist()])


def _log_mean(logs: np.ndarray, axis: int) -> np.ndarray:
    best = logs.max(axis=axis, keepdims=True)
    # The floor keeps single precision from subnormal numbers, which are slow.
    return np.log(np.exp(np.maximum(logs - best, -60)).mean(axis=axis)) + best.squeeze(axis)
