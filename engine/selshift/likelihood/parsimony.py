"""Rough branch lengths by parsimony, from which a fit can start whatever the tree's own are."""

import numpy as np

from selshift.likelihood.gene_plan import NONE, Forks
from selshift.likelihood.patterns import Patterns


def changes_and_sites(forks: Forks, patterns: Patterns) -> tuple[np.ndarray, np.ndarray]:
    """For each branch, its changes by Fitch's rule, and the sites with data on both its sides."""
    children = forks.children.tolist()
    anything = (1 << patterns.num_states) - 1
    sets = np.full((len(children), len(patterns.counts)), anything, patterns.sets.dtype)
    has_data = np.zeros(sets.shape, bool)
    for fork, (left, right) in enumerate(children):
        if left != NONE:
            common = sets[left] & sets[right]
            sets[fork] = np.where(common, common, sets[left] | sets[right])
            has_data[fork] = has_data[left] | has_data[right]
        elif right != NONE:
            sets[fork] = patterns.sets[patterns.cells[:, right]]
            has_data[fork] = sets[fork] != anything

    changes, sites = np.zeros((2, len(children)))
    counts = patterns.counts.astype(float)
    above = {len(children) - 1: (sets[-1], np.zeros(len(counts), bool))}
    for fork in range(len(children) - 1, -1, -1):
        inherited, outside = above.pop(fork)
        kept = inherited & sets[fork]
        changes[fork], sites[fork] = counts @ (kept == 0), counts @ (outside & has_data[fork])
        left, right = children[fork]
        if left != NONE:
            options = np.where(kept, kept, sets[fork])
            state = options & -options
            above[left] = state, outside | has_data[right]
            above[right] = state, outside | has_data[left]
    of_node = np.argsort(forks.nodes)[np.count_nonzero(forks.nodes == NONE) :]
    return changes[of_node], sites[of_node]
