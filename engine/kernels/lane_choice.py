"""Instructions that pick the best of a leaf's lanes without a branch."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core.cgutils import get_or_insert_function

from engine.kernels.lanes import LANES, _instruction


@_instruction(None, None, None, types.int64)
def choose(builder: Any, inside: Any, outside: Any, mask: Any) -> Any:
    """`choose(inside, outside, mask)`: the first's lanes within the mask, and the second's elsewhere."""
    flags = builder.bitcast(builder.trunc(mask, ir.IntType(LANES)), ir.VectorType(ir.IntType(1), LANES))
    return builder.select(flags, inside, outside)


@_instruction(None, None, None)
def divided(builder: Any, first: Any, second: Any) -> Any:
    """`divided(first, second)`: the quotient in each lane."""
    return builder.fdiv(first, second)


@_instruction(types.float64, None)
def least(builder: Any, lanes: Any) -> Any:
    """`least(lanes)`: the smallest number, none being NaN."""
    signature = ir.FunctionType(ir.DoubleType(), [lanes.type])
    reduce = get_or_insert_function(builder.module, signature, f"llvm.vector.reduce.fmin.v{LANES}f64")
    return builder.call(reduce, [lanes], fastmath=("nnan", "nsz"))
