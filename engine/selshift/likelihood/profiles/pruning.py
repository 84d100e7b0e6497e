"""The likelihood of one site in each lane and its exact gradient: one pass up, and one down.

A branch applies P = I + right × diag(expm1(values × length)) × left. That form keeps the tiny
probabilities of short branches accurate, and the stationary mode drops out of it.
"""

from typing import Any, NamedTuple

import numpy as np

from selshift.likelihood.profiles.eigensystem import decompose, rate_gradient
from selshift.runtime.compiler import inlined, subkernel
from selshift.runtime.lanes import (
    LANES,
    aligned_zeros,
    any_lane,
    expm1,
    fma,
    load,
    maximum,
    splat,
    store,
    where,
)

_RESCALE = 2.0**256  # A power of two, so that rescaling rounds nothing.
LOG_RESCALE = float(np.log(_RESCALE))
_MOST_RESCALINGS = 3
_LEAST_MESSAGE = 1e-130  # Far below any true value; it keeps rounding from giving zero.


class Branches(NamedTuple):
    """A tree with children before parents: the tips in their rows' order first, the root last."""

    num_tips: int
    parents: np.ndarray
    is_first_child: np.ndarray
    lengths: np.ndarray
    conditions: np.ndarray


class Model(NamedTuple):
    """What goes in, and what comes out. Rows are conditions, and the last axis is the lanes."""

    exchange: np.ndarray
    profiles: np.ndarray
    rates: np.ndarray
    likelihood: np.ndarray  # The scaled likelihood, and how often it was rescaled.
    by_entry_rate: np.ndarray  # The derivatives of ln L by rate × π(j).
    by_root: np.ndarray  # And by the root's π(j).


class Workspace(NamedTuple):
    """`partials` has k vectors a node; the tips' are input, with 1 in padded states."""

    partials: np.ndarray
    passed: np.ndarray
    systems: np.ndarray
    scratch: np.ndarray


def allocate(num_nodes: int, num_conditions: int, k: int) -> tuple[Model, Workspace]:
    def vectors(*shape: int) -> np.ndarray:
        return aligned_zeros((*shape, LANES))

    m = num_conditions
    return (
        Model(vectors(k * k), vectors(m, k), vectors(m), vectors(2), vectors(m, k), vectors(k)),
        Workspace(
            vectors(num_nodes * k), vectors(num_nodes * 3 * k), vectors(m, 4, k * k), vectors(2 * k)
        ),
    )


@subkernel
def evaluate(k: int, with_gradient: bool, tree: Branches, model: Model, work: Workspace) -> None:
    systems = work.systems
    for c in range(len(systems)):
        values, right, left = systems[c, 0], systems[c, 1], systems[c, 2]
        decompose(k, model.exchange, model.profiles[c], load(model.rates, c), values, right, left)
        for cell in range(k * k):
            store(systems[c, 3], cell, splat(0.0))

    # Most sites hold few residues, and a copy with k constant is much faster.
    if k == 2:
        _traverse(np.int64(2), with_gradient, tree, model, work)
    elif k == 3:
        _traverse(np.int64(3), with_gradient, tree, model, work)
    elif k == 4:
        _traverse(np.int64(4), with_gradient, tree, model, work)
    else:
        _traverse(k, with_gradient, tree, model, work)

    for c in range(len(systems)):
        values, right, left, modes = systems[c, 0], systems[c, 1], systems[c, 2], systems[c, 3]
        gradient = model.by_entry_rate[c]
        rate_gradient(k, model.exchange, values, right, left, modes, work.scratch, gradient)


@inlined
def _traverse(k: Any, with_gradient: bool, tree: Branches, model: Model, work: Workspace) -> None:
    partials, passed, systems, scratch = work
    size = systems.shape[2]
    root = len(tree.parents) - 1
    root_profile = model.profiles[tree.conditions[root]]
    zero = splat(0.0)

    for node in range(root):
        values, length = 4 * size * tree.conditions[node], tree.lengths[node]
        for m in range(1, k):
            store(passed, (3 * node + 1) * k + m, expm1(load(systems, values + m) * length))

    rescalings = zero
    for node in range(root):
        own, parent = node * k, tree.parents[node] * k
        message, decay, below = 3 * own, 3 * own + k, 3 * own + 2 * k
        values = 4 * size * tree.conditions[node]
        right, left = values + size, values + 2 * size
        length, is_first = tree.lengths[node], tree.is_first_child[node]
        for m in range(1, k):
            total = zero
            for j in range(k):
                total = fma(load(systems, left + m * k + j), load(partials, own + j), total)
            store(passed, below + m, total)
            store(scratch, m, total * load(passed, decay + m))
        weight = zero
        for i in range(k):
            total = load(partials, own + i)
            for m in range(1, k):
                total = fma(load(systems, right + i * k + m), load(scratch, m), total)
            total = maximum(total, _LEAST_MESSAGE)
            store(passed, message + i, total)
            if not is_first:
                total *= load(partials, parent + i)
            store(partials, parent + i, total)
            weight = fma(total, load(root_profile, i), weight)
        for _ in range(_MOST_RESCALINGS):
            is_small = weight < 1 / _RESCALE
            if not any_lane(is_small):
                break
            weight *= where(is_small, _RESCALE, 1.0)
            rescalings += where(is_small, 1.0, 0.0)
            for i in range(k):
                factor = where(is_small & (load(root_profile, i) > 0.0), _RESCALE, 1.0)
                store(partials, parent + i, load(partials, parent + i) * factor)

    likelihood = zero
    for i in range(k):
        likelihood = fma(load(root_profile, i), load(partials, root * k + i), likelihood)
    store(model.likelihood, 0, likelihood)
    store(model.likelihood, 1, rescalings)
    if not with_gradient:
        return
    for i in range(k):
        share = load(partials, root * k + i) / likelihood
        store(model.by_root, i, share)
        store(partials, root * k + i, share * load(root_profile, i))

    # Going down, an inner node's partials become its posterior, which needs no rescaling.
    # The parent's posterior over the node's message is then all that the rest of the tree says.
    for node in range(root - 1, -1, -1):
        own, parent = node * k, tree.parents[node] * k
        message, decay, below = 3 * own, 3 * own + k, 3 * own + 2 * k
        right = (4 * tree.conditions[node] + 1) * size
        left, modes = right + size, right + 2 * size
        length = tree.lengths[node]
        for i in range(k):
            store(scratch, i, load(partials, parent + i) / load(passed, message + i))
        for m in range(k):
            above = zero
            for i in range(k):
                above = fma(load(scratch, i), load(systems, right + i * k + m), above)
            change = load(passed, decay + m) if m else zero
            store(scratch, k + m, above * change)
            for n in range(1, k):
                # The divided difference of exp(value × length); `rate_gradient` divides.
                difference = fma(change, length, length)
                if n != m:
                    difference = change - load(passed, decay + n)
                cell = modes + m * k + n
                term = above * load(passed, below + n)
                store(systems, cell, fma(term, difference, load(systems, cell)))
        if node >= tree.num_tips:
            for j in range(k):
                total = load(scratch, j)
                for m in range(1, k):
                    total = fma(load(scratch, k + m), load(systems, left + m * k + j), total)
                store(partials, own + j, total * load(partials, own + j))
