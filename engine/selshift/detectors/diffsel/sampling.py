"""Run two chains until they agree."""

from collections.abc import Iterator
from dataclasses import replace
from functools import reduce
from itertools import islice
from typing import NamedTuple

import numpy as np

from selshift.data.alignment import Alignment
from selshift.data.genetic_code import NUCLEOTIDES
from selshift.data.tree import Tree
from selshift.detectors.diffsel.chain import Arena, Block, Chain, Tally, preferences
from selshift.detectors.diffsel.mutation_kernel import PAIRS
from selshift.runtime.job import Job

NUM_CHAINS = 2
WARM_UP = 100
_MOST_TASKS = 32
GENE_QUANTITIES = (
    "log-likelihood",
    "tree length",
    "baseline entropy",
    "variance of effects",
    *(f"frequency of {base}" for base in NUCLEOTIDES),
    *(f"exchangeability {NUCLEOTIDES[a]}–{NUCLEOTIDES[b]}" for a, b in PAIRS),
)


class Draws(NamedTuple):
    """Each array starts with (chain, draw).

    Attributes:
        points: As `Chain.points`, to three figures.
        gene: The `GENE_QUANTITIES`.
        lengths: Of the branches, in mutations per base.
        iterations: The sweeps of each chain after its warm-up, over which the draws are spread.
    """

    points: np.ndarray
    gene: np.ndarray
    lengths: np.ndarray
    iterations: int


def sample(
    alignment: Alignment, tree: Tree, conditions: np.ndarray, size: int, job: Job
) -> Iterator[Draws]:
    """Yield `size` draws of each chain, and again each time the chains are twice as long.

    Every other draw is then dropped, so memory does not grow; the arrays are overwritten.
    """
    chains = [Chain(alignment, tree, conditions, job, number) for number in range(NUM_CHAINS)]
    # A task adds up several blocks' tallies, which would otherwise take much memory on large trees.
    count = min(len(chains[0].blocks), _MOST_TASKS)
    tasks = [(chain, chain.blocks[first::count]) for chain in chains for first in range(count)]
    idle: list[Arena] = []
    quiet = replace(job, on_progress=None)

    def sweep(adaptation: float) -> None:
        def move(task: tuple[Chain, list[Block]]) -> Tally:
            chain, blocks = task
            try:
                arena = idle.pop()
            except IndexError:
                arena = chain.arena()
            tally = reduce(Tally.plus, (chain.move_sites(b, arena, adaptation) for b in blocks))
            idle.append(arena)
            return tally

        tallies = iter(quiet.map(move, tasks))
        for chain in chains:
            chain.move_gene(reduce(Tally.plus, islice(tallies, count)))

    def report(done: int) -> None:
        # Most genes stop at the first check. Each later one takes half of what is left.
        first = WARM_UP + size
        job.report(0.8 * done / first if done <= first else 1 - 0.2 * size / (done - WARM_UP))

    for done in range(WARM_UP):
        sweep(2 / (done + 10) ** 0.75)
        report(done + 1)

    points = np.empty((NUM_CHAINS, size, *chains[0].points.shape), np.float16)
    gene = np.empty((NUM_CHAINS, size, len(GENE_QUANTITIES)))
    lengths = np.empty((NUM_CHAINS, size, tree.num_nodes), np.float32)
    done, kept, spacing = 0, 0, 1
    while True:
        while kept < size:
            sweep(0.0)
            done += 1
            if done == (kept + 1) * spacing:
                for number, chain in enumerate(chains):
                    points[number, kept], lengths[number, kept] = chain.points, chain.lengths
                    gene[number, kept] = _gene_quantities(chain)
                kept += 1
            report(WARM_UP + done)
        yield Draws(points, gene, lengths, done)
        kept, spacing = size // 2, spacing * 2
        for index in range(kept):
            for array in points, gene, lengths:
                array[:, index] = array[:, 2 * index + 1]


def _gene_quantities(chain: Chain) -> np.ndarray:
    baselines = preferences(chain.points[:, 0])
    entropy = -np.vdot(baselines, np.log(baselines)) / len(baselines)
    scalars = chain.log_likelihood, chain.lengths.sum(), entropy, (chain.points[:, 1:] ** 2).mean()
    return np.concatenate([scalars, chain.mutation.frequencies, chain.exchangeabilities])
