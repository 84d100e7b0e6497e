"""Random inputs and peers that many tests use."""

import shutil

import numpy as np
import pytest

from selshift.data.alignment import Alignment
from selshift.data.dataset import Dataset
from selshift.data.genetic_code import AMINO_ACIDS
from selshift.data.painting import Painting
from selshift.data.tree import Tree


def peer(program):
    """The path of another group's program; skips the test without it."""
    return shutil.which(program) or pytest.skip(f"needs {program}")


def peer_reaches(ours, fit):
    """codeml starts at random and may stop short, so it gets several tries. None may beat us."""
    for _ in range(8):
        shortfall = np.subtract(ours, fit())
        assert shortfall.min() > -0.01
        if shortfall.max() < 0.005:
            break
    return shortfall.max() < 0.01


def random_tree(rng, num_tips, mean_length=0.1, polytomies=False):
    parents = [-1] * num_tips
    free = list(range(num_tips))
    while len(free) > 1:
        joined = min(len(free), rng.integers(2, 5) if polytomies else 2)
        for _ in range(joined):
            parents[free.pop(rng.integers(len(free)))] = len(parents)
        free.append(len(parents))
        parents.append(-1)
    labels = [f"t{i}" if i < num_tips else "" for i in range(len(parents))]
    return Tree.from_parents(parents, rng.exponential(mean_length, len(parents)), labels).tree


def ladder(num_tips, length=0.01):
    nodes = np.arange(2 * num_tips - 1)
    labels = tuple(f"t{i}" if i % 2 or i == nodes[-1] else "" for i in nodes)
    return Tree(np.r_[-1, (nodes[1:] - 1) // 2 * 2], np.full(len(nodes), length), labels)


def random_painting(rng, tree, num_conditions=2, origins=3):
    """Small clades in each foreground condition, with some tips left in every condition."""
    small = np.flatnonzero(tree.clade_sizes <= max(1, tree.num_tips // 4))
    branches = np.zeros(tree.num_nodes, int)
    for index, node in enumerate(rng.choice(small, origins * (num_conditions - 1))):
        branches[tree.clade(node)] = 1 + index % (num_conditions - 1)
    branches[rng.choice(tree.tips, num_conditions, replace=False)] = range(num_conditions)
    return Painting.of(branches)


def random_proteins(rng, tree, num_sites, most_residues=5, gaps=0.0):
    """Each site jumps among a few residues along the tree."""
    pools = np.array([rng.permutation(list(AMINO_ACIDS)) for _ in range(num_sites)])
    sizes = rng.integers(2, most_residues + 1, num_sites)
    rates = rng.exponential(2, num_sites)
    states = np.zeros((tree.num_nodes, num_sites), int)
    for node in range(1, tree.num_nodes):
        jumps = rng.random(num_sites) > np.exp(-rates * tree.lengths[node])
        states[node] = np.where(jumps, rng.integers(sizes), states[tree.parents[node]])
    letters = pools[np.arange(num_sites), states[tree.tips]]
    letters[rng.random(letters.shape) < gaps] = "-"
    rows = ["".join(row) for row in letters]
    return Alignment.from_strings(dict(zip(tree.tip_names, rows, strict=True)), "protein")


def random_dataset(seed, num_tips=12, num_sites=20, num_conditions=2, gaps=0.0, **tree_options):
    rng = np.random.default_rng(seed)
    tree = random_tree(rng, num_tips, **tree_options)
    alignment = random_proteins(rng, tree, num_sites, gaps=gaps)
    return Dataset(alignment, tree, random_painting(rng, tree, num_conditions))
