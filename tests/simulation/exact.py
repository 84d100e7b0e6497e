"""Exact answers to compare simulations with."""

import numpy as np
from scipy.stats import chisquare

from selshift.data.painting import Painting
from selshift.data.tree import Tree

# Tips a and b are sisters in different conditions, and c is a copy of the root.
FORK = Tree(np.array([-1, 0, 1, 1, 0]), np.array([0, 0.1, 0.3, 0.4, 0]), ("", "", "a", "b", "c"))
FORK_PAINT = Painting.of([0, 0, 0, 1, 0])


def dense(process, regime):
    matrix = np.zeros((process.num_states,) * 2)
    matrix[process.sources, process.targets] = process.rates[regime]
    return matrix - np.diag(matrix.sum(axis=1))


def fit_p(outcomes, probabilities):
    """The p-value of a χ² test that the outcomes come from these probabilities."""
    expected = np.ravel(probabilities) * len(outcomes)
    pooled = np.where(expected < 5, expected.argmax(), np.arange(len(expected)))
    rare = expected < 5
    if expected[rare].sum() >= 5:
        pooled[rare] = np.flatnonzero(rare)[0]
    cells = np.unique(pooled)
    observed = np.bincount(pooled[outcomes], minlength=len(expected))
    return chisquare(observed[cells], np.bincount(pooled, expected)[cells]).pvalue
