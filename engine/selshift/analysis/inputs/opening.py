"""The steps of one load, in their order: read, match, thread, paint, prune and check."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, cast

import numpy as np

from selshift.analysis.inputs.choices import Choices
from selshift.analysis.inputs.coding import checked_alignment
from selshift.analysis.inputs.codon_threading import threaded
from selshift.analysis.inputs.gene_matching import match_genes
from selshift.analysis.inputs.measurements import Scale, painted_by_measurements
from selshift.analysis.inputs.named_tips import named_by_rows, painted_by_names, rooted
from selshift.analysis.inputs.names import NameMatch
from selshift.analysis.inputs.pruning import pruned
from selshift.analysis.inputs.reading import Reader
from selshift.analysis.inputs.trait_table import TraitColumn, trait_column
from selshift.analysis.inputs.traits import painted_by_trait
from selshift.data.alignment import Alignment
from selshift.data.dataset import Dataset
from selshift.data.genetic_code import genetic_code
from selshift.data.notice import Notice, counted, listed
from selshift.formats.files import about
from selshift.formats.residues import standardise
from selshift.formats.rows import Row, Sequences
from selshift.formats.states import are_measurements
from selshift.formats.trees import PaintedTree
from selshift.runtime.errors import SelShiftError
from selshift.runtime.job import Job

_SUFFIXES = re.compile(r"(?<=.)\.[^.]*(?:\.(?:gz|bz2|xz|zst|zip))?$")


@dataclass(frozen=True, eq=False)
class Opened:
    """A data set, with what the window shows about how it was made.

    Attributes:
        matches: How names were matched, for each of `alignment`, `cds` and `traits` that was read.
        ties: The nodes whose state in the trait is a tie.
        num_trees: How many trees the tree's file holds.
    """

    dataset: Dataset
    matches: Mapping[str, NameMatch] = field(default_factory=dict)
    ties: np.ndarray = field(default_factory=lambda: np.zeros(0, np.int64))
    num_trees: int = 1


def stem(file_name: str) -> str:
    """A file's name without its extension, or that of its compression."""
    return _SUFFIXES.sub("", file_name)


