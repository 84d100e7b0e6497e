"""The exponential and the logarithm of float32 lanes, to about six figures."""

import math
from typing import Any

import numpy as np
from llvmlite import ir
from numba.extending import intrinsic

from selshift.runtime.compiler import subkernel
from selshift.runtime.lanes import LANES, Lanes, fma

WIDTH = 2 * LANES
ZERO, ONE = np.float32(0), np.float32(1)

_INTEGERS = ir.VectorType(ir.IntType(32), WIDTH)
_EXPONENT_UNIT = 2.0**23
_ROUNDER = 1.5 * _EXPONENT_UNIT  # Adding this leaves no bits for a fraction.
_BIAS = 127.0
_LN2 = math.log(2)


@intrinsic
def _read_bits(typing: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.sitofp(builder.bitcast(values[0], _INTEGERS), values[0].type)

    return value(value), generate


@intrinsic
def _write_bits(typing: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.bitcast(builder.fptosi(values[0], _INTEGERS), values[0].type)

    return value(value), generate


@subkernel
def exp(x: Lanes) -> Lanes:
    """For x from −87 to 87."""
    power = fma(x, 1 / _LN2, _ROUNDER) - _ROUNDER
    r = fma(power, -_LN2, x)
    square = r * r
    series = fma(fma(square, 1 / 720, fma(r, 1 / 120, 1 / 24)), square, fma(r, 1 / 6, 0.5))
    return fma(series, square, r + 1.0) * _write_bits((power + _BIAS) * _EXPONENT_UNIT)


@subkernel
def log(x: Lanes) -> Lanes:
    """For x from 1e-37 to 1e37."""
    power = fma(_read_bits(x), 1 / _EXPONENT_UNIT, _ROUNDER - _BIAS) - _ROUNDER
    near_one = x * _write_bits((_BIAS - power) * _EXPONENT_UNIT)
    r = (near_one - 1.0) / (near_one + 1.0)
    square = r * r
    series = fma(fma(fma(square, 2 / 7, 2 / 5), square, 2 / 3), square, 2.0)
    return fma(power, _LN2, r * series)
