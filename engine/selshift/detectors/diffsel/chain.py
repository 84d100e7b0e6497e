"""One Markov chain of Diffsel's model.

A sweep draws every site's substitution history, then its fitnesses given that history, and then
the mutation matrix and the branch lengths given all the histories.
"""

import operator
from functools import cache
from typing import NamedTuple

import numpy as np

from selshift.data.alignment import Alignment
from selshift.data.genetic_code import GeneticCode
from selshift.data.tree import Tree
from selshift.detectors.diffsel.fitness_kernel import RESIDUES, Workspace, move_fitness
from selshift.detectors.diffsel.history_kernel import (
    STOP,
    Histories,
    Moves,
    Scratch,
    draw_histories,
    tally_branches,
    tally_sites,
)
from selshift.detectors.diffsel.mutation_kernel import HYPERPRIOR_RATE, PAIRS, move_mutation
from selshift.likelihood.lane_functions import WIDTH
from selshift.likelihood.mapping import matrix_cells, most_terms, token_states
from selshift.likelihood.mapping_kernel import MATRIX, MOST_TERMS, ROW, STATES
from selshift.models.mutation_selection import (
    Mutation,
    fixation_factor,
    log_stationary_frequencies,
)
from selshift.runtime.job import Job
from selshift.runtime.lanes import aligned_zeros

_BLOCK_CELLS = 20_000  # Nodes × sites: a few milliseconds, unless the branches are long.
_MOST_BLOCK_SITES = 128
_FIRST_STEP = 0.25
_FIRST_LENGTH = 0.02


def fitnesses(points: np.ndarray) -> np.ndarray:
    """From baselines and effects, as (…, condition, amino acid)."""
    fitness = points.copy()
    fitness[..., 1:, :] += fitness[..., :1, :]
    fitness[..., 2:, :] += points[..., 1:2, :]
    return fitness


def preferences(fitness: np.ndarray) -> np.ndarray:
    weights = np.exp(fitness)
    return weights / weights.sum(axis=-1, keepdims=True)


class Block(NamedTuple):
    """Sites that one thread takes. The last group of lanes is filled up with gaps."""

    sites: slice
    tokens: np.ndarray
    has_data: np.ndarray
    rng: np.random.Generator


class Tally(NamedTuple):
    """What a block's histories say of the whole gene."""

    counts: np.ndarray
    exposures: np.ndarray
    root_bases: np.ndarray
    log_likelihood: float

    def plus(self, other: "Tally") -> "Tally":
        return Tally(*map(operator.add, self, other))


