"""Logos: letters stretched into the boxes that `residues.logo` gives."""

from functools import cache

import numpy as np
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from matplotlib.textpath import TextPath
from matplotlib.transforms import Affine2D, BboxTransformFrom

from selshift.report.figure.style import Canvas
from selshift.report.residues import logo, residue_colour


@cache
def outline(letter: str) -> Path:
    """A letter that fills the unit square, y upwards. In this face an I is no mere bar."""
    font = FontProperties(family=["DejaVu Sans Mono"], weight="bold")
    path = TextPath((0, 0), letter, size=100, prop=font)
    return path.transformed(BboxTransformFrom(path.get_extents()))


@cache
def outline_commands(letter: str) -> str:
    """The same outline as the data of an SVG path."""
    commands = {Path.MOVETO: "M", Path.LINETO: "L", Path.CURVE3: "Q", Path.CURVE4: "C"}
    return "".join(
        commands[code] + " ".join(f"{x:.3f}" for x in points) if code in commands else "Z"
        for points, code in outline(letter).iter_segments()
    )


def draw_logo(
    canvas: Canvas, x: float, baseline: float, width: float, height: float, profile: np.ndarray
) -> None:
    for letter, bottom, share in logo(profile, smallest=0.01):
        stretch = Affine2D().scale(width, -height * share).translate(x, baseline - height * bottom)
        canvas.fill(outline(letter).transformed(stretch), residue_colour(letter))
