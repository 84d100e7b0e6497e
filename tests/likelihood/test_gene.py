from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import expm

from selshift.data.alignment import Alignment
from selshift.data.tree import Tree
from selshift.likelihood.gene import GeneLikelihood
from selshift.likelihood.patterns import Patterns
from selshift.models.mixture import Mixture
from selshift.models.named import named_model
from selshift.models.reversible import normalised, rate_matrix, set_members
from selshift.runtime.job import Job
from tests.gene_support import branch_site_gene
from tests.support import ladder, random_proteins, random_tree

JOB = Job(threads=1)


def naive(tree, patterns, assignment, mixture, lengths, clamp=None):
    """Log-likelihoods as (class, pattern), optionally with a (node, state) imposed."""
    members = set_members(patterns.sets, patterns.num_states)
    assignment = np.broadcast_to(assignment, (len(assignment), tree.num_nodes))
    result = []
    for matrices, root in zip(assignment, mixture.roots, strict=True):
        logs = np.zeros((tree.num_nodes, len(patterns.counts), patterns.num_states))
        logs[tree.tips] = np.where(members[patterns.cells.T], 0, -np.inf)
        if clamp:
            logs[clamp[0], :, np.arange(patterns.num_states) != clamp[1]] = -np.inf
        for node in range(tree.num_nodes - 1, 0, -1):
            step = expm(mixture.matrices[matrices[node]] * (lengths * mixture.speeds)[node])
            top = logs[node].max(axis=1, keepdims=True)
            logs[tree.parents[node]] += top + np.log(np.exp(logs[node] - top) @ step.T)
        result.append(np.logaddexp.reduce(logs[0] + np.log(root), axis=1))
    return np.array(result)


def naive_total(tree, patterns, assignment, mixture, lengths, clamp=None):
    by_class = naive(tree, patterns, assignment, mixture, lengths, clamp)
    return np.logaddexp.reduce(by_class + np.log(mixture.weights)[:, None])


def random_case(seed, level, num_tips=7, num_sites=12):
    """Matrices that differ by class and branch, each with its own equilibrium."""
    rng = np.random.default_rng(seed)
    tree = random_tree(rng, num_tips, 0.3, polytomies=True)
    tree = tree.with_lengths(tree.lengths + 0.01)
    pool = rng.choice(["AAA", "AAG", "CTG", "TGG", "---", "ARN", "GAT"], (num_sites, 3))
    rows = ["".join(pool[range(num_sites), rng.integers(3, size=num_sites)]) for _ in tree.tips]
    alignment = Alignment.from_strings(dict(zip(tree.tip_names, rows, strict=True)), "codon")
    patterns = Patterns.of(alignment, level)
    size = patterns.num_states
    frequencies, roots = rng.dirichlet([3] * size, (2, 3))
    exchange = rng.random((3, size, size))
    exchange[0], frequencies[0] = 1, 1 / size  # Its eigenvalues are equal.
    matrices = normalised(rate_matrix(exchange + exchange.mT, frequencies), frequencies)
    speeds = rng.uniform(0.5, 2, tree.num_nodes)
    mixture = Mixture(matrices, frequencies, rng.dirichlet([3] * 3), roots, speeds)
    assignment = rng.integers(3, size=(3, tree.num_nodes)) * (rng.random(tree.num_nodes) < 0.4)
    return tree, patterns, assignment, mixture


levels = st.sampled_from(["nucleotide", "amino acid", "codon"])


@given(st.integers(0, 999), levels)
def test_likelihoods_match_plain_pruning(seed, level):
    tree, patterns, assignment, mixture = random_case(seed, level)
    found = GeneLikelihood(tree, patterns, assignment, JOB).class_log_likelihoods(
        mixture, tree.lengths
    )
    np.testing.assert_allclose(
        found, naive(tree, patterns, assignment, mixture, tree.lengths), atol=1e-9
    )


