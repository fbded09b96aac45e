"""Compiling loops with numba, and the only use of its private names."""

import os
from pathlib import Path

SHIPPED = Path(__file__).with_name("shipped")
"""Only a bundle has this folder of compiled kernels. They suit every processor with AVX2."""

if SHIPPED.is_dir():  # numba reads these as it is imported
    os.environ.update(NUMBA_CPU_NAME="x86-64-v3", NUMBA_CPU_FEATURES="+avx2")
