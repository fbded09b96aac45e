import sys
import threading
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from sklearn.metrics import adjusted_rand_score

import engine
from engine.methods import METHOD_NAMES, get_method, kmeans
from engine.results import Frame, Snapshot
from engine.running import run_method
from gui.plots.choice import EpsilonPlot, SweepPlot
from gui.plots.dendrogram import DendrogramPlot
from gui.plots.ensemble import MemberPlot
from gui.plots.membership import MembershipPlot
from gui.plots.plot import Plot
from gui.shell.application import show_errors_in
from gui.tabs.scatter_card import ReplayBar
from gui.widgets.grid_view import GridView
from tests.gui.user import LEFT, pause


@pytest.mark.parametrize("method", METHOD_NAMES)
def test_each_method_gives_the_engines_result_on_the_first_click(user, method):
    user.open_sample("iris")
    run = user.run(method)
    expected = run_method(user.state.dataset.space, method, {})
    assert np.array_equal(run.result.labels, expected.labels) and run.result.cluster_count >= 2
    assert bool(user.visible(MembershipPlot)) == (expected.memberships is not None)
    assert bool(user.visible(DendrogramPlot)) == (expected.linkage is not None)
    assert all(plot.is_current for plot in user.visible(Plot))


def test_the_form_refuses_a_value_past_its_limit_inline(iris):
    iris.choose("fuzzy", m="0.5")
    assert "above 1" in iris.workspace.method.form.problem.text()
    iris.press("Ctrl+R")
    assert "above 1" in iris.window.notice.text.text() and iris.state.runs == ()


def test_too_many_clusters_is_explained(user):
    user.open_text("x,y\n" + "0,0\n5,5\n9,0\n" * 4)
    user.run("kmeans", k=5)
    assert "only 3 distinct rows" in user.window.notice.text.text()
    assert user.workspace.method.run_button.text() == "Run"


def test_a_cut_height_takes_the_place_of_k(customers):
    customers.choose("hierarchical", k=3)
    customers.click(customers.workspace.method.form.advanced.toggle)
    assert customers.run("hierarchical", height=20).given == {"height": 20}


def test_emptying_k_makes_it_automatic_again(iris):
    iris.choose("kmeans", k=7)
    iris.type(iris.workspace.method.form.editors["k"], "")
    assert iris.state.settings == {}


@pytest.fixture
def endless(monkeypatch):
    """K-means becomes a method that swaps the numbers of two clusters for ever."""
    ended = threading.Event()

    def run(matrix, **_):
        halves = (matrix[:, 0] > 0).astype(np.int32)
        try:
            while True:
                halves = 1 - halves
                yield Frame("Swapping", 0.5, lambda labels=halves: Snapshot(labels=labels))
                ended.wait(0.005)
        finally:
            ended.set()

    monkeypatch.setattr(kmeans, "METHOD", replace(get_method("kmeans"), run=run, watched=None))
    return ended


def test_a_run_is_drawn_live_in_steady_colours_and_escape_stops_it(customers, endless):
    earlier = customers.run("hierarchical")
    customers.choose("kmeans", k=2)
    first_row_colours = []
    customers.state.watch(
        customers.window,
        lambda: (p := customers.state.picture).caption and first_row_colours.append(p.colour(p.labels[0])),
        "picture",
    )
    QTest.mouseClick(customers.workspace.method.run_button, LEFT)
    customers.wait_until(lambda: len(first_row_colours) > 6)
    assert len(set(first_row_colours)) == 1
    assert customers.window.statusBar().bar.isVisible()

    customers.press("Esc")
    customers.wait_until(endless.is_set)
    pause(60)
    assert not customers.state.running and customers.state.runs == (earlier,)
    assert customers.state.picture is customers.state.run_picture


