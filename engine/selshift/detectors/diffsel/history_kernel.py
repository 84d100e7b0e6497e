"""Draw the substitution histories of `WIDTH` sites, given their tips.

The pass up is that of substitution mapping. Its partial sums h say how likely the rest of a branch
is after each uniformised jump, so a history is drawn a jump at a time on the way down.
"""

from typing import NamedTuple

import numpy as np

from selshift.likelihood.lane_functions import WIDTH, ZERO, log
from selshift.likelihood.mapping_kernel import (
    FLIPS,
    MATRIX,
    MOST_JUMPS,
    ROW,
    STATES,
    climb_lanes,
    poisson_weights,
)
from selshift.runtime.compiler import kernel, subkernel
from selshift.runtime.lanes import load, splat, store

STOP = -1


class Moves(NamedTuple):
    """The genetic code over all 64 triplets.

    Attributes:
        residues: Each triplet's amino acid, or `STOP`.
        kinds: For each triplet and flip, 4 × the old base + the new. It is 0, the place of a rate
            of zero, for staying and for anything to do with a stop.
    """

    residues: np.ndarray
    kinds: np.ndarray


class Histories(NamedTuple):
    """A row for each site. A history is a run of stays, and changes between those on a branch.

    Attributes:
        sizes: The number of stays.
        stays: Their (node, triplet), in order of time on each branch. The first is the root's.
        shares: How much of its branch each stay lasts.
    """

    sizes: np.ndarray
    stays: np.ndarray
    shares: np.ndarray


class Scratch(NamedTuple):
    """As `climb_lanes` describes them, with a state for each node and a path along a branch."""

    bounds: np.ndarray
    forward: np.ndarray
    root: np.ndarray
    scales: np.ndarray
    starts: np.ndarray
    weights: np.ndarray
    work: np.ndarray
    states: np.ndarray


@subkernel
def _uniformise(
    moves: Moves, mutation: np.ndarray, factors: np.ndarray, bounds: np.ndarray, forward: np.ndarray
) -> None:
    """Fill Λ and R = I + Q / Λ, from fixation factors as (lane, condition, source, target)."""
    residues, kinds = moves
    for condition in range(len(bounds)):
        for lane in range(WIDTH):
            bound = 0.0
            for state in range(STATES):
                leaving, source = 0.0, np.uint64(max(residues[state], 0))
                for flip in range(1, ROW):
                    target = np.uint64(max(residues[np.uint64(state ^ FLIPS[flip])], 0))
                    rate = mutation[kinds[state, flip]] * factors[lane, condition, source, target]
                    forward[condition, state * ROW + flip, lane] = rate
                    leaving += rate
                forward[condition, state * ROW, lane] = -leaving
                bound = max(bound, leaving)
            bounds[condition, lane] = bound * (1 + 1e-6)  # Rounding must not leave R below zero.
        scale = 1.0 / load(bounds, condition)
        for cell in range(condition * MATRIX, (condition + 1) * MATRIX):
            store(forward, cell, load(forward, cell) * scale + (cell % ROW == 0) * 1.0)


