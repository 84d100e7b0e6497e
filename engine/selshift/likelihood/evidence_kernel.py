"""The evidence of a site's history under a Gaussian prior, with one site in each float32 lane.

The parameters are one or more vectors of 20 fitnesses, and last the logarithm of the site's rate.
Newton's method finds their mode, and the Gaussian that fits there gives the evidence and draws.
Symmetric and triangular matrices are stored whole, by rows, and only the lower half is used.
"""

import numpy as np

from selshift.likelihood.lane_functions import ONE, ZERO, exp, log
from selshift.runtime.compiler import kernel, subkernel
from selshift.runtime.lanes import (
    Lanes,
    absolute,
    any_lane,
    fma,
    load,
    maximum,
    splat,
    sqrt,
    store,
    where,
)

RESIDUES = 20
_MOST_STEPS = 30
_LONGEST_STEP = 3.0
_LONGEST_RATE_STEP = 1.0
_CONVERGED = 0.002  # Twice the gain in log density that another step would bring.


@subkernel
def _add(array: np.ndarray, index: int, value: Lanes) -> None:
    store(array, index, load(array, index) + value)


@subkernel
def _bounded_exp(x: Lanes) -> Lanes:
    return exp(maximum(where(x < 40.0, x, 40.0), -40.0))


@subkernel
def _log_likelihood(
    point: np.ndarray,
    ends: np.ndarray,
    biases: np.ndarray,
    pairs: np.ndarray,
    active: np.ndarray,
    root_at: int,
    root_weights: np.ndarray,
    roots: np.ndarray,
    slope: np.ndarray,
    curvature: np.ndarray,
    shares: np.ndarray,
    differentiate: bool,
) -> Lanes:
    """The value at a point. If asked, add its slope, and a positive curvature like its own."""
    size = len(point)
    last = size - 1
    log_rate = load(point, last)
    rate = _bounded_exp(log_rate)
    total = splat(ZERO)
    for index in range(len(active)):
        pair = active[index]
        if pair < 0:
            break
        source, target = ends[pair, 0], ends[pair, 1]
        gain = load(point, target) - load(point, source) + biases[pair]
        gain = maximum(where(gain < 40.0, gain, 40.0), -40.0)
        ratio, slight = exp(0.0 - gain), absolute(gain) < 0.1
        fixation = where(slight, fma(fma(gain, 1 / 12, 0.5), gain, 1.0), gain / (1.0 - ratio))
        seen, due = load(pairs, 2 * pair), rate * fixation * load(pairs, 2 * pair + 1)
        total += seen * (log(fixation) + log_rate) - due
        if differentiate:
            # The first derivative of the log of the fixation factor, and minus the second.
            inverse, reverse = 1.0 / gain, fixation * ratio
            lean = where(slight, fma(gain, -1 / 12, 0.5), (1.0 - reverse) * inverse)
            bend = where(slight, 1 / 12, (1.0 - fixation * reverse) * inverse * inverse)
            surplus, coupling = seen - due, due * lean
            # Fisher's information, and the rest of the curvature where that is positive.
            stiffness = fma(coupling, lean, maximum(surplus, 0.0) * bend)
            _add(slope, target, surplus * lean)
            _add(slope, source, 0.0 - surplus * lean)
            _add(slope, last, surplus)
            _add(curvature, target * size + target, stiffness)
            _add(curvature, source * size + source, stiffness)
            _add(curvature, max(source, target) * size + min(source, target), 0.0 - stiffness)
            _add(curvature, last * size + target, coupling)
            _add(curvature, last * size + source, 0.0 - coupling)
            _add(curvature, last * size + last, due)

    if root_at >= 0:
        top = load(point, root_at)
        for residue in range(RESIDUES):
            top = maximum(top, load(point, root_at + residue))
        mass = number = splat(ZERO)
        for residue in range(RESIDUES):
            height = load(point, root_at + residue) - top + root_weights[residue]
            total = fma(load(roots, residue), height, total)
            store(shares, residue, _bounded_exp(height))
            mass += load(shares, residue)
            number += load(roots, residue)
        total -= number * log(mass)
        if differentiate:
            for residue in range(RESIDUES):
                row = root_at + residue
                store(shares, residue, load(shares, residue) / mass)
                share = number * load(shares, residue)
                _add(slope, row, load(roots, residue) - share)
                _add(curvature, row * size + row, share)
                for other in range(residue + 1):
                    _add(curvature, row * size + root_at + other, 0.0 - share * load(shares, other))
    return total


