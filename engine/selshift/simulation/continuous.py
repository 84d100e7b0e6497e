"""What a continuous trait does to a simulated gene."""

from dataclasses import replace

import numpy as np

from selshift.data.brownian import relative_lengths
from selshift.data.gradient import Gradient, sigmoid
from selshift.data.painting import Painting
from selshift.data.trait import Trait
from selshift.data.tree import Tree

_STEPS = 20


def graded(
    tree: Tree, painting: Painting, steepness: float, rng: np.random.Generator
) -> tuple[Painting, np.ndarray, np.ndarray]:
    """The painting of a continuous trait, each branch's level, and how far each level shifts.

    A tree with no such trait gets one by Brownian motion. The ancestors are one possible history,
    and not the likeliest, which is all that a detector will know.
    """
    ordered, sources = tree.in_name_order
    trait = painting.trait or _brownian_trait(ordered, rng)
    true = Gradient(ordered, replace(trait, history=int(rng.integers(2**62))))
    shares = np.zeros(tree.num_nodes)
    slope = steepness / true.known.std()
    shares[sources] = sigmoid(true.on_branches, true.ends, true.split, slope)
    steps, levels = np.unique(np.rint(shares * _STEPS), return_inverse=True)
    return Gradient(tree, trait).halves, levels, steps / _STEPS


def _brownian_trait(tree: Tree, rng: np.random.Generator) -> Trait:
    values = tree.sum_above(rng.normal(0, np.sqrt(relative_lengths(tree))))[tree.tips]
    values = ((values - values.mean()) / values.std()).round(6)
    return Trait("simulated trait", dict(zip(tree.tip_names, values.tolist(), strict=True)))
