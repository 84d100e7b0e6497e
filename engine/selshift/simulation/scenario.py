"""What happens to a simulated gene, and how strongly."""

import re
from dataclasses import dataclass, fields
from typing import NamedTuple

from selshift.data.notice import listed
from selshift.runtime.errors import SelShiftError


class Strength(NamedTuple):
    """A number in a scenario. `usual` is its value in Duchemin et al. (2023), if they have it."""

    title: str
    description: str
    usual: float
    low: float
    high: float


STRENGTHS = {
    "shift": Strength(
        "Shift", "How far a shifted site moves to another profile in the foreground.", 1, 0, 1
    ),
    "relax": Strength(
        "Relaxation", "The share of selection that a shifted site loses in the foreground.", 1, 0, 1
    ),
    "gbgc": Strength(
        "gBGC", "B, the advantage of G and C at every site in the foreground.", 10, -100, 100
    ),
    "cpg": Strength(
        "CpG", "How many times faster CpG mutates at every site in the foreground.", 10, 1, 100
    ),
    "pps": Strength(
        "PPS", "The advantage of any new amino acid at null sites, on every branch.", 2, 0, 100
    ),
    "ne": Strength("Ne", "Fitness is Ne times the logarithm of a preference.", 4, 0.01, 40),
    "rate_spread": Strength(
        "Rate variation", "The standard deviation of gamma-distributed rates of sites.", 0, 0, 5
    ),
    "gaps": Strength("Gaps", "The share of the alignment that is missing.", 0, 0, 0.9),
    "gradient": Strength(
        "Gradient",
        "How steeply sites follow a continuous trait, per standard deviation.",
        4,
        0,
        100,
    ),
}
SCENARIOS = ("shift", "relax", "gbgc", "cpg", "pps", "gradient")


@dataclass(frozen=True)
class Scenario:
    """The default is a shift in direction alone. `STRENGTHS` describes each number."""

    shift: float = 1
    relax: float = 0
    gbgc: float = 0
    cpg: float = 1
    pps: float = 0
    ne: float = 4
    rate_spread: float = 0
    gaps: float = 0
    gradient: float = 0

    def __post_init__(self) -> None:
        for name, strength in STRENGTHS.items():
            if not strength.low <= getattr(self, name) <= strength.high:
                raise SelShiftError(
                    f"The value of {name.replace('_', '-')} must be from {strength.low:g} "
                    f"to {strength.high:g}, not {getattr(self, name):g}."
                )

    @classmethod
    def named(cls, names: str = "", **strengths: float) -> "Scenario":
        """Scenarios such as "gbgc" or "relax+cpg", at the paper's strengths unless given.

        Giving a strength also brings its scenario in. Sites shift in direction unless they relax
        and no shift is asked for.
        """
        chosen = re.findall(r"[^\s,+]+", names.lower())
        for name in chosen:
            if name not in SCENARIOS:
                raise SelShiftError(
                    f"There is no scenario '{name}'. The scenarios are {listed(SCENARIOS)}."
                )
        for name in sorted(strengths.keys() - STRENGTHS.keys()):
            raise SelShiftError(f"A scenario has no '{name}'. It has {listed(STRENGTHS)}.")
        values = {name: STRENGTHS[name].usual for name in chosen} | strengths
        return cls(**{"shift": 0 if values.get("relax") else 1} | values)

    @property
    def title(self) -> str:
        """Such as "shift + gBGC 10"."""
        parts = [
            word if amount == 1 else f"{word} {amount:g}"
            for word, amount in (("shift", self.shift), ("relaxation", self.relax))
            if amount
        ] or ["no shift"]
        for field in fields(self)[2:]:
            if (value := getattr(self, field.name)) != field.default:
                parts.append(f"{STRENGTHS[field.name].title} {value:g}")
        return " + ".join(parts)
