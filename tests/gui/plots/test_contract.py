"""What every view in the registry owes."""

import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest

from engine.errors import InputError
from gui.export.data import check_data, numbers_of, write_data
from gui.export.figures import Figure
from gui.plots.plot import Plot, kind_of, plots_of
from gui.scene.look import KEY_PLACES, Look
from gui.scene.registry import VIEWS, run_views
from gui.scene.view import Worked
from gui.tabs import cards
from gui.widgets.basic import Card
from tests.gui.export.test_figures import colour_count, texts_of
from tests.gui.user import sample_path


def is_grey(image):
    pixels = bytes(image.constBits())
    return max(abs(blue - red) for blue, red in zip(pixels[::28], pixels[2::28], strict=True)) <= 40


def test_every_view_of_a_run_is_drawn_and_written(user):
    user.open_sample("iris")
    wanted, met = run_views(), set()
    for method in ("dependability", "evidence", "medoids", "latent"):
        run = user.run(method, k=3)
        new = [view for name, view in wanted.items() if name not in met]
        user.state.update(worked={v.name: Worked(run, None, v.work(run, None)) for v in new if v.work})
        for view in new:
            if view.plot and view in plots_of(user.state):
                look = Look(
                    "<T> & t",
                    "Across",
                    "Up",
                    11,
                    list(KEY_PLACES)[len(met) % len(KEY_PLACES)],
                    True,
                    grey=True,
                )
                grey = Figure(user.state, kind_of(view), dpi=72, look=look).laid_out()
                assert {"<T> & t", "Across", "Up"} <= set(texts_of(grey.svg())), view.name
                assert is_grey(grey.image()), view.name
                plain = Figure(user.state, kind_of(view), dpi=72).laid_out()
                assert colour_count(plain.image()) > 5 and b"/Font" in plain.pdf(), view.name
                met.add(view.name)
            if view.has_numbers and (frame := numbers_of(run, view)) is not None:
                write_data(run, [(view.name, path := user.folder / "numbers.csv")])
                assert pl.read_csv(path, infer_schema=False).shape == frame.shape and len(frame), view.name
                met |= set() if view.plot else {view.name}
    assert set(wanted) - met <= {"markers"}  # it needs a wide table


def test_a_new_line_in_the_registry_is_a_card_on_its_page(user, monkeypatch):
    view = VIEWS["clusters"]
    monkeypatch.setitem(cards.VIEWS, "new", type(view)("new", "A new table", "Quality", table=view.table))
    user.open_sample("iris")
    user.run("kmeans", k=3)
    user.go_to("Quality")
    [card] = [card for card in user.visible(Card) if card.title.text() == "A new table"]
    assert card.view.grid.line_count == 3


def test_each_view_is_a_plot_a_table_or_numbers():
    for view in VIEWS.values():
        assert view.has_numbers or issubclass(kind_of(view), Plot)
        assert not view.plot or kind_of(view).title == view.title


def test_numbers_that_do_not_apply_or_do_not_exist_are_refused(user):
    user.open_sample("iris")
    run, first = user.run("kmeans", k=3), user.folder / "first.csv"
    with pytest.raises(InputError, match="gives no memberships"):
        write_data(run, [("scatter", first), ("membership", user.folder / "second.csv")])
    assert not first.exists()
    with pytest.raises(InputError, match="Choose one of: scatter"):
        check_data([("nothing", first)])
    with pytest.raises(InputError, match=r"unlike a\.nwk"):
        check_data([("scatter", Path("a.nwk"))])


def test_numbers_are_written_without_qt(tmp_path):
    program = (
        "import sys, main; main.main(sys.argv[1:]);"
        "assert not any(name.startswith('PySide6') for name in sys.modules)"
    )
    words = ["run", sample_path("iris"), "--method", "kmeans", "--data", f"silhouette={tmp_path / 's.csv'}"]
    subprocess.run(
        [sys.executable, "-c", program, *words],
        cwd=Path(__file__).parents[3],
        check=True,
        capture_output=True,
    )
    assert pl.read_csv(tmp_path / "s.csv")["Silhouette"].is_between(-1, 1).sum() == 150
