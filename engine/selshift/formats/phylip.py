"""PHYLIP, whose files do not say which of its layouts they use.

Every layout is held against the first line's two numbers. None is taken merely because it was
tried first: where two fit and disagree, the file is refused.
"""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, cycle, islice

from selshift.data.notice import Notice, counted
from selshift.formats.files import check_count, excerpt, lines_of
from selshift.formats.rows import (
    Row,
    Sequences,
    first_word,
    gathered,
    sequential,
    squeezed,
    without_count,
)
from selshift.runtime.errors import SelShiftError

HEADER = re.compile(r"\s*+(\d{1,12})[ \t]++(\d{1,12})((?:[ \t]++[A-Za-z]{1,3})*+)[ \t]*+$", re.M)

_STRICT_WIDTH = 10
_WIDE_GAP = re.compile(r"  |\t")
_GENES = re.compile(r"\s*+G[ \t]++\d++(?:[ \t]++\d++)++[ \t]*+$", re.M)
_LIKE_RESIDUES = re.compile(r"[A-Z?*. -]+|[acgtun?. -]+")


def read_phylip(text: str) -> Sequences:
    header = HEADER.match(text)
    assert header
    count, length, options = int(header[1]), int(header[2]), header[3].upper()
    check_count(count, "sequences")
    if not count or not length:
        raise SelShiftError("The first line says that there are no sequences or no sites.")
    if "P" in options:
        raise SelShiftError(
            "This is PAML's list of site patterns, which has lost the sites' order."
        )
    start = (("G" in options and _GENES.match(text, header.end())) or header).end()

    fits: list[list[Row]] = []
    padded: tuple[list[Row], str] | None = None
    closest: list[Row] = []

    def readings() -> Iterator[tuple[list[Row], str]]:
        yield from _sequential(text, start, count, length)
        if not fits or "I" in options or _is_block(list(islice(_lines(text, start), count))):
            yield from _interleaved(text, start, count, length)

    for rows, extra in readings():
        if _num_right(rows, length) < count:
            closest = max(closest, rows, key=lambda rows: _promise(rows, length))
        elif extra:
            padded = padded or (rows, extra)
        elif all(_residues(rows) != _residues(fit) for fit in fits):
            fits.append(rows)
    notices = []
    if not fits and padded:
        rows, extra = padded
        if HEADER.match(extra):
            raise SelShiftError("The file holds several alignments. Save each in its own file.")
        fits = [rows]
        note = (
            f"The first line promises {counted(count, 'sequence')}. What follows them was ignored, "
            f"from {excerpt(extra)} on."
        )
        notices.append(Notice("read", note, warning=True))
    if not fits:
        raise SelShiftError(_misfit(closest, count, length))
    return Sequences(_likeliest(fits, options), "PHYLIP", {".": "."}, notices)


def _strict(line: str) -> tuple[str, str]:
    return line[:_STRICT_WIDTH], line[_STRICT_WIDTH:]


def _two_blanks(line: str) -> tuple[str, str]:
    name, *rest = _WIDE_GAP.split(line.lstrip(), 1)
    return name, "".join(rest)


def _last_word(line: str) -> tuple[str, str]:
    *name, rest = line.rsplit(None, 1)
    return ("".join(name), rest) if name else (rest, "")


_NAME_STYLES = first_word, _two_blanks, _strict, _last_word


def _lines(text: str, start: int) -> Iterator[str]:
    return filter(None, map(str.rstrip, lines_of(text, start)))


def _sequential(text: str, start: int, count: int, length: int) -> Iterator[tuple[list[Row], str]]:
    """The rows under each style of name, and the start of whatever follows them."""
    for split in _NAME_STYLES:
        rows: list[Row] = []
        lines = _lines(text, start)
        wrong = 0
        for row in islice(sequential(lines, length, split), count):
            rows.append(row)
            wrong += len(row[1]) != length
            if wrong > 2:
                break
        extra = next(lines, "")
        yield rows, "" if extra.strip().isdigit() else extra  # A count of trees may follow.
        if len(rows) == count and not wrong:
            return


def _interleaved(text: str, start: int, count: int, length: int) -> Iterator[tuple[list[Row], str]]:
    """The rows of blocks, under the style of name that fits best."""
    lines = _lines(text, start)
    first = list(islice(lines, count))
    second = next(lines, None)
    if second is None:
        return
    if first_word(second)[0] == first_word(first[0])[0] and first_word(second)[1]:
        with suppress(SelShiftError):  # The blocks seem to repeat the names.
            yield gathered(chain(first, [second], lines)), ""
        lines = islice(_lines(text, start), count + 1, None)
    tails = [bytearray() for _ in first]
    for tail, piece in zip(cycle(tails), filter(None, map(without_count, chain([second], lines)))):
        tail += piece.encode()
    ends = [squeezed(tails.pop().decode()) for _ in first][::-1]

    def num_right(head: list[Row]) -> int:
        return sum(len(row) + len(end) == length for (_, row), end in zip(head, ends, strict=True))

    styles = (map(split, first) for split in _NAME_STYLES)
    heads = [[(n.strip(), squeezed(without_count(rest))) for n, rest in style] for style in styles]
    # The lengths fix where the residues start, so the styles that fit differ only in blanks.
    head = max(heads, key=num_right)
    yield [(name, row + end) for (name, row), end in zip(head, ends, strict=True)], ""


def _is_block(lines: list[str]) -> bool:
    """Whether each line could be a name and equally many residues."""
    styles = (map(split, lines) for split in _NAME_STYLES)
    widths = ({len(squeezed(without_count(rest))) for _, rest in style} for style in styles)
    return any(len(found) == 1 and 0 not in found for found in widths)


def _residues(rows: list[Row]) -> list[bytes]:
    return [residues for _, residues in rows]


def _num_right(rows: list[Row], length: int) -> int:
    return sum(len(residues) == length for _, residues in rows)


def _promise(rows: list[Row], length: int) -> tuple[int, ...]:
    """How near a reading came, so that the message is about the layout that was meant."""
    lengths = Counter(len(residues) for _, residues in rows if residues)
    error = sum(abs(len(residues) - length) for _, residues in rows)
    return _num_right(rows, length), max(lengths.values(), default=0), -error


def _likeliest(fits: list[list[Row]], options: str) -> list[Row]:
    """The one reading, or the one that takes no residues for names. Sequential ones come first."""
    if len(fits) == 1 or "S" in options or "I" in options:
        return fits[-1 if "I" in options else 0]
    doubts = [sum(bool(_LIKE_RESIDUES.fullmatch(name)) for name, _ in fit) for fit in fits]
    if doubts.count(min(doubts)) > 1:
        raise SelShiftError(
            "This PHYLIP file can be read as sequential or as interleaved. Add S or I to the end "
            "of its first line to say which."
        )
    return fits[doubts.index(min(doubts))]


def _misfit(rows: list[Row], count: int, length: int) -> str:
    promise = f"The first line promises {counted(count, 'sequence')} of {length:,} characters, but"
    for name, residues in rows:
        if len(residues) != length:
            return f"{promise} {excerpt(name, 200)} has {len(residues):,}."
    return f"{promise} there are only {len(rows):,}. The file may have been cut short."
