"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from selshift.detectors.registry import DEFAULT_METHODS, DETECTORS, detector
from selshift.runtime.errors import SelShiftError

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


def parse_options(settings: list[str] | None) -> dict[str, dict[str, str]]:
    options: dict[str, dict[str, str]] = {}
    for setting in settings or ():
        target, _, value = setting.partition("=")
        method, _, name = target.partition(".")
        if not (method and name and value):
            raise SelShiftError(f"Write an option as METHOD.NAME=VALUE, not as '{setting}'.")
        options.setdefault(detector(method).name, {})[name] = value
    return options
