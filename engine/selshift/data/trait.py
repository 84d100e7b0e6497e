"""A trait that is measured, such as body mass, rather than present or absent."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike


@dataclass(frozen=True)
class Trait:
    """The tips' values. Ancestors are never stored, so no edit of the tree leaves them behind.

    Attributes:
        values: As measured, by the tip's name. A tip that has none is unknown.
        log: Whether the trait evolves, and is tested, on a logarithmic scale.
        history: The seed of one possible history of the ancestors; None for the likeliest.
    """

    name: str
    values: Mapping[str, float] = field(hash=False)
    log: bool = False
    history: int | None = None

    def __post_init__(self) -> None:
        values = np.array(list(self.values.values()))
        if not np.isfinite(values).all() or (self.log and (values <= 0).any()):
            raise ValueError("A trait has a value that its scale cannot hold.")

    @property
    def scale(self) -> Literal["linear", "log"]:
        return "log" if self.log else "linear"

    @property
    def title(self) -> str:
        return self.name + " (log scale)" * self.log

    def scaled(self, measured: ArrayLike) -> np.ndarray:
        return np.log10(measured) if self.log else np.asarray(measured, float)

    def measured(self, scaled: ArrayLike) -> np.ndarray:
        return np.power(10.0, scaled) if self.log else np.asarray(scaled, float)

    def text(self, scaled: float, digits: int = 15) -> str:
        """A value in the unit in which it was measured, such as 0.0123 or 5,587,094."""
        value = float(f"{float(self.measured(scaled)):.{digits}g}")
        return f"{value:,.0f}" if 1000 <= abs(value) < 1e9 else f"{value:z.4g}"
