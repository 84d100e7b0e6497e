"""Evolve a gene in whose foreground CpG mutates fast, within codons and across them."""

import numpy as np

from selshift.data.arrays import frozen
from selshift.data.genetic_code import NUCLEOTIDES
from selshift.data.painting import BACKGROUND
from selshift.data.tree import Tree
from selshift.models.mutation_selection import cpg_factors
from selshift.runtime.job import Job
from selshift.simulation.gillespie import Evolution, History
from selshift.simulation.truth import Truth


def evolve_with_cpg(
    tree: Tree,
    conditions: np.ndarray,
    truth: Truth,
    rng: np.random.Generator,
    job: Job,
    history: bool = False,
) -> Evolution:
    """As `evolve`, but a history's times are (site, condition, context, codon)."""
    from selshift.simulation.cpg_kernels import evolve_branch

    code, (process, regimes) = truth.code, truth.regimes()
    num_sites, num_conditions = regimes.shape
    c, g = map(NUCLEOTIDES.index, "CG")
    signals = (code.bases[:, 2] == c) + 2 * (code.bases[:, 0] == g)
    factors = [cpg_factors(code, strength) for strength in (1, truth.scenario.cpg)]
    leaving = [np.stack([process.leaving(row) for row in rows], axis=2) for rows in factors]

    states = np.empty((tree.num_nodes, num_sites), np.uint8)
    states[0] = roots = process.draw_roots(regimes[:, conditions[0]], rng)
    kept = num_sites if history else 0
    counts = np.zeros((num_conditions, kept, len(process.sources)), np.int32)
    times = np.zeros((num_conditions, kept, len(factors[0]), process.num_states))
    firsts, by_condition, sums = process.firsts, frozen(regimes.T), np.empty(2 * num_sites)
    for node in range(1, tree.num_nodes):
        condition = conditions[node]
        foreground = int(condition > BACKGROUND)
        states[node] = states[tree.parents[node]]
        evolve_branch(
            states[node],
            tree.lengths[node],
            signals,
            firsts,
            process.targets,
            process.rates,
            factors[foreground],
            leaving[foreground],
            by_condition[condition],
            truth.site_rates,
            rng,
            sums,
            counts[condition],
            times[condition],
        )
        job.report(node / (tree.num_nodes - 1))
    return Evolution(
        states[tree.tips], History(counts.swapaxes(0, 1), times.swapaxes(0, 1), roots[:kept])
    )
