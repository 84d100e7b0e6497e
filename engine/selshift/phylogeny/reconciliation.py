"""Duplications and losses in a rooted gene tree, and rearranging it to need fewer."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache, reduce
from itertools import product
from operator import or_
from typing import NamedTuple

import numpy as np

from selshift.data.tree import Tree
from selshift.data.tree_edits import prune
from selshift.runtime.job import Job

DUPLICATION_COST = 1.5  # In losses, as in Notung.


class Events(NamedTuple):
    """The gene tree's nodes that are duplications, and the number of losses."""

    duplications: np.ndarray
    losses: int

    @property
    def cost(self) -> float:
        return DUPLICATION_COST * len(self.duplications) + self.losses


@dataclass(frozen=True, eq=False)
class Species:
    """A rooted species tree, and the species of each gene. Its polytomies mean doubt."""

    tree: Tree
    of_gene: Mapping[str, str]

    def covers(self, genes: Tree) -> bool:
        return self.of_gene.keys() >= set(genes.tip_names)

    def events(self, genes: Tree) -> Events:
        """By mapping each node to its species' last common ancestor (Goodman et al. 1979)."""
        mapping = _Mapping(self, genes)
        found = [mapping.events_at(mapping.below(node)) for node in range(genes.num_nodes)]
        duplicated, losses = zip(*found, strict=True)
        return Events(np.flatnonzero(duplicated), sum(losses))

    def reconciled(self, genes: Tree, weak: Iterable[int], job: Job) -> Tree:
        """Interchange neighbours across the weak branches for as long as that lowers the cost.

        The root stays. A branch moves only for a gain, so the data decide where species do not.
        """
        mapping, parents = _Mapping(self, genes), genes.parents.copy()
        children, species = mapping.children, mapping.species
        movable = sorted(node for node in weak if node and children[node])
        improved = True
        while improved:
            improved = False
            for node in reversed(movable):
                job.check()
                parent = int(parents[node])
                if parent == 0 and len(children[0]) == 2:
                    continue
                if swap := mapping.best_swap(node, parent):
                    child, neighbour = swap
                    children[node][children[node].index(child)] = neighbour
                    children[parent][children[parent].index(neighbour)] = child
                    parents[[child, neighbour]] = parent, node
                    species[node] = reduce(or_, mapping.below(node))
                    improved = True
        labels = [
            label * tip for label, tip in zip(genes.labels, genes.is_tip.tolist(), strict=True)
        ]
        return Tree.from_parents(parents, genes.lengths, labels).tree


class _Mapping:
    """A set of species is a number, with a bit for each row of the species tree."""

    def __init__(self, species: Species, genes: Tree) -> None:
        # A species with no gene here was more likely not sampled than lost.
        present = {species.of_gene[name] for name in genes.tip_names}
        keep = np.array([name in present for name in species.tree.tip_names])
        self._tree = tree = prune(species.tree, keep).tree if len(present) > 1 else species.tree
        self._levels = tree.sum_above(np.ones(tree.num_nodes, np.int64)).tolist()
        self._ancestor = cache(lambda *rows: tree.common_ancestor(tree.tips[list(rows)]))
        self._lineages = cache(lambda node: [_bits(tree.rows(n)) for n in tree.children(node)])
        rows = {name: row for row, name in enumerate(tree.tip_names)}
        self.children = [genes.children(node) for node in range(genes.num_nodes)]
        self.species = [0] * genes.num_nodes
        for node in reversed(range(genes.num_nodes)):
            if genes.is_tip[node]:
                self.species[node] = 1 << rows[species.of_gene[genes.labels[node]]]
            else:
                self.species[node] = reduce(or_, self.below(node))

    def below(self, node: int) -> list[int]:
        return [self.species[child] for child in self.children[node]]

    def events_at(self, below: list[int]) -> tuple[bool, int]:
        """Whether a node with these children is a duplication, and the losses just below it."""
        if not below:
            return False, 0
        here = self._node_of(reduce(or_, below))
        lineages = self._lineages(here) or below[:1]
        duplicated = any(sum(bool(part & lineage) for part in below) > 1 for lineage in lineages)
        skipped = (self._levels[self._node_of(part)] - self._levels[here] for part in below)
        return duplicated, sum(max(levels - (not duplicated), 0) for levels in skipped)

    def best_swap(self, node: int, parent: int) -> tuple[int, int] | None:
        """The child and neighbour whose exchange saves most, if any saves something."""
        own = self.children[node]
        others = [other for other in self.children[parent] if other != node]

        def cost(swap: tuple[int, int] | None) -> float:
            exchanged = dict([swap, swap[::-1]]) if swap else {}
            lower, upper = ([self.species[exchanged.get(n, n)] for n in ns] for ns in (own, others))
            found = self.events_at(lower), self.events_at([*upper, reduce(or_, lower)])
            return sum(DUPLICATION_COST * duplicated + losses for duplicated, losses in found)

        return min([None, *product(own, others)], key=cost)

    def _node_of(self, species: int) -> int:
        return self._ancestor((species & -species).bit_length() - 1, species.bit_length() - 1)


def _bits(rows: slice) -> int:
    return (1 << rows.stop) - (1 << rows.start)
