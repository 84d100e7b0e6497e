"""A simulated genome on the tree of 116 mammals, for the scan's benchmark."""

from pathlib import Path

import numpy as np

from benchmarks.timing import SHARED_DATA
from selshift import Job, load_tree, simulate
from selshift.formats.writers import fasta_text

TREE = SHARED_DATA / "echolocation" / "tree.nhx"


def write_genome(folder, genes, shifted_share=0.001, codons=500, seed=1):
    """Genes differ in rate and lack up to 30% of species. Returns the (gene, site) that shifted.

    `codons` may be several lengths, which the genes take in turn.
    """
    species, truth = load_tree(TREE), set()
    Path(folder).mkdir(parents=True, exist_ok=True)
    for number in range(genes):
        rng, name = np.random.default_rng([seed, number]), f"gene{number:05}"
        length = int(np.atleast_1d(codons)[number % np.size(codons)])
        shifted, scale = rng.binomial(length, shifted_share), rng.lognormal(0, 0.4)
        job = Job(1, int(rng.integers(2**31)))
        gene = simulate(
            species.tree, species.painting, length - shifted, shifted, scale=scale, job=job
        ).dataset
        present = rng.random(species.tree.num_tips) > rng.uniform(0, 0.3)
        text = fasta_text(gene.alignment.with_rows(np.flatnonzero(present)))
        Path(folder, f"{name}.fasta").write_text(text)
        truth |= {(name, site) for site in gene.true_shifts}
    return truth
