import numpy as np
import pytest

from gui.control import stability
from gui.widgets.grid_view import GridView
from tests.gui.tables import subscribers


@pytest.fixture
def mixed(user):
    user.open_text(subscribers(120).write_csv())
    return user


def test_autos_choice_becomes_ordinary_settings_with_the_same_answer(mixed):
    first, verdict = mixed.run("auto"), mixed.workspace.result.verdict
    mixed.click(verdict.why)
    mixed.click(verdict.choices[0])
    assert mixed.state.run is not first and mixed.state.settings
    assert np.array_equal(mixed.state.run.result.labels, first.result.labels)
    assert not mixed.workspace.result.stale.isVisible()


def test_a_refusal_offers_a_method_that_can_run(user):
    places = np.array([0, 1, 2, 20, 21, 23])
    lines = [
        f"{name}," + ",".join(map(str, abs(places - at))) for name, at in zip("abcdef", places, strict=True)
    ]
    user.open_text("\n".join(["town,a,b,c,d,e,f", *lines]))
    user.run("latent", k=2)
    user.click(user.window.notice.remedies[0])
    assert user.state.run.result.labels.tolist() == [0, 0, 0, 1, 1, 1] and user.state.notice is None


def test_the_form_offers_the_distances_that_suit_and_ticks_members(mixed):
    mixed.choose("evidence", k=3)
    form = mixed.workspace.method.form
    offered = [form.editors["metric"].itemText(at) for at in range(form.editors["metric"].count())]
    assert offered[0].startswith("Auto: Gower") and not any("osine" in text for text in offered)
    mixed.click(form.advanced.toggle)
    for name in ("medoids", "latent"):
        form.editors["algorithms"].boxes[name].click()
    mixed.press("Ctrl+R")
    assert mixed.state.run.result.settings["algorithms"] == "medoids,latent"


def test_a_tick_box_sets_its_flag(mixed):
    mixed.choose("evidence")
    [name, *_] = [each.name for each in mixed.controls.choice.method.parameters if each.kind == "flag"]
    box = mixed.workspace.method.form.editors[name]
    box.click()
    assert mixed.state.settings == {name: box.isChecked()}


def test_stability_is_worked_out_unasked(user, monkeypatch):
    monkeypatch.setattr(stability, "_QUIET_MS", 1)
    monkeypatch.setattr(stability, "_QUICK_RUN_SECONDS", 10**6)
    user.open_text(subscribers(120).write_csv())
    run = user.run("kmeans", k=3)
    user.wait_until(lambda: user.state.stable is run.findings)
    assert run.findings.stability.jaccard.min() > 0.9


def test_stability_from_the_quality_page_reaches_each_cluster(mixed):
    mixed.run("kmeans", k=3)
    sentence = mixed.workspace.result.entries[0].sentence
    assert "Stability" not in sentence.text()
    mixed.go_to("Quality")
    assert "Stability" in sentence.text()


def test_an_empty_box_gives_the_value_that_was_used(mixed):
    epsilon = mixed.run("dbscan").result.settings["epsilon"]
    editors = mixed.workspace.method.form.editors
    assert editors["epsilon"].placeholderText().endswith(f"{epsilon:.3g}")
    mixed.pick(mixed.workspace.data.scale, "Robust")
    assert editors["epsilon"].placeholderText() == "Suggested"


def test_latent_classes_have_their_tables_with_telling_answers_in_bold(mixed):
    mixed.run("latent", k=3)
    mixed.go_to("Classes")
    grids = {view.accessibleName(): view.grid for view in mixed.visible(GridView)}
    assert "BIC" in grids["Fit of each number of classes"].headings
    answers = grids["Answers by class"]
    [fibre] = [line for line in range(answers.line_count) if answers.cell(line, 1) == "Fibre"]
    assert [float(answers.cell(*cell)) > 0.9 for cell in answers.bold if cell[0] == fibre] == [True]


def test_a_merge_is_a_child_run_and_is_undone(mixed):
    run = mixed.run("kmeans", k=3)
    mixed.controls.runs.merge([1, 2])
    mixed.settle()
    assert (mixed.state.run.parent, mixed.state.run.result.cluster_count) == (run.id, 2)
    mixed.press("Ctrl+Z")
    assert mixed.state.runs == (run,) and mixed.state.picture.labels is run.result.labels
