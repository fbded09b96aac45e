"""Graphs of neighbours, and their cuts."""
