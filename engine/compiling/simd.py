"""Lanes: a value that holds one number for each of several rows, and lives in vector registers.

Numba's own vectoriser keeps running sums in memory. With lanes, a kernel says `total + gap * gap` for all
the rows at once. They take +, -, * and /, and the functions below, and exist only inside kernels.

Lanes come in two sizes, and an operation cannot mix them:

- A *tile* (`load`, `repeat`, `repeat_at`, `gather`, `gather_four`) fills two vector registers, so its size
  follows the processor. It suits loops that keep several sums going.
- A *leaf* (`load_leaf`, `repeat_leaf`) has the same size everywhere, since the k-d tree is shaped by it.

A *mask* is an integer with a bit for each lane. A *place* counts elements from the start of a C-contiguous
array, whatever its shape, and is not checked.

Only portable LLVM instructions are used, which LLVM maps to whatever vectors the processor has.
"""

import inspect
import operator
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import config, types
from numba.core import cgutils
from numba.core.codegen import get_host_cpu_features
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from engine.support.arrays import Array

_FEATURES = get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES

WIDTH = 16 if "+avx512f" in _FEATURES else 8
"""The lanes of a tile of float64. One of float32 has twice as many."""
LANES = 32
"""The lanes of a leaf."""

Lanes: TypeAlias = Any

_CACHE_LINE = 64
_INTEGER = ir.IntType(64)
_BIT = ir.IntType(1)


