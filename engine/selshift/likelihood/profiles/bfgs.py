"""BFGS ascent that hands control back for each evaluation, so that lanes advance independently."""

from typing import NamedTuple

import numpy as np

from selshift.runtime.compiler import subkernel

TOLERANCE = 1e-6
_MOST_EVALUATIONS = 400
_SUFFICIENT_GAIN = 1e-4

TRIAL, TRIAL_GRADIENT, BEST, _GRADIENT, _DIRECTION, _PRODUCT = range(6)
BEST_VALUE, _STEP, _SLOPE, _EVALUATIONS = range(4)


class Ascent(NamedTuple):
    """One search in each lane. The constants above name the rows of `vectors` and `numbers`."""

    vectors: np.ndarray
    numbers: np.ndarray
    inverse_hessians: np.ndarray

    @classmethod
    def allocate(cls, lanes: int, size: int) -> "Ascent":
        return cls(np.zeros((lanes, 6, size)), np.zeros((lanes, 4)), np.zeros((lanes, size * size)))


@subkernel
def begin(ascent: Ascent, lane: int, size: int) -> None:
    """Start from `TRIAL`, with `TRIAL_GRADIENT` holding a guess of each parameter's curvature."""
    ascent.numbers[lane, _EVALUATIONS] = 0
    inverse = ascent.inverse_hessians[lane]
    for i in range(size):
        for j in range(size):
            inverse[i * size + j] = 0.0
        inverse[i * size + i] = 1 / ascent.vectors[lane, TRIAL_GRADIENT, i]


@subkernel
def advance(ascent: Ascent, lane: int, size: int, value: float) -> bool:
    """Take the value and `TRIAL_GRADIENT` at `TRIAL`. Set the next trial, or return False."""
    v, numbers, inverse = ascent.vectors[lane], ascent.numbers[lane], ascent.inverse_hessians[lane]
    step, slope = numbers[_STEP], numbers[_SLOPE]
    gain = value - numbers[BEST_VALUE]
    is_first = numbers[_EVALUATIONS] == 0
    numbers[_EVALUATIONS] += 1
    if numbers[_EVALUATIONS] > _MOST_EVALUATIONS:
        return False

    if is_first or gain >= _SUFFICIENT_GAIN * step * slope:
        stretch = 1.0
        if not is_first and not _update(size, step, v, inverse):
            stretch = 3 * step  # The slope grew, so the summit is further than it seemed.
        slope = 0.0
        for i in range(size):
            v[BEST, i], v[_GRADIENT, i] = v[TRIAL, i], v[TRIAL_GRADIENT, i]
            total = 0.0
            for j in range(size):
                total += inverse[i * size + j] * v[TRIAL_GRADIENT, j]
            v[_DIRECTION, i] = total
            slope += total * v[TRIAL_GRADIENT, i]
        numbers[BEST_VALUE], numbers[_SLOPE] = value, slope
        if not slope > 0 or (not is_first and slope < TOLERANCE and gain < 10 * TOLERANCE):
            return False
        step = stretch
    else:
        # The summit of the parabola through what is known; NaN fails the comparison.
        shrink = 0.5 * step * slope / (step * slope - gain)
        step *= shrink if shrink > 0.1 else 0.1
        if step * slope < 1e-3 * TOLERANCE:
            return False

    numbers[_STEP] = step
    for i in range(size):
        v[TRIAL, i] = v[BEST, i] + step * v[_DIRECTION, i]
    return True


@subkernel
def _update(size: int, step: float, v: np.ndarray, inverse: np.ndarray) -> bool:
    curvature = spread = 0.0
    for i in range(size):
        total = 0.0
        for j in range(size):
            total += inverse[i * size + j] * (v[_GRADIENT, j] - v[TRIAL_GRADIENT, j])
        v[_PRODUCT, i] = total
        curvature += step * v[_DIRECTION, i] * (v[_GRADIENT, i] - v[TRIAL_GRADIENT, i])
        spread += total * (v[_GRADIENT, i] - v[TRIAL_GRADIENT, i])
    if not curvature > 0:
        return False
    ratio = step / curvature
    along = (1 + spread / curvature) * step
    for i in range(size):
        first = ratio * (along * v[_DIRECTION, i] - v[_PRODUCT, i])
        second = ratio * v[_DIRECTION, i]
        for j in range(size):
            inverse[i * size + j] += first * v[_DIRECTION, j] - second * v[_PRODUCT, j]
    return True
