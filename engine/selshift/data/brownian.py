"""Ancestral values of a trait that evolves by Brownian motion."""

import math

import numpy as np

from selshift.data.tree import Tree

_SHORTEST = 1e-12  # Of the tree's length. Tips may differ across a branch of length zero.


def relative_lengths(tree: Tree) -> np.ndarray:
    """Each branch's share of the tree, above zero. Without usable lengths, all are alike."""
    lengths = tree.lengths
    if not (np.isfinite(lengths).all() and lengths.min() >= 0 and lengths.any()):
        lengths = np.ones(tree.num_nodes)
    return np.maximum(lengths / lengths[1:].sum(), _SHORTEST)


def ancestral_values(
    tree: Tree, at_tips: np.ndarray, rng: np.random.Generator | None = None
) -> np.ndarray:
    """Every node's likeliest value or, with `rng`, a joint draw given the tips. NaN is unknown."""
    parents, lengths = tree.parents.tolist(), relative_lengths(tree).tolist()
    # What each node's own clade says of its value.
    known = tree.tips[~np.isnan(at_tips)]
    start = np.array([np.zeros(tree.num_nodes), np.full(tree.num_nodes, np.inf)])
    start[0, known], start[1, known] = at_tips[~np.isnan(at_tips)], 0
    means, variances = start.tolist()
    squares = spans = 0.0
    for node in range(tree.num_nodes - 1, 0, -1):
        parent, variance = parents[node], variances[node] + lengths[node]
        if variances[parent] == math.inf:
            means[parent], variances[parent] = means[node], variance
        elif variance < math.inf:
            contrast, span = means[node] - means[parent], variance + variances[parent]
            means[parent] += contrast * variances[parent] / span
            variances[parent] *= variance / span
            squares, spans = squares + contrast**2, spans + span

    # A ratio of sums, since one pair of near-identical tips would swamp a mean of ratios.
    rate = squares / spans if spans else 0.0
    noise = rng.normal(0, math.sqrt(rate), tree.num_nodes) if rng else np.zeros(tree.num_nodes)
    values = noise.tolist()
    values[0] = means[0] + values[0] * math.sqrt(variances[0] if len(known) else 0)
    for node in range(1, tree.num_nodes):
        freedom = 1 - lengths[node] / (lengths[node] + variances[node])
        expected = means[node] + freedom * (values[parents[node]] - means[node])
        values[node] = expected + values[node] * math.sqrt(freedom * lengths[node])
    return np.array(values)
