import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import expm

from selshift.data.genetic_code import genetic_code
from selshift.models.mutation_selection import Mutation
from selshift.simulation.gillespie import Process, evolve, evolve_fitness
from tests.simulation.exact import FORK, FORK_PAINT, dense, fit_p
from tests.support import random_painting, random_tree

CODE = genetic_code()


def on_fork(num_sites, tree=FORK, pps=0, **options):
    rng = np.random.default_rng(5)
    process = Process.of_fitness(CODE, Mutation.random(rng), rng.normal(0, 2, (2, 20)), [0, 2], pps)
    regimes = np.tile([0, 1], (num_sites, 1))
    return process, evolve(tree, FORK_PAINT.branches, process, regimes, rng, **options)


@pytest.mark.parametrize(("pps", "rate"), [(0, 1), (2, 0.5)])
def test_pairs_of_tips_follow_the_matrix_exponential(pps, rate):
    process, (tips, _) = on_fork(200_000, pps=pps, site_rates=rate)
    a, b, root = tips.astype(int)
    stem, to_a, to_b = (
        expm(dense(process, c) * t * rate) for c, t in [(0, 0.1), (0, 0.3), (1, 0.4)]
    )
    start = process.frequencies[0]
    assert fit_p(root * 61 + b, start[:, None] * (stem @ to_b)) > 0.001
    assert fit_p(a * 61 + b, np.einsum("i,ia,ib->ab", start @ stem, to_a, to_b)) > 0.001
    assert fit_p(root * 61 + b, start[:, None] * (stem @ to_b @ stem)) < 1e-9  # It can fail.


def test_a_long_branch_reaches_the_equilibrium_of_its_own_condition():
    process, (tips, _) = on_fork(10_000, FORK.with_lengths(FORK.lengths * 500))
    assert fit_p(tips[0], process.frequencies[0]) > 0.001
    assert fit_p(tips[1], process.frequencies[1]) > 0.001


def test_each_change_happens_at_its_rate_times_the_time_in_its_codon():
    process, (_, history) = on_fork(20_000, history=True)
    expected = history.times.sum(axis=0)[:, process.sources] * process.rates
    common = expected > 10
    z = ((history.counts.sum(axis=0) - expected) / np.sqrt(expected))[common]
    assert len(z) > 200
    assert abs(z.mean()) < 0.2
    assert z.std() == pytest.approx(1, abs=0.12)


@given(st.integers(0, 10**6), st.integers(3, 12))
def test_a_history_covers_the_tree_and_agrees_with_the_tips(seed, num_tips):
    rng = np.random.default_rng(seed)
    tree = random_tree(rng, num_tips, polytomies=True)
    conditions, rates = random_painting(rng, tree, 3).branches, rng.gamma(1, 1, 20)
    fitness = rng.normal(0, 3, (20, 3, 20))
    tips, history = evolve_fitness(
        tree, conditions, CODE, Mutation.random(rng), fitness, rng, site_rates=rates, history=True
    )
    lengths = np.bincount(conditions, tree.lengths)
    np.testing.assert_allclose(history.times.sum(axis=2), np.outer(rates, lengths))
    for site, counts in enumerate(history.counts.sum(axis=1)):
        assert set(tips[:, site]) <= {history.roots[site], *CODE.changes.target[counts > 0]}


def test_a_state_with_no_way_out_is_never_left():
    process = Process.of_matrices(np.array([[[0, 50, 0], [0, 0, 50], [0, 0, 0]]]), np.eye(3)[0])
    regimes = np.zeros((100, 2), int)
    tips, _ = evolve(FORK, FORK_PAINT.branches, process, regimes, np.random.default_rng(1))
    assert tips.mean(axis=1).tolist() == [2, 2, 0]
