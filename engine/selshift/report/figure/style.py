"""What all figures share: fonts, a canvas measured in points, and saving with live text."""

import io
import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any

import matplotlib
import numpy as np
from matplotlib import font_manager
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.textpath import text_to_path
from numpy.typing import ArrayLike

from selshift.data.notice import Notice
from selshift.version import __version__

INK, FAINT, RULE = "#1c2127", "#5f6b7a", "#d3d8de"
TEXT_SIZE = 7.0

_HALF_CAPITAL = 0.36
_MOST_PIXELS = 60e6
_LONGEST_SIDE_PIXELS = 60_000
_SANS = ("Arial", "Helvetica", "Liberation Sans")
_OTHER_SCRIPTS = ("Noto Sans CJK SC", "Microsoft YaHei", "Hiragino Sans GB", "Arial Unicode MS")
_METADATA: dict[str, dict[str, str | None]] = {
    "svg": {"Creator": None, "Date": None, "Format": None, "Type": None},
    "pdf": {"Creator": f"SelShift {__version__}", "CreationDate": None},
    "png": {"Software": f"SelShift {__version__}"},
}
_LOCK = threading.Lock()  # matplotlib's settings are process-wide.


@cache
def _settings() -> dict[Any, Any]:
    installed = set(font_manager.get_font_names())
    defaults = {k: v for k, v in matplotlib.rcParamsDefault.items() if k != "backend"}
    return defaults | {
        "font.family": [
            "sans-serif",
            "DejaVu Sans",
            *sorted(installed.intersection(_OTHER_SCRIPTS)),
        ],
        "font.sans-serif": [*_SANS, "DejaVu Sans"],
        "font.size": TEXT_SIZE,
        "path.simplify": False,
        "text.parse_math": False,
        "text.color": INK,
        "text.hinting": "none",
        "axes.edgecolor": FAINT,
        "axes.labelcolor": INK,
        "axes.linewidth": 0.5,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "svg.fonttype": "none",
        "svg.hashsalt": "selshift",
        "pdf.fonttype": 42,
        **{
            f"{axis}tick.{key}": value
            for axis in "xy"
            for key, value in {
                "color": FAINT,
                "major.width": 0.5,
                "major.size": 2,
                "major.pad": 2,
            }.items()
        },
    }


def rendered(
    draw: Callable[[], Figure], kind: str, notices: list[Notice], most_dpi: float = 300
) -> bytes:
    """Draw a figure in our style, whatever the user's matplotlibrc says, as svg, pdf or png."""
    content = io.BytesIO()
    with _LOCK, matplotlib.rc_context(_settings()), warnings.catch_warnings(record=True) as caught:
        warnings.filterwarnings("always", "Glyph .* missing")
        figure = draw()
        inches = figure.get_size_inches()
        dpi = min(
            most_dpi, np.sqrt(_MOST_PIXELS / inches.prod()), _LONGEST_SIDE_PIXELS / inches.max()
        )
        figure.savefig(content, format=kind, dpi=dpi, metadata=_METADATA[kind])
    if kind != "svg" and any("Glyph" in str(warning.message) for warning in caught):
        text = "No installed font has some letters of the names. An SVG figure keeps them."
        notices.append(Notice("method", text, warning=True))
    return content.getvalue()


def text_width(text: str, size: float = TEXT_SIZE, style: Any = "normal") -> float:
    font = font_manager.FontProperties(size=size, style=style)
    return text_to_path.get_text_width_height_descent(text, font, False)[0]


class _Letters(Artist):
    """One letter at many places. Thousands of matplotlib's own labels would take seconds."""

    def __init__(self, letter: str, starts: np.ndarray, size: float, colour: str) -> None:
        super().__init__()
        self._letter, self._starts, self._colour = letter, starts, colour
        self._font = font_manager.FontProperties(size=size)
        self.set_zorder(3)

    def draw(self, renderer: RendererBase) -> None:
        context = renderer.new_gc()
        context.set_foreground(self._colour)
        height = renderer.get_canvas_width_height()[1]
        for x, y in self.get_transform().transform(self._starts).tolist():
            y = height - y if renderer.flipy() else y
            renderer.draw_text(context, x, y, self._letter, self._font, 0)
        context.restore()


