"""Tail probabilities and multiple testing."""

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
    """ln P(χ² ≥ statistic), which stays finite where the probability itself underflows."""
    from scipy.special import chdtrc, gammaln, hyperu

    tail = chdtrc(df, statistic)
    log_tail = np.log(np.maximum(tail, 1e-300))
    far = tail < 1e-300
    a, x = np.broadcast_to(df, far.shape)[far] / 2, statistic[far] / 2
    log_tail[far] = a * np.log(x) - x + np.log(hyperu(1, 1 + a, x)) - gammaln(a)
    return log_tail
