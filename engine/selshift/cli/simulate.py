"""`selshift simulate`."""

from typing import Annotated, Any

import typer

from selshift.cli import simulation_options as shared
from selshift.cli.arguments import Output, Seed, Threads
from selshift.cli.console import job_with_progress, say, show_notices
from selshift.cli.inputs import tree_options
from selshift.report.folders import check_writable


@tree_options
@shared.strength_options
def simulate(
    tree: Annotated[str, typer.Argument(metavar="TREE", help=shared.TREE_HELP)],
    output: Output,
    strengths: dict[str, float],
    inputs: dict[str, Any],
    null: shared.Null = 270,
    shifted: shared.Shifted = 30,
    scenario: shared.Scenarios = None,
    profiles: shared.Profiles = None,
    scale: shared.Scale = 1.0,
    code: shared.Code = 1,
    threads: Threads = None,
    seed: Seed = 1,
) -> None:
    """Simulate a gene on a painted tree, and write the truth beside it."""
    from selshift.simulation import simulator
    from selshift.simulation.files import read_profiles, write_simulation

    check_writable(output)
    with job_with_progress(threads, seed) as job:
        gene = simulator.simulate(
            *shared.open_design(tree, scale, inputs, job),
            null,
            shifted,
            shared.one_scenario(scenario, strengths),
            profiles=read_profiles(profiles) if profiles else None,
            code=code,
            job=job.part(0, 1, "Simulating"),
        )
    write_simulation(gene, output)
    show_notices(gene.dataset.notices)
    say(f"Wrote alignment.fasta, tree.nhx, truth.tsv and simulation.json in {output}")
