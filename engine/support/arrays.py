"""Names for the kinds of array that pass between modules. All are C-contiguous and writable."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.int64]
Labels: TypeAlias = NDArray[np.int32]
Flags: TypeAlias = NDArray[np.bool_]
Array: TypeAlias = NDArray[Any]
