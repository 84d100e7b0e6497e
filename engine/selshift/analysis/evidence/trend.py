"""A site's amino acids against a continuous trait."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from selshift.analysis.analysis import Analysis
from selshift.data.genetic_code import AMINO_ACIDS
from selshift.data.gradient import sigmoid
from selshift.data.notice import counted, listed
from selshift.data.trait import Trait

_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_POINTS = 60
_MOST_RESIDUES = 5
_NOTABLE_CHANGE = 0.1


@dataclass(frozen=True, eq=False)
class Trend:
    """All values of the trait are on its own scale.

    Attributes:
        grid: Evenly spaced values, from the lowest tip's to the highest's.
        tips: For each of the site's commonest amino acids, the values of the tips that have it.
        curves: Their fitted preferences over the grid; none unless Pelican has tested the site.
        midpoint: Where the curves change fastest, or NaN.
    """

    trait: Trait
    grid: np.ndarray
    tips: dict[str, np.ndarray]
    curves: dict[str, np.ndarray]
    midpoint: float

    def ticks(self, most: int) -> list[tuple[float, str]]:
        """Round values within the grid, with their labels."""
        low, high = self.grid[[0, -1]]
        if self.trait.log and high - low >= 2:
            every = np.arange(np.ceil(low), high + 1e-9, np.ceil((high - low) / most))
            if np.abs(every).max() > 4:
                return [(power, "10" + f"{power:z.0f}".translate(_RAISED)) for power in every]
        else:
            low, high = self.trait.measured([low, high])
            steps = 10 ** np.floor(np.log10((high - low) / most)) * np.array([1, 2, 5, 10])
            step = steps[(high - low) / steps <= most + 1e-9][0]
            every = self.trait.scaled(step * np.arange(np.ceil(low / step), high / step + 1e-9))
        return [(value, self.trait.text(value)) for value in every.tolist()]

    def sentences(self) -> Iterator[str]:
        name, text = self.trait.name, self.trait.text
        changes = {letter: curve[-1] - curve[0] for letter, curve in self.curves.items()}
        moves = [
            f"{letter} {'rises' if changes[letter] > 0 else 'falls'} from "
            f"{self.curves[letter][0]:.0%} to {self.curves[letter][-1]:.0%}"
            for letter in sorted(changes, key=lambda letter: -changes[letter])
            if abs(changes[letter]) >= _NOTABLE_CHANGE
        ]
        if moves:
            yield (
                f"In Pelican's fit, as {name} grows, {listed(moves)}, fastest near "
                f"{text(self.midpoint, 3)}."
            )
        if len(self.tips) > 1:
            medians = (
                f"{text(float(np.median(values)))} with {letter} ({counted(len(values), 'tip')})"
                for letter, values in self.tips.items()
            )
            yield f"The median {name} is {listed(medians)}."


def site_trend(analysis: Analysis, site: int) -> Trend | None:
    """The trend at a site, numbered from 1; None without a continuous trait that varies."""
    alignment, gradient = analysis.dataset.alignment, analysis.dataset.gradient
    if gradient is None or not gradient.varies:
        return None
    residues = alignment.alphabet.residues[alignment.cells(sites=site - 1)]
    residues = np.where(np.isnan(gradient.at_tips), -1, residues)
    counts = np.bincount(residues[residues >= 0], minlength=len(AMINO_ACIDS))
    shown = [i for i in np.argsort(-counts, kind="stable")[:_MOST_RESIDUES] if counts[i]]
    tips = {AMINO_ACIDS[i]: gradient.at_tips[residues == i] for i in shown}
    trait, grid = gradient.trait, np.linspace(*gradient.ends, _POINTS)

    run = analysis.runs.get("pelican")
    if not run or run.dataset.painting.trait != trait or run.result.untested[site - 1]:
        return Trend(trait, grid, tips, {}, np.nan)
    result = run.result
    assert result.profiles is not None
    midpoint = float(trait.scaled(result.columns["midpoint"][site - 1]))
    ends, slope = trait.scaled(result.gene["profiles_at"]), result.columns["slope"][site - 1]
    shares, (low, high) = sigmoid(grid, ends, midpoint, slope), result.profiles[site - 1]
    curves = {AMINO_ACIDS[i]: low[i] + shares * (high[i] - low[i]) for i in shown}
    return Trend(trait, grid, tips, curves, midpoint)
