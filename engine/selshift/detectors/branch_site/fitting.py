"""Fit model A and its null for a foreground, and find the sites' posteriors."""

import math
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from selshift.data.tree import Tree
from selshift.detectors.branch_site.grid import (
    BEB_OMEGA0,
    BEB_OMEGA2,
    OmegaGrid,
    bayes_empirical_bayes,
)
from selshift.likelihood.gene import GeneLikelihood, mix
from selshift.likelihood.gene_fit import Fit, GeneFitter
from selshift.likelihood.patterns import Patterns
from selshift.models.branch_site import PARAMETERS, model_a, nearly_neutral, null_model, speeds
from selshift.models.codon import CodonModel
from selshift.models.mixture import Model
from selshift.runtime.job import Job

# Model A often has two peaks: many sites under mild selection, and a few with ω₂ near its bound.
_MILD, _STRONG = np.array([1.5, 3, 8]), np.array([30, 150, 900])
_SHARES = np.r_[np.geomspace(1e-3, 0.4, 14), 0.6, 0.8, 0.99]
_SHORTENINGS = (1, 0.4, 0.05)
_HOPELESS = 3.0  # A strong start this far below the mild one is not followed.
_NO_GAIN = 1e-4
_NO_WEIGHT = 1e-5
_CLEAR_STATISTIC, _MANY_CHANGES = 6, 100
_FROM_NEAR = 1e-3  # The tolerance of a fit that starts beside its peak.
_BOUNDS = np.array([(each.low, each.high) for each in PARAMETERS]).T
_NODES_FOR_WHOLE_GRID = 1000  # A larger tree takes BEB's grid in pieces, to bound its memory.


class Start(NamedTuple):
    values: np.ndarray
    lengths: np.ndarray


class Fits(NamedTuple):
    null: Fit
    alternative: Fit

    @property
    def statistic(self) -> float:
        return 2 * (self.alternative.lnl - self.null.lnl)

    @property
    def p(self) -> float:
        """Under χ²₁."""
        return math.erfc(math.sqrt(self.statistic / 2))

    @property
    def converged(self) -> bool:
        return self.null.converged and self.alternative.converged


