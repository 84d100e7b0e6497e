"""Read a continuous trait from a table's column, and choose its scale."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from selshift.analysis.inputs.trait_table import TraitColumn
from selshift.data.gradient import Gradient
from selshift.data.notice import Notice, counted, listed
from selshift.data.painting import MAX_CONDITIONS
from selshift.data.trait import Trait
from selshift.formats.states import as_number, state_key
from selshift.formats.trees import PaintedTree
from selshift.runtime.errors import SelShiftError

Scale = Literal["auto", "linear", "log", "halves", "states"]

_WIDE_RANGE = 100
_FAR_OUT = 5  # Standard deviations
_THOUSANDS = re.compile(r"[+−-]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?")
_NO_DATA_CODES = (-99, -999, -9999)


def painted_by_measurements(
    painted: PaintedTree, column: TraitColumn, needed: Sequence[str], scale: Scale
) -> PaintedTree:
    """The tree with a continuous trait. Only `needed` tips are reported as unknown."""
    name, values = column.heading or "trait", _numbers(column.cells)
    if len(set(values.values())) < 2:
        raise SelShiftError(f"{name!r} must have at least two different values.")
    lowest = min(values, key=values.__getitem__)
    if scale == "log" and values[lowest] <= 0:
        raise SelShiftError(
            f"{lowest} has {column.cells[lowest]!r}, which has no logarithm. Write NA if it is "
            "unknown, or use a linear scale (--trait-scale linear)."
        )
    log = scale == "log" or (scale != "linear" and _suits_log(np.array([*values.values()])))
    gradient = Gradient(painted.tree, Trait(name, values, log))

    notices = [*column.notices, Notice("painted", _summary(gradient, scale))]
    if painted.painting.branches.any():
        notices.append(Notice("painted", "The trait table replaces the tree's earlier paint."))
    distinct = set(values.values())
    if scale == "auto" and len(distinct) <= min(len(values) / 2, MAX_CONDITIONS):
        text = (
            f"{name!r} takes only {len(distinct)} values. If they name states, and do not measure "
            "anything, say so (--trait-scale states)."
        )
        notices.append(Notice("painted", text, warning=True))
    if unknown := [tip for tip in needed if tip not in values]:
        text = f"No value is known for {listed(unknown)}, which the methods leave out."
        notices.append(Notice("painted", text, warning=True))
    far = np.abs(gradient.at_tips - gradient.known.mean()) > _FAR_OUT * gradient.known.std()
    if far.any() and scale != "halves":
        tips = (painted.tree.tip_names[row] for row in np.flatnonzero(far))
        text = (
            f"{listed(f'{tip} ({column.cells[tip]})' for tip in tips)}: more than {_FAR_OUT} "
            "standard deviations from the mean, which squeezes the other values together. Check "
            "the table, and the scale."
        )
        notices.append(Notice("painted", text, warning=True))
    painting = replace(gradient.halves, trait=None) if scale == "halves" else gradient.halves
    return replace(painted, painting=painting).with_notices(*notices)


def _numbers(cells: Mapping[str, str]) -> dict[str, float]:
    known = {tip: cell.strip() for tip, cell in cells.items() if state_key(cell)}
    # A comma is a decimal one only if some number cannot be read otherwise, and none has a point.
    if grouped := [tip for tip, cell in known.items() if _THOUSANDS.fullmatch(cell)]:
        others = [cell for cell in known.values() if "," in cell and not _THOUSANDS.fullmatch(cell)]
        certain = any("." in cell or cell.count(",") > 1 for cell in known.values())
        if certain == bool(others):
            raise SelShiftError(
                f"{grouped[0]} has {known[grouped[0]]!r}, whose comma may mark thousands or "
                "decimals. Write the numbers with decimal points, and no commas."
            )
        if certain:
            known = {tip: cell.replace(",", "") for tip, cell in known.items()}
    values = {tip: as_number(cell) for tip, cell in known.items()}
    for tip, value in values.items():
        if math.isnan(value):
            raise SelShiftError(
                f"{tip} has {cells[tip]!r}, which is not a number. Correct it, or write NA."
            )
    lowest = min((value for value in values.values() if value not in _NO_DATA_CODES), default=0)
    for tip, value in values.items():
        if value in _NO_DATA_CODES and value < 2 * lowest:
            raise SelShiftError(
                f"{tip} has {cells[tip]!r}, which looks like a code for a missing value. Write NA."
            )
    return values


def _suits_log(values: np.ndarray) -> bool:
    """Whether the values span orders of magnitude, and their logarithms are less lopsided."""
    if values.min() <= 0 or values.max() < _WIDE_RANGE * values.min():
        return False
    plain, logs = (np.mean(((v - v.mean()) / v.std()) ** 3) for v in (values, np.log(values)))
    return bool(abs(logs) < abs(plain))


def _summary(gradient: Gradient, scale: Scale) -> str:
    trait, (low, high) = gradient.trait, gradient.ends
    text = (
        f"Read {trait.name!r} as a continuous trait, from {trait.text(low)} to {trait.text(high)} "
        f"in {counted(len(gradient.known), 'tip')}, on a {trait.scale} scale"
    )
    if trait.log and scale != "log":
        text += f", since it spans {high - low:.1f} orders of magnitude (--trait-scale linear)"
    text += ". Ancestors were estimated by Brownian motion"
    if scale == "halves":
        return f"{text}, and the branches above {trait.text(gradient.split)} are the foreground."
    return f"{text}."
