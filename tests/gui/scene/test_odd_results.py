"""Whatever the columns and the clusters, all that is said of a run can be worked out, and holds no NaN."""

import re
from contextlib import suppress

import numpy as np
import polars as pl
import pytest

from engine.analysis import conclusions, frames
from engine.analysis.narrative import methods_paragraph
from engine.errors import InputError
from engine.prepare.choices import suggested, with_columns
from engine.prepare.dataset import prepare
from engine.tables.frames import table_from_frame
from gui.scene import profile_grids, run_grids
from tests.engine.runs import labelled_run


def odd_run(seed):
    random = np.random.default_rng(seed)
    rows = int(random.choice([3, 8, 40, 300]))

    def pick(*values):
        return pl.Series(values).gather(random.integers(0, random.integers(1, len(values) + 1), rows))

    columns = {
        "x": (pl.Series(random.normal(size=rows)), "number"),
        "skewed": (pl.Series(random.lognormal(0, 3, rows) * random.choice([-1e100, 1e-100, 1])), "number"),
        "count": (pick(0, 1, 7, 10**6), "number"),
        "scale": (pick("low", "medium", "high"), "order"),
        "tick": (pick("yes", "no"), "yesno"),
        "kind": (pick(*(f"k'{at}" for at in range(70))), "category"),
        "day": (pick("2020-01-01", "1900-03-04", "2024-12-31"), "date"),
        "lap": (pick("0:01:00", "25:00:01"), "duration"),
        "lat": (pick(90.0, -17.0, 0.0), "latitude"),
        "lon": (pick(180.0, -179.0, 0.0), "longitude"),
    }
    gaps = {name: random.random(rows) < random.choice([0, 0, 0.2, 0.9]) * (name != "x") for name in columns}
    table = table_from_frame(
        pl.DataFrame({at: columns[at][0].set(pl.Series(gaps[at]), None) for at in columns})
    )
    steps = suggested(table)
    for name, (_, type) in columns.items():
        role = "feature" if name == "x" or (random.random() < 0.6 and not gaps[name].all()) else "ignored"
        with suppress(InputError):
            steps = with_columns(table, steps, {name: {"type": type, "role": role}})
    dataset = prepare(table, steps)
    return labelled_run(
        dataset, random.integers(random.integers(-1, 1), random.integers(1, 7), len(dataset.rows))
    )


@pytest.mark.parametrize("seed", range(12))
def test_odd_columns_and_clusters_are_described_without_a_fault(seed):
    run = odd_run(seed)
    profiles = run.profiles
    texts = [
        *profiles.sentences,
        *profiles.suggested_names,
        *conclusions.findings(run),
        methods_paragraph(run),
    ]
    for grid in (
        profile_grids.profile_grid(run, with_spread=True),
        profile_grids.rule_grid(run),
        profile_grids.example_grid(run),
        run_grids.cluster_grid(run),
    ):
        texts += (
            [] if grid is None else [text for line in grid.lines(range(len(grid.headings))) for text in line]
        )
    assert not re.search(r"\b(nan|inf)\b", " ".join(texts))
    assert len(set(profiles.suggested_names)) == len(profiles.sizes)
    assert all(sheet.height for sheet in frames.result_sheets(run).values())
    for profile in profiles.columns.values():
        assert 0 <= profile.separation <= 1 and np.isfinite(profile.contrasts).all()
        assert profile.histogram is None or np.isfinite(profile.histogram).all()
