"""The likelihood across one branch at a time, with one pattern in each vector lane.

A *message* is the partial likelihood of one side of a branch, carried to the branch's other end.
An *end* is that likelihood before it is carried, and then its coordinates in the eigenbasis.
Both are made of tiles, as (class, block of `BLOCK` patterns, row, pattern). A tile has a row for
each state, padded to a multiple of four, and a last row that counts its rescalings.

Results are allocated here, because numba aligns its arrays for vectors and numpy does not.
"""

import math

import numpy as np

from selshift.likelihood.gene_kernels import multiply
from selshift.likelihood.gene_plan import FLOOR, SMALL
from selshift.runtime.compiler import kernel, subkernel
from selshift.runtime.lanes import LANES, any_lane, fma, load, maximum, splat, store, where

BLOCK = 2 * LANES
SHORTEST, LONGEST = 1e-8, 50.0

_LOG_SMALL = math.log(SMALL)
_MOST_STEPS = 30
_ENOUGH = 1e-3  # A Newton step that promises less than this is the last.


@kernel
def tip_end(cells: np.ndarray, table: np.ndarray) -> np.ndarray:
    """`table` is (part of an end, class, kind of cell, row)."""
    _, classes, _, rows = table.shape
    end = np.empty((2, classes, len(cells) // BLOCK, rows, BLOCK))
    for part in range(2):
        for kind in range(classes):
            for pattern in range(len(cells)):
                block, lane = np.uint64(pattern // BLOCK), np.uint64(pattern % BLOCK)
                for row in range(rows):
                    end[part, kind, block, row, lane] = table[part, kind, cells[pattern], row]
    return end


@kernel
def join(first: np.ndarray, second: np.ndarray, to_basis: np.ndarray, size: int) -> np.ndarray:
    """The end at which two messages meet."""
    classes, blocks, rows, _ = first.shape
    end = np.empty((2, classes, blocks, rows, BLOCK))
    padded, width, one = rows - 1, first.shape[3] // LANES, np.int64(1)
    for kind in range(classes):
        for tile in range(kind * blocks, (kind + 1) * blocks):
            start = 2 * rows * tile
            for half in range(start, start + 2):
                last, largest = half + 2 * padded, splat(0.0)
                for at in range(half, last, 2):
                    joined = load(first, at) * load(second, at)
                    store(end, at, joined)
                    largest = maximum(largest, joined)
                count = load(first, last) + load(second, last)
                while any_lane((largest < SMALL) & (largest > 0.0)):
                    factor = where(largest < SMALL, 1 / SMALL, 1.0)
                    count += where(largest < SMALL, 1.0, 0.0)
                    largest *= factor
                    for at in range(half, last, 2):
                        store(end, at, load(end, at) * factor)
                store(end, last, count)
            of_basis, shape = (kind * padded * padded, padded, one), (padded, size, width)
            coordinates = start + 2 * rows * classes * blocks
            multiply(to_basis, of_basis, end, (start, one, width), shape, end, coordinates)
    return end


@kernel
def send(
    end: np.ndarray, length: float, eigenvalues: np.ndarray, from_basis: np.ndarray, size: int
) -> np.ndarray:
    """The message that an end sends along a branch: x + U (expm1(Λt) ∘ U⁻¹x)."""
    _, classes, blocks, rows, _ = end.shape
    message = np.empty((classes, blocks, rows, BLOCK))
    padded, width, zero, one = rows - 1, end.shape[4] // LANES, np.int64(0), np.int64(1)
    decayed = np.empty(padded * padded)
    for kind in range(classes):
        for k in range(size):
            decay = math.expm1(eigenvalues[kind, k] * length)
            for i in range(padded):
                decayed[np.uint64(k * padded + i)] = from_basis[kind, k, i] * decay
        for tile in range(kind * blocks, (kind + 1) * blocks):
            start = 2 * rows * tile
            of_end = (start + 2 * rows * classes * blocks, one, width)
            multiply(
                decayed, (zero, one, padded), end, of_end, (padded, size, width), message, start
            )
            for at in range(start, start + 2 * size):
                store(message, at, maximum(load(message, at) + load(end, at), FLOOR))
            for at in range(start + 2 * padded, start + 2 * rows):
                store(message, at, load(end, at))
    return message


@kernel
def fit(
    first: np.ndarray,
    second: np.ndarray,
    length: float,
    free: bool,
    eigenvalues: np.ndarray,
    roots: np.ndarray,
    counts: np.ndarray,
    sites: np.ndarray,
) -> tuple[float, float]:
    """The best length between two ends, if it is `free`, and the log-likelihood there.

    `roots` is (class, state), times the class's weight. `sites` gets each pattern's share.
    """
    _, classes, blocks, rows, _ = first.shape
    size, vectors = roots.shape[1], 2 * blocks
    # For each vector of patterns: its rescalings, its likelihood at no length, then a term for
    # each eigenvalue of each class.
    width = 2 + classes * size
    terms, decays = np.empty(vectors * width * LANES), np.empty(3 * width)
    coordinates, per_class = 2 * rows * classes * blocks, 2 * rows * blocks
    for v in range(vectors):
        start, fewest = 2 * rows * (v // 2) + v % 2, splat(np.inf)
        for kind in range(classes):
            last = start + kind * per_class + 2 * rows - 2
            count = load(first, last) + load(second, last)
            fewest = where(count < fewest, count, fewest)
        still = splat(0.0)
        for kind in range(classes):
            at, weight = start + kind * per_class, 0.0
            count = load(first, at + 2 * rows - 2) + load(second, at + 2 * rows - 2) - fewest
            scale = splat(1.0)
            for step in range(6 * any_lane(count > 0.0)):
                scale *= where(count > step, SMALL if step < 5 else 0.0, 1.0)
            same = splat(0.0)
            for k in range(size):
                same = fma(load(first, at + 2 * k) * load(second, at + 2 * k), roots[kind, k], same)
                weight += roots[kind, k]
            still = fma(same, scale, still)
            scale *= weight
            for k in range(size):
                term = load(first, coordinates + at + 2 * k) * load(
                    second, coordinates + at + 2 * k
                )
                store(terms, v * width + 2 + kind * size + k, term * scale)
        store(terms, v * width, fewest)
        store(terms, v * width + 1, still)

    # Near zero, a change of three bases is lost in rounding, so the steps start above that.
    length = max(length, 1e-5) if free else length
    low, high, last_step = 0.0, np.inf, not free
    for step in range(_MOST_STEPS + 1):
        slope, bend = _slopes(terms, length, eigenvalues, size, counts, decays, sites)
        if last_step or step == _MOST_STEPS:
            break
        low, high = (length, high) if slope > 0 else (low, length)
        # Changes are nearly Poisson, so this is the maximum of k log t − m t with these slopes.
        pull = -bend * length
        if slope > 0:
            better = length * (pull / (pull - slope) if pull > 1.01 * slope else 100.0)
            better = min(better, 2 * length + 0.5)
        else:
            better = length * max(pull / (pull - slope) if pull > 0 else 0.0, 0.1 * (length > 1e-3))
        if low > 0 and not low <= better <= high:
            better = math.sqrt(low * high)
        better = min(max(better, SHORTEST), LONGEST)
        last_step = abs(slope * (better - length)) < _ENOUGH and better < 2 * length
        if better == length:
            break
        length = better

    total = 0.0
    for v in range(vectors):
        for lane in range(LANES):
            at = v * LANES + lane
            sites[at] = math.log(sites[at]) + terms[v * width * LANES + lane] * _LOG_SMALL
            total += counts[at] * sites[at]
    return length, total


@subkernel
def _slopes(
    terms: np.ndarray,
    length: float,
    eigenvalues: np.ndarray,
    size: int,
    counts: np.ndarray,
    decays: np.ndarray,
    sites: np.ndarray,
) -> tuple[float, float]:
    """The log-likelihood's first two derivatives. `sites` gets the rescaled likelihoods."""
    width = 2 + len(eigenvalues) * size
    for kind in range(len(eigenvalues)):
        for k in range(size):
            rate, at = eigenvalues[kind, k], 3 * (2 + kind * size + k)
            decay = decays[at] = math.expm1(rate * length)
            decays[at + 1], decays[at + 2] = rate * (decay + 1), rate * rate * (decay + 1)
    slope = bend = splat(0.0)
    for v in range(0, len(counts) // LANES, 2):
        a0, b0 = load(terms, v * width + 1), load(terms, (v + 1) * width + 1)
        a1 = a2 = b1 = b2 = splat(0.0)
        for k in range(2, width):
            a, b = load(terms, v * width + k), load(terms, (v + 1) * width + k)
            d0, d1 = decays[np.uint64(3 * k)], decays[np.uint64(3 * k + 1)]
            d2 = decays[np.uint64(3 * k + 2)]
            a0, a1, a2 = fma(a, d0, a0), fma(a, d1, a1), fma(a, d2, a2)
            b0, b1, b2 = fma(b, d0, b0), fma(b, d1, b1), fma(b, d2, b2)
        for at, value, first, second in (v, a0, a1, a2), (v + 1, b0, b1, b2):
            value = maximum(value, FLOOR)
            store(sites, at, value)
            inverse = 1.0 / value
            first *= inverse
            slope = fma(load(counts, at), first, slope)
            bend = fma(load(counts, at), second * inverse - first * first, bend)
    store(decays, 0, slope)
    total = decays[0] + decays[1] + decays[2] + decays[3]
    store(decays, 0, bend)
    return total, decays[0] + decays[1] + decays[2] + decays[3]
