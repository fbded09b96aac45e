"""Figures and the report, as files or on the clipboard."""
