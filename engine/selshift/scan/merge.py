"""From each gene's record to the scan's tables, holding only a few genes at a time."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from tempfile import TemporaryFile
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from selshift.detectors.calibration import NullTail
from selshift.detectors.interface import Detector, MethodResult
from selshift.detectors.statistics import benjamini_hochberg
from selshift.runtime.job import Job
from selshift.scan.checkpoint import Checkpoint
from selshift.scan.columns import DONE, as_arrow, as_floats, calibrated_keys, leading_p
from selshift.scan.false_discoveries import Family, QValues, simes
from selshift.scan.ledger import Ledger
from selshift.scan.prefilter import FILTERED
from selshift.scan.tsv import tsv_bytes, tsv_lines

_ROWS_A_GROUP = 2**16
_Q_OF = {"p": "q", "p_calibrated": "q_calibrated"}
_GENE_TEST = "test_p"  # The column of a method that tests the gene as a whole.
_SMALLEST_P = 1e-300


class Merge:
    """Corrects over all sites and all genes, and enters each gene's statistics in the ledger.

    Args:
        tails: For each calibrated method, the null tail of each gene's file.
    """

    def __init__(
        self,
        ledger: Ledger,
        checkpoint: Checkpoint,
        tails: Mapping[str, Mapping[str, NullTail]],
        fdr: float,
    ) -> None:
        self._ledger, self._checkpoint, self._tails, self._fdr = ledger, checkpoint, tails, fdr
        self._rows = np.flatnonzero(ledger["status"] == DONE)
        self._types: dict[str, pa.DataType] = {}
        self._q: dict[str, QValues] = {}
        self.num_filtered = dict.fromkeys((detector.name for detector in ledger.detectors), 0)

    def write(self, parquet: IO[bytes], tsv: IO[bytes], job: Job) -> None:
        self._correct(job.part(0, 0.35))
        schema = self._schema()
        tsv.write(tsv_bytes(schema.empty_table()))
        texts = [field.name for field in schema if not pa.types.is_floating(field.type)]
        with pq.ParquetWriter(parquet, schema, compression="zstd", use_dictionary=texts) as writer:
            for rows, tables in self._groups(job.part(0.35, 1)):
                group = self._finished(rows, tables, schema)
                writer.write_table(group)
                tsv.write(tsv_lines(group))

    def _genes(self, job: Job) -> Iterator[tuple[int, pa.Table]]:
        for count, row in enumerate(self._rows.tolist()):
            job.report(count / len(self._rows))
            gene = self._ledger.genes[row]
            table = self._checkpoint.table(gene)
            for detector in self._scoring(table.schema):
                if detector.name in self._tails:
                    tail = self._tails[detector.name][gene.files["alignment"]]
                    p = tail.p_values(as_floats(table[f"{detector.key}_score"]))
                    header = f"{detector.key}_{calibrated_keys(detector.name)[0]}"
                    place = table.schema.get_field_index(header)
                    table = table.set_column(place, header, as_arrow(p, "probability"))
            yield row, table

    def _scoring(self, schema: pa.Schema) -> list[Detector]:
        """The methods that ran, as others may have refused."""
        return [d for d in self._ledger.detectors if schema.get_field_index(f"{d.key}_score") >= 0]

    def _correct(self, job: Job) -> None:
        ledger, families = self._ledger, dict[str, Family]()
        with ExitStack() as files:
            for row, table in self._genes(job):
                self._types.update(zip(table.schema.names, table.schema.types, strict=True))
                for detector in self._scoring(table.schema):
                    for header, p in self._enter_gene(row, table, detector).items():
                        if header not in families:
                            spill = files.enter_context(TemporaryFile(dir=self._checkpoint.folder))
                            families[header] = Family(spill)
                        families[header].add(p)
            self._q = {header: family.q_values() for header, family in families.items()}
        for detector in ledger.detectors:
            ledger[f"{detector.key}_q"][:] = benjamini_hochberg(ledger[f"{detector.key}_p"])

    def _enter_gene(self, row: int, table: pa.Table, detector: Detector) -> dict[str, np.ndarray]:
        """Enter a gene's statistics, and return the p-values that it adds to each family."""
        key, headers = detector.key, table.column_names
        scores = as_floats(table[f"{key}_score"])
        tested = ~np.isnan(scores)
        filtered = pc.equal(table[f"{key}_reason"], FILTERED).combine_chunks().true_count
        self.num_filtered[detector.name] += filtered
        families = {}
        for header in (f"{key}_{name}" for name in _Q_OF if f"{key}_{name}" in headers):
            p = as_floats(table[header])
            families[header] = np.concatenate([p[~np.isnan(p)], np.ones(filtered)])

        found = {"tested": np.count_nonzero(tested) + filtered}
        if tested.any():
            found |= {"top_site": np.nanargmax(scores) + 1, "score": scores[tested].mean()}
        if leading := leading_p(detector, headers):
            found["p"] = simes(families[leading])
        elif f"{key}_{_GENE_TEST}" in headers and tested.any():
            found["p"] = np.nanmin(as_floats(table[f"{key}_{_GENE_TEST}"]))
        if "p" in found:
            found["score"] = abs(np.log10(np.maximum(found["p"], _SMALLEST_P)))
        for name, value in found.items():
            self._ledger[f"{key}_{name}"][row] = value
        return families

    def _schema(self) -> pa.Schema:
        """Every column that any gene has, in the order of `detect`'s table."""
        later = [
            f"{detector.key}_{key}"
            for detector in self._ledger.detectors
            for key in (*(column.key for column in detector.columns), "hit", "reason")
        ] + ["methods_agreeing", "flags"]
        types = {"gene": pa.string(), "site": pa.int32()} | self._types
        order = sorted(types, key=lambda header: later.index(header) if header in later else -1)
        return pa.schema({header: types[header] for header in order})

    def _groups(self, job: Job) -> Iterator[tuple[list[int], list[pa.Table]]]:
        rows, tables, size = [], [], 0
        for row, table in self._genes(job):
            rows.append(row)
            tables.append(table)
            size += table.num_rows
            if size >= _ROWS_A_GROUP or row == self._rows[-1]:
                yield rows, tables
                rows, tables, size = [], [], 0

    def _finished(self, rows: list[int], tables: list[pa.Table], schema: pa.Schema) -> pa.Table:
        """Some genes' sites, with the q-values and hits of the whole scan."""
        ledger = self._ledger
        joined = pa.concat_tables([schema.empty_table(), *tables], promote_options="default")
        columns = dict(zip(schema.names, joined.combine_chunks().columns, strict=True))
        owners = np.repeat(np.arange(len(rows)), [table.num_rows for table in tables])
        columns["gene"] = pa.array(ledger["gene"][rows], pa.string()).take(owners)
        flagged, votes = columns["flags"].is_valid().to_numpy(), np.zeros(len(owners))
        for detector in self._scoring(schema):
            key = detector.key
            own = {
                column.key: as_floats(columns[header])
                for column in detector.columns
                if column.kind != "text" and (header := f"{key}_{column.key}") in columns
            }
            for p in own.keys() & _Q_OF.keys():
                own[_Q_OF[p]] = self._q[f"{key}_{p}"](own[p])
                columns[f"{key}_{_Q_OF[p]}"] = as_arrow(own[_Q_OF[p]], "probability")
            if _GENE_TEST in own:
                own[_GENE_TEST] = np.maximum(own[_GENE_TEST], ledger[f"{key}_q"][rows][owners])
            tested = columns[f"{key}_reason"].is_null().to_numpy()
            hits = tested & detector.hits(MethodResult(own, np.where(tested, "", "?")), self._fdr)
            columns[f"{key}_hit"] = as_arrow(np.where(tested, hits, np.nan), "flag")
            ran = ~np.isnan(ledger[f"{key}_tested"][rows])
            for name, which in ("hits", hits), ("flagged_hits", hits & flagged):
                ledger[f"{key}_{name}"][rows] = np.where(ran, np.bincount(owners, which), np.nan)
            votes += hits
        if "methods_agreeing" in columns:
            columns["methods_agreeing"] = as_arrow(votes, "count")
        return pa.table(columns, schema)
