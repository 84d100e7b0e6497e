"""What each cell of an alignment stands for.

A cell is a small integer, its token. A protein token is the letter's ASCII code. A codon token
packs three bases of four bits each, with one bit for each nucleotide that the base may be, and
none for a gap. Tables indexed by token give its set of amino acids or codons as a bit mask, so
ambiguity needs no special case. Gaps, stops and partial codons stand for every state.
"""

from dataclasses import dataclass
from functools import cache, cached_property
from typing import Literal

import numpy as np

from selshift.data.arrays import frozen
from selshift.data.genetic_code import AMINO_ACIDS, GeneticCode, genetic_code

Kind = Literal["protein", "codon"]

BASE_LETTERS = "-ACMGRSVTWYHKDBN"  # A letter's position is its bits: A 1, C 2, G 4, T 8.
BASE_BITS = bytes(max(0, BASE_LETTERS.find(chr(byte))) for byte in range(256))
AMBIGUOUS_RESIDUES = {"B": "DN", "Z": "EQ", "J": "IL"}
PROTEIN_LETTERS = AMINO_ACIDS + "BZJXUO*-"


@dataclass(frozen=True)
class Alphabet:
    """Get one from `alphabet`, which shares the tables."""

    kind: Kind
    code: GeneticCode

    @property
    def width(self) -> int:
        """Characters in a cell."""
        return 3 if self.kind == "codon" else 1

    @property
    def gap(self) -> int:
        return 0 if self.kind == "codon" else ord("-")

    @cached_property
    def spellings(self) -> np.ndarray:
        """For each token, its `width` ASCII characters."""
        if self.kind == "protein":
            return frozen(np.arange(128)[:, None], np.uint8)
        return frozen(np.frombuffer(BASE_LETTERS.encode(), np.uint8)[_token_bases()])

    @cached_property
    def codon_sets(self) -> np.ndarray:
        """For each token, bit i is set if it may be sense codon i."""
        return frozen(_bit_masks(self._possible_codons), np.uint64)

    @cached_property
    def amino_acid_sets(self) -> np.ndarray:
        """For each token, bit i is set if it may be amino acid i."""
        encodes = self.code.amino_acids[:, None] == np.arange(len(AMINO_ACIDS))
        return frozen(_bit_masks(self._possible_codons @ encodes), np.uint32)

    @cached_property
    def residues(self) -> np.ndarray:
        """For each token, the index of its one amino acid, or −1 if it is uncertain."""
        return _only_members(self.amino_acid_sets)

    @cached_property
    def codons(self) -> np.ndarray:
        """For each token, the index of its one sense codon, or −1 if it is uncertain."""
        return _only_members(self.codon_sets)

    @cached_property
    def stops(self) -> np.ndarray:
        """For each token, whether it can only be a stop."""
        if self.kind == "protein":
            return frozen(np.arange(128) == ord("*"))
        complete = _token_bases().all(axis=1)
        return frozen(complete & ~self._matching_codons.any(axis=1))

    @cached_property
    def letters(self) -> np.ndarray:
        """For each token, the ASCII letter to show: an amino acid, `-`, `*` or `X`."""
        if self.kind == "protein":
            return self.spellings[:, 0]
        letters = np.frombuffer(f"{AMINO_ACIDS}X".encode(), np.uint8)[self.residues]
        letters[self.stops] = ord("*")
        letters[self.gap] = ord("-")
        return frozen(letters)

    @cached_property
    def _matching_codons(self) -> np.ndarray:
        if self.kind == "codon":
            bases = _token_bases()
            first, second, third = (bases[:, [i]] >> self.code.bases[:, i] for i in range(3))
            return (first & second & third & 1).astype(bool)
        matches = np.zeros((128, len(AMINO_ACIDS)), bool)
        for letter, members in ({a: a for a in AMINO_ACIDS} | AMBIGUOUS_RESIDUES).items():
            matches[ord(letter), [AMINO_ACIDS.index(member) for member in members]] = True
        return matches[:, self.code.amino_acids]

    @cached_property
    def _possible_codons(self) -> np.ndarray:
        return self._matching_codons | ~self._matching_codons.any(axis=1, keepdims=True)

    def encode(self, characters: np.ndarray) -> np.ndarray:
        """Tokens from rows of ASCII in `PROTEIN_LETTERS` or `BASE_LETTERS`."""
        if self.kind == "protein":
            return characters
        bits = np.frombuffer(characters.tobytes().translate(BASE_BITS), np.uint8)
        tokens = bits[0::3].astype(np.uint16)
        for position in 1, 2:
            tokens <<= 4
            tokens |= bits[position::3]
        return tokens.reshape(len(characters), characters.shape[1] // 3)


@cache
def alphabet(kind: Kind, code: int = 1) -> Alphabet:
    return Alphabet(kind, genetic_code(code))


def _token_bases() -> np.ndarray:
    return (np.arange(4096)[:, None] >> np.array([8, 4, 0])) & 15


def _bit_masks(members: np.ndarray) -> np.ndarray:
    return members @ (np.uint64(1) << np.arange(members.shape[1], dtype=np.uint64))


def _only_members(sets: np.ndarray) -> np.ndarray:
    single = np.bitwise_count(sets) == 1
    return frozen(np.where(single, np.bitwise_count(sets - 1).astype(np.int8), -1), np.int8)
