"""A vector of 16 float32 numbers for Numba code, built with its extension API.

Numba vectorises a loop over an array, but keeps its running totals in memory. This type keeps them
in registers. LLVM maps it to whatever the processor has: AVX-512, AVX2 or NEON.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.extending import models, overload, register_model

LANES = 16

# Callers leave out an intrinsic's first parameter, which Numba's type hints do not show.
intrinsic: Any = extending.intrinsic


class _VectorType(types.Type):
    """Its name is that of its elements."""


_NUMBERS, _MASK = _VectorType("float32 vector"), _VectorType("bool vector")
_LLVM = {_NUMBERS: ir.VectorType(ir.FloatType(), LANES), _MASK: ir.VectorType(ir.IntType(1), LANES)}


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _VectorType) -> None:
        super().__init__(manager, kind, _LLVM[kind])


@intrinsic
def load(_: Any, array: Any, start: Any) -> Any:
    """Return `array[start : start + LANES]` of a flat float32 array, with no check of bounds."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), _LLVM[_NUMBERS].as_pointer())
        return builder.load(address, align=4)

    return _NUMBERS(array, types.int64), emit


@intrinsic
def full(_: Any, number: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = builder.insert_element(_LLVM[_NUMBERS](None), arguments[0], ir.IntType(32)(0))
        return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))

    return _NUMBERS(types.float32), emit


@intrinsic
def where(_: Any, mask: Any, if_true: Any, if_false: Any) -> Any:
    return _NUMBERS(_MASK, _NUMBERS, _NUMBERS), _emitter(ir.IRBuilder.select)


@intrinsic
def lane(_: Any, vector: Any, index: Any) -> Any:
    return types.float32(_NUMBERS, types.int64), _emitter(ir.IRBuilder.extract_element)


@intrinsic
def bits(_: Any, mask: Any) -> Any:
    """Return the mask as an integer, which is 0 if no lane is true."""
    return types.uint16(_MASK), _emitter(lambda builder, a: builder.bitcast(a, ir.IntType(LANES)))


def _emitter(instruction: Callable[..., Any]) -> Callable[..., Any]:
    return lambda context, builder, signature, arguments: instruction(builder, *arguments)


def _define(function: Any, operand: Any, result: Any, instruction: Callable[..., Any]) -> None:
    compiled = intrinsic(lambda _, a, b: (result(operand, operand), _emitter(instruction)))

    @overload(function)
    def _(a: Any, b: Any) -> Any:
        def apply(a: Any, b: Any) -> Any:
            return compiled(a, b)

        return apply if a == b == operand else None


def _comparison(symbol: str) -> Callable[..., Any]:
    """A comparison with NaN is false."""
    return lambda builder, a, b: builder.fcmp_ordered(symbol, a, b)


_define(operator.add, _NUMBERS, _NUMBERS, ir.IRBuilder.fadd)
_define(operator.sub, _NUMBERS, _NUMBERS, ir.IRBuilder.fsub)
_define(operator.mul, _NUMBERS, _NUMBERS, ir.IRBuilder.fmul)
_define(operator.truediv, _NUMBERS, _NUMBERS, ir.IRBuilder.fdiv)
_define(operator.lt, _NUMBERS, _MASK, _comparison("<"))
_define(operator.le, _NUMBERS, _MASK, _comparison("<="))
_define(operator.eq, _NUMBERS, _MASK, _comparison("=="))
_define(operator.and_, _MASK, _MASK, ir.IRBuilder.and_)
