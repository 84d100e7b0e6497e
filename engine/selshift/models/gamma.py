"""Gamma-distributed rates among sites (Yang 1994)."""

import numpy as np


def gamma_rates(shape: complex, num_classes: int = 4, median: bool = False) -> np.ndarray:
    """The mean rate in each of several equally likely classes; together they average 1.

    With `median`, each class has its median instead, and their average is lower.

    A tiny imaginary part of `shape` is carried through, as `Model.build` requires. The incomplete
    gamma function has no closed derivative in its shape, so that one is a central difference.
    """
    from scipy.special import gammainc, gammaincinv

    step = 1e-5 * shape.real
    shapes = shape.real + np.array([[0], [-step], [step]])
    if median:
        middles = (np.arange(num_classes) + 0.5) / num_classes
        rates, below, above = gammaincinv(shapes, middles) / shapes
    else:
        limits = gammaincinv(shapes, np.linspace(0, 1, num_classes + 1))
        rates, below, above = np.diff(gammainc(shapes + 1, limits)) * num_classes
    return rates + 1j * shape.imag * (above - below) / (2 * step) if shape.imag else rates
