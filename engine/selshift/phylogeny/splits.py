"""Branches as the two sets of tips that they part, which no rooting or drawing changes."""

import hashlib

from selshift.data.notice import listed
from selshift.data.tree import Tree
from selshift.runtime.errors import SelShiftError


def branch_splits(tree: Tree) -> list[int]:
    """For each node, the split of its branch; the root has 0.

    Bit i stands for the i-th tip name in sorted order, and is set for the tips on the other side
    from the first name. Two branches at the root have the same split.
    """
    bit = {name: 1 << place for place, name in enumerate(sorted(tree.tip_names))}
    below, parents = [0] * tree.num_nodes, tree.parents.tolist()
    for tip in tree.tips.tolist():
        below[tip] = bit[tree.labels[tip]]
    for node in range(tree.num_nodes - 1, 0, -1):
        below[parents[node]] |= below[node]
    return [tips ^ below[0] if tips & 1 else tips for tips in below]


def splits(tree: Tree) -> frozenset[int]:
    """The splits with two tips or more on each side. Equal sets mean one unrooted topology."""
    return frozenset(s for s in branch_splits(tree) if 1 < s.bit_count() < tree.num_tips - 1)


def topology_key(tree: Tree) -> bytes:
    """A digest of `splits`, which stays small however large the tree."""
    return hashlib.sha256(" ".join(map(hex, sorted(splits(tree)))).encode()).digest()


def robinson_foulds(first: Tree, second: Tree, normalised: bool = False) -> float:
    """The number of splits that only one of two trees has (Robinson and Foulds 1981).

    With `normalised`, it is a share of the most that there could be, 2 × (tips − 3).
    """
    if odd := set(first.tip_names) ^ set(second.tip_names):
        raise SelShiftError(f"The trees must have the same tips; one lacks {listed(sorted(odd))}.")
    distance = len(splits(first) ^ splits(second))
    return distance / max(1, 2 * (first.num_tips - 3)) if normalised else distance
