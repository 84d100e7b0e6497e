"""Parsimony builds starting trees, and picks the few regrafts that are worth their likelihood."""

import threading
from collections.abc import Iterable

import numpy as np

from selshift.likelihood.patterns import Patterns
from selshift.models.reversible import set_members
from selshift.phylogeny import parsimony_kernels
from selshift.phylogeny.topology import Topology
from selshift.runtime.job import Job

_RADIUS = 20


class Parsimony:
    """Over nucleotides or amino acids. Call `see` with a topology, and again when it changes."""

    def __init__(self, patterns: Patterns) -> None:
        members = set_members(patterns.sets, patterns.num_states)
        certain = members & (members.sum(axis=1, keepdims=True) == 1)
        # A site tells trees apart only if two states are each seen twice.
        tallies = np.array([np.bincount(row, minlength=len(members)) for row in patterns.cells])
        telling = np.flatnonzero((tallies @ certain >= 2).sum(axis=1) >= 2)
        sites = telling.repeat(patterns.counts[telling])
        self.num_sites, num_tips = len(sites), patterns.cells.shape[1]
        self._all = _packed(np.ones(len(sites), bool))
        nodes = 2 * num_tips - 2
        self._sets = np.zeros((4 * nodes, len(self._all), patterns.num_states), np.uint64)
        for tip in range(num_tips):
            self._sets[3 * tip] = _packed(members[patterns.cells[sites, tip]].T).T
        self._stack, self._came_from = np.empty((nodes, 3), np.int64), np.empty(nodes, np.int64)
        self._buffers = threading.Lock()

    def see(self, topology: Topology) -> None:
        self._links = topology.links
        parsimony_kernels.fill_sets(self._links, self._sets, self._stack)

    def regrafts(
        self,
        joint: int,
        subtree: int,
        most: int,
        slack: float,
        radius: int = _RADIUS,
        counted: np.ndarray | None = None,
    ) -> list[list[int]]:
        """The best places for a subtree, each as the nodes from its joint to the target's far end.

        With a `slack` below zero they all shorten the tree.
        """
        best = np.empty((most, 4), np.int64)
        with self._buffers:
            found = parsimony_kernels.rank_regrafts(
                self._links, self._sets, self._all if counted is None else counted, joint, subtree,
                radius, slack, self._stack, self._came_from, best,
            )  # fmt: skip
            paths = [[far] for far in best[:found, 0].tolist()]
            for path in paths:
                while path[-1] != joint:
                    path.append(self._came_from.item(path[-1]))
        return [path[::-1] for path in paths]

    def shorten(
        self, topology: Topology, joints: Iterable[int], job: Job, sites: np.ndarray | None = None
    ) -> None:
        """Regraft the subtrees at these nodes while that saves changes, at all sites or some."""
        counted, joints, moved = None if sites is None else _packed(sites), list(joints), True
        self.see(topology)
        while moved:
            moved = False
            for joint in joints:
                job.check()
                for subtree in topology.neighbours(joint):
                    if paths := self.regrafts(joint, subtree, 1, -1e-9, counted=counted):
                        topology.regraft(joint, subtree, *paths[0][-2:])
                        self.see(topology)
                        moved = True
                        break

    def tree(self, rng: np.random.Generator, job: Job) -> Topology:
        """Add the tips in random order, each where it costs least, and then rearrange."""
        num_tips = len(self._stack) // 2 + 1
        topology, order = Topology.unlinked(num_tips), rng.permutation(range(1, num_tips)).tolist()
        topology.link(0, order[0], 0.0)
        for joint, tip in enumerate(order[1:], num_tips):
            job.check()
            topology.insert(joint, 0, topology.neighbours(0)[0])
            topology.link(joint, tip, 0.0)
            self.see(topology)
            for path in self.regrafts(joint, tip, 1, -1e-9, radius=num_tips):
                topology.regraft(joint, tip, *path[-2:])
        self.shorten(topology, range(num_tips, 2 * num_tips - 2), job)
        return topology


def _packed(bits: np.ndarray) -> np.ndarray:
    """The last axis as 64-bit words."""
    padded = np.zeros((*bits.shape[:-1], bits.shape[-1] // 64 * 64 + 64), bool)
    padded[..., : bits.shape[-1]] = bits
    return np.packbits(padded, axis=-1).view(np.uint64)
