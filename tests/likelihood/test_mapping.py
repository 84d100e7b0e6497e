import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.linalg import expm

from selshift.data.alignment import Alignment
from selshift.data.genetic_code import genetic_code
from selshift.likelihood.mapping import map_substitutions
from selshift.models.mutation_selection import (
    Mutation,
    log_stationary_frequencies,
    substitution_rates,
)
from selshift.simulation.gillespie import evolve_fitness
from tests.support import ladder, random_tree


def evolved(seed, tree, num_sites, code_number=1, protein=False):
    """The arguments of `map_substitutions` for sites that evolved under their rates."""
    rng, code = np.random.default_rng(seed), genetic_code(code_number)
    conditions = rng.integers(2, size=tree.num_nodes)
    mutation, fitness = Mutation.random(rng), rng.normal(0, 2, (num_sites, 2, 20))
    tips = evolve_fitness(tree, conditions, code, mutation, fitness, rng, gbgc=[0, 2]).tips
    alignment = Alignment.from_codons(tree.tip_names, tips, code_number)
    alignment = alignment.translated() if protein else alignment
    tokens = np.where(rng.random(tips.shape) < 0.15, alignment.alphabet.gap, alignment.tokens)
    rates = substitution_rates(code, mutation, fitness, [0, 2])
    roots = np.exp(log_stationary_frequencies(code, mutation, fitness[:, 0]))
    return tree, conditions, alignment.alphabet, tokens, rates, roots


def plain_mapping(tree, conditions, alphabet, tokens, rates, root):
    """One site, by dense matrix exponentials and Van Loan's integrals."""
    changes, size = alphabet.code.changes, len(root)
    matrices = np.zeros((2, size, size))
    matrices[:, changes.source, changes.target] = rates
    matrices -= matrices.sum(axis=2)[:, :, None] * np.eye(size)
    moves = [expm(matrices[c] * t) for c, t in zip(conditions, tree.lengths, strict=True)]
    below = np.ones((tree.num_nodes, size))
    below[tree.tips] = alphabet.codon_sets[tokens, None] >> np.arange(size, dtype=np.uint64) & 1
    for node in range(tree.num_nodes - 1, 0, -1):
        below[tree.parents[node]] *= moves[node] @ below[node]
    likelihood = root @ below[0]
    posteriors = [root * below[0] / likelihood]
    slopes = np.zeros_like(matrices)
    for node in range(1, tree.num_nodes):
        outside = posteriors[tree.parents[node]] / (moves[node] @ below[node])
        posteriors.append(outside @ moves[node] * below[node])
        flipped = matrices[conditions[node]].T
        block = np.block([[flipped, np.outer(outside, below[node])], [0 * flipped, flipped]])
        slopes[conditions[node]] += expm(block * tree.lengths[node])[:size, size:]
    counts = (slopes * matrices)[:, changes.source, changes.target]
    return counts, slopes.diagonal(axis1=1, axis2=2), posteriors[0], np.log(likelihood)


@settings(max_examples=8)
@given(
    st.integers(0, 999), st.sampled_from([0.02, 0.3]), st.sampled_from([1, 2, 27]), st.booleans()
)
def test_mapping_agrees_with_matrix_exponentials(seed, length, code, protein):
    tree = random_tree(np.random.default_rng(seed), 7, length, polytomies=True)
    *shared, tokens, rates, roots = evolved(seed, tree, 11, code, protein)
    fast = map_substitutions(*shared, tokens, rates, roots)
    for site in 0, 10:
        slow = plain_mapping(*shared, tokens[:, site], rates[site], roots[site])
        for found, expected in zip(fast, slow, strict=True):
            np.testing.assert_allclose(found[site], expected, rtol=0.01, atol=0.01)


def test_a_site_does_not_depend_on_its_block():
    tree = random_tree(np.random.default_rng(1), 20)
    *shared, tokens, rates, roots = evolved(1, tree, 19)
    together = map_substitutions(*shared, tokens, rates, roots)
    alone = map_substitutions(*shared, tokens[:, 5:6], rates[5:6], roots[5:6])
    for many, one in zip(together, alone, strict=True):
        np.testing.assert_allclose(many[5], one[0], rtol=1e-6, atol=1e-12)


def test_deep_trees_and_saturated_branches_stay_finite():
    for tree in ladder(1500, 0.05), ladder(5, 1e4):
        mapped = map_substitutions(*evolved(2, tree.with_lengths(tree.lengths.clip(0, 50)), 3))
        assert all(np.isfinite(values).all() for values in mapped)
    np.testing.assert_allclose(mapped.roots.sum(axis=1), 1, rtol=1e-4)
