"""`selshift power`."""

from typing import Annotated, Any

import typer

from selshift.cli import simulation_options as shared
from selshift.cli.arguments import Fdr, Seed, Threads
from selshift.cli.console import job_with_progress, show_notices
from selshift.cli.inputs import AlignmentFile, TreeFile, input_options
from selshift.detectors.interface import DEFAULT_FDR
from selshift.detectors.registry import DEFAULT_METHODS


@input_options
@shared.strengths_but_gaps
def power(
    alignment: AlignmentFile,
    tree: TreeFile,
    strengths: dict[str, float],
    inputs: dict[str, Any],
    method: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="The method to try.", show_default=DEFAULT_METHODS[0]),
    ] = None,
    fdr: Fdr = DEFAULT_FDR,
    genes: Annotated[int, typer.Option(metavar="N", help="Genes to simulate.")] = 4,
    scenario: shared.Scenarios = None,
    threads: Threads = None,
    seed: Seed = 1,
) -> None:
    """Estimate what share of shifted sites this painted tree can detect."""
    from selshift.analysis.analysis import Analysis
    from selshift.analysis.loading import load
    from selshift.analysis.power import power as estimate

    chosen = shared.one_scenario(scenario, strengths)
    with job_with_progress(threads, seed) as job:
        analysis = Analysis(load(alignment, tree, **inputs, job=job), fdr=fdr)
        show_notices(analysis.dataset.notices)
        found = estimate(analysis.dataset, method, chosen, genes=genes, job=job)
    show_notices(found.notices)
    typer.echo("\n".join(found.sentences(analysis.fdr)))
