"""Hill climbing by NNI and SPR, which looks again only where the tree has changed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from selshift.phylogeny.messages import TreeLikelihood
from selshift.phylogeny.moves import Move, interchanges, regrafts
from selshift.phylogeny.parsimony import Parsimony
from selshift.phylogeny.topology import Edge
from selshift.runtime.job import Job

_LEAST_GAIN = 0.01
_MARGIN = 4.0  # What refitting the branches around a move may still gain, in log-likelihood.
_PLACES = 3  # How many of a subtree's most parsimonious places are tried.
_SLACK = 0.5  # How much less parsimonious they may be, in standard deviations.
_THREADED_BYTES = 200_000  # With smaller messages, threads mostly wait for the interpreter.


@dataclass
class Unsettled:
    """The nodes at which each kind of move has still to be tried."""

    nni: set[int] = field(default_factory=set)
    spr: set[int] = field(default_factory=set)

    def __bool__(self) -> bool:
        return bool(self.nni or self.spr)


class Climber:
    """Without `parsimony`, which chooses the regrafts, it makes only NNIs."""

    def __init__(
        self, tree: TreeLikelihood, lnl: float, parsimony: Parsimony | None, job: Job
    ) -> None:
        self.tree, self.lnl, self._parsimony, self._job = tree, lnl, parsimony, job
        self._topology = tree.topology

    def unsettle(self, unsettled: Unsettled, nodes: Sequence[int]) -> Unsettled:
        unsettled.nni |= set(nodes)
        if self._parsimony:
            unsettled.spr |= self._topology.around(nodes, 1)
        return unsettled

    def step(self, unsettled: Unsettled) -> None:
        """One round of NNIs, or of SPRs once those have settled."""
        topology, first_joint = self._topology, self._topology.num_tips
        if unsettled.nni:
            edges, unsettled.nni = topology.edges(unsettled.nni), set()
            self.lnl = self.tree.fit_lengths(edges)
            places, best_at = [e for e in edges if min(e) >= first_joint], self._best_interchange
        else:
            joints, unsettled.spr = unsettled.spr, set()
            sides = (side for a, b in topology.edges(joints) for side in ((a, b), (b, a)))
            places = [side for side in sides if side[0] in joints and side[0] >= first_joint]
            best_at = self._best_regraft
        self._improve(places, best_at, unsettled)

    def _improve(
        self, places: list[Edge], best_at: Callable[[Edge], Move | None], unsettled: Unsettled
    ) -> None:
        """Try every place on the tree as it is, then make the moves in order while they gain."""
        self._look()
        found = threaded(self.tree, self._job).map(best_at, places)
        ranked = [(move, place) for move, place in zip(found, places, strict=True) if move]
        ranked.sort(key=lambda each: -each[0].lnl)
        for rank, (move, place) in enumerate(ranked):
            if place[1] not in self._topology.neighbours(place[0]):
                continue
            if current := (best_at(place) if rank else move):
                self.unsettle(unsettled, self.tree.regraft(*current.regraft))
                for (a, b), length in current.lengths.items():
                    self.tree.set_length(a, b, length)
                self.lnl = current.lnl
                self._look()

    def _look(self) -> None:
        if self._parsimony:
            self._parsimony.see(self._topology)

    def _best_interchange(self, branch: Edge) -> Move | None:
        return self._best(interchanges(self.tree, *branch, self.lnl - _MARGIN))

    def _best_regraft(self, branch: Edge) -> Move | None:
        assert self._parsimony
        paths = self._parsimony.regrafts(*branch, _PLACES, _SLACK)
        return self._best(
            regrafts(self.tree, branch[1], paths, self.lnl - _MARGIN) if paths else []
        )

    def _best(self, moves: list[Move]) -> Move | None:
        gaining = (move for move in moves if move.lnl > self.lnl + _LEAST_GAIN)
        return max(gaining, key=lambda move: move.lnl, default=None)


def threaded(tree: TreeLikelihood, job: Job) -> Job:
    """A silent job for trying many moves on one tree."""
    if tree.branches.message_bytes < _THREADED_BYTES:
        return job.inner()
    return replace(job, on_progress=None)
