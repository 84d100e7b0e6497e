"""Information criteria on one scale for nucleotide, amino-acid and codon models."""

import math
from typing import NamedTuple

import numpy as np

from selshift.data.genetic_code import AMINO_ACIDS
from selshift.models.frequencies import counted_frequencies
from selshift.models.reversible import set_members
from selshift.phylogeny.gene_model import FittedTree, GeneModel


class Criteria(NamedTuple):
    """`lnl` is on the alignment's own scale. AICc is NaN unless sites outnumber parameters."""

    lnl: float
    num_parameters: int
    aicc: float
    bic: float


def criteria(gene: GeneModel, fitted: FittedTree) -> Criteria:
    """For coding sequences, as Seo and Kishino (2008, 2009) compare them.

    A nucleotide model is a model of the 64 triplets already. An amino-acid model is a codon model
    in which synonymous change is instant, so each sequence draws its codons by their frequencies.
    """
    alignment, tree = gene.alignment, fitted.tree
    lnl = fitted.lnl
    count = gene.model.num_free + tree.num_nodes - 1 - int(tree.num_children[0] == 2)
    if alignment.is_codon and gene.model.level == "amino acid":
        letters, of_codons = alignment.alphabet, counted_frequencies(alignment, "codon")
        of_residues = np.bincount(alignment.code.amino_acids, of_codons, len(AMINO_ACIDS))
        codons = set_members(letters.codon_sets, len(of_codons)) @ of_codons
        residues = set_members(letters.amino_acid_sets, len(AMINO_ACIDS)) @ of_residues
        cells = np.bincount(alignment.tokens.ravel(), minlength=len(codons))
        lnl += float(cells @ np.log(codons / residues))
        count += len(of_codons) - len(AMINO_ACIDS)
    spare = alignment.num_sites - count - 1
    aicc = 2 * (count - lnl + count * (count + 1) / spare) if spare > 0 else math.nan
    return Criteria(lnl, count, aicc, count * math.log(alignment.num_sites) - 2 * lnl)
