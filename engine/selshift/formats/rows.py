"""Named rows of residues, and the two ways in which files lay them out."""

import string
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

from selshift.data.notice import Notice
from selshift.formats.files import check_count
from selshift.runtime.errors import SelShiftError

Row = tuple[str, bytes]
Splitter = Callable[[str], tuple[str, str]]

_UPPER_CASE = bytes.maketrans(string.ascii_lowercase.encode(), string.ascii_uppercase.encode())
_BLANKS = string.whitespace.encode() + b"\x1a"  # DOS ends a file with the last.


@dataclass
class Sequences:
    """A file's sequences in upper case and without blanks, not yet checked.

    Attributes:
        symbols: The characters that the file declares, each with `-`, `?` or `.` (as the first
            sequence) for its meaning.
    """

    rows: list[Row]
    format: str
    symbols: dict[str, str] = field(default_factory=dict)
    notices: list[Notice] = field(default_factory=list)

    @property
    def names(self) -> list[str]:
        return [name for name, _ in self.rows]


def squeezed(text: str) -> bytes:
    if not text.isascii():
        text = "".join(text.split())
    return text.encode().translate(_UPPER_CASE, _BLANKS)


def without_count(text: str) -> str:
    """A line of residues without the running count that may end it."""
    if text[-1:].isdigit():
        *residues, last = text.rsplit(None, 1)
        if last.isdigit():
            return "".join(residues)
    return text


def first_word(line: str) -> tuple[str, str]:
    name, *rest = line.split(None, 1)
    return name, rest[0] if rest else ""


def gathered(lines: Iterable[str], split: Splitter = first_word) -> list[Row]:
    """Join the pieces of each sequence, from blocks that repeat the names.

    A line for which `split` gives no name continues the one before.
    """
    rows: dict[str, bytearray] = {}
    by_word: dict[str, bytearray] = {}  # A first word that has been seen is not parsed again.
    row = bytearray()
    for line in lines:
        word, _, piece = line.partition(" ")
        if word in by_word:
            row = by_word[word]
        elif line and not line.isspace():
            name, rest = split(line.strip())
            if name:
                row = rows.setdefault(name, bytearray())
                check_count(len(rows), "sequences")
                if word and rest.strip() == piece.strip() and "\t" not in word:
                    by_word[word] = row
            piece = rest
        row += piece.encode()
    by_word.clear()
    joined = [(name, squeezed(rows.pop(name).decode())) for name in list(rows)]
    for usual, _ in Counter(len(residues) for _, residues in joined).most_common(1):
        for name in (name for name, residues in joined if len(residues) == 2 * usual > 0):
            raise SelShiftError(f"Two sequences are named {name}. Rename or remove one.")
    return joined


def sequential(lines: Iterator[str], length: int, split: Splitter) -> Iterator[Row]:
    """Sequences of a known length, each wrapped over any number of lines that are not blank.

    Where a line would take a sequence past the length, it is judged to be residues or a new name,
    so that the refusal gives the sequence's true length.
    """
    line = next(lines, None)
    while line is not None:
        name, rest = split(line)
        row, line = bytearray(squeezed(without_count(rest))), None
        while len(row) < length and (line := next(lines, None)) is not None:
            more = squeezed(without_count(line))
            excess = len(row) + len(more) - length
            if excess > 0 and not (excess < length - len(row) and line.isupper()):
                break
            row += more
            line = None
        yield name.strip(), bytes(row)
        line = line or next(lines, None)
