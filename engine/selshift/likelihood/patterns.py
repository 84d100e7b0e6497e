"""An alignment's distinct columns, read as nucleotides, amino acids or codons."""

from dataclasses import dataclass

import numpy as np

from selshift.data.alignment import Alignment
from selshift.data.genetic_code import AMINO_ACIDS
from selshift.models.recipe import Level


@dataclass(frozen=True, eq=False)
class Patterns:
    """Columns with the same commonest cell are neighbours, as they have most work in common.

    Attributes:
        cells: Indices in `sets`, as (pattern, sequence).
        sets: The states that a cell may be, as a bit mask.
        counts: How many sites show each pattern.
        of_site: Each site's pattern. A codon is three sites when read as nucleotides.
    """

    cells: np.ndarray
    sets: np.ndarray
    num_states: int
    counts: np.ndarray
    of_site: np.ndarray

    @classmethod
    def of(cls, alignment: Alignment, level: Level) -> "Patterns":
        alphabet, tokens = alignment.alphabet, alignment.tokens.T
        if level == "nucleotide":
            bases = (np.arange(4096) >> np.array([[8], [4], [0]])) & 15
            bases[:, alphabet.stops | ~bases.all(axis=0)] = 15
            cells = np.stack([row[tokens] for row in bases.astype(np.uint16)], axis=1)
            return cls._distinct(cells.reshape(-1, tokens.shape[1]), np.arange(16), 4)
        if level == "amino acid":
            masks, size = alphabet.amino_acid_sets, len(AMINO_ACIDS)
        else:
            masks, size = alphabet.codon_sets, len(alignment.code.codons)
        used = np.zeros(len(masks), bool)
        used[tokens] = True
        sets = np.unique(masks[used])
        return cls._distinct(np.searchsorted(sets, masks).astype(np.uint16)[tokens], sets, size)

    @classmethod
    def _distinct(cls, cells: np.ndarray, sets: np.ndarray, num_states: int) -> "Patterns":
        cells = np.ascontiguousarray(cells)
        whole = cells.view(f"V{cells[0].nbytes}")[:, 0]
        _, first, of_site, counts = np.unique(
            whole, return_index=True, return_inverse=True, return_counts=True
        )
        certain = np.bitwise_count(sets) == 1
        commonest = [(np.bincount(cells[i], minlength=len(sets)) * certain).argmax() for i in first]
        order = np.argsort(commonest, kind="stable")
        sets = sets.astype(np.min_scalar_type((1 << num_states) - 1))
        return cls(cells[first[order]], sets, num_states, counts[order], np.argsort(order)[of_site])
