"""Rebuild an analysis from a manifest and its members, trusting neither."""

import math
import zipfile
from typing import cast

import numpy as np

from selshift.analysis.analysis import Analysis, Run
from selshift.analysis.numbering import Reference
from selshift.analysis.rivals.comparison import ComparedTree, Comparison
from selshift.analysis.storage import schema
from selshift.data.alignment import Alignment
from selshift.data.alphabet import BASE_LETTERS, PROTEIN_LETTERS, alphabet
from selshift.data.dataset import Dataset, Source
from selshift.data.genetic_code import AMINO_ACIDS
from selshift.data.notice import Notice, Topic
from selshift.data.painting import Condition, Painting
from selshift.data.trait import Trait
from selshift.data.tree import Tree
from selshift.detectors.interface import DEFAULT_FDR, GeneTable, MethodResult
from selshift.detectors.registry import DETECTORS
from selshift.phylogeny.reconciliation import Species


class Members:
    """An archive's members. It counts what they unpack to, so a small file cannot fill memory."""

    def __init__(self, archive: zipfile.ZipFile, size: int) -> None:
        self._archive = archive
        self._room = max(schema.SAFE_BYTES, schema.MOST_EXPANSION * size)

    def charge(self, size: int) -> None:
        self._room -= size
        _require(self._room >= 0, "it unpacks to more than any analysis of its size")

    def read(self, name: str, most: float = math.inf) -> bytes:
        _require(name in self._archive.NameToInfo, f"{name} is missing")
        entry = self._archive.getinfo(name)
        _require(entry.file_size <= most, f"{name} is too large")
        known = entry.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
        _require(known, f"{name} has an unknown compression")
        self.charge(entry.file_size)
        with self._archive.open(entry) as member:
            return member.read(entry.file_size + 1)  # Reaching the end verifies the checksum.

    def array(self, name: str, *shape: int, dtype: str = "f8") -> np.ndarray:
        size = math.prod(shape) * np.dtype(dtype).itemsize
        content = self.read(name, size)
        _require(len(content) == size, f"{name} is too short")
        return np.frombuffer(content, f"<{dtype}").reshape(shape)

    def column(self, record: str | schema.TextRecord, num_sites: int) -> np.ndarray:
        if isinstance(record, str):
            return self.array(record, num_sites)
        return np.array(record.values, object)[self.array(record.indices, num_sites, dtype="u4")]


def unpack(manifest: schema.Manifest, members: Members) -> Analysis:
    lengths = {record.num_sites for record in manifest.alignments}
    _require(len(lengths) == 1, "its alignments differ in length")
    (num_sites,) = lengths
    _require(all(note.site <= num_sites for note in manifest.notes), "a note has no site")
    alignments = [_alignment(record, members) for record in manifest.alignments]
    datasets = [_dataset(r, alignments[r.alignment], members) for r in manifest.datasets]
    runs = {r.method: _run(r, datasets[r.dataset], members) for r in manifest.runs}
    reference = None
    if record := manifest.reference:
        positions = members.array(record.positions, num_sites, dtype="i4")
        reference = Reference(record.name, positions, record.residues)
    untrimmed = manifest.untrimmed
    analysis = Analysis(
        datasets[manifest.dataset],
        runs={name: run for name, run in runs.items() if name in DETECTORS},
        unknown_runs={name: run for name, run in runs.items() if name not in DETECTORS},
        fdr=manifest.fdr,
        reference=reference,
        untrimmed=None if untrimmed is None else members.array(untrimmed, num_sites, dtype="i4"),
        collapsed=tuple(manifest.collapsed),
        notes={note.site: note.text for note in manifest.notes},
        comparison=_comparison(manifest.comparison, num_sites, members)
        if manifest.comparison
        else None,
        species=_species(manifest.species, members) if manifest.species else None,
    )
    for method in analysis.runs:
        try:
            analysis.hits(method)
        except (KeyError, TypeError) as error:
            raise ValueError(f"the results of {method} are incomplete") from error
    return analysis


def _alignment(record: schema.AlignmentRecord, members: Members) -> Alignment:
    letters = alphabet(record.kind, record.genetic_code)
    shape = len(record.names), record.num_sites * letters.width + 1
    characters = members.array(record.sequences, *shape, dtype="u1")[:, :-1]
    allowed = BASE_LETTERS if record.kind == "codon" else PROTEIN_LETTERS
    strangers = characters.tobytes().translate(None, allowed.encode())
    _require(not strangers, "a sequence has an unknown letter")
    return Alignment(tuple(record.names), letters.encode(characters), letters)


