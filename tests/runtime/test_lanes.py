import numba
import numpy as np
import pytest

from selshift.runtime.lanes import (
    LANES,
    absolute,
    aligned_zeros,
    any_lane,
    expm1,
    fma,
    load,
    maximum,
    splat,
    sqrt,
    store,
    where,
)


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_arithmetic_matches_numpy(dtype):
    @numba.njit
    def compute(a, b, out, vectors):
        large = 0
        for i in range(vectors):
            x, y = load(a, i), load(b, i)
            total = fma(x, y, 1.5) - 2 / y
            total += sqrt(absolute(x)) * maximum(x, 0.1)
            store(out, i, where((x > y) | (x <= -1.0), total, 0.0))
            large += any_lane(x > 1.0)
        return large

    a, b = np.random.default_rng(1).normal(size=(2, 64)).astype(dtype)
    out = aligned_zeros((64,), dtype)
    width = LANES * 8 // a.itemsize
    large = compute(a, b, out, 64 // width)
    total = a * b + 1.5 - 2 / b + np.sqrt(abs(a)) * np.maximum(a, 0.1)
    assert out == pytest.approx(np.where((a > b) | (a <= -1), total, 0), rel=1e-5)
    assert large == (a > 1).reshape(-1, width).any(axis=1).sum()
    assert out.ctypes.data % 64 == 0


def test_expm1_is_accurate_near_zero_and_far_from_it():
    @numba.njit
    def compute(x, out):
        for i in range(len(x) // LANES):
            store(out, i, expm1(load(x, i) + splat(0.0)))

    x = np.r_[-np.logspace(-30, 5, 4000), np.logspace(-30, 1, 399), 0]
    out = np.empty_like(x)
    compute(x, out)
    assert out == pytest.approx(np.expm1(x), rel=2e-14, abs=0)
