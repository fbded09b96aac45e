"""The plots of one run, by name."""

from gui.plots.plot import kind_of
from gui.scene.registry import run_views

RUN_PLOTS = {name: kind_of(view) for name, view in run_views().items() if view.plot}
