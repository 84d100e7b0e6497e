"""The search's shortcuts, against whole computations from nothing."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.linalg import expm
from scipy.optimize import minimize_scalar

from selshift.likelihood.patterns import Patterns
from selshift.models.named import named_model
from selshift.phylogeny import messages
from selshift.phylogeny.distances import bionj, ml_distances
from selshift.phylogeny.gene_model import FittedTree, GeneModel
from selshift.phylogeny.messages import Branches, TreeLikelihood
from selshift.phylogeny.moves import interchanges, regrafts
from selshift.phylogeny.parsimony import Parsimony
from selshift.phylogeny.splits import robinson_foulds
from selshift.phylogeny.topology import Topology
from selshift.runtime.job import Job
from tests.support import ladder, random_proteins, random_tree
from tests.tree_support import simulated_gene

JOB = Job(1)


def likelihood(alignment, tree, name):
    gene = GeneModel(alignment, named_model(name, alignment))
    branches = Branches(gene.patterns, gene.model.build(gene.model.start))
    return gene, TreeLikelihood(Topology.of(tree, alignment.names), branches, JOB)


def whole_lnl(gene, topology):
    tree = topology.tree(gene.alignment.names).tree
    return gene.site_log_likelihoods(FittedTree(tree, gene.model.start, 0), JOB).sum()


def fitch(topology, patterns):
    sets = dict(enumerate(patterns.sets[patterns.cells].T))
    changes = 0
    for above, node in topology.edges()[::-1]:
        other = sets.get(above, sets[node])
        changes += patterns.counts @ (other & sets[node] == 0)
        sets[above] = np.where(other & sets[node], other & sets[node], other | sets[node])
    return changes


@settings(max_examples=12)
@given(st.integers(0, 999), st.sampled_from(["GY+M3", "GTR+I+G4", "LG", "KOSI07"]), st.booleans())
def test_each_move_has_the_likelihood_that_it_promised(seed, name, cramped):
    rng, data = np.random.default_rng(seed), simulated_gene(seed, 9, 21)
    gene, tree = likelihood(data.alignment, data.tree, name)
    if cramped:
        tree._most_kept = 3
    topology, parsimony = tree.topology, Parsimony(Patterns.of(data.alignment, "nucleotide"))
    before = topology.copy()
    for _ in range(4):
        u, v = rng.choice([edge for edge in topology.edges() if min(edge) >= 9]).tolist()
        parsimony.see(topology)
        moves = interchanges(tree, u, v, -np.inf)
        if paths := parsimony.regrafts(u, v, 4, slack=99):
            moves += regrafts(tree, v, paths, -np.inf)
        move = moves[rng.integers(len(moves))]
        tree.regraft(*move.regraft)
        for (a, b), length in move.lengths.items():
            tree.set_length(a, b, length)
        assert move.lnl == pytest.approx(whole_lnl(gene, topology), abs=1e-4)
        assert tree.as_it_is().lnl == pytest.approx(move.lnl, abs=1e-4)
    tree.become(before)
    assert tree.as_it_is().lnl == pytest.approx(whole_lnl(gene, before), abs=1e-6)


def test_a_ladder_too_deep_for_plain_numbers(monkeypatch):
    monkeypatch.setattr(messages, "_CACHE_BYTES", 0)
    deep = ladder(1500, 0.2)
    alignment = random_proteins(np.random.default_rng(1), deep, 5, most_residues=20, gaps=0.1)
    gene, tree = likelihood(alignment, deep, "LG+I+G4")
    assert tree.as_it_is().lnl == pytest.approx(whole_lnl(gene, tree.topology), rel=1e-9)
    assert tree.as_it_is().lnl < -5000


@pytest.mark.parametrize("start", [1e-8, 0.05, 30.0])
@pytest.mark.parametrize("true_length", [0.0, 0.02, 2.0])
def test_a_branch_reaches_its_best_length_from_anywhere(start, true_length):
    data = simulated_gene(2, 3, 200, mean_length=true_length + 1e-9)
    _, tree = likelihood(data.alignment, data.tree, "GY")
    ends, fit = (tree.end(0, 3), tree.end(3, 0)), tree.branches.fit
    best = minimize_scalar(lambda x: -fit(*ends, np.exp(x), free=False).lnl, bounds=(-18, 3))
    assert fit(*ends, start).lnl == pytest.approx(-best.fun, abs=2e-3)


@settings(max_examples=15)
@given(st.integers(0, 999))
def test_parsimony_finds_the_best_regraft(seed):
    rng, alignment = np.random.default_rng(seed), simulated_gene(seed, 8, 50).alignment
    patterns = Patterns.of(alignment, "amino acid" if seed % 2 else "nucleotide")
    shape = random_tree(rng, 8)
    topology, parsimony = Topology.of(shape, sorted(shape.tip_names)), Parsimony(patterns)
    joint = int(rng.integers(8, 14))
    subtree, *rest = topology.neighbours(joint)

    def after(near, far):
        moved = topology.copy()
        moved.regraft(joint, subtree, near, far)
        return fitch(moved, patterns)

    scores, waiting = [fitch(topology, patterns)], [(joint, node) for node in rest]
    for previous, near in waiting:
        waiting += (further := [(near, far) for far in topology.neighbours(near, but=previous)])
        scores += [after(*edge) for edge in further]
    parsimony.see(topology)
    paths = parsimony.regrafts(joint, subtree, 1, slack=-1e-9)
    assert (after(*paths[0][-2:]) if paths else scores[0]) == min(scores)


def test_distances_are_the_most_likely_ones():
    alignment = simulated_gene(3, 4, 300, mean_length=0.4).alignment
    model = named_model("KOSI07", alignment)
    mixture, states = model.build(model.start), alignment.alphabet.codons[alignment.tokens]
    found = ml_distances(
        Patterns.of(alignment, "codon"), mixture.matrices[0], mixture.roots[0], JOB
    )
    for row in 1, 2, 3:
        best = minimize_scalar(
            lambda t, i=row: -np.log(expm(mixture.matrices[0] * t)[states[0], states[i]]).sum(),
            bounds=(1e-4, 20),
        )
        assert found[0, row] == found[row, 0] == pytest.approx(best.x, rel=0.015)


@given(st.integers(0, 999), st.integers(3, 15))
def test_bionj_recovers_a_tree_from_its_own_distances(seed, size):
    tree = random_tree(np.random.default_rng(seed), size)
    shared = [[tree.depths[tree.common_ancestor([a, b])] for a in tree.tips] for b in tree.tips]
    depths = tree.depths[tree.tips]
    found = bionj(depths + depths[:, None] - 2 * np.array(shared), JOB).tree(tree.tip_names).tree
    assert robinson_foulds(found, tree) == 0
    assert found.total_length == pytest.approx(tree.total_length)
