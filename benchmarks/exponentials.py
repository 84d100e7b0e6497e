"""What a new rate matrix costs by eigendecomposition, and by CodonPhyML's Taylor and Padé options.

Each way carries 20 partial likelihoods along each of 167 branches.
"""

import numpy as np
from scipy.linalg import expm

from benchmarks.timing import best_seconds
from selshift.models.named import named_model
from selshift.models.reversible import eigensystem
from selshift.runtime.job import single_blas_thread
from tests.tree_support import simulated_gene

MODEL = named_model("GY+F3X4", simulated_gene(1, 5, 300).alignment)
MIXTURE = MODEL.build(MODEL.start)
LENGTHS = np.random.default_rng(1).exponential(0.1, (167, 1, 1))
PARTIALS = np.eye(61)[::3][:20]


def eigen():
    (values,), (right,), (left,) = eigensystem(MIXTURE.matrices, MIXTURE.frequencies, 61)
    stacked = np.tile(PARTIALS, (len(LENGTHS), 1, 1))
    return stacked + (stacked @ left.T * np.expm1(values * LENGTHS)) @ right.T


def taylor():
    matrix = MIXTURE.matrices[0].T
    return PARTIALS @ (np.eye(61) + matrix * LENGTHS + matrix @ matrix * (LENGTHS**2 / 2))


def pade():
    return PARTIALS @ expm(MIXTURE.matrices[0].T * LENGTHS)


if __name__ == "__main__":
    exact = pade()
    print("Way       ms  Largest error  Changes made impossible")
    with single_blas_thread():
        for way in eigen, taylor, pade:
            found, time = way(), 1000 * best_seconds(way, 20)
            error, lost = np.abs(found - exact).max(), np.mean(found <= 0)
            print(f"{way.__name__:6} {time:5.1f} {error:14.1e} {lost:24.0%}")
