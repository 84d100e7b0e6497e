"""Identical sequences cannot be told apart, so one stands for them in a search."""

import numpy as np

from selshift.data.tree import Tree
from selshift.phylogeny.gene_model import GeneModel


def distinct_sequences(gene: GeneModel) -> tuple[GeneModel, dict[str, list[str]]]:
    """At least three sequences, and the names of the others by the one that each equals."""
    names, firsts = gene.alignment.names, dict[bytes, int]()
    kept: list[int] = []
    copies: dict[str, list[str]] = {}
    for row in range(len(names) - 1, -1, -1):
        first = firsts.setdefault(gene.patterns.cells[:, row].tobytes(), row)
        if first == row or len(kept) + row < 3:
            kept.append(row)
        else:
            copies.setdefault(names[first], []).append(names[row])
    if not copies:
        return gene, copies
    return GeneModel(gene.alignment.with_rows(kept[::-1]), gene.model), copies


def with_copies(tree: Tree, copies: dict[str, list[str]]) -> Tree:
    """Each copy beside its original, at no distance, which leaves the likelihood as it is."""
    parents, lengths, labels = tree.parents.tolist(), tree.lengths.tolist(), list(tree.labels)
    for tip, name in zip(tree.tips.tolist(), tree.tip_names, strict=True):
        for copy in copies.get(name, ()):
            parents += tip, tip
            lengths += 0.0, 0.0
            labels += copy, name
            labels[tip], tip = "", len(parents) - 1
    return Tree.from_parents(parents, np.array(lengths), labels).tree
