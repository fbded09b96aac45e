"""How the window feels: `python -m tests.benchmarks.window [PART]...`.

The parts are live, live_others, stopping, drawing, heatmap, stalls, launch, features and memory.
It needs a display.
"""

import gc
import os
import statistics
import subprocess
import sys
import tempfile
import threading
import timeit
from functools import partial
from pathlib import Path
from time import perf_counter, time

import numpy as np
import polars as pl
import psutil
import pyqtgraph as pg
import pytest
from PySide6.QtCore import QEventLoop, Qt, QTimer

from engine.analysis.run import make_run
from engine.methods import METHOD_NAMES
from engine.running import run_method
from gui.export.figures import Figure
from gui.plots.heatmap import HeatmapPlot
from gui.plots.scatter import ScatterPlot
from gui.scene.picture import Picture
from tests.benchmarks.harness import blobs
from tests.gui.user import User, pause, sample_path

MILLION = 1_000_000


class Stopwatch:
    """Times what it encloses, and the longest that the event loop had to wait meanwhile."""

    def __enter__(self):
        self._ticks = [perf_counter()]
        self._timer = QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(lambda: self._ticks.append(perf_counter()))
        self._timer.start()
        return self

    def __exit__(self, *_):
        self._timer.stop()
        self._ticks.append(perf_counter())
        self.seconds, self.stall = self._ticks[-1] - self._ticks[0], np.diff(self._ticks).max()


def table_file(user, rows, columns, clusters):
    path = user.folder / f"blobs-{rows}.csv"
    pl.DataFrame(blobs(rows, columns, clusters)).write_csv(path, float_precision=5)
    return path


def live(user, methods=("kmeans",)):
    user.open(table_file(user, MILLION, 2, 10))
    user.run("kmeans", k=10)
    user.go_to("Overview")
    [plot], painted = user.visible(ScatterPlot), {}
    paint = plot.paint_data

    def counting_paint(*arguments):
        paint(*arguments)
        if plot.picture.caption:
            painted.setdefault(
                plot.picture.labels[::5000].tobytes() + plot.picture.centers.tobytes(), perf_counter()
            )

    plot.paint_data = counting_paint
    rates, stalls = [], []
    for _ in range(5):
        painted.clear()
        with Stopwatch() as watch:
            run_to_the_end(user)
        times = list(painted.values())
        rates.append((len(times) - 1) / (times[-1] - times[0]))
        stalls.append(watch.stall)
    plot.paint_data = paint
    print(f"K-means live on 1,000,000 x 2: {statistics.median(rates):.0f} frames a second")
    print(f"Longest stall of the event loop: {max(stalls):.3f} s")

    def unwatched(method):
        dataset = user.state.dataset
        make_run(dataset, run_method(dataset.space, method, user.state.settings), {}).worked_out()

    for method in methods:
        user.choose(method)
        works = (partial(run_to_the_end, user), partial(unwatched, method))
        seen, unseen = np.min([[timeit.timeit(work, number=1) for work in works] for _ in range(7)], axis=0)
        print(f"{method}: watched {seen:.2f} s, unwatched {unseen:.2f} s: {seen / unseen - 1:+.0%}")


def live_others(user):
    live(user, ("fuzzy", "hierarchical", "dbscan", "mixture", "auto"))


def run_to_the_end(user):
    """Without polling, which would itself slow the run."""
    loop = QEventLoop()
    user.controls.runs.run()
    user.state.watch(loop, lambda: user.state.running or loop.quit(), "running")
    loop.exec()
    user.state.update(runs=(user.state.run,), unsaved=False)


def stopping(user):
    user.open(table_file(user, MILLION, 4, 10))
    for method in METHOD_NAMES:
        user.choose(method)
        delays = []
        for wait in (1500, 100, 350, 800):
            user.controls.runs.run()
            pause(wait)
            start = perf_counter()
            user.window.worker.stop()
            user.wait_until(lambda: not any(each.name == "job run" for each in threading.enumerate()))
            delays.append(perf_counter() - start)
        print(f"Stop, {method}: the work ends within {max(delays[1:]):.2f} s")


