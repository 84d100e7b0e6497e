"""The painted tree with alignment columns beside or around it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from selshift.analysis.evidence.history import History
from selshift.analysis.numbering import tip_counts
from selshift.data.dataset import Dataset
from selshift.data.genetic_code import AMINO_ACIDS
from selshift.data.notice import counted
from selshift.data.painting import BACKGROUND
from selshift.report.figure.style import FAINT, INK, RULE, TEXT_SIZE, Canvas, text_width
from selshift.report.layout import TreeLayout
from selshift.report.residues import residue_fill
from selshift.report.text import is_species, one_line

USUAL_FILL = "#eceef1"
SMALLEST_TEXT = 5.0
_LONGEST_NAME = 44
_MOST_LABELLED_CHANGES = 40
_BACKING = {"facecolor": "white", "alpha": 0.85, "linewidth": 0, "pad": 0.3}


@dataclass(frozen=True, eq=False)
class TreeFrame:
    """A layout on a page. Distances are points from the root's edge, or from the centre.

    Attributes:
        reach: The distance of the deepest tip.
        pitch: The height of a row; in a circle, at the tips.
    """

    canvas: Canvas
    dataset: Dataset
    layout: TreeLayout
    origin: tuple[float, float]
    reach: float
    pitch: float

    @property
    def is_circle(self) -> bool:
        return self.layout.style == "circular"

    @property
    def text_size(self) -> float:
        return text_size(self.pitch)

    def on_page(self, points: np.ndarray) -> np.ndarray:
        return points * (self.reach, self.reach if self.is_circle else self.pitch) + self.origin

    def at(self, distance: np.ndarray | float, rows: np.ndarray) -> np.ndarray:
        return self.on_page(self.layout.place(distance / self.reach, rows))

    def colours(self, nodes: np.ndarray) -> np.ndarray:
        painting = self.dataset.colouring  # The last colour is that of unknown tips, at −1.
        return np.array([*(c.colour for c in painting.conditions), RULE])[painting.branches[nodes]]

    def draw_branches(self) -> None:
        lines, branches = self.layout.strokes
        order = np.argsort(self.dataset.painting.branches[branches], kind="stable")
        width = float(np.clip(self.pitch * 0.4, 0.25, 0.9))
        lines, colours = self.on_page(lines[order]), self.colours(branches[order])
        self.canvas.lines(lines, colours, width, cap="projecting")
        colours = self.colours(self.layout.collapsed)
        self.canvas.shapes(self.on_page(self.layout.wedges), colours, width)

    def draw_leaders(self, distance: float) -> None:
        """Hairlines that lead the eye from each tip to its row."""
        rows, starts = np.arange(self.layout.num_rows), self.layout.reaches * self.reach + 1.5
        ends = self.at(np.maximum(starts, distance), rows)
        self.canvas.lines(np.stack([self.at(starts, rows), ends], axis=1), RULE, 0.25)

    def draw_names(self, distance: float) -> None:
        layout, rows = self.layout, np.arange(self.layout.num_rows)
        turns = -np.degrees(layout.angles(rows)) if self.is_circle else np.zeros(len(rows))
        places = self.at(distance, rows)
        for (name, style), (x, y), turn in zip(
            leaf_labels(self.dataset, layout), places, turns, strict=True
        ):
            upside_down = bool(np.cos(np.radians(turn)) < 0)
            self.canvas.text(
                x, y, name, self.text_size, style=style, rotation=turn + 180 * upside_down,
                ha="right" if upside_down else "left",
            )  # fmt: skip

    def draw_band(self, distance: float, width: float, colours: Sequence[str] | np.ndarray) -> None:
        """A cell for each row. Neighbours of one colour are one shape."""
        colours = np.asarray(colours)
        begins = np.r_[True, colours[1:] != colours[:-1]]
        if self.is_circle:
            begins[:: max(1, len(colours) // 90)] = True  # Short enough to bend in a few steps.
        starts = np.flatnonzero(begins)
        steps = 2 + self.is_circle * max(1, 180 // len(colours))
        rows = np.linspace(starts, np.r_[starts[1:], len(colours)], steps, axis=1) - 0.5
        sides = self.at(distance, rows), self.at(distance + width, rows[:, ::-1])
        self.canvas.shapes(np.concatenate(sides, axis=1), colours[starts])

    def draw_column(self, distance: float, width: float, site: int, lettered: bool) -> set[str]:
        """Residues that differ from the background's commonest are coloured; returns those."""
        letters = self._letters(site)
        counts = tip_counts(self.dataset, slice(site - 1, site))[0, BACKGROUND]
        usual = AMINO_ACIDS[counts.argmax()] if counts.any() else ""
        fills = {a: residue_fill(a) for a in AMINO_ACIDS} | {usual: USUAL_FILL}
        self.draw_band(
            distance, width, [fills.get(letter.upper(), "#ffffff") for letter in letters]
        )
        if lettered:
            places = self.at(distance + width / 2, np.arange(len(letters)))
            for letter in sorted(set(letters)):
                colour = INK if letter.upper() in fills.keys() - {usual} else FAINT
                self.canvas.letters(
                    places[np.equal(letters, letter)], letter, self.text_size, colour
                )
        return set(map(str.upper, letters)) - {usual}

    def _letters(self, site: int) -> list[str]:
        """Each row's residue; for a collapsed clade, its commonest, in lower case if it varies."""
        alignment, tree = self.dataset.alignment, self.dataset.tree
        codes = alignment.alphabet.letters[alignment.cells(sites=site - 1)]
        shown = list(codes[tree.tips_before[self.layout.leaves]].tobytes().decode())
        for node in self.layout.collapsed:
            counts = np.bincount(codes[tree.rows(node)])
            letter, varies = chr(counts.argmax()), np.count_nonzero(counts) > 1
            shown[int(self.layout.rows[node])] = letter.lower() if varies else letter
        return shown

    def draw_substitutions(self, history: History) -> None:
        branches = np.intersect1d(history.substitutions, self.layout.visible)
        places = self.on_page(self.layout.midpoints[branches])
        self.canvas.dots(places)
        if len(branches) <= _MOST_LABELLED_CHANGES:
            for branch, (x, y) in zip(branches, places, strict=True):
                self.canvas.text(x, y - 5, history.change(branch), 6, ha="center", bbox=_BACKING)

    def draw_scale_bar(self, x: float, y: float) -> None:
        if bar := self.layout.scale_bar():
            end = x + bar.width * self.reach
            ticks = [[(place, y - 1.5), (place, y + 1.5)] for place in (x, end)]
            self.canvas.lines([[(x, y), (end, y)], *ticks], INK, 0.6)
            self.canvas.text(end + 3, y, f"{bar.length:g}")


def text_size(pitch: float) -> float:
    return min(TEXT_SIZE, pitch * 0.9)


def leaf_labels(dataset: Dataset, layout: TreeLayout) -> list[tuple[str, str]]:
    """Each row's name and its font style."""
    tree, labels = layout.tree, []
    for leaf in layout.leaves.tolist():
        name = tree.tip_names[tree.tips_before[leaf]]
        if not tree.is_tip[leaf]:
            others = counted(tree.clade_sizes[leaf] - 1, "other")
            conditions = dataset.tip_conditions[tree.rows(leaf)]
            hides_paint = (conditions != dataset.painting.branches[leaf]).any()
            if hides_paint and not dataset.gradient:
                others += f" ({(conditions > BACKGROUND).sum():,} in the foreground)"
            labels.append((f"{one_line(name, _LONGEST_NAME // 2)} and {others}", "normal"))
        elif is_species(name):
            labels.append((one_line(name.replace("_", " "), _LONGEST_NAME), "italic"))
        else:
            labels.append((one_line(name, _LONGEST_NAME), "normal"))
    return labels


def names_width(dataset: Dataset, layout: TreeLayout, size: float) -> float:
    return max(text_width(name, size, style) for name, style in leaf_labels(dataset, layout))
