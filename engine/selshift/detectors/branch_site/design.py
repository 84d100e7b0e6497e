"""What is tested: the sets of branches, and the codons as codeml reads them."""

from typing import NamedTuple

import numpy as np

from selshift.data.alignment import Alignment
from selshift.data.dataset import Dataset
from selshift.data.notice import listed
from selshift.data.painting import BACKGROUND
from selshift.data.tree import Tree
from selshift.detectors.interface import Options

FOREGROUND_CHOICES = ("each-group", "all-groups", "every-branch")


class Foreground(NamedTuple):
    name: str
    branches: np.ndarray

    def mask(self, tree: Tree) -> np.ndarray:
        return np.bincount(self.branches, minlength=tree.num_nodes) > 0


def foregrounds(dataset: Dataset, options: Options) -> list[Foreground]:
    choice = options["foreground"]
    if choice == "every-branch":
        return _every_branch(dataset.tree)
    painted = dataset.painting.branches[1:]
    groups = [
        Foreground(dataset.painting.conditions[index].name, np.flatnonzero(painted == index) + 1)
        for index in np.unique(painted[painted > BACKGROUND])
    ]
    if choice == "each-group":
        return groups
    names, branches = zip(*groups, strict=True)
    return [Foreground(listed(names), np.concatenate(branches))]


def root_pair(tree: Tree) -> list[int]:
    """The two branches at the root, or none if the tree is unrooted."""
    return tree.children(0) if tree.num_children[0] == 2 else []


def as_codeml_reads(alignment: Alignment) -> Alignment:
    """In a partial codon the gaps become N, so that its bases count. A stop becomes a gap."""
    tokens = np.arange(4096)
    for shift in 0, 4, 8:
        tokens[1:] |= np.where(tokens[1:] >> shift & 15, 0, 15 << shift)
    tokens[alignment.alphabet.stops[tokens]] = alignment.alphabet.gap
    return alignment.with_tokens(tokens.astype(np.uint16)[alignment.tokens])


def _every_branch(tree: Tree) -> list[Foreground]:
    """Two branches that meet at the root are one branch, named after the smaller side."""
    branches = {node: [node] for node in range(1, tree.num_nodes)}
    if pair := root_pair(tree):
        smaller, larger = sorted(pair, key=tree.clade_sizes.__getitem__)
        branches[smaller] += branches.pop(larger)
    return [Foreground(_name(tree, node), np.array(nodes)) for node, nodes in branches.items()]


def _name(tree: Tree, node: int) -> str:
    rows = tree.rows(node)
    first, last = tree.tip_names[rows.start], tree.tip_names[rows.stop - 1]
    return first if tree.is_tip[node] else f"ancestor of {first} and {last}"
