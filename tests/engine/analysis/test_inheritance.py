import numpy as np

from engine.analysis.inheritance import inherit
from engine.analysis.palette import PALETTE
from tests.engine.runs import dataset_of, labelled_run

LABELS = np.repeat([0, 1, 2], [12, 8, 4])


def run_of(labels, roles=None):
    return labelled_run(dataset_of({"x": np.arange(24.0), "kind": ["a", "b"] * 12}, roles), labels)


def test_clusters_return_after_a_column_changes_its_role():
    first = run_of(LABELS).renamed(0, "Loyal").recoloured(2, "#112233")
    assert inherit(run_of(LABELS, {"kind": "known"}), first).clusters == first.clusters


def test_a_named_cluster_keeps_its_colour_under_another_number_and_no_other_takes_it():
    first = run_of(LABELS).renamed(1, "New")
    later = inherit(run_of(np.repeat([1, 2, 0, 3], [6, 6, 8, 4])), first)
    assert later.names == ("New", "", "", "")
    assert later.colours == (PALETTE[1], PALETTE[0], "", "")
    assert later.clusters[3].id == first.clusters[2].id


def test_clusters_that_were_never_styled_look_as_they_would_in_a_first_run():
    assert inherit(run_of(2 - LABELS), run_of(LABELS)).colours == ("", "", "")


def test_names_come_back_after_a_run_without_their_clusters():
    first = run_of(LABELS).renamed(0, "Loyal")
    between = inherit(run_of(np.arange(24) % 2), first)
    assert between.names == ("", "")
    assert inherit(run_of(LABELS), between, first).names == ("Loyal", "", "")
