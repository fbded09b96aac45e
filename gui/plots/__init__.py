"""The plots. Each draws itself from the state, on screen or into an exported figure."""
