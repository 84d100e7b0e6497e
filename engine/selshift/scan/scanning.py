"""Run a scan, or try it dry."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from selshift.analysis.analysis import check_fdr
from selshift.analysis.detection import settled_methods
from selshift.analysis.inputs.choices import Choices
from selshift.analysis.strict_json import json_bytes
from selshift.data.genetic_code import genetic_code
from selshift.data.notice import Notice, counted
from selshift.detectors.interface import DEFAULT_FDR, Options
from selshift.detectors.registry import DEFAULT_METHODS
from selshift.formats.writers import nhx_text
from selshift.report.folders import kept_name
from selshift.runtime.errors import SelShiftError
from selshift.runtime.files import PathLike, write_file
from selshift.runtime.job import Job
from selshift.scan import outputs, tasks
from selshift.scan.account import scan_methods_text, scan_record
from selshift.scan.checkpoint import NULL, Checkpoint
from selshift.scan.columns import DONE, FAILED, SKIPPED
from selshift.scan.files import Gene, find_genes
from selshift.scan.genome import Genome
from selshift.scan.ledger import Ledger
from selshift.scan.merge import Merge
from selshift.scan.results import ScanResults
from selshift.scan.settings import Paralogues, Settings
from selshift.scan.sharing import DONORS_EACH, STRATA, null_tails, stratify
from selshift.scan.tsv import tsv_bytes
from selshift.scan.workers import Cluster, LocalPool, WorkerDied, Workers, spread

READY = "ready"
_TIMED_GENES = 3
_DIED = tasks.Failure("Every worker that took it died, perhaps for lack of memory.")


@dataclass(frozen=True, eq=False)
class DryRun:
    """Attributes:
    genes: As in `genes.tsv`, with the status `ready` for `done`, and no results.
    seconds: The processor time that the unfinished genes would take.
    disk: The bytes that the whole scan would take.
    """

    genes: pa.Table
    seconds: float
    workers: int
    disk: float

    @property
    def summary(self) -> str:
        statuses = Counter(self.genes["status"].to_pylist())
        minutes = self.seconds / self.workers / 60
        time = counted(round(minutes), "minute") if minutes < 90 else f"{minutes / 60:,.1f} hours"
        disk = (
            f"{self.disk / 1e9:,.1f} GB" if self.disk > 1e9 else f"{self.disk / 1e6 + 0.5:.0f} MB"
        )
        return (
            f"Of {counted(len(self.genes), 'file')}, {statuses[READY]:,} can be analysed, "
            f"{statuses[SKIPPED]:,} would be skipped and {statuses[FAILED]:,} would fail. The scan "
            f"would take {'under a minute' if minutes < 1 else 'about ' + time} on "
            f"{counted(self.workers, 'worker')}, and about {disk} of disk."
        )


@dataclass(frozen=True, eq=False)
class Scan:
    """A scan whose settings and species tree have been checked, and whose genes are known."""

    genome: Genome
    genes: Sequence[Gene]
    output: Path
    checkpoint: Checkpoint
    fdr: float
    notices: tuple[Notice, ...]

    @classmethod
    def prepare(
        cls,
        folder: PathLike,
        tree: PathLike,
        traits: PathLike | None = None,
        *,
        output: PathLike,
        methods: str | Sequence[str] | None = None,
        options: Mapping[str, Options] | None = None,
        fdr: float = DEFAULT_FDR,
        calibrate: bool = False,
        prefilter: float | None = None,
        paralogues: Paralogues = "drop",
        min_foreground: int = 0,
        min_background: int = 0,
        min_origins: int = 0,
        cds: PathLike | None = None,
        job: Job,
        **choices: Any,
    ) -> "Scan":
        """`scan_genes` explains the arguments."""
        check_fdr(fdr)
        minimums = min_foreground, min_background, min_origins
        chosen = (
            settled_methods(DEFAULT_METHODS if methods is None else methods, options),
            Choices(**choices),
        )
        settings = Settings(*chosen, calibrate, prefilter, paralogues, *minimums, job.seed)
        genetic_code(choices.get("code") or 1)
        given = {"alignment": folder, "tree": tree, "traits": traits, "cds": cds}
        paths = {role: Path(path).resolve() for role, path in given.items() if path is not None}
        output = Path(output).resolve()
        outputs.check_output(output, paths.values())
        genome = Genome.open(paths, settings, job.part(0, 0.1, "Reading the tree"), methods is None)
        genes, found = find_genes(genome.folders, paths.values(), job.part(0.1, 1, "Reading"))
        checkpoint = Checkpoint.of(genome, output)
        return cls(genome, genes, output, checkpoint, fdr, (*genome.notices, *found))

    def earlier_work(self) -> list[Notice]:
        """What the results folder already holds."""
        edited = (
            Notice("read", f"{path} was edited, and will be kept as {kept_name(path).name}.", True)
            for path in outputs.edited_results(self.output)
        )
        return [*self._reuse(), *edited]

    def _reuse(self) -> list[Notice]:
        if finished := sum(map(self.checkpoint.has, self.genes)):
            text = f"Reusing {counted(finished, 'finished gene')}."
            if rest := len(self.genes) - finished:
                text += f" The other {rest:,} are unfinished, new or changed, or failed before."
            return [Notice("read", text)]
        if self.checkpoint.holds_other_work():
            text = (
                "The inputs, the options or SelShift have changed since the earlier scan in this "
                "folder, so none of its work is reused. Its tables are replaced at the end."
            )
            return [Notice("read", text, warning=True)]
        return []

    def run(self, scheduler: str | None, job: Job) -> ScanResults:
        settings, checkpoint = self.genome.settings, self.checkpoint
        ledger = Ledger(self.genes, settings.detectors)
        # A donor costs about three genes.
        simulating = 3 * min(len(self.genes), STRATA * DONORS_EACH) * bool(settings.calibrated)
        mark = 0.9 * len(self.genes) / (len(self.genes) + simulating)
        with checkpoint.claimed():
            with _workers(scheduler, job) as workers:
                self._analyse(ledger, workers, job.part(0, mark, "Analysing genes"))
                strata = stratify(ledger) if settings.calibrated else []
                donors = [gene for stratum in strata for gene in stratum.donors]
                wanted = [gene for gene in donors if not checkpoint.has(gene, NULL)]
                self._map(tasks.simulate_null, wanted, workers, job.part(mark, 0.9, "Calibrating"))
            tails = {m: null_tails(strata, m, checkpoint) for m in settings.calibrated if strata}
            simulated = sum(checkpoint.has(gene, NULL) for gene in donors)
            merge = Merge(ledger, checkpoint, tails, self.fdr)
            self._write(ledger, merge, simulated, job.part(0.9, 1, "Merging"))
        if not (ledger["status"] == DONE).any():
            reason, count = Counter(ledger["reason"].tolist()).most_common(1)[0]
            raise SelShiftError(
                f"No gene could be analysed; {self.output / outputs.GENES_TSV} says why. For "
                f"{count:,} of {counted(len(self.genes), 'file')}: {reason}"
            )
        return ScanResults.open(self.output)

    def dry_run(self, scheduler: str | None, job: Job) -> DryRun:
        """Open every gene, and time a few. The table is also written to `dry-run.tsv`."""
        ledger = Ledger(self.genes, [])
        with self.checkpoint.claimed(), _workers(scheduler, job) as workers:
            found = self._map(tasks.survey_gene, self.genes, workers, job.part(0, 0.8, "Checking"))
            for row, facts in enumerate(found):
                if isinstance(facts, tasks.Failure):
                    ledger.enter(row, FAILED, {"reason": facts.reason})
                else:
                    ledger.enter(row, SKIPPED if "reason" in facts else READY, facts)
            table = ledger.table()
            write_file(self.output / outputs.DRY_RUN, tsv_bytes(table))
            seconds, disk = self._estimate(ledger, workers, job.part(0.8, 1, "Timing a sample"))
            return DryRun(table, seconds, max(workers.size, 1), disk)

    def _map(
        self, step: Callable[..., Any], genes: Sequence[Gene], workers: Workers, job: Job
    ) -> list[Any]:
        results = spread(workers, tasks.task(step, self.genome, self.checkpoint), genes, job)
        return [_DIED if isinstance(result, WorkerDied) else result for result in results]

    def _analyse(self, ledger: Ledger, workers: Workers, job: Job) -> None:
        rows = [row for row, gene in enumerate(self.genes) if not self.checkpoint.has(gene)]
        genes = [self.genes[row] for row in rows]
        failures = dict(zip(rows, self._map(tasks.analyse_gene, genes, workers, job), strict=True))
        for row, gene in enumerate(self.genes):
            job.check()
            if failure := failures.get(row):
                ledger.enter(row, FAILED, {"reason": failure.reason})
            else:
                facts = self.checkpoint.facts(gene)
                ledger.enter(row, SKIPPED if "reason" in facts else DONE, facts)

    def _estimate(self, ledger: Ledger, workers: Workers, job: Job) -> tuple[float, float]:
        ready = np.flatnonzero(ledger["status"] == READY)
        if not len(ready):
            return 0, 0
        cells = ledger["sites"] * ledger["species"]
        # Genes of more than the median size, since they take most of the time.
        places = np.linspace(0.4, 0.9, _TIMED_GENES) * len(ready)
        sample = np.unique(ready[np.argsort(cells[ready], kind="stable")][places.astype(int)])
        timed = self._map(
            tasks.time_gene, [self.genes[row] for row in sample.tolist()], workers, job
        )
        kept = [not isinstance(each, tasks.Failure) for each in timed]
        if not any(kept):
            raise SelShiftError(f"The genes that were tried failed. The first: {timed[0].reason}")
        own, null, disk = np.sum([each for each, ok in zip(timed, kept, strict=True) if ok], 0)
        sample = sample[kept]
        left = [row for row in ready.tolist() if not self.checkpoint.has(self.genes[row])]
        seconds = own * cells[left].sum() / cells[sample].sum()
        seconds += null / len(sample) * min(len(ready), STRATA * DONORS_EACH)
        return seconds, disk * ledger["sites"][ready].sum() / ledger["sites"][sample].sum()

    def _write(self, ledger: Ledger, merge: Merge, simulated: int, job: Job) -> None:
        genome = self.genome
        with outputs.Drafts(self.output) as drafts:
            with drafts.open(outputs.SITES) as parquet, drafts.open(outputs.SITES_TSV) as tsv:
                merge.write(parquet, tsv, job)
            record = scan_record(genome, ledger, self.fdr, merge.num_filtered, simulated)
            contents = outputs.gene_files(ledger.table()) | {
                outputs.METHODS_TEXT: str(scan_methods_text(genome, record)).encode(),
                outputs.LOCATIONS: json_bytes({r: str(p) for r, p in genome.paths.items()}),
            }
            if species := genome.species:
                contents[outputs.PAINTED_TREE] = nhx_text(species.tree, species.painting).encode()
            for detector in ledger.detectors:
                contents |= outputs.enrichment_files(ledger, detector, self.fdr)
            drafts.publish(contents, record)


@contextmanager
def _workers(scheduler: str | None, job: Job) -> Iterator[Workers]:
    with closing(Cluster(scheduler) if scheduler else LocalPool(job.threads)) as workers:
        yield workers
