"""The manifest of a `.selshift` file, as docs/file-format.md describes it.

These records are kept apart from the classes in memory, so that those can change while every
file ever saved still opens. Never rename or remove a field.
"""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

from msgspec import Meta

FORMAT_VERSION = 1
MANIFEST = "selshift.json"
# A file may unpack to this, or to a multiple of its own size, so any analysis can be saved.
SAFE_BYTES, MOST_EXPANSION = 2**28, 32

Index = Annotated[int, Meta(ge=0)]


@dataclass
class Header:
    """All that any release may assume of a manifest."""

    format_version: Annotated[int, Meta(ge=1)]
    written_by: str


@dataclass
class AlignmentRecord:
    kind: Literal["protein", "codon"]
    genetic_code: int
    names: list[str]
    num_sites: Annotated[int, Meta(ge=1)]
    sequences: str


@dataclass
class TreeRecord:
    labels: Annotated[list[str], Meta(min_length=2)]
    parents: str
    lengths: str


@dataclass
class ConditionRecord:
    name: str
    colour: Annotated[str, Meta(pattern=r"^#[0-9a-fA-F]{6}\Z")]


@dataclass
class TraitRecord:
    name: str
    scale: Literal["linear", "log"]
    values: dict[str, float]


@dataclass
class PaintingRecord:
    conditions: list[ConditionRecord]
    branches: str
    trait: TraitRecord | None


@dataclass
class NoticeRecord:
    topic: str
    text: str
    warning: bool


@dataclass
class SourceRecord:
    role: str
    name: str
    sha256: str


@dataclass
class DatasetRecord:
    title: str
    alignment: Index
    tree: TreeRecord
    painting: PaintingRecord
    notices: list[NoticeRecord]
    sources: list[SourceRecord]
    true_shifts: list[int] | None


@dataclass
class TableRecord:
    title: str
    header: list[str]
    rows: list[list[str]]


@dataclass
class TextRecord:
    values: list[str]
    indices: str


@dataclass
class ResultRecord:
    method: str
    options: dict[str, bool | int | float | str]
    columns: dict[str, str | TextRecord]
    untested: TextRecord
    profiles: str | None
    profile_intervals: str | None
    gene: dict[str, Any]
    tables: list[TableRecord]
    notices: list[NoticeRecord]


@dataclass
class RunRecord(ResultRecord):
    version: str
    dataset: Index
    seed: Index


@dataclass
class ComparedTreeRecord:
    name: str
    origin: str
    tree: TreeRecord
    painting: PaintingRecord
    lnl: float
    sh_p: float
    distance: Index
    conflicts: str
    lacking: Index
    events: tuple[Index, Index] | None
    results: list[ResultRecord]
    notices: list[NoticeRecord]


@dataclass
class ComparisonRecord:
    trees: Annotated[list[ComparedTreeRecord], Meta(min_length=1)]
    model: str
    seed: Index
    version: str
    notices: list[NoticeRecord]
    sources: list[SourceRecord]


@dataclass
class SpeciesRecord:
    tree: TreeRecord
    of_gene: dict[str, str]


@dataclass
class ReferenceRecord:
    name: str
    residues: Annotated[str, Meta(pattern=r"^[A-Z*-]*\Z")]
    positions: str


@dataclass
class NoteRecord:
    site: Annotated[int, Meta(ge=1)]
    text: str


@dataclass
class Manifest(Header):
    alignments: list[AlignmentRecord]
    datasets: list[DatasetRecord]
    dataset: Index
    runs: list[RunRecord]
    fdr: float
    reference: ReferenceRecord | None
    untrimmed: str | None
    collapsed: list[tuple[str, str]]
    notes: list[NoteRecord]
    comparison: ComparisonRecord | None
    species: SpeciesRecord | None
