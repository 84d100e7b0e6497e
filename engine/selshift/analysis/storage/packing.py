"""Turn an analysis into a manifest and the members that it names."""

import io
from collections.abc import Iterable

import numpy as np

from selshift.analysis.analysis import Analysis, Run
from selshift.analysis.numbering import Reference
from selshift.analysis.rivals.comparison import Comparison
from selshift.analysis.storage import schema
from selshift.data.alignment import Alignment
from selshift.data.dataset import Dataset, Source
from selshift.data.notice import Notice
from selshift.data.painting import Painting
from selshift.data.tree import Tree
from selshift.detectors.interface import MethodResult
from selshift.phylogeny.reconciliation import Species
from selshift.version import __version__


def pack(analysis: Analysis) -> tuple[schema.Manifest, dict[str, bytes]]:
    runs = {**analysis.unknown_runs, **analysis.runs}
    used = dict.fromkeys([analysis.dataset, *(run.dataset for run in runs.values())])
    # Largest first, so that a pruned data set finds its sequences already stored.
    datasets = sorted(used, key=lambda dataset: -dataset.alignment.num_sequences)
    packer = _Packer()
    dataset_records = [packer.dataset(dataset) for dataset in datasets]
    manifest = schema.Manifest(
        format_version=schema.FORMAT_VERSION,
        written_by=__version__,
        alignments=list(packer.alignments.values()),
        datasets=dataset_records,
        dataset=datasets.index(analysis.dataset),
        runs=[packer.run(name, run, datasets.index(run.dataset)) for name, run in runs.items()],
        fdr=analysis.fdr,
        reference=packer.reference(analysis.reference) if analysis.reference else None,
        untrimmed=None if analysis.untrimmed is None else packer.array(analysis.untrimmed, "i4"),
        collapsed=list(analysis.collapsed),
        notes=[schema.NoteRecord(site, text) for site, text in sorted(analysis.notes.items())],
        comparison=packer.comparison(analysis.comparison) if analysis.comparison else None,
        species=packer.species(analysis.species) if analysis.species else None,
    )
    return manifest, packer.members


class _Packer:
    def __init__(self) -> None:
        self.members: dict[str, bytes] = {}
        self.alignments: dict[Alignment, schema.AlignmentRecord] = {}

    def member(self, content: bytes, suffix: str) -> str:
        name = f"data/{len(self.members)}.{suffix}"
        self.members[name] = content
        return name

    def array(self, values: np.ndarray, dtype: str = "f8") -> str:
        return self.member(np.asarray(values, f"<{dtype}").tobytes(), dtype)

    def text(self, values: np.ndarray) -> schema.TextRecord:
        index_of: dict[str, int] = {}
        indices = [index_of.setdefault(value, len(index_of)) for value in values.tolist()]
        return schema.TextRecord(list(index_of), self.array(np.array(indices), "i4"))

    def alignment(self, alignment: Alignment) -> int:
        for index, stored in enumerate(self.alignments):
            if _contains(stored, alignment):
                return index
        # One join of a large alignment would hold the GIL, and stall the window as it autosaves.
        lines = io.BytesIO()
        for row in range(alignment.num_sequences):
            lines.write(f"{alignment.sequence(row)}\n".encode())
        self.alignments[alignment] = schema.AlignmentRecord(
            kind=alignment.alphabet.kind,
            genetic_code=alignment.code.number,
            names=list(alignment.names),
            num_sites=alignment.num_sites,
            sequences=self.member(lines.getvalue(), "txt"),
        )
        return len(self.alignments) - 1

    def dataset(self, dataset: Dataset) -> schema.DatasetRecord:
        return schema.DatasetRecord(
            title=dataset.title,
            alignment=self.alignment(dataset.alignment),
            tree=self.tree(dataset.tree),
            painting=self.painting(dataset.painting),
            notices=_notices(dataset.notices),
            sources=_sources(dataset.sources),
            true_shifts=None if dataset.true_shifts is None else list(dataset.true_shifts),
        )

    def tree(self, tree: Tree) -> schema.TreeRecord:
        parents, lengths = self.array(tree.parents, "i4"), self.array(tree.lengths)
        return schema.TreeRecord(list(tree.labels), parents, lengths)

    def painting(self, painting: Painting) -> schema.PaintingRecord:
        conditions = [schema.ConditionRecord(c.name, c.colour) for c in painting.conditions]
        trait = painting.trait
        measured = (
            schema.TraitRecord(trait.name, trait.scale, dict(trait.values)) if trait else None
        )
        return schema.PaintingRecord(conditions, self.array(painting.branches, "i4"), measured)

    def run(self, method: str, run: Run, dataset: int) -> schema.RunRecord:
        result = vars(self.result(method, run.result))
        return schema.RunRecord(**result, version=run.version, dataset=dataset, seed=run.seed)

    def result(self, method: str, result: MethodResult) -> schema.ResultRecord:
        profiles, intervals = result.profiles, result.profile_intervals
        return schema.ResultRecord(
            method=method,
            options=dict(result.options),
            columns={
                key: self.text(values) if values.dtype.kind in "UOT" else self.array(values)
                for key, values in result.columns.items()
            },
            untested=self.text(result.untested),
            profiles=None if profiles is None else self.array(profiles),
            profile_intervals=None if intervals is None else self.array(intervals),
            gene=dict(result.gene),
            tables=[
                schema.TableRecord(table.title, list(table.header), list(map(list, table.rows)))
                for table in result.tables
            ],
            notices=_notices(result.notices),
        )

    def comparison(self, comparison: Comparison) -> schema.ComparisonRecord:
        trees = [
            schema.ComparedTreeRecord(
                name=each.name,
                origin=each.origin,
                tree=self.tree(each.tree),
                painting=self.painting(each.painting),
                lnl=each.lnl,
                sh_p=each.sh_p,
                distance=each.distance,
                conflicts=self.array(each.conflicts),
                lacking=each.lacking,
                events=each.events,
                results=[self.result(*named) for named in each.results.items()],
                notices=_notices(each.notices),
            )
            for each in comparison.trees
        ]
        notices, sources = _notices(comparison.notices), _sources(comparison.sources)
        return schema.ComparisonRecord(
            trees, comparison.model, comparison.seed, comparison.version, notices, sources
        )

    def species(self, species: Species) -> schema.SpeciesRecord:
        return schema.SpeciesRecord(self.tree(species.tree), dict(species.of_gene))

    def reference(self, reference: Reference) -> schema.ReferenceRecord:
        positions = self.array(reference.positions, "i4")
        return schema.ReferenceRecord(reference.name, reference.residues, positions)


def _notices(notices: Iterable[Notice]) -> list[schema.NoticeRecord]:
    return [schema.NoticeRecord(n.topic, n.text, bool(n.warning)) for n in notices]


def _sources(sources: Iterable[Source]) -> list[schema.SourceRecord]:
    return [schema.SourceRecord(s.role, s.name, s.sha256) for s in sources]


def _contains(whole: Alignment, part: Alignment) -> bool:
    rows = {name: row for row, name in enumerate(whole.names)}
    return whole.alphabet == part.alphabet and all(
        name in rows and np.array_equal(whole.cells(rows[name]), part.cells(row))
        for row, name in enumerate(part.names)
    )