def test_opening_another_file_ends_the_run(customers, endless):
    customers.choose("kmeans", k=2)
    QTest.mouseClick(customers.workspace.method.run_button, LEFT)
    customers.wait_until(lambda: customers.state.picture.caption)
    customers.open_sample("iris")
    customers.wait_until(endless.is_set)
    assert len(customers.state.picture.labels) == 150 and not customers.state.running


def test_a_finished_run_is_replayed_paused_and_stepped(customers, monkeypatch):
    monkeypatch.setattr("gui.scene.recorder._FREE_SECONDS_IF_SMALL", 60)  # however busy the machine
    customers.run("hierarchical")
    [bar], state = customers.visible(ReplayBar), customers.state
    assert 2 <= len(state.recording) <= 64
    customers.click(bar.play)
    assert state.playing
    customers.click(bar.play)
    QTest.keyClick(bar.slider, Qt.Key.Key_Home)
    step, merges = state.replay_step, len(state.picture.tree.linkage)
    customers.click(bar.forward)
    assert not state.playing and customers.controls.replay.step == step + 1
    assert len(state.picture.tree.linkage) > merges
    QTest.keyClick(bar.slider, Qt.Key.Key_End)
    assert state.picture is state.run_picture


@pytest.mark.parametrize("method", ["hierarchical", "dependability"])
def test_dragging_the_cut_line_relabels_without_a_rerun(customers, method):
    first = customers.run(method, k=4)
    [plot] = customers.visible(DendrogramPlot)
    for k in (7, 5):
        customers.drag(plot, (600, plot.level), (700, plot.level), (700, plot.tree.cut_height(k)))
    run = customers.state.run
    k = run.result.cluster_count
    assert k > 4 and run.result.linkage is first.result.linkage
    assert adjusted_rand_score(run.result.labels, engine.cluster(run.dataset.matrix, method, k=k).labels) == 1
    assert customers.state.runs == (first, run)
    assert customers.workspace.method.form.editors["k"].value() == k
    assert not customers.workspace.result.stale.isVisible()


def test_suggest_recommends_k_and_a_click_adopts_another(customers):
    customers.choose("kmeans")
    customers.click(customers.workspace.method.form.suggest_button)
    plots = customers.visible(SweepPlot)
    assert customers.state.settings["k"] == 4 and len(plots) == 5
    customers.click_plot(plots[0], 6, plots[0].curve.values[4])
    assert customers.workspace.method.form.editors["k"].value() == 6


def test_dragging_epsilon_sets_it_and_counts_the_clusters(customers):
    customers.choose("dbscan")
    customers.click(customers.workspace.method.form.suggest_button)
    [plot], start = customers.visible(EpsilonPlot), customers.state.epsilon
    customers.drag(plot, (30, start), (50, start), (50, start / 2))
    epsilon = customers.state.settings["epsilon"]
    assert epsilon == pytest.approx(start / 2, rel=0.05)
    noise = (engine.cluster(customers.state.dataset.matrix, "dbscan", epsilon=epsilon).labels < 0).sum()
    assert f"{noise:,} rows of noise" in customers.state.epsilon_counts


def test_a_runner_up_of_auto_is_one_click_away(customers):
    first = customers.run("auto")
    assert first.result.cluster_count == 4
    [candidates] = [view for view in customers.visible(GridView) if view.accessibleName() == "Candidates"]
    customers.click_line(candidates, 1)
    assert customers.state.run.result.cluster_count == first.result.candidates[1].clusters
    customers.pick(customers.workspace.data.scale, "Robust")
    assert customers.state.settings == {}


def test_a_click_on_a_member_shows_it(iris):
    ensemble = iris.run("selective").result.ensemble
    iris.go_to("Ensemble")
    [plot] = iris.visible(MemberPlot)
    member = int(ensemble.diversity.argmax())
    iris.click_plot(plot, ensemble.diversity[member], ensemble.quality[member])
    assert np.array_equal(iris.state.picture.labels, ensemble.members[member])


