"""Compiled loops, with the plain functions that drive them over the thread pool."""
