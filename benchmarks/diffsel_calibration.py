"""Simulation-based calibration of Diffsel's sampler (Talts et al. 2018).

Parameters are drawn from the prior, and a gene from them by the simulator. If the sampler is
right, each true value ranks evenly among the draws of its posterior.
"""

import argparse

import numpy as np
from scipy.stats import chisquare

from selshift.data.alignment import Alignment
from selshift.data.genetic_code import genetic_code
from selshift.data.tree import Tree
from selshift.detectors.diffsel.chain import Chain, fitnesses, preferences
from selshift.models.mutation_selection import Mutation
from selshift.runtime.job import Job
from selshift.simulation.gillespie import evolve_fitness

PARENTS = np.array([-1, 0, 1, 1, 0, 4, 4, 4])
CONDITIONS = np.array([0, 0, 1, 0, 0, 1, 2, 0])
LABELS = ("", "", "a", "b", "", "c", "d", "e")
NUM_SITES, WARM_UP, DRAWS, SPACING, BINS = 8, 40, 19, 4, 5


def quantities(points, lengths, exchangeabilities, frequencies, tips):
    """Some depend on the data, without which a sampler of the prior would pass."""
    sites, residues = np.arange(NUM_SITES), genetic_code().amino_acids[tips]
    profiles = preferences(fitnesses(points))
    return {
        "tree length": [lengths.sum()],
        "a tip's branch": [lengths[2]],
        "an inner branch": [lengths[4]],
        "exchangeability A–G": [exchangeabilities[1]],
        "frequency of C": [frequencies[1]],
        "baseline of a background tip's residue": profiles[sites, 0, residues[1]],
        "effect on a foreground tip's residue": points[sites, 1, residues[0]],
        "effect in a second foreground": points[sites, 2, residues[3]][2:],
        "size of the effects": (points[:, 1:] ** 2).sum(axis=(1, 2)),
    }


def ranks_of_truth(seed):
    rng = np.random.default_rng(seed)
    lengths = np.r_[0, rng.exponential(1 / rng.exponential(10), len(PARENTS) - 1)]
    exchangeabilities, frequencies = rng.dirichlet(np.ones(6)), rng.dirichlet(np.ones(4))
    points = rng.standard_normal((NUM_SITES, 3, 20))
    points[:, 0] = np.log(rng.dirichlet(np.ones(20), NUM_SITES))
    tree, mutation = Tree(PARENTS, lengths, LABELS), Mutation.gtr(exchangeabilities, frequencies)
    tips = evolve_fitness(tree, CONDITIONS, genetic_code(), mutation, fitnesses(points), rng).tips
    # The prior often saturates a tree, where chains this short do not mix. Choosing genes by
    # sites without gaps, which are data, keeps the ranks even.
    bases = genetic_code().bases[tips[:, 2:]]
    if (bases != bases[:1]).any(axis=0).mean() > 0.7:
        return None
    whole = Alignment.from_codons(tree.tip_names, tips)
    tokens = whole.tokens.copy()
    tokens[3:, 0] = tokens[2:, 1] = whole.alphabet.gap  # At two tips, and over a whole clade.
    alignment = whole.with_tokens(tokens)

    truth = quantities(points, lengths, exchangeabilities, frequencies, tips)
    chain, ranks = Chain(alignment, tree, CONDITIONS, Job(1, seed), 0), dict.fromkeys(truth, 0)
    arena = chain.arena()
    for sweep in range(-WARM_UP, DRAWS * SPACING):
        chain.move_gene(chain.move_sites(chain.blocks[0], arena, 0.2 * (sweep < 0)))
        if sweep >= 0 and sweep % SPACING == 0:
            state = chain.points, chain.lengths, chain.exchangeabilities
            for name, values in quantities(*state, chain.mutation.frequencies, tips).items():
                ranks[name] = ranks[name] + np.less(values, truth[name])
    return ranks


def calibrate(num_genes):
    """For each quantity, the histogram of its ranks and the p-value of its being even."""
    genes, seed = [], 0
    while len(genes) < num_genes:
        genes += filter(None, [ranks_of_truth(seed := seed + 1)])
    ranks = {name: np.concatenate([gene[name] for gene in genes]) for name in genes[0]}
    counts = {n: np.bincount(r * BINS // (DRAWS + 1), minlength=BINS) for n, r in ranks.items()}
    return {name: (count, chisquare(count).pvalue) for name, count in counts.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--genes", type=int, default=300)
    for name, (counts, p) in calibrate(parser.parse_args().genes).items():
        print(f"{name:40} {' '.join(f'{count:4}' for count in counts)}   p = {p:.3f}")


if __name__ == "__main__":
    main()
