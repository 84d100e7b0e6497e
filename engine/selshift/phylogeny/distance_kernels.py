"""Pairwise likelihoods on a grid of distances, and the pair that neighbour joining takes next."""

import numpy as np

from selshift.runtime.compiler import kernel
from selshift.runtime.lanes import fma, load, splat, store


@kernel
def pair_likelihoods(
    states: np.ndarray, counts: np.ndarray, row: int, logs: np.ndarray, out: np.ndarray
) -> None:
    """One sequence against each before it. `logs` is (state, state, 16 × n distances)."""
    size, width = len(logs), logs.shape[2] // 4
    for other in range(row):
        for start in range(0, width, 4):
            a = b = c = d = splat(0.0)
            for pattern in range(len(counts)):
                at = (states[row, pattern] * size + states[other, pattern]) * width + start
                count = counts[pattern]
                a, b = fma(load(logs, at), count, a), fma(load(logs, at + 1), count, b)
                c, d = fma(load(logs, at + 2), count, c), fma(load(logs, at + 3), count, d)
            for step, total in enumerate((a, b, c, d)):
                store(out, other * width + start + step, total)


@kernel
def closest_pair(distances: np.ndarray, sums: np.ndarray, count: int) -> tuple[int, int]:
    """Among the first `count` rows; the second of the pair is the later."""
    least, pair = np.inf, (0, 1)
    for j in range(count):
        for i in range(j):
            criterion = (count - 2) * distances[j, i] - sums[i] - sums[j]
            if criterion < least:
                least, pair = criterion, (i, j)
    return pair
