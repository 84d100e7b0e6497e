"""`selshift fit-lengths`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from selshift.analysis.branch_lengths import fit_branch_lengths
from selshift.analysis.loading import load
from selshift.cli.arguments import Threads
from selshift.cli.console import job_with_progress, say, show_notices
from selshift.cli.inputs import AlignmentFile, TreeFile, input_options
from selshift.formats.writers import newick_text, nhx_text
from selshift.report.folders import check_writable
from selshift.runtime.errors import SelShiftError
from selshift.runtime.files import write_file


@input_options
def fit_lengths(
    alignment: AlignmentFile,
    tree: TreeFile,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="The tree to write.")
    ],
    inputs: dict[str, Any],
    model: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="Such as GTR+G4, LG+G4, WAG+G4, JTT+G4 or GY+F3X4.",
            show_default="GTR+G4 for codons, LG+G4 for protein",
        ),
    ] = None,
    threads: Threads = None,
) -> None:
    """Fit a tree's branch lengths to an alignment, keeping its topology and painting."""
    check_writable(output.parent)
    with job_with_progress(threads, 1) as job:
        dataset = load(alignment, tree, **inputs, job=job)
        read = [alignment, tree, *(value for value in inputs.values() if isinstance(value, Path))]
        if output.exists() and any(map(output.samefile, read)):
            raise SelShiftError(f"{output} is one of the inputs. Choose another name for the tree.")
        show_notices(notice for notice in dataset.notices if notice.topic != "refitted")
        fitted = fit_branch_lengths(dataset, model, job)
    show_notices(fitted.notices[-1:])
    painted = fitted.painting.branches.any()
    text = nhx_text(fitted.tree, fitted.painting) if painted else newick_text(fitted.tree)
    write_file(output, text.encode())
    say(f"Wrote {output}")
