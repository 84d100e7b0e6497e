"""`selshift detect` and `selshift example`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from selshift.analysis.analysis import Analysis
from selshift.analysis.design import design_warnings
from selshift.analysis.detection import detect as run_detectors
from selshift.analysis.detection import run_methods
from selshift.analysis.examples import EXAMPLES
from selshift.analysis.examples import example as open_example
from selshift.analysis.histories import MOST_HISTORIES, average_over_histories, history_refusal
from selshift.analysis.loading import load
from selshift.analysis.numbering_alignment import number_sites
from selshift.analysis.repainting import MOST_REPAINTINGS, with_control
from selshift.analysis.storage import save
from selshift.cli.arguments import (
    Methods,
    Output,
    Seed,
    Threads,
    Top,
    detection_options,
    numbering_options,
)
from selshift.cli.console import job_with_progress, say, show_notices, show_table
from selshift.cli.inputs import AlignmentFile, TreeFile, input_options, recorded
from selshift.data.notice import counted, listed
from selshift.detectors.interface import DEFAULT_FDR
from selshift.detectors.registry import DETECTORS, default_methods, detector
from selshift.report.folders import check_folder, unused_name
from selshift.report.results_folder import KIND, write_results
from selshift.report.table import site_table
from selshift.runtime.errors import SelShiftError

Repaint = Annotated[
    int,
    typer.Option(
        metavar="N",
        min=0,
        max=MOST_REPAINTINGS,
        help="As a control, rerun the first method with N random paintings like yours.",
    ),
]
Histories = Annotated[
    int,
    typer.Option(
        metavar="N",
        min=0,
        max=MOST_HISTORIES,
        help="Also average each site's evidence over N histories of the trait's ancestors.",
    ),
]
_SITE_NAMES = ("site", "untrimmed_site", "reference_position", "change")


@input_options
@detection_options
@numbering_options
def detect(
    alignment: AlignmentFile,
    tree: TreeFile,
    output: Output,
    detection: dict[str, Any],
    inputs: dict[str, Any],
    numbering: dict[str, Any],
    repaint: Repaint = 0,
    histories: Histories = 0,
    top: Top = 10,
    threads: Threads = None,
    seed: Seed = 1,
) -> None:
    """Find the sites of one gene whose amino-acid preferences changed with the trait."""
    check_folder(output, KIND)
    with job_with_progress(threads, seed) as job:
        dataset = load(alignment, tree, **inputs, job=job.part(0, 0.02))
        show_notices([*dataset.notices, *design_warnings(dataset)])
        analysis = number_sites(
            Analysis(dataset, fdr=detection.pop("fdr", DEFAULT_FDR)), **numbering
        )
        methods = detection.pop("methods", default_methods(dataset.painting))
        if histories and (
            refusal := history_refusal(dataset, [*map(detector, methods)], histories)
        ):
            raise SelShiftError(refusal)
        rest = job.part(0.02, 1)
        first, second = (done / (1 + histories + repaint) for done in (1, 1 + histories))
        try:
            for name, run in run_methods(dataset, methods, **detection, job=rest.part(0, first)):
                analysis = analysis.with_runs({name: run})
            if histories:
                part = rest.part(first, second)
                analysis = average_over_histories(analysis, None, histories, job=part)
            if repaint:
                analysis = with_control(analysis, repaint, rest.part(second, 1))
        except BaseException:
            _keep_finished(analysis, output)
            raise
    written = write_results(analysis, output, {"threads": job.threads, **recorded(inputs)})
    show_results(analysis, top)
    show_notices(written)
    say(f"\nResults are in {output}")


def _keep_finished(analysis: Analysis, output: Path) -> None:
    """Apart from the results of any earlier run, which may be complete."""
    if analysis.runs:
        save(analysis, path := unused_name(output / "unfinished.selshift"))
        titles = listed(DETECTORS[name].title for name in analysis.runs)
        say(f"The results of {titles} are kept in {path}, which selshift export reads.")


def example(
    name: Annotated[str, typer.Argument(help=f"One of: {', '.join(EXAMPLES)}.")] = "simulated",
    method: Methods = None,
    top: Top = 10,
) -> None:
    """Analyse an example gene, and print its top sites."""
    dataset = open_example(name)
    show_notices(dataset.notices)
    with job_with_progress(None, 1) as job:
        analysis = run_detectors(dataset, method or None, job=job)
    show_results(analysis, top)


def show_results(analysis: Analysis, top: int) -> None:
    table = site_table(analysis)
    truth = analysis.dataset.true_shifts
    for name, run in analysis.runs.items():
        method, result = DETECTORS[name], run.result
        show_notices(result.notices)
        for gene_table in result.tables:
            show_table(f"{method.title}: {gene_table.title}", gene_table.header, gene_table.rows)

        num_tested = int((result.untested == "").sum())
        rows = table[f"{method.key}_score"].order(descending=True)[: min(top, num_tested)]
        columns = [c for c in table.brief if c.method == name or c.header in _SITE_NAMES]
        columns = [column for column in columns if any(column.text(row) for row in rows)]
        header = [column.title for column in columns]
        cells = [[column.text(row) for column in columns] for row in rows]
        if truth is not None:
            header.append("Truly shifted")
            for row, line in zip(rows, cells, strict=True):
                line.append("yes" if row + 1 in truth else "no")
        found = counted(len(analysis.hits(name)), "hit")
        title = f"{method.title}: {found} among {counted(num_tested, 'tested site')}"
        show_table(title, header, cells)
