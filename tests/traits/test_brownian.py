import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from selshift.data.brownian import ancestral_values
from selshift.data.tree import Tree
from tests.support import ladder, random_tree


def plain_posterior(tree, at_tips):
    """The nodes' mean, and their covariance at unit rate, from the whole precision matrix."""
    steps = np.eye(tree.num_nodes)[1:] - np.eye(tree.num_nodes)[tree.parents[1:]]
    precision = steps.T @ (steps / tree.lengths[1:, None])
    fixed = tree.tips[~np.isnan(at_tips)]
    free = np.setdiff1d(range(tree.num_nodes), fixed)
    mean, covariance = np.zeros(tree.num_nodes), np.linalg.inv(precision[np.ix_(free, free)])
    mean[fixed] = at_tips[~np.isnan(at_tips)]
    mean[free] = -covariance @ precision[np.ix_(free, fixed)] @ mean[fixed]
    return mean, free, covariance


@given(st.integers(0, 10**6), st.integers(3, 30))
def test_ancestors_are_those_of_least_squares(seed, num_tips):
    rng = np.random.default_rng(seed)
    tree = random_tree(rng, num_tips, polytomies=True)
    at_tips = rng.normal(size=num_tips)
    at_tips[2:][rng.random(num_tips - 2) < 0.3] = np.nan
    expected = plain_posterior(tree, at_tips)[0]
    assert ancestral_values(tree, at_tips) == pytest.approx(expected, abs=1e-6)


def test_draws_have_the_posterior_mean_and_covariance():
    rng = np.random.default_rng(1)
    tree = random_tree(rng, 150)
    at_tips = tree.sum_above(rng.normal(0, np.sqrt(4 * tree.lengths)))[tree.tips]
    mean, free, covariance = plain_posterior(tree, at_tips)
    draws = np.array([ancestral_values(tree, at_tips, rng) for _ in range(600)])
    assert (draws[:, tree.tips] == at_tips).all()
    whitened = np.linalg.solve(np.linalg.cholesky(covariance), (draws - mean)[:, free].T)
    assert whitened.var() == pytest.approx(4, rel=0.35)
    assert np.abs(np.cov(whitened) / whitened.var() - np.eye(len(free))).max() < 0.25
    assert np.abs(whitened.mean(axis=1)).max() < 0.4


def test_twins_that_differ_do_not_inflate_the_rate():
    tree = Tree([-1, 0, 1, 1, 0], [0, 1, 0, 0, 1], ("", "", "a", "b", "c"))
    rng = np.random.default_rng(1)
    assert np.std([ancestral_values(tree, np.arange(3.0), rng)[0] for _ in range(50)]) < 2


def test_a_deep_tree_without_lengths():
    values = ancestral_values(ladder(10_000, np.nan), np.arange(10_000.0))
    assert 0 <= values.min() < values[0] < 2
