import re
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication

from engine.analysis.palette import PALETTE
from gui.export.figures import Figure
from gui.plots.dendrogram import DendrogramPlot
from gui.plots.plot import kind_of, plots_of
from gui.plots.profiles import ProfilePlot
from gui.plots.scatter import ScatterPlot
from gui.scene.registry import VIEWS
from gui.shell import actions
from tests.gui.user import sample_path

SVG = "{http://www.w3.org/2000/svg}"


def texts_of(svg):
    return [element.text for element in ElementTree.fromstring(svg).iter(f"{SVG}text")]


def colour_count(image):
    return len(np.unique(np.frombuffer(image.constBits(), np.uint32)))


def numbers_table(values):
    names = ",".join(f"v{at}" for at in range(values.shape[1]))
    return names + "\n" + "\n".join(",".join(f"{value:.4f}" for value in row) for row in values)


def test_a_figure_is_white_and_300_dpi_whatever_the_theme(iris):
    iris.window.submenus[actions.THEMES].actions()[2].trigger()
    iris.run("kmeans", k=4)
    iris.press("Ctrl+Shift+E", path := iris.folder / "figure.png")
    [dialog] = iris.dialogs()
    iris.type(dialog.width_mm, 127)
    iris.click(dialog.accept_button)
    image = QImage(str(path))
    assert (image.width(), round(image.dotsPerMeterX() * 0.0254)) == (1500, 300)
    assert image.pixelColor(2, 2).name() == "#ffffff" and colour_count(image) > 50


def test_a_figure_and_the_window_are_copied_or_saved(iris):
    iris.press("Ctrl+Shift+C")
    assert QApplication.clipboard().image().width() == 1890
    iris.menu("copy_window")
    assert QApplication.clipboard().image().size() == iris.window.size()
    iris.menu("export_window", path := iris.folder / "window.png")
    assert QImage(str(path)).size() == iris.window.size()


def test_column_names_stay_text_in_figures_and_the_report(user):
    names = ["a <b & c", "درآمد سالانه"]
    user.open_text(",".join(names) + "\n" + "".join(f"{n}.5,{n * n}.5\n" for n in range(12)))
    user.run("kmeans", k=2)
    assert {*names, "Cluster 1"} <= set(texts_of(Figure(user.state, ScatterPlot).svg()))
    user.press("Ctrl+P", path := user.folder / "report.html")
    html = path.read_text(encoding="utf-8")
    assert "a &lt;b &amp; c" in html and "a <b" not in html and names[1] in html
    assert {source[:5] for source in re.findall(r'(?:src|href)="([^"]*)', html)} == {"data:"}
    assert "Random seed" in html and "Rousseeuw" in html


def test_markers_keep_their_places_far_from_zero(user):
    places = []
    for offset in (0, 10**9):
        user.open_text("x,y\n" + "".join(f"{offset + x}.0,{y}.0\n" for x, y in ((1, 3), (2, 1), (3, 2))))
        user.controls.data.set_columns(["x", "y"], role="feature", type="number")
        user.settle()
        drawing = ElementTree.fromstring(Figure(user.state, ScatterPlot).svg())
        dots = [dot for group in drawing.iter(f"{SVG}g") if group.get("fill") == "#9aa9bd" for dot in group]
        places.append([[float(dot.get("cx")), float(dot.get("cy"))] for dot in dots])
    assert len(places[0]) == 3 and len({x for x, _ in places[0]}) == 3
    assert np.allclose(places[0], places[1], atol=0.01)


def test_the_names_on_an_axis_stand_beside_what_they_name(iris):
    profiles = iris.run("kmeans", k=4).profiles
    drawing = ElementTree.fromstring(Figure(iris.state, ProfilePlot).svg())
    heights = {text.text: float(text.get("y")) for text in drawing.iter(f"{SVG}text")}
    ranked = [each.name for each in profiles.features]
    assert sorted(ranked, key=heights.get) == ranked


def test_a_chain_of_3000_rows_draws_and_exports(user):
    user.open_text("x\n" + "".join(f"{n * (n + 1) // 2}\n" for n in range(3000)))
    user.controls.data.set_columns(["x"], role="feature", type="number")
    user.pick(user.workspace.data.scale, "None")
    run = user.run("hierarchical", k=3, linkage="Single")
    assert run.profiles.sizes.tolist() == [2998, 1, 1] and run.result.linkage[-1, 2] == 2999
    assert "3 clusters" in texts_of(Figure(user.state, DendrogramPlot).svg())