def _dataset(record: schema.DatasetRecord, alignment: Alignment, members: Members) -> Dataset:
    tree = _tree(record.tree, members)
    if tree.tip_names != alignment.names:
        rows = {name: row for row, name in enumerate(alignment.names)}
        _require(rows.keys() >= set(tree.tip_names), "a tip has no sequence")
        members.charge(tree.num_tips * alignment.tokens[0].nbytes)
        alignment = alignment.with_rows([rows[name] for name in tree.tip_names])
    shifts = record.true_shifts
    _require(all(0 < site <= alignment.num_sites for site in shifts or ()), "a shift has no site")
    return Dataset(
        alignment,
        tree,
        _painting(record.painting, tree, members),
        title=record.title,
        notices=_notices(record.notices),
        sources=_sources(record.sources),
        true_shifts=None if shifts is None else tuple(shifts),
    )


def _tree(record: schema.TreeRecord, members: Members) -> Tree:
    nodes = np.arange(len(record.labels))
    parents = members.array(record.parents, len(nodes), dtype="i4")
    lengths = members.array(record.lengths, len(nodes))
    descends = parents[0] == -1 and ((parents[1:] >= 0) & (parents[1:] < nodes[1:])).all()
    _require(descends, "a tree is not connected")
    _require(not np.isinf(lengths).any(), "a branch is infinitely long")
    tree, order = Tree.from_parents(parents, lengths, record.labels)
    _require(np.array_equal(order, nodes), "a tree's nodes are out of order")
    return tree


def _painting(record: schema.PaintingRecord, tree: Tree, members: Members) -> Painting:
    trait = record.trait
    return Painting(
        members.array(record.branches, tree.num_nodes, dtype="i4"),
        tuple(Condition(c.name, c.colour) for c in record.conditions),
        Trait(trait.name, trait.values, trait.scale == "log") if trait else None,
    )


def _run(record: schema.RunRecord, dataset: Dataset, members: Members) -> Run:
    result = _result(record, dataset.alignment.num_sites, dataset.painting, members)
    return Run(result, dataset, record.seed, record.version)


def _result(
    record: schema.ResultRecord, num_sites: int, painting: Painting, members: Members
) -> MethodResult:
    shape = num_sites, painting.num_conditions, len(AMINO_ACIDS)
    profiles, intervals = record.profiles, record.profile_intervals
    _require(isinstance(record.columns.get("score"), str), f"{record.method} has no scores")
    return MethodResult(
        columns={key: members.column(values, num_sites) for key, values in record.columns.items()},
        untested=members.column(record.untested, num_sites),
        profiles=None if profiles is None else members.array(profiles, *shape),
        profile_intervals=None if intervals is None else members.array(intervals, *shape, 2),
        gene=record.gene,
        tables=tuple(
            GeneTable(table.title, tuple(table.header), tuple(map(tuple, table.rows)))
            for table in record.tables
        ),
        notices=_notices(record.notices),
        options=record.options,
    )


def _comparison(record: schema.ComparisonRecord, num_sites: int, members: Members) -> Comparison:
    trees = tuple(_compared(each, num_sites, members) for each in record.trees)
    alike = {(frozenset(each.tree.tip_names), frozenset(each.results)) for each in trees}
    _require(len(alike) == 1, "its rival trees differ in their tips or methods")
    notices, sources = _notices(record.notices), _sources(record.sources)
    comparison = Comparison(trees, record.model, record.seed, notices, sources, record.version)
    for method in comparison.methods:
        comparison.hits(method, DEFAULT_FDR)  # Fails if a column is missing.
    return comparison


def _compared(record: schema.ComparedTreeRecord, num_sites: int, members: Members) -> ComparedTree:
    tree = _tree(record.tree, members)
    painting = _painting(record.painting, tree, members)
    return ComparedTree(
        name=record.name,
        origin=record.origin,
        tree=tree,
        painting=painting,
        lnl=record.lnl,
        sh_p=record.sh_p,
        distance=record.distance,
        conflicts=members.array(record.conflicts, tree.num_tips),
        lacking=record.lacking,
        events=record.events,
        results={r.method: _result(r, num_sites, painting, members) for r in record.results},
        notices=_notices(record.notices),
    )


def _species(record: schema.SpeciesRecord, members: Members) -> Species:
    tree = _tree(record.tree, members)
    _require(set(record.of_gene.values()) <= set(tree.tip_names), "a gene has no species")
    return Species(tree, record.of_gene)


def _sources(records: list[schema.SourceRecord]) -> tuple[Source, ...]:
    return tuple(Source(s.role, s.name, s.sha256) for s in records)


def _notices(records: list[schema.NoticeRecord]) -> tuple[Notice, ...]:
    return tuple(Notice(cast(Topic, n.topic), n.text, n.warning) for n in records)


def _require(holds: object, fault: str) -> None:
    if not holds:
        raise ValueError(fault)
