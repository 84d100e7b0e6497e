"""Finished work, as one small file for each gene.

A file's name is a digest of everything that decided its contents, and it appears whole or not at
all. So any worker may write one at any time, and one from other inputs is never found.
"""

import hashlib
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa
from filelock import FileLock, Timeout

from selshift.analysis.strict_json import json_bytes
from selshift.report.provenance import versions
from selshift.runtime.errors import SelShiftError
from selshift.runtime.files import write_file
from selshift.scan.files import Gene
from selshift.scan.genome import Genome

FOLDER, DIGEST_LENGTH = "checkpoint", 24
RESULTS, NULL = "results", "null"
RESUME = "The finished genes are kept: put that right, and run the scan again."
_PACKING = pa.ipc.IpcWriteOptions(compression="zstd", use_threads=False)
_UNPACKING = pa.ipc.IpcReadOptions(use_threads=False)


@dataclass(frozen=True)
class Checkpoint:
    """The records of one set of settings. A gene has its `RESULTS`, and perhaps a `NULL` sample."""

    folder: Path

    @classmethod
    def of(cls, genome: Genome, output: Path) -> "Checkpoint":
        shared = [(source.role, source.sha256) for source in genome.sources]
        return cls(output / FOLDER / _digest([versions(), genome.settings, shared]))

    def path(self, gene: Gene, kind: str = RESULTS) -> Path:
        return self.folder / f"{_digest([gene.files, gene.checksums])}.{kind}"

    def has(self, gene: Gene, kind: str = RESULTS) -> bool:
        return not gene.problem and self.path(gene, kind).is_file()

    def save(self, gene: Gene, kind: str, table: pa.Table, facts: Mapping[str, Any]) -> None:
        write_file(self.path(gene, kind), packed(table, facts))

    def table(self, gene: Gene, kind: str = RESULTS) -> pa.Table:
        with self._reader(gene, kind) as reader:
            return reader.read_all().replace_schema_metadata()

    def facts(self, gene: Gene) -> dict[str, Any]:
        with self._reader(gene, RESULTS) as reader:
            return json.loads(reader.schema.metadata[b"facts"])

    def holds_other_work(self) -> bool:
        return any(self.folder.parent.glob(f"*/*.{RESULTS}"))

    @contextmanager
    def _reader(self, gene: Gene, kind: str) -> Iterator[pa.ipc.RecordBatchFileReader]:
        path = self.path(gene, kind)
        try:
            yield pa.ipc.open_file(path.read_bytes(), options=_UNPACKING)
        except (OSError, pa.ArrowException) as error:
            raise SelShiftError(
                f"The saved work on {gene.name} is damaged. Delete {path}, and run the scan again."
            ) from error

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Keep other scans out. The system frees the lock if this one is killed."""
        output = self.folder.parent.parent
        lock = FileLock(self.folder.parent / "lock", timeout=0)
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            lock.acquire()
        except Timeout:
            raise SelShiftError(f"Another scan is writing in {output}.") from None
        except OSError as error:
            raise SelShiftError(f"Cannot write in {output}: {error.strerror}.") from error
        try:
            yield
        finally:
            # A worker that was killed as it wrote, in this scan or an earlier one, leaves a draft.
            for draft in self.folder.glob(".*.part"):
                with suppress(OSError):
                    draft.unlink()
            lock.release()


def packed(table: pa.Table, facts: Mapping[str, Any]) -> bytes:
    table = table.replace_schema_metadata({"facts": json_bytes(facts, None)})
    stream = pa.BufferOutputStream()
    with pa.ipc.new_file(stream, table.schema, options=_PACKING) as writer:
        writer.write_table(table)
    return stream.getvalue().to_pybytes()


def _digest(value: Any) -> str:
    return hashlib.sha256(json_bytes(value, None)).hexdigest()[:DIGEST_LENGTH]
