"""Stops, frameshifts and partial codons: a few are masked, and many are refused."""

from collections.abc import Iterator, Sequence

import numpy as np

from selshift.data.alignment import Alignment
from selshift.data.alphabet import alphabet
from selshift.data.genetic_code import TRIPLETS, genetic_codes
from selshift.data.notice import Notice, counted, listed
from selshift.formats.residues import FRAMESHIFT, encoded
from selshift.formats.rows import Row
from selshift.runtime.errors import SelShiftError

_COMPLEMENT = bytes.maketrans(b"ACGTRYKMBDHV", b"TGCAYRMKVHDB")
_COMMON_CODES = (1, 2, 5, 4, 6)
_SAMPLE_ROWS = 200
_SHOWN = 8
_BLOCK_CELLS = 2**18
_STOP, _FRAMESHIFT, _PARTIAL, _AMBIGUOUS, _FINAL_STOP = range(1, 6)


class WrongGeneticCode(SelShiftError):
    """Too many stops. `codes` are the genetic codes that have none of them, likeliest first."""

    def __init__(self, message: str, codes: Sequence[int] = ()) -> None:
        super().__init__(message)
        self.codes = tuple(codes)


def checked_alignment(
    rows: Sequence[Row], nucleotide: bool, code: int
) -> tuple[Alignment, list[Notice]]:
    """The alignment of standardised rows, and what was masked in it."""
    length = len(rows[0][1])
    if nucleotide and length % 3:
        raise SelShiftError(
            f"The alignment has {length:,} columns, which is not a multiple of three, so it is "
            "not whole codons. A column may have been trimmed from inside a codon, which puts all "
            f"later codons out of frame. {_frame_advice(rows, code, 0)}"
            "Align and trim by codon, or give the protein alignment."
        )
    alignment = encoded(rows, nucleotide, code)
    stops, frameshifts, partial, ambiguous, final = found = [_Cells(alignment) for _ in range(5)]
    for start, kinds in _kinds_of_cells(alignment, rows):
        for kind, cells in enumerate(found, 1):
            cells.add(start, kinds == kind)
    if nucleotide:
        _refuse_many(stops, rows)

    notices = []
    if final.total:
        alignment, notice = _without_final_stops(alignment, final.total)
        notices.append(notice)
    for cells, noun in (
        (stops, "inner stop"),
        (frameshifts, "frameshift"),
        (partial, "partial codon"),
    ):
        if cells.total:
            text = f"Treated {counted(cells.total, noun)} as missing data: {cells}."
            notices.append(Notice("masked", text, warning=cells is not partial))
    if ambiguous.total:
        noun = "ambiguous codon" if nucleotide else "ambiguous or unknown residue"
        text = f"Read {counted(ambiguous.total, noun)} as any state that fits: {ambiguous}."
        notices.append(Notice("masked", text))
    return alignment, notices


class _Cells:
    """Counts cells of one kind, and keeps the first few to show."""

    def __init__(self, alignment: Alignment) -> None:
        self.alignment = alignment
        self.by_row = np.zeros(alignment.num_sequences, np.int64)
        self.by_site = np.zeros(alignment.num_sites, np.int64)
        self._first: list[tuple[int, int]] = []

    @property
    def total(self) -> int:
        return int(self.by_row.sum())

    def add(self, first_row: int, block: np.ndarray) -> None:
        rows, sites = np.divmod(np.flatnonzero(block), block.shape[1])
        if len(rows):
            self.by_row[first_row:][: len(block)] = np.bincount(rows, minlength=len(block))
            self.by_site += np.bincount(sites, minlength=len(self.by_site))
            room = _SHOWN - len(self._first)
            self._first += zip(
                (first_row + rows[:room]).tolist(), sites[:room].tolist(), strict=True
            )

    def __str__(self) -> str:
        unit = "codon" if self.alignment.is_codon else "site"
        places = [f"{self.alignment.names[row]} at {unit} {site + 1}" for row, site in self._first]
        if more := self.total - len(places):
            places.append(f"{more:,} more")
        return listed(places, _SHOWN + 1)


