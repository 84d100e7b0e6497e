"""Pruning and its adjoint, in the eigenbasis, so that no transition matrix is ever formed.

With Q = U Λ U⁻¹, a partial likelihood x climbs a branch as x + U (expm1(Λt) ∘ U⁻¹x). Work arrays
are flat runs of rows, each of `width` vectors. The products have too few rows for BLAS, which
would spend as long packing its operands as multiplying them.
"""

from typing import TypeAlias

import numpy as np

from selshift.likelihood.gene_plan import FLOOR, NONE, SMALL
from selshift.runtime.compiler import kernel, subkernel
from selshift.runtime.lanes import (
    LANES,
    absolute,
    any_lane,
    fma,
    load,
    maximum,
    splat,
    store,
    where,
)

# A literal would make numba compile a second version of the function that it is passed to.
Index: TypeAlias = int | np.int64


@kernel
def find_rows(
    children: np.ndarray,
    cells: np.ndarray,
    missing: int,
    share: bool,
    row_of: np.ndarray,
    seen: np.ndarray,
    sources: np.ndarray,
    starts: np.ndarray,
) -> None:
    """Number the distinct patterns below each fork. `seen` comes and goes filled with `NONE`."""
    end = 0
    for fork in range(len(children)):
        left, right = children[fork, 0], children[fork, 1]
        start = starts[fork] = end
        for pattern in range(len(cells)):
            if left != NONE:
                first, second = np.int64(row_of[left, pattern]), row_of[right, pattern]
            else:
                first, second = np.int64(missing if right == NONE else cells[pattern, right]), 0
            if not share or seen[first, second] == NONE:
                seen[first, second] = end - start
                sources[end, 0], sources[end, 1] = first, second
                end += 1
            row_of[fork, pattern] = seen[first, second]
        for row in range(start, end):
            seen[sources[row, 0], sources[row, 1]] = NONE
    starts[len(children)] = end


@subkernel
def multiply(
    a: np.ndarray,
    a_layout: tuple[Index, Index, Index],
    b: np.ndarray,
    b_layout: tuple[Index, Index, Index],
    shape: tuple[int, int, int],
    out: np.ndarray,
    out_start: Index,
) -> None:
    """out = a b, for a shape of (rows, terms, vectors); up to three rows beyond are overwritten.

    A layout is (start, stride of a row of `a` or a vector of `b`, stride of a term).
    """
    a_start, a_row, a_term = a_layout
    b_start, b_vector, b_term = b_layout
    rows, terms, width = shape
    for row in range(0, rows, 4):
        for left in range(0, width, 2):
            right = min(left + 1, width - 1)
            l0 = l1 = l2 = l3 = r0 = r1 = r2 = r3 = splat(0.0)
            for term in range(terms):
                i, j = a_start + row * a_row + term * a_term, b_start + term * b_term
                on_left, on_right = load(b, j + left * b_vector), load(b, j + right * b_vector)
                x0, x1 = a[np.uint64(i)], a[np.uint64(i + a_row)]
                x2, x3 = a[np.uint64(i + 2 * a_row)], a[np.uint64(i + 3 * a_row)]
                l0, r0 = fma(x0, on_left, l0), fma(x0, on_right, r0)
                l1, r1 = fma(x1, on_left, l1), fma(x1, on_right, r1)
                l2, r2 = fma(x2, on_left, l2), fma(x2, on_right, r2)
                l3, r3 = fma(x3, on_left, l3), fma(x3, on_right, r3)
            at = out_start + row * width
            store(out, at + left, l0)
            store(out, at + right, r0)
            store(out, at + width + left, l1)
            store(out, at + width + right, r1)
            store(out, at + 2 * width + left, l2)
            store(out, at + 2 * width + right, r2)
            store(out, at + 3 * width + left, l3)
            store(out, at + 3 * width + right, r3)


@kernel
def climb(
    steps: np.ndarray,
    sources: np.ndarray,
    starts: np.ndarray,
    offsets: np.ndarray,
    size: int,
    members: np.ndarray,
    tip_coordinates: np.ndarray,
    bases: np.ndarray,
    decays: np.ndarray,
    keep: bool,
    messages: np.ndarray,
    coordinates: np.ndarray,
    rescalings: np.ndarray,
    scratch: np.ndarray,
) -> None:
    """Fill `messages` with the partial likelihoods at the top of every step.

    With `keep`, their `coordinates` in the eigenbasis at its bottom stay for `descend`.
    """
    padded, first, second = members.shape[1], scratch[0], scratch[1]
    width = padded // LANES
    for step in range(len(steps)):
        fork, node, matrix = steps[step, 0], steps[step, 1], steps[step, 4]
        left, right = steps[step, 2], steps[step, 3]
        here, rows = offsets[step], offsets[step + 1] - offsets[step]
        start, kept = starts[fork], here * keep
        shape, basis = (rows, size, width), 4 * matrix * padded * width
        if left == NONE:
            for row in range(rows):
                cell, at = sources[start + row, 0], (here + row) * width
                known = (max(matrix, 0) * len(members) + cell) * width
                rescalings[here + row] = 0
                for v in range(width):
                    store(messages, at + v, load(members, cell * width + v))
                    store(coordinates, (kept + row) * width + v, load(tip_coordinates, known + v))
        else:
            left, right = offsets[left], offsets[right]
            for row in range(rows):
                i, j = left + sources[start + row, 0], right + sources[start + row, 1]
                at, largest = (here + row) * width, splat(0.0)
                for v in range(width):
                    joined = load(messages, i * width + v) * load(messages, j * width + v)
                    store(messages, at + v, joined)
                    largest = maximum(largest, joined)
                count = rescalings[i] + rescalings[j]
                while not any_lane(largest > SMALL) and any_lane(largest > 0.0):
                    count += 1
                    largest /= SMALL
                    for v in range(at, at + width):
                        store(messages, v, load(messages, v) / SMALL)
                rescalings[here + row] = count
            if matrix != NONE:
                of_rows = (here * padded, padded, np.int64(1))
                of_basis = (basis, padded, np.int64(1))
                multiply(messages, of_rows, bases, of_basis, shape, coordinates, kept * width)
        if matrix == NONE:
            continue
        decay = (matrix * decays.shape[1] + node) * width
        for row in range(rows):
            for v in range(width):
                value = load(coordinates, (kept + row) * width + v) * load(decays, decay + v)
                store(first, row * width + v, value)
        of_rows = (np.int64(0), padded, np.int64(1))
        of_basis = (basis + padded * width, padded, np.int64(1))
        multiply(first, of_rows, bases, of_basis, shape, second, np.int64(0))
        for v in range(rows * width):
            value = load(messages, here * width + v) + load(second, v)
            store(messages, here * width + v, maximum(value, FLOOR))


