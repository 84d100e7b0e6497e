"""Vector instructions for kernels: a value that holds several numbers, one in each lane.

LLVM seldom vectorises loops over small matrices by itself. With one site in each lane, a kernel
reads like scalar code and every operation is a vector instruction:

    total = load(a, i) * load(b, i) + 1.0
    store(out, i, fma(total, total, splat(0.5)))

Arrays are C-contiguous, of any shape; index `i` is the i-th run of `LANES` float64 numbers, or of
`2 * LANES` float32 numbers. Nothing checks bounds. A scalar operand is spread over the lanes.
Comparisons give masks for `where`, `any_lane`, `&` and `|`. These work only inside kernels.
"""

import math
import operator
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

Lanes: TypeAlias = Any

LANES = 4
_BITS = 64 * LANES


def aligned_zeros(shape: tuple[int, ...], dtype: type = np.float64) -> np.ndarray:
    """Zeros that start on a cache line, so that no vector straddles two."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    raw = np.zeros(size + 64, np.uint8)
    start = -raw.ctypes.data % 64
    return raw[start : start + size].view(dtype).reshape(shape)


class _Vector(types.Type):
    def __init__(self, dtype: Any, count: int = 0) -> None:
        self.dtype = dtype
        self.count = count or _BITS // dtype.bitwidth
        super().__init__(f"Lanes({dtype} x {self.count})")


@register_model(_Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: _Vector) -> None:
        element = manager.lookup(vector.dtype).get_value_type()
        super().__init__(manager, vector, ir.VectorType(element, vector.count))


def _vector_among(*kinds: Any) -> Any:
    return next((kind for kind in kinds if isinstance(kind, _Vector)), None)


def _spread(context: Any, builder: Any, value: Any, kind: Any, vector: _Vector) -> Any:
    if isinstance(kind, _Vector):
        return value
    empty = ir.Constant(context.get_value_type(vector), None)
    scalar = context.cast(builder, value, kind, vector.dtype)
    first = builder.insert_element(empty, scalar, ir.IntType(32)(0))
    zeros = ir.Constant(ir.VectorType(ir.IntType(32), vector.count), None)
    return builder.shuffle_vector(first, empty, zeros)


def _elementwise(vector: _Vector, emit: Callable[..., Any]) -> Callable[..., Any]:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pairs = zip(values, signature.args, strict=True)
        return emit(builder, *(_spread(context, builder, *pair, vector) for pair in pairs))

    return generate


def _llvm(name: str) -> Callable[..., Any]:
    def emit(builder: Any, *values: Any) -> Any:
        kind = values[0].type
        full_name = f"llvm.{name}.v{kind.count}f{_BITS // kind.count}"
        signature = ir.FunctionType(kind, [kind] * len(values))
        function = cgutils.get_or_insert_function(builder.module, signature, full_name)
        return builder.call(function, values)

    return emit


def _define_binary(function: Any, emit: Callable[..., Any], gives_mask: bool = False) -> None:
    def result(left: Any, right: Any) -> Any:
        vector = _vector_among(left, right)
        if not vector or not all(k == vector or k in types.number_domain for k in (left, right)):
            return None
        return _Vector(types.boolean, vector.count) if gives_mask else vector

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector = _vector_among(*signature.args)
        return _elementwise(vector, emit)(context, builder, signature, values)

    type_callable(function)(lambda context: result)
    for kinds in (_Vector, _Vector), (_Vector, types.Number), (types.Number, _Vector):
        lower_builtin(function, *kinds)(generate)


def _comparison(symbol: str) -> Callable[..., Any]:
    return lambda builder, left, right: builder.fcmp_ordered(symbol, left, right)


for _name, _emit in {
    "add": ir.IRBuilder.fadd,
    "sub": ir.IRBuilder.fsub,
    "mul": ir.IRBuilder.fmul,
    "truediv": ir.IRBuilder.fdiv,
}.items():
    _define_binary(getattr(operator, _name), _emit)
    _define_binary(getattr(operator, "i" + _name), _emit)
_define_binary(operator.and_, ir.IRBuilder.and_)
_define_binary(operator.or_, ir.IRBuilder.or_)
for _name, _symbol in {"lt": "<", "le": "<=", "gt": ">", "ge": ">="}.items():
    _define_binary(getattr(operator, _name), _comparison(_symbol), gives_mask=True)


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    array = signature.args[0]
    data = context.make_array(array)(context, builder, values[0]).data
    vector = context.get_value_type(_Vector(array.dtype))
    index = context.cast(builder, values[1], signature.args[1], types.intp)
    return builder.gep(builder.bitcast(data, vector.as_pointer()), [index], inbounds=True)


@intrinsic
def load(typing: Any, array: Any, index: Any) -> Any:
    """The `index`-th vector of an array."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values), align=4)

    return (_Vector(array.dtype)(array, types.intp), generate) if array.layout == "C" else None