def _kinds_of_cells(alignment: Alignment, rows: Sequence[Row]) -> Iterator[tuple[int, np.ndarray]]:
    """Each block of rows that is not all residues and gaps: its first row, and its cells' kinds."""
    letters = alignment.alphabet
    certain = letters.codons if alignment.is_codon else letters.residues
    kind_of = np.where(certain < 0, _AMBIGUOUS, 0).astype(np.uint8)
    kind_of[(letters.spellings == ord("-")).any(axis=1)] = _PARTIAL
    kind_of[letters.stops] = _STOP
    kind_of[letters.gap] = 0
    step = _BLOCK_CELLS // alignment.num_sites + 1
    for start in range(0, len(rows), step):
        tokens = alignment.tokens[start : start + step]
        kinds = kind_of.take(tokens)
        if not kinds.any():
            continue
        for row in np.flatnonzero(kinds.any(axis=1)).tolist():
            if FRAMESHIFT in (residues := rows[start + row][1]):
                marks = np.flatnonzero(np.frombuffer(residues, np.uint8) == ord(FRAMESHIFT))
                kinds[row, marks // letters.width] = _FRAMESHIFT
        # A stop that no residue follows ends its sequence.
        ended = np.flatnonzero((kinds == _STOP).any(axis=1))
        backwards = ((letters.residues >= 0) | letters.stops).take(tokens[ended, ::-1])
        last = alignment.num_sites - 1 - backwards.argmax(axis=1)
        is_stop = kinds[ended, last] == _STOP
        kinds[ended[is_stop], last[is_stop]] = _FINAL_STOP
        yield start, kinds


def _without_final_stops(alignment: Alignment, count: int) -> tuple[Alignment, Notice]:
    letters, last = alignment.alphabet, alignment.tokens[:, -1]
    if letters.stops[last].any() and (letters.residues[last] < 0).all():
        if alignment.num_sites == 1:
            raise SelShiftError("The alignment holds nothing but stops.")
        text = "Removed the last column, which holds the stops that end the sequences."
        return alignment.with_sites(slice(-1)), Notice("masked", text)
    return alignment, Notice("masked", f"Ignored the final stop of {counted(count, 'sequence')}.")


def _refuse_many(stops: _Cells, rows: Sequence[Row]) -> None:
    alignment, affected = stops.alignment, int(np.count_nonzero(stops.by_row))
    if not affected:
        return
    # Out of frame, about one codon in 25 is a stop; under the wrong code, one in 100.
    often = stops.total > 0.001 * affected * alignment.num_sites
    most = affected == len(rows) or (2 * affected > len(rows) and affected > 3)
    shared = 4 * affected > len(rows) and np.count_nonzero(stops.by_site > max(2, affected / 2)) > 1
    if often and (most or shared) and not _is_selenocysteine(stops):
        raise _too_many(stops, rows)
    for row in np.flatnonzero(stops.by_row >= 5).tolist():
        codons = np.count_nonzero(alignment.tokens[row])
        if stops.by_row[row] > 0.02 * codons:
            raise SelShiftError(
                f"{alignment.names[row]} has {stops.by_row[row]:,} stops in {codons:,} codons, so "
                "it is out of frame or no longer a gene, and its other codons would mislead. "
                "Realign it with MACSE, or remove it."
            )


def _too_many(stops: _Cells, rows: Sequence[Row]) -> SelShiftError:
    code = stops.alignment.code
    message = (
        f"{np.count_nonzero(stops.by_row):,} of {counted(len(rows), 'sequence')} hold inner stops "
        f"under genetic code {code.number} ({code.name}): {stops}. "
    )
    frame = _frame_advice(rows, code.number, stops.total)
    codes = _codes_without_stops(stops.alignment, stops.total)
    # A rare code with a single stop codon fits a wrong frame by chance.
    if not codes or (frame and codes[0] not in _COMMON_CODES):
        advice = frame or "Check the frame and the genetic code, and trim what is not coding."
        return SelShiftError(message + advice.strip())
    better = genetic_codes()[codes[0]]
    return WrongGeneticCode(
        f"{message}They are not stops in genetic code {better.number} ({better.name}): if that is "
        f"this gene's code, choose it (--code {better.number}). "
        + (frame.strip() or "Otherwise check the frame."),
        codes,
    )


def _is_selenocysteine(stops: _Cells) -> bool:
    """One column of TGA, in a gene that spells tryptophan TGG, as mitochondria seldom do."""
    tga, tgg = alphabet("codon").encode(np.frombuffer(b"TGATGG", np.uint8)[None])[0]
    tokens, site = stops.alignment.tokens, stops.by_site.argmax()
    in_column = np.count_nonzero(tokens[:, site] == tga)
    return bool(in_column >= 0.9 * stops.total and np.count_nonzero(tokens == tgg) >= in_column)


def _codes_without_stops(alignment: Alignment, now: int) -> list[int]:
    """The codes under which nearly all the stops go, fewest left first."""
    sample = alignment.with_rows(np.arange(0, len(alignment.names), _step(alignment.names)))
    counts = np.bincount(sample.tokens[:, :-1].ravel(), minlength=4096)
    triplets = np.frombuffer("".join(TRIPLETS).encode(), np.uint8)
    counts = counts[alphabet("codon").encode(triplets[None])[0]]
    left = {
        number: int(counts[[letter == "*" for letter in code.translation]].sum())
        for number, code in genetic_codes().items()
        if "*" in code.translation
    }
    fitting = [n for n, count in left.items() if count <= 0.2 * now / _step(alignment.names)]
    common = [number for number in _COMMON_CODES if number in fitting]
    return sorted(common, key=left.__getitem__) + [n for n in fitting if n not in common]


def _frame_advice(rows: Sequence[Row], code: int, now: int) -> str:
    """A sentence on another frame that has nearly none of the stops, if there is one."""
    sample = rows[:: _step(rows)]
    reverse = [(name, residues.translate(_COMPLEMENT)[::-1]) for name, residues in sample]
    for strand in sample, reverse:
        for offset in range(3):
            end = offset + (len(rows[0][1]) - offset) // 3 * 3
            if end - offset < 6:
                return ""
            shifted = encoded([(name, row[offset:end]) for name, row in strand], True, code)
            if shifted.alphabet.stops[shifted.tokens[:, :-1]].sum() > 0.1 * now / _step(rows):
                continue
            if strand is reverse:
                return "The reverse strand has an open reading frame: reverse-complement it. "
            if not offset:
                return "If the gene only ends inside a codon, remove that codon. " * (not now)
            return (
                f"The frame that starts at base {offset + 1} is open: remove the columns before "
                "it, and any left over at the end. "
            )
    return ""


def _step(rows: Sequence[object]) -> int:
    return len(rows) // _SAMPLE_ROWS + 1