@kernel
def descend(
    steps: np.ndarray,
    sources: np.ndarray,
    starts: np.ndarray,
    offsets: np.ndarray,
    size: int,
    bases: np.ndarray,
    decays: np.ndarray,
    eigenvalues: np.ndarray,
    inverse_gaps: np.ndarray,
    times: np.ndarray,
    messages: np.ndarray,
    coordinates: np.ndarray,
    rescalings: np.ndarray,
    adjoints: np.ndarray,
    scratch: np.ndarray,
    time_slopes: np.ndarray,
    matrix_slopes: np.ndarray,
    posteriors: np.ndarray,
) -> None:
    """From the `adjoints` of the root's messages, add up the slopes in times and matrices.

    Adjoints add up over the sites and classes that share a row, so sharing saves as much here as
    on the way up. `matrix_slopes` is in the eigenbasis. Unless
    it is empty, `posteriors` gets the inner nodes' states as (node, row, state).
    """
    padded, first, second = eigenvalues.shape[1], scratch[0], scratch[1]
    width, zero, one = padded // LANES, np.int64(0), np.int64(1)
    for step in range(len(steps) - 1, -1, -1):
        fork, node, matrix = steps[step, 0], steps[step, 1], steps[step, 4]
        left, right = steps[step, 2], steps[step, 3]
        here, rows = offsets[step], offsets[step + 1] - offsets[step]
        if matrix != NONE:
            shape, basis = (rows, size, width), (4 * matrix + 2) * padded * width
            of_rows, of_basis = (here * padded, padded, one), (basis, padded, one)
            multiply(adjoints, of_rows, bases, of_basis, shape, first, zero)

            # The slope of exp(Λt) in Q(i, j) is a divided difference of the exponentials.
            of_rows, of_basis = (zero, one, padded), (here * width, one, width)
            multiply(first, of_rows, coordinates, of_basis, (size, rows, width), second, zero)
            decay, half = (matrix * decays.shape[1] + node) * width, times[node] / 2
            for i in range(size):
                own, at = decays[matrix, node, i], (matrix * padded + i) * width
                for v in range(width):
                    other, inverse = load(decays, decay + v), load(inverse_gaps, at + v)
                    apart, level = (own - other) * inverse, (other + (own + 2.0)) * half
                    difference = where(absolute(inverse) > 0.0, apart, level)
                    total = fma(
                        difference, load(second, i * width + v), load(matrix_slopes, at + v)
                    )
                    store(matrix_slopes, at + v, total)
                rate = eigenvalues[matrix, i] * (own + 1)
                time_slopes[node] += rate * second[i * padded + i]
            if left == NONE:
                continue
            for row in range(rows):
                for v in range(width):
                    at = row * width + v
                    store(first, at, load(first, at) * load(decays, decay + v))
            of_rows, of_basis = (zero, padded, one), (basis + padded * width, padded, one)
            multiply(first, of_rows, bases, of_basis, shape, second, zero)
        elif left == NONE:
            continue
        else:
            for v in range(rows * width):
                store(second, v, splat(0.0))

        left, right, start = offsets[left], offsets[right], starts[fork]
        for row in range(rows):
            i, j = left + sources[start + row, 0], right + sources[start + row, 1]
            factor = 1.0
            for _ in range(rescalings[here + row] - rescalings[i] - rescalings[j]):
                factor /= SMALL
            i, j = i * width, j * width
            for v in range(width):
                above = load(adjoints, (here + row) * width + v) + load(second, row * width + v)
                on_left, on_right = load(messages, i + v) * factor, load(messages, j + v) * factor
                store(adjoints, i + v, fma(above, on_right, load(adjoints, i + v)))
                store(adjoints, j + v, fma(above, on_left, load(adjoints, j + v)))
                if len(posteriors) and node != NONE:
                    at = (node * rows + row) * width + v
                    joined = on_left * load(messages, j + v)
                    store(posteriors, at, fma(above, joined, load(posteriors, at)))
