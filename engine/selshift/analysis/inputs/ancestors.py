"""The states of a trait's ancestors, from those of the tips."""

from typing import Literal, NamedTuple

import numpy as np

from selshift.data.brownian import relative_lengths
from selshift.data.painting import UNKNOWN
from selshift.data.tree import Tree
from selshift.runtime.job import Job

Reconstruction = Literal["parsimony", "ml"]

_TIED_ODDS = 2.0
_GRID = 17
_CHECK_EVERY = 4096


class Ancestors(NamedTuple):
    """Each node's state, and the inner nodes for which another state is as good.

    A tied node keeps its parent's state if that is one of the best, and otherwise takes the lowest.
    """

    states: np.ndarray
    ties: np.ndarray


def by_parsimony(tree: Tree, tip_states: np.ndarray, num_states: int) -> Ancestors:
    """Fewest changes, with polytomies, after Hartigan (1973). Sets of states are bit masks."""
    parents, is_tip = tree.parents.tolist(), tree.is_tip.tolist()
    every = (1 << num_states) - 1
    best, second = [0] * tree.num_nodes, [0] * tree.num_nodes
    for tip, state in zip(tree.tips.tolist(), tip_states.tolist(), strict=True):
        best[tip] = every if state == UNKNOWN else 1 << state
    # For a node, entry k has the states that are among the best of at least k children.
    tallies: dict[int, list[int]] = {}
    for node in range(tree.num_nodes - 1, -1, -1):
        if not is_tip[node]:
            *_, second[node], best[node] = tallies.pop(node)
        tally = tallies.setdefault(parents[node], [every])
        _count(tally, best[node])

    states, possible = [_lowest(best[0])] * tree.num_nodes, best.copy()
    for node in range(1, tree.num_nodes):
        above, parent = states[parents[node]], parents[node]
        states[node] = above if (best[node] | second[node]) >> above & 1 else _lowest(best[node])
        changed = possible[parent] & ~best[node]
        possible[node] = possible[parent] & (best[node] | second[node])
        possible[node] |= best[node] if changed else 0
    return _ancestors(tree, tip_states, states, [bool(bits & (bits - 1)) for bits in possible])


def by_likelihood(tree: Tree, tip_states: np.ndarray, num_states: int, job: Job) -> Ancestors:
    """The likeliest state of each node, with one fitted rate of change between all states."""
    lengths = _fitted_lengths(tree, tip_states, num_states, job)
    posteriors = marginal_posteriors(tree, lengths, tip_states, num_states, job)

    good = posteriors * _TIED_ODDS > posteriors.max(axis=1, keepdims=True)
    states, allowed = good.argmax(axis=1).tolist(), good.tolist()
    for node, parent in enumerate(tree.parents.tolist()):
        if node and allowed[node][states[parent]]:
            states[node] = states[parent]
    return _ancestors(tree, tip_states, states, (good.sum(axis=1) > 1).tolist())


def sampled_histories(
    tree: Tree,
    tip_states: np.ndarray,
    num_states: int,
    count: int,
    rng: np.random.Generator,
    job: Job,
) -> np.ndarray:
    """Joint draws of every node's state as (history, node), in the model of `by_likelihood`."""
    lengths = _fitted_lengths(tree, tip_states, num_states, job)
    below = np.empty((tree.num_nodes, num_states))
    _prune(tree, lengths, tip_states, num_states, np.ones(1), job, below)
    mixed, certain = np.r_[1, _mixed(lengths[1:], num_states)], np.eye(num_states)
    states = np.zeros((tree.num_nodes, count), np.int8)
    for node, parent in enumerate(tree.parents.tolist()):
        job.check()
        bounds = (below[node] * _along(certain[states[parent]], mixed[node])).cumsum(axis=1)
        states[node] = (bounds[:, :-1] <= rng.random((count, 1)) * bounds[:, -1:]).sum(axis=1)
    return states.T


