"""Align a protein to its coding sequence, allowing for frameshifts."""

import numpy as np

from selshift.runtime.compiler import kernel

_MATCH, _MISMATCH = 4, -5
_BROKEN = -15  # A codon of one, two, four or five bases, where the protein shows no sign of it.
_ABSENT, _PAST_END = -10, -1
_SKIP = -18  # Any number of bases between two codons.
_IMPOSSIBLE = -(2**29)
_SKIPPED, _BEST_SO_FAR = 8, 16  # A skip starts at the nearest move flagged as the best so far.
_UNKNOWN, _FRAMESHIFT = ord("X"), ord("!")


@kernel
def place_codons(
    protein: np.ndarray,
    reading: np.ndarray,
    lowest: int,
    moves: np.ndarray,
    scores: np.ndarray,
    starts: np.ndarray,
    sizes: np.ndarray,
) -> None:
    """Fill in where each residue's bases start, and how many it has.

    `reading` has the amino acid of the triplet at each base. Column k of `moves` stands for
    having used 3i + lowest + k bases after i residues, and `scores` is two such rows. The bases
    before the first codon and after the last cost nothing.
    """
    num_bases, width = len(reading), moves.shape[1]
    for k in range(width):
        scores[0, k] = 0 if 0 <= lowest + k <= num_bases else _IMPOSSIBLE
    for i in range(len(protein)):
        before, after, residue = scores[i & 1], scores[1 - (i & 1)], protein[i]
        broken = 0 if residue == _FRAMESHIFT else -4 if residue == _UNKNOWN else _BROKEN
        earlier = _IMPOSSIBLE
        for k in range(width):
            used = 3 * (i + 1) + lowest + k
            best, move = _IMPOSSIBLE, 3
            if 3 <= used <= num_bases:
                read = reading[used - 3]
                vague = residue in (_UNKNOWN, _FRAMESHIFT) or read == _UNKNOWN
                best = before[k] + (0 if vague else _MATCH if read == residue else _MISMATCH)
            if 0 <= used <= num_bases:
                for size in range(min(5, used) + 1):
                    if size != 3 and 0 <= k + 3 - size < width:
                        cost = broken
                        if size < 3 and used in (size, num_bases):
                            cost = _PAST_END
                        elif size == 0:
                            cost = max(_ABSENT, broken - 1)
                        if before[k + 3 - size] + cost > best:
                            best, move = before[k + 3 - size] + cost, size
                if earlier + _SKIP > best:
                    best, move = earlier + _SKIP, _SKIPPED
                elif best > earlier:
                    earlier, move = best, move | _BEST_SO_FAR
            after[k], moves[i, k] = best, move

    final, k = scores[len(protein) & 1], 0
    for other in range(width):
        if final[other] > final[k]:
            k = other
    for i in range(len(protein) - 1, -1, -1):
        if moves[i, k] == _SKIPPED:
            while not moves[i, k] & _BEST_SO_FAR:
                k -= 1
        sizes[i] = moves[i, k] & 7
        starts[i] = 3 * (i + 1) + lowest + k - sizes[i]
        k += 3 - sizes[i]
