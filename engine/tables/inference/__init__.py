"""Telling the header, the data and the types from a grid of cells."""
