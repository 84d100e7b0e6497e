"""From a file's characters to an alignment: gaps, match characters, RNA, protein or codons."""

from collections import Counter
from collections.abc import Sequence
from itertools import islice

import numpy as np

from selshift.data.alignment import Alignment
from selshift.data.alphabet import BASE_LETTERS, PROTEIN_LETTERS, alphabet
from selshift.data.notice import Notice, counted, listed
from selshift.formats.rows import Row, Sequences
from selshift.runtime.errors import SelShiftError

FRAMESHIFT = b"!"
_DOT = ord(".")
_BLOCK_CELLS = 2**20
_TO_BASES = {"U": "T", "X": "N", "?": "N", "*": "N"}
_TO_AMINO_ACIDS = {"?": "X"}
_FROM_PAL2NAL = _TO_AMINO_ACIDS | dict.fromkeys("123456789", "!") | {"_": "*"}


def is_nucleotide(rows: Sequence[Row]) -> bool:
    """Judged from the letters of a spread of rows. N and X say nothing either way."""
    sample = (residues for _, residues in rows[:: len(rows) // 200 + 1])
    letters = b"".join(residues.translate(None, b"-.~?*!NX")[:5000] for residues in sample)
    others = letters.translate(None, b"ACGTU")
    only_protein = others.translate(None, b"RYSWKMBDHV")
    return len(others) <= (0.1 if only_protein else 0.3) * len(letters)


def is_aligned(rows: Sequence[Row]) -> bool:
    return len({len(residues) for _, residues in rows}) == 1


def standardise(sequences: Sequences, *, aligned: bool = True, threading: bool = False) -> bool:
    """Rewrite the rows in the alphabet's own letters, and say whether they are nucleotides.

    Frameshift marks stay. For `threading`, Pal2Nal's digits are frameshift marks too.
    """
    rows = sequences.rows
    declared = {s.upper(): m for s, m in sequences.symbols.items() if len(s) == 1 and s.isascii()}
    symbols = {"~": "-"} | {s: meaning for s, meaning in declared.items() if not s.isalpha()}
    _translate(rows, {symbol: meaning for symbol, meaning in symbols.items() if symbol != meaning})
    nucleotide = is_nucleotide(rows)
    _translate(rows, _TO_BASES if nucleotide else _FROM_PAL2NAL if threading else _TO_AMINO_ACIDS)
    _check_characters(rows, nucleotide)
    if aligned:
        _check_lengths(rows)
    if any(_DOT in residues for _, residues in rows):
        width = 3 if nucleotide else 1
        repeat = is_aligned(rows) and _dots_repeat(rows, "." in symbols.values(), width)
        meaning = f"agreement with {rows[0][0]}" if repeat else "gaps"
        sequences.notices.append(Notice("read", f"Dots were read as {meaning}."))
        if repeat:
            first = np.frombuffer(rows[0][1], np.uint8)
            for index, (name, residues) in enumerate(rows):
                row = np.frombuffer(residues, np.uint8)
                rows[index] = name, np.where(row == _DOT, first, row).tobytes()
        _translate(rows, {".": "-"})
    return nucleotide


def encoded(rows: Sequence[Row], nucleotide: bool, code: int) -> Alignment:
    """An alignment from standardised rows. A codon with a frameshift mark is unknown."""
    letters = alphabet("codon" if nucleotide else "protein", code)
    length = len(rows[0][1])
    tokens = np.empty((len(rows), length // letters.width), np.uint16 if nucleotide else np.uint8)
    step = _BLOCK_CELLS // length + 1
    for start in range(0, len(rows), step):
        text = b"".join(residues for _, residues in rows[start : start + step])
        characters = np.frombuffer(text, np.uint8).reshape(-1, length)
        block = tokens[start : start + step]
        block[:] = letters.encode(characters)
        if FRAMESHIFT in text:
            marked = (characters == ord(FRAMESHIFT)).reshape(*block.shape, -1).any(axis=2)
            block[marked] = len(letters.spellings) - 1 if nucleotide else ord("X")
    return Alignment(tuple(name for name, _ in rows), tokens, letters)


def _translate(rows: list[Row], changes: dict[str, str]) -> None:
    old, new = "".join(changes).encode(), "".join(changes.values()).encode()
    table = bytes.maketrans(old, new)
    for index, (name, residues) in enumerate(rows):
        for character in old:  # Searching is ten times as fast as translating.
            if character in residues:
                rows[index] = name, residues.translate(table)
                break


def _check_characters(rows: Sequence[Row], nucleotide: bool) -> None:
    allowed = (BASE_LETTERS if nucleotide else PROTEIN_LETTERS).encode() + b"." + FRAMESHIFT
    for name, residues in rows:
        if strange := residues.translate(None, allowed):
            position = residues.index(strange[0])
            character = strange[:4].decode(errors="replace")[0]
            raise SelShiftError(
                f"{name} has {character!r} at position {position + 1:,}, which is not "
                f"{'a nucleotide' if nucleotide else 'an amino acid'} or a gap."
            )


def _check_lengths(rows: Sequence[Row]) -> None:
    usual, count = Counter(len(residues) for _, residues in rows).most_common(1)[0]
    if odd := [f"{name} has {len(row):,}" for name, row in rows if len(row) != usual]:
        raise SelShiftError(
            f"The sequences differ in length, so they are not aligned: {listed(odd, 4)} "
            f"characters, against {usual:,} in {counted(count, 'other')}. Align them first, for "
            "example with MACSE or PRANK; or align the proteins, and give these as their coding "
            "sequences."
        )
    if not usual:
        raise SelShiftError("The sequences are empty.")


def _dots_repeat(rows: Sequence[Row], declared: bool, width: int) -> bool:
    """Whether a dot repeats the first sequence. Otherwise it is a gap, as HMMER writes them."""
    if _DOT in rows[0][1]:
        return False
    if declared:
        return True
    # Where dots stand for agreement, rows that use them seldom spell an agreeing cell out.
    length = len(rows[0][1]) // width * width
    dotted = [rows[0][1], *islice((row for _, row in rows if _DOT in row), 50)]
    cells = np.array([np.frombuffer(row, np.uint8)[:length] for row in dotted])
    cells = cells.reshape(len(cells), -1, width)
    certain = np.isin(cells, list(b".-NX")).sum(axis=2) == 0
    spelled = certain[1:] & certain[0]
    agreeing = (cells[1:] == cells[0]).all(axis=2) & spelled
    return bool(agreeing.sum() <= 0.02 * spelled.sum())
