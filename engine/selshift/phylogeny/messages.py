"""The likelihood of a tree that keeps changing, with only what a change touched computed again."""

from collections import OrderedDict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from selshift.likelihood.patterns import Patterns
from selshift.models.mixture import Mixture
from selshift.models.reversible import eigensystem, set_members
from selshift.phylogeny import branch_kernels
from selshift.phylogeny.branch_kernels import BLOCK
from selshift.phylogeny.topology import Edge, Topology
from selshift.runtime.job import Job

_CACHE_BYTES = 1.5e9


class Fitted(NamedTuple):
    """One branch at its best length. `sites` has each pattern's log-likelihood, and padding."""

    length: float
    lnl: float
    sites: np.ndarray


class Branches:
    """The operations of `branch_kernels`, for an alignment and a mixture with a matrix a class."""

    def __init__(self, patterns: Patterns, mixture: Mixture) -> None:
        size, classes = patterns.num_states, len(mixture.weights)
        padded, spare = -(-size // 4) * 4, -len(patterns.counts) % BLOCK
        self._size = size
        self._eigenvalues, right, left = eigensystem(mixture.matrices, mixture.frequencies, padded)
        self._to_basis, self._from_basis = left.ravel(), np.ascontiguousarray(right.mT)
        self._roots = mixture.weights[:, None] * mixture.roots
        self._counts = np.r_[patterns.counts, np.zeros(spare)]
        self._cells = np.ascontiguousarray(np.pad(patterns.cells, ((0, spare), (0, 0)), "edge").T)
        members = set_members(patterns.sets, size)
        self._tips = np.zeros((2, classes, len(members), padded + 1))
        self._tips[0, :, :, :size] = members
        self._tips[1, :, :, :padded] = members @ left.mT[:, :size]
        self.message_bytes = 8 * classes * len(self._counts) * (padded + 1)

    def tip(self, row: int) -> np.ndarray:
        return branch_kernels.tip_end(self._cells[row], self._tips)

    def join(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        return branch_kernels.join(first, second, self._to_basis, self._size)

    def send(self, end: np.ndarray, length: float) -> np.ndarray:
        return branch_kernels.send(end, length, self._eigenvalues, self._from_basis, self._size)

    def fit(
        self, first: np.ndarray, second: np.ndarray, length: float, free: bool = True
    ) -> Fitted:
        sites = np.empty(len(self._counts))
        length, lnl = branch_kernels.fit(
            first, second, length, free, self._eigenvalues, self._roots, self._counts, sites
        )
        return Fitted(length, lnl, sites)


class TreeLikelihood:
    """A topology with its messages, each computed when first asked for.

    Change the topology only through this. While nothing changes it, any thread may read.
    """

    def __init__(self, topology: Topology, branches: Branches, job: Job) -> None:
        self.topology, self.branches, self._job = topology, branches, job
        self._num_tips = topology.num_tips
        # A message is current only if those it was made from are. To bound the memory, the
        # longest unused are dropped from `_kept`, and they stay current.
        self._current: set[Edge] = set()
        self._kept: OrderedDict[Edge, np.ndarray] = OrderedDict()
        self._most_kept = max(self._num_tips + 16, _CACHE_BYTES / branches.message_bytes)

    def end(self, node: int, towards: int) -> np.ndarray:
        """Of the branch between them, with everything on the side of `node`."""
        if node < self._num_tips:
            return self.branches.tip(node)
        a, b = self.topology.neighbours(node, but=towards)
        return self.branches.join(self.message(a, node), self.message(b, node))

    def message(self, node: int, to: int) -> np.ndarray:
        tasks = [(node, to, False)]
        done: list[np.ndarray] = []
        while tasks:
            node, to, ready = tasks.pop()
            if (message := self._kept.pop((node, to), None) if not ready else None) is None:
                if node < self._num_tips:
                    end = self.branches.tip(node)
                elif ready:
                    end = self.branches.join(done.pop(), done.pop())
                else:
                    a, b = self.topology.neighbours(node, but=to)
                    tasks += (node, to, True), (a, node, False), (b, node, False)
                    continue
                self._job.check()
                message = self.branches.send(end, self.topology.length(node, to))
            self._keep((node, to), message)
            done.append(message)
        return done[0]

    def as_it_is(self) -> Fitted:
        (b,) = self.topology.neighbours(0)
        length = self.topology.length(0, b)
        return self.branches.fit(self.end(0, b), self.end(b, 0), length, free=False)

    def fit_lengths(self, edges: Iterable[Edge]) -> float:
        """Give each branch in turn its best length. Returns the last log-likelihood."""
        for a, b in edges:
            upper = self.end(a, b)
            fitted = self.branches.fit(upper, self.end(b, a), self.topology.length(a, b))
            self.set_length(a, b, fitted.length)
            if b >= self._num_tips and (a, b) not in self._current:  # The next branch needs it.
                self._keep((a, b), self.branches.send(upper, fitted.length))
        return fitted.lnl

    def set_length(self, a: int, b: int, length: float) -> None:
        if length != self.topology.length(a, b):
            self._outdate([(a, b)])
            self.topology.set_length(a, b, length)

    def regraft(self, joint: int, subtree: int, near: int, far: int) -> list[int]:
        self._outdate([(near, far), *((joint, n) for n in self.topology.neighbours(joint))])
        return self.topology.regraft(joint, subtree, near, far)

    def become(self, other: Topology) -> None:
        own = self.topology
        changed = ((own.links != other.links) | (own.lengths != other.lengths)) & (own.links >= 0)
        self._outdate(
            zip(np.nonzero(changed)[0].tolist(), own.links[changed].tolist(), strict=True)
        )
        own.links[:], own.lengths[:] = other.links, other.lengths

    def _keep(self, edge: Edge, message: np.ndarray) -> None:
        self._current.add(edge)
        self._kept[edge] = message
        if len(self._kept) > self._most_kept:
            self._kept.popitem(last=False)

    def _outdate(self, edges: Iterable[Edge]) -> None:
        stale = [each for a, b in edges for each in ((a, b), (b, a))]
        while stale:
            edge = node, to = stale.pop()
            if edge in self._current:
                self._current.remove(edge)
                self._kept.pop(edge, None)
                stale += [(to, further) for further in self.topology.neighbours(to, but=node)]
