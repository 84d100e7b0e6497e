"""One model's whole search: the start, the rearrangements and the last fit."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from selshift.data.notice import Notice, counted, listed
from selshift.data.tree import Tree
from selshift.data.tree_edits import prune
from selshift.phylogeny.checkpoints import Checkpoint
from selshift.phylogeny.duplicates import distinct_sequences, with_copies
from selshift.phylogeny.gene_model import FittedTree, GeneModel
from selshift.phylogeny.options import SearchOptions
from selshift.phylogeny.search import Search, SearchState
from selshift.phylogeny.starts import parsimony_of, starting_tree
from selshift.phylogeny.topology import Topology
from selshift.runtime.files import PathLike
from selshift.runtime.job import Job

_FINAL_TOLERANCE, _HASTY_TOLERANCE = 1e-3, 1.0


class _Stopped(Exception):
    """The user has had enough, and wants the best tree so far."""


@dataclass(frozen=True)
class _StoppableJob(Job):
    stop: threading.Event = field(default_factory=threading.Event)

    def check(self) -> None:
        super().check()
        if self.stop.is_set():
            raise _Stopped


@dataclass(frozen=True)
class Watch:
    """How a search is followed, cut short, and taken up again.

    Attributes:
        on_likelihood: Called with the model's name and the best log-likelihood so far.
        stop: Once it is set, the search ends with the best tree so far.
        checkpoints: A folder in which the search is saved, and from which it resumes.
    """

    on_likelihood: Callable[[str, float], None] = lambda model, lnl: None
    stop: threading.Event = field(default_factory=threading.Event)
    checkpoints: PathLike | None = None


class Found(NamedTuple):
    fitted: FittedTree
    notices: list[Notice]
    stopped: bool = False
    checkpoint: Checkpoint | None = None


def find_tree(
    gene: GeneModel, start: str | Tree, options: SearchOptions, watch: Watch, job: Job
) -> Found:
    """The best tree found, which is unrooted unless it is the user's own, kept fixed."""
    if isinstance(start, Tree) and options.fixed_topology:
        fitted = gene.best_fit(start, job.part(0, 1, "Fitting the model"))
        watch.on_likelihood(gene.model.name, fitted.lnl)
        return Found(fitted, [])
    gene, copies = distinct_sequences(gene)
    names, notices = gene.alignment.names, _copy_notices(copies)
    if isinstance(start, Tree):
        topology = Topology.of(prune(start, np.isin(start.tip_names, names)).tree, names)
    else:
        topology, warnings = starting_tree(gene, start, job.part(0, 0.03, "Building a first tree"))
        notices += warnings

    state, checkpoint, stopped = SearchState(topology), None, False
    if len(names) > 3 and not options.fixed_topology:
        checkpoint = Checkpoint(
            watch.checkpoints, gene.alignment.tokens, names, topology.links, gene.model.name,
            gene.model.build(gene.model.start).matrices.round(9), replace(options, support="none"),
            job.seed,
        )  # fmt: skip
        if saved := checkpoint.load():
            state = saved
            notices.append(Notice("method", f"Resumed a search at log-likelihood {state.lnl:.2f}."))
        search = Search(gene, parsimony_of(gene), options, state)
        try:
            for _ in search.steps(_StoppableJob(**vars(job.part(0.03, 0.9)), stop=watch.stop)):
                checkpoint.save(state)
                watch.on_likelihood(gene.model.name, state.lnl)
            checkpoint.save(state, now=True)
        except _Stopped:
            stopped = True
            text = "The search was stopped early, so a more likely tree may well exist."
            notices.append(Notice("method", text, warning=True))

    fitting = job.part(0.9, 1, "Fitting the model")
    tolerance = _HASTY_TOLERANCE if stopped else _FINAL_TOLERANCE
    fitted = gene.fit(
        state.topology.tree(names).tree, fitting.part(0, 0.5), state.values, tolerance
    )
    if not stopped:
        fitted = gene.restarted(fitted, fitting.part(0.5, 1))
    watch.on_likelihood(gene.model.name, fitted.lnl)
    whole = replace(fitted, tree=with_copies(fitted.tree, copies))
    return Found(whole, notices, stopped, checkpoint)


def _copy_notices(copies: dict[str, list[str]]) -> list[Notice]:
    if not copies:
        return []
    pairs = sorted(f"{copy} = {name}" for name, others in copies.items() for copy in others)
    text = (
        f"{counted(len(pairs), 'sequence is', 'sequences are')} identical to another, and put "
        f"beside it at no distance: {listed(pairs, 4)}."
    )
    return [Notice("method", text)]
