"""The files that a scan leaves."""

import io
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from selshift.analysis.strict_json import json_bytes
from selshift.detectors.interface import Detector
from selshift.detectors.registry import DETECTORS
from selshift.formats.files import checksum
from selshift.report.delimited import plain_text
from selshift.report.folders import RECORD, check_folder, earlier_files, earlier_record, kept_name
from selshift.runtime.errors import SelShiftError
from selshift.runtime.files import check_not_in_use
from selshift.scan.checkpoint import DIGEST_LENGTH, FOLDER, RESUME
from selshift.scan.ledger import Ledger
from selshift.scan.tsv import tsv_bytes

LOCATIONS, NOTES, DRY_RUN = "locations.json", "notes.json", "dry-run.tsv"
SITES, SITES_TSV, GENES, GENES_TSV = "sites.parquet", "sites.tsv", "genes.parquet", "genes.tsv"
METHODS_TEXT, PAINTED_TREE = "methods.txt", "painted-tree.nhx"
_LISTS = ("{}.rnk", "{}_hits.txt", "{}_background.txt")

# `RECORD` is the first to go and the last to come, so a folder that has it is complete.
_RESULTS = (
    *(RECORD, SITES, SITES_TSV, GENES, GENES_TSV, LOCATIONS, METHODS_TEXT, PAINTED_TREE),
    *(pattern.format(detector.key) for detector in DETECTORS.values() for pattern in _LISTS),
)


def check_output(output: Path, inputs: Iterable[Path]) -> None:
    """Refuse a folder in which the results would replace anything but an earlier scan's."""
    for path in inputs:
        if path == output or (path.parent == output and path.name in _RESULTS):
            raise SelShiftError(f"The results need a folder of their own, apart from {path}.")
    check_folder(output, "scan")
    if not (earlier_record(output) or any((output / FOLDER).glob("[0-9a-f]" * DIGEST_LENGTH))):
        for path in (output / name for name in (*_RESULTS, DRY_RUN) if (output / name).exists()):
            raise SelShiftError(
                f"{path} is not from a scan, and would be replaced. Choose another folder."
            )


def edited_results(output: Path) -> list[Path]:
    return sorted(output / name for name, same in earlier_files(output).items() if not same)


class Drafts:
    """New results, which replace all the old ones only when all are on the disk."""

    def __init__(self, output: Path) -> None:
        self._output, self._names = output, list[str]()

    def __enter__(self) -> "Drafts":
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        for name in _RESULTS:
            with suppress(OSError):
                self._draft(name).unlink()
        if isinstance(error, OSError):
            raise SelShiftError(
                f"Cannot write the results in {self._output}: {error.strerror or error}. {RESUME}"
            ) from error

    @contextmanager
    def open(self, name: str) -> Iterator[IO[bytes]]:
        self._names.append(name)
        with self._draft(name).open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())

    def publish(self, contents: Mapping[str, bytes], record: Mapping[str, Any]) -> None:
        """Add these small files and the record, and put everything in its place."""
        for name, content in contents.items():
            with self.open(name) as file:
                file.write(content)
        files = {name: checksum(self._draft(name)) for name in self._names if name != LOCATIONS}
        with self.open(RECORD) as file:
            file.write(json_bytes({**record, "files": files}))
        for path in edited_results(self._output):
            path.rename(kept_name(path))
        for name in _RESULTS:
            check_not_in_use(self._output / name)
        for name in _RESULTS:
            (self._output / name).unlink(missing_ok=True)
        for name in self._names:
            self._draft(name).replace(self._output / name)

    def _draft(self, name: str) -> Path:
        return self._output / FOLDER / f"{name}.part"


def gene_files(table: pa.Table) -> dict[str, bytes]:
    parquet = io.BytesIO()
    pq.write_table(table, parquet, compression="zstd")
    return {GENES: parquet.getvalue(), GENES_TSV: tsv_bytes(table)}


def enrichment_files(ledger: Ledger, detector: Detector, fdr: float) -> dict[str, bytes]:
    """The ranked genes, the significant ones, and all that could have been."""
    scores, q = ledger[f"{detector.key}_score"], ledger[f"{detector.key}_q"]
    tested = np.flatnonzero(~np.isnan(scores))
    ranked = tested[np.argsort(-scores[tested], kind="stable")]
    names = [plain_text(name) for name in ledger["gene"]]
    called = ledger[f"{detector.key}_hits"] > 0 if np.isnan(q).all() else q <= fdr
    lists = (
        (f"{names[row]}\t{float(scores[row])}" for row in ranked),
        (names[row] for row in ranked if called[row]),
        (names[row] for row in tested),
    )
    return {
        pattern.format(detector.key): "".join(f"{line}\n" for line in lines).encode()
        for pattern, lines in zip(_LISTS, lists, strict=True)
    }