def _fitted_lengths(tree: Tree, tip_states: np.ndarray, num_states: int, job: Job) -> np.ndarray:
    """The changes expected on each branch, at the likeliest rate."""
    lengths = relative_lengths(tree)
    # The rate is the number of changes expected on the whole tree.
    low, high = np.log(0.1), np.log(10.0 * tree.num_nodes)
    for _ in range(3):
        grid = np.linspace(low, high, _GRID)
        scores = _prune(tree, lengths, tip_states, num_states, np.exp(grid), job)
        peak = int(np.argmax(scores > scores.max() - 1e-9))
        low, high = grid[max(0, peak - 1)], grid[min(_GRID - 1, peak + 1)]
    return lengths * np.exp(grid[peak])


def marginal_posteriors(
    tree: Tree, lengths: np.ndarray, tip_states: np.ndarray, num_states: int, job: Job
) -> np.ndarray:
    """The probability of each state at each node, given lengths in expected changes."""
    below = np.empty((tree.num_nodes, num_states))
    _prune(tree, lengths, tip_states, num_states, np.ones(1), job, below)
    mixed = _mixed(lengths, num_states)
    posteriors = below / below.sum(axis=1, keepdims=True)
    for node, parent in enumerate(tree.parents.tolist()):
        if node:
            outside = posteriors[parent] / _along(below[node], mixed[node])
            joint = below[node] * _along(outside, mixed[node])
            posteriors[node] = joint / joint.sum()
    return posteriors


def _prune(
    tree: Tree,
    lengths: np.ndarray,
    tip_states: np.ndarray,
    num_states: int,
    rates: np.ndarray,
    job: Job,
    below: np.ndarray | None = None,
) -> np.ndarray:
    """The log-likelihood of each rate. `below` gets each node's partials under the first."""
    seen = np.vstack([np.eye(num_states), np.ones(num_states)])
    parents, is_tip = tree.parents.tolist(), tree.is_tip.tolist()
    states = np.r_[tip_states, 0][tree.tips_before[:-1]].tolist()
    mixed = _mixed(lengths[:, None, None] * rates[:, None], num_states)
    waiting: dict[int, np.ndarray] = {}
    log_scale = np.zeros(len(rates))
    for node in range(tree.num_nodes - 1, -1, -1):
        if not node % _CHECK_EVERY:
            job.check()
        partials = seen[states[node]][None] if is_tip[node] else waiting.pop(node)
        if below is not None:
            below[node] = partials[0]
        if node:
            message = _along(partials, mixed[node])
            if parents[node] in waiting:
                message *= waiting[parents[node]]
                largest = message.max(axis=1)
                message /= largest[:, None]
                log_scale += np.log(largest)
            waiting[parents[node]] = message
    return log_scale + np.log(partials.mean(axis=1))


def _mixed(changes: np.ndarray, num_states: int) -> np.ndarray:
    """The chance that a branch forgets its state and draws one afresh."""
    return -np.expm1(-changes * num_states / (num_states - 1))


def _along(partials: np.ndarray, mixed: np.ndarray) -> np.ndarray:
    mean = partials.sum(axis=-1, keepdims=True) / partials.shape[-1]
    return partials + mixed * (mean - partials)


def _count(tally: list[int], states: int) -> None:
    """Add a child's best states to a tally, whose entries shrink from first to last."""
    level = len(tally)
    while states:
        level -= 1
        if reached := tally[level] & states:
            if level + 1 == len(tally):
                tally.append(0)
            tally[level + 1] |= reached
            states &= ~reached


def _lowest(bits: int) -> int:
    return (bits & -bits).bit_length() - 1


def _ancestors(
    tree: Tree, tip_states: np.ndarray, states: list[int], tied: list[bool]
) -> Ancestors:
    painted = np.array(states)
    painted[tree.tips] = tip_states
    return Ancestors(painted, np.flatnonzero(np.array(tied) & ~tree.is_tip))
