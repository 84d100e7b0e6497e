"""The experiments behind figures 3 to 6 and table 2 of Duchemin et al. (2023)."""

from collections.abc import Mapping
from dataclasses import replace

from selshift.analysis.benchmark import Case
from selshift.simulation import Scenario
from selshift.simulation.trees import (
    Design,
    equal_foreground,
    rodents_stand_in,
    scaled_lengths,
    terminal_transitions,
)

STAND_IN = "rodents (simulated stand-in)"
SLOW_SITES = 200
DIFFSEL_TIPS = 200
TRANSITIONS = (1, 4, 16, 64)
FACTORS = (0.25, 1, 4, 16)

# The paper's text gives only the stronger of its two intensities of gBGC.
_CONFOUNDERS: tuple[dict[str, float], ...] = (
    {},
    {"cpg": 10},
    {"gbgc": 5},
    {"gbgc": 10},
    {"pps": 2},
    {"pps": 10, "ne": 10},
)


def paper_cases(trees: Mapping[str, Design], null: int, shifted: int, base: Scenario) -> list[Case]:
    """The cases of parts 3a, 3b, 3c, 4, 5, 6 and "table 2", and of "gbgc" on every tree.

    Figure 6 is drawn on the echolocation tree, or else on the first. The stand-in for the Rodents
    tree is added. As in the paper, Diffsel is only timed on large trees. `base` sets what the
    experiments do not vary.
    """
    trees = {**trees, STAND_IN: rodents_stand_in()}
    confounded = next((name for name in trees if "echoloc" in name.lower()), next(iter(trees)))

    def case(part: str, name: str, design: Design, **changes: float) -> Case:
        left_out = ("diffsel",) if design.tree.num_tips > DIFFSEL_TIPS else ()
        return Case(name, *design, null, shifted, replace(base, **changes), part, left_out)

    return [
        *(case("3a", f"terminal:{n}", terminal_transitions(n)) for n in TRANSITIONS),
        *(case("3b", f"clades:{n}", equal_foreground(n)) for n in TRANSITIONS),
        *(case("3c", f"scaled:{factor}", scaled_lengths(factor)) for factor in FACTORS),
        *(case("4", *tree) for tree in trees.items()),
        *(case("5", *tree, shift=0, relax=1) for tree in trees.items()),
        *(case("6", confounded, trees[confounded], **changes) for changes in _CONFOUNDERS),
        *(case("gbgc", *tree, gbgc=10) for tree in trees.items()),
        *(Case(name, *design, 100, 100, base, "table 2") for name, design in trees.items()),
    ]
