"""Analyses that the tests of saving and exporting share."""

from dataclasses import replace

import numpy as np

from selshift.analysis.detection import detect
from selshift.analysis.numbering import reference_from_row
from selshift.data.alignment import Alignment
from selshift.data.dataset import Dataset, Source
from selshift.data.notice import Notice
from selshift.data.painting import Painting
from selshift.data.tree import Tree
from selshift.runtime.job import Job

PLAIN_NAMES = tuple(f"Genus_{letter * 3}" for letter in "abcdefghijkl")
AWKWARD_NAMES = (
    "=1+1",
    "$x^2$ \\alpha",
    "<script>document.title='ran'</script>",
    "a; print(1) #",
    'tab\t"quoted", it\'s',
    "_Émile 种",
    "@SUM(A1)",
    "{{ 7 * 7 }} &amp;",
    "line\nprint(2)",
    "-2",
    "http://example.org",
    "bell\x07",
)


def small_dataset(columns, names=PLAIN_NAMES, conditions=("C3", "C4")):
    """Three clades of ((a, b), (c, d)) under the root. Each (c, d) is an origin of the trait.

    A column is twelve letters, or twelve codons with spaces between them.
    """
    shape = np.array([-1, 0, 1, 1, 0, 4, 4])
    parents = np.r_[-1, *(np.r_[0, shape[1:] + start] for start in (1, 8, 15))]
    tips = iter(names)
    labels = tuple("" if node in parents else next(tips) for node in range(22))
    tree = Tree(parents, np.r_[0, *[0.1, 0.1, 0.1, 0.1, 0.4, 0.1, 0.1] * 3], labels)
    codons = " " in columns[0]
    rows = zip(*(column.split() if codons else column for column in columns), strict=True)
    sequences = dict(zip(names, map("".join, rows), strict=True))
    alignment = Alignment.from_strings(sequences, "codon" if codons else "protein")
    return Dataset(alignment, tree, Painting.of([0, *[0, 0, 0, 0, 1, 1, 1] * 3], conditions))


def small_analysis(awkward=False):
    """Site 2 is a hit, site 1 is invariant, and the reference has a gap at site 3."""
    names = AWKWARD_NAMES if awkward else PLAIN_NAMES
    columns = ["M" * 12, "AASS" * 3, "-KRKKRKK-KKR", "LILI" * 3, "-" * 12]
    dataset = replace(
        small_dataset(columns, names, names[:2] if awkward else ("C3", "C4")),
        title=names[2] if awkward else "gene",
        notices=(Notice("read", f"Read {names[2]}.", warning=True),),
        sources=(Source("alignment", "gene.fasta", "0" * 64), Source("tree", "t.nhx", "1" * 64)),
    )
    return replace(
        detect(dataset, "multinomial", job=Job(1, 7)),
        reference=reference_from_row(dataset.alignment, names[0], 779),
        notes={2: names[0], 3: names[4] + names[8]},
    )
