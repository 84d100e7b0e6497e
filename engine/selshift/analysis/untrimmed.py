"""Find each site's column in the alignment as it was before trimming.

Comparing the two alignments works after any trimming program, and needs none of their logs.
"""

from collections.abc import Iterator

import numpy as np

from selshift.analysis.inputs.names import NameRule
from selshift.data.alignment import Alignment
from selshift.data.dataset import Dataset
from selshift.formats.alignments import read_sequences
from selshift.formats.files import about, read_file
from selshift.formats.residues import encoded, standardise
from selshift.runtime.errors import SelShiftError
from selshift.runtime.files import PathLike


def untrimmed_sites(dataset: Dataset, path: PathLike) -> np.ndarray:
    """Each site's column in this file, from 1; or 0 where several columns fit it."""
    file = read_file(path)
    with about(file.name):
        trimmed, whole = _same_rows(dataset.alignment, file.text)
        by_codon = trimmed.is_codon and whole.is_codon
        kept, every = (_columns(alignment, by_codon) for alignment in (trimmed, whole))
        earliest = np.array([*_earliest(kept, every)], np.int64)
        if len(earliest) < len(kept):
            raise SelShiftError(
                f"No column is left that matches site {len(earliest) + 1:,}. Give the alignment "
                "from which the analysed one was made by removing columns."
            )
    latest = len(every) - 1 - np.array([*_earliest(kept[::-1], every[::-1])])[::-1]
    return np.where(earliest == latest, earliest + 1, 0)


def _same_rows(trimmed: Alignment, text: str) -> tuple[Alignment, Alignment]:
    sequences = read_sequences(text)
    nucleotide, residues = standardise(sequences), dict(sequences.rows)
    if nucleotide and len(sequences.rows[0][1]) % 3:
        raise SelShiftError("Its length is not a multiple of three, so it is not whole codons.")
    rule = NameRule(drop_unmatched=True)
    matched = rule.match("untrimmed", sequences.names, trimmed.names).matched
    trimmed = trimmed.with_rows([row for row, name in enumerate(trimmed.names) if name in matched])
    rows = [(name, residues[matched[name]]) for name in trimmed.names]
    return trimmed, encoded(rows, nucleotide, trimmed.code.number)


def _columns(alignment: Alignment, by_codon: bool) -> np.ndarray:
    states = alignment.alphabet.codons if by_codon else alignment.alphabet.residues
    return np.ascontiguousarray(states[alignment.tokens].T)


def _earliest(kept: np.ndarray, every: np.ndarray) -> Iterator[int]:
    """The first column that each kept one can be. A gap fits anything: some programs mask cells."""
    candidates = enumerate(every)
    for column in kept:
        masked = column < 0
        for place, candidate in candidates:
            if ((candidate == column) | masked).all():
                yield place
                break
