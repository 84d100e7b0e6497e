"""Sums over the components of a mixture, which are always the last axis."""

import numpy as np

# Smaller terms add nothing, and underflow is slow.
_FAINTEST = -40


def shares_and_total(logs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each term's share of the sum, and the logarithm of the sum, from the terms' logarithms."""
    top = logs.max(axis=-1, keepdims=True)
    terms = logs - top
    np.exp(np.maximum(terms, _FAINTEST, out=terms), out=terms)
    total = terms.sum(axis=-1, keepdims=True)
    terms /= total
    return terms, (top + np.log(total))[..., 0]


def shares(logs: np.ndarray) -> np.ndarray:
    return shares_and_total(logs)[0]


def log_total(logs: np.ndarray) -> np.ndarray:
    return shares_and_total(logs)[1]


def fitted_weights(log_evidence: np.ndarray, imagined: np.ndarray, rounds: int = 200) -> np.ndarray:
    """Mixture weights by EM, from (site, component) and so many imagined sites of each."""
    evidence, weights = shares(log_evidence), imagined / imagined.sum()
    for _ in range(rounds):
        weights = weights * (1 / (evidence @ weights) @ evidence) + imagined
        weights /= weights.sum()
    return weights


def pick(weights: np.ndarray, uniforms: np.ndarray) -> np.ndarray:
    """Indices into rows of weights that sum to 1, one for each uniform number: (row, number)."""
    rows, width = weights.shape
    offsets = np.arange(rows)[:, None]
    bounds = (np.minimum(weights.cumsum(axis=1, dtype=float), 1) + offsets).ravel()
    return np.clip(np.searchsorted(bounds, uniforms + offsets) - offsets * width, 0, width - 1)
