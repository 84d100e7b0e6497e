"""Independent contrasts, with one λ in each lane.

Nodes join their parents from the last to the first. Each has a contrast with its later siblings,
if it has any, and the root has one with zero.
"""

import math

import numpy as np

from selshift.runtime.compiler import kernel
from selshift.runtime.lanes import LANES, fma, load, splat, store


@kernel
def weigh_contrasts(
    parents: np.ndarray,
    lengths: np.ndarray,
    ratios: np.ndarray,
    variances: np.ndarray,
    weights: np.ndarray,
) -> None:
    """Fill `weights` with each node's share of the joined mean, and 1 / its contrast's deviation.

    `variances` comes with the tips' own, and with infinity at inner nodes.
    """
    for node in range(len(parents) - 1, -1, -1):
        for i in range(len(ratios)):
            own = variances[node, i] + ratios[i] * lengths[node]
            later = variances[parents[node], i] if node else 0.0
            weights[node, 0, i] = 1 / (1 + own / later)
            weights[node, 1, i] = 1 / math.sqrt(own + later)
            variances[parents[node], i] = own * weights[node, 0, i]


@kernel
def contrast_products(
    parents: np.ndarray,
    rows: np.ndarray,
    weights: np.ndarray,
    fixed: np.ndarray,
    scales: np.ndarray,
    values: np.ndarray,
    places: np.ndarray,
    means: np.ndarray,
    contrasts: np.ndarray,
    products: np.ndarray,
) -> None:
    """Add to `products`, and leave the `contrasts` of a single row. `means` comes as zeros.

    Args:
        rows: For each node, its column of `values`, or −1 for an inner node.
        scales: A factor on each tip's value.
        places: Scratch: where each node's mean is, with one more for the root's missing parent.
    """
    count, width = len(parents), weights.shape[2] // LANES
    zeros = count * width  # The mean of a clade of zeros; nothing writes there.
    for row in range(len(values)):
        for node in range(count):
            places[node] = -1
        places[count] = zeros
        for node in range(count - 1, -1, -1):
            index = np.uint64(node)
            parent = np.uint64(parents[index] if node else count)
            own, later, here = places[index], places[parent], node * width
            if rows[index] >= 0:
                tip = np.uint64(rows[index])
                value = values[row, tip] * scales[tip]
                own = here if value != 0 else zeros
                for v in range(width if value != 0 else 0):
                    store(means, here + v, splat(value))
            if later < 0 or own == later:
                places[parent] = own
                continue
            places[parent] = here
            for v in range(width):
                at, mean = 2 * here + v, load(means, later + v)
                difference = load(means, own + v) - mean
                store(means, here + v, fma(difference, load(weights, at), mean))
                contrast = difference * load(weights, at + width)
                if len(values) == 1:
                    store(contrasts, here + v, contrast)
                cell, apart = row * width + v, len(values) * width
                store(products, cell, fma(contrast, contrast, load(products, cell)))
                cell += apart
                store(products, cell, fma(contrast, load(fixed, at), load(products, cell)))
                cell += apart
                store(products, cell, fma(contrast, load(fixed, at + width), load(products, cell)))