@dataclass(frozen=True, eq=False)
class Gene:
    """What all the tests of one data set share. A `foreground` is a mask over the nodes."""

    tree: Tree
    codons: CodonModel
    patterns: Patterns
    proportional: bool

    def neutral_start(self, job: Job) -> Start:
        """A start for the null that pays for itself over several foregrounds."""
        fit = self._fit(nearly_neutral(self.codons), [], job)
        return Start(np.r_[fit.values, PARAMETERS[3].start], fit.lengths)

    def fit(self, foreground: np.ndarray, start: Start | None, job: Job) -> Fits:
        restricted = null_model(self.codons, foreground)
        null = self._fit(restricted, [start] if start else [], job.part(0, 0.35))
        starts = self._promising_starts(foreground, null, job)
        alternative = self._fit(model_a(self.codons, foreground), starts, job.part(0.4, 0.8))
        if alternative.lnl > null.lnl + _NO_GAIN:
            # A null that stopped on a lesser peak would inflate the statistic.
            back = Start(alternative.values[:4], alternative.lengths)
            null = _best([null, self._fit(restricted, [back], job.part(0.8, 1))])
        return _nested(null, alternative)

    def refit(self, foreground: np.ndarray, near: Fits, job: Job) -> Fits | None:
        """`fit`, given the fits on a similar tree with their lengths carried to this one.

        None if the peak is flat: then estimates depend on the start, which must be the usual one.
        """
        if not self._is_sharp(near, foreground):
            return None
        start = Start(near.null.values, near.null.lengths)
        null = self._fit(null_model(self.codons, foreground), [start], job.part(0, 0.5), near.null)
        starts = self._promising_starts(foreground, null, job)
        if near.statistic > 0:
            # Model A lies from the null about as it did there. That stands for a like start.
            values = near.alternative.values.copy()
            values[:3] = null.values[:3] + values[:3] - near.null.values[:3]
            stretches = (near.alternative.lengths + 1e-6) / (near.null.lengths + 1e-6)
            peak = Start(values.clip(*_BOUNDS), null.lengths * stretches)
            starts = [peak, *(other for other in starts if _is_strong(other) != _is_strong(peak))]
        model = model_a(self.codons, foreground)
        alternative = self._fit(model, starts, job.part(0.5, 1), near.alternative)
        if math.isclose(alternative.values[4], 1):  # That is a fit of the null too.
            null = _best([null, alternative._replace(values=alternative.values[:4])])
        fits = _nested(null, alternative)
        return fits if self._is_sharp(fits, foreground) else None

    def selected_sites(self, foreground: np.ndarray, fit: Fit, job: Job) -> np.ndarray:
        """Each site's probability of being in class 2a or 2b: by NEB, and by BEB."""
        model = model_a(self.codons, foreground)
        mixture = model.build(fit.values)
        by_class = GeneLikelihood(
            self.tree, self.patterns, model.assignment, job
        ).class_log_likelihoods(mixture, fit.lengths)
        naive = mix(by_class, mixture.weights)[1]
        # As in codeml, κ and the branches' times stay at their estimates all over the grid.
        kappa, times = fit.values[0], fit.lengths * mixture.speeds
        # Most genes fix ω₀ so well that only the grid's nearest three values have any weight.
        first = np.clip(np.abs(BEB_OMEGA0 - fit.values[1]).argmin() - 1, 0, len(BEB_OMEGA0) - 3)
        rows, counts = np.arange(first, first + 3), self.patterns.counts
        grid = self._beb_grid(foreground, BEB_OMEGA0[rows], kappa, times, job)
        bayes, weights = bayes_empirical_bayes(grid, counts, job.part(0, 0.5))
        if weights[[0, -1]] @ (rows[[0, -1]] != (0, len(BEB_OMEGA0) - 1)) > _NO_WEIGHT:
            rest = self._beb_grid(foreground, np.delete(BEB_OMEGA0, rows), kappa, times, job)
            whole = np.concatenate([grid[:-1], rest])
            bayes, _ = bayes_empirical_bayes(whole, counts, job.part(0.5, 1))
        return np.minimum(np.array([naive, bayes])[:, 2:].sum(axis=1), 1)[:, self.patterns.of_site]

    def _fit(self, model: Model, starts: list[Start], job: Job, near: Fit | None = None) -> Fit:
        """The best fit from these starts, or from the model's own if there are none."""
        fitter = GeneFitter(self.tree, self.patterns, model.assignment, job)
        if not starts:
            lengths = (
                fitter.scaled(self.tree.lengths) if self.proportional else fitter.rough_lengths
            )
            starts = [Start(model.start, lengths)]
        fit = partial(fitter.fit, model, proportional=self.proportional)
        if near:
            fit = partial(fit, tolerance=_FROM_NEAR, curvature=near.curvature)
        return _best(
            [
                fit(values, lengths, part)
                for (values, lengths), part in zip(starts, job.parts(len(starts)), strict=True)
            ]
        )

    def _is_sharp(self, fits: Fits, foreground: np.ndarray) -> bool:
        changes = fits.null.lengths[foreground].sum() * self.patterns.counts.sum()
        return fits.statistic > _CLEAR_STATISTIC or (
            fits.statistic == 0 and changes > _MANY_CHANGES
        )

    def _beb_grid(
        self, foreground: np.ndarray, omega0: np.ndarray, kappa: float, times: np.ndarray, job: Job
    ) -> np.ndarray:
        pieces = min(len(omega0), 1 + self.tree.num_nodes // _NODES_FOR_WHOLE_GRID)
        grids = [
            self._grid(foreground, piece, BEB_OMEGA2, job).log_likelihoods(kappa, times)
            for piece in np.array_split(omega0, pieces)
        ]
        return np.concatenate([grid[:-1] for grid in grids] + [grids[0][-1:]])

    def _grid(
        self, foreground: np.ndarray, omega0: np.ndarray, omega2: np.ndarray, job: Job
    ) -> OmegaGrid:
        return OmegaGrid(self.tree, self.patterns, self.codons, foreground, omega0, omega2, job)

    def _promising_starts(self, foreground: np.ndarray, null: Fit, job: Job) -> list[Start]:
        """The null's fit, with the best mild ω₂ (or 1) and with the best strong one.

        The share of selected sites and the foreground's length are scanned along with ω₂. Without
        this, a null with no selected sites is a flat spot that model A could never leave.
        """
        kappa, omega0, conserved, _ = null.values
        omegas, at_null = np.r_[_MILD, _STRONG], Start(np.r_[null.values, 1], null.lengths)
        grid = self._grid(foreground, np.array([omega0]), omegas, job)
        times = null.lengths * speeds(self.codons, at_null.values, foreground)
        mild = [(null.lnl, at_null)]
        strong: list[tuple[float, Start]] = []
        for shortening in (1,) if self.proportional else _SHORTENINGS:
            shortened = np.where(foreground, times * shortening, times)
            by_class = grid.log_likelihoods(kappa, shortened)
            usual, *others = np.logaddexp(
                by_class[0] + np.log(conserved), by_class[1] + np.log1p(-conserved)
            )
            for omega2, selected in zip(omegas, others, strict=True):
                shares = _SHARES[:, None]
                by_site = np.logaddexp(usual + np.log1p(-shares), selected + np.log(shares))
                lnl = by_site @ self.patterns.counts
                values = np.r_[null.values[:3], _SHARES[lnl.argmax()], omega2]
                lengths = shortened / speeds(self.codons, values, foreground)
                start = Start(values, null.lengths if self.proportional else lengths)
                (mild if omega2 in _MILD else strong).append((lnl.max(), start))
        (mild_lnl, mild_start), (strong_lnl, strong_start) = (
            max(found, key=lambda pair: pair[0]) for found in (mild, strong)
        )
        if self.proportional:  # Fixed lengths cannot keep the scan's times, so it is only a hint.
            return [at_null, mild_start, strong_start]
        return [mild_start, strong_start] if strong_lnl > mild_lnl - _HOPELESS else [mild_start]


def _nested(null: Fit, alternative: Fit) -> Fits:
    """Model A contains its null, so it can be no worse."""
    if alternative.lnl <= null.lnl + _NO_GAIN:
        alternative = alternative._replace(
            lnl=null.lnl, values=np.r_[null.values, 1], lengths=null.lengths
        )
    return Fits(null, alternative)


def _is_strong(start: Start) -> bool:
    return bool(start.values[4] > np.sqrt(_MILD[-1] * _STRONG[0]))


def _best(fits: list[Fit]) -> Fit:
    return max(fits, key=lambda fit: fit.lnl)
