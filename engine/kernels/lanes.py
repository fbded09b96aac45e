"""A value that holds one number for each row of a leaf, and lives in the processor's vector registers.

Numba's own vectoriser keeps running sums in memory. With this type a kernel says `total + gap * gap` for
all the rows at once, and LLVM maps it to whatever vectors the processor has. A set of lanes is a bit mask.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from engine.arrays import Array

LANES = 32

Lanes: TypeAlias = Any

_INTEGER = ir.IntType(64)
_CACHE_LINE = 64


def aligned_blocks(rows: int, columns: int, dtype: type[np.floating[Any]]) -> Array:
    """An unfilled array of leaves x columns x lanes. A load across two cache lines would cost double."""
    leaf_count = -(-rows // LANES)
    size = leaf_count * columns * LANES
    memory = np.empty(size + _CACHE_LINE, dtype)
    skip = -memory.ctypes.data % _CACHE_LINE // memory.itemsize
    return memory[skip : skip + size].reshape(leaf_count, columns, LANES)


class _LanesType(types.Type):  # type: ignore[misc]
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"Lanes({dtype})")


@register_model(_LanesType)  # type: ignore[untyped-decorator]
def _vector_model(manager: Any, kind: _LanesType) -> Any:
    return models.PrimitiveModel(manager, kind, ir.VectorType(manager[kind.dtype].get_value_type(), LANES))


def _instruction(result: Any, *parameters: Any) -> Callable[[Callable[..., Any]], Any]:
    """Make a function that emits LLVM code callable from kernels. An array arrives as its address.

    A parameter of None takes any type. A result of None is lanes of the first argument's kind of number.
    """

    def declare(emit: Callable[..., Any]) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            values = [
                context.make_array(kind)(context, builder, value).data
                if isinstance(kind, types.Array)
                else value
                for kind, value in zip(signature.args, arguments, strict=True)
            ]
            return emit(builder, *values)

        def resolve(*given: Any) -> Any:
            returned = result or _LanesType(getattr(given[0], "dtype", given[0]))
            return returned(*(kind or given[index] for index, kind in enumerate(parameters))), generate

        by_count: tuple[Callable[..., Any], ...] = (
            lambda _, a: resolve(a),
            lambda _, a, b: resolve(a, b),
            lambda _, a, b, c: resolve(a, b, c),
        )
        typer = by_count[len(parameters) - 1]  # numba reads the number of parameters from the function
        typer.__name__, typer.__doc__ = emit.__name__, emit.__doc__
        return intrinsic(typer)

    return declare


def _define_operator(symbol: Callable[..., Any], instruction: str) -> None:
    type_callable(symbol)(
        lambda _: lambda one, other: one if isinstance(one, _LanesType) and one == other else None
    )
    lower_builtin(symbol, _LanesType, _LanesType)(
        lambda context, builder, signature, arguments: getattr(builder, instruction)(*arguments)
    )


_define_operator(operator.add, "fadd")
_define_operator(operator.sub, "fsub")
_define_operator(operator.mul, "fmul")


def _address(builder: Any, data: Any, offset: Any) -> Any:
    return builder.bitcast(builder.gep(data, [offset]), ir.VectorType(data.type.pointee, LANES).as_pointer())


@_instruction(None, None, types.int64)
def load(builder: Any, data: Any, offset: Any) -> Any:
    """`load(array, offset)`: the lanes that start at a flat offset."""
    return builder.load(_address(builder, data, offset), align=4)


@_instruction(types.int64, None, types.int64, None)
def store(builder: Any, data: Any, offset: Any, lanes: Any) -> Any:
    """`store(array, offset, lanes)`: the reverse of `load`."""
    builder.store(lanes, _address(builder, data, offset), align=4)
    return offset


@_instruction(None, None)
def spread(builder: Any, number: Any) -> Any:
    """`spread(number)`: the number in every lane."""
    first = builder.insert_element(ir.VectorType(number.type, LANES)(ir.Undefined), number, _INTEGER(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))


@_instruction(None, None, None)
def larger(builder: Any, first: Any, second: Any) -> Any:
    """`larger(first, second)`: the larger number in each lane."""
    return builder.select(builder.fcmp_ordered(">", first, second), first, second)


@_instruction(None, None, None, None)
def add_product(builder: Any, total: Any, first: Any, second: Any) -> Any:
    """`add_product(total, first, second)`: total + first * second, fused if the processor can."""
    return builder.fadd(total, builder.fmul(first, second, flags=["contract"]), flags=["contract"])


@_instruction(types.int64, None, None)
def below(builder: Any, first: Any, second: Any) -> Any:
    """`below(first, second)`: the mask of the lanes in which first < second."""
    flags = builder.fcmp_ordered("<", first, second)
    return builder.zext(builder.bitcast(flags, ir.IntType(LANES)), _INTEGER)


@_instruction(types.int64, types.int64)
def first_lane(builder: Any, mask: Any) -> Any:
    """`first_lane(mask)`: the lowest lane of a mask that is not empty."""
    return builder.cttz(mask, ir.IntType(1)(1))


@_instruction(types.int64, types.int64)
def lane_count(builder: Any, mask: Any) -> Any:
    """`lane_count(mask)`: how many lanes a mask holds."""
    return builder.ctpop(mask)
