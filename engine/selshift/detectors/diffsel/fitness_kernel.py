"""Hamiltonian Monte Carlo on one site's fitnesses at a time, given its substitution history.

A site's point has a row of 20 for each condition. The first is the logarithm of unit exponentials,
whose shares are the flat Dirichlet of the baseline. The second is the effect in every foreground,
and each later one is a further effect in its own; effects are standard normal.
"""

import math
from typing import NamedTuple

import numpy as np

from selshift.runtime.compiler import inlined, kernel, subkernel
from selshift.runtime.lanes import LANES, Lanes, absolute, expm1, load, splat, store, where

RESIDUES = 20
_VECTORS = RESIDUES // LANES
_TRAJECTORIES, _LEAPS = 2, 8
_ACCEPTANCE = 0.8
_FARTHEST = 100.0  # A trajectory that gets there has diverged, and would overflow.


class Workspace(NamedTuple):
    """Each is (condition, amino acid); `row` is two rows of scratch."""

    trial: np.ndarray
    momentum: np.ndarray
    masses: np.ndarray
    fitness: np.ndarray
    slopes: np.ndarray
    visited: np.ndarray
    row: np.ndarray


@inlined
def _fixation(gain: Lanes) -> Lanes:
    """S / (1 − e^−S), as `models.mutation_selection.fixation_factor`."""
    return where(absolute(gain) > 1e-9, gain / (0.0 - expm1(0.0 - gain)), 1.0)


@subkernel
def _set_fitness(point: np.ndarray, fitness: np.ndarray) -> None:
    for condition in range(len(point)):
        for v in range(_VECTORS):
            value = load(point, condition * _VECTORS + v)
            if condition:
                value += load(fitness, (condition > 1) * _VECTORS + v)
            store(fitness, condition * _VECTORS + v, value)


@subkernel
def _log_density(
    counts: np.ndarray,
    chances: np.ndarray,
    root: tuple[int, int],
    neutral: np.ndarray,
    wanted: bool,
    work: Workspace,
) -> float:
    """Fill the slopes at `work.trial`. The value is right only if it is `wanted`."""
    point, _, _, fitness, slopes, visited, row = work
    _set_fitness(point, fitness)
    value = splat(0.0)
    logs = 0.0
    for v in range(len(point) * _VECTORS):
        store(slopes, v, splat(0.0))
    for condition in range(len(point)):
        for source in range(RESIDUES):
            if not visited[condition, source]:
                continue
            own, total = fitness[condition, source], splat(0.0)
            for v in range(_VECTORS):
                at, cell = condition * _VECTORS + v, (condition * RESIDUES + source) * _VECTORS + v
                gain = load(fitness, at) - own
                factor = _fixation(gain)
                expected = load(chances, cell) * factor
                log_slope = where(absolute(gain) > 1e-6, (1.0 - factor) / gain + 1.0, 0.5)
                slope = (load(counts, cell) - expected) * log_slope
                store(slopes, at, load(slopes, at) + slope)
                store(row, v, factor)
                total += slope
                value -= expected
            store(row, _VECTORS, total)
            for lane in range(LANES):
                slopes[condition, source] -= row[1, lane]
            for target in range(RESIDUES * wanted):
                if counts[condition, source, target]:
                    logs += counts[condition, source, target] * math.log(row[0, target])

    condition, residue = root
    total = splat(0.0)
    for v in range(_VECTORS):
        weight = (expm1(load(fitness, condition * _VECTORS + v)) + 1.0) * load(neutral, v)
        store(row, v, weight)
        total += weight
    store(row, _VECTORS, total)
    whole = 0.0
    for lane in range(LANES):
        whole += row[1, lane]
    for v in range(_VECTORS):
        at = condition * _VECTORS + v
        store(slopes, at, load(slopes, at) - load(row, v) * (1 / whole))
    slopes[condition, residue] += 1
    if wanted:
        logs += fitness[condition, residue] - math.log(whole)

    # From slopes in the fitnesses to slopes in the point, and then the prior's.
    for condition in range(len(point) - 1, -1, -1):
        for v in range(_VECTORS):
            at = condition * _VECTORS + v
            x, slope = load(point, at), load(slopes, at)
            if condition:
                above = (condition > 1) * _VECTORS + v
                store(slopes, above, load(slopes, above) + slope)
                pull = x
                value -= x * x * 0.5
            else:
                pull = expm1(x)
                value += x - pull
            store(slopes, at, slope - pull)
    store(row, 0, value)
    for lane in range(LANES):
        logs += row[0, lane]
    return logs


