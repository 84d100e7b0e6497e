"""Small trees, written as Newick."""

from selshift.formats.trees import TreeFile
from selshift.phylogeny.rearrangements import spr


def painted(text):
    found = TreeFile(text).read()
    return found.tree, found.painting


def tree_of(text):
    return painted(text)[0]


def clades(tree, nodes=None):
    nodes = range(tree.num_nodes) if nodes is None else nodes
    return {"".join(sorted(tree.tip_names[tree.rows(node)])) for node in nodes}


def shuffled(rng, tree, moves):
    for _ in range(moves):
        subtree = int(rng.integers(1, tree.num_nodes))
        outside = [n for n in range(tree.num_nodes) if not subtree <= n < tree.clade_ends[subtree]]
        tree = spr(tree, subtree, int(rng.choice(outside))).tree
    return tree
