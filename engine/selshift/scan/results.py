"""A finished scan, opened from its folder."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from selshift.analysis.analysis import Analysis
from selshift.analysis.detection import detect, settled_methods
from selshift.analysis.inputs.choices import Choices
from selshift.analysis.strict_json import json_bytes
from selshift.data.notice import Notice, counted
from selshift.detectors.interface import Detector
from selshift.detectors.registry import DETECTORS, detector
from selshift.report.folders import earlier_record
from selshift.runtime.errors import SelShiftError
from selshift.runtime.files import PathLike, write_file
from selshift.runtime.job import Job
from selshift.scan import outputs
from selshift.scan.account import FORMAT
from selshift.scan.columns import DONE, FAILED, SKIPPED
from selshift.scan.files import find_gene
from selshift.scan.genome import Genome
from selshift.scan.settings import Settings


class InputMoved(SelShiftError):
    """An input is not where it was. `ScanResults.relocate` takes its `role`."""

    def __init__(self, role: str, path: Path, is_folder: bool) -> None:
        super().__init__(f"The scan read {path}, which is no longer there.")
        self.role, self.path, self.is_folder = role, path, is_folder


class Note(NamedTuple):
    """What the user made of a gene. The verdict is "accepted", "rejected" or ""."""

    verdict: str = ""
    text: str = ""


@dataclass(frozen=True, eq=False)
class ScanResults:
    """Attributes:
    record: The contents of `run.json`.
    genes: The table of genes.
    """

    folder: Path
    record: Mapping[str, Any]
    genes: pa.Table

    @classmethod
    def open(cls, folder: PathLike) -> "ScanResults":
        folder = Path(folder)
        if not is_scan(folder):
            raise SelShiftError(f"{folder} holds no finished scan. Run a scan again to finish it.")
        record = earlier_record(folder)
        if record["scan_format"] > FORMAT:
            raise SelShiftError(f"The scan in {folder} needs a later release of SelShift.")
        try:
            genes = pq.ParquetFile(pa.BufferReader((folder / outputs.GENES).read_bytes())).read()
        except (OSError, pa.ArrowException) as error:
            raise SelShiftError(f"{folder / outputs.GENES} is missing or damaged.") from error
        return cls(folder, record, genes)

    @property
    def detectors(self) -> list[Detector]:
        """Those that this release knows."""
        return [DETECTORS[name] for name in self.record["options"]["methods"] if name in DETECTORS]

    @property
    def summary(self) -> str:
        genes = self.record["genes"]
        return (
            f"{counted(genes[DONE], 'gene')} done, {genes[SKIPPED]:,} skipped and "
            f"{genes[FAILED]:,} failed; {counted(self.record['sites'], 'site')}."
        )

    def findings(self, detector: Detector) -> str:
        counts, fdr = self.record["methods"][detector.key], self.record["options"]["fdr"]
        text = (
            f"{counted(counts['site_hits'], 'hit')} among {counts['sites_tested']:,} tested sites"
        )
        if counts["genes_tested"]:
            genes = counted(counts["genes_tested"], "gene")
            text += f"; {counts['gene_hits']:,} of {genes} with q ≤ {fdr:g}"
        return text

    def sites(self, gene: str | None = None, columns: list[str] | None = None) -> pa.Table:
        """The table of sites, or one gene's rows of it."""
        only = None if gene is None else [("gene", "=", gene)]
        return pq.read_table(self.folder / outputs.SITES, columns=columns, filters=only)

    def open_gene(self, gene: str, job: Job | None = None) -> Analysis:
        """Analyse one gene again by itself, on the tree and with the methods of the scan."""
        job = replace(job or Job(), seed=self.record["seed"])
        names = self.genes["gene"].to_pylist()
        if gene not in names:
            raise SelShiftError(f"The scan has no gene {gene!r}.")
        (row,) = self.genes.slice(names.index(gene), 1).to_pylist()
        genome = self._genome(job.part(0, 0.05))
        found = find_gene(genome.folders, genome.paths.values(), row["file"])
        if found.checksums["alignment"] != row["sha256"]:
            raise SelShiftError(f"{row['file']} has changed since the scan. Run the scan again.")
        settings, (dataset, _) = genome.settings, genome.match(found, job.part(0.05, 0.1))
        dataset = genome.with_usable_lengths(dataset, job.part(0.1, 0.2))
        text = (
            "This gene of a scan was analysed again by itself. Its q-values and hits are within "
            "the gene, and are not those of the whole scan."
        )
        notices = (*genome.notices, *dataset.notices, Notice("method", text, warning=True))
        dataset, fdr = replace(dataset, notices=notices), self.record["options"]["fdr"]
        known, every = dataset.without_unknown_tips(), settings.methods.items()
        methods = {name: o for name, o in every if not DETECTORS[name].refusal(known, o)}
        if not methods:
            return Analysis(dataset, fdr=fdr)
        rest, calibrate = job.part(0.2, 1), settings.calibrate
        return detect(dataset, [*methods], options=methods, fdr=fdr, calibrate=calibrate, job=rest)

    def save_figure(
        self, path: PathLike, method: str | None = None, job: Job | None = None
    ) -> None:
        """A method's Manhattan plot, QQ plot and histogram, as .pdf, .svg or .png."""
        from selshift.report.figure.style import rendered
        from selshift.scan.figure import scan_figure

        kind, shown = Path(path).suffix[1:].lower(), detector(method or self.detectors[0].name)
        if kind not in ("pdf", "svg", "png"):
            raise SelShiftError(
                f"A scan's figure is a .pdf, .svg or .png file. Its tables are in {self.folder}."
            )
        if shown not in self.detectors:
            raise SelShiftError(f"{shown.title} was not run in this scan.")
        write_file(path, rendered(lambda: scan_figure(self, shown, job or Job()), kind, []))

    def relocate(self, role: str, path: Path) -> None:
        locations = _read_json(self.folder / outputs.LOCATIONS) | {role: str(path.resolve())}
        write_file(self.folder / outputs.LOCATIONS, json_bytes(locations))

    def notes(self) -> dict[str, Note]:
        """By gene. No scan changes or removes them."""
        path = self.folder / outputs.NOTES
        saved = _read_json(path) if path.exists() else {}
        return {gene: Note(note["verdict"], note["text"]) for gene, note in saved.items()}

    def save_note(self, gene: str, note: Note) -> None:
        notes = self.notes() | {gene: note}
        kept = {name: each._asdict() for name, each in sorted(notes.items()) if any(each)}
        write_file(self.folder / outputs.NOTES, json_bytes(kept))

    def _genome(self, job: Job) -> Genome:
        record = self.record
        checksums = {source["role"]: source["sha256"] for source in record["inputs"]}
        paths = {r: Path(p) for r, p in _read_json(self.folder / outputs.LOCATIONS).items()}
        for role, path in paths.items():
            if not path.exists():
                raise InputMoved(role, path, role not in checksums)
        options = {d.name: record["methods"][d.key]["options"] for d in self.detectors}
        own = {k: v for k, v in record["options"].items() if k not in ("methods", "fdr")}
        methods, choices = settled_methods([*options], options), Choices(**record["choices"])
        genome = Genome.open(paths, Settings(methods, choices, seed=record["seed"], **own), job)
        for source in genome.sources:
            if source.sha256 != checksums.get(source.role):
                raise SelShiftError(f"{source.name} has changed since the scan. Run it again.")
        return genome


def is_scan(folder: Path) -> bool:
    return earlier_record(folder).get("kind") == "scan"


def _read_json(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes()))
    except (OSError, ValueError, TypeError) as error:
        raise SelShiftError(f"{path} is missing or damaged.") from error
