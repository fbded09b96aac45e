"""A value that holds one number for each row of a leaf, and lives in the processor's vector registers.

Numba's own vectoriser keeps running sums in memory. With this type a kernel says `total + gap * gap` for
all the rows at once, and LLVM maps it to whatever vectors the processor has. A set of lanes is a bit mask.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeAlias

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

LANES = 32

Lanes: TypeAlias = Any

_VECTOR = ir.VectorType(ir.DoubleType(), LANES)
_INTEGER = ir.IntType(64)


class _LanesType(types.Type):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__("Lanes")


_LANES = _LanesType()
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _instruction(result: Any, *parameters: Any) -> Callable[[Callable[..., Any]], Any]:
    """Make a function that emits LLVM code callable from kernels. An array arrives as its address."""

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
            return result(*(kind or given[index] for index, kind in enumerate(parameters))), generate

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
    type_callable(symbol)(lambda _: lambda first, second: _LANES if first == second == _LANES else None)
    lower_builtin(symbol, _LanesType, _LanesType)(
        lambda context, builder, signature, arguments: getattr(builder, instruction)(*arguments)
    )


_define_operator(operator.add, "fadd")
_define_operator(operator.sub, "fsub")
_define_operator(operator.mul, "fmul")


def _address(builder: Any, data: Any, offset: Any) -> Any:
    return builder.bitcast(builder.gep(data, [offset]), _VECTOR.as_pointer())


@_instruction(_LANES, None, types.int64)
def load(builder: Any, data: Any, offset: Any) -> Any:
    """`load(array, offset)`: the lanes that start at a flat offset."""
    return builder.load(_address(builder, data, offset), align=8)


@_instruction(types.int64, None, types.int64, _LANES)
def store(builder: Any, data: Any, offset: Any, lanes: Any) -> Any:
    """`store(array, offset, lanes)`: the reverse of `load`."""
    builder.store(lanes, _address(builder, data, offset), align=8)
    return offset


@_instruction(_LANES, types.float64)
def spread(builder: Any, number: Any) -> Any:
    """`spread(number)`: the number in every lane."""
    first = builder.insert_element(_VECTOR(ir.Undefined), number, _INTEGER(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))


@_instruction(_LANES, _LANES, _LANES)
def larger(builder: Any, first: Any, second: Any) -> Any:
    """`larger(first, second)`: the larger number in each lane."""
    return builder.select(builder.fcmp_ordered(">", first, second), first, second)


@_instruction(types.int64, _LANES, _LANES)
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
