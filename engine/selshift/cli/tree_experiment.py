"""`selshift tree-experiment`."""

from pathlib import Path
from typing import Annotated

import typer

from selshift.analysis.loading import load_tree
from selshift.cli.arguments import Output, Seed, Threads
from selshift.cli.console import job_with_progress, say, show_notices, show_table
from selshift.report.folders import check_folder


def tree_experiment(
    tree: Annotated[
        Path, typer.Argument(metavar="TREE", help="A tree of 32 tips or more, with lengths.")
    ],
    output: Output,
    tip: Annotated[
        str, typer.Option(metavar="NAME", help="The tip at which the foregrounds end.")
    ] = "Homo sapiens",
    replicates_w: Annotated[
        int, typer.Option(metavar="N", min=1, help="Genes for each foreground, under scheme W.")
    ] = 4,
    replicates_v: Annotated[
        int, typer.Option(metavar="N", min=0, help="The same under scheme V.")
    ] = 1,
    wrong_trees: Annotated[
        int, typer.Option(metavar="N", min=1, max=30, help="Wrong trees for each foreground.")
    ] = 4,
    threads: Threads = None,
    seed: Seed = 1,
) -> None:
    """Redo the simulations of Diekmann and Pereira-Leal (2015): what a wrong tree costs BEB.

    The paper has 8 replicates of each scheme, and 30 wrong trees.
    """
    from selshift.analysis.rivals.experiment import Design
    from selshift.report.tree_experiment import findings, write_experiment

    check_folder(output, "tree-experiment")
    with job_with_progress(threads, seed) as job:
        design = Design.of(load_tree(tree).tree, tip, job)
        replicates = {"W": replicates_w, "V": replicates_v}
        trials = design.trials(replicates, wrong_trees, job.part(0, 1, "Simulating and fitting"))
    show_notices(write_experiment(design, trials, output, seed))
    table = findings(trials)
    show_table(table.title, table.header, table.rows)
    say(f"\nResults are in {output}")
