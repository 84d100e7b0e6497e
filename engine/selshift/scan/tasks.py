"""What a worker does with one gene."""

import pickle
import re
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from selshift.analysis.analysis import Analysis, Run
from selshift.analysis.detection import null_scores, run_methods
from selshift.analysis.evidence.flags import quick_flags
from selshift.data.dataset import Dataset
from selshift.data.painting import BACKGROUND
from selshift.detectors.registry import DETECTORS
from selshift.report.table import site_table
from selshift.report.text import one_line
from selshift.runtime.errors import SelShiftError
from selshift.runtime.job import Job, single_blas_thread
from selshift.scan.checkpoint import NULL, RESULTS, RESUME, Checkpoint, packed
from selshift.scan.columns import as_arrow, calibrated_keys
from selshift.scan.files import Gene
from selshift.scan.genome import Genome
from selshift.scan.prefilter import run_filtered
from selshift.scan.survey import Survey, survey, warnings_of
from selshift.scan.tsv import tsv_lines
from selshift.version import __version__

_UNNAMED_INPUTS = re.compile("^The alignment( and The tree)?: ")
_DWARFS_COMPILING = 120  # seconds

Record = tuple[pa.Table, dict[str, Any]]


@dataclass(frozen=True)
class Failure:
    reason: str


def task(step: Callable[..., Any], genome: Genome, checkpoint: Checkpoint) -> Callable[[Gene], Any]:
    """One of this module's steps, as a function of a gene that can be sent to a worker."""
    # Older protocols make read-only arrays writable, and kernels would be compiled again.
    return partial(_perform, __version__, step, pickle.dumps((genome, checkpoint), 5))


def _perform(version: str, step: Callable[..., Any], shared: bytes, gene: Gene) -> Any:
    if version != __version__:
        raise SelShiftError(f"A worker has SelShift {__version__}, and the scan has {version}.")
    genome, checkpoint = pickle.loads(shared)
    if not (checkpoint.folder.is_dir() and genome.paths["alignment"].is_dir()):
        raise SelShiftError(
            f"A worker cannot see {genome.paths['alignment']} or {checkpoint.folder}. Every "
            "worker needs the inputs and the results folder under the same paths."
        )
    with single_blas_thread():
        return step(genome, checkpoint, gene)


def analyse_gene(genome: Genome, checkpoint: Checkpoint, gene: Gene) -> Failure | None:
    return _saved(_guarded(_results, genome, gene), checkpoint, gene, RESULTS)


def simulate_null(genome: Genome, checkpoint: Checkpoint, gene: Gene) -> Failure | None:
    return _saved(_guarded(_null_sample, genome, gene), checkpoint, gene, NULL)


def survey_gene(genome: Genome, checkpoint: Checkpoint, gene: Gene) -> Failure | dict[str, Any]:
    return _guarded(lambda *arguments: survey(*arguments).facts, genome, gene)


def time_gene(genome: Genome, checkpoint: Checkpoint, gene: Gene) -> Failure | np.ndarray:
    """Seconds for the gene, seconds for its null sample, and bytes on the disk."""
    return _guarded(_costs, genome, gene)


def _guarded(work: Callable[[Genome, Gene, Job], Any], genome: Genome, gene: Gene) -> Any:
    try:
        return work(genome, gene, Job(1, genome.settings.seed))
    except SelShiftError as error:
        text = str(error).removeprefix(f"{gene.files['alignment']}: ")
        return Failure(one_line(_UNNAMED_INPUTS.sub("", text)))
    except MemoryError:
        return Failure("There was not enough memory.")
    except Exception as error:
        return Failure(one_line(f"SelShift met an error that it did not expect: {error!r}."))


def _saved(
    record: Record | Failure, checkpoint: Checkpoint, gene: Gene, kind: str
) -> Failure | None:
    """A failure is not saved, so that the next run tries again. A full disk stops the scan."""
    if isinstance(record, Failure):
        return record
    try:
        checkpoint.save(gene, kind, *record)
    except SelShiftError as error:
        raise SelShiftError(f"{error} {RESUME}") from error
    return None


