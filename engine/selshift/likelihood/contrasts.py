"""Generalised least squares on a tree, in time that is linear in its size.

The tips' covariance is λK + I, where K is the correlation of Brownian motion on the tree. With D
for the roots of the tips' depths, that is D⁻¹(λC + D²)D⁻¹: Brownian motion on the tree times λ,
with each tip's branch lengthened by its depth. So Felsenstein's contrasts of Dx are independent.
"""

import numpy as np

from selshift.data.tree import Tree
from selshift.likelihood.contrasts_kernel import contrast_products, weigh_contrasts
from selshift.runtime.lanes import aligned_zeros

_SHORTEST = 1e-12  # Of the tree's length. A tip at the root would have no correlations.


class Contrasts:
    """Inner products under (λK + I)⁻¹, for several λ at once: a multiple of `LANES` in number.

    Attributes:
        log_determinants: Of λK + I.
    """

    def __init__(self, tree: Tree, ratios: np.ndarray, fixed: np.ndarray) -> None:
        """`fixed` has two rows of values at the tips, which every product is taken with."""
        unit = tree.total_length
        lengths = np.maximum(tree.lengths / unit, _SHORTEST) if unit else np.ones(tree.num_nodes)
        lengths[0] = 0
        depths = tree.sum_above(lengths)[tree.tips]
        self._parents, self._rows = tree.parents, np.where(tree.is_tip, tree.tips_before[:-1], -1)
        self._roots_of_depths = np.sqrt(depths)
        self._weights, self._fixed = aligned_zeros((2, tree.num_nodes, 2, len(ratios)))
        variances = np.full((tree.num_nodes + 1, len(ratios)), np.inf)
        variances[tree.tips] = depths[:, None]
        weigh_contrasts(tree.parents, lengths, ratios, variances, self._weights)
        scales = self._weights[self._weights[:, 1, 0] > 0, 1]
        self.log_determinants = -2 * np.log(scales).sum(axis=0) - np.log(depths).sum()
        self._fixed[:, 0], self._fixed[:, 1] = [self._apply(row[None])[1] for row in fixed]

    def products(self, values: np.ndarray) -> np.ndarray:
        """Each row with itself and with the two fixed rows, as (3, row, λ). Zeros cost little."""
        return self._apply(values)[0]

    def _apply(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        size, _, count = self._weights.shape
        products = aligned_zeros((3, len(values), count))
        means, contrasts = aligned_zeros((2, size + 1, count))
        contrast_products(
            self._parents, self._rows, self._weights, self._fixed, self._roots_of_depths,
            np.ascontiguousarray(values, float),
            np.empty(size + 1, np.int64), means, contrasts, products,
        )  # fmt: skip
        return products, contrasts[:-1]
