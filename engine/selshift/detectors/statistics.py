"""Tail probabilities and multiple testing."""

import math

import numpy as np


def benjamini_hochberg(p: np.ndarray) -> np.ndarray:
    """q-values over the p-values that are not NaN. scipy.stats has this, but loads slowly."""
    order = np.argsort(p)[: np.count_nonzero(~np.isnan(p))]
    scaled = p[order] * len(order) / np.arange(1, len(order) + 1)
    q = np.full(len(p), np.nan)
    q[order] = np.minimum.accumulate(scaled[::-1])[::-1]
    return q


def holm(p: np.ndarray) -> np.ndarray:
    """p-values that bound the chance of any false rejection among them (Holm 1979)."""
    order = np.argsort(p)
    adjusted = np.empty(len(p))
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.minimum(adjusted, 1)


def log_chi_square_tail(statistic: np.ndarray, df: np.ndarray) -> np.ndarray:
    """ln P(χ² ≥ statistic) for whole `df`, as a finite sum.

    scipy's underflows at strong sites, and importing it would be a fifth of a small run.
    """
    x, is_odd = np.maximum(statistic / 2, 1e-300), df % 2 == 1
    log_tail = np.where(np.isnan(x + df), np.nan, -np.inf)
    log_tail[is_odd] = [_log_erfc_of_root(each) for each in x[is_odd].tolist()]
    for twice in range(int(np.nanmax(df, initial=0)) - 1):
        adds = (df > twice + 1) & (is_odd == twice % 2)
        term = twice / 2 * np.log(x[adds]) - x[adds] - math.lgamma(twice / 2 + 1)
        log_tail[adds] = np.logaddexp(log_tail[adds], term)
    return np.minimum(log_tail, 0)


def _log_erfc_of_root(x: float) -> float:
    if x < 600:
        return math.log(math.erfc(math.sqrt(x)))
    return -x - math.log(math.pi * x) / 2 + math.log1p((0.75 / x - 0.5) / x)
