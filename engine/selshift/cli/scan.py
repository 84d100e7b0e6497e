"""`selshift scan`."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from selshift.cli.arguments import Fdr, MethodOptions, Methods, Output, Seed, Threads, parse_options
from selshift.cli.console import job_with_progress, say, show_notices, show_table
from selshift.cli.detect import Calibrate
from selshift.cli.inputs import input_options
from selshift.data.notice import Notice, counted, listed
from selshift.detectors.interface import DEFAULT_FDR

if TYPE_CHECKING:
    import pyarrow as pa

    from selshift.scan.results import ScanResults

_REASONS_SHOWN = 8


def _option(metavar: str | None, text: str, *names: str, **more: Any) -> Any:
    return typer.Option(*names, metavar=metavar, help=text, rich_help_panel="Scan", **more)


@input_options
def scan(
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="Alignments, one a gene.")],
    tree: Annotated[
        Path, typer.Argument(metavar="TREE", help="The species tree, or a folder of gene trees.")
    ],
    output: Output,
    inputs: dict[str, Any],
    method: Methods = None,
    option: MethodOptions = None,
    fdr: Fdr = DEFAULT_FDR,
    calibrate: Calibrate = False,
    dry_run: Annotated[
        bool, _option(None, "Only check the genes, and estimate time and disk.", "--dry-run")
    ] = False,
    paralogues: Annotated[
        Literal["drop", "longest", "skip"],
        _option(None, "Of a species' copies: drop all, keep the longest, or skip the gene."),
    ] = "drop",
    min_foreground: Annotated[int, _option("N", "Skip genes with fewer such species.", min=0)] = 0,
    min_background: Annotated[int, _option("N", "Skip genes with fewer such species.", min=0)] = 0,
    min_origins: Annotated[int, _option("N", "Skip genes with fewer origins.", min=0)] = 0,
    prefilter: Annotated[
        float | None, _option("P", "Fit only the sites whose Multinomial p is at most P.")
    ] = None,
    scheduler: Annotated[
        str | None, _option("ADDRESS", "Run on this Dask scheduler's workers.")
    ] = None,
    top: Annotated[int, typer.Option(metavar="N", min=0, help="How many genes to print.")] = 10,
    threads: Threads = None,
    seed: Seed = 1,
) -> None:
    """Analyse a folder of genes. The same command resumes a scan that was stopped."""
    from selshift.scan.scanning import Scan

    with job_with_progress(threads, seed) as job:
        prepared = Scan.prepare(
            folder,
            tree,
            output=output,
            methods=method or None,
            options=parse_options(option),
            fdr=fdr,
            calibrate=calibrate,
            prefilter=prefilter,
            paralogues=paralogues,
            min_foreground=min_foreground,
            min_background=min_background,
            min_origins=min_origins,
            job=job.part(0, 0.02),
            **inputs,
        )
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
