"""Starting trees."""

import numpy as np

from selshift.data.alignment import Alignment
from selshift.data.notice import Notice, counted, listed
from selshift.likelihood.patterns import Patterns
from selshift.models.empirical_codon import fits_code
from selshift.models.named import named_model
from selshift.models.tables import RateTable
from selshift.phylogeny.distances import SATURATED, bionj, ml_distances
from selshift.phylogeny.gene_model import GeneModel
from selshift.phylogeny.parsimony import Parsimony
from selshift.phylogeny.topology import Topology
from selshift.runtime.errors import SelShiftError
from selshift.runtime.job import Job

_STREAM = 9101


def parsimony_of(gene: GeneModel) -> Parsimony:
    """Codons are counted by their bases, since a change of two is far rarer than one of one."""
    if gene.model.level == "codon":
        return Parsimony(Patterns.of(gene.alignment, "nucleotide"))
    return Parsimony(gene.patterns)


def starting_tree(gene: GeneModel, start: str, job: Job) -> tuple[Topology, list[Notice]]:
    """For one of `STARTS`. Plain `bionj` takes distances at the model's own level."""
    alignment = gene.alignment
    if start == "parsimony":
        return parsimony_of(gene).tree(job.random(_STREAM), job), []
    model = named_model(*_distance_model(gene, start))
    patterns = gene.patterns
    if model.level != gene.model.level:
        patterns = Patterns.of(alignment, model.level)
    mixture = model.build(model.start)
    distances = ml_distances(patterns, mixture.matrices[0], mixture.roots[0], job.part(0, 0.7))
    faults = {
        "too different for their distance to be measured": distances >= SATURATED,
        "without a site in common": np.isnan(distances),
    }
    notices = []
    for fault, applies in faults.items():
        if len(pairs := np.argwhere(np.triu(applies))):
            others = f", as are {counted(len(pairs) - 1, 'other pair')}" if len(pairs) > 1 else ""
            names = listed(alignment.names[row] for row in pairs[0])
            notices.append(Notice("method", f"{names} are {fault}{others}.", warning=True))
    return bionj(distances, job.part(0.7, 1)), notices


def _distance_model(gene: GeneModel, start: str) -> tuple[str, Alignment, RateTable | None]:
    alignment, name = gene.alignment, start.removeprefix("bionj").lstrip("-").upper()
    if name and not alignment.is_codon:
        raise SelShiftError(f"The start {start} needs coding sequences. Use bionj or parsimony.")
    usual = {"nucleotide": "HKY", "amino acid": "LG"}.get(gene.model.level)
    name = name or usual or ("KOSI07" if fits_code(alignment.code) else "N61")
    if name != "N61":
        return name, alignment, None
    size = len(alignment.code.codons)
    return "USER", alignment, RateTable(1 - np.eye(size), np.ones(size))
