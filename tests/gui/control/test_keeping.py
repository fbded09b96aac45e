import csv
import json
import time
from dataclasses import replace

import numpy as np
from PySide6.QtTest import QTest

from engine import jobs
from engine.project import load_project, save_project
from tests.gui.tables import subscribers
from tests.gui.user import LEFT, pause, sample_path


def read(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def test_the_labelled_file_has_the_original_cells_and_the_memberships(customers):
    run = customers.run("fuzzy", k=4)
    customers.press("Ctrl+E", path := customers.folder / "out.csv")
    source, written = read(sample_path("customers")), read(path)
    width = len(source[0])
    assert [line[:width] for line in written] == source
    assert written[0][width : width + 5] == ["cluster", *(f"membership_{n}" for n in (1, 2, 3, 4))]
    assert [int(line[width]) - 1 for line in written[1:]] == run.result.labels.tolist()


def test_the_source_file_is_never_written_over(user):
    user.open_text(text := "x\n1.5\n2.5\n9.5\n")
    user.run("kmeans", k=2)
    user.press("Ctrl+E", path := user.folder / "table.csv")
    assert path.read_text() == text and "table.csv" in user.window.notice.text.text()


def test_a_project_reopens_whole_without_its_source(user):
    user.open_text(sample_path("iris").read_text())
    first, second = user.run("dependability", k=3), user.run("dbscan")
    user.type(user.workspace.result.entries[0].name, "Large")
    user.press("Ctrl+S", path := user.folder / "work.cstudio")
    assert not user.window.isWindowModified()
    (user.folder / "table.csv").unlink()
    user.leave()
    user.launch()
    user.open(path)
    assert user.questions == []
    for kept, run in zip(user.state.runs, (first, second), strict=True):
        assert np.array_equal(kept.result.labels, run.result.labels)
    assert user.workspace.result.entries[0].name.text() == "Large"
    assert not user.workspace.result.stale.isVisible()


def test_closing_with_unsaved_runs_asks_first(customers):
    customers.run("kmeans", k=4)
    customers.answer = ""
    customers.press("Ctrl+Q")
    assert customers.window.isVisible() and len(customers.questions) == 1

    customers.answer = "save"
    customers.press("Ctrl+Q", customers.folder / "no such folder" / "work.cstudio")
    assert customers.window.isVisible() and "folder" in customers.window.notice.text.text()

    customers.press("Ctrl+Q", path := customers.folder / "work.cstudio")
    customers.wait_until(lambda: not customers.window.isVisible())
    assert path.exists()


def test_closing_waits_for_an_export(customers):
    customers.run("kmeans", k=4)
    customers.file_to_pick = path = customers.folder / "report.pdf"
    customers.window.entries["export_report"][1].trigger()
    customers.window.close()
    customers.wait_until(lambda: not customers.window.isVisible())
    assert path.read_bytes().rstrip().endswith(b"%%EOF")


def test_work_is_offered_back_after_a_crash_and_only_then(customers, monkeypatch):
    run = customers.run("kmeans", k=4)
    recovery = customers.window.commands.recovery
    recovery.save_copy()
    customers.settle()
    assert recovery.abandoned_copy() is None
    monkeypatch.setattr(recovery, "discard", lambda: None)  # what a crash skips
    customers.leave()

    monkeypatch.setattr("gui.control.warmup.WarmUp.start", lambda *_: None)
    monkeypatch.setattr("gc.freeze", lambda: None)
    customers.launch()
    customers.answer = "recover"
    customers.window.commands.begin(None)
    pause(5)
    customers.settle()
    assert np.array_equal(customers.state.run.result.labels, run.result.labels) and customers.state.unsaved
    customers.leave()
    customers.launch()
    assert list(customers.folder.glob("home/recovery/*")) == []


def test_a_recipe_repeats_the_analysis_on_another_file(customers):
    customers.pick(customers.workspace.data.scale, "Robust")
    customers.run("hierarchical", k=3, linkage="Average")
    customers.menu("save_recipe", recipe := customers.folder / "recipe.json")
    customers.open_text("\n".join(sample_path("customers").read_text().splitlines()[:300]))
    customers.menu("apply_recipe", recipe)
    run = customers.state.run
    assert (run.result.settings["linkage"], run.dataset.preparation.scale) == ("average", "robust")
    assert (len(run.result.labels), run.result.cluster_count) == (299, 3)


def test_the_rows_of_a_second_file_are_assigned(customers):
    labels = customers.run("kmeans", k=4).result.labels
    second, path = customers.folder / "second.csv", customers.folder / "assigned.csv"
    second.write_text("\n".join(sample_path("customers").read_text().splitlines()[:41]))
    customers.menu("assign", [second, path])
    headings, *lines = read(path)
    assert [int(line[headings.index("cluster")]) - 1 for line in lines] == labels[:40].tolist()


def test_assigned_rows_that_do_not_fit_are_told_of(user):
    user.open_text(subscribers().write_csv())
    user.run("kmeans", k=3)
    later = subscribers(60, seed=1)
    later.with_columns(later["monthly"] * 1000).write_csv(source := user.folder / "later.csv")
    user.menu("assign", [source, user.folder / "assigned.csv"])
    assert "may not suit 60 rows" in user.window.notice.text.text() and user.window.notice.isVisible()


def test_a_name_still_being_typed_is_saved_and_a_later_change_is_unsaved(customers):
    customers.run("kmeans", k=4)
    name = customers.workspace.result.entries[0].name
    name.setFocus()
    name.selectAll()
    QTest.keyClicks(name, "Regulars")
    customers.press("Ctrl+S", path := customers.folder / "work.cstudio")
    assert load_project(path).runs[0].names[0] == "Regulars" and not customers.state.unsaved
    customers.pick(customers.workspace.data.scale, "Robust")
    assert customers.window.isWindowModified()


def test_a_removed_run_can_be_brought_back(customers):
    runs = (customers.run("kmeans", k=4), customers.run("kmeans", k=3))
    customers.click(customers.workspace.runs.remove_button)
    assert customers.state.runs == runs[:1]
    customers.press("Ctrl+Z")
    assert customers.state.runs == runs and customers.state.run is runs[1]


def test_a_recipe_reads_the_file_its_own_way(user):
    user.open_text("name,a,b,c,d\nx,1.5,2.5,50.5,51.5\ny,1.5,-777,40.5,41.5\n")
    user.run("kmeans", k=1)
    recipe = {
        "reading": {"transpose": True, "missing_codes": ["-777"]},
        "method": "kmeans",
        "settings": {"k": 2},
    }
    recipe |= {"format": "cluster-studio recipe", "version": 1}
    (path := user.folder / "recipe.json").write_text(json.dumps(recipe))
    user.menu("apply_recipe", path)
    [run] = user.state.runs
    assert len(user.questions) == 1 and run.result.labels.tolist() == [0, 0, 1, 1]
    path.write_text(json.dumps(recipe)[:30])
    user.menu("apply_recipe", path)
    assert "recipe.json" in user.window.notice.text.text() and user.state.runs == (run,)


def test_a_project_that_another_window_saved_is_not_overwritten_unasked(customers):
    customers.run("kmeans", k=4)
    customers.press("Ctrl+S", path := customers.folder / "work.cstudio")
    project = load_project(path)
    save_project(path, replace(project, runs=(), current=None))
    theirs = path.read_bytes()
    customers.run("kmeans", k=3)
    customers.answer = "copy"
    customers.press("Ctrl+S", copy := customers.folder / "copy.cstudio")
    assert customers.questions == ["work.cstudio has changed since you opened it."]
    assert path.read_bytes() == theirs and len(load_project(copy).runs) == 2
    customers.press("Ctrl+S")
    assert len(customers.questions) == 1


def test_stop_ends_a_run_before_an_export_and_says_when_nothing_was_written(customers):
    def until_stopped(*_):
        while True:
            jobs.check_cancelled()
            time.sleep(0.002)

    worker = customers.window.worker
    customers.controls.storage.write(customers.folder / "big.xlsx", until_stopped)
    worker.start("run", until_stopped, print, title="Running")
    QTest.mouseClick(customers.window.statusBar().stop_button, LEFT)
    pause(30)
    assert not worker.is_busy("run") and customers.controls.storage.is_writing
    customers.press("Esc")
    assert customers.window.notice.text.text() == "Stopped. Nothing was written to big.xlsx."


def test_reading_again_asks_about_the_runs_and_leaves_the_project_alone(user):
    (source := user.folder / "old.csv").write_bytes("é,y\n1.5,2\n2.5,7\n9.5,1\n".encode("cp1252"))
    user.open(source)
    run, encoding = user.run("kmeans", k=2), user.workspace.data.encoding
    user.answer = ""
    user.pick(encoding, "Greek")
    assert user.state.run is run and encoding.value() == user.state.table.options.encoding != "cp1253"
    user.answer, user.file_to_pick = "save", (project := user.folder / "work.cstudio")
    user.pick(encoding, "Greek")
    user.press("Ctrl+S", user.folder / "other.cstudio")
    assert encoding.value() == "cp1253" and len(load_project(project).runs) == 1


def test_a_right_to_left_name_stays_in_order_in_the_title(user):
    user.open_text("x\n1.5\n2.5\n", "شهرها (۲).csv")
    assert user.window.windowTitle().startswith("\u200e\u202bشهرها (۲)\u202c\u200e.csv")
