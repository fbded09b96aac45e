"""The table of choosing k by consensus."""

from dataclasses import replace

from engine.analysis.consensus_k import AMBIGUOUS, RESAMPLES, SHARE, ConsensusSweep
from gui.scene.grid import Grid, grid_of

_HEADINGS = ("k", "Ambiguous pairs (PAC)", "Area", "Gain in area")
_STEADY = 0.2


def consensus_grid(sweep: ConsensusSweep) -> Grid:
    figures = zip(sweep.ks, sweep.ambiguous, sweep.areas, sweep.gains, strict=True)
    lines = [(str(k), f"{share:.1%}", f"{area:.3f}", f"{gain:.3f}") for k, share, area, gain in figures]
    doubt = " Even so, many pairs are ambiguous." * bool(sweep.ambiguous.min() > _STEADY)
    note = (
        f"k = {sweep.best} is steadiest.{doubt} K-means clustered {RESAMPLES} resamples, each of "
        f"{SHARE:.0%} of "
        f"{sweep.rows:,} rows. A pair is ambiguous if it was together in {AMBIGUOUS[0]:.0%} to "
        f"{AMBIGUOUS[1]:.0%} of them. Tables without groups can be steady too."
    )
    return replace(grid_of(_HEADINGS, lines), note=note, marked_line=sweep.ks.index(sweep.best))
