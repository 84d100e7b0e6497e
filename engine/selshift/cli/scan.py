"""`selshift scan`."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from selshift.cli.arguments import Output, Seed, Threads, Top, detection_options
from selshift.cli.console import job_with_progress, say, show_notices, show_table
from selshift.cli.groups import group, panel, parameters_of
from selshift.cli.inputs import input_options
from selshift.data.notice import Notice, counted, listed

if TYPE_CHECKING:
    import pyarrow as pa

    from selshift.scan.results import ScanResults

_REASONS_SHOWN = 8


_scan = panel("Scan")


def _filters(
    paralogues: Annotated[
        Literal["drop", "longest", "skip"],
        _scan(
            "--paralogues",
            None,
            "Of a species' copies: drop all, keep the longest, or skip the gene.",
        ),
    ] = "drop",
    min_foreground: Annotated[
        int, _scan("--min-foreground", "N", "Skip genes with fewer such species.", min=0)
    ] = 0,
    min_background: Annotated[
        int, _scan("--min-background", "N", "Skip genes with fewer such species.", min=0)
    ] = 0,
    min_origins: Annotated[
        int, _scan("--min-origins", "N", "Skip genes with fewer origins.", min=0)
    ] = 0,
    prefilter: Annotated[
        float | None, _scan("--prefilter", "P", "Fit only sites whose Multinomial p is at most P.")
    ] = None,
) -> None:
    """What a scan leaves out."""


@input_options
@detection_options
@group("filters", parameters_of(_filters))
def scan(
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="Alignments, one a gene.")],
    tree: Annotated[
        Path, typer.Argument(metavar="TREE", help="The species tree, or a folder of gene trees.")
    ],
    output: Output,
    detection: dict[str, Any],
    filters: dict[str, Any],
    inputs: dict[str, Any],
    dry_run: Annotated[
        bool, _scan("--dry-run", None, "Only check the genes, and estimate time and disk.")
    ] = False,
    scheduler: Annotated[
        str | None, _scan("--scheduler", "ADDRESS", "Run on this Dask scheduler's workers.")
    ] = None,
    top: Top = 10,
    threads: Threads = None,
    seed: Seed = 1,
) -> None:
    """Analyse a folder of genes. The same command resumes a scan that was stopped."""
    from selshift.scan.scanning import Scan

    with job_with_progress(threads, seed) as job:
        settings = detection | filters | inputs
        prepared = Scan.prepare(folder, tree, output=output, job=job.part(0, 0.02), **settings)
        show_notices([*prepared.notices, *prepared.earlier_work()])
        if dry_run:
            trial = prepared.dry_run(scheduler, job.part(0.02, 1))
        else:
            results = prepared.run(scheduler, job.part(0.02, 1))
    if dry_run:
        _show_genes(trial.genes, top)
        show_notices(_problems(trial.genes))
        show_table(trial.summary, [], [])
        say(f"\nEvery gene is listed in {output / 'dry-run.tsv'}")
    else:
        show_notices(_problems(results.genes))
        _show_results(results, top)
        say(f"\n{results.summary} Results are in {output}")


def _problems(genes: "pa.Table") -> list[Notice]:
    rows = genes.select(["gene", "status", "reason"]).to_pylist()
    counts = Counter((row["status"], row["reason"]) for row in rows if row["reason"])
    notices = []
    for status, reason in dict(counts.most_common(_REASONS_SHOWN)):
        names = listed((row["gene"] for row in rows if row["reason"] == reason), 3)
        notices.append(Notice("read", f"{names} {status}: {reason}", status == "failed"))
    if rest := counts.total() - sum(count for _, count in counts.most_common(_REASONS_SHOWN)):
        notices.append(Notice("read", f"{rest:,} more were skipped or failed.", True))
    if warned := len(genes) - genes["warnings"].null_count:
        text = f"The table of genes has warnings about {counted(warned, 'gene')}."
        notices.append(Notice("read", text, True))
    return notices


def _show_genes(genes: "pa.Table", top: int) -> None:
    from selshift.scan.gene_table import gene_table

    columns = [c for c in gene_table(genes).brief if c.header not in ("reason", "warnings")]
    rows = [[column.text(row) for column in columns] for row in range(min(top, len(genes)))]
    show_table(f"The first {counted(len(rows), 'file')}", [c.title for c in columns], rows)


def _show_results(results: "ScanResults", top: int) -> None:
    from selshift.scan.gene_table import gene_table

    table = gene_table(results.genes)
    for detector in results.detectors:
        scores = table[f"{detector.key}_score"]
        rows = [row for row in scores.order(descending=True)[:top] if scores.text(row) != "NA"]
        shown = ("gene", "species", "origins", "sites")
        columns = [c for c in table.brief if c.method == detector.name or c.header in shown]
        cells = [[column.text(row) for column in columns] for row in rows]
        title = f"{detector.title}: {results.findings(detector)}"
        show_table(title, [column.title for column in columns], cells)
