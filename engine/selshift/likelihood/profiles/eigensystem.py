"""Eigensystems of small reversible rate matrices, Q(i, j) = rate × S(i, j) × π(j), in lanes.

Matrices are k × k runs of vectors, row by row. A lane with fewer than k states pads with π = 0
and S = 0. Padding only ever adds exact zeros, so no lane's result depends on its neighbours.
"""

import numpy as np

from selshift.runtime.compiler import subkernel
from selshift.runtime.lanes import Lanes, absolute, any_lane, fma, load, splat, sqrt, store, where

_NEGLIGIBLE = 1e-15
_MOST_SWEEPS = 30


@subkernel
def decompose(
    k: int,
    exchange: np.ndarray,
    profile: np.ndarray,
    rate: Lanes,
    values: np.ndarray,
    right: np.ndarray,
    left: np.ndarray,
) -> None:
    """Fill in Q = right × diag(values) × left, with the stationary mode first."""
    zero = splat(0.0)
    symmetric, roots = left, values  # Both are scratch space until the end.
    for i in range(k):
        store(roots, i, sqrt(load(profile, i)))
    for i in range(k):
        leaving = zero
        for j in range(k):
            leaving = fma(load(exchange, i * k + j), load(profile, j), leaving)
            store(symmetric, i * k + j, load(exchange, i * k + j) * load(roots, i) * load(roots, j))
        store(symmetric, i * k + i, zero - leaving)

    # A reflection takes √π, the known eigenvector, to the first axis and leaves k − 1 to find.
    store(roots, 0, load(roots, 0) + 1.0)
    scale = -1.0 / load(roots, 0)
    for i in range(k):
        for j in range(k):
            entry = scale * load(roots, i) * load(roots, j)
            store(right, i * k + j, entry + (1.0 if i == j else 0.0))
    for row_step, column_step in (k, 1), (1, k):
        for i in range(k):
            along = zero
            for j in range(k):
                along = fma(load(symmetric, i * row_step + j * column_step), load(roots, j), along)
            for j in range(k):
                cell = i * row_step + j * column_step
                store(symmetric, cell, fma(along * scale, load(roots, j), load(symmetric, cell)))
    _diagonalise(k, symmetric, right)

    store(values, 0, zero)
    for i in range(1, k):
        store(values, i, rate * load(symmetric, i * k + i))
    for i in range(k):
        root = where(load(profile, i) > 0.0, sqrt(load(profile, i)), 1.0)
        inverse = 1.0 / root
        for mode in range(k):
            store(left, mode * k + i, load(right, i * k + mode) * root)
            store(right, i * k + mode, load(right, i * k + mode) * inverse)


@subkernel
def _diagonalise(k: int, matrix: np.ndarray, vectors: np.ndarray) -> None:
    """Jacobi's rotations on all but the first row and column."""
    for _ in range(_MOST_SWEEPS):
        rotated = False
        for p in range(1, k):
            for q in range(p + 1, k):
                off = load(matrix, p * k + q)
                at_p, at_q = load(matrix, p * k + p), load(matrix, q * k + q)
                needed = absolute(off) > _NEGLIGIBLE * absolute(at_p + at_q)
                if not any_lane(needed):
                    continue
                rotated = True
                half_gap = 0.5 * (at_q - at_p)
                radius = sqrt(fma(half_gap, half_gap, off * off))
                tangent = off / where(half_gap < 0.0, half_gap - radius, half_gap + radius)
                tangent = where(needed, tangent, 0.0)
                cosine = 1.0 / sqrt(fma(tangent, tangent, 1.0))
                sine = tangent * cosine
                for i in range(k):
                    a, b = load(vectors, i * k + p), load(vectors, i * k + q)
                    store(vectors, i * k + p, cosine * a - sine * b)
                    store(vectors, i * k + q, sine * a + cosine * b)
                    if i != p and i != q:
                        # Only the upper triangle is kept.
                        with_p, with_q = min(i, p) * k + max(i, p), min(i, q) * k + max(i, q)
                        a, b = load(matrix, with_p), load(matrix, with_q)
                        store(matrix, with_p, cosine * a - sine * b)
                        store(matrix, with_q, sine * a + cosine * b)
                store(matrix, p * k + p, at_p - tangent * off)
                store(matrix, q * k + q, at_q + tangent * off)
                store(matrix, p * k + q, where(needed, 0.0, off))
        if not rotated:
            return


@subkernel
def rate_gradient(
    k: int,
    exchange: np.ndarray,
    values: np.ndarray,
    right: np.ndarray,
    left: np.ndarray,
    modes: np.ndarray,
    scratch: np.ndarray,
    gradient: np.ndarray,
) -> None:
    """The derivatives by rate × π(j), from the sums over branches in `modes` (see `pruning`)."""
    zero = splat(0.0)
    for m in range(k):
        for n in range(1, k):
            if m != n:
                gap = load(values, m) - load(values, n)
                total = load(modes, m * k + n)
                store(modes, m * k + n, where(absolute(gap) > 0.0, total / gap, 0.0))
        store(gradient, m, zero)
    for i in range(k):
        staying = zero
        for n in range(1, k):
            total = zero
            for m in range(k):
                total = fma(load(left, m * k + i), load(modes, m * k + n), total)
            store(scratch, n, total)
            staying = fma(total, load(right, i * k + n), staying)
        for j in range(k):
            moving = zero
            for n in range(1, k):
                moving = fma(load(scratch, n), load(right, j * k + n), moving)
            store(gradient, j, fma(load(exchange, i * k + j), moving - staying, load(gradient, j)))
