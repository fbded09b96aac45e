"""Whole jobs, counted in steps. A step is a click, a choice from a list, a typed entry or a file chosen."""

import docx
import numpy as np
import polars as pl
import pyreadstat
from sklearn.metrics import adjusted_rand_score, silhouette_score

from gui.export.roles import role_grid
from gui.tabs.scatter_card import ScatterCard
from gui.widgets.profile_view import ProfileView
from tests.gui.tables import genes, purchases, subscribers, survey


def name_the_clusters(user, *names):
    for entry, name in zip(user.workspace.result.entries, names, strict=False):
        user.type(entry.name, name)


def texts_in(user):
    """The first cell of each line of the profile table."""
    model = user.visible(ProfileView)[0].model()
    return [model.index(line, 0).data() or "" for line in range(model.rowCount())]


def test_the_simple_path_takes_six_steps(user):
    user.click(user.window.welcome.tiles["customers"])
    user.click(user.workspace.method.run_button)
    user.go_to("Profiles")
    name_the_clusters(user, "Regulars")
    user.press("Ctrl+E", table := user.folder / "out.csv")
    user.press("Ctrl+P", report := user.folder / "report.pdf")
    assert user.steps == 6 and "Regulars" in table.read_text() and report.exists()


def test_subscribers_become_named_segments_with_their_churn(user):
    user.open_text(subscribers().write_csv())
    user.click(user.workspace.method.run_button)
    assert adjusted_rand_score(user.state.run.result.labels, np.arange(240) % 3) > 0.9
    name_the_clusters(user, "Alpha", "Beta", "Gamma")
    user.go_to("Profiles")
    assert any("Churn" in text for text in texts_in(user))
    user.press("Ctrl+P", report := user.folder / "report.docx")
    user.press("Ctrl+E", table := user.folder / "out.csv")
    cells = {cell.text for each in docx.Document(report).tables for line in each.rows for cell in line.cells}
    assert any("Churn" in cell for cell in cells) and any("Beta" in cell for cell in cells)
    assert table.read_text().count("Gamma") == user.state.run.profiles.sizes[2] and user.steps <= 12


def test_purchases_become_customer_segments(user):
    user.open_text(text := purchases(), "purchases.txt")
    offers = [each for line in user.workspace.pages["Columns"].checks.lines for each in line.buttons.items()]
    user.click(next(button for name, button in offers if name.startswith("One row per")))
    user.click(user.workspace.method.run_button)
    assert adjusted_rand_score(user.state.run.result.labels, np.arange(90) % 3) > 0.9
    for user.answer, rows in (("grouped", 90), ("source", text.count("\n"))):
        user.press("Ctrl+E", path := user.folder / f"{user.answer}.csv")
        assert pl.read_csv(path)["cluster"].count() == rows
    assert user.steps + len(user.questions) <= 8


def test_a_survey_gives_segments_of_adults_on_scale_means(user):
    answers, labels = survey(), {"gender": {1: "Male", 2: "Female"}}
    pyreadstat.write_sav(answers, path := user.folder / "survey.sav", variable_value_labels=labels)
    user.open(path)
    user.press("Ctrl+L")
    user.type(user.dialogs()[0].formula, "age >= 18")
    user.click(user.dialogs()[0].accept_button)
    user.press("Ctrl+N")
    [dialog] = user.dialogs()
    user.pick(dialog.form, "Mean of items")
    for scale in "ACENO":
        for item in (1, 2, 3):
            user.tick(dialog.columns, f"{scale}{item}", marked=item == 1)
        user.click(dialog.another if scale != "O" else dialog.accept_button)
    for name in ("age", "education", "gender"):
        if next(spec.role for spec in user.state.preparation.columns if spec.name == name) == "feature":
            user.tick_column(name)
    user.click(user.workspace.method.run_button)
    assert user.state.run.dataset.feature_names == tuple(f"{scale}_mean" for scale in "ACENO")
    user.go_to("Profiles")
    assert all(any(name in text for text in texts_in(user)) for name in ("gender", "education"))
    user.press("Ctrl+E", out := user.folder / "out.sav")
    written, about = pyreadstat.read_sav(out)
    assert about.variable_value_labels["gender"] == labels["gender"]
    assert written["cluster"].notna().tolist() == (answers["age"] >= 18).to_list()
    assert np.allclose(written["A_mean"], (7 - answers["A1"] + answers["A2"] + answers["A3"]) / 3)


def test_next_months_file_gets_the_same_filters_columns_segments_and_names(user):
    user.open_text(subscribers().write_csv())
    user.press("Ctrl+L")
    user.type(user.dialogs()[0].formula, "tenure >= 5")
    user.click(user.dialogs()[0].accept_button)
    user.press("Ctrl+N")
    user.type(user.dialogs()[0].formula, "monthly * 12")
    user.type(user.dialogs()[0].name, "yearly")
    user.click(user.dialogs()[0].accept_button)
    run = user.run("kmeans", k=3)
    name_the_clusters(user, "Alpha", "Beta", "Gamma")
    name_of_group = dict(
        zip(run.dataset.rows % 3, map(user.state.run.cluster_name, run.result.labels), strict=True)
    )
    user.press("Ctrl+S", project := user.folder / "work.cstudio")
    user.leave()
    user.launch()
    (later := subscribers(90, seed=1)).write_csv(source := user.folder / "june.csv")

    user.open(project)
    user.menu("assign", [source, out := user.folder / "june-clusters.csv"])
    written = pl.read_csv(out)
    expected = [name_of_group[at % 3] if months >= 5 else None for at, months in enumerate(later["tenure"])]
    assert expected in [column.to_list() for column in written]
    assert np.allclose(written["yearly"], later["monthly"] * 12)


def test_genes_go_from_open_to_a_heatmap_in_eight_steps(user):
    user.open_text(genes())
    offers = [each for line in user.workspace.pages["Columns"].checks.lines for each in line.buttons.items()]
    user.click(next(button for name, button in offers if name.startswith("Swap")))
    user.menu("keep_most_variable")
    user.type(user.dialogs()[0].count, 40)
    user.click(user.dialogs()[0].accept_button)
    user.click(user.workspace.method.run_button)
    user.go_to("Heatmap")
    assert adjusted_rand_score(user.state.run.result.labels, np.arange(24) % 2) == 1
    assert len(user.state.dataset.feature_names) == 40 and user.state.worked["heatmap"] and user.steps <= 8
    assert user.workspace.data.features.text().count("<b>40 features</b> of") == 1
    features = next(line[0] for line in role_grid(user.state.run).lines(range(3)) if line[2] == "Feature")
    assert features.count(",") == 38


def test_skewed_amounts_are_drawn_as_auto_saw_them(user):
    random = np.random.default_rng(0)
    logs = np.array([[0, 0, 0], [3, 0, 3], [3, 5, 0]])[np.arange(150) % 3] + random.normal(0, 0.5, (150, 3))
    user.open_text(pl.DataFrame(np.exp(logs).round(3), ["food", "drink", "fuel"]).write_csv())
    user.run("auto", k=3, view="long tails")
    own, (card,) = user.state.plane, user.visible(ScatterCard)
    user.pick(card.projection, "Axes: principal components")
    silhouettes = [silhouette_score(np.c_[p.x, p.y], np.arange(150) % 3) for p in (own, user.state.plane)]
    assert own.axes == "own" and silhouettes[0] > silhouettes[1]
    user.pick(card.projection, "Axes: as Auto saw it")
    assert (user.state.plane.x == own.x).all()
