"""Filters, new columns, grouping and checks, on this month's file and on the next."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from engine import InputError
from engine.analysis.edits import merge
from engine.analysis.pipeline import analyse_table
from engine.prepare.choices import chips, with_steps
from engine.prepare.dataset import prepare, transform
from engine.prepare.forms import count_kept
from engine.prepare.settings import Grouping, LeftOut, Preparation, Summary
from engine.prepare.summaries import summarise
from engine.prepare.working import working_table
from engine.recipe import Recipe, load_recipe, recipe_of, save_recipe
from engine.tables.reading import read_pasted
from tests.engine.prepare.tables import checks_of, mended, opened, table_from


def purchases(seed=0, count=400, sorts=("tea", "jam", "oil")):
    dice = np.random.default_rng(seed)
    customers = dice.integers(1, 60, count)
    return pl.DataFrame(
        {
            "customer": [f"C{number:03}" for number in customers],
            "town": np.array(["Ely", "Rye"])[customers % 2],
            "day": np.datetime64("2024-01-01") + dice.integers(0, 300, count).astype("timedelta64[D]"),
            "sort": dice.choice(sorts, count),
            "quantity": dice.integers(1, 5, count),
            "price": dice.uniform(1, 30, count).round(2),
        }
    )


def as_table(frame):
    return table_from(**frame.to_dict())


def through_a_recipe(dataset, other, path, run=None):
    save_recipe(path, recipe_of(dataset.source, dataset.preparation, "kmeans", {"k": 3}, run=run))
    recipe = load_recipe(path)
    return recipe, prepare(other, recipe.preparation_for(other))


def test_purchases_become_recency_frequency_and_spend():
    frame = purchases()
    dataset = opened(as_table(frame))
    dataset = mended(dataset, checks_of(dataset)["purchases"], "One row per customer")
    expected = frame.group_by("customer").agg(
        (frame["day"].max() - pl.col("day").max()).dt.total_days(),
        pl.len(),
        (pl.col("quantity") * pl.col("price")).sum(),
    )
    assert dataset.feature_names == ("recency", "frequency", "spend")
    np.testing.assert_allclose(dataset.values, expected.sort("customer").drop("customer").to_numpy())
    assert [dataset.row_name(row) for row in dataset.group_of_row] == frame["customer"].to_list()
    assert [(spec.name, spec.role) for spec in dataset.preparation.columns][4:] == [("town", "ignored")]


def test_purchases_that_were_left_out_stay_out_of_the_sums(tmp_path):
    frame = purchases()
    dataset = opened(
        as_table(pl.concat([frame, frame.head(5)])), left_out=(LeftOut((9,)),), drop=("duplicates",)
    )
    grouped = mended(dataset, checks_of(dataset)["purchases"], "One row per")
    for each in (grouped, through_a_recipe(grouped, dataset.source, tmp_path / "r.json")[1]):
        assert each.values[:, 1].sum() == len(frame) - 1
    assert with_steps(grouped.working, grouped.preparation, per=None)[1] == dataset.preparation


def test_a_filter_on_a_new_column_is_counted_on_the_purchases():
    frame = purchases()
    working = opened(as_table(frame), derived=(("twice", "2 * quantity"),), per=Grouping("customer")).working
    assert count_kept(working, "twice > 4") == ((frame["quantity"] > 2).sum(), len(frame))
    assert count_kept(working, "frequency > 0") == (working.table.row_count,) * 2


def test_purchases_are_summed_up_once_for_a_recipe():
    recipe = Recipe(steps=Preparation(per=Grouping("customer")))
    usual = recipe.working_for(as_table(purchases()))
    assert prepare(usual, recipe.preparation_for(usual)).working is recipe.working_for(usual) is usual
    counted = working_table(usual, Preparation(per=Grouping("customer", (Summary("visits", "count"),))))
    assert recipe.working_for(counted).steps == usual.steps


def test_purchases_without_a_header():
    dice = np.random.default_rng(0)
    bought = zip(dice.integers(1, 29, 90), dice.integers(1, 4, 90), dice.uniform(5, 50, 90), strict=True)
    lines = [
        f" {row // 3:05} {row // 3:04} 199701{day:02} {items} {paid:.2f}"
        for row, (day, items, paid) in enumerate(bought)
    ]
    dataset = opened(read_pasted("\n".join(lines)))
    dataset = mended(dataset, checks_of(dataset)["purchases"], "One row per")
    assert dataset.preparation.columns[-1].type == "text"
    assert dataset.values[:, 2].sum() == pytest.approx(sum(float(line.split()[-1]) for line in lines))


def test_every_step_is_described_and_applies_to_next_months_file(tmp_path):
    summaries = (
        Summary("spend", "sum", "cost"),
        Summary("visits", "count"),
        Summary("bought", "shares", "sort"),
    )
    steps = {
        "derived": (("cost", "price * quantity"), ("basket", "spend / visits")),
        "filters": ("price > 2", "visits >= 3"),
        "per": Grouping("customer", summaries),
    }
    dataset = opened(as_table(purchases()), **steps)
    for words in (
        "price > 2",
        "visits >= 3",
        "basket = spend / visits",
        "one row per customer",
        "share of each sort",
    ):
        assert words in dataset.description
    later = purchases(1, sorts=("tea", "jam"))
    kept = (
        later.filter(pl.col("price") > 2)
        .group_by("customer")
        .agg((pl.col("price") * pl.col("quantity")).mean(), pl.len())
    )
    baskets = kept.filter(pl.col("len") >= 3).sort("customer")["price"].to_numpy()
    for new in (
        transform(dataset, as_table(later)),
        through_a_recipe(dataset, as_table(later), tmp_path / "r.json")[1],
    ):
        np.testing.assert_allclose(new.values[:, new.value_names.index("basket")], baskets)
        assert not new.values[:, new.value_names.index("bought: oil")].any()
        assert set(new.omitted) == {"by the filter visits >= 3"}


def test_rows_left_out_by_hand_are_not_left_out_of_another_file(tmp_path):
    table, other = as_table(purchases()), as_table(purchases(1))
    dataset = opened(table, left_out=(LeftOut((3, 7)),))
    assert 7 in dataset.omitted["by hand"] and 8 in dataset.rows
    for new, count in ((table, 398), (other, 400)):
        assert (
            len(transform(dataset, new).rows)
            == len(through_a_recipe(dataset, new, tmp_path / "r.json")[1].rows)
            == count
        )


def test_a_chip_takes_its_step_away():
    plain = opened(as_table(purchases()))
    for steps in (
        {"filters": ("price > 9",)},
        {"derived": (("a", "price * 2"),)},
        {"per": Grouping("customer")},
    ):
        dataset = opened(plain.source, **steps)
        ((_, removal),) = chips(dataset.preparation)
        assert with_steps(dataset.working, dataset.preparation, **removal)[1] == plain.preparation


@pytest.mark.parametrize(
    ("steps", "cause"),
    [
        ({"filters": ("price < 0",)}, "No row is left"),
        ({"filters": ("price",)}, "A condition compares"),
        ({"derived": (("Price", "1"),)}, "already"),
        ({"per": Grouping("client")}, 'no column "client"'),
    ],
)
def test_a_step_that_cannot_be_taken_is_refused(steps, cause):
    with pytest.raises(InputError, match=cause):
        opened(as_table(purchases()), **steps)


def test_a_recipe_names_the_same_clusters_under_other_numbers(tmp_path):
    def table(sizes):
        places = np.repeat([0, 10, 30], sizes)
        return table_from(
            **dict(zip("ab", np.random.default_rng(0).normal(places, 0.5, (2, len(places))), strict=True))
        )

    dataset, other = opened(table([50, 40, 30])), table([30, 40, 50])
    run = analyse_table(dataset.source, dataset.preparation, "kmeans", {"k": 3})
    run = merge(run, [0, 1]).renamed(0, "Near").renamed(1, "Far")
    recipe, new = through_a_recipe(dataset, other, tmp_path / "r.json", run)
    later = recipe.finished(analyse_table(other, new.preparation, "kmeans", {"k": 3}))
    assert [later.cluster_name(label) for label in later.result.labels] == ["Near"] * 70 + ["Far"] * 50


def test_checks_find_duplicates_copies_and_gaps_and_mend_them():
    a, b, c = np.random.default_rng(0).normal(50, 9, (3, 100)).round(3)
    a[70], b[70], c[70] = a[5], b[5], c[5]
    c[9] = np.nan
    dataset = opened(table_from(row=range(100), a=a, b=b, c=c, inches=(a / 2.54).round(1)))
    checks = checks_of(dataset)
    assert {code: note.rows for code, note in checks.items()} == {
        "gaps": (9,),
        "near_copy": (),
        "duplicates": (70,),
    }
    for code, label in (("gaps", "Leave"), ("near_copy", "Do not"), ("duplicates", "Leave")):
        dataset = mended(dataset, checks[code], label)
    assert (dataset.matrix.shape, checks_of(dataset)) == ((98, 3), {})


def test_a_mean_of_items_takes_their_place():
    items = dict(zip("abc", np.random.default_rng(0).normal(size=(3, 40)), strict=True))
    dataset = opened(table_from(**items), derived=(("scale", "mean(a, 7 - b)"),))
    assert (dataset.feature_names, checks_of(dataset)) == (("c", "scale"), {})
    restored = with_steps(dataset.source, dataset.preparation, derived=())[1]
    assert restored.roles == ("feature",) * 3
    dataset = opened(table_from(**items), derived=(("gap", "a - b"),))
    assert mended(dataset, checks_of(dataset)["counted_twice"], "Use only").feature_names == ("c", "gap")


def test_one_answer_throughout_is_found_where_chance_does_not_explain_it():
    answers = np.random.default_rng(0).integers(1, 6, (8, 300))
    assert not checks_of(opened(table_from(id=range(300), q=answers[0], r=answers[1])))
    assert not checks_of(opened(table_from(**dict(zip("abcdefgh", answers, strict=True)))))
    answers[:, [4, 90]] = [3, 5]
    dataset = opened(table_from(**dict(zip("abcdefgh", answers, strict=True))))
    assert mended(dataset, checks_of(dataset)["straight"], "Leave").omitted[
        "for giving one answer throughout"
    ].tolist() == [4, 90]


def test_a_column_at_a_glance():
    table = table_from(x=[*range(0, 2000, 20), None], hue=["red"] * 76 + ["blue"] * 25)
    specs = opened(table).preparation.columns
    number, category = map(summarise, table.columns, specs)
    assert (number.text, number.missing, sum(number.bars)) == ("0 to 1,980, median 990", 1, pytest.approx(1))
    assert (category.text, category.is_histogram) == ("red 75%, blue 25%", False)
    assert "No cell" in summarise(table.columns[1], replace(specs[1], type="date")).text


@pytest.mark.parametrize(
    ("values", "offered"), [((1, 4, 5), False), ((-0.4, 0.3, 1.2), False), ((3, 25, 140), True)]
)
def test_a_blank_is_offered_as_zero_only_where_that_means_none(values, offered):
    table = table_from(a=[*values * 9, None], b=np.random.default_rng(0).normal(size=28))
    labels = [remedy.label for remedy in checks_of(opened(table))["gaps"].remedies]
    assert ("Blank means 0" in labels) == offered
