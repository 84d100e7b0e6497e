"""Substitution mapping by uniformisation, with one site in each float32 lane.

States are all 64 triplets, so that a state's neighbours are found by flipping bits under any
genetic code; stops have no rates. With Λ above every rate of leaving and R = I + Q/Λ, a branch's
transition matrix is Σ Poisson(k; Λt) Rᵏ. The pass up applies it by Horner's rule. The pass down
differentiates that pass, since a rate times the slope of the log-likelihood is an expected count.
"""

import numpy as np

from selshift.likelihood.lane_functions import ONE, WIDTH, ZERO
from selshift.runtime.compiler import kernel, subkernel
from selshift.runtime.lanes import Lanes, any_lane, fma, load, maximum, splat, store, where

STATES = 64
FLIPS = np.array([0, 1, 2, 3, 4, 8, 12, 16, 32, 48])
ROW = len(FLIPS)
MATRIX = STATES * ROW

# A branch with a larger Λt is shortened to this. It is saturated, and float32 would overflow.
MOST_JUMPS = 60.0
MOST_TERMS = 96
_FEWEST_TERMS = 3  # Any codon is three changes from any other.
_TOLERANCE = 2e-3
# Two such numbers multiply without a subnormal result, which some processors are slow at.
_TINY = 1e-18


@subkernel
def _step(
    matrix: np.ndarray, at: int, work: np.ndarray, source: int, target: int, added: int, by: Lanes
) -> None:
    """target = matrix × source + by × added, where each is a place in its array."""
    for state in range(STATES):
        total = by * load(work, added + state)
        for flip in range(ROW):
            other = load(work, source + (state ^ FLIPS[flip]))
            total = fma(load(matrix, at + state * ROW + flip), other, total)
        store(work, target + state, total)


@subkernel
def poisson_weights(jumps: Lanes, weights: np.ndarray) -> int:
    """Fill the weights and return the last index. Each lane is cut at its own last term."""
    term = total = splat(ONE)
    jumps = where(jumps < MOST_JUMPS, jumps, MOST_JUMPS)
    store(weights, 0, term)
    last = 0
    while last < _FEWEST_TERMS or any_lane(term > total * _TOLERANCE):
        if last >= _FEWEST_TERMS:
            term = where(term > total * _TOLERANCE, term, 0.0)
        last += 1
        term = term * jumps / last
        total += term
        store(weights, last, term)
    for index in range(last + 1):
        store(weights, index, load(weights, index) / total)
    return last


@subkernel
def _absorb(work: np.ndarray, target: int, factor: int) -> Lanes:
    """Multiply one vector into another, scale that to a sum of 1, and return the sum it had."""
    total = splat(ZERO)
    for state in range(STATES):
        value = load(work, target + state) * maximum(load(work, factor + state), _TINY)
        store(work, target + state, value)
        total += value
    scale = 1.0 / total
    for state in range(STATES):
        store(work, target + state, maximum(load(work, target + state) * scale, _TINY))
    return total


@subkernel
def _add_slopes(
    slopes: np.ndarray, at: int, work: np.ndarray, outer: int, inner: int, terms: int
) -> None:
    """slopes[i, j] += Σ outer[k][i] × inner[k][j], by rows to keep the sums in registers."""
    for state in range(STATES):
        s0 = s1 = s2 = s3 = s4 = s5 = s6 = s7 = s8 = s9 = splat(ZERO)
        for term in range(terms):
            above, below = load(work, outer + term * STATES + state), inner + term * STATES
            s0 = fma(above, load(work, below + state), s0)
            s1 = fma(above, load(work, below + (state ^ 1)), s1)
            s2 = fma(above, load(work, below + (state ^ 2)), s2)
            s3 = fma(above, load(work, below + (state ^ 3)), s3)
            s4 = fma(above, load(work, below + (state ^ 4)), s4)
            s5 = fma(above, load(work, below + (state ^ 8)), s5)
            s6 = fma(above, load(work, below + (state ^ 12)), s6)
            s7 = fma(above, load(work, below + (state ^ 16)), s7)
            s8 = fma(above, load(work, below + (state ^ 32)), s8)
            s9 = fma(above, load(work, below + (state ^ 48)), s9)
        sums = (s0, s1, s2, s3, s4, s5, s6, s7, s8, s9)
        for flip in range(ROW):
            cell = at + state * ROW + flip
            store(slopes, cell, load(slopes, cell) + sums[flip])