class Opening:
    """One load's choices, and what it has found so far."""

    def __init__(self, choices: Choices, job: Job) -> None:
        self.choices, self.job, self.reader = choices, job, Reader()
        self.reading = job.part(0, 0.3, "Reading")
        self.code = genetic_code(1 if choices.code is None else choices.code).number
        self.matches: dict[str, NameMatch] = {}
        self.ties = np.zeros(0, np.int64)
        self.notices: list[Notice] = []

    def read_alignment(self, source: Any) -> tuple[Sequences, bool]:
        """The standardised sequences, and whether they are nucleotides."""
        self.reading.report(0)
        sequences = self.reader.sequences(source, "alignment")
        self.reading.report(0.3)
        with about(self.reader.name("alignment")):
            return sequences, standardise(sequences, threading=self.choices.cds is not None)

    def join(
        self, sequences: Sequences, nucleotide: bool, painted: PaintedTree, traits: Any
    ) -> Opened:
        self.reading.report(0.5)
        if painted.numbered:
            painted = named_by_rows(painted, sequences.names)
        rows = self._rows_by_tip(sequences, painted)
        if self.choices.cds is not None:
            rows, nucleotide = self._threaded(rows, nucleotide, self.reading.part(0.5, 0.8)), True
        rows = self._without_empty(rows, nucleotide)
        self.reading.report(0.8)

        # The history is reconstructed before pruning, so that it is the same for every gene.
        painted = self.paint(painted, traits, [name for name, _ in rows])
        painted, old_nodes = pruned(painted, dict(rows))
        with about(self.reader.name("alignment")):
            alignment, masked = checked_alignment(rows, nucleotide, self.code)
        name = self.reader.sources["alignment"].name if "alignment" in self.reader.sources else ""
        notices = (
            _summary(alignment, sequences, name),
            *sequences.notices,
            *self.notices,
            *masked,
            *painted.notices,
        )
        title, sources = stem(name), tuple(self.reader.sources.values())
        dataset = Dataset(alignment, painted.tree, painted.painting, title, notices, sources)
        ties = np.flatnonzero(np.isin(old_nodes, self.ties))
        return Opened(dataset, self.matches, ties, self.reader.num_trees)

    def read_tree(self, source: Any) -> PaintedTree:
        painted = self.reader.tree(source, self.choices.tree_number)
        if self.choices.outgroup is None:
            return painted
        return rooted(pruned(painted, set(painted.tree.tip_names))[0], self.choices.outgroup)

    def paint(self, painted: PaintedTree, traits: Any, needed: Sequence[str]) -> PaintedTree:
        choices = self.choices
        heading = ""
        if traits is None:
            traits, heading = painted.tip_traits, painted.trait_name
            if choices.trait_scale == "auto" and painted.trait_scale:
                choices = replace(choices, trait_scale=cast(Scale, painted.trait_scale))
        if traits is not None:
            tables, tips = self.reader.tables(traits), painted.tree.tip_names
            with about(self.reader.name("traits")):
                column = trait_column(tables, tips, needed, choices.rule, choices.trait_column)
                column = replace(column, heading=heading or column.heading)
                painted = self._painted_by(column, painted, needed, choices)
            self.matches["traits"] = column.match
        elif choices.trait_column or choices.background or choices.trait_scale != "auto":
            raise SelShiftError(
                "A trait's column, scale or background was chosen without a trait table."
            )
        return painted_by_names(painted, choices.clades, choices.stems, choices.tips)

    def _painted_by(
        self, column: TraitColumn, painted: PaintedTree, needed: Sequence[str], choices: Choices
    ) -> PaintedTree:
        scale = choices.trait_scale
        if scale == "states" or (scale == "auto" and not are_measurements(column.cells.values())):
            painted, self.ties = painted_by_trait(
                painted, column, needed, choices.background, choices.ancestors, self.job
            )
            return painted
        if choices.background:
            raise SelShiftError(
                "The trait is continuous, so it has no background state. If its numbers name "
                "states, say so (--trait-scale states)."
            )
        return painted_by_measurements(painted, column, needed, scale)

    def _rows_by_tip(self, sequences: Sequences, painted: PaintedTree) -> list[Row]:
        """The sequences in the tree's order, under the tree's names."""
        names, tips, rule = sequences.names, painted.tree.tip_names, self.choices.rule
        rule.check_targets([*tips, *names])
        with about(f"{self.reader.name('alignment')} and {self.reader.name('tree')}"):
            match = self.matches["alignment"] = rule.match("alignment", names, tips)
        self.notices += match.notices()
        if spare := match.unmatched_names:
            text = f"Left out {counted(len(spare), 'sequence')} with no tip: {listed(spare)}."
            self.notices.append(Notice("pruned", text, warning=True))
        residues = dict(sequences.rows)
        return [(tip, residues[match.matched[tip]]) for tip in tips if tip in match.matched]

    def _without_empty(self, rows: list[Row], nucleotide: bool) -> list[Row]:
        blanks = b"-!N" if nucleotide else b"-!X"
        kept = [row for row in rows if row[1].lstrip(blanks)]
        if len(kept) < 2:
            name = self.reader.name("alignment")
            raise SelShiftError(f"{name}: At least two sequences must hold residues.")
        if len(kept) < len(rows):
            empty = listed(name for name, residues in rows if not residues.lstrip(blanks))
            text = f"Left out sequences that hold only gaps and unknowns: {empty}."
            self.notices.append(Notice("pruned", text, warning=True))
        return kept

    def _threaded(self, proteins: list[Row], nucleotide: bool, job: Job) -> list[Row]:
        if nucleotide:
            raise SelShiftError(
                f"{self.reader.name('alignment')}: These are nucleotides already. Coding "
                "sequences are threaded onto an alignment of proteins."
            )
        genes = self.reader.sequences(self.choices.cds, "cds")
        with about(self.reader.name("cds")):
            if not standardise(genes, aligned=False):
                raise SelShiftError("These are proteins, and coding sequences were expected.")
            headers = self.matches["alignment"].matched
            match, gene_of = match_genes(genes.names, headers, self.choices.rule)
            bases = dict(genes.rows)
            found = {tip: bases[gene] for tip, gene in gene_of.items()}
            proteins = [row for row in proteins if row[0] in found]
            rows, notices = threaded(proteins, found, self.code, job)
        self.matches["cds"] = match
        self.notices += [*genes.notices, *match.notices(), *notices]
        return rows


def _summary(alignment: Alignment, sequences: Sequences, name: str) -> Notice:
    unit = "codon" if alignment.is_codon else "amino acid"
    text = (
        f"Read {counted(len(sequences.rows), 'sequence')} of {counted(alignment.num_sites, unit)}"
    )
    if name:
        text += f" from {name} ({sequences.format})"
    if alignment.is_codon:
        text += f", in genetic code {alignment.code.number} ({alignment.code.name})"
    return Notice("read", text + ".")


def root_notices(dataset: Dataset) -> list[Notice]:
    tree = dataset.tree
    if tree.num_children[0] < 3:
        return []
    bases = sorted(tree.children(0), key=tree.clade_sizes.__getitem__)
    lineages = listed((tree.tip_names[tree.rows(node).start] for node in bases), 3)
    text = (
        f"The tree looks unrooted, so the root was put where its {len(bases):,} basal lineages "
        f"meet: those of {lineages}. To move it, root the tree on an outgroup (--outgroup)."
    )
    # A root inside the foreground turns gains of the trait into losses.
    return [
        Notice("read", text, warning=not dataset.gradient and bool(dataset.painting.branches[0]))
    ]
