"""A user's own rate matrix, in PAML's layout, and a user's own frequencies."""

import re
from collections.abc import Sequence
from itertools import product

import numpy as np

from selshift.data.genetic_code import AMINO_ACIDS, NUCLEOTIDES, GeneticCode
from selshift.formats.files import excerpt
from selshift.runtime.errors import SelShiftError

_PAML_CODONS = tuple("".join(bases) for bases in product("TCAG", repeat=3))
_PAML_AMINO_ACIDS = "ARNDCQEGHILKMFPSTWYV"
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(E[-+]?\d+)?")


def read_matrix(text: str, code: GeneticCode) -> tuple[np.ndarray, np.ndarray]:
    """Exchangeabilities and frequencies, in SelShift's order of states.

    The file has the lower triangle by rows, then the frequencies, then perhaps the states in the
    file's order, and then any notes.
    """
    words = _words(text)
    count = next((i for i, word in enumerate(words) if not _NUMBER.fullmatch(word)), len(words))
    sense = tuple(codon for codon in _PAML_CODONS if codon in code.codons)
    orders: list[tuple[Sequence[str], Sequence[str]]] = [
        ("TCAG", NUCLEOTIDES),
        (_PAML_AMINO_ACIDS, AMINO_ACIDS),
        (sense, code.codons),
        (_PAML_CODONS, code.codons),
    ]
    by_count = {len(theirs) * (len(theirs) + 1) // 2: (theirs, ours) for theirs, ours in orders}
    if count not in by_count:
        before = f" before {excerpt(words[count])}" if count < len(words) else ""
        raise SelShiftError(
            f"There are {count:,} numbers{before}. A matrix is its lower triangle and then its "
            f"frequencies: {len(sense) * (len(sense) + 1) // 2:,} numbers for {len(sense)} "
            "codons, 210 for amino acids, or 10 for nucleotides."
        )
    theirs, ours = by_count[count]
    size, numbers = len(theirs), np.array(words[:count], float)
    if sorted(listed := words[count : count + size]) == sorted(theirs):
        theirs = listed
    elif size > 20 and listed and listed[0] in _PAML_CODONS:
        raise SelShiftError(f"The list after the frequencies must name each of {size} codons once.")
    if not (np.isfinite(numbers) & (numbers >= 0)).all():
        raise SelShiftError("Rates and frequencies must be numbers of zero or more.")
    if abs(numbers[-size:].sum() - 1) > 0.02:
        raise SelShiftError(
            f"The last {size} numbers are the frequencies, but they add up to "
            f"{numbers[-size:].sum():.4g} and not to 1."
        )
    lower = np.zeros((size, size))
    lower[np.tril_indices(size, -1)] = numbers[:-size]
    order = [theirs.index(state) for state in ours]
    rates = (lower + lower.T)[np.ix_(order, order)]
    reached = np.linalg.matrix_power((rates > 0) | np.eye(len(ours), dtype=bool), len(ours))[0]
    if not reached.all():
        raise SelShiftError(f"No rates lead from {ours[0]} to {ours[int(reached.argmin())]}.")
    return rates, numbers[-size:][order]


def read_frequencies(text: str) -> dict[str, float]:
    """Pairs of a state and its frequency, such as `AAA 0.02`. They need not add up to 1."""
    words = _words(text)
    found: dict[str, float] = {}
    for state, value in zip(words[::2], [*words[1::2], ""], strict=False):
        if _NUMBER.fullmatch(state) or not _NUMBER.fullmatch(value):
            raise SelShiftError(
                f"Expected a state and its frequency, like 'AAA 0.02', at {excerpt(state)}."
            )
        if state in found:
            raise SelShiftError(f"{excerpt(state)} has two frequencies.")
        found[state] = float(value)
    return found


def _words(text: str) -> list[str]:
    words = re.split(r"[\s,;=:]+", re.sub("#.*", "", text).upper())
    return [w.replace("U", "T") if re.fullmatch(r"[ACGU]{1,3}\d?", w) else w for w in words if w]