class Chain:
    """It starts with fitnesses drawn from the prior, and does not use the tree's lengths.

    Args:
        conditions: Each branch's, with none unused.
        number: Chains of one job differ by this.

    Attributes:
        points: Each site's log baseline and effects, as (site, condition, amino acid).
    """

    def __init__(
        self, alignment: Alignment, tree: Tree, conditions: np.ndarray, job: Job, number: int
    ) -> None:
        self._code, self._conditions = alignment.code, np.array(conditions, np.int64)
        self._parents, self._rows = tree.parents, np.where(tree.is_tip, tree.tips_before[:-1], -1)
        self._token_states = token_states(alignment.alphabet)
        self._moves = _moves(alignment.code)
        self._codons = np.column_stack([self._code.bases, self._code.amino_acids])
        self._job = job
        self._rng = rng = job.random(number)
        size = WIDTH * int(
            np.clip(_BLOCK_CELLS // tree.num_nodes, WIDTH, _MOST_BLOCK_SITES) // WIDTH
        )
        self.blocks = []
        for start in range(0, alignment.num_sites, size):
            job.check()
            sites = slice(start, start + size)
            self.blocks.append(_block(alignment, tree, sites, job.random(number, start)))

        self.points = rng.standard_normal((alignment.num_sites, conditions.max() + 1, RESIDUES))
        self.points[:, 0] = np.log(rng.exponential(size=self.points[:, 0].shape))
        self._steps = np.full(alignment.num_sites, _FIRST_STEP)
        fitness = np.pad(
            fitnesses(self.points), ((0, -alignment.num_sites % WIDTH), (0, 0), (0, 0))
        )
        self._factors = fixation_factor(fitness[:, :, None] - fitness[..., None])
        self.lengths = np.r_[0, rng.gamma(4, _FIRST_LENGTH / 4, tree.num_nodes - 1)]
        self._gene_point = np.log(rng.gamma(10, 0.1, 10))
        self._set_mutation()
        self.log_likelihood = np.nan

    def move_sites(self, block: Block, arena: "Arena", adaptation: float) -> Tally:
        """Blocks may be moved at the same time, each in its own arena."""
        self._job.check()
        points, factors = self.points[block.sites], self._factors[block.sites]
        count, groups = len(points), len(block.tokens)
        rates, lengths = self.mutation.rates.ravel(), self.lengths.astype(np.float32)
        fastest = 3 * self.mutation.rates.sum(axis=1).max() * factors.max()
        scratch, histories = arena.fit(most_terms(fastest * lengths))

        roots = np.ones((groups * WIDTH, STATES), np.float32)
        fitness = fitnesses(points)[:, self._conditions[0]]
        logs = log_stationary_frequencies(self._code, self.mutation, fitness)
        roots[:count] = 0
        roots[:count, self._code.triplets] = np.exp(logs)
        log_likelihoods = np.empty(groups * WIDTH, np.float32)
        draw_histories(
            self._parents, lengths, self._conditions, self._rows, self._token_states, self._moves,
            rates, block.tokens, block.has_data, factors.reshape(groups, WIDTH, *factors.shape[1:]),
            np.ascontiguousarray(roots.reshape(groups, WIDTH, STATES).mT), block.rng, scratch,
            histories, log_likelihoods,
        )  # fmt: skip

        counts, chances = np.zeros((2, count, *factors.shape[1:]))
        times = np.zeros((points.shape[1], STATES))
        tally_sites(
            lengths, self._conditions, self._moves, rates, histories, times, counts, chances
        )
        triplets = histories.stays[:count, 0, 1]
        move_fitness(
            counts, chances, self._conditions[0], self._moves.residues[triplets], self._neutral,
            adaptation, block.rng, arena.workspace, self._steps[block.sites], points, factors,
        )  # fmt: skip

        counts, exposures = np.zeros((2, len(lengths), 16))
        tally_branches(self._conditions, self._moves, histories, factors[:count], counts, exposures)
        bases = np.bincount((triplets >> np.array([[4], [2], [0]]) & 3).ravel(), minlength=4)
        return Tally(counts, exposures, bases, log_likelihoods[:count].sum(dtype=float))

    def move_gene(self, tally: Tally) -> None:
        """After every block has moved, with the sum of their tallies."""
        counts, exposures, root_bases, self.log_likelihood = tally
        length, branches = self.lengths.sum(), len(self.lengths) - 1
        fluxes = self._gene_point[:6]
        fluxes += np.log(length / np.exp(fluxes).sum())
        move_mutation(
            counts.sum(axis=0).reshape(4, 4), (self.lengths @ exposures / length).reshape(4, 4),
            root_bases, branches, self._codons,
            np.exp(fitnesses(self.points)[:, self._conditions[0]]), self._rng, np.empty(RESIDUES),
            self._gene_point,
        )  # fmt: skip
        self._set_mutation()
        rate = self._rng.gamma(branches + 1) / (HYPERPRIOR_RATE + np.exp(fluxes).sum())
        rates = rate + exposures @ self.mutation.rates.ravel()
        self.lengths[1:] = (self._rng.gamma(1 + counts.sum(axis=1)) / rates)[1:]

    def _set_mutation(self) -> None:
        fluxes, weights = np.split(np.exp(self._gene_point), [6])
        exchangeabilities = fluxes / weights[PAIRS].prod(axis=1)
        self.exchangeabilities = exchangeabilities / exchangeabilities.sum()
        self.mutation = Mutation.gtr(self.exchangeabilities, weights)
        of_codons = self.mutation.frequencies[self._code.bases].prod(axis=1)
        self._neutral = np.bincount(self._code.amino_acids, of_codons, RESIDUES)

    def arena(self) -> "Arena":
        sites = len(self.blocks[0].tokens) * WIDTH
        return Arena(len(self.lengths), self.points.shape[1], sites)


class Arena:
    """One thread's arrays, which grow when branches need more terms."""

    def __init__(self, num_nodes: int, num_conditions: int, num_sites: int) -> None:
        self._sizes, self._terms = (num_nodes, num_conditions, num_sites), 0
        shapes = [(num_conditions, RESIDUES)] * 6 + [(2, RESIDUES)]
        self.workspace = Workspace(*map(aligned_zeros, shapes))

    def fit(self, terms: int) -> tuple[Scratch, Histories]:
        if terms > self._terms:
            (nodes, conditions, sites), self._terms = self._sizes, terms * 5 // 4

            def vectors(*shape: int) -> np.ndarray:
                return aligned_zeros((*shape, WIDTH), np.float32)

            self._scratch = Scratch(
                vectors(conditions),
                vectors(conditions, MATRIX),
                vectors(STATES),
                vectors(nodes),
                np.empty(nodes, np.int64),
                vectors(MOST_TERMS),
                vectors((nodes + self._terms + 1) * STATES),
                np.zeros((nodes, WIDTH), np.int64),
            )
            self._histories = Histories(
                np.empty(sites, np.int64),
                np.empty((sites, self._terms, 2), np.int32),
                np.empty((sites, self._terms), np.float32),
            )
        return self._scratch, self._histories


def _block(alignment: Alignment, tree: Tree, sites: slice, rng: np.random.Generator) -> Block:
    letters, tokens = alignment.alphabet, alignment.tokens[:, sites]
    tokens = np.pad(tokens, ((0, 0), (0, -tokens.shape[1] % WIDTH)), constant_values=letters.gap)
    telling = letters.codon_sets[tokens] != letters.codon_sets[letters.gap]
    before = np.pad(telling.cumsum(axis=0), ((1, 0), (0, 0)))[tree.tips_before]
    has_data = before[tree.clade_ends] > before[:-1]

    def in_lanes(values: np.ndarray) -> np.ndarray:
        return values.reshape(len(values), -1, WIDTH).swapaxes(0, 1).copy()

    return Block(sites, in_lanes(tokens), in_lanes(has_data), rng)


@cache
def _moves(code: GeneticCode) -> Moves:
    residues, kinds = np.full(STATES, STOP), np.zeros(MATRIX, np.uint8)
    residues[code.triplets] = code.amino_acids
    kinds[matrix_cells(code)[0]] = 4 * code.changes.source_base + code.changes.target_base
    return Moves(residues, kinds.reshape(STATES, ROW))