def drawing(user):
    user.open(table_file(user, MILLION, 2, 10))
    run = user.run("kmeans", k=10)
    [plot], colours = user.visible(ScatterPlot), user.state.picture.colours
    labellings = [(run.result.labels + step) % 10 for step in range(20)]
    start = perf_counter()
    for labels in labellings:
        user.state.update(picture=Picture(run.dataset, labels, colours, caption="Recoloured"))
        plot.viewport().repaint()
    ours = (perf_counter() - start) / len(labellings)
    start = perf_counter()
    for step in range(100):
        plot.box.translateBy(x=0.02 * (-1) ** (step // 25))
        plot.viewport().repaint()
    print(f"Panning 1,000,000 points: {100 / (perf_counter() - start):.0f} frames a second")

    peer = pg.PlotWidget()
    peer.resize(plot.size())
    brushes = np.array([pg.mkBrush(colour) for colour in colours])
    peer.addItem(item := pg.ScatterPlotItem(plot.plane.x, plot.plane.y, pen=None, size=2))
    peer.show()
    pause(100)
    start = perf_counter()
    item.setBrush(brushes[labellings[1]])
    peer.viewport().repaint()
    theirs = perf_counter() - start
    peer.close()
    print(f"Recolour and paint: {ours * 1000:.1f} ms, ScatterPlotItem {theirs:.2f} s: {theirs / ours:.0f}x")


def heatmap(user):
    path = user.folder / "genes.parquet"
    pl.DataFrame(blobs(20_000, 500, 6)).write_parquet(path)
    user.open(path)
    user.run("kmeans", k=6, restarts=1)
    with Stopwatch() as watch:
        user.go_to("Heatmap")
    print(f"Heatmap of 20,000 x 500: ready in {watch.seconds:.1f} s, longest stall {watch.stall:.2f} s")
    [plot] = user.visible(HeatmapPlot)
    moves = {
        "Zooming": lambda step: plot.box.scaleBy([0.92 if step < 70 else 1.08] * 2),
        "Panning": lambda step: plot.box.translateBy(x=3 * (-1) ** (step // 25), y=20 * (-1) ** (step // 25)),
    }
    for name, move in moves.items():
        seconds = []
        for step in range(120):
            start = perf_counter()
            move(step)
            plot.viewport().repaint()
            seconds.append(perf_counter() - start)
        print(
            f"{name} it: {1 / np.mean(seconds):.0f} frames a second, the slowest {max(seconds) * 1000:.0f} ms"
        )
    for name in ("heatmap.png", "heatmap.svg", "heatmap.pdf"):
        _time_figure(user, HeatmapPlot, name)


def stalls(user):
    user.open(table_file(user, MILLION, 8, 5))
    for k in (5, 7):
        user.run("kmeans", k=k, restarts=1)
    for tab in ("Compare", "Overview", "Compare"):
        with Stopwatch() as watch:
            user.go_to(tab)
        print(f"Show {tab}, 1,000,000 rows: longest stall {watch.stall:.3f} s")
    for name in ("figure.png", "figure.svg", "figure.pdf"):
        _time_figure(user, ScatterPlot, name)


def _time_figure(user, kind, name):
    with Stopwatch() as watch:
        user.controls.storage.write(path := user.folder / name, Figure(user.state, kind).writer(path))
        user.settle()
    print(f"Export {name}: {watch.seconds:.2f} s, longest stall {watch.stall:.3f} s")


BARE = """
from PySide6.QtWidgets import QApplication, QMainWindow
import pyqtgraph, os, time
app = QApplication([])
window = QMainWindow()
window.setCentralWidget(pyqtgraph.PlotWidget())
window.show()
app.processEvents()
print(time.time(), flush=True)
os._exit(0)
"""
OURS = """
import os, sys, time, main, gui.shell.window
def when(window, condition, then):
    window.state.watch(window, lambda: condition(window.state) and then(), "dataset", "run")
def report(window):
    print(time.time(), flush=True)
    if "commands" in vars(window):
        window.commands.end()
    os._exit(0)
load = gui.shell.window.Window.load_the_rest
def load_and_watch(window, path):
    if path is None:
        report(window)
    load(window, path)
    when(window, lambda state: state.run, lambda: report(window))
    when(window, lambda state: state.dataset and not state.run, lambda: window.command("run"))
gui.shell.window.Window.load_the_rest = load_and_watch
main.main(sys.argv[1:])
"""


def launch(user):
    def seconds(program, *arguments, **variables):
        private = dict.fromkeys(("XDG_CONFIG_HOME", "XDG_STATE_HOME"), str(user.folder))
        command, start = [sys.executable, "-c", program, *arguments], time()
        return float(subprocess.check_output(command, env=os.environ | private | variables)) - start

    bare, ours = np.median([(seconds(BARE), seconds(OURS)) for _ in range(7)], axis=0)
    print(f"Launch to a usable window: {ours:.2f} s, a bare window {bare:.2f} s: {ours / bare:.2f}x")
    cache, iris = str(user.folder / "kernels"), sample_path("iris")
    print(f"Cold launch to Auto's result on iris: {seconds(OURS, iris, NUMBA_CACHE_DIR=cache):.1f} s")
    start = perf_counter()
    subprocess.run(
        [sys.executable, "-m", "gui.control.precompile"],
        env=os.environ | {"NUMBA_CACHE_DIR": cache},
        capture_output=True,
        check=True,
    )
    print(f"Compiling the rest, in the background: {perf_counter() - start:.0f} s")
    print(f"Warm launch to Auto's result on iris: {seconds(OURS, iris, NUMBA_CACHE_DIR=cache):.1f} s")


def features(user):
    def steps(rows):
        def run(method):
            user.controls.choice.choose_method(method)
            user.controls.choice.set("k", 5)
            user.controls.runs.run()

        def write(command, name):
            user.file_to_pick = user.folder / name
            user.window.command(command)

        def figure(name):
            user.controls.storage.write(
                path := user.folder / name, Figure(user.state, ScatterPlot).writer(path)
            )

        yield "Open and show the points", partial(user.window.open_path, table_file(user, rows, 8, 5))
        for method in (*METHOD_NAMES[1:], METHOD_NAMES[0], "hierarchical"):
            yield f"Run {method}", partial(run, method)
        yield "Cut the tree anew", partial(user.controls.runs.cut, 7)
        yield "Merge two clusters", partial(user.controls.runs.merge, (0, 1))
        yield "Undo", user.controls.history.undo
        yield "Suggest k", user.controls.choice.suggest
        for tab in ("Columns", "Profiles", "Heatmap", "Quality", "Compare", "Table", "Overview"):
            yield f"Show {tab}", partial(user.state.update, tab=tab)
        for name in ("figure.png", "figure.svg", "figure.pdf"):
            yield f"Export {name}", partial(figure, name)
        for name in ("report.docx", "report.pdf", "report.html"):
            yield f"Export {name}", partial(write, "export_report", name)
        for name in ("table.csv", "table.parquet", "table.sav", "table.xlsx"):
            yield f"Export {name}", partial(write, "export_table", name)
        yield "Lay out UMAP", partial(user.state.update, axes="umap")
        yield "Save the project, with all these runs", partial(write, "save_as", "work.cstudio")
        yield "Open the project", partial(user.window.open_path, user.folder / "work.cstudio")

    sizes, cells = (150, 10_000, 100_000), {}
    for rows in (3000, *sizes):  # the first round loads everything
        for name, action in steps(rows):
            with Stopwatch() as watch:
                action()
                user.settle()
            cells.setdefault(name, {})[rows] = watch
            print(
                rows, name, f"{watch.seconds:.2f} {watch.stall:.2f}", user.state.notice or "", file=sys.stderr
            )
    print(
        "| Step | "
        + " | ".join(f"{rows:,} rows" for rows in sizes)
        + " | Longest stall |\n"
        + "|---" * 5
        + "|"
    )
    for name, watches in cells.items():
        times = " | ".join(f"{watches[rows].seconds:.2f}" for rows in sizes)
        print(f"| {name} | {times} | {max(watches[rows].stall for rows in sizes):.2f} |")


def memory(user):
    user.open_sample("customers")
    for count in range(1, 231):
        user.controls.choice.choose_method(METHOD_NAMES[count % len(METHOD_NAMES)])
        user.controls.choice.set("seed", count)
        user.controls.runs.run()
        user.settle()
        user.controls.runs.remove(user.state.run)
        if count % 100 == 30:
            gc.collect()
            print(f"Memory after {count} runs: {psutil.Process().memory_info().rss / 1e6:.0f} MB")


PARTS = {
    part.__name__: part
    for part in (live, live_others, stopping, drawing, heatmap, stalls, launch, features, memory)
}

if __name__ == "__main__":
    for name in sys.argv[1:] or PARTS:
        with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
            user = User(Path(folder), patch)
            user.window.commands.begin(None)
            user.wait_until(lambda state=user.state: not state.compiling)
            user.settle()
            PARTS[name](user)
            user.leave()
