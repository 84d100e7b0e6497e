"""Take each input from a file or from memory, and keep the record of the files."""

import os
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from selshift.data.dataset import Source
from selshift.data.notice import Notice, counted
from selshift.formats.alignments import read_sequences, sequence_format
from selshift.formats.files import InputFile, about, read_file
from selshift.formats.objects import sequences_of, tree_of
from selshift.formats.rows import Sequences
from selshift.formats.tables import Table, read_tables
from selshift.formats.trees import PaintedTree, TreeFile
from selshift.runtime.errors import SelShiftError

_IN_MEMORY = {
    "alignment": "The alignment",
    "cds": "The coding sequences",
    "tree": "The tree",
    "traits": "The traits",
}


class Reader:
    def __init__(self) -> None:
        self.sources: dict[str, Source] = {}
        self.num_trees = 1

    def name(self, role: str) -> str:
        """What messages call an input."""
        return self.sources[role].name if role in self.sources else _IN_MEMORY[role]

    def sequences(self, source: Any, role: str) -> Sequences:
        file = self._text_file(source, role)
        with about(self.name(role)):
            return read_sequences(file.text) if file else sequences_of(source)

    def tree(self, source: Any, number: int | None) -> PaintedTree:
        file = self._text_file(source, "tree")
        with about(self.name("tree")):
            if not file:
                return tree_of(source)
            trees = TreeFile(file.text)
            painted = trees.read(1 if number is None else number)
        self.num_trees = len(trees)
        text = f"Read a tree of {counted(painted.tree.num_tips, 'tip')} from {file.name}."
        if len(trees) > 1:
            text += f" It is number {number or 1} of the file's {len(trees):,} trees."
        unasked = len(trees) > 1 and number is None
        notice = Notice(
            "read", text + " You can choose another (--tree-number N)." * unasked, unasked
        )
        return replace(painted, notices=(notice, *painted.notices))

    def tables(self, source: Any) -> dict[str, Table]:
        if isinstance(source, Mapping):
            rows = [[str(k), "NA" if state is None else str(state)] for k, state in source.items()]
            return {"": rows}
        if not isinstance(source, str | os.PathLike):
            raise SelShiftError("Give the traits as a file's path, or as a state for each name.")
        file = self._file(source, "traits")
        with about(file.name):
            if sequence_format(file.text) == "FASTA" and file.text.startswith(">"):
                raise SelShiftError("This is an alignment, and a table of traits was expected.")
            return read_tables(file)

    def _file(self, path: Any, role: str) -> InputFile:
        file = read_file(path)
        self.sources[role] = file.source(role)
        return file

    def _text_file(self, source: Any, role: str) -> InputFile | None:
        if not isinstance(source, str | os.PathLike):
            return None
        file = self._file(source, role)
        if file.workbook:
            raise SelShiftError(f"{file.name}: This is a workbook, which can only hold traits.")
        return file
