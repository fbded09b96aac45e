"""Types and roles that depend on the whole table."""

import numpy as np
import pytest

from engine.prepare.choices import suggested
from engine.tables.reading import read_table
from resources import SAMPLES
from tests.engine.prepare.tables import opened, table_from

DICE = np.random.default_rng(0)
ROWS = 80


def numbers(*names):
    return {name: DICE.normal(50, 9, ROWS).round(2) for name in names}


def drawn(values, *names):
    return {name: DICE.choice(values, ROWS) for name in names}


def specs_of(**columns):
    return {spec.name: spec for spec in suggested(table_from(**columns)).columns}


def features_of(**columns):
    return [name for name, spec in specs_of(**columns).items() if spec.role == "feature"]


def test_each_type_is_guessed_and_each_role_has_a_reason():
    specs = specs_of(
        text=[f"item {row}" for row in range(ROWS)],
        **numbers("number", "latitude", "longitude"),
        **drawn(["low", "medium", "high"], "order"),
        **drawn(["red", "green"], "category"),
        **drawn(["Yes", "No"], "yesno"),
        **drawn(["1:02:33", "0:59:01"], "duration"),
        **drawn(["2024-01-31", "2024-02-01"], "date"),
    )
    assert all(name == spec.type and spec.reason for name, spec in specs.items())
    assert specs["order"].levels == ("low", "medium", "high")


@pytest.mark.parametrize("sexes", [["male", "female"], [0, 1]])
def test_two_categories_beside_measurements_only_describe(sexes):
    assert features_of(**numbers("a", "b"), **drawn(sexes, "sex"), **drawn(list("xyz"), "isle")) == ["a", "b"]


def test_categories_behind_two_counters_are_the_features():
    columns = {"": range(ROWS), "id": range(1, ROWS + 1), **drawn(list("xyz"), "cap", "odor")}
    assert features_of(**columns) == ["cap", "odor"]


@pytest.mark.parametrize("outcome", ["Churn", "has_churned", "Response", "class"])
def test_an_outcome_does_not_form_the_clusters(outcome):
    columns = {**numbers("response time"), **drawn(["Yes", "No"], "tv", "web", "phone line", outcome)}
    assert features_of(**columns) == ["response time", "tv", "web", "phone line"]


def test_a_survey_is_clustered_on_its_answers():
    items = [f"Q{number}" for number in range(6)]
    own = {**numbers("Duration (in seconds)", "LocationLatitude", "LocationLongitude"), **numbers("Progress")}
    assert features_of(**own, **drawn(range(1, 6), *items), **drawn(range(18, 70), "age")) == items


def test_ticks_are_answers():
    ticks = {
        name: np.where(DICE.random(ROWS) < 0.3, name, None).tolist() for name in ("Apple", "Pear", "Fig")
    }
    dataset = opened(table_from(id=range(ROWS), **ticks))
    assert (dataset.space.columns.types, len(dataset.rows)) == (("yesno",) * 3, ROWS)


def test_a_count_is_no_id_and_a_counter_is_no_feature():
    counts = DICE.choice(np.arange(100, 5000), ROWS, replace=False)
    assert features_of(**numbers("sales"), Kunden=counts, line=range(41, 41 + ROWS)) == ["sales", "Kunden"]
    assert features_of(n=np.delete(np.arange(ROWS + 3), [5, 9, 40]), **numbers("sales")) == ["sales"]


def test_the_mixed_sample_is_clustered_on_all_but_its_id_and_outcome():
    (path,) = (sample.path for sample in SAMPLES if sample.name == "members")
    others = [spec.name for spec in suggested(read_table(path)).columns if spec.role != "feature"]
    assert others == ["member_id", "churn"]


def test_padded_names_name_the_rows():
    padded = [f"Oak Road {row}".ljust(40) for row in range(ROWS)]
    assert specs_of(station=padded, **numbers("entries"))["station"].role == "name"


def test_a_respondent_who_skipped_most_questions_is_kept():
    answers = {name: values.tolist() for name, values in drawn(list("xyz"), *"abcdefghijkl").items()}
    for name in "abcdefg":
        answers[name][3] = None
    table = table_from(**answers)
    assert (len(opened(table).rows), len(opened(table, keep_partial=False).rows)) == (ROWS, ROWS - 1)


def test_a_rare_species_is_a_count_like_the_others():
    counts = {name: DICE.poisson(1, ROWS) for name in "abcd"}
    assert specs_of(**counts, **drawn([0, 1], "e"))["e"].type == "number"


def test_thousands_of_levels_are_text():
    rows = np.arange(6000)
    spec = specs_of(x=np.sin(rows), street=[f"street {row % 1500}" for row in rows])["street"]
    assert (spec.type, spec.role) == ("text", "ignored")


def test_long_numbers_and_ids_in_other_scripts_are_no_features():
    ids = {
        name: DICE.integers(10_000, 99_999, ROWS) for name in ("顧客番号", "고객번호", "学号", "Код товара")
    }
    serials = 20_230_000 + DICE.permutation(9000)[:ROWS]
    counts = DICE.integers(10**7, 10**8, ROWS)
    assert features_of(**numbers("a"), **ids, opaque=serials, people=counts) == ["a", "people"]


def test_a_survey_tool_s_timers_are_no_features():
    own = numbers("Progress", "Finished", "Duration (in seconds)", "Q3_First Click", "Q3_Page Submit")
    assert features_of(**own, **drawn([1, 2, 3, 4], "Q1", "Q2")) == ["Q1", "Q2"]


def test_a_measure_with_a_unit_may_count_up():
    assert features_of(**numbers("a"), load=[f"{50 + row} kg" for row in range(ROWS)]) == ["a", "load"]
