"""The list of commands, and how their failures end."""

import sys
from collections.abc import Sequence
from typing import Annotated

import typer

from selshift.cli.benchmark import benchmark
from selshift.cli.compare_trees import compare_trees
from selshift.cli.console import complain
from selshift.cli.detect import detect, example
from selshift.cli.export import export
from selshift.cli.fit_lengths import fit_lengths
from selshift.cli.methods import methods
from selshift.cli.power import power
from selshift.cli.scan import scan
from selshift.cli.simulate import simulate
from selshift.cli.site import site
from selshift.cli.tree import tree
from selshift.cli.tree_experiment import tree_experiment
from selshift.runtime.errors import Cancelled, SelShiftError
from selshift.version import __version__

_COMMANDS = (
    *(detect, scan, example, site, export, tree, fit_lengths, compare_trees, methods),
    *(simulate, power, benchmark, tree_experiment),
)
_INTERRUPTED = 130


def _show_version(asked: bool) -> None:
    if asked:
        typer.echo(f"SelShift {__version__}")
        raise typer.Exit


def _selshift(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Find the protein sites whose amino-acid preferences changed with a trait."""


def application(first_word: str = "") -> typer.Typer:
    """With only the command of that name, if there is one: preparing them all slows the start."""
    app = typer.Typer(
        callback=_selshift,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
    )
    named = [each for each in _COMMANDS if each.__name__.replace("_", "-") == first_word]
    for command in named or _COMMANDS:
        app.command()(command)
    return app


def run(arguments: Sequence[str] | None) -> int:
    words = sys.argv[1:] if arguments is None else arguments
    try:
        application(*words[:1])(arguments, prog_name="selshift")
    except SelShiftError as error:
        complain(str(error))
        return 1
    except MemoryError:
        complain("There is not enough memory. Try fewer --threads, or a smaller alignment.")
        return 1
    except (Cancelled, KeyboardInterrupt):
        return _INTERRUPTED
    except SystemExit as end:
        return int(end.code or 0)
    return 0
