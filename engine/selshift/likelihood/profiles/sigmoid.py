"""Profiles that follow a sigmoid of a trait, between a profile at each end of its range.

The model's conditions are the trait's levels, in standard deviations: the lowest, the highest, and
then those between. The first two have weights as any condition does, and the rest are their blends.
Two angles after the weights give the sigmoid's shape; their sines keep it within limits.
"""

import math

import numpy as np

from selshift.likelihood.profiles.pruning import Model
from selshift.runtime.compiler import subkernel

GENTLEST, STEEPEST = 0.5, 10.0
_MIDDLE_SLOPE, _LOG_SLOPE_REACH = math.sqrt(GENTLEST * STEEPEST), math.log(STEEPEST / GENTLEST) / 2


@subkernel
def shape_of(levels: np.ndarray, angles: np.ndarray) -> tuple[float, float]:
    """The midpoint and the slope."""
    midpoint = levels[0] + (levels[1] - levels[0]) * (1 + math.sin(angles[0])) / 2
    return midpoint, _MIDDLE_SLOPE * math.exp(_LOG_SLOPE_REACH * math.sin(angles[1]))


def starting_angles(levels: np.ndarray) -> np.ndarray:
    """A middling slope, at the trait's mean if that is well inside its range."""
    place = -(levels[0] + levels[1]) / (levels[1] - levels[0])
    return np.array([np.arcsin(np.clip(place, -0.9, 0.9)), 0.0])


@subkernel
def blend(lane: int, size: int, levels: np.ndarray, angles: np.ndarray, model: Model) -> None:
    """Give the levels between the ends their profiles and rates."""
    midpoint, slope = shape_of(levels, angles)
    low = math.tanh(slope * (levels[0] - midpoint) / 2)
    high = math.tanh(slope * (levels[1] - midpoint) / 2)
    for c in range(2, len(levels)):
        share = (math.tanh(slope * (levels[c] - midpoint) / 2) - low) / (high - low)
        model.rates[c, lane] = model.rates[0, lane]
        for j in range(size):
            first, second = model.profiles[0, j, lane], model.profiles[1, j, lane]
            model.profiles[c, j, lane] = (1 - share) * first + share * second


@subkernel
def unblend(
    lane: int,
    size: int,
    root: int,
    levels: np.ndarray,
    angles: np.ndarray,
    model: Model,
    by_angles: np.ndarray,
) -> None:
    """Move every level's derivatives, and the root's, to the two ends and to the angles."""
    midpoint, slope = shape_of(levels, angles)
    rate, by_entry = model.rates[0, lane], model.by_entry_rate
    # Less its mean, which is 1, the root's derivative says nothing of the rate.
    for j in range(size):
        by_entry[root, j, lane] += (model.by_root[j, lane] - 1) / rate
    low = math.tanh(slope * (levels[0] - midpoint) / 2)
    high = math.tanh(slope * (levels[1] - midpoint) / 2)
    by_midpoint = by_slope = 0.0
    for c in range(2, len(levels)):
        own = math.tanh(slope * (levels[c] - midpoint) / 2)
        share, by_share = (own - low) / (high - low), 0.0
        for j in range(size):
            change = model.profiles[1, j, lane] - model.profiles[0, j, lane]
            by_share += by_entry[c, j, lane] * rate * change
            by_entry[0, j, lane] += (1 - share) * by_entry[c, j, lane]
            by_entry[1, j, lane] += share * by_entry[c, j, lane]
        for level, curve, weight in ((c, own, 1.0), (0, low, share - 1), (1, high, -share)):
            by_argument = by_share * weight * (1 - curve * curve) / (2 * (high - low))
            by_midpoint -= by_argument * slope
            by_slope += by_argument * (levels[level] - midpoint)
    by_angles[0] = by_midpoint * (levels[1] - levels[0]) * math.cos(angles[0]) / 2
    by_angles[1] = by_slope * slope * _LOG_SLOPE_REACH * math.cos(angles[1])
