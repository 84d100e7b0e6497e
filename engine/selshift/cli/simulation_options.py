"""What `simulate`, `benchmark` and `power` share."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import typer

from selshift.cli.console import show_notices
from selshift.runtime.errors import SelShiftError
from selshift.runtime.job import Job
from selshift.simulation.scenario import SCENARIOS, STRENGTHS, Scenario
from selshift.simulation.trees import RECIPES, Design, made_tree

TREE_HELP = f"A painted tree's file, or a synthetic tree: {', '.join(RECIPES)}."


def _option(name: str, metavar: str, text: str, **more: Any) -> Any:
    return typer.Option(name, metavar=metavar, help=text, rich_help_panel="Simulation", **more)


def _strength(name: str) -> Any:
    strength = STRENGTHS[name]
    usual = f"{strength.usual:g}" + " in that scenario" * (name in SCENARIOS)
    return _option(f"--{name.replace('_', '-')}", "X", strength.description, show_default=usual)


Null = Annotated[int, _option("--null", "N", "Sites whose selection does not change.")]
Shifted = Annotated[int, _option("--shifted", "N", "Sites whose selection changes.")]
Scenarios = Annotated[
    list[str] | None,
    _option(
        "--scenario",
        "NAME",
        f"One of {', '.join(SCENARIOS)}; join several with +.",
        show_default="shift",
    ),
]
Profiles = Annotated[
    Path | None, _option("--profiles", "FILE", "A table of amino-acid preferences to draw from.")
]
Scale = Annotated[
    float, _option("--scale", "X", "What turns the branch lengths into mutations per base.")
]
Code = Annotated[int, _option("--code", "N", "NCBI genetic code.")]
Shift = Annotated[float | None, _strength("shift")]
Relax = Annotated[float | None, _strength("relax")]
Gbgc = Annotated[float | None, _strength("gbgc")]
Cpg = Annotated[float | None, _strength("cpg")]
Pps = Annotated[float | None, _strength("pps")]
Gradient = Annotated[float | None, _strength("gradient")]
Ne = Annotated[float | None, _strength("ne")]
RateSpread = Annotated[float | None, _strength("rate_spread")]
Gaps = Annotated[float | None, _strength("gaps")]


def typed_strengths(context: typer.Context) -> dict[str, float]:
    return {n: v for n, v in context.params.items() if n in STRENGTHS and v is not None}


def one_scenario(names: list[str] | None, context: typer.Context) -> Scenario:
    return Scenario.named("+".join(names or ()), **typed_strengths(context))


def open_design(tree: str, scale: float, inputs: Mapping[str, Any], job: Job) -> Design:
    """A tree from its file or its recipe, in mutations per base."""
    from selshift.analysis.loading import load_tree
    from selshift.simulation.blocks import scaled

    design = None if Path(tree).exists() else made_tree(tree, job.random(9041))
    if design is None:
        loaded = load_tree(tree, **inputs, job=job)
        show_notices(loaded.notices)
        design = Design(loaded.tree, loaded.painting)
    elif inputs:
        raise SelShiftError(f"The synthetic tree {tree} comes painted, and takes no tree options.")
    return design._replace(tree=scaled(design.tree, scale))
