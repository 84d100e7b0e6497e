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

_TOLERANCE = 1e-4
_SMALL_GENE_LNL = -5_000
_CHEAP_CELLS = 5_000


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
        self, tree: Tree, job: Job, values: np.ndarray | None = None, tolerance: float = _TOLERANCE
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
        fitted = self.fit(tree, job.part(0, 0.5))
        if np.isfinite(tree.total_length) and tree.lengths.min() >= 0 < tree.total_length:
            lengths = tree.lengths * (fitted.tree.total_length / tree.total_length)
            other = self.fit(tree.with_lengths(lengths), job.part(0.5, 0.8), fitted.values)
            fitted = _better(fitted, other)
        return self.restarted(fitted, job.part(0.8, 1))

    def restarted(self, fitted: FittedTree, job: Job) -> FittedTree:
        """The best of this fit and those from the model's other starts.

        Each costs several fits' time, so a large gene tries them only if this fit wastes a class.
        """
        starts, names = self.model.other_starts, [each.name for each in self.model.parameters]
        if starts and self.patterns.cells.size > _CHEAP_CELLS:
            found = self.model.describe(fitted.values)
            apart = np.diff(np.log(np.add(found["omegas"], 0.05))).min() > 0.5
            starts = [] if apart and min(found["proportions"]) > 0.005 else starts
        for number, start in enumerate(starts):
            values = np.array([start.get(n, v) for n, v in zip(names, fitted.values, strict=True)])
            part = job.part(number / len(starts), (number + 1) / len(starts))
            # Maxima lie further apart in larger genes, so there a rough fit tells which is higher.
            rough = _TOLERANCE * max(1, fitted.lnl / _SMALL_GENE_LNL) ** 2
            other = self.fit(fitted.tree, part, values, min(rough, 1))
            if _better(fitted, other) is other:
                fitted = _better(other, self.fit(other.tree, part.part(1, 1), other.values))
        return fitted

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


def _better(first: FittedTree, second: FittedTree) -> FittedTree:
    return second if second.lnl > first.lnl + 1e-3 else first
