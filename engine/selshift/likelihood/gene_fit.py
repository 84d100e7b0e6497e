"""Maximum-likelihood branch lengths and parameters on a fixed topology."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from selshift.data.tree import Tree
from selshift.likelihood.ascent import maximise
from selshift.likelihood.gene import GeneLikelihood
from selshift.likelihood.parsimony import changes_and_sites
from selshift.likelihood.patterns import Patterns
from selshift.models.mixture import Model
from selshift.runtime.job import Job, single_blas_thread

SHORTEST, LONGEST = 1e-9, 50.0

_REMEASURE = 1.5  # How far a parameter's logarithm moves before its curvature is measured again.
_RIDGE = 0.05
_FEW_CHANGES = 0.3  # On a branch, over all sites: the data cannot tell so few from none.


class Curvature(NamedTuple):
    """The parameters' information, and the logarithms at which it was measured."""

    information: np.ndarray
    measured_at: np.ndarray


class Fit(NamedTuple):
    lnl: float
    values: np.ndarray
    lengths: np.ndarray
    converged: bool
    curvature: Curvature | None = None


class GeneFitter:
    """Fits the models that share an `assignment`, from any start, such as a neighbour's fit.

    Attributes:
        rough_lengths: By parsimony.
    """

    def __init__(self, tree: Tree, patterns: Patterns, assignment: np.ndarray, job: Job) -> None:
        self.likelihood = GeneLikelihood(tree, patterns, assignment, job)
        changes, sites = changes_and_sites(self.likelihood.forks, patterns)
        self._sites = np.maximum(sites, 1)
        self.rough_lengths = (changes + 0.3) / np.where(sites, sites, patterns.counts.sum())
        self._blur = _blur(tree, self.rough_lengths) + _FEW_CHANGES / self._sites

    def fit(
        self,
        model: Model,
        values: np.ndarray,
        lengths: np.ndarray,
        job: Job,
        *,
        proportional: bool = False,
        tolerance: float = 1e-4,
        curvature: Curvature | None = None,
    ) -> Fit:
        """The nearest maximum. With `proportional`, the lengths change only by a common factor.

        A neighbour's `curvature` saves measuring it again.
        """
        surface = _Surface(
            self.likelihood, model, self._sites, self._blur, lengths if proportional else None
        )
        surface.curvature = curvature or surface.curvature
        with single_blas_thread():
            summit = maximise(surface, surface.point(values, lengths), tolerance, job.report)
        return Fit(
            summit.value, *surface.meaning(summit.point), summit.converged, surface.curvature
        )

    def scaled(self, lengths: np.ndarray) -> np.ndarray:
        """Lengths in any unit, brought to about the right one."""
        if not lengths.sum() > 0:
            return self.rough_lengths
        # A branch of no length would make its changes all but impossible.
        return np.maximum(lengths * (self.rough_lengths.sum() / lengths.sum()), 1e-6)


def _blur(tree: Tree, lengths: np.ndarray) -> np.ndarray:
    """For each branch, about how often changes on two of its neighbours look like one on it."""
    lengths = np.r_[0, lengths[1:]]
    sums, squares = (
        lengths**power + np.bincount(tree.parents[1:], lengths[1:] ** power, tree.num_nodes)
        for power in (1, 2)
    )
    ends = np.array([np.arange(tree.num_nodes), tree.parents])
    pairs = np.maximum((sums[ends] - lengths) ** 2 - (squares[ends] - lengths**2), 0)
    # The many branches of a polytomy outvote any two of them.
    return np.where(tree.num_children[ends] > 3, 0, pairs).sum(axis=0)