def _prepared(genome: Genome, found: Survey, job: Job) -> tuple[Dataset, dict[str, Any]]:
    assert found.dataset
    settings = genome.settings
    methods = {name: o for name, o in settings.methods.items() if name not in found.refusals}
    return genome.with_usable_lengths(found.dataset, job), methods


def _results(genome: Genome, gene: Gene, job: Job) -> Record:
    settings, found = genome.settings, survey(genome, gene, job)
    if not found.dataset:
        return pa.table({}), found.facts
    dataset, methods = _prepared(genome, found, job)
    runs: dict[str, Run] = {}
    for name, options in methods.items():
        if name in settings.filtered:
            runs[name] = run_filtered(dataset, name, options, settings.prefilter or 1, job)
        else:
            runs.update(
                run_methods(dataset, name, options={name: options}, simulate=False, job=job)
            )

    num_sites = dataset.alignment.num_sites
    for name in runs.keys() & settings.calibrated:  # The merge fills these in.
        blanks = dict.fromkeys(calibrated_keys(name), np.full(num_sites, np.nan))
        result = replace(runs[name].result, columns={**runs[name].result.columns, **blanks})
        runs[name] = replace(runs[name], result=result)
    described = site_table(Analysis(dataset, runs)).columns
    columns = {c.header: as_arrow(c.values, c.kind) for c in described if c.header != "note"}
    for name, refusal in found.refusals.items():
        columns[f"{DETECTORS[name].key}_reason"] = pa.repeat(refusal, num_sites)
    columns["flags"] = as_arrow(quick_flags(dataset), "text")

    noted = dataset.with_notices(*(n for run in runs.values() for n in run.result.notices))
    facts = found.facts | {
        "warnings": warnings_of(noted),
        "lengths_fitted": any(notice.topic == "refitted" for notice in dataset.notices),
        "is_codon": dataset.alignment.is_codon,
        "information": _information(dataset, columns["amino_acids"].to_numpy()),
        "estimates": {
            f"{DETECTORS[name].key}_{key}": value
            for name, run in runs.items()
            for key, value in run.result.gene.items()
            if isinstance(value, float) and key.split("_")[0] != "p"
        },
    }
    return pa.table(columns), facts


def _information(dataset: Dataset, amino_acids: np.ndarray) -> float:
    """Roughly, a site's replacements on the smaller side of the tree. Null scores follow it."""
    lengths = dataset.tree.lengths
    share = lengths[dataset.painting.branches > BACKGROUND].sum() / (lengths.sum() or 1)
    return float(min(share, 1 - share) * np.maximum(amino_acids - 1, 0).mean())


def _null_sample(genome: Genome, gene: Gene, job: Job) -> Record:
    dataset, methods = _prepared(genome, survey(genome, gene, job), job)
    wanted = {name: methods[name] for name in genome.settings.calibrated if name in methods}
    columns: dict[str, np.ndarray] = {}
    if wanted:
        samples = null_scores(dataset, list(wanted), options=wanted, job=job)
        for name, (scores, log_weights) in samples.items():
            columns |= {name: scores, "log_weight": log_weights}
    return pa.table(columns), {}


def _costs(genome: Genome, gene: Gene, job: Job) -> np.ndarray:
    for _ in range(2):  # The first round loads the kernels, and may compile them.
        start = time.thread_time()
        table, facts = _results(genome, gene, job)
        size = 2 * len(packed(table, facts)) + len(tsv_lines(table)) + len(gene.name) * len(table)
        middle = time.thread_time()
        if genome.settings.calibrated:
            _null_sample(genome, gene, job)
        if middle - start > _DWARFS_COMPILING:
            break
    return np.array([middle - start, time.thread_time() - middle, size])
