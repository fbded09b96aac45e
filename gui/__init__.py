"""The window. It imports the engine, and names no method."""