@subkernel
def _log_prior(
    point: np.ndarray, mean: np.ndarray, precision: np.ndarray, pulls: np.ndarray, slope: np.ndarray
) -> Lanes:
    """The value at a point, up to a constant. It fills `slope`."""
    size, total = len(point), splat(ZERO)
    for row in range(size):
        store(pulls, row, load(mean, row) - load(point, row))
    for row in range(size):
        # The size is odd. Two sums halve the chain of dependent steps.
        even, odd = load(pulls, 0) * precision[row, 0], splat(ZERO)
        for column in range(1, size, 2):
            odd = fma(load(pulls, column), precision[row, column], odd)
            even = fma(load(pulls, column + 1), precision[row, column + 1], even)
        store(slope, row, even + odd)
        total = fma(even + odd, load(pulls, row), total)
    return total * -0.5


@subkernel
def _factorise(matrix: np.ndarray, size: int) -> None:
    """Cholesky's factor in place, with the reciprocals of its diagonal.

    Four rows go at once, so that their sums overlap. Up to three spare rows must follow the matrix.
    """
    for column in range(size):
        pivot, scale = column * size, splat(ONE)
        for row in range(pivot, size * size, 4 * size):
            a = b = c = d = splat(ZERO)
            for inner in range(column):
                shared = load(matrix, pivot + inner)
                a = fma(load(matrix, row + inner), shared, a)
                b = fma(load(matrix, row + size + inner), shared, b)
                c = fma(load(matrix, row + 2 * size + inner), shared, c)
                d = fma(load(matrix, row + 3 * size + inner), shared, d)
            at = row + column
            a = load(matrix, at) - a
            if row == pivot:
                scale = 1.0 / sqrt(maximum(a, 1e-4))
            store(matrix, at, scale if row == pivot else a * scale)
            store(matrix, at + size, (load(matrix, at + size) - b) * scale)
            store(matrix, at + 2 * size, (load(matrix, at + 2 * size) - c) * scale)
            store(matrix, at + 3 * size, (load(matrix, at + 3 * size) - d) * scale)


@subkernel
def _solve_upper(factor: np.ndarray, vector: np.ndarray) -> None:
    size = len(vector)
    for row in range(size - 1, -1, -1):
        value = load(vector, row) * load(factor, row * size + row)
        store(vector, row, value)
        value = 0.0 - value
        for column in range(row):
            entry = load(factor, row * size + column)
            store(vector, column, fma(entry, value, load(vector, column)))