def aligned_blocks(rows: int, columns: int, dtype: type[np.floating[Any]]) -> Array:
    """An unfilled array of leaves x columns x lanes. A load across two cache lines would cost double."""
    leaf_count = -(-rows // LANES)
    size = leaf_count * columns * LANES
    memory = np.empty(size + _CACHE_LINE, dtype)
    skip = -memory.ctypes.data % _CACHE_LINE // memory.itemsize
    return memory[skip : skip + size].reshape(leaf_count, columns, LANES)


# Teaching numba the type.


class _LanesType(types.Type):  # type: ignore[misc]
    def __init__(self, dtype: Any, count: int) -> None:
        self.dtype, self.count = dtype, count
        super().__init__(f"Lanes({count} x {dtype})")


@register_model(_LanesType)  # type: ignore[untyped-decorator]
def _model(manager: Any, kind: _LanesType) -> Any:
    element = manager[kind.dtype].get_value_type()
    return models.PrimitiveModel(manager, kind, ir.VectorType(element, kind.count))


def _define_operator(symbol: Callable[..., Any], instruction: str) -> None:
    def result_type(left: Any, right: Any) -> Any:
        return left if isinstance(left, _LanesType) and left == right else None

    def write(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return getattr(builder, instruction)(*values)

    type_callable(symbol)(lambda context: result_type)
    lower_builtin(symbol, _LanesType, _LanesType)(write)


_define_operator(operator.add, "fadd")
_define_operator(operator.sub, "fsub")
_define_operator(operator.mul, "fmul")
_define_operator(operator.truediv, "fdiv")


def _instruction(result_type: Callable[..., Any]) -> Callable[[Callable[..., Any]], Any]:
    """Make `emit(builder, returned, *arguments)`, which writes LLVM code, callable as `emit(*arguments)`.

    `result_type` takes the arguments' types and gives the result's, which `emit` gets as `returned`.
    Arrays arrive as numba's structures, and integers in 64 bits.
    """

    def declare(emit: Callable[..., Any]) -> Any:
        def write(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            arguments = [
                context.make_array(kind)(context, builder, value) if isinstance(kind, types.Array) else value
                for kind, value in zip(signature.args, values, strict=True)
            ]
            return emit(builder, context.get_value_type(signature.return_type), *arguments)

        def resolve(_: Any, *given: Any) -> Any:
            kinds = [types.int64 if isinstance(kind, types.Integer) else kind for kind in given]
            return result_type(*kinds)(*kinds), write

        resolve.__name__ = emit.__name__
        parameters = list(inspect.signature(emit).parameters.values())
        resolve.__signature__ = inspect.Signature(parameters[1:])  # type: ignore[attr-defined]
        return intrinsic(resolve)

    return declare


def _tile_of(source: Any, *_: Any) -> _LanesType:
    dtype = getattr(source, "dtype", source)
    return _LanesType(dtype, WIDTH * 64 // dtype.bitwidth)


def _leaf_of(source: Any, *_: Any) -> _LanesType:
    return _LanesType(getattr(source, "dtype", source), LANES)


_gives_tile, _gives_leaf = _instruction(_tile_of), _instruction(_leaf_of)
_gives_four_tiles = _instruction(lambda matrix, *_: types.UniTuple(_tile_of(matrix), 4))
_gives_lanes = _instruction(lambda *kinds: kinds[-1])
_gives_number = _instruction(lambda lanes: lanes.dtype)
_gives_integer = _instruction(lambda *_: types.int64)
_gives_nothing = _instruction(lambda *_: types.void)


def _call_llvm(builder: Any, name: str, returned: Any, *values: Any, assuming: tuple[str, ...] = ()) -> Any:
    vector = values[-1].type
    shape = ir.FunctionType(returned, [value.type for value in values])
    full_name = f"llvm.{name}.v{vector.count}{vector.element.intrinsic_name}"
    function = cgutils.get_or_insert_function(builder.module, shape, full_name)
    return builder.call(function, values, fastmath=assuming)


# Making and storing lanes.


def _load(builder: Any, returned: Any, array: Any, place: Any) -> Any:
    """The numbers from `place` on."""
    return builder.load(builder.bitcast(builder.gep(array.data, [place]), returned.as_pointer()), align=4)


def _repeat(builder: Any, returned: Any, number: Any) -> Any:
    """`number` in every lane."""
    first = builder.insert_element(returned(ir.Undefined), number, _INTEGER(0))
    return builder.shuffle_vector(first, first, ir.VectorType(cgutils.int32_t, returned.count)(None))


load, repeat = _gives_tile(_load), _gives_tile(_repeat)
load_leaf, repeat_leaf = _gives_leaf(_load), _gives_leaf(_repeat)


@_gives_tile
def repeat_at(builder: Any, returned: Any, array: Any, place: Any) -> Any:
    """One element of `array` in every lane."""
    return _repeat(builder, returned, builder.load(builder.gep(array.data, [place])))


def _row_addresses(builder: Any, matrix: Any, rows: Any, first: Any, column: Any, count: int) -> list[Any]:
    columns, last = builder.extract_value(matrix.shape, 1), builder.sub(rows.nitems, _INTEGER(1))
    top, addresses = builder.gep(matrix.data, [column]), []
    for lane in range(count):
        place = builder.add(first, _INTEGER(lane))
        place = builder.select(builder.icmp_signed("<", place, last), place, last)
        row = builder.load(builder.gep(rows.data, [place]))
        addresses.append(builder.gep(top, [builder.mul(row, columns)]))
    return addresses


@_gives_tile
def gather(builder: Any, returned: Any, matrix: Any, rows: Any, first: Any, column: Any) -> Any:
    """One column of the rows numbered from `rows[first]` on. The last of `rows` fills any lanes left."""
    lanes = returned(ir.Undefined)
    for lane, address in enumerate(_row_addresses(builder, matrix, rows, first, column, returned.count)):
        lanes = builder.insert_element(lanes, builder.load(address), _INTEGER(lane))
    return lanes


@_gives_four_tiles
def gather_four(builder: Any, returned: Any, matrix: Any, rows: Any, first: Any, column: Any) -> Any:
    """As `gather`, for four columns from `column` on, with one read of each row."""

    def pick(one: Any, other: Any, start: int, step: int) -> Any:
        lanes = list(range(start, 2 * one.type.count, step))
        return builder.shuffle_vector(one, other, ir.VectorType(cgutils.int32_t, len(lanes))(lanes))

    four = ir.VectorType(returned.element.element, 4).as_pointer()
    addresses = _row_addresses(builder, matrix, rows, first, column, returned.element.count)
    parts = [builder.load(builder.bitcast(address, four), align=4) for address in addresses]
    while len(parts) > 2:  # lay the rows end to end
        parts = [pick(one, other, 0, 1) for one, other in zip(parts[::2], parts[1::2], strict=True)]
    return cgutils.pack_array(builder, [pick(parts[0], parts[1], start, 4) for start in range(4)])


@_gives_nothing
def store(builder: Any, returned: Any, array: Any, place: Any, lanes: Any) -> None:
    """Write the lanes from `place` on, rounded if the array is of float32."""
    vector = ir.VectorType(array.data.type.pointee, lanes.type.count)
    address = builder.bitcast(builder.gep(array.data, [place]), vector.as_pointer())
    builder.store(lanes if lanes.type == vector else builder.fptrunc(lanes, vector), address, align=4)


@_gives_nothing
def prefetch(builder: Any, returned: Any, array: Any, place: Any) -> None:
    """Start to fetch the cache line at `place`, without waiting for it."""
    address, flag = builder.bitcast(builder.gep(array.data, [place]), cgutils.voidptr_t), cgutils.int32_t
    shape = ir.FunctionType(ir.VoidType(), [address.type, flag, flag, flag])
    function = cgutils.get_or_insert_function(builder.module, shape, "llvm.prefetch.p0")
    builder.call(function, [address, flag(0), flag(2), flag(1)])  # to read, into the second cache, as data


# Arithmetic, lane by lane.


@_gives_lanes
def multiply_add(builder: Any, returned: Any, first: Any, second: Any, added: Any) -> Any:
    """first * second + added, in one step if the processor can."""
    return _call_llvm(builder, "fmuladd", returned, first, second, added)


@_gives_lanes
def root(builder: Any, returned: Any, lanes: Any) -> Any:
    return _call_llvm(builder, "sqrt", returned, lanes)


@_instruction(lambda lanes: _LanesType(types.float64, lanes.count))
def widened(builder: Any, returned: Any, lanes: Any) -> Any:
    """Lanes of float32 as float64."""
    return builder.fpext(lanes, returned)


@_gives_lanes
def smaller(builder: Any, returned: Any, left: Any, right: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", left, right), left, right)


@_gives_lanes
def larger(builder: Any, returned: Any, left: Any, right: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", left, right), left, right)


@_gives_lanes
def if_less(builder: Any, returned: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", left, right), then, otherwise)


# From lanes to one number.


@_gives_number
def total(builder: Any, returned: Any, lanes: Any) -> Any:
    return _call_llvm(builder, "vector.reduce.fadd", returned, returned(0), lanes, assuming=("reassoc",))


@_gives_number
def least(builder: Any, returned: Any, lanes: Any) -> Any:
    """The smallest number, none being NaN."""
    return _call_llvm(builder, "vector.reduce.fmin", returned, lanes, assuming=("nnan", "nsz"))


# Masks.


@_gives_integer
def below(builder: Any, returned: Any, left: Any, right: Any) -> Any:
    """The mask of the lanes in which left < right."""
    flags = builder.fcmp_ordered("<", left, right)
    return builder.zext(builder.bitcast(flags, ir.IntType(left.type.count)), returned)


@_gives_lanes
def choose(builder: Any, returned: Any, mask: Any, inside: Any, outside: Any) -> Any:
    """The lanes of `inside` within the mask, and those of `outside` elsewhere."""
    bits = builder.trunc(mask, ir.IntType(returned.count))
    return builder.select(builder.bitcast(bits, ir.VectorType(_BIT, returned.count)), inside, outside)


@_gives_integer
def first_lane(builder: Any, returned: Any, mask: Any) -> Any:
    """The lowest lane of a mask that is not empty."""
    return builder.cttz(mask, _BIT(1))


@_gives_integer
def lane_count(builder: Any, returned: Any, mask: Any) -> Any:
    return builder.ctpop(mask)
