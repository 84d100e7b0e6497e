"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

Output = Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="Folder for results.")]
Threads = Annotated[
    int | None, typer.Option(metavar="N", help="Threads to use.", show_default="all cores")
]
Seed = Annotated[int, typer.Option(metavar="N", help="Seed of the random numbers.")]
Methods = Annotated[
    list[str] | None,
    typer.Option("--method", metavar="NAME", help="A method to run; repeat it for several."),
]
