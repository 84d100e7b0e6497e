"""Expected histories of substitution, from the tips."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from selshift.data.genetic_code import AMINO_ACIDS, GeneticCode
from selshift.detectors.profile_bayes.design import Design, blocks
from selshift.detectors.profile_bayes.neutral import Neutral
from selshift.detectors.profile_bayes.prior import LOOSE_SCALE, Prior
from selshift.likelihood.evidence import Tallies, residue_pairs
from selshift.likelihood.lane_functions import WIDTH
from selshift.likelihood.mapping import ExpectedHistory, map_substitutions
from selshift.models.mutation_selection import leaving_rates
from selshift.runtime.job import Job

_UNSEEN_FITNESS = -4.0
# A site is mapped again if the tips leave one of its counts this far from a whole number. So is
# one with several changes: the second mapping sharpens the evidence, and hits must all share that.
_DOUBT, _SEVERAL = 0.15, 2.5
_TRACE = 1e-3  # Anything rarer is dropped, which leaves most histories sparse.


class Histories(NamedTuple):
    """All that the likelihood of a site's fitnesses depends on.

    Attributes:
        counts: Non-synonymous changes, as (site, condition, residue pair).
        times: Branch length spent in each codon, as (site, condition, codon).
        roots: The probability of each residue at the root, as (site, residue).
    """

    counts: np.ndarray
    times: np.ndarray
    roots: np.ndarray

    @classmethod
    def of_codons(
        cls, code: GeneticCode, counts: np.ndarray, times: np.ndarray, roots: np.ndarray
    ) -> "Histories":
        """From counts of each change of codon, and the probability of each codon at the root."""
        flat = counts.reshape(-1, counts.shape[2]).astype(np.float32, copy=False)
        by_pair = (flat @ residue_pairs(code).members).reshape(*counts.shape[:2], -1)
        residues = np.eye(len(AMINO_ACIDS), dtype=np.float32)[code.amino_acids]
        return cls(by_pair, times.astype(np.float32), roots.astype(np.float32) @ residues)

    @classmethod
    def joined(cls, parts: Sequence["Histories"]) -> "Histories":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    @property
    def num_sites(self) -> int:
        return len(self.roots)

    def at(self, sites: slice | np.ndarray) -> "Histories":
        return Histories(*(part[sites] for part in self))

    def tallies(self, design: Design, neutral: Neutral) -> Tallies:
        """The conditions may come several times over, as they do for learned profiles."""
        repeats = self.times.shape[1] // design.num_conditions
        expected = self.times.swapaxes(0, 1) @ np.tile(neutral.pair_rates, (repeats, 1, 1))
        return Tallies(
            design.code,
            self.counts,
            expected.swapaxes(0, 1),
            self.roots,
            neutral.log_residue_frequencies(design.root_condition),
            design.root_condition,
            np.tile(neutral.gbgc, repeats),
        )


def map_sites(
    design: Design, neutral: Neutral, tokens: np.ndarray, job: Job, *, once: bool = False
) -> tuple[Histories, np.ndarray]:
    """Each site's history, and the count of every change over them all, as (condition, change).

    Unless `once`, a doubtful history is mapped again, at the fitnesses that it suggests.
    """
    size = np.clip(2**17 // design.tree.num_nodes, WIDTH, 512 // design.num_conditions)
    parts = job.map(
        lambda sites: _map_block(design, neutral, tokens[:, sites], once),
        blocks(tokens.shape[1], size // WIDTH * WIDTH),
    )
    histories, counts = zip(*parts, strict=True)
    return Histories.joined(histories), np.sum(counts, axis=0)


def rough_posterior(
    design: Design, neutral: Neutral, histories: Histories
) -> tuple[np.ndarray, np.ndarray]:
    """Under a loose prior, the likeliest fitnesses as (site, condition, residue), and log rates."""
    tallies, prior = histories.tallies(design, neutral), Prior.guess()
    fitness = np.empty((histories.num_sites, design.num_conditions, len(AMINO_ACIDS)))
    log_rates = np.zeros(histories.num_sites)
    for contrast in design.contrasts:
        modes = tallies.posterior(contrast, prior.nudged(LOOSE_SCALE, LOOSE_SCALE)).modes
        sides = modes[:, :-1].reshape(len(modes), 2, -1)
        fitness[:, contrast.argmax()] = sides[:, 1]
        log_rates += modes[:, -1] / len(design.contrasts)
    if design.num_conditions == 2:
        fitness[:, 0] = sides[:, 0]
    return fitness, log_rates


def _map_block(
    design: Design, neutral: Neutral, tokens: np.ndarray, once: bool
) -> tuple[Histories, np.ndarray]:
    def mapped(
        sites: slice | np.ndarray, fitness: np.ndarray, log_rates: np.ndarray | None = None
    ) -> ExpectedHistory:
        rates, at_root = neutral.selected(fitness), design.root_condition
        if log_rates is not None:
            rates *= np.where(design.code.changes.synonymous, 1, np.exp(log_rates)[:, None, None])
        roots = neutral.equilibrium(fitness[:, at_root % fitness.shape[1]], at_root)
        return map_substitutions(
            design.tree, design.conditions, design.alphabet, tokens[:, sites], rates, roots
        )

    seen = np.zeros((tokens.shape[1], len(AMINO_ACIDS) + 1), bool)
    seen[np.arange(len(seen)), design.alphabet.residues[tokens]] = True
    fitness = np.where(seen[:, None, :-1], 0, _UNSEEN_FITNESS)
    expected = mapped(slice(None), fitness)
    histories = Histories.of_codons(design.code, *expected[:3])

    doubts = abs(histories.counts - histories.counts.round()).max(axis=(1, 2))
    doubtful = np.flatnonzero((doubts > _DOUBT) | (histories.counts.sum(axis=(1, 2)) > _SEVERAL))
    if len(doubtful) and not once:
        again = mapped(doubtful, *rough_posterior(design, neutral, histories.at(doubtful)))
        expected.counts[doubtful] = again.counts
        for whole, part in zip(
            histories, Histories.of_codons(design.code, *again[:3]), strict=True
        ):
            whole[doubtful] = part
    histories.counts[histories.counts < _TRACE] = 0
    histories.roots[histories.roots < _TRACE] = 0
    histories.times[histories.times * leaving_rates(design.code, neutral.rates) < _TRACE] = 0
    return histories, expected.counts.sum(axis=0, dtype=float)
