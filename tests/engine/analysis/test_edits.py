from dataclasses import replace

import numpy as np
import pytest

from engine.analysis.assign import assign_rows
from engine.analysis.edits import leave_out, merge, replayed, split
from engine.analysis.labelled import labelled_columns
from engine.analysis.palette import PALETTE
from engine.errors import InputError
from engine.measures.agreement import adjusted_rand
from engine.project import Project, load_project, save_project
from tests.engine.runs import blobs, clustered_run, dataset_of, labelled_run, table_of

VALUES, GROUPS = blobs()


def named_run(method="kmeans", k=4):
    run = clustered_run(dataset_of(VALUES), method, k=k)
    for label in range(k):
        run = run.renamed(label, "ABCD"[label])
    return run


def test_merging_joins_rows_and_memberships_and_leaves_the_others_alone():
    run = named_run("fuzzy")
    merged = merge(run, [2, 1])
    assert (merged.result.labels == np.array([0, 1, 1, 2])[run.result.labels]).all()
    assert merged.result.memberships[:, 1] == pytest.approx(run.result.memberships[:, 1:3].sum(axis=1))
    assert (merged.names, merged.colours) == (("A", "B", "D"), ("", "", PALETTE[3]))
    assert (merged.parent, merged.operation, merged.clusters[2].id) == (run.id, "merge", run.clusters[3].id)
    assert "“B” (60 rows) and “C” (60 rows) were then merged by hand." in merged.notes


def test_clustering_further_finds_the_groups_inside_one_cluster():
    run = merge(named_run(), [0, 3])
    divided = split(run, 0)
    assert adjusted_rand(divided.result.labels, GROUPS) == 1
    assert divided.names == ("A 1", "B", "C", "A 2")
    assert divided.clusters[1:3] == run.clusters[1:]


def test_a_cluster_of_a_method_without_k_is_divided_too():
    run = clustered_run(dataset_of(VALUES), "dbscan", epsilon=5.0)
    assert split(run, 1, k=3).result.cluster_count == 6


def test_rows_that_are_left_out_are_exported_without_a_label():
    run = named_run()
    rest = leave_out(run, 0)
    assert (rest.names, rest.colours) == (("B", "C", "D"), PALETTE[1:4])
    names = [(None, "B", "C", "D")[label] for label in run.result.labels]
    assert labelled_columns(rest)["cluster_name"].to_list() == names


def test_edits_that_make_no_sense_are_refused():
    run = labelled_run(dataset_of({"x": [1, 1, 1, 9, 50]}), [0, 0, 0, 1, -1])
    for edit, words in (
        (lambda: merge(run, [0, 0]), "at least two"),
        (lambda: merge(run, [0, -1]), "Noise"),
        (lambda: split(run, 5), "no cluster 6"),
        (lambda: split(run, 1), "only 1 row"),
        (lambda: split(run, 0), "cannot be clustered further"),
        (lambda: leave_out(leave_out(leave_out(run, -1), 1), 0), "leave none"),
    ):
        with pytest.raises(InputError, match=words):
            edit()


def edited_three_ways():
    return merge(split(leave_out(named_run(), 1), 0, k=3), [1, 4])


def test_new_rows_follow_every_edit():
    run = edited_three_ways()
    assigned = assign_rows(run, table_of(VALUES))
    assert labelled_columns(assigned)["cluster_name"].equals(labelled_columns(run)["cluster_name"])
    few = np.flatnonzero(named_run().result.labels == 3)[:2]
    assert labelled_columns(assign_rows(run, table_of(VALUES[few])))["cluster_name"].to_list() == ["D", "D"]


def test_an_edited_run_reopens_without_its_parents_and_still_takes_new_rows(tmp_path):
    run = edited_three_ways()
    project = Project(run.dataset.table, run.dataset.preparation, "kmeans", {}, (run,), 0)
    save_project(tmp_path / "edited.cstudio", project)
    opened = load_project(tmp_path / "edited.cstudio").runs[0]
    assert (opened.clusters, opened.result.notes) == (run.clusters, run.result.notes)
    assert (assign_rows(opened, table_of(VALUES)).result.labels == run.result.labels).all()


def test_edits_without_their_results_repeat_exactly():
    run = edited_three_ways()
    again = replayed(run.base, [replace(edit, result=None) for edit in run.edits])
    assert (again.result.labels == run.result.labels).all()
