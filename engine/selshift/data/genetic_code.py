"""Nucleotides, amino acids and the NCBI genetic codes. Every array follows the orders here."""

from dataclasses import dataclass
from functools import cache, cached_property
from itertools import product

import numpy as np

from selshift.data.arrays import frozen
from selshift.runtime.errors import SelShiftError

NUCLEOTIDES = "ACGT"
AMINO_ACIDS = "ACDEFGHIKLMNPQRSTVWY"
TRIPLETS = tuple("".join(bases) for bases in product(NUCLEOTIDES, repeat=3))


@dataclass(frozen=True)
class GeneticCode:
    """Get one from `genetic_code`. `translation` has a letter, or `*`, for each of `TRIPLETS`."""

    number: int
    name: str
    translation: str

    @cached_property
    def triplets(self) -> np.ndarray:
        """For each sense codon, its index in `TRIPLETS`. Sense codons are a model's states."""
        return frozen([i for i, letter in enumerate(self.translation) if letter != "*"], np.int64)

    @cached_property
    def codons(self) -> tuple[str, ...]:
        return tuple(TRIPLETS[i] for i in self.triplets)

    @cached_property
    def amino_acids(self) -> np.ndarray:
        """For each sense codon, its index in `AMINO_ACIDS`."""
        return frozen([AMINO_ACIDS.index(self.translation[i]) for i in self.triplets], np.int64)

    @cached_property
    def bases(self) -> np.ndarray:
        """For each sense codon, its three indices in `NUCLEOTIDES`."""
        return frozen(self.triplets[:, None] >> np.array([4, 2, 0]) & 3)

    @cached_property
    def changes(self) -> "CodonChanges":
        differs = self.bases[:, None] != self.bases[None, :]
        source, target = np.nonzero(differs.sum(axis=2) == 1)
        position = differs[source, target].argmax(axis=1)
        return CodonChanges(
            source=frozen(source),
            target=frozen(target),
            position=frozen(position),
            source_base=frozen(self.bases[source, position]),
            target_base=frozen(self.bases[target, position]),
            synonymous=frozen(self.amino_acids[source] == self.amino_acids[target]),
        )


@dataclass(frozen=True, eq=False)
class CodonChanges:
    """Every change of one base between sense codons, ordered by source and then target."""

    source: np.ndarray
    target: np.ndarray
    position: np.ndarray
    source_base: np.ndarray
    target_base: np.ndarray
    synonymous: np.ndarray


@cache
def genetic_codes() -> dict[int, GeneticCode]:
    """Every NCBI code by its number. A codon that can be sense or stop is taken as sense."""
    from Bio.Data.CodonTable import unambiguous_dna_by_id

    return {
        number: GeneticCode(
            number, table.names[0], "".join(table.forward_table.get(t, "*") for t in TRIPLETS)
        )
        for number, table in sorted(unambiguous_dna_by_id.items())
    }


def genetic_code(number: int = 1) -> GeneticCode:
    codes = genetic_codes()
    if number not in codes:
        known = ", ".join(map(str, codes))
        raise SelShiftError(f"There is no NCBI genetic code {number}. The codes are {known}.")
    return codes[number]