@intrinsic
def store(typing: Any, array: Any, index: Any, value: Any) -> Any:
    """Overwrite the `index`-th vector of an array."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        builder.store(values[2], _address(context, builder, signature, values), align=4)

    fits = array.layout == "C" and value == _Vector(array.dtype)
    return (types.void(array, types.intp, value), generate) if fits else None


@intrinsic
def splat(typing: Any, value: Any) -> Any:
    """A float in every lane."""
    return _Vector(value)(value), _elementwise(_Vector(value), lambda builder, vector: vector)


@intrinsic
def fma(typing: Any, a: Any, b: Any, c: Any) -> Any:
    """a × b + c, in one instruction where the processor has it."""
    vector = _vector_among(a, b, c)
    return vector(a, b, c), _elementwise(vector, _llvm("fmuladd"))


@intrinsic
def sqrt(typing: Any, value: Any) -> Any:
    return value(value), _elementwise(value, _llvm("sqrt"))


@intrinsic
def absolute(typing: Any, value: Any) -> Any:
    return value(value), _elementwise(value, _llvm("fabs"))


def _larger(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", a, b), a, b)


@intrinsic
def maximum(typing: Any, a: Any, b: Any) -> Any:
    vector = _vector_among(a, b)
    return vector(a, b), _elementwise(vector, _larger)


@intrinsic
def where(typing: Any, mask: Any, if_true: Any, if_false: Any) -> Any:
    """In each lane, one of two values."""
    vector = _vector_among(if_true, if_false) or _Vector(types.float64)
    return vector(mask, if_true, if_false), _elementwise(vector, ir.IRBuilder.select)


@intrinsic
def any_lane(typing: Any, mask: Any) -> Any:
    def emit(builder: Any, value: Any) -> Any:
        bits = ir.IntType(mask.count)
        return builder.icmp_unsigned("!=", builder.bitcast(value, bits), bits(0))

    return types.boolean(mask), _elementwise(mask, emit)


@intrinsic
def expm1(typing: Any, value: Any) -> Any:
    """exp(x) − 1 for float64 lanes with x under 709, to a relative error under 1e-14."""

    def emit(builder: Any, x: Any) -> Any:
        def constant(number: float, kind: Any = x.type) -> Any:
            return ir.Constant(kind, [number] * kind.count)

        def fused(*values: Any) -> Any:
            return _llvm("fmuladd")(builder, *values)

        # x = n ln 2 + r. Adding the shifter rounds n, and leaves it in the low bits.
        shifter = constant(1.5 * 2**52 + 1023)
        x = _larger(builder, x, constant(-700.0))
        shifted = fused(x, constant(1 / math.log(2)), shifter)
        r = fused(builder.fsub(shifted, shifter), constant(-math.log(2)), x)
        # The series in r², two terms at a time, halves the chain of dependent steps.
        square = builder.fmul(r, r)
        pairs = [
            fused(r, constant(1 / math.factorial(n + 1)), constant(1 / math.factorial(n)))
            for n in range(11, 0, -2)
        ]
        series = pairs[0]
        for pair in pairs[1:]:
            series = fused(series, square, pair)
        integers = ir.VectorType(ir.IntType(64), LANES)
        exponent = builder.shl(builder.bitcast(shifted, integers), constant(52, integers))
        power = builder.bitcast(exponent, x.type)
        return fused(builder.fmul(power, r), series, builder.fsub(power, constant(1.0)))

    return (value(value), _elementwise(value, emit)) if value.dtype == types.float64 else None