@kernel
def draw_histories(
    parents: np.ndarray,
    lengths: np.ndarray,
    conditions: np.ndarray,
    rows: np.ndarray,
    token_states: np.ndarray,
    moves: Moves,
    mutation: np.ndarray,
    tokens: np.ndarray,
    has_data: np.ndarray,
    factors: np.ndarray,
    roots: np.ndarray,
    rng: np.random.Generator,
    scratch: Scratch,
    histories: Histories,
    log_likelihoods: np.ndarray,
) -> None:
    """Fill `histories` and `log_likelihoods`. Every array of sites has a first axis of groups.

    Args:
        has_data: As (group, node, lane). Clades with none are left out, and so integrated out.
        roots: The root's prior, as (group, triplet, lane).
    """
    bounds, forward, root, scales, starts, weights, work, states = scratch
    sizes, stays, shares = histories
    for group in range(len(tokens)):
        _uniformise(moves, mutation, factors[group], bounds, forward)
        for state in range(STATES):
            store(root, state, load(roots, group * STATES + state))
        climb_lanes(
            parents, lengths, conditions, rows, token_states, tokens[group], bounds, forward, root,
            scales, starts, weights, work,
        )  # fmt: skip
        total = splat(ZERO)
        for node in range(len(parents)):
            total += log(load(scales, node))
        store(log_likelihoods, group, total)

        for lane in range(WIDTH):
            site, left, state = group * WIDTH + lane, rng.random(), 0
            for other in range(STATES):
                if left >= 0 and moves.residues[other] != STOP:
                    state, left = other, left - root[other, lane]
            states[0, lane] = state
            sizes[site], stays[site, 0, 0], stays[site, 0, 1], shares[site, 0] = 1, 0, state, 0

        for node in range(1, len(parents)):
            condition = conditions[node]
            last = poisson_weights(load(bounds, condition) * lengths[node], weights)
            for lane in range(WIDTH):
                if not has_data[group, node, lane]:
                    continue
                site, state = group * WIDTH + lane, states[parents[node], lane]
                first = stay = sizes[site]
                stays[site, stay, 0], stays[site, stay, 1], shares[site, stay] = node, state, 1
                for term in range(last):
                    sums = starts[node] + term * STATES
                    left = rng.random() * work[sums + state, lane]
                    left -= weights[term, lane] * work[node * STATES + state, lane]
                    if left < 0:
                        break
                    chosen = 0
                    for flip in range(ROW):
                        ahead = work[sums + STATES + (state ^ FLIPS[flip]), lane]
                        chance = forward[condition, state * ROW + flip, lane] * ahead
                        if chance > 0:
                            chosen, left = flip, left - chance
                            if left < 0:
                                break
                    if chosen:
                        state, stay = state ^ FLIPS[chosen], stay + 1
                        stays[site, stay, 0], stays[site, stay, 1] = node, state
                        shares[site, stay] = 0
                    shares[site, stay] += 1
                states[node, lane], sizes[site] = state, stay + 1

                # So far a share counts gaps between jumps, which fall evenly along the branch.
                whole = 0.0
                for each in range(first, stay + 1):
                    gaps = np.int64(shares[site, each]) if stay > first else 0
                    shares[site, each] = stay == first
                    for _ in range(gaps):
                        shares[site, each] -= np.log(1 - rng.random())
                    whole += shares[site, each]
                whole *= max(1.0, bounds[condition, lane] * lengths[node] / MOST_JUMPS)
                for each in range(first, stay + 1):
                    shares[site, each] /= whole


@kernel
def tally_sites(
    lengths: np.ndarray,
    conditions: np.ndarray,
    moves: Moves,
    mutation: np.ndarray,
    histories: Histories,
    times: np.ndarray,
    counts: np.ndarray,
    chances: np.ndarray,
) -> None:
    """What the histories say of fitness, added to zeros of (site, condition, source, target).

    Args:
        times: Scratch of (condition, triplet), which comes and goes as zeros.
        counts: Substitutions from one amino acid to another.
        chances: How many mutations were expected, of which those are the ones that fixed.
    """
    (sizes, stays, shares), (residues, kinds) = histories, moves
    for site in range(len(counts)):
        for stay in range(1, sizes[site]):
            node, state = stays[site, stay, 0], stays[site, stay, 1]
            times[conditions[node], state] += shares[site, stay] * lengths[node]
            if node == stays[site, stay - 1, 0]:
                source, target = residues[stays[site, stay - 1, 1]], residues[state]
                counts[site, conditions[node], source, target] += source != target
        for condition in range(len(times)):
            for state in range(STATES):
                if times[condition, state] > 0:
                    for flip in range(1, ROW):
                        source, target = residues[state], residues[state ^ FLIPS[flip]]
                        expected = times[condition, state] * mutation[kinds[state, flip]]
                        chances[site, condition, source, target] += expected * (source != target)
                    times[condition, state] = 0


@kernel
def tally_branches(
    conditions: np.ndarray,
    moves: Moves,
    histories: Histories,
    factors: np.ndarray,
    counts: np.ndarray,
    exposures: np.ndarray,
) -> None:
    """What the histories say of lengths and mutation, added to zeros of (node, kind of change).

    Args:
        exposures: The expected `counts`, for a length of 1 and a mutation rate of 1.
    """
    (sizes, stays, shares), (residues, kinds) = histories, moves
    for site in range(len(factors)):
        for stay in range(1, sizes[site]):
            node, state = stays[site, stay, 0], stays[site, stay, 1]
            condition, source = conditions[node], residues[state]
            for flip in range(1, ROW):
                factor = factors[site, condition, source, residues[state ^ FLIPS[flip]]]
                exposures[node, kinds[state, flip]] += shares[site, stay] * factor
            if node == stays[site, stay - 1, 0]:
                before = stays[site, stay - 1, 1]
                for flip in range(1, ROW):
                    counts[node, kinds[before, flip]] += before ^ FLIPS[flip] == state
