"""Thread unaligned coding sequences onto a protein alignment (Suyama et al. 2006, Pal2Nal)."""

from collections.abc import Mapping, Sequence

import numpy as np

from selshift.data.alphabet import BASE_BITS, alphabet
from selshift.data.notice import Notice, counted, listed
from selshift.formats.residues import FRAMESHIFT
from selshift.formats.rows import Row
from selshift.runtime.errors import SelShiftError
from selshift.runtime.job import Job

_GAP, _UNKNOWN, _MARK = ord("-"), ord("X"), ord(FRAMESHIFT)
_VAGUE = bytes.maketrans(b"BZJUO", b"XXXXX")
_NARROW_BAND = 30
_MOST_CELLS = 2**28
_LEAST_AGREEING, _LEAST_COVERED = 0.75, 0.25


def threaded(
    proteins: Sequence[Row], genes: Mapping[str, bytes], code: int, job: Job
) -> tuple[list[Row], list[Notice]]:
    """Rows of codons, with one for each residue. `genes` has each protein's bases by its name."""
    rows: list[Row] = []
    different, skipping, trimmed = [], [], 0
    for name, aligned in proteins:
        job.report(len(rows) / len(proteins))
        columns = np.flatnonzero(np.frombuffer(aligned, np.uint8) != _GAP)
        protein = aligned.translate(_VAGUE, b"-")
        bases = genes[name].translate(None, b"-" + FRAMESHIFT)
        starts, sizes, wrong = _placed(name, protein, _reading(bases, code))

        codons = np.full((len(aligned), 3), _GAP, np.uint8)
        whole = sizes == 3
        codons[columns[whole]] = np.frombuffer(bases, np.uint8)[starts[whole, None] + np.arange(3)]
        inside = (starts > 0) & (starts + sizes < len(bases))
        codons[columns[~whole & inside]] = _MARK
        rows.append((name, codons.tobytes()))

        different += [f"{name} at codon {site + 1}" for site in columns[wrong].tolist()]
        if len(starts):
            trimmed += bool(starts[0] > 0 or len(bases) - starts[-1] - sizes[-1] > 3)
            skips = columns[:-1][starts[1:] > (starts + sizes)[:-1]]
            skipping += [f"{name} after codon {site + 1}" for site in skips.tolist()]

    text = f"Threaded {counted(len(rows), 'coding sequence')} onto the protein alignment."
    if trimmed:
        text += f" Left out the untranslated ends of {trimmed:,}."
    notices = [Notice("read", text)]
    if different:
        text = f"Kept {counted(len(different), 'codon')} that the protein alignment contradicts"
        notices.append(Notice("read", f"{text}: {listed(different)}.", warning=True))
    if skipping:
        text = f"Left out bases that the proteins lack: {listed(skipping)}."
        notices.append(Notice("masked", text, warning=True))
    return rows, notices


def _reading(bases: bytes, code: int) -> np.ndarray:
    """For each base, the amino acid of the triplet that starts there."""
    bits = np.frombuffer(bases.translate(BASE_BITS) + bytes(2), np.uint8).astype(np.uint16)
    return alphabet("codon", code).letters.take(bits[:-2] << 8 | bits[1:-1] << 4 | bits[2:])


def _placed(name: str, protein: bytes, reading: np.ndarray) -> tuple[np.ndarray, ...]:
    """For each residue, its first base, its number of bases, and whether they code for another."""
    residues = np.frombuffer(protein, np.uint8).copy()
    starts, sizes = 3 * np.arange(len(protein)), np.full(len(protein), 3)
    for frame in range(3):
        if (start := reading[frame::3].tobytes().find(protein)) >= 0:
            return starts + 3 * start + frame, sizes, np.zeros(len(protein), bool)
    if not len(reading):
        raise SelShiftError(f"The coding sequence of {name} is empty.")

    from selshift.analysis.inputs.threading_kernel import place_codons

    surplus = len(reading) - 3 * len(protein)
    known = (residues != _UNKNOWN) & (residues != _MARK)
    wrong = None
    for band in _NARROW_BAND, min(len(reading), 3 * len(protein)) + _NARROW_BAND:
        width = abs(surplus) + 2 * band + 1
        if width * len(protein) > _MOST_CELLS:
            break
        moves, scores = np.empty((len(protein), width), np.uint8), np.empty((2, width), np.int32)
        place_codons(residues, reading, min(0, surplus) - band, moves, scores, starts, sizes)
        read = reading.take(starts, mode="clip")
        wrong = (sizes == 3) & known & (read != residues) & (read != _UNKNOWN)
        # Any path that leaves the narrow band shows as a run of faults.
        faults = np.count_nonzero(wrong | (sizes != 3) & known)
        faults += np.count_nonzero(starts[1:] > (starts + sizes)[:-1])
        if faults <= 3:
            break
    if wrong is None:
        raise SelShiftError(
            f"The coding sequence of {name} has {len(reading):,} bases for {len(protein):,} "
            "residues, and does not translate to them exactly. Trim it to the gene."
        )
    agreeing = np.count_nonzero((sizes == 3) & known & (read == residues))
    covered = np.count_nonzero(known & (starts + sizes > 0) & (starts < len(reading)))
    compared = covered - np.count_nonzero(known & (read == _UNKNOWN))
    if agreeing < _LEAST_AGREEING * compared or covered < _LEAST_COVERED * np.count_nonzero(known):
        raise SelShiftError(
            f"The coding sequence of {name} does not code for its protein: {agreeing:,} of "
            f"{len(protein):,} residues agree. Check the names, the strand and the genetic code."
        )
    return starts, sizes, wrong
