"""From users' files to a data set."""

from pathlib import Path
from typing import NamedTuple

from selshift.data.alignment import Alignment
from selshift.data.dataset import Dataset
from selshift.data.notice import Notice
from selshift.data.painting import Painting
from selshift.data.tree import Tree
from selshift.formats.files import FilePath, about, read_file
from selshift.formats.newick import parse_newick
from selshift.formats.tree_marks import painted_by_marks
from selshift.runtime.job import Job


class PaintedTree(NamedTuple):
    tree: Tree
    painting: Painting
    notices: tuple[Notice, ...]


def load_tree(tree: FilePath) -> PaintedTree:
    """Open a painted tree alone."""
    file = read_file(tree)
    with about(file.name):
        found, painting, notices = painted_by_marks(*parse_newick(file.text))
    return PaintedTree(found, painting, tuple(notices))


def load(
    alignment: FilePath,
    tree: FilePath,
    traits: FilePath | None = None,
    *,
    code: int | None = None,
    job: Job | None = None,
) -> Dataset:
    """Open a FASTA alignment and a painted tree with the same names."""
    file = read_file(alignment)
    records = (record.partition("\n") for record in file.text.split(">")[1:])
    rows = {name.strip(): "".join(row.split()).upper() for name, _, row in records}
    painted = load_tree(tree)
    rows = {name: rows[name] for name in painted.tree.tip_names}
    if any("L" in row for row in rows.values()):
        read = Alignment.from_strings(rows, "protein")
    else:
        rows = {name: row.replace("X", "N") for name, row in rows.items()}
        read = Alignment.from_strings(rows, "codon", code or 1)
    sources = (file.source("alignment"), read_file(tree).source("tree"))
    return Dataset(read, painted.tree, painted.painting, Path(alignment).stem, sources=sources)
