"""A value that fills two vector registers, for the inner loops that the compiler would keep in memory.

Lanes exist only inside kernels. They take +, -, * and /, lane by lane. Places count elements from the
start of a C-contiguous array, whatever its shape, and are not checked.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import binding, ir
from numba.core import cgutils, types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

WIDTH = 16 if binding.get_host_cpu_features().get("avx512f") else 8
"""Lanes of float64. There are twice as many of float32."""


class Lanes(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype, self.count = dtype, WIDTH * 64 // dtype.bitwidth
        super().__init__(f"Lanes({dtype})")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        element = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(element, lanes.count))


def _operation(function: Callable[..., Any]) -> Callable[..., Any]:
    """`function` takes the types of the arguments, and returns a signature and what writes the code."""
    operation: Callable[..., Any] = intrinsic(function)
    return operation


def _address(context: Any, builder: Any, array_type: Any, array: Any, place: Any) -> Any:
    return builder.gep(context.make_array(array_type)(context, builder, array).data, [place])


def _call_llvm(builder: Any, name: str, returned: Any, values: Any) -> Any:
    vector = values[-1].type
    suffix = f"v{vector.count}{vector.element.intrinsic_name}"
    shape = ir.FunctionType(returned, [value.type for value in values])
    function = cgutils.get_or_insert_function(builder.module, shape, f"llvm.{name}.{suffix}")
    return builder.call(function, values, fastmath=("reassoc",) if returned != vector else ())


@_operation
def load(_: Any, array: Any, place: Any) -> Any:
    def write(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector = context.get_value_type(signature.return_type)
        address = _address(context, builder, array, *values)
        return builder.load(builder.bitcast(address, vector.as_pointer()), align=4)

    return Lanes(array.dtype)(array, types.intp), write


@_operation
def store(_: Any, array: Any, place: Any, lanes: Any) -> Any:
    """Write the lanes, rounded if the array is of float32."""

    def write(context: Any, builder: Any, signature: Any, values: Any) -> None:
        vector = ir.VectorType(context.get_value_type(array.dtype), lanes.count)
        stored = values[2] if array.dtype == lanes.dtype else builder.fptrunc(values[2], vector)
        address = _address(context, builder, array, *values[:2])
        builder.store(stored, builder.bitcast(address, vector.as_pointer()), align=4)

    return types.void(array, types.intp, lanes), write


@_operation
def gather(_: Any, matrix: Any, rows: Any, first: Any, column: Any) -> Any:
    """One column of the rows numbered from `rows[first]` on. The last of `rows` fills any lanes left."""
    lanes = Lanes(matrix.dtype)

    def write(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        integer = values[2].type
        columns = builder.extract_value(context.make_array(matrix)(context, builder, values[0]).shape, 1)
        last = builder.sub(context.make_array(rows)(context, builder, values[1]).nitems, integer(1))
        top = _address(context, builder, matrix, values[0], values[3])
        vector = context.get_value_type(lanes)(ir.Undefined)
        for lane in range(lanes.count):
            place = builder.add(values[2], integer(lane))
            place = builder.select(builder.icmp_signed("<", place, last), place, last)
            row = builder.load(_address(context, builder, rows, values[1], place))
            value = builder.load(builder.gep(top, [builder.mul(row, columns)]))
            vector = builder.insert_element(vector, value, integer(lane))
        return vector

    return lanes(matrix, rows, types.intp, types.intp), write


def _repeated(builder: Any, vector: Any, value: Any) -> Any:
    single = builder.insert_element(vector(ir.Undefined), value, cgutils.int32_t(0))
    return builder.shuffle_vector(single, single, ir.VectorType(cgutils.int32_t, vector.count)(None))


@_operation
def repeat(_: Any, value: Any) -> Any:
    """`value` in every lane."""

    def write(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _repeated(builder, context.get_value_type(signature.return_type), values[0])

    return Lanes(value)(value), write


@_operation
def repeat_at(_: Any, array: Any, place: Any) -> Any:
    """One element of `array` in every lane."""

    def write(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        value = builder.load(_address(context, builder, array, *values))
        return _repeated(builder, context.get_value_type(signature.return_type), value)

    return Lanes(array.dtype)(array, types.intp), write


@_operation
def multiply_add(_: Any, first: Any, second: Any, added: Any) -> Any:
    def write(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _call_llvm(builder, "fmuladd", values[0].type, values)

    return first(first, second, added), write


@_operation
def root(_: Any, lanes: Any) -> Any:
    def write(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _call_llvm(builder, "sqrt", values[0].type, values)

    return lanes(lanes), write


@_operation
def total(_: Any, lanes: Any) -> Any:
    def write(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        element = values[0].type.element
        return _call_llvm(builder, "vector.reduce.fadd", element, [element(0), values[0]])

    return lanes.dtype(lanes), write


@_operation
def if_less(_: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
    def write(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.select(builder.fcmp_ordered("<", *values[:2]), *values[2:])

    return then(left, right, then, otherwise), write


@_operation
def smaller(_: Any, left: Any, right: Any) -> Any:
    def write(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.select(builder.fcmp_ordered("<", *values), *values)

    return left(left, right), write


def _define(operation: Callable[[Any, Any], Any], instruction: str) -> None:
    def result_type(left: Any, right: Any) -> Any:
        return left if isinstance(left, Lanes) and left == right else None

    def write(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return getattr(builder, instruction)(*values)

    type_callable(operation)(lambda context: result_type)
    lower_builtin(operation, Lanes, Lanes)(write)


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
_define(operator.truediv, "fdiv")
