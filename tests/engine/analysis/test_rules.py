import sqlite3

import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier

from engine.analysis.decision_tree import grow_tree
from engine.analysis.formulas import excel_formula, sql_case
from engine.analysis.frames import rule_frame
from tests.engine.runs import blobs, dataset_of, labelled_run

PLANS = np.array(['Bob\'s "best"', "basic", "plus"])


def customers(rows=600, seed=0):
    random = np.random.default_rng(seed)
    plan, spend = random.integers(0, 3, rows), random.uniform(0, 1000, rows).round(2)
    columns = {'the "plan"': PLANS[plan], "spend": spend, "age": random.uniform(20, 70, rows).round(1)}
    return columns, np.where(plan == 0, 0, 1 + (spend > 300))


def test_the_rules_that_made_the_clusters_are_found_at_round_numbers():
    columns, labels = customers()
    run = labelled_run(dataset_of(columns), labels)
    assert [sorted(rule.words.split(" and ")) for rule in run.rules.rules] == [
        ['the "plan" is Bob\'s "best"'],
        ["spend up to 300", 'the "plan" is basic or plus'],
        ["spend above 300", 'the "plan" is basic or plus'],
    ]
    assert run.rules.accuracy == 1 and run.rules.held_aside == pytest.approx(200, abs=2)
    assert rule_frame(run)["Right"].to_list() == [1, 1, 1]


@pytest.mark.parametrize("seed", range(4))
def test_the_sql_gives_each_row_the_cluster_of_its_rule(seed):
    columns, labels = customers(seed=seed)
    random = np.random.default_rng(seed)
    labels = np.where(columns["age"] + random.normal(0, 3, 600) > 60, 3, labels)
    columns = {name: values.tolist() for name, values in columns.items()}
    for name in columns:
        columns[name][random.integers(600)] = None
    run = labelled_run(dataset_of(columns), labels).renamed(0, "O'Neil's; --")
    database = sqlite3.connect(":memory:")
    database.execute('CREATE TABLE t ("the ""plan""", spend, age)')
    database.executemany("INSERT INTO t VALUES (?, ?, ?)", zip(*columns.values(), strict=True))
    given = np.array([name for (name,) in database.execute(f"SELECT {sql_case(run)} FROM t")])
    database.close()
    for rule in run.rules.rules:
        met = [np.all([each.holds(np.arange(600)) for each in branch], axis=0) for branch in rule.branches]
        assert (np.any(met, axis=0) == (given == run.cluster_name(rule.label))).all()
    right = given == np.array([run.cluster_name(label) for label in labels])
    assert right.mean() == pytest.approx(run.rules.accuracy, abs=0.04)


def test_the_excel_formula_quotes_users_text_and_points_at_row_two():
    columns, labels = customers()
    run = labelled_run(dataset_of(columns), labels.clip(max=1)).renamed(1, '=cmd|"x"')
    assert excel_formula(run) == (
        '=IF(AND(TRIM(B2)="Bob\'s ""best"""),"Cluster 1",'
        'IF(AND(OR(TRIM(B2)="basic",TRIM(B2)="plus")),"=cmd|""x""",""))'
    )


def test_rules_for_chance_labels_are_not_flattered_even_by_many_columns():
    values = np.random.default_rng(1).normal(size=(150, 400))
    assert labelled_run(dataset_of(values), np.arange(150) % 2).rules.accuracy < 0.68


def test_a_small_cluster_in_a_large_table_gets_its_rule():
    values, labels = blobs(30_000, count=2)
    values[:40, 2] += 30
    labels[:40] = 2
    assert labelled_run(dataset_of(values), labels).rules.rules[2].words.count("x3 above 20") == 1


@pytest.mark.parametrize("seed", range(5))
def test_the_first_split_is_that_of_scikit_learn(seed):
    values, labels = blobs(45, spread=9, seed=seed)
    root = grow_tree(values.T, [False] * 3, labels.astype(np.int64), most_leaves=2, deepest=1)
    tree = DecisionTreeClassifier(criterion="entropy", max_depth=1).fit(values, labels).tree_
    gain = np.log(2) * (tree.impurity * tree.n_node_samples) @ [1, -1, -1]
    assert root.split.gain == pytest.approx(gain)


def test_a_condition_that_keeps_out_no_other_cluster_is_dropped():
    random = np.random.default_rng(0)
    x, rare = random.uniform(0, 100, 900), random.random(900) < 0.08
    run = labelled_run(dataset_of({"x": x, "y": rare * 10 + random.random(900)}), np.where(rare, 2, x > 50))
    assert len(run.rules.rules[2].branches) == 1 and "x" not in run.rules.rules[2].words


def test_formulas_read_dates_and_numbers_that_carry_a_unit():
    groups = np.arange(90) % 3
    columns = {
        "day": [f"{2020 + 4 * (group == 1)}-01-{row % 28 + 1:02}" for row, group in enumerate(groups)],
        "weight": [f"{50 + 40 * (group == 2) + row % 7} kg" for row, group in enumerate(groups)],
    }
    run = labelled_run(dataset_of(columns), groups)
    assert 'IFERROR(VALUE(SUBSTITUTE(C2,"kg",""))>70,FALSE)' in excel_formula(run)
    assert "IFERROR(VALUE(B2)>=DATE(202" in excel_formula(run) and '"day" >= \'202' in sql_case(run)


def test_a_cluster_that_one_answer_marks_gets_that_answer_as_its_rule():
    columns, _ = customers()
    columns["phone"] = np.where(np.arange(600) % 6 == 0, "none", "mobile")
    labels = np.where(columns["phone"] == "none", 0, 1 + (columns["spend"] > 500))
    assert labelled_run(dataset_of(columns), labels).rules.rules[0].words == "phone is none"


def test_a_small_tables_rules_come_from_all_rows_and_are_judged_in_turns():
    visits = np.repeat([1, 2, 3], 10)
    run = labelled_run(dataset_of({"visits": visits, "age": np.arange(30) % 7 + 20.5}), visits > 1)
    assert [rule.words for rule in run.rules.rules] == ["visits is 1", "visits is 2 or more"]
    assert run.rules.summary.startswith("With each third of the 30 rows held aside in turn, 100%")

    random = np.random.default_rng(0)
    noise = dataset_of({name: random.normal(size=90) for name in "abcdef"})
    assert labelled_run(noise, random.integers(0, 2, 90)).rules.accuracy < 0.7