@subkernel
def _weigh(counts: np.ndarray, chances: np.ndarray, work: Workspace) -> None:
    """Masses that follow the curvature roughly. They may depend on the history, which is fixed."""
    masses, visited = work.masses, work.visited
    for condition in range(len(masses)):
        for residue in range(RESIDUES):
            masses[condition, residue] = 0
    for condition in range(len(masses) - 1, -1, -1):
        for residue in range(RESIDUES):
            changes = chance = 0.0
            for other in range(RESIDUES):
                changes += counts[condition, residue, other] + counts[condition, other, residue]
                chance += chances[condition, residue, other]
            visited[condition, residue] = chance > 0
            masses[condition, residue] += 0.4 * changes + min(chance, 2.0)
            if condition:
                masses[np.int64(condition > 1), residue] += masses[condition, residue]
            masses[condition, residue] += 1


@kernel
def move_fitness(
    counts: np.ndarray,
    chances: np.ndarray,
    root_condition: int,
    root_residues: np.ndarray,
    neutral: np.ndarray,
    adaptation: float,
    rng: np.random.Generator,
    work: Workspace,
    steps: np.ndarray,
    points: np.ndarray,
    factors: np.ndarray,
) -> None:
    """Update `points`, and fill their fixation `factors` as (site, condition, source, target).

    Args:
        counts, chances: From `tally_sites`.
        neutral: Each amino acid's frequency without selection.
        adaptation: How fast each site's step size learns; zero once draws are kept.
    """
    trial, momentum, masses, fitness, slopes = work[0], work[1], work[2], work[3], work[4]
    size = len(trial) * _VECTORS
    for site in range(len(points)):
        point, own_counts, own_chances = points[site], counts[site], chances[site]
        root = root_condition, root_residues[site]
        _weigh(own_counts, own_chances, work)
        for _ in range(_TRAJECTORIES):
            gain = 0.0
            for i in range(len(point)):
                for j in range(RESIDUES):
                    push = rng.standard_normal()
                    trial[i, j], momentum[i, j] = point[i, j], push * math.sqrt(masses[i, j])
                    gain += push * push / 2
            step = steps[site] * (0.5 + rng.random())
            for leap in range(_LEAPS + 1):
                at_end = leap == 0 or leap == _LEAPS
                value = _log_density(own_counts, own_chances, root, neutral, at_end, work)
                if at_end:
                    gain += value if leap else -value
                kick, drift = step / 2 if at_end else step, step * (leap < _LEAPS)
                for v in range(size):
                    moving = load(momentum, v) + load(slopes, v) * kick
                    store(momentum, v, moving)
                    store(trial, v, load(trial, v) + moving * drift / load(masses, v))
            for i in range(len(point)):
                for j in range(RESIDUES):
                    gain -= momentum[i, j] ** 2 / (2 * masses[i, j])
                    if not abs(trial[i, j]) < _FARTHEST:
                        gain = -np.inf
            chance = math.exp(min(gain, 0.0)) if gain > -np.inf else 0.0
            if rng.random() < chance:
                for v in range(size):
                    store(point, v, load(trial, v))
            steps[site] *= math.exp(adaptation * (chance - _ACCEPTANCE))

        _set_fitness(point, fitness)
        for condition in range(len(point)):
            for source in range(RESIDUES):
                cell = ((site * len(point) + condition) * RESIDUES + source) * _VECTORS
                for v in range(_VECTORS):
                    gains = load(fitness, condition * _VECTORS + v) - fitness[condition, source]
                    store(factors, cell + v, _fixation(gains))