@subkernel
def climb_lanes(
    parents: np.ndarray,
    lengths: np.ndarray,
    conditions: np.ndarray,
    rows: np.ndarray,
    token_states: np.ndarray,
    tokens: np.ndarray,
    bounds: np.ndarray,
    forward: np.ndarray,
    root: np.ndarray,
    scales: np.ndarray,
    starts: np.ndarray,
    weights: np.ndarray,
    work: np.ndarray,
) -> int:
    """The pass up of `map_lanes`. It returns the first place in `work` that it did not use."""
    nodes = len(parents)
    for node in range(nodes):
        for state in range(STATES):
            store(work, node * STATES + state, splat(ONE))
    free = nodes * STATES
    for node in range(nodes - 1, 0, -1):
        partial, condition = node * STATES, conditions[node]
        if rows[node] >= 0:
            for lane in range(WIDTH):
                token = tokens[rows[node], lane]
                for state in range(STATES):
                    work[partial + state, lane] = token_states[token, state]
        last = poisson_weights(load(bounds, condition) * lengths[node], weights)
        starts[node] = free
        for state in range(STATES):
            value = load(weights, last) * load(work, partial + state)
            store(work, free + last * STATES + state, value)
        for term in range(last - 1, -1, -1):
            at = free + term * STATES
            _step(forward, condition * MATRIX, work, at + STATES, at, partial, load(weights, term))
        store(scales, node, _absorb(work, parents[node] * STATES, free))
        free += (last + 1) * STATES

    for state in range(STATES):
        store(work, free + state, load(root, state))
    # A literal 0 would compile the subkernel a second time.
    store(scales, 0, _absorb(work, parents[1] * STATES, free))
    for state in range(STATES):
        store(root, state, load(work, state))
    return free


@kernel
def map_lanes(
    parents: np.ndarray,
    lengths: np.ndarray,
    conditions: np.ndarray,
    rows: np.ndarray,
    token_states: np.ndarray,
    tokens: np.ndarray,
    bounds: np.ndarray,
    forward: np.ndarray,
    backward: np.ndarray,
    root: np.ndarray,
    slopes: np.ndarray,
    scales: np.ndarray,
    starts: np.ndarray,
    weights: np.ndarray,
    work: np.ndarray,
) -> None:
    """Map `WIDTH` sites. The last axis of every float32 array is the lanes.

    Args:
        rows: For each node, its row of `tokens`, or −1 for an inner node.
        token_states: For each token, 1 for each state that it may be.
        bounds: Λ in each condition.
        forward: R as (condition, state, flip); `backward` is its transpose.
        root: The root's prior, replaced by its posterior.
        slopes: Zeros, to which the log-likelihood's slope in each entry of R is added.
        scales: Filled with one factor of the likelihood for each node.
        starts, weights, work: Scratch. `work` has a vector of states for each node, for each
            term of each branch, and for `MOST_TERMS` more.
    """
    free = climb_lanes(
        parents,
        lengths,
        conditions,
        rows,
        token_states,
        tokens,
        bounds,
        forward,
        root,
        scales,
        starts,
        weights,
        work,
    )

    # From here on, a node's partial likelihood is replaced by its posterior.
    for node in range(1, len(parents)):
        start, condition, inner = starts[node], conditions[node], rows[node] < 0
        last = poisson_weights(load(bounds, condition) * lengths[node], weights)
        for state in range(STATES):
            message = maximum(load(work, start + state), _TINY)
            outside = load(work, parents[node] * STATES + state) / message
            store(work, free + state, outside)
        for term in range(last - 1 + inner):
            at = free + term * STATES
            _step(backward, condition * MATRIX, work, at, at + STATES, at, splat(ZERO))
        _add_slopes(slopes, condition * MATRIX, work, free, start + STATES, last)
        if inner:
            for state in range(STATES):
                total = splat(ZERO)
                for term in range(last + 1):
                    total = fma(
                        load(weights, term), load(work, free + term * STATES + state), total
                    )
                store(work, free + state, total)
            _absorb(work, node * STATES, free)
