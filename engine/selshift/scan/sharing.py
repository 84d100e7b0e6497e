"""Null simulations that genes share.

Simulating and scoring null sites costs more than a gene's own analysis. So genes are sorted into
strata of like genes, a few donors in each simulate, and the stratum pools their samples.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from selshift.detectors.calibration import NullTail
from selshift.detectors.registry import DETECTORS
from selshift.runtime.errors import SelShiftError
from selshift.scan.checkpoint import NULL, Checkpoint
from selshift.scan.columns import as_floats
from selshift.scan.files import Gene
from selshift.scan.ledger import Ledger

STRATA, DONORS_EACH = 32, 4


@dataclass(frozen=True, eq=False)
class Stratum:
    genes: Sequence[Gene]

    @property
    def donors(self) -> list[Gene]:
        count = min(len(self.genes), DONORS_EACH)
        return [self.genes[(2 * i + 1) * len(self.genes) // (2 * count)] for i in range(count)]


def stratify(ledger: Ledger) -> list[Stratum]:
    """The genes that are done. Proteins and codons are never in one stratum."""
    strata = []
    for is_codon in 1, 0:
        rows = np.flatnonzero(ledger["is_codon"] == is_codon)
        rows = rows[np.argsort(ledger["information"][rows], kind="stable")]
        ordered = [ledger.genes[row] for row in rows.tolist()]
        count = min(len(ordered), STRATA)
        for index in range(count):
            start, stop = (len(ordered) * i // count for i in (index, index + 1))
            strata.append(Stratum(ordered[start:stop]))
    return strata


def null_tails(
    strata: Sequence[Stratum], method: str, checkpoint: Checkpoint
) -> dict[str, NullTail]:
    """By each gene's file. A stratum whose donors all failed borrows from the nearest."""
    tails = {}
    for index, stratum in enumerate(strata):
        saved = [gene for gene in stratum.donors if checkpoint.has(gene, NULL)]
        tables = [checkpoint.table(gene, NULL) for gene in saved]
        if tables := [table for table in tables if method in table.column_names]:
            scores, weights = (
                np.concatenate([as_floats(table[key]) for table in tables])
                for key in (method, "log_weight")
            )
            tails[index] = NullTail.of(scores, weights, DETECTORS[method].tail_decay)
    if not tails:
        raise SelShiftError(f"No gene could be simulated to calibrate {DETECTORS[method].title}.")
    nearest = [min(tails, key=lambda other: abs(other - index)) for index in range(len(strata))]
    return {
        gene.files["alignment"]: tails[index]
        for stratum, index in zip(strata, nearest, strict=True)
        for gene in stratum.genes
    }
