"""Sequence files, each recognised by how it begins.

Biopython's readers were tried first. They refuse a tree after FASTA records and Clustal names of
uneven width, silently rename a repeated NEXUS name, and took 1.4 to 12 times as long as these.
"""

import re
from collections.abc import Callable
from itertools import dropwhile

from selshift.data.notice import Notice, listed
from selshift.formats import nexus, phylip
from selshift.formats.files import check_count, excerpt, lines_of
from selshift.formats.newick import COMMENT, QUOTED, unquoted
from selshift.formats.rows import Row, Sequences, first_word, gathered, squeezed, without_count
from selshift.runtime.errors import SelShiftError

_TREE_LINE = re.compile(r"\n[ \t]*+(?:\[&[RU]\][ \t]*+)?\(")
_FASTA_COMMENT = re.compile(r"^[ \t]*+[;#].*+", re.M)
_MEGA_COMMAND = re.compile(r"\n[ \t]*+!([^;]*+);?")
_MEGA_GROUP = re.compile(r"_?\{[^{}]*+\}$")
_QUOTED_NAME = re.compile(QUOTED)


def appended_tree(text: str) -> int | None:
    """Where a tree begins on a line of its own, as after the sequences for HyPhy or PAML."""
    if "(" not in text:
        return None
    openings = (opening.match(text) for opening, _ in _FORMATS.values())
    line = _TREE_LINE.search(text, next((found.end() for found in openings if found), 0))
    return line.start() if line else None


def sequence_format(text: str) -> str | None:
    """The format of a file of sequences, or None for any other file."""
    if nexus.HEADER.match(text):
        return "NEXUS" if nexus.has_matrix(text) else None
    if header := phylip.HEADER.match(text):
        # PAML's tree files begin with two numbers too, and so may a table of traits.
        following = text[header.end() : header.end() + 1000].lstrip()
        return None if following.startswith(("(", "[")) or int(header[2]) < 2 else "PHYLIP"
    return next((name for name, (start, _) in _FORMATS.items() if start.match(text)), None)


def read_sequences(text: str) -> Sequences:
    """The sequences of a file in any format, aligned or not, with distinct names."""
    return distinct(read_rows(text))


def read_rows(text: str) -> Sequences:
    """The same as the file has them, where a name may be repeated."""
    if nexus.HEADER.match(text):
        return nexus.read_nexus(text)
    name = sequence_format(text)
    if not name:
        if text.lstrip().startswith(("(", "[&")) or appended_tree(text):
            raise SelShiftError("This is a tree, and an alignment was expected.")
        raise SelShiftError(
            "This is not an alignment in FASTA, PHYLIP, NEXUS, Clustal, Stockholm or MEGA format. "
            f"It begins {excerpt(text[:1000])}."
        )
    return _FORMATS[name][1](text[: appended_tree(text)])


def distinct(sequences: Sequences) -> Sequences:
    """Keep one of each repeated sequence, and refuse different ones that share a name."""
    rows: dict[str, bytes] = {}
    repeated = []
    for number, (name, residues) in enumerate(sequences.rows, 1):
        name = unquoted(name).strip() if _QUOTED_NAME.fullmatch(name) else name
        if not name:
            raise SelShiftError(f"Sequence number {number:,} has no name.")
        if name in rows:
            repeated.append(name)
        if rows.setdefault(name, residues) != residues:
            raise SelShiftError(f"Two different sequences are named {name}. Rename or remove one.")
    if not rows:
        raise SelShiftError("The file holds no sequences.")
    if repeated:
        text = f"Repeated with the same name and sequence, and kept once: {listed(repeated)}."
        sequences.notices.append(Notice("read", text))
    sequences.rows = list(rows.items())
    return sequences


def _read_fasta(text: str) -> Sequences:
    rows: list[Row] = []
    first = start = text.index(">")
    while start < len(text):
        body = _next(text, "\n", start)
        stop = _next(text, ">", body)
        residues = text[body:stop]
        if ";" in residues or "#" in residues:
            residues = _FASTA_COMMENT.sub("", residues)
        rows.append((text[start + 1 : body].strip(), squeezed(residues)))
        check_count(len(rows), "sequences")
        start = stop
    sequences = Sequences(rows, "FASTA")
    if title := _FASTA_COMMENT.sub("", text[:first]).strip():
        note = f"The text before the first '>' was ignored: {excerpt(title)}."
        sequences.notices.append(Notice("read", note, warning=True))
    return sequences


def _next(text: str, character: str, start: int) -> int:
    found = text.find(character, start)
    return len(text) if found < 0 else found


def _read_clustal(text: str) -> Sequences:
    lines = dropwhile(lambda line: not line.strip(), lines_of(text))
    next(lines)
    # Under each block, an indented line of stars and dots shows conservation.
    residues = (line for line in lines if line.lstrip(" \t*:."))
    return Sequences(gathered(map(without_count, map(str.rstrip, residues))), "Clustal")


def _read_stockholm(text: str) -> Sequences:
    end = _next(text, "\n//", 0)
    if text.find("# STOCKHOLM", end) >= 0:
        raise SelShiftError("The file holds several alignments. Save each in its own file.")
    if end == len(text):
        raise SelShiftError("The closing // is missing. The file may have been cut short.")
    lines = (line for line in lines_of(text[:end]) if not line.startswith("#"))
    return Sequences(gathered(lines), "Stockholm", {".": "-", "_": "-"})


def _read_mega(text: str) -> Sequences:
    settings: dict[str, str] = {}

    def take(command: re.Match[str]) -> str:
        if command[1][:6].lower() == "format":
            settings.update(nexus.settings_of(command[1]))
        return "\n"

    def split(line: str) -> tuple[str, str]:
        if not line.startswith("#"):
            return "", line
        word, residues = first_word(line)
        return _MEGA_GROUP.sub("", word[1:]) or word, residues

    body = re.sub(r'"[^"\n]*+"', "", re.sub(COMMENT, "", _MEGA_COMMAND.sub(take, text)))
    rows = gathered(lines_of(body, _next(body, "\n", body.index("#"))), split)
    meanings = {"indel": "-", "missing": "?", "identical": ".", "matchchar": "."}
    symbols = {settings[key]: meaning for key, meaning in meanings.items() if key in settings}
    return Sequences(rows, "MEGA", symbols)


_FORMATS: dict[str, tuple[re.Pattern[str], Callable[[str], Sequences]]] = {
    "PHYLIP": (phylip.HEADER, phylip.read_phylip),
    "Stockholm": (re.compile(r"\s*+# ?STOCKHOLM"), _read_stockholm),
    "MEGA": (re.compile(r"\s*+#mega\b", re.I), _read_mega),
    "Clustal": (
        re.compile(r"\s*+(?:CLUSTAL|(?:MUSCLE|PROBCONS|MSAPROBS|Kalign|Biopython) .*alignment)"),
        _read_clustal,
    ),
    "FASTA": (re.compile(r"\s*+(?:[^>\n]++\n\s*+){0,50}>"), _read_fasta),
}