def test_a_plot_painted_before_it_hears_of_a_change_draws_what_it_had(iris):
    iris.run("selective", size=12)
    smaller = iris.state.picture
    iris.run("selective", size=20)
    iris.go_to("Ensemble")
    [plot] = iris.visible(MemberPlot)
    before = plot.grab().toImage()
    iris.state.picture = smaller
    assert plot.grab().toImage() == before


def test_the_users_own_partitions_are_picked_from_the_columns(user):
    user.open_text("x,p,q\n" + "".join(f"{n * 0.37:.2f},{'ab'[n % 2]},{'uv'[n % 2]}\n" for n in range(12)))
    user.choose("evidence", k=2)
    user.click(user.workspace.method.form.advanced.toggle)
    user.click(user.workspace.method.form.editors["members"])
    [picker] = user.dialogs()
    for name in "pq":
        user.tick(picker.ticks, name)
    user.click(picker.accept_button)
    user.press("Ctrl+R")
    assert user.state.run.result.labels.tolist() == [0, 1] * 6


def test_an_unexpected_error_keeps_the_work_and_offers_details(iris, monkeypatch):
    run = iris.run("kmeans", k=4)
    monkeypatch.setattr("engine.analysis.pipeline.make_run", lambda *_: 1 / 0)
    QTest.mouseClick(iris.workspace.method.run_button, LEFT)
    iris.wait_until(lambda: not iris.state.running)
    QTest.mouseClick(iris.window.notice.button, LEFT)
    assert "ZeroDivisionError" in QApplication.clipboard().text() and iris.state.runs == (run,)

    monkeypatch.setattr(sys, "excepthook", sys.excepthook)
    show_errors_in(iris.window)
    monkeypatch.setattr(iris.window.commands, "about", lambda: {}["about"])
    iris.window.entries["about"][1].trigger()
    pause(5)
    assert "KeyError" in iris.window.notice.text.text() and iris.window.isVisible()


@pytest.mark.parametrize("step", ["load", "paint_data"])
def test_an_error_in_a_plot_keeps_the_window_alive(iris, monkeypatch, step):
    iris.run("kmeans", k=4)
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)
    show_errors_in(iris.window)
    monkeypatch.setattr(f"gui.plots.silhouette.SilhouettePlot.{step}", lambda *_: 1 / 0)
    iris.state.update(tab="Quality")
    iris.wait_until(lambda: iris.state.notice)
    assert "ZeroDivisionError" in iris.state.notice.text


def test_names_are_unique_and_outlive_a_cut_that_leaves_their_clusters(customers):
    customers.run("hierarchical", k=4)
    entries = customers.workspace.result.entries
    for entry, name in zip(entries, "ABCC", strict=True):
        customers.type(entry.name, name)
    assert customers.state.run.names == ("A", "B", "C", "") and entries[3].name.text() == "Cluster 4"
    QTest.keyClick(customers.visible(DendrogramPlot)[0], Qt.Key.Key_Down)
    customers.settle()
    named, cut = customers.state.runs
    for label, name in enumerate(named.names):
        rows = named.result.labels == label
        is_whole = len(set(cut.result.labels[rows])) == 1
        assert cut.names[cut.result.labels[rows][0]] == (name if is_whole else "")


def test_the_sweep_goes_when_a_setting_other_than_k_changes(iris):
    iris.choose("hierarchical")
    iris.press("Ctrl+K")
    iris.choose("hierarchical", k=6)
    assert iris.state.tab == "Choose"
    iris.choose("hierarchical", linkage="Single")
    assert iris.state.sweep is None and iris.state.tab == "Overview"


def test_bringing_back_a_mixture_keeps_the_users_k_when_the_data_settings_change(iris):
    iris.run("mixture", k=3)
    iris.click_line(iris.workspace.runs.view, 0)
    iris.pick(iris.workspace.data.scale, "Robust")
    assert iris.state.settings == {"k": 3}
