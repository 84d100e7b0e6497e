"""How amino acids are drawn: their colours, and their stacks in a logo."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from selshift.data.genetic_code import AMINO_ACIDS


class ResidueGroup(NamedTuple):
    """`colour` is for letters on white or near-black, and `fill` for cells under dark letters."""

    name: str
    letters: str
    colour: str
    fill: str


# Adapted from Paul Tol's schemes for colour-blind readers. The letter is always drawn as well.
RESIDUE_GROUPS = (
    ResidueGroup("Aliphatic", "AILMV", "#3a6fb0", "#8fb8e6"),
    ResidueGroup("Aromatic", "FWY", "#3aa6c4", "#b3e6ff"),
    ResidueGroup("Polar", "NQST", "#1f9464", "#5cc7a8"),
    ResidueGroup("Basic", "HKR", "#cc5533", "#f09878"),
    ResidueGroup("Acidic", "DE", "#aa4499", "#ffbccb"),
    ResidueGroup("Glycine, proline", "GP", "#c9a400", "#f2e394"),
    ResidueGroup("Cysteine", "C", "#808022", "#b5b52b"),
)
_GROUP_OF = {letter: group for group in RESIDUE_GROUPS for letter in group.letters}
_UNCERTAIN = ResidueGroup("Uncertain", "", "#8a929c", "#e4e6e9")


def residue_colour(letter: str) -> str:
    """The colour of a letter in a logo or on a branch."""
    return _GROUP_OF.get(letter, _UNCERTAIN).colour


def residue_fill(letter: str) -> str:
    """The colour of a letter's cell in an alignment. A gap has the grey of the uncertain."""
    return _GROUP_OF.get(letter, _UNCERTAIN).fill


def trend_colours(letters: Iterable[str]) -> dict[str, str]:
    """Colours for a few curves: each letter's own, unless an earlier letter has taken it."""
    own = {letter: residue_colour(letter) for letter in letters}
    spare = [group.colour for group in RESIDUE_GROUPS[2:] if group.colour not in own.values()]
    colours: dict[str, str] = {}
    for letter, colour in own.items():
        colours[letter] = spare.pop(0) if colour in colours.values() else colour
    return colours


class LogoLetter(NamedTuple):
    """A letter stretched from `bottom` to `bottom + height`, upwards from a baseline at 0."""

    letter: str
    bottom: float
    height: float


def logo(heights: np.ndarray, smallest: float = 0.005) -> list[LogoLetter]:
    """Stack a profile's letters, with the tallest on top. NaN gives an empty stack.

    For a difference of profiles, the negative letters hang below the baseline. Letters under
    `smallest` are left out, but keep their room.
    """
    letters, above, below = [], 0.0, 0.0
    for index in np.argsort(np.abs(heights), kind="stable"):
        height = float(heights[index])
        if height > 0:
            bottom, above = above, above + height
        else:
            bottom = below = below + height
        if abs(height) >= smallest:
            letters.append(LogoLetter(AMINO_ACIDS[index], bottom, abs(height)))
    return letters