def assert_gradient_is_right(tree, patterns, assignment, mixture):
    rng = np.random.default_rng(0)
    found = GeneLikelihood(tree, patterns, assignment, JOB).gradient(mixture, tree.lengths)
    arrays = [tree.lengths, *mixture]
    moves = [array * rng.normal(size=array.shape) for array in arrays]

    def total(step):
        lengths, *rest = (a + step * move for a, move in zip(arrays, moves, strict=True))
        return naive_total(tree, patterns, assignment, Mixture(*rest), lengths) @ patterns.counts

    slope = sum((a * b).sum() for a, b in zip([found.lengths, *found.mixture], moves, strict=True))
    assert found.lnl == pytest.approx(total(0), abs=1e-7)
    assert slope == pytest.approx((total(1e-5) - total(-1e-5)) / 2e-5, rel=1e-5, abs=1e-5)


@given(st.integers(0, 999), levels)
def test_gradient_matches_differences(seed, level):
    assert_gradient_is_right(*random_case(seed, level))


def test_large_trees_do_not_underflow():
    tree, patterns, assignment, mixture = case = random_case(1, "amino acid", 500, 4)
    assert naive(*case, tree.lengths).min() < -800
    assert_gradient_is_right(tree, patterns, assignment, mixture)


@pytest.mark.parametrize(
    "tree",
    [
        ladder(400, 0.5),
        Tree(np.r_[-1, [0] * 400], np.full(401, 0.5), ("", *map(str, range(400)))),
        Tree(np.array([-1, 0, 1, 0]), np.full(4, 0.5), ("", "", "a", "b")),
    ],
    ids=["ladder", "star", "one child"],
)
def test_any_shape_of_tree(tree):
    alignment = random_proteins(np.random.default_rng(1), tree, 3)
    model = named_model("LG+G4", alignment)
    mixture = model.build(model.start)._replace(speeds=np.ones(tree.num_nodes))
    assert_gradient_is_right(tree, Patterns.of(alignment, "amino acid"), model.assignment, mixture)


@pytest.mark.parametrize("name", ["GTR+G4", "LG+G4", "GY+F3X4", "MG+F3X4"])
def test_parameter_gradients_match_differences(name):
    gene = branch_site_gene(1, 6, 30, 1)
    model, lengths = named_model(name, gene.alignment), gene.tree.lengths
    patterns = Patterns.of(gene.alignment, model.level)
    likelihood = GeneLikelihood(gene.tree, patterns, model.assignment, JOB)

    def at(values):
        return likelihood.gradient(model.build(values), lengths)

    steps = 1e-5 * np.eye(len(model.start))
    expected = [(at(model.start + s).lnl - at(model.start - s).lnl) / 2e-5 for s in steps]
    np.testing.assert_allclose(model.chain(model.start, at(model.start).mixture), expected, 1e-4)


@pytest.mark.parametrize("seed", range(3))
def test_ancestral_states_match_imposing_each_state(seed):
    tree, patterns, assignment, mixture = case = random_case(seed, "nucleotide")
    likelihood = GeneLikelihood(tree, patterns, assignment, JOB, share=False)
    found = likelihood.ancestral_states(mixture, tree.lengths)
    for node in np.flatnonzero(~tree.is_tip):
        joint = [naive_total(*case, tree.lengths, (node, state)) for state in range(4)]
        expected = np.exp(joint - naive_total(*case, tree.lengths)).T
        np.testing.assert_allclose(found[:, node], expected, atol=1e-6)


def test_threads_do_not_change_a_bit():
    tree, patterns, assignment, mixture = random_case(2, "codon", 12, 700)
    one, three = (
        GeneLikelihood(tree, patterns, assignment, replace(JOB, threads=threads)).gradient(
            mixture, tree.lengths
        )
        for threads in (1, 3)
    )
    assert one.lnl == three.lnl
    assert np.array_equal(one.lengths, three.lengths)
