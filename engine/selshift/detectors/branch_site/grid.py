"""Sites' likelihoods over a grid of ω, and the Bayes empirical Bayes posteriors that follow."""

import numpy as np

from selshift.data.tree import Tree
from selshift.likelihood.gene import GeneLikelihood
from selshift.likelihood.patterns import Patterns
from selshift.models.branch_site import class_weights
from selshift.models.codon import CodonModel
from selshift.models.mixture import Mixture
from selshift.runtime.job import Job

# The uniform priors of Yang, Wong and Nielsen (2005), at the middles of ten bins.
_BINS = 10
BEB_OMEGA0 = (np.arange(_BINS) + 0.5) / _BINS
BEB_OMEGA2 = 1 + 10 * BEB_OMEGA0


class OmegaGrid:
    """Each of `omega0` and then 1 on the background; the same, then each `omega2`, on the rest."""

    def __init__(
        self,
        tree: Tree,
        patterns: Patterns,
        codons: CodonModel,
        foreground: np.ndarray,
        omega0: np.ndarray,
        omega2: np.ndarray,
        job: Job,
    ) -> None:
        self._codons, self._omegas = codons, np.r_[omega0, 1, omega2]
        self._shape = rows, columns = len(omega0) + 1, len(omega2) + 1
        row, column = np.indices(self._shape).reshape(2, rows * columns, 1)
        assignment = np.where(foreground & (column > 0), rows - 1 + column, row)
        self._likelihood = GeneLikelihood(tree, patterns, assignment, job)

    def log_likelihoods(self, kappa: float, times: np.ndarray) -> np.ndarray:
        """As (background ω, foreground ω, pattern)."""
        matrices = self._codons.matrices(kappa, self._omegas)
        weights = np.ones(np.prod(self._shape))
        mixture = Mixture.at_equilibrium(matrices, self._codons.frequencies, weights)
        return self._likelihood.class_log_likelihoods(mixture, times).reshape(*self._shape, -1)


def bayes_empirical_bayes(
    grid: np.ndarray, counts: np.ndarray, job: Job
) -> tuple[np.ndarray, np.ndarray]:
    """Posteriors as (class, pattern) and of each ω₀, from an `OmegaGrid` with `BEB_OMEGA2`."""
    weights = _proportion_grid()
    likelihoods = np.exp(grid - grid.max(axis=(0, 1)))

    def at(omegas: tuple[int, int]) -> tuple[float, np.ndarray]:
        """The log evidence for one ω₀ and ω₂, and the posteriors given them."""
        row, column = omegas
        classes = likelihoods[[row, -1, row, -1], [0, 0, column + 1, column + 1]] + 1e-300
        mixed = weights @ classes
        lnl = np.log(mixed) @ counts
        evidence = np.logaddexp.reduce(lnl)
        return evidence, classes * ((weights.T * np.exp(lnl - evidence)) @ (1 / mixed))

    evidence, posteriors = zip(*job.map(at, list(np.ndindex(len(grid) - 1, _BINS))), strict=True)
    shares = np.exp(evidence - np.logaddexp.reduce(evidence))
    return np.tensordot(shares, np.array(posteriors), 1), shares.reshape(-1, _BINS).sum(axis=1)


def _proportion_grid() -> np.ndarray:
    """The classes' weights at the centres of the 100 equal triangles of (p₀, p₁, p₂)."""
    p0, p1 = np.array(
        [
            (i + shift, j + shift)
            for shift in (1 / 3, 2 / 3)
            for i, j in np.ndindex(_BINS, _BINS)
            if i + j + 2 * shift < _BINS
        ]
    ).T
    return class_weights(p0 / (p0 + p1), 1 - (p0 + p1) / _BINS).T
