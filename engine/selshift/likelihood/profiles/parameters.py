"""From the optimiser's parameters to profiles and rates, and from their gradients back.

The parameters are a weight w for each condition and residue. A profile is w² over its sum, so a
frequency can reach zero with no bound to handle. The site's rate is the mean of those sums over
the tree, which makes w² the rate of entering a residue, and the parameters nearly independent.
"""

from typing import NamedTuple

import numpy as np

from selshift.likelihood.profiles.pruning import Model
from selshift.runtime.compiler import subkernel

_LEAST_FREQUENCY = 1e-10


class Form(NamedTuple):
    shares: np.ndarray  # Each condition's share of the tree's length.
    normalised: bool  # Whether each matrix is scaled to a mean rate of 1.
    fastest: float  # The limit of the site's rate.


@subkernel
def set_parameters(
    k: int, lane: int, size: int, weights: np.ndarray, form: Form, model: Model
) -> None:
    for c in range(len(form.shares)):
        scale = (1 - size * _LEAST_FREQUENCY) / _sum_of_squares(weights, c, size)
        for j in range(size):
            weight = weights[c * size + j]
            model.profiles[c, j, lane] = weight * weight * scale + _LEAST_FREQUENCY
    rate = _site_rate(weights, size, form)
    for c in range(len(form.shares)):
        mean_rate = 0.0 if form.normalised else 1.0
        for j in range(size * form.normalised):
            mean_rate += model.profiles[c, j, lane] * _leaving(k, lane, size, c, j, model)
        model.rates[c, lane] = rate / mean_rate


@subkernel
def chain_rule(
    k: int,
    lane: int,
    size: int,
    root: int,
    weights: np.ndarray,
    form: Form,
    model: Model,
    gradient: np.ndarray,
) -> None:
    rate = _site_rate(weights, size, form)
    by_rate = 0.0
    for c in range(len(form.shares)):
        own_rate = model.rates[c, lane]
        by_log_rate = 0.0
        for j in range(size):
            by_log_rate += model.by_entry_rate[c, j, lane] * model.profiles[c, j, lane] * own_rate
        if rate < form.fastest:
            by_rate += by_log_rate / rate
        for j in range(size):
            by_frequency = model.by_entry_rate[c, j, lane] * own_rate
            if c == root:
                by_frequency += model.by_root[j, lane]
            if form.normalised:
                by_mean_rate = -by_log_rate * own_rate / rate
                by_frequency += 2 * _leaving(k, lane, size, c, j, model) * by_mean_rate
            gradient[c * size + j] = by_frequency

    for c in range(len(form.shares)):
        total = _sum_of_squares(weights, c, size)
        mean = 0.0
        for cell in range(c * size, (c + 1) * size):
            mean += weights[cell] * weights[cell] * gradient[cell] / total
        for cell in range(c * size, (c + 1) * size):
            by_square = (gradient[cell] - mean) / total + by_rate * form.shares[c]
            gradient[cell] = 2 * weights[cell] * by_square


@subkernel
def _sum_of_squares(weights: np.ndarray, condition: int, size: int) -> float:
    total = 0.0
    for cell in range(condition * size, (condition + 1) * size):
        total += weights[cell] * weights[cell]
    return total


@subkernel
def _site_rate(weights: np.ndarray, size: int, form: Form) -> float:
    rate = 0.0
    for c in range(len(form.shares)):
        rate += form.shares[c] * _sum_of_squares(weights, c, size)
    return min(rate, form.fastest)


@subkernel
def _leaving(k: int, lane: int, size: int, condition: int, residue: int, model: Model) -> float:
    total = 0.0
    for j in range(size):
        total += model.exchange[residue * k + j, lane] * model.profiles[condition, j, lane]
    return total
