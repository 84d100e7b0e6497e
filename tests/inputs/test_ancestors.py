"""Both reconstructions against a sum over every history."""

from itertools import product

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import expm

from selshift.analysis.inputs.ancestors import by_likelihood, by_parsimony, marginal_posteriors
from selshift.runtime.job import Job
from tests.support import random_tree

STATES = 3


def case(seed):
    rng = np.random.default_rng(seed)
    tree = random_tree(rng, 6, polytomies=True)
    tips = rng.integers(-1, STATES, 6)
    options = [range(STATES)] * tree.num_nodes
    for tip, state in zip(tree.tips, tips, strict=True):
        options[tip] = options[tip] if state < 0 else [state]
    return tree, tips, np.array(list(product(*options)))


@given(st.integers(0, 2**32))
def test_parsimony_finds_a_shortest_history_and_every_tie(seed):
    tree, tips, histories = case(seed)
    changes = (histories[:, 1:] != histories[:, tree.parents[1:]]).sum(axis=1)
    shortest = histories[changes == changes.min()]
    states, ties = by_parsimony(tree, tips, STATES)
    assert ((shortest == states) | (states < 0)).all(axis=1).any()
    assert ties.tolist() == np.flatnonzero(np.ptp(shortest, axis=0) * ~tree.is_tip).tolist()


@given(st.integers(0, 2**32))
def test_posteriors(seed):
    tree, tips, histories = case(seed)
    rates = (1 - STATES * np.eye(STATES)) / (STATES - 1)
    weights = np.ones(len(histories))
    for node in range(1, tree.num_nodes):
        above, below = histories[:, tree.parents[node]], histories[:, node]
        weights *= expm(rates * tree.lengths[node])[above, below]
    expected = np.array([np.bincount(states, weights, STATES) for states in histories.T])
    found = marginal_posteriors(tree, tree.lengths, tips, STATES, Job())
    np.testing.assert_allclose(found, expected / weights.sum(), atol=1e-9)


def test_likelihood_ignores_the_unit_of_lengths_and_copes_without_them():
    tree = random_tree(np.random.default_rng(2), 40)
    clade = np.flatnonzero(tree.clade_sizes == 5)[0]
    truth = np.zeros(tree.num_nodes, int)
    truth[tree.clade(clade)] = 1
    for factor in 1e-3, 150, np.nan:
        found = by_likelihood(tree.with_lengths(tree.lengths * factor), truth[tree.tips], 2, Job())
        assert found.states.tolist() == truth.tolist()
