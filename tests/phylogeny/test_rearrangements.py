import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from selshift.data.tree_edits import reroot
from selshift.formats.newick import parse_newick
from selshift.formats.writers import newick_text
from selshift.phylogeny.rearrangements import nni, spr
from selshift.phylogeny.roots import hung
from selshift.phylogeny.splits import branch_splits, robinson_foulds, splits
from selshift.phylogeny.topology import Topology
from selshift.runtime.errors import SelShiftError
from tests.support import ladder, random_tree

SEEDS, SIZES = st.integers(0, 999), st.integers(4, 12)


def test_robinson_foulds_matches_ete3():
    ete3 = pytest.importorskip("ete3")
    for seed in range(10):
        pair = [random_tree(np.random.default_rng([seed, i]), 7, polytomies=i) for i in (0, 1)]
        first, second = (ete3.Tree(newick_text(tree)) for tree in pair)
        assert robinson_foulds(*pair) == first.robinson_foulds(second, unrooted_trees=True)[0]


def test_trees_with_other_tips_are_refused():
    with pytest.raises(SelShiftError, match="lacks d and e"):
        robinson_foulds(parse_newick("(a,b,(c,d));")[0], parse_newick("(a,b,(c,e));")[0])


@given(SEEDS, SIZES, st.booleans())
def test_the_root_changes_no_split(seed, size, polytomies):
    tree = random_tree(np.random.default_rng(seed), size, polytomies=polytomies)
    assert splits(reroot(tree, 1 + seed % (tree.num_nodes - 1)).tree) == splits(tree)
    binary = Topology.of(tree, tree.tip_names).tree(tree.tip_names).tree
    assert splits(hung(binary)) == splits(binary) >= splits(tree)
    assert hung(binary).total_length == pytest.approx(tree.total_length)
    if not polytomies:
        assert branch_splits(hung(binary, like=tree))[1] == branch_splits(tree)[1]
        again = hung(hung(binary), like=binary)
        assert again.in_name_order.tree.labels == binary.in_name_order.tree.labels


@given(SEEDS, SIZES)
def test_nni_reaches_every_neighbour_and_changes_one_split(seed, size):
    tree = random_tree(np.random.default_rng(seed), size)
    neighbours = set()
    for branch in range(tree.num_nodes):
        for moved, sources in nni(tree, branch):
            assert splits(tree) - splits(moved) == {branch_splits(tree)[branch]}
            np.testing.assert_array_equal(moved.lengths, tree.lengths[sources])
            neighbours.add(splits(moved))
    assert len(neighbours) == 2 * (size - 3)


@given(SEEDS, SIZES, st.booleans())
def test_spr_makes_the_clade_the_targets_sister(seed, size, polytomies):
    rng = np.random.default_rng(seed)
    tree = random_tree(rng, size, polytomies=polytomies)
    subtree, target = rng.integers(1, tree.num_nodes), rng.integers(tree.num_nodes)
    if subtree <= target < tree.clade_ends[subtree]:
        with pytest.raises(SelShiftError, match="its own branches"):
            spr(tree, subtree, target)
        return
    moved, sources = spr(tree, subtree, target)
    joint = moved.parents[sources.tolist().index(subtree)]
    both = {*tree.tip_names[tree.rows(subtree)], *tree.tip_names[tree.rows(target)]}
    assert set(moved.tip_names[moved.rows(joint)]) == both
    assert moved.tip_names == tuple(tree.labels[node] for node in sources[moved.tips])
    assert not (moved.num_children == 1).any()


def test_only_surviving_splits_keep_their_support():
    tree = parse_newick("(((a,b)90,c)80,(d,e)70,f);")[0]
    assert newick_text(nni(tree, 2)[0].tree) == "(((b,c),a)80,(d,e)70,f);\n"


def test_a_deep_ladder():
    tree = ladder(3000)
    binary = Topology.of(tree, tree.tip_names).tree(tree.tip_names).tree
    assert robinson_foulds(hung(binary), nni(tree, 3000)[0].tree) == 2