@kernel
def integrate_lanes(
    ends: np.ndarray,
    biases: np.ndarray,
    root_at: int,
    root_weights: np.ndarray,
    all_pairs: np.ndarray,
    all_roots: np.ndarray,
    active: np.ndarray,
    precision: np.ndarray,
    means: np.ndarray,
    normals: np.ndarray,
    weighted: bool,
    modes: np.ndarray,
    heights: np.ndarray,
    volumes: np.ndarray,
    rate_deviations: np.ndarray,
    draws: np.ndarray,
    log_weights: np.ndarray,
    curvature: np.ndarray,
    slope: np.ndarray,
    point: np.ndarray,
    shares: np.ndarray,
) -> None:
    """Integrate groups of sites. Whatever differs between sites is (group, …, lane).

    Args:
        ends: For each pair of residues, the places of the old one's fitness and the new one's.
        biases: What gBGC and persistent positive selection add to each pair's gain in fitness.
        root_at: The place of the root's fitness vector, or −1 if the root is not included.
        root_weights: The log frequency of each residue without selection.
        normals: Standard normal numbers as (draw, parameter). Each row is also used negated.
        all_pairs: For each pair, its count, and what that would be without selection.
        modes: Where to start, replaced by the modes.
        heights: Filled with the log posterior density at the mode, but for the prior's constant.
        volumes: Filled with half the log determinant of the fitted Gaussian's covariance.
        rate_deviations: Filled with the fitted Gaussian's deviation in the last parameter.
        log_weights: If `weighted`, filled with the draws' importance weights, up to a constant.
        active, curvature, slope, point, shares: Scratch, zeroed.
    """
    size = len(precision)
    for group in range(len(modes)):
        mean, pairs, roots, mode = means[group], all_pairs[group], all_roots[group], modes[group]
        used = 0
        for pair in range(len(ends)):
            active[pair] = -1
            if any_lane(load(pairs, 2 * pair + 1) > 0.0):
                active[used] = pair
                used += 1

        # One loop serves the steps and then the draws, so that the likelihood is compiled once.
        steps, draw, surprise = 0, -1, 0.0
        while draw < 2 * len(normals):
            fitting = draw < 0
            if fitting:
                for row in range(size):
                    store(point, row, load(mode, row))
            else:
                for row in range(size):
                    if draw % 2:
                        store(point, row, 2.0 * load(mode, row) - load(point, row))
                    else:
                        store(point, row, splat(normals[draw // 2, row]))
                if draw % 2 == 0:
                    surprise = 0.0
                    for row in range(size):
                        surprise += normals[draw // 2, row] * normals[draw // 2, row] / 2
                    _solve_upper(curvature, point)
                    for row in range(size):
                        _add(point, row, load(mode, row))
                for row in range(size):
                    store(draws, (group * 2 * len(normals) + draw) * size + row, load(point, row))
                if not weighted:
                    draw += 1
                    continue
            prior = _log_prior(point, mean, precision, shares, slope)
            if fitting:
                for row in range(size):
                    for column in range(row + 1):
                        store(curvature, row * size + column, splat(precision[row, column]))
            density = _log_likelihood(
                point,
                ends,
                biases,
                pairs,
                active,
                root_at,
                root_weights,
                roots,
                slope,
                curvature,
                shares,
                fitting,
            )
            if not fitting:
                store(log_weights, group * 2 * len(normals) + draw, density + prior + surprise)
                draw += 1
                continue

            _factorise(curvature, size)
            gain = splat(ZERO)
            for row in range(size):
                value = splat(ZERO)
                for column in range(row):
                    value = fma(load(curvature, row * size + column), load(slope, column), value)
                value = (load(slope, row) - value) * load(curvature, row * size + row)
                store(slope, row, value)
                gain = fma(value, value, gain)
            steps += 1
            if steps < _MOST_STEPS and any_lane(gain > _CONVERGED):
                _solve_upper(curvature, slope)
                excess = maximum(absolute(load(slope, size - 1)) / _LONGEST_RATE_STEP, 1.0)
                for row in range(size):
                    excess = maximum(excess, absolute(load(slope, row)) / _LONGEST_STEP)
                # Later steps are shortened, which ends any circling.
                share = where(gain > _CONVERGED, (1.0 if steps < 10 else 0.5) / excess, 0.0)
                for row in range(size):
                    _add(mode, row, load(slope, row) * share)
            else:
                draw = 0
                store(rate_deviations, group, load(curvature, size * size - 1))
                store(heights, group, density + prior + gain * 0.5)
                volume = splat(ZERO)
                for row in range(size):
                    volume += log(load(curvature, row * size + row))
                store(volumes, group, volume)
