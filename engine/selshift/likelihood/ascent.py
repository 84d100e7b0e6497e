"""Limited-memory BFGS within bounds, on top of a curvature that the caller can estimate.

scipy's L-BFGS-B starts from a multiple of the identity. Branch lengths have a known curvature,
and starting from that takes a fraction of the evaluations.
"""

from collections import deque
from collections.abc import Callable
from typing import NamedTuple, Protocol

import numpy as np

_MEMORY = 40
_MOST_ITERATIONS = 1000
_MOST_BACKTRACKS = 20


class Surface(Protocol):
    """A function to maximise between `low` and `high`."""

    low: np.ndarray
    high: np.ndarray

    def evaluate(self, point: np.ndarray) -> tuple[float, np.ndarray]:
        """The value and the gradient."""

    def newton(
        self, point: np.ndarray, gradient: np.ndarray, free: np.ndarray
    ) -> Callable[[np.ndarray], np.ndarray]:
        """Division by an estimate of the curvature in the free coordinates, which is positive."""

    def reach(self, point: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The box within which the next step should stay."""


class Summit(NamedTuple):
    point: np.ndarray
    value: float
    converged: bool


def maximise(
    surface: Surface, start: np.ndarray, tolerance: float, report: Callable[[float], None]
) -> Summit:
    """Climb until two steps in a row gain, and promise, less than `tolerance`."""
    point = np.clip(start, surface.low, surface.high)
    value, gradient = surface.evaluate(point)
    history: deque[tuple[np.ndarray, np.ndarray]] = deque(maxlen=_MEMORY)
    calm, first_promise, done = 0, 0.0, 0.0
    for _ in range(_MOST_ITERATIONS):
        free = np.where(gradient > 0, point < surface.high, point > surface.low)
        direction = _direction(gradient, free, history, surface.newton(point, gradient, free))
        promise = float(gradient @ direction) / 2
        if promise < tolerance * 1e-3:
            return Summit(point, value, True)
        first_promise = max(first_promise, promise, 2 * tolerance)
        done = max(done, np.log(first_promise / promise) / np.log(first_promise / tolerance))
        report(min(done, 1))

        found = _search(surface, point, value, gradient, direction)
        if found is None:
            if not history:
                return Summit(point, value, promise < 10 * tolerance)
            history.clear()
            continue
        history.append((found[0] - point, gradient - found[2]))
        calm = calm + 1 if max(found[1] - value, promise) < tolerance else 0
        point, value, gradient = found
        if calm == 2:
            return Summit(point, value, True)
    return Summit(point, value, False)


def _direction(
    gradient: np.ndarray,
    free: np.ndarray,
    history: deque[tuple[np.ndarray, np.ndarray]],
    newton: Callable[[np.ndarray], np.ndarray],
) -> np.ndarray:
    pairs = [(step * free, fall * free) for step, fall in history]
    curved = [(s, y, curvature) for s, y in pairs if (curvature := s @ y) > 1e-12]
    direction, shares = gradient * free, []
    for step, fall, curvature in reversed(curved):
        shares.append(step @ direction / curvature)
        direction -= shares[-1] * fall
    direction = newton(direction)
    for step, fall, curvature in curved:
        direction += (shares.pop() - fall @ direction / curvature) * step
    return direction


def _search(
    surface: Surface, point: np.ndarray, value: float, gradient: np.ndarray, direction: np.ndarray
) -> tuple[np.ndarray, float, np.ndarray] | None:
    """A higher point in about that direction, with its value and gradient."""
    low, high = np.clip(surface.reach(point), surface.low, surface.high)
    size = 1.0
    for _ in range(_MOST_BACKTRACKS):
        trial = np.clip(point + size * direction, low, high)
        expected = gradient @ (trial - point)
        if expected <= 0:
            size /= 4
            continue
        reached, slopes = surface.evaluate(trial)
        if reached - value > 1e-4 * expected:
            return trial, reached, slopes
        size *= max(0.1, expected / (2 * (expected + value - reached)))
    return None