def _by_colour(pieces: ArrayLike, colours: ArrayLike, closed: bool) -> Iterator[tuple[Path, str]]:
    """One path for each colour, in order of appearance: quick, seamless, and easy to edit."""
    points = np.asarray(pieces, float)
    codes = [Path.MOVETO, *[Path.LINETO] * (points.shape[1] - 1), *[Path.CLOSEPOLY] * closed]
    if closed:
        points = np.concatenate([points, points[:, :1]], axis=1)
    each = np.broadcast_to(colours, len(points))
    for colour in dict.fromkeys(each.tolist()):
        chosen = points[each == colour]
        yield Path(chosen.reshape(-1, 2), np.tile(codes, len(chosen))), colour


class Canvas:
    """A page in points, with y downwards. Its height is settled last, by `finish`."""

    def __init__(self, width: float) -> None:
        self.width, self.figure = width, Figure()
        self.axes = self.figure.add_axes((0, 0, 1, 1), frameon=False)
        self.axes.set_axis_off()

    def text(self, x: float, y: float, text: str, size: float = TEXT_SIZE, **style: Any) -> None:
        """Write with the middle of the capitals at y, so that any two labels share a baseline."""
        turn = np.radians(style.get("rotation", 0))
        x, y = x + _HALF_CAPITAL * size * np.sin(turn), y + _HALF_CAPITAL * size * np.cos(turn)
        style |= {"transform": self.axes.transData, "va": "baseline", "rotation_mode": "anchor"}
        self.figure.text(x, y, text, size=size, **style)

    def dots(self, centres: np.ndarray, colour: str = INK, size: float = 3.2) -> None:
        style: dict[str, Any] = {"marker": "o", "ms": size, "mec": "white", "mew": 0.4, "ls": ""}
        x, y = centres.T
        self.figure.add_artist(
            Line2D(x, y, color=colour, transform=self.axes.transData, zorder=4, **style)
        )

    def letters(self, centres: np.ndarray, letter: str, size: float, colour: str) -> None:
        starts = np.add(centres, (-text_width(letter, size) / 2, _HALF_CAPITAL * size))
        self.figure.add_artist(_Letters(letter, starts, size, colour)).set_transform(
            self.axes.transData
        )

    def lines(self, lines: ArrayLike, colours: ArrayLike, width: float, cap: str = "butt") -> None:
        """Lines as (line, end, xy), with one colour or one each."""
        for path, colour in _by_colour(lines, colours, closed=False):
            self._add(path, fill=False, edgecolor=colour, linewidth=width, capstyle=cap, zorder=2)

    def shapes(self, corners: ArrayLike, colours: ArrayLike, edge: float = 0) -> None:
        """Polygons as (shape, corner, xy), with one colour or one each."""
        for path, colour in _by_colour(corners, colours, closed=True):
            self.fill(path, colour, edge)

    def fill(self, path: Path, colour: str, edge: float = 0) -> None:
        self._add(path, color=colour, linewidth=edge, joinstyle="round")

    def _add(self, path: Path, **style: Any) -> None:
        self.figure.add_artist(PathPatch(path, transform=self.axes.transData, snap=False, **style))

    def box(self, x: float, y: float, width: float, height: float, colour: str) -> None:
        self.shapes([[(x, y), (x + width, y), (x + width, y + height), (x, y + height)]], colour)

    def plot(self, x: float, y: float, width: float, height: float) -> Axes:
        return self.axes.inset_axes((x, y, width, height), transform=self.axes.transData)

    def legend(self, x: float, y: float, width: float, entries: Sequence[tuple[str, str]]) -> float:
        """Swatches and their labels, wrapped to `width`. Returns the y below them."""
        offset = 0.0
        for label, colour in entries:
            needed = 9 + text_width(label)
            if offset and offset + needed > width:
                offset, y = 0, y + 10
            self.box(x + offset, y + 2, 6, 6, colour)
            self.text(x + offset + 9, y + 5, label)
            offset += needed + 9
        return y + 10

    def finish(self, height: float) -> Figure:
        self.axes.set(xlim=(0, self.width), ylim=(height, 0))
        self.figure.set_size_inches(self.width / 72, height / 72)
        return self.figure
