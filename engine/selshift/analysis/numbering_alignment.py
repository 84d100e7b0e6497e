"""Lay other numberings on the sites, such as that of a protein whose structure is known."""

import os
import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from selshift.analysis.analysis import Analysis
from selshift.analysis.inputs.names import closest_name, name_key
from selshift.analysis.numbering import Reference, position_offset, reference_from_row
from selshift.analysis.untrimmed import untrimmed_sites
from selshift.data.alignment import Alignment
from selshift.data.dataset import Dataset
from selshift.data.genetic_code import AMINO_ACIDS
from selshift.formats.alignments import read_sequences, sequence_format
from selshift.formats.files import about, read_file
from selshift.runtime.errors import SelShiftError
from selshift.runtime.files import PathLike

MAX_CELLS = 2 * 10**9
_LEAST_IDENTITY = 0.25
_LEAST_SCORE = 25


def number_sites(
    analysis: Analysis,
    reference: PathLike | None = None,
    *,
    first_residue: int | None = None,
    untrimmed: PathLike | None = None,
) -> Analysis:
    """The analysis with further numbers for its sites, which every export then shows.

    Args:
        reference: The name of one of the sequences, or a file with one protein or gene.
        first_residue: The number of the reference's first residue, if not 1.
        untrimmed: The alignment's file as it was before columns were removed.
    """
    if reference is not None:
        first = 1 if first_residue is None else first_residue
        analysis = replace(analysis, reference=find_reference(analysis.dataset, reference, first))
    elif first_residue is not None:
        raise SelShiftError("A first residue needs the sequence that it numbers (--reference).")
    if untrimmed is not None:
        analysis = replace(analysis, untrimmed=untrimmed_sites(analysis.dataset, untrimmed))
    return analysis


def find_reference(dataset: Dataset, name_or_file: PathLike, first: int = 1) -> Reference:
    """Number sites by a sequence of the alignment, or by the one sequence in a file.

    Args:
        first: The number of the sequence's first residue.
    """
    alignment, wanted = dataset.alignment, os.fspath(name_or_file)
    names = [name for name in alignment.names if name == wanted]
    names = names or [name for name in alignment.names if name_key(name) == name_key(wanted)]
    if len(names) == 1:
        return reference_from_row(alignment, names[0], first)
    if not os.path.exists(wanted):  # noqa: PTH110 (Path.exists fails on a very long name)
        raise SelShiftError(
            f"The reference '{wanted}' is neither a file nor one of the analysed sequences, of "
            f"which the closest is '{closest_name(wanted, alignment.names)}'. A sequence that is "
            "not in the tree can be given in a FASTA file of its own."
        )
    file = read_file(wanted)
    with about(file.name):
        name, sequence = _only_sequence(file.text)
    return reference_from_sequence(alignment, name or Path(file.name).stem, sequence, first)


def _only_sequence(text: str) -> tuple[str, str]:
    """The name, which bare residues lack, and the residues."""
    if not sequence_format(text):
        return "", text
    rows = read_sequences(text).rows
    if len(rows) != 1:
        raise SelShiftError(f"A reference is one sequence, but there are {len(rows):,}.")
    return rows[0][0], rows[0][1].decode()


def reference_from_sequence(
    alignment: Alignment, name: str, sequence: str, first: int = 1
) -> Reference:
    """Align a protein or coding sequence to the alignment's consensus, and number by it.

    Either may be a fragment of the other. `sequence` may have a FASTA header, gaps and digits.
    """
    header, sequence = _only_sequence(sequence)
    name = name or header or "the reference"
    offset, protein = position_offset(first), _protein(sequence, alignment.code.number)
    if len(protein) * alignment.num_sites > MAX_CELLS:
        raise SelShiftError(f"{name} is too long to align: it has {len(protein):,} residues.")
    counts = alignment.residue_counts(np.zeros(alignment.num_sequences, np.intp), 1)[:, 0]
    consensus = np.array(list(AMINO_ACIDS))[counts.argmax(axis=1)]
    filled = counts.sum(axis=1)

    # Insertions in a few sequences would mislead, so they only get what the rest leaves over.
    core = np.flatnonzero((filled > 0) & (2 * filled >= _spanning(alignment)))
    columns, residues, score = _matches("".join(consensus[core]), protein, free_ends=True)
    sites, letters = core[columns], np.array(list(protein))
    if score < _LEAST_SCORE or (consensus[sites] == letters[residues]).mean() < _LEAST_IDENTITY:
        raise SelShiftError(
            f"{name} does not resemble the aligned sequences enough to number them. "
            "Check that it is the same protein, and in frame if it is DNA."
        )
    matched = np.full(alignment.num_sites, -1)
    matched[sites] = residues
    for gap in np.flatnonzero((np.diff(sites) > 1) & (np.diff(residues) > 1)):
        between = np.arange(sites[gap] + 1, sites[gap + 1])
        between, start = between[filled[between] > 0], residues[gap] + 1
        if len(between):
            piece = protein[start : residues[gap + 1]]
            columns, found, _ = _matches("".join(consensus[between]), piece, free_ends=False)
            matched[between[columns]] = start + found
    return Reference(
        name,
        np.where(matched >= 0, matched + 1 + offset, 0),
        "".join(np.where(matched >= 0, letters[matched], "-")),
    )


def _protein(sequence: str, code: int) -> str:
    from Bio.Seq import translate

    letters = re.sub(r"[\s\d.~-]", "", sequence.upper()).replace("?", "X")
    if not re.fullmatch(r"[A-Z*]+", letters):
        raise SelShiftError("The reference must be one sequence of amino acids or codons.")
    if len(re.findall("[ACGTUN]", letters)) > 0.9 * len(letters):
        bases = re.sub("[^ACGT]", "N", letters.replace("U", "T"))
        letters = translate(bases[: len(bases) // 3 * 3], code)
    return re.sub(f"[^{AMINO_ACIDS}]", "X", letters.rstrip("*")) or "X"


def _spanning(alignment: Alignment) -> np.ndarray:
    """For each site, the sequences that have begun and not yet ended."""
    present = alignment.tokens != alignment.alphabet.gap
    present = present[present.any(axis=1)]
    size = alignment.num_sites + 1
    begun = np.bincount(present.argmax(axis=1), minlength=size)
    ended = np.bincount(alignment.num_sites - present[:, ::-1].argmax(axis=1), minlength=size)
    return np.cumsum(begun - ended)[:-1]


def _matches(first: str, second: str, free_ends: bool) -> tuple[np.ndarray, np.ndarray, float]:
    """The positions that the best alignment pairs, and its score."""
    from Bio.Align import PairwiseAligner

    aligner = PairwiseAligner(scoring="blastp")
    if free_ends:
        aligner.end_gap_score = 0
    if not first:
        return np.empty(0, np.intp), np.empty(0, np.intp), 0
    best = aligner.align(first, second)[0]
    pairs = best.indices[:, (best.indices >= 0).all(axis=0)]
    return pairs[0], pairs[1], best.score
