"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from selshift.cli.groups import group, panel, parameters_of
from selshift.detectors.interface import DEFAULT_FDR
from selshift.detectors.registry import DEFAULT_METHODS, DETECTORS, detector
from selshift.runtime.errors import SelShiftError

AnalysisFile = Annotated[Path, typer.Argument(metavar="ANALYSIS", help="A .selshift file.")]
ShownMethod = Annotated[
    str | None,
    typer.Option("--method", metavar="NAME", help="The method to show, if several were run."),
]
Output = Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="Folder for results.")]
Threads = Annotated[
    int | None, typer.Option(metavar="N", help="Threads to use.", show_default="all cores")
]
Seed = Annotated[int, typer.Option(metavar="N", help="Seed of the random numbers.")]
Methods = Annotated[
    list[str] | None,
    typer.Option(
        "--method",
        metavar="NAME",
        help=f"A method to run; repeat it for several. One of: {', '.join(DETECTORS)}.",
        show_default=", ".join(DEFAULT_METHODS),
    ),
]
MethodOptions = Annotated[
    list[str] | None,
    typer.Option(
        "--option",
        metavar="METHOD.NAME=VALUE",
        help="Set one of a method's options, which 'selshift methods' lists.",
    ),
]
Fdr = Annotated[
    float, typer.Option(metavar="RATE", help="The false discovery rate at which sites are hits.")
]
Calibrate = Annotated[
    bool,
    typer.Option(
        "--calibrate",
        help="Calibrate the site tests by simulation on this tree, even without Profile Bayes.",
    ),
]
Top = Annotated[int, typer.Option(metavar="N", min=0, help="How many of the best to print.")]
_numbering = panel("Numbering")


def _detection(
    methods: Methods = None,
    options: MethodOptions = None,
    fdr: Fdr = DEFAULT_FDR,
    calibrate: Calibrate = False,
) -> None:
    """The keywords of `detect`."""


def _numbers(
    reference: Annotated[
        str | None,
        _numbering(
            "--reference", "NAME|FILE", "Also number sites by this sequence, or this file's."
        ),
    ] = None,
    first_residue: Annotated[
        int | None, _numbering("--first-residue", "N", "The reference's first number.", "1")
    ] = None,
    untrimmed: Annotated[
        Path | None,
        _numbering("--untrimmed", "FILE", "Also give columns in this alignment, before trimming."),
    ] = None,
) -> None:
    """The keywords of `number_sites`."""


def parse_options(settings: list[str] | None) -> dict[str, dict[str, str]]:
    options: dict[str, dict[str, str]] = {}
    for setting in settings or ():
        target, _, value = setting.partition("=")
        method, _, name = target.partition(".")
        if not (method and name and value):
            raise SelShiftError(f"Write an option as METHOD.NAME=VALUE, not as '{setting}'.")
        options.setdefault(detector(method).name, {})[name] = value
    return options


detection_options = group("detection", parameters_of(_detection), options=parse_options)
numbering_options = group("numbering", parameters_of(_numbers))
