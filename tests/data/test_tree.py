import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from selshift.data.painting import UNKNOWN, Painting
from selshift.data.tree import Tree
from selshift.data.tree_edits import ladderise, prune, reroot
from tests.support import ladder, random_dataset, random_tree

seeds = st.integers(0, 10**6)


def path_to_root(tree, node):
    path = []
    while node > 0:
        path.append(node)
        node = tree.parents[node]
    return set(path)


def tip_distances(tree):
    paths = {tree.labels[tip]: path_to_root(tree, tip) for tip in tree.tips}
    return {(a, b): tree.lengths[list(paths[a] ^ paths[b])].sum() for a in paths for b in paths}


def split(tree, node):
    inside = frozenset(tree.tip_names[tree.rows(node)])
    return frozenset([inside, frozenset(tree.tip_names) - inside])


@given(seeds)
def test_clades_are_runs_of_nodes(seed):
    tree = random_tree(np.random.default_rng(seed), 11, polytomies=True)
    for node in range(1, tree.num_nodes):
        below = [n for n in range(tree.num_nodes) if node in path_to_root(tree, n)]
        assert below == list(range(tree.num_nodes))[tree.clade(node)]
        assert tree.children(node) == np.flatnonzero(tree.parents == node).tolist()
        assert tree.common_ancestor(tree.tips[tree.rows(node)]) == node


@given(seeds)
def test_pruning_keeps_distances_between_the_remaining_tips(seed):
    rng = np.random.default_rng(seed)
    tree = random_tree(rng, 10, polytomies=True)
    keep = rng.permutation(10) < rng.integers(2, 11)
    pruned = prune(tree, keep).tree
    before = tip_distances(tree)
    assert pruned.tip_names == tuple(np.array(tree.tip_names)[keep])
    assert 1 not in pruned.num_children
    assert tip_distances(pruned) == pytest.approx({k: before[k] for k in tip_distances(pruned)})


@given(seeds, st.booleans())
def test_rerooting_keeps_distances_sequences_and_paint_on_their_splits(seed, polytomies):
    data = random_dataset(seed, num_tips=9, polytomies=polytomies)
    tree = data.tree
    branch = np.random.default_rng(seed).integers(1, tree.num_nodes)
    moved = data.edited(reroot(tree, branch, 0.3))
    assert tip_distances(moved.tree) == pytest.approx(tip_distances(tree))
    assert split(moved.tree, 1) == split(tree, branch)
    painted = {(split(tree, n), data.painting.branches[n]) for n in range(1, tree.num_nodes)}
    for node in range(1, moved.tree.num_nodes):
        assert (split(moved.tree, node), moved.painting.branches[node]) in painted
    for row, name in enumerate(moved.alignment.names):
        assert moved.alignment.sequence(row) == data.alignment.sequence(tree.tip_names.index(name))


@given(seeds)
def test_name_order_ignores_how_the_tree_is_drawn(seed):
    tree = random_tree(np.random.default_rng(seed), 12, polytomies=True)
    assert ladderise(tree).tree.in_name_order.tree.same_as(tree.in_name_order.tree)


def test_a_deep_ladder_needs_no_recursion():
    tree = ladder(10_000)
    assert reroot(tree, tree.num_nodes - 1).tree.num_tips == 10_000
    assert prune(tree, np.arange(10_000) % 2 == 0).tree.num_nodes == 9_999


def test_origins_count_gains_but_not_losses_or_unknown_tips():
    painting = Painting.of([0, 1, 1, 0, 1, UNKNOWN, 1])
    assert painting.transitions(ladder(4)).tolist() == [1, 2, 3]
    assert painting.origins(ladder(4)).tolist() == [1, 2]


@given(st.integers(0, 10**6), st.integers(1, 40))
def test_nodes_are_numbered_as_a_plain_walk_meets_them(seed, num_nodes):
    rng = np.random.default_rng(seed)
    shuffled, rank = rng.permutation(num_nodes), rng.integers(3, size=num_nodes)
    parents = np.full(num_nodes, -1)
    for index, node in enumerate(shuffled[1:], 1):
        parents[node] = shuffled[rng.integers(index)] if rng.random() < 0.9 else -2

    def walk(node):
        yield node
        for child in sorted(np.flatnonzero(parents == node), key=rank.__getitem__):
            yield from walk(child)

    edit = Tree.from_parents(parents, np.ones(num_nodes), [""] * num_nodes, rank)
    assert edit.sources.tolist() == list(walk(shuffled[0]))
