"""Branch support from each branch's two NNI neighbours (Anisimova et al. 2011)."""

import math
from typing import NamedTuple

import numpy as np

from selshift.phylogeny.branch_kernels import SHORTEST
from selshift.phylogeny.climbing import threaded
from selshift.phylogeny.gene_model import FittedTree, GeneModel
from selshift.phylogeny.messages import Branches, TreeLikelihood
from selshift.phylogeny.moves import interchanges
from selshift.phylogeny.splits import branch_splits
from selshift.phylogeny.topology import Edge, Topology
from selshift.runtime.job import Job

_STREAM = 9102
_REPLICATES = 1000
_PASSES = 3
_TIE = 0.05  # As in IQ-TREE, a replicate must be beaten by this much.
_BATCH = 64


class Support(NamedTuple):
    """Each from 0 to 1, but for `statistic`: twice the lead over the better neighbour."""

    sh_alrt: float
    alrt: float
    abayes: float
    statistic: float


def branch_support(gene: GeneModel, fitted: FittedTree, job: Job) -> dict[int, Support]:
    """For each node above which is an inner branch. A polytomy is resolved in one way only."""
    names, counts = gene.alignment.names, gene.patterns.counts
    topology = Topology.of(fitted.tree, names)
    np.maximum(topology.lengths, SHORTEST, out=topology.lengths)
    tree = TreeLikelihood(topology, Branches(gene.patterns, gene.model.build(fitted.values)), job)
    own = tree.as_it_is().sites[: len(counts)]
    deviations, rng = np.empty((_REPLICATES, len(counts)), np.float32), job.random(_STREAM)
    for replicate in deviations:
        replicate[:] = rng.multinomial(counts.sum(), counts / counts.sum()) - counts

    def support(branch: Edge) -> Support:
        rivals = interchanges(tree, *branch, -np.inf, _PASSES)
        differences = np.array([own, *(rival.sites[: len(counts)] for rival in rivals)]) - own
        lnl = differences @ counts
        lead = float(-lnl[1:].max())
        # Centred, the three trees are equally good, and their spread is that of chance.
        by_chance = np.diff(np.sort(deviations @ differences.T.astype(np.float32))[:, 1:])
        # The mixture of χ²₀ and χ²₁, corrected for taking the best of three.
        alrt = ((1 + math.erf(math.sqrt(lead))) / 2) ** 3 if lead > 1e-3 else 0.0
        odds = np.exp(lnl - lnl.max())
        sh_alrt = float(np.mean(lead > by_chance + _TIE))
        return Support(sh_alrt, alrt, float(odds[0] / odds.sum()), 2 * lead)

    rooted, nodes = topology.tree(names)
    inner = np.flatnonzero(~rooted.is_tip)[1:]
    branches = list(zip(nodes[rooted.parents[inner]].tolist(), nodes[inner].tolist(), strict=True))
    found: list[Support] = []
    for start in range(0, len(branches), _BATCH):
        job.report(start / len(branches))
        found += threaded(tree, job).map(support, branches[start : start + _BATCH])
    splits = branch_splits(rooted)
    of_split = {splits[node]: each for node, each in zip(inner.tolist(), found, strict=True)}
    wanted = enumerate(branch_splits(fitted.tree))
    return {node: of_split[split] for node, split in wanted if split in of_split}
