"""Maximum-likelihood distances, and their BioNJ tree (Gascuel 1997)."""

import numpy as np

from selshift.likelihood.patterns import Patterns
from selshift.models.reversible import eigensystem
from selshift.phylogeny import distance_kernels
from selshift.phylogeny.topology import Topology
from selshift.runtime.job import Job

_GRID = np.geomspace(1e-4, 20, 48)
SATURATED = float(_GRID[-1])


def ml_distances(
    patterns: Patterns, matrix: np.ndarray, frequencies: np.ndarray, job: Job
) -> np.ndarray:
    """Between all sequences, up to `SATURATED`; NaN for a pair with no site in common."""
    size, num_tips = patterns.num_states, patterns.cells.shape[1]
    values, right, left = (part[0] for part in eigensystem(matrix[None], frequencies[None], size))
    transitions = np.eye(size) + (right * np.expm1(_GRID[:, None, None] * values)) @ left
    logs = np.zeros((size + 1, size + 1, len(_GRID)))  # An uncertain cell says nothing.
    logs[:size, :size] = np.log(np.maximum(transitions / frequencies, 1e-20)).transpose(1, 2, 0)
    certain = np.bitwise_count(patterns.sets) == 1
    states = np.where(certain, np.bitwise_count(patterns.sets - 1), size).astype(np.uint8)
    states, counts = np.ascontiguousarray(states[patterns.cells.T]), patterns.counts.astype(float)
    distances = np.zeros((num_tips, num_tips))

    def measure(row: int) -> None:
        lnl = np.empty((row, len(_GRID)))
        distance_kernels.pair_likelihoods(states, counts, row, logs, lnl)
        distances[row, :row] = distances[:row, row] = np.where(lnl.any(axis=1), _peaks(lnl), np.nan)

    job.map(measure, range(1, num_tips))
    return distances


def _peaks(lnl: np.ndarray) -> np.ndarray:
    """The maximum of c + k log t − m t through each row's best three points."""
    best = lnl.argmax(axis=1)
    middle = np.clip(best, 1, len(_GRID) - 2)
    rise, fall = np.diff(np.take_along_axis(lnl, middle[:, None] + [-1, 0, 1], axis=1)).T
    ratio = _GRID[1] / _GRID[0]
    steps = _GRID[middle] * (1 - 1 / ratio)
    with np.errstate(all="ignore"):
        m = (rise - fall) / (steps * (ratio - 1))
        peaks = (rise + m * steps) / np.log(ratio) / m
    peaks = np.where((best == middle) & (m > 0), peaks, _GRID[best])
    return np.where(best == 0, 0, peaks)


def bionj(distances: np.ndarray, job: Job) -> Topology:
    """Unknown distances are taken to be the mean of the others."""
    num_tips = len(distances)
    distances = np.nan_to_num(distances, nan=float(np.nanmean(distances)))
    variances, sums = distances.copy(), distances.sum(axis=1)
    topology, nodes = Topology.unlinked(num_tips), list(range(num_tips))
    for joint, count in enumerate(range(num_tips, 2, -1), num_tips):
        job.report(1 - (count / num_tips) ** 3)
        d, v, sums = distances[:count, :count], variances[:count, :count], sums[:count]
        i, j = distance_kernels.closest_pair(distances, sums, count)
        to_i = (d[i, j] + (sums[i] - sums[j]) / (count - 2)) / 2
        to_j = d[i, j] - to_i
        topology.link(joint, nodes[i], max(to_i, 0))
        topology.link(joint, nodes[j], max(to_j, 0))
        share = 0.5
        if v[i, j] > 0:  # The weights that give the new distances the least variance.
            share = np.clip(0.5 + (v[j].sum() - v[i].sum()) / (2 * (count - 2) * v[i, j]), 0, 1)
        new = share * (d[i] - to_i) + (1 - share) * (d[j] - to_j)
        spread = share * v[i] + (1 - share) * v[j] - share * (1 - share) * v[i, j]
        new[[i, j]] = spread[[i, j]] = 0
        sums += new - d[i] - d[j]
        sums[i], nodes[i] = new.sum(), joint
        # The joint takes row i, and the last row moves into row j.
        for table, row in (d, new), (v, spread):
            table[i] = table[:, i] = row
            table[j] = table[-1]
            table[:, j] = table[:, -1]
        sums[j], nodes[j] = sums[-1], nodes[count - 1]
    topology.link(nodes[0], nodes[1], max(distances[0, 1], 0))
    return topology
