"""The search for the most likely tree, in small steps between which it can stop and resume."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from selshift.phylogeny.branch_kernels import SHORTEST
from selshift.phylogeny.climbing import Climber, Unsettled
from selshift.phylogeny.gene_model import GeneModel
from selshift.phylogeny.messages import Branches, TreeLikelihood
from selshift.phylogeny.options import SearchOptions
from selshift.phylogeny.parsimony import Parsimony
from selshift.phylogeny.topology import Topology
from selshift.runtime.job import Job

_STREAM = 9100
_REGION = 24  # The inner nodes that one perturbation may touch.
_PATIENCE = 24  # How many perturbations in a row may fail, and how many more after each success.
_MOST_PATIENCE = 120
_VISITS = 4  # How often, on average, each node is shaken in vain before a large search ends.
_DOUBTFUL = 15  # A branch with many more changes than this would only come straight back.
_SAME = 0.1

_TITLES = {"fit": "Fitting the model", "climb": "Rearranging", "explore": "Trying other trees"}


@dataclass(eq=False)
class SearchState:
    """The best tree so far, and all else that decides the next step.

    Attributes:
        values: The model's parameters; None before the first fit.
        fitted_lnl: The log-likelihood after the latest fit.
        trials: The perturbations so far, of which the last `failures` found nothing better.
        successes: How many of them did.
    """

    topology: Topology
    values: np.ndarray | None = None
    lnl: float = -np.inf
    fitted_lnl: float = -np.inf
    stage: int = 0
    unsettled: Unsettled = field(default_factory=Unsettled)
    trials: int = 0
    failures: int = 0
    successes: int = 0


class Search:
    """Climbs by NNI and SPR. A thorough search then shakes one region at a time, and climbs again.

    Args:
        gene: Of at least four sequences, in the order of the topology's tips.
    """

    def __init__(
        self, gene: GeneModel, parsimony: Parsimony, options: SearchOptions, state: SearchState
    ) -> None:
        self._gene, self._parsimony, self._options, self.state = gene, parsimony, options, state
        self._stages = ["fit", "climb", "fit", "climb"]
        if options.search == "thorough":
            self._stages += ["explore", "fit", "climb"]

    def steps(self, job: Job) -> Iterator[None]:
        """Yields whenever `state` is fit to be saved. Its tree is valid even after an exception."""
        state, done = self.state, 0.0
        shares = np.cumsum([0, *(12 if stage == "explore" else 1 for stage in self._stages)])
        while state.stage < len(self._stages):
            stage, span = self._stages[state.stage], shares[state.stage :][:2] / shares[-1]
            part = job.part(max(done, span[0]), done := max(done, span[1]), _TITLES[stage])
            if stage == "fit":
                self._fit(part)
            else:
                yield from self._climb(part) if stage == "climb" else self._explore(part)
            # A move can open the way for others far off, so the last climb must gain little.
            again = stage == "climb" and state.stage > 1 and state.lnl > state.fitted_lnl + 1
            state.stage += -1 if again else 1
            yield

    def _fit(self, job: Job) -> None:
        state = self.state
        if state.values is None or not self._options.fixed_parameters:
            tree, nodes = state.topology.tree(self._gene.alignment.names)
            fitted = self._gene.fit(tree, job, state.values, tolerance=0.2)
            if fitted.lnl > state.lnl:
                lengths = np.maximum(fitted.tree.lengths, SHORTEST)
                for branch in zip(nodes[1:], nodes[tree.parents[1:]], lengths[1:], strict=True):
                    state.topology.set_length(*branch)
                state.values, state.lnl = fitted.values, fitted.lnl
        state.fitted_lnl = state.lnl
        everywhere = set(range(len(state.topology.links)))
        state.unsettled = Unsettled(everywhere, everywhere.copy() if self._regrafts else set())

    @property
    def _patience(self) -> int:
        """Each success is a sign of more summits, which are worth more trials."""
        earned = min(_PATIENCE * (1 + self.state.successes), _MOST_PATIENCE)
        joints = self.state.topology.num_tips - 2
        return min(2 * joints, max(earned, _VISITS * joints // _REGION))

    @property
    def _regrafts(self) -> bool:
        return self._options.search != "nni"

    def _climber(self, topology: Topology, job: Job) -> Climber:
        assert self.state.values is not None
        branches = Branches(self._gene.patterns, self._gene.model.build(self.state.values))
        tree = TreeLikelihood(topology, branches, job)
        return Climber(tree, self.state.lnl, self._parsimony if self._regrafts else None, job)

    def _climb(self, job: Job) -> Iterator[None]:
        state, rounds = self.state, 0
        climber = self._climber(state.topology, job)
        while state.unsettled:
            job.report(1 - 0.7**rounds)
            climber.step(state.unsettled)
            state.lnl, rounds = climber.lnl, rounds + 1
            yield

    def _explore(self, job: Job) -> Iterator[None]:
        state, done = self.state, 0.0
        climber = self._climber(state.topology.copy(), job)
        tree = climber.tree
        while state.failures < self._patience:
            done = max(done, state.trials / (state.trials + self._patience - state.failures))
            job.report(done)
            shaken = self._shaken(job)
            changed = np.sort(shaken.links) != np.sort(state.topology.links)
            state.trials, state.failures = state.trials + 1, state.failures + 1
            if changed.any():
                tree.become(shaken)
                nodes = np.flatnonzero(changed.any(axis=1)).tolist()
                unsettled = climber.unsettle(Unsettled(), nodes)
                while unsettled:
                    climber.step(unsettled)
                    if abs(climber.lnl - state.lnl) < _SAME:
                        break  # It has come back to the best tree, or to one of its equals.
                if climber.lnl > state.lnl + _SAME:
                    state.failures, state.successes = 0, state.successes + 1
                if climber.lnl > state.lnl:
                    state.topology, state.lnl = tree.topology.copy(), climber.lnl
            yield

    def _shaken(self, job: Job) -> Topology:
        """The best tree with one region changed: by a parsimony ratchet, or by random NNIs."""
        topology, rng = self.state.topology.copy(), job.random(_STREAM, self.state.trials)
        first_joint = topology.num_tips
        region = [int(rng.integers(first_joint, len(topology.links)))]
        for node in region:
            region += [n for n in topology.neighbours(node) if n >= first_joint and n not in region]
            if len(region) >= _REGION:
                break
        if self.state.trials % 2:
            for u in rng.choice(region, len(region) // 2 + 1).tolist():
                v = rng.choice([n for n in topology.neighbours(u) if n >= first_joint]).item()
                b, d = (rng.choice(topology.neighbours(*pair)).item() for pair in ((u, v), (v, u)))
                changes = topology.length(u, v) * self._gene.patterns.counts.sum()
                if changes < rng.exponential(_DOUBTFUL):
                    topology.regraft(u, b, v, d)
        else:
            sites = rng.random(self._parsimony.num_sites) < 0.5
            self._parsimony.shorten(topology, region, job, sites)
            self._parsimony.shorten(topology, region, job)
        return topology
