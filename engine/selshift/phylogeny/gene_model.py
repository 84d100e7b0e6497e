"""An alignment under a named model, on any tree of its sequences."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from selshift.data.alignment import Alignment
from selshift.data.tree import Tree
from selshift.likelihood.gene import GeneLikelihood
from selshift.likelihood.gene_fit import GeneFitter
from selshift.likelihood.patterns import Patterns
from selshift.models.named import NamedModel
from selshift.runtime.job import Job


@dataclass(frozen=True, eq=False)
class FittedTree:
    """A tree with its maximum-likelihood lengths, and the values of the model's parameters."""

    tree: Tree
    values: np.ndarray
    lnl: float
    converged: bool = True


@dataclass(frozen=True, eq=False)
class GeneModel:
    """Trees name their tips as the alignment does, in any order."""

    alignment: Alignment
    model: NamedModel

    @cached_property
    def patterns(self) -> Patterns:
        return Patterns.of(self.alignment, self.model.level)

    @property
    def least_bytes(self) -> int:
        """The memory that a search cannot do without: a partial likelihood for each sequence."""
        return 8 * self.patterns.cells.size * self.patterns.num_states * len(self.model.assignment)

    @property
    def cost(self) -> float:
        """Roughly in proportion to a search's time."""
        return self.least_bytes * (1 + self.patterns.num_states / 30)

    def fit(
        self, tree: Tree, job: Job, values: np.ndarray | None = None, tolerance: float = 1e-4
    ) -> FittedTree:
        """From a neighbour's `values` and the tree's own lengths; without values, from scratch."""
        fitter = GeneFitter(tree, self._patterns_on(tree), self.model.assignment, job)
        if values is None:
            fit = fitter.fit(
                self.model, self.model.start, fitter.rough_lengths, job, tolerance=tolerance
            )
        else:
            fit = fitter.fit(self.model, values, tree.lengths, job, tolerance=tolerance)
        return FittedTree(tree.with_lengths(fit.lengths), fit.values, fit.lnl, fit.converged)

    def best_fit(self, tree: Tree, job: Job) -> FittedTree:
        """From scratch, and again from the tree's own lengths, which may be in any unit.

        Where a change fits on either of two short branches, the lengths have several maxima.
        """
        fitted = self.fit(tree, job.part(0, 0.6))
        if not (np.isfinite(tree.total_length) and tree.lengths.min() >= 0 < tree.total_length):
            return fitted
        lengths = tree.lengths * (fitted.tree.total_length / tree.total_length)
        other = self.fit(tree.with_lengths(lengths), job.part(0.6, 1), fitted.values)
        return other if other.lnl > fitted.lnl + 1e-3 else fitted

    def site_log_likelihoods(self, fitted: FittedTree, job: Job) -> np.ndarray:
        """One for each column of the alignment, so a codon's three bases are added up."""
        patterns = self._patterns_on(fitted.tree)
        likelihood = GeneLikelihood(fitted.tree, patterns, self.model.assignment, job)
        mixture = self.model.build(fitted.values)
        of_patterns = likelihood.pattern_log_likelihoods(mixture, fitted.tree.lengths)
        return of_patterns[patterns.of_site].reshape(self.alignment.num_sites, -1).sum(axis=1)

    def _patterns_on(self, tree: Tree) -> Patterns:
        rows = {name: row for row, name in enumerate(self.alignment.names)}
        cells = self.patterns.cells.take([rows[name] for name in tree.tip_names], axis=1)
        return replace(self.patterns, cells=cells)
