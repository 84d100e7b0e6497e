"""The list of commands, and how their failures end."""

from collections.abc import Sequence
from typing import Annotated

import typer

from selshift.cli.benchmark import benchmark
from selshift.cli.compare_trees import compare_trees, tree_experiment
from selshift.cli.console import complain
from selshift.cli.detect import detect, example
from selshift.cli.export import export
from selshift.cli.fit_lengths import fit_lengths
from selshift.cli.methods import methods
from selshift.cli.power import power
from selshift.cli.scan import scan
from selshift.cli.simulate import simulate
from selshift.cli.tree import tree
from selshift.runtime.errors import SelShiftError
from selshift.version import __version__

app = typer.Typer(
    name="selshift", no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False
)


def _show_version(asked: bool) -> None:
    if asked:
        typer.echo(f"SelShift {__version__}")
        raise typer.Exit


@app.callback()
def _selshift(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Find the protein sites whose amino-acid preferences changed with a trait."""


for _command in (
    detect,
    scan,
    example,
    export,
    tree,
    fit_lengths,
    compare_trees,
    methods,
    simulate,
    power,
    benchmark,
    tree_experiment,
):
    app.command()(_command)


def run(arguments: Sequence[str] | None) -> int:
    try:
        app(arguments, prog_name="selshift")
    except SelShiftError as error:
        complain(str(error))
        return 1
    except SystemExit as end:
        return int(end.code or 0)
    return 0
