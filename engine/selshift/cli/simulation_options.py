"""What `simulate`, `benchmark` and `power` share."""

from collections.abc import Mapping
from inspect import Parameter
from pathlib import Path
from typing import Annotated, Any

from selshift.cli.console import show_notices
from selshift.cli.groups import group, panel
from selshift.runtime.errors import SelShiftError
from selshift.runtime.job import Job
from selshift.simulation.scenario import SCENARIOS, STRENGTHS, Scenario
from selshift.simulation.trees import RECIPES, Design, made_tree

TREE_HELP = f"A painted tree's file, or a synthetic tree: {', '.join(RECIPES)}."


_option = panel("Simulation")


def _strength(name: str) -> Parameter:
    strength = STRENGTHS[name]
    usual = f"{strength.usual:g}" + " in that scenario" * (name in SCENARIOS)
    option = _option(f"--{name.replace('_', '-')}", "X", strength.description, usual)
    kind = Annotated[float | None, option]
    return Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=kind)


Null = Annotated[int, _option("--null", "N", "Sites whose selection does not change.")]
Shifted = Annotated[int, _option("--shifted", "N", "Sites whose selection changes.")]
Scenarios = Annotated[
    list[str] | None,
    _option("--scenario", "NAME", f"One of {', '.join(SCENARIOS)}; join several with +.", "shift"),
]
Profiles = Annotated[
    Path | None, _option("--profiles", "FILE", "A table of amino-acid preferences to draw from.")
]
Scale = Annotated[
    float, _option("--scale", "X", "What turns the branch lengths into mutations per base.")
]
Code = Annotated[int, _option("--code", "N", "NCBI genetic code.")]
strength_options = group("strengths", [*map(_strength, STRENGTHS)])
strengths_but_gaps = group("strengths", [_strength(name) for name in STRENGTHS if name != "gaps"])


def one_scenario(names: list[str] | None, strengths: Mapping[str, float]) -> Scenario:
    return Scenario.named("+".join(names or ()), **strengths)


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
