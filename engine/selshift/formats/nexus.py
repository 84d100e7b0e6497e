"""NEXUS files: their commands, their matrix and their trees."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from selshift.data.notice import counted
from selshift.formats.files import check_count, excerpt, lines_of
from selshift.formats.newick import COMMENT, QUOTED, unquoted
from selshift.formats.rows import Row, Sequences, first_word, gathered, sequential
from selshift.runtime.errors import SelShiftError

HEADER = re.compile(r"\s*+#nexus", re.I)

# An apostrophe opens a quotation only at the start of a word.
_WORD_IN_QUOTES = rf"(?<![^\s(,=\]])(?:{QUOTED})"
_STATEMENT = re.compile(rf"""(?:[^;\['"‘“]++|{COMMENT}|{_WORD_IN_QUOTES}|['"‘“])*+(?:;|(?s:.*))""")
_KEYWORD = re.compile(rf"(?:\s++|{COMMENT})*+(\w*+)")
_QUOTE_OR_COMMENT = re.compile(rf"""(?=['"‘“\[])(?:({_WORD_IN_QUOTES})|{COMMENT})""")
_SETTING = re.compile(rf"(\w++)(?:\s*+=\s*+({QUOTED}|[^\s;]++))?")
_WORD = re.compile(rf"({QUOTED})|([^\s,;]++)")
_ENTRY = re.compile(rf"(?<![^\s,])([^\s,;]++)\s++(?:({QUOTED})|([^,;]++))")
_TREE_NAME = re.compile(rf"(?:[^=(\['\"]++|{COMMENT}|{QUOTED})*+=")
_QUOTED_NAME = re.compile(QUOTED)
_STATE_SET = re.compile(r"[{(][A-Za-z, ]*+[})]")
_SEQUENCE_TYPES = {"dna", "rna", "nucleotide", "protein", "codon"}


class TreeText(NamedTuple):
    """Where a tree stands in a file, and the names for which its tips' labels stand."""

    start: int
    stop: int
    translation: dict[str, str]


def statements(text: str, start: int = 0) -> Iterator[tuple[str, int, int]]:
    """Up to each semicolon: the first word in lower case, and the span of the rest."""
    for statement in _STATEMENT.finditer(text, start):
        keyword = _KEYWORD.match(text, statement.start())
        assert keyword
        if keyword[1] or keyword.end() < statement.end():
            yield keyword[1].lower(), keyword.end(), statement.end()


def without_comments(text: str) -> str:
    if "[" not in text:
        return text
    if any(mark in text for mark in "'\"‘“"):
        return _QUOTE_OR_COMMENT.sub(r"\1", text)
    return re.sub(COMMENT, "", text)


def settings_of(text: str) -> dict[str, str]:
    found = _SETTING.findall(without_comments(text))
    return {key.lower(): value.strip("'\"") for key, value in found}


def nexus_trees(text: str) -> list[TreeText]:
    trees: list[TreeText] = []
    translation: dict[str, str] = {}
    for keyword, start, stop in _commands(text):
        if keyword == "taxlabels":
            words = _WORD.findall(without_comments(text[start:stop]))
            names = [_name(quoted, plain) for quoted, plain in words]
            numbered = {str(number): name for number, name in enumerate(names, 1)}
            translation = numbered | {name: name for name in names}
        elif keyword == "translate":
            entries = _ENTRY.findall(without_comments(text[start:stop]))
            translation = {key: _name(quoted, plain) for key, quoted, plain in entries}
        elif keyword in ("tree", "utree") and (name := _TREE_NAME.match(text, start, stop)):
            trees.append(TreeText(name.end(), stop, translation))
            check_count(len(trees), "trees")
    return trees


def has_matrix(text: str) -> bool:
    return _matrix(text) is not None


def read_nexus(text: str) -> Sequences:
    found = _matrix(text)
    if not found:
        raise SelShiftError("This NEXUS file has no matrix of DNA or protein sequences.")
    settings, start, stop = found
    if text[stop - 1] != ";":
        raise SelShiftError("The matrix has no closing semicolon. It may have been cut short.")
    if "transpose" in settings:
        raise SelShiftError("The matrix is transposed. Save it with a row for each sequence.")
    count, length = (_number(settings, key) for key in ("ntax", "nchar"))
    lines: Iterator[str]
    lines = filter(None, map(str.strip, lines_of(without_comments(text[start : stop - 1]))))
    if text.find("{", start, stop) >= 0 or text.find("(", start, stop) >= 0:
        lines = map(_without_state_sets, lines)

    rows: list[Row] = []
    if length and settings.get("interleave", "no").lower() == "no":
        for row in sequential(lines, length, _named):
            rows.append(row)
            check_count(len(rows), "sequences")
    else:
        rows = gathered(lines, _named)
    for name, residues in rows:
        if length and len(residues) != length:
            raise SelShiftError(
                f"The file promises {length:,} characters in each sequence, but "
                f"{excerpt(name, 200)} has {len(residues):,}."
            )
    if count and count != len(rows):
        raise SelShiftError(
            f"The file promises {counted(count, 'sequence')}, but has {len(rows):,}."
        )
    meanings = {"gap": "-", "missing": "?", "matchchar": "."}
    symbols = {settings[key]: meaning for key, meaning in meanings.items() if key in settings}
    return Sequences(rows, "NEXUS", symbols)


def _commands(text: str) -> Iterator[tuple[str, int, int]]:
    header = HEADER.match(text)
    assert header
    return statements(text, header.end())


def _matrix(text: str) -> tuple[dict[str, str], int, int] | None:
    """The settings and the span of the first matrix of sequences."""
    settings: dict[str, str] = {}
    for keyword, start, stop in _commands(text):
        if keyword == "begin":
            settings = {}
        elif keyword in ("dimensions", "format"):
            settings |= settings_of(text[start:stop])
        elif keyword == "matrix" and settings.get("datatype", "dna").lower() in _SEQUENCE_TYPES:
            return settings, start, stop
    return None


def _number(settings: dict[str, str], key: str) -> int:
    value = settings.get(key, "0")
    if not (value.isdecimal() and len(value) < 13):
        raise SelShiftError(f"{key.upper()} should be a number, and is {excerpt(value)}.")
    return int(value)


def _name(quoted: str, plain: str) -> str:
    return (unquoted(quoted) if quoted else plain.replace("\n", " ")).strip()


def _named(line: str) -> tuple[str, str]:
    if quoted := _QUOTED_NAME.match(line):
        return unquoted(quoted[0]), line[quoted.end() :]
    return first_word(line)


def _without_state_sets(line: str) -> str:
    """Turn each {AG} into one unknown character, leaving a quoted name alone."""
    start = quoted.end() if (quoted := _QUOTED_NAME.match(line)) else 0
    return line[:start] + _STATE_SET.sub("?", line[start:])
