"""Alignments and trees that callers hold in memory. Neither Biopython nor ete3 is imported."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from selshift.data.alignment import Alignment
from selshift.data.tree import Tree
from selshift.formats.alignments import distinct
from selshift.formats.newick import Marks
from selshift.formats.rows import Sequences, squeezed
from selshift.formats.trees import PaintedTree
from selshift.runtime.errors import SelShiftError


def sequences_of(source: Any) -> Sequences:
    """From a Biopython alignment or its records, a mapping of names to text, or an `Alignment`."""
    if isinstance(source, Sequences):
        return source
    pairs: Iterable[tuple[Any, Any]]
    if isinstance(source, Alignment):
        pairs = ((name, source.sequence(row)) for row, name in enumerate(source.names))
    elif isinstance(source, Mapping):
        pairs = ((name, getattr(row, "seq", row)) for name, row in source.items())
    elif hasattr(source, "coordinates"):  # Bio.Align.Alignment keeps the gaps apart.
        pairs = zip(map(_header, source.sequences), source, strict=True)
    elif isinstance(source, Iterable):
        pairs = ((_header(record), record.seq) for record in source)
    else:
        raise _not_a("an alignment", source)
    return distinct(Sequences([(str(name), squeezed(str(row))) for name, row in pairs], "Python"))


def tree_of(source: Any) -> PaintedTree:
    """From an ete3 tree, painted by its nodes' `Condition` or `Trait` features, or a `Tree`."""
    if isinstance(source, PaintedTree):
        return source
    marks = Marks()
    if isinstance(source, Tree):
        tree = source
    elif hasattr(source, "children") and hasattr(source, "dist"):
        tree = _ete_tree(source, marks)
    else:
        raise _not_a("a tree", source)
    return PaintedTree.of(tree, marks)


def _ete_tree(root: Any, marks: Marks) -> Tree:
    parents: list[int] = []
    lengths, labels = [], []
    stack = [(root, -1)]
    while stack:
        node, parent = stack.pop()
        number = len(parents)
        parents.append(parent)
        lengths.append(math.nan if node.dist is None else node.dist)
        labels.append(str(node.name or ""))
        for feature in "trait", "Trait", "condition", "Condition":
            if hasattr(node, feature):
                marks.tags[number] = str(getattr(node, feature))
        stack += [(child, number) for child in reversed(node.children)]
    return Tree(np.array(parents), np.array(lengths), tuple(labels))


def _header(record: Any) -> str:
    if not hasattr(record, "id"):
        raise _not_a("a sequence record", record)
    whole = record.description.split()[:1] == [record.id]
    return record.description if whole else record.id


def _not_a(what: str, source: object) -> SelShiftError:
    return SelShiftError(f"Expected a file's path or {what}, and got {type(source).__name__}.")
