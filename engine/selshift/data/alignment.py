"""A protein or codon alignment."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from selshift.data.alphabet import Alphabet, Kind, alphabet
from selshift.data.arrays import frozen
from selshift.data.genetic_code import AMINO_ACIDS, GeneticCode

Indices = int | slice | Sequence[int] | np.ndarray
_ALL = slice(None)


@dataclass(frozen=True, eq=False)
class Alignment:
    """Named rows of tokens, which `alphabet` explains. Column i is the user's site i + 1.

    Attributes:
        stored: The cells, which alignments that differ only in their rows share.
        order: Each sequence's row in `stored`, unless they are all there and in order.
    """

    names: tuple[str, ...]
    stored: np.ndarray
    alphabet: Alphabet
    order: np.ndarray | None = None

    def __post_init__(self) -> None:
        dtype = np.uint16 if self.is_codon else np.uint8
        object.__setattr__(self, "stored", frozen(self.stored, dtype))
        rows = self.stored if self.order is None else self.order
        if self.stored.ndim != 2 or len(rows) != len(self.names):
            raise ValueError("An alignment needs one row of tokens for each name.")

    @classmethod
    def from_strings(cls, sequences: Mapping[str, str], kind: Kind, code: int = 1) -> "Alignment":
        """From clean, upper-case text. Users' files go through `selshift.formats`."""
        characters = np.array([np.frombuffer(s.encode(), np.uint8) for s in sequences.values()])
        letters = alphabet(kind, code)
        return cls(tuple(sequences), letters.encode(characters), letters)

    @classmethod
    def from_codons(cls, names: Sequence[str], states: np.ndarray, code: int = 1) -> "Alignment":
        """From indices of sense codons."""
        letters = alphabet("codon", code)
        tokens = (1 << letters.code.bases) @ np.array([256, 16, 1])
        return cls(tuple(names), tokens.astype(np.uint16)[states], letters)

    @property
    def num_sequences(self) -> int:
        return len(self.names)

    @property
    def num_sites(self) -> int:
        return self.stored.shape[1]

    @property
    def is_codon(self) -> bool:
        return self.alphabet.kind == "codon"

    @property
    def code(self) -> GeneticCode:
        return self.alphabet.code

    @cached_property
    def tokens(self) -> np.ndarray:
        """Every cell, as (row, site). After `with_rows` this is a copy, which `cells` avoids."""
        return frozen(self.cells())

    def cells(self, rows: Indices = _ALL, sites: int | slice = _ALL) -> np.ndarray:
        """The same as `tokens[rows, sites]`."""
        return self.stored[rows if self.order is None else self.order[rows], sites]

    def sequence(self, row: int) -> str:
        return self.alphabet.spellings.take(self.cells(row), axis=0).tobytes().decode()

    def with_tokens(self, tokens: np.ndarray) -> "Alignment":
        return Alignment(self.names, tokens, self.alphabet)

    def with_rows(self, rows: Sequence[int] | np.ndarray) -> "Alignment":
        """No cell is copied, so that editing a large tree is quick and its undo is small."""
        rows = np.array(rows, np.intp)
        names = tuple([self.names[row] for row in rows.tolist()])
        return replace(self, names=names, order=rows if self.order is None else self.order[rows])

    def with_sites(self, sites: Sequence[int] | np.ndarray | slice) -> "Alignment":
        cells = self.stored[:, sites]
        return self.with_tokens(cells if self.order is None else cells[self.order])

    def translated(self) -> "Alignment":
        protein = alphabet("protein", self.code.number)
        return Alignment(self.names, self.alphabet.letters[self.tokens], protein)

    def residue_counts(self, groups: np.ndarray, num_groups: int) -> np.ndarray:
        """How often each amino acid is certain, as (site, group, amino acid); rows have groups."""
        size = len(AMINO_ACIDS) + 1
        bins = self.alphabet.residues.astype(np.intp) % size
        counts = np.empty((self.num_sites, num_groups, size), np.int64)
        step = max(1, 2**15 // self.num_sequences)  # The indices then stay in the cache.
        for start in range(0, self.num_sites, step):
            block = counts[start : start + step]
            cells = bins.take(self.cells(sites=slice(start, start + step)))
            cells += size * (groups[:, None] + num_groups * np.arange(len(block)))
            block[:] = np.bincount(cells.ravel(), minlength=block.size).reshape(block.shape)
        return counts[:, :, :-1]
