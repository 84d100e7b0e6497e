"""Stand in for a costly, smooth function of one positive parameter by a few of its values."""

from functools import cached_property

import numpy as np

_FINE = 8  # Steps of the search for a peak, for each point.


class LogGrid:
    """Chebyshev points in the logarithm, from `low` to `high`. Tables have them as a last axis."""

    def __init__(self, low: float, high: float, count: int) -> None:
        self._middle, self._radius = np.log(low * high) / 2, np.log(high / low) / 2
        self._places = -np.cos(np.linspace(0, np.pi, count))
        self.points = self._value(self._places)
        self._signs = (-1.0) ** np.arange(count)
        self._signs[[0, -1]] /= 2

    def weights(self, values: np.ndarray) -> np.ndarray:
        """What each point weighs at each value. One beyond the grid is taken at its end."""
        places = np.clip((np.log(values) - self._middle) / self._radius, -1, 1)
        return self._weights(places)

    def at(self, table: np.ndarray, values: np.ndarray) -> np.ndarray:
        """Each row of the table at its own value."""
        return np.vecdot(table, self.weights(values))

    def peak(self, table: np.ndarray) -> np.ndarray:
        """Where each row is highest."""
        heights = (table - table.max(axis=-1, keepdims=True)) @ self._fine_weights
        last, best = heights.shape[-1] - 1, heights.argmax(axis=-1)
        middle = np.clip(best, 1, last - 1)
        around = np.take_along_axis(heights, middle[..., None] + np.arange(-1, 2), axis=-1)
        slope, bend = around @ [-0.5, 0, 0.5], around @ [1.0, -2, 1]
        top = np.where(bend < 0, middle - slope / np.minimum(bend, -1e-30), best)
        return self._value(np.clip(top, middle - 1, middle + 1) * 2 / last - 1)

    @cached_property
    def _fine_weights(self) -> np.ndarray:
        return self._weights(np.linspace(-1, 1, _FINE * len(self.points))).T

    def _weights(self, places: np.ndarray) -> np.ndarray:
        """By the barycentric formula. The tiny term gives a point itself all the weight."""
        weights = self._signs / (np.subtract.outer(places, self._places) + 1e-100)
        return weights / weights.sum(axis=-1, keepdims=True)

    def _value(self, places: np.ndarray) -> np.ndarray:
        return np.exp(self._middle + self._radius * places)
