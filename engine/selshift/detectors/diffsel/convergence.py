"""Whether Markov chains have converged, as in Gelman et al., Bayesian Data Analysis, 3rd ed."""

from typing import NamedTuple

import numpy as np


class Convergence(NamedTuple):
    rhat: np.ndarray
    ess: np.ndarray


def convergence(draws: np.ndarray) -> Convergence:
    """Split R-hat and the effective sample size of each quantity, from (chain, draw, quantity)."""
    size = draws.shape[1] // 2
    halves = np.concatenate([draws[:, :size], draws[:, -size:]]).astype(float)
    means = halves.mean(axis=1, keepdims=True)
    spectra = np.abs(np.fft.rfft(halves - means, 2 * size, axis=1)) ** 2
    covariances = np.fft.irfft(spectra.mean(axis=0), axis=0)[: size - size % 2] / size
    within = covariances[0] * size / (size - 1)
    overall = covariances[0] + means[:, 0].var(axis=0, ddof=1)
    correlations = 1 - (within - covariances) / overall
    # Geyer's rule: the sums of pairs are positive and falling, until noise takes over.
    pairs = np.minimum.accumulate(correlations[::2] + correlations[1::2])
    time = 2 * np.maximum(pairs, 0).sum(axis=0) - 1
    total = len(halves) * size
    return Convergence(np.sqrt(overall / within), total / np.maximum(time, 1 / np.log10(total)))
