"""Compiling loops with numba, and the only use of its private names."""
