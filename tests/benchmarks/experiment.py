"""Four samples, ten methods and ten repeats, by clicks: `python -m tests.benchmarks.experiment`.

It needs a display. A path after the command gets a picture of the window.
"""

import sys
import tempfile
from pathlib import Path

import pytest

from tests.benchmarks.window import Stopwatch
from tests.gui.experiment.test_window import Researcher
from tests.gui.user import User

SAMPLES = ["iris", "wine", "penguins", "breast_cancer"]
ENSEMBLES = ["dependability", "evidence", "stability", "selective", "validated", "crowd", "graph"]
METHODS = ["kmeans", "fuzzy", "hierarchical", *ENSEMBLES]

with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
    user = User(Path(folder), patch)
    user.window.commands.begin(None)
    user.wait_until(lambda: not user.state.compiling)
    researcher = Researcher(user)
    researcher.plan(SAMPLES, METHODS, 10)
    with Stopwatch() as watch:
        researcher.click(researcher.panel.run_button)
    print(f"{researcher.state.status} in {watch.seconds:.1f} s; the longest stall was {watch.stall:.2f} s")
    for picture in sys.argv[1:]:
        researcher.window.grab().save(picture)
    user.leave()
