"""From purchases to one row per customer."""

import numpy as np

from tests.benchmarks.harness import Job


class Purchases:
    """As each side holds them once they are read."""

    def __init__(self, rows):
        import pandas as pd
        import polars as pl

        from engine.tables.frames import table_from_frame

        dice = np.random.default_rng(0)
        frame = pl.DataFrame(
            {
                "customer": "C" + pl.Series(dice.integers(0, rows // 10, rows)).cast(pl.String).str.zfill(7),
                "day": pl.Series(dice.integers(19_000, 19_700, rows)).cast(pl.Date),
                "amount": dice.lognormal(3, 1, rows).round(2),
            }
        )
        self.table, self.frame = (
            table_from_frame(frame),
            pd.DataFrame({each.name: each.to_numpy() for each in frame}),
        )


def one_row_per_customer(data):
    from engine.prepare.dataset import prepare
    from engine.prepare.settings import Grouping, Preparation
    from engine.recipe import Recipe

    recipe = Recipe(steps=Preparation(per=Grouping("customer")))
    working = recipe.working_for(data.table)
    return prepare(working, recipe.preparation_for(working)).values


def pandas_groupby(data):
    found = data.frame.groupby("customer").agg(
        last=("day", "max"), count=("day", "size"), spend=("amount", "sum")
    )
    return np.column_stack([(found["last"].max() - found["last"]).dt.days, found["count"], found["spend"]])


JOBS = [
    Job(
        "One row per customer, 5,000,000 purchases",
        None,
        lambda: Purchases(5_000_000),
        one_row_per_customer,
        {"pandas groupby": pandas_groupby},
        np.allclose,
        warm_up=lambda _: Purchases(1000),
    )
]