def test_the_silhouette_has_one_value_everywhere(user):
    user.open_text("x\n0.0\n2.0\n10.0\n12.0\n")
    user.run("kmeans", k=2)
    mean = f"{(9 / 11 + 7 / 9) / 2:.3f}"
    silhouette_plot = kind_of(VIEWS["silhouette"])
    assert f"Mean {mean}" in texts_of(Figure(user.state, silhouette_plot).svg())
    assert user.workspace.runs.view.grid.cell(0, 2) == mean
    user.run("kmeans", k=1)
    assert user.workspace.runs.view.grid.cell(1, 2) == "not defined"


@pytest.mark.parametrize(
    ("shape", "method", "settings"),
    [
        ((260, 3), "dependability", {"k": 200, "size": 4}),
        ((50, 1), "stability", {"k": 3, "size": 4}),
        ((50, 3), "dbscan", {"epsilon": "1e-9"}),
        ((2600, 2), "fuzzy", {"k": 3}),
        ((2, 5), "hierarchical", {"k": 2}),
    ],
    ids=["200 clusters", "one feature", "all noise", "many rows", "two rows"],
)
def test_every_view_and_export_works_on_awkward_results(user, monkeypatch, shape, method, settings):
    monkeypatch.setattr("gui.plots.cloud._SHAPES_IN_FILES", 2500)
    user.open_text(numbers_table(np.random.default_rng(0).normal(size=shape)))
    user.run("kmeans", k=1)
    user.run(method, **settings)
    assert len(user.state.runs) == 2
    for tab in ("Profiles", "Quality", "Table", "Compare"):
        user.go_to(tab).grab()
    for kind in map(kind_of, plots_of(user.state)):
        drawing = Figure(user.state, kind, dpi=96).laid_out()
        assert colour_count(drawing.image()) > 5 and texts_of(drawing.svg()) and drawing.pdf()[:4] == b"%PDF"
    user.press("Ctrl+P", path := user.folder / "report.pdf")
    assert len(re.findall(rb"/Type /Page\b", path.read_bytes())) >= 2


def test_the_command_line_draws_figures_and_a_report_without_a_display(tmp_path, monkeypatch):
    for name in ("QT_QPA_PLATFORM", "DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    command = [sys.executable, Path(__file__).parents[3] / "main.py", "run", sample_path("iris")]
    command += ["--method", "hierarchical", "--figure", "dendrogram=tree.svg", "--report", "report.pdf"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert "Merge height" in texts_of((tmp_path / "tree.svg").read_bytes())
    assert (tmp_path / "report.pdf").stat().st_size > 50_000


def test_the_dialog_dresses_a_figure_and_remembers_it(iris):
    iris.run("kmeans", k=4)
    iris.controls.runs.rename(1, name := "خوشهٔ ۲: مرکز")
    iris.press("Ctrl+Shift+E", path := iris.folder / "figure.svg")
    [dialog] = iris.dialogs()
    for editor, text in ((dialog.title, "Four <segments>"), (dialog.y_name, "Up"), (dialog.font_size, 12)):
        iris.type(editor, text)
    iris.pick(dialog.key_place, "Below")
    assert not dialog.preview.pixmap().isNull() and "component 1" in dialog.x_name.placeholderText()
    iris.click(dialog.accept_button)
    texts = {text.text: text for text in ElementTree.parse(path).iter(f"{SVG}text")}
    assert {"Four <segments>", "Up"} <= set(texts) and texts["Up"].get("font-size") == "16"
    assert any(name in text for text in texts)
    assert texts["1"].get("y") == texts["3"].get("y")  # the legend is written last, in one line
    iris.press("Ctrl+Shift+C")
    copied = QApplication.clipboard().mimeData()
    assert "Four <segments>" in texts_of(copied.data("image/svg+xml").data()) and copied.hasImage()


def test_a_closed_dialog_draws_no_more_previews(iris):
    iris.press("Ctrl+Shift+E")
    [dialog] = iris.dialogs()
    dialog.reject()
    dialog.title.textEdited.emit("Late")
    assert not iris.window.worker.is_busy("preview")


def test_a_run_has_the_same_colours_whatever_came_before(iris):
    for k in (6, 2, 4):
        iris.run("kmeans", k=k)
        assert iris.state.picture.colours[0] == PALETTE[0]


def test_an_axis_title_that_is_too_long_loses_its_remark_whole(iris):
    texts = texts_of(Figure(iris.state, ScatterPlot, (160, 46)).svg())
    assert "Principal component 2" in texts
