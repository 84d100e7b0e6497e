"""`selshift detect` and `selshift example`."""

from dataclasses import replace
from typing import Annotated, Any

import typer

from selshift.analysis.analysis import Analysis
from selshift.analysis.detection import detect as run_detectors
from selshift.analysis.examples import EXAMPLES
from selshift.analysis.examples import example as open_example
from selshift.analysis.histories import MOST_HISTORIES, average_over_histories, history_refusal
from selshift.analysis.loading import load
from selshift.analysis.repainting import MOST_REPAINTINGS, with_control
from selshift.cli.arguments import Fdr, MethodOptions, Methods, Output, Seed, Threads, parse_options
from selshift.cli.console import job_with_progress, say, show_notices, show_table
from selshift.cli.export import FirstResidue, ReferenceOption, chosen_reference
from selshift.cli.inputs import AlignmentFile, TreeFile, input_options, recorded
from selshift.data.notice import counted
from selshift.detectors.interface import DEFAULT_FDR
from selshift.detectors.registry import DETECTORS, default_methods, detector
from selshift.report.results_folder import write_results
from selshift.report.table import site_table
from selshift.runtime.errors import SelShiftError

Calibrate = Annotated[
    bool,
    typer.Option(
        "--calibrate",
        help="Calibrate the site tests by simulation on this tree, even without Profile Bayes.",
    ),
]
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
Top = Annotated[int, typer.Option(metavar="N", min=0, help="How many sites to print.")]

_SITE_NAMES = ("site", "reference_position", "change")


@input_options
def detect(
    alignment: AlignmentFile,
    tree: TreeFile,
    output: Output,
    inputs: dict[str, Any],
    method: Methods = None,
    option: MethodOptions = None,
    fdr: Fdr = DEFAULT_FDR,
    reference: ReferenceOption = None,
    first_residue: FirstResidue = None,
    calibrate: Calibrate = False,
    repaint: Repaint = 0,
    histories: Histories = 0,
    top: Top = 10,
    threads: Threads = None,
    seed: Seed = 1,
) -> None:
    """Find the sites of one gene whose amino-acid preferences changed with the trait."""
    with job_with_progress(threads, seed) as job:
        dataset = load(alignment, tree, **inputs, job=job)
        show_notices(dataset.notices)
        numbering = chosen_reference(dataset, reference, first_residue)
        methods = method or default_methods(dataset.painting)
        if histories and (
            refusal := history_refusal(dataset, [*map(detector, methods)], histories)
        ):
            raise SelShiftError(refusal)
        first, second = (done / (1 + histories + repaint) for done in (1, 1 + histories))
        analysis = run_detectors(
            dataset,
            methods,
            options=parse_options(option),
            fdr=fdr,
            calibrate=calibrate,
            job=job.part(0, first),
        )
        if histories:
            analysis = average_over_histories(
                analysis, None, histories, job=job.part(first, second)
            )
        if repaint:
            analysis = with_control(analysis, repaint, job.part(second, 1))
    analysis = replace(analysis, reference=numbering)
    write_results(analysis, output, {"threads": job.threads, **recorded(inputs)})
    show_results(analysis, top)
    say(f"\nResults are in {output}")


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
