"""Whatever the table and the choices, preparing gives finite rows, the same each time, or a refusal."""

import numpy as np

from engine import InputError
from engine.prepare.choices import with_remedy
from engine.prepare.dataset import prepare, transform
from engine.prepare.settings import MISSING_RULES, SCALES, SUMMARIES, TYPES, Grouping, Summary
from engine.prepare.summaries import summarise
from tests.engine.prepare.tables import opened, table_from


def any_table(dice):
    count = int(dice.choice([1, 2, 3, 4, 12, 45]))
    pools = {
        "x": dice.normal(size=count),
        "huge": [1e300, -1e300, 1e-300, 0],
        "wild": [*[1.5] * 30, 2.5, 1e9],
        "flag": [0, 1],
        "one": [7],
        "customer": ["a1", "b2", "c3"],
        "size": ["low", "medium", "high"],
        "tick": ["x"],
        "day": ["2024-01-01", "1999-12-31"],
        "lap": ["1:00:00", "0:00:05"],
        "lat": [90, -90, 0.5],
        "lon": [180, -180, 10.5],
    }
    names = dice.choice(list(pools), dice.integers(1, 9), replace=False)
    blank = dice.choice([0, 0, 0.2, 0.7])
    return table_from(
        **{
            name: [
                None if dice.random() < blank else cell for cell in dice.choice(pools[name], count).tolist()
            ]
            for name in names
        }
    )


def any_dataset(dice):
    table = any_table(dice)

    def one_of(items):
        return list(items)[dice.integers(len(items))]

    names = [column.name for column in table.columns]
    optional = {
        "log_skewed": True,
        "components": 2,
        "most_variable": 1,
        "drop": ("duplicates", "straight"),
        "filters": (f'"{one_of(names)}" is not null',),
        "derived": (("new", f'"{one_of(names)}" / "{one_of(names)}"'),),
        "per": Grouping(one_of(names), one_of([(), (Summary("s", one_of(SUMMARIES), one_of(names)),)])),
    }
    steps = {key: value for key, value in optional.items() if dice.random() < 0.2}
    change = one_of([{"role": "feature"}, {"role": "feature", "type": one_of(TYPES)}, {"weight": 1e6}])
    columns = {} if "per" in steps else {one_of(names): change}
    return opened(table, columns, scale=one_of(SCALES), missing=one_of(MISSING_RULES), **steps)


def test_any_table_is_prepared_or_refused():
    prepared, seeds = 0, range(50)
    for seed in seeds:
        try:
            dataset = any_dataset(np.random.default_rng(seed))
        except InputError:
            continue
        prepared += 1
        assert np.isfinite(dataset.matrix).all()
        assert len(dataset.rows) + sum(map(len, dataset.omitted.values())) == dataset.table.row_count
        assert len(dataset.space) == len(dataset.rows)
        assert dataset.matrix.shape[1] == len(dataset.matrix_names)
        np.testing.assert_array_equal(transform(dataset, dataset.source).matrix, dataset.matrix)
        list(map(summarise, dataset.table.columns, dataset.preparation.columns))
        for remedy in (remedy for note in dataset.notes for remedy in note.remedies):
            try:
                prepare(*with_remedy(dataset.working, dataset.preparation, remedy))
            except InputError:
                continue
    assert prepared >= len(seeds) // 3
