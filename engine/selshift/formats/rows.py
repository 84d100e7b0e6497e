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


def gathered(pieces: Iterable[tuple[str, str]]) -> list[Row]:
    """Join the pieces of each sequence, from blocks that repeat the names."""
    rows: dict[str, bytearray] = {}
    for name, piece in pieces:
        try:
            rows[name] += (piece + "\n").encode()
        except KeyError:
            rows[name] = bytearray((piece + "\n").encode())
            check_count(len(rows), "sequences")
    blocks = {name: row.count(b"\n") for name, row in rows.items()}
    for usual, _ in Counter(blocks.values()).most_common(1):
        for name in (name for name, count in blocks.items() if count == 2 * usual):
            raise SelShiftError(f"Two sequences are named {name}. Rename or remove one.")
    return [(name, squeezed(rows.pop(name).decode())) for name in blocks]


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