class _Surface:
    """The log-likelihood in coordinates that make it nearly quadratic.

    A point holds the parameters' logarithms, then each branch's √(length + `blur`), or the root of
    the lengths' sum if they keep their `proportions`. The changes that a branch seems to have are
    nearly Poisson, so its curvature there is four times its sites, whatever its length.
    """

    def __init__(
        self,
        likelihood: GeneLikelihood,
        model: Model,
        sites: np.ndarray,
        blur: np.ndarray,
        proportions: np.ndarray | None,
    ) -> None:
        self._likelihood, self._model = likelihood, model
        self._count = len(model.parameters)
        low, high, self._offsets = np.array([p[2:] for p in model.parameters]).reshape(-1, 3).T
        self._limits = low, high
        if proportions is None:
            self._shares, self._sites, longest = None, sites[1:], LONGEST
            self._blur = blur[1:]
        else:
            self._shares = np.r_[0, proportions[1:]] / proportions[1:].sum()
            self._sites, longest = np.array([sites @ self._shares]), LONGEST * len(sites)
            self._blur = np.zeros(1)
        self.low = np.r_[np.log(low + self._offsets), np.sqrt(SHORTEST + self._blur)]
        self.high = np.r_[np.log(high + self._offsets), np.sqrt(longest + self._blur)]
        self.curvature = Curvature(np.empty(0), np.full(self._count, np.inf))

    def point(self, values: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        free = lengths[1:] if self._shares is None else lengths.sum(keepdims=True)
        # At zero a change on the branch would be all but impossible.
        roots = np.sqrt(np.maximum(free, 1e-3 / self._sites) + self._blur)
        return np.r_[np.log(values + self._offsets), roots]

    def meaning(self, point: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The parameters' values and the branch lengths."""
        values = np.clip(np.exp(point[: self._count]) - self._offsets, *self._limits)
        free = np.maximum(point[self._count :] ** 2 - self._blur, SHORTEST)
        if self._shares is None:
            return values, np.r_[0, free]
        return values, np.maximum(free * self._shares, SHORTEST)

    def evaluate(self, point: np.ndarray) -> tuple[float, np.ndarray]:
        values, lengths = self.meaning(point)
        lnl, slopes, of_mixture = self._likelihood.gradient(self._model.build(values), lengths)
        free = slopes[1:] if self._shares is None else slopes @ self._shares
        of_values = self._model.chain(values, of_mixture) * (values + self._offsets)
        return lnl, np.r_[of_values, 2 * point[self._count :] * free]

    def newton(
        self, point: np.ndarray, gradient: np.ndarray, free: np.ndarray
    ) -> Callable[[np.ndarray], np.ndarray]:
        count = self._count
        if np.abs(point[:count] - self.curvature.measured_at).max(initial=0) > _REMEASURE:
            self.curvature = Curvature(self._measure(point), point[:count])
        block = self.curvature.information * np.outer(free[:count], free[:count])
        # A parameter that the data say little about moves by about one unit at most.
        inverse = np.linalg.inv(block + np.diag(_RIDGE + np.abs(gradient[:count]) / 2))
        slopes = gradient[count:] / (2 * point[count:])
        of_lengths = 2 * self._sites + 2 * np.maximum(self._sites + slopes, 0)
        return lambda vector: np.r_[inverse @ vector[:count], vector[count:] / of_lengths]

    def reach(self, point: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        logs, roots = point[: self._count], point[self._count :]
        lengths = roots**2 - self._blur
        least = np.sqrt(self._blur + lengths / 16 * (lengths * self._sites > _FEW_CHANGES))
        return np.r_[logs - 2, least], np.r_[logs + 2, 2 * roots + 2 / np.sqrt(self._sites)]

    def _measure(self, point: np.ndarray) -> np.ndarray:
        """The parameters' information, as the spread of the sites' own slopes."""
        steps = np.where(point + 1e-5 < self.high, 1e-5, -1e-5)[: self._count]
        by_pattern = []
        for nudge in np.r_[np.zeros((1, self._count)), np.diag(steps)]:
            values, lengths = self.meaning(
                np.r_[point[: self._count] + nudge, point[self._count :]]
            )
            by_pattern.append(
                self._likelihood.pattern_log_likelihoods(self._model.build(values), lengths)
            )
        slopes = (np.array(by_pattern[1:]) - by_pattern[0]) / steps[:, None]
        counts = self._likelihood.patterns.counts
        slopes -= (slopes @ counts / counts.sum())[:, None]
        return (slopes * counts) @ slopes.T
