"""How a view describes itself. The window, `--figure`, `--data` and the report derive from this."""

from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

import polars as pl

from engine.analysis.run import Run
from gui.scene.grid import Grid


@dataclass(frozen=True, eq=False)
class View:
    name: str
    """As `--figure` and `--data` take it."""
    title: str
    """Empty for a single figure that another view's card shows."""
    page: str = ""
    """A page that does not place the view itself shows it below the rest."""
    _: KW_ONLY
    plot: str = ""
    """A `Plot`, as "module:Class". It is named and not imported, so that `--data` loads no Qt."""
    table: Callable[[Any], Grid | None] | None = None
    """Given the run, or what `work` made of it. Here and below, None means that the view does not apply."""
    numbers: Callable[[Run], pl.DataFrame | None] | None = None
    """A table without this gives its cells."""
    texts: Mapping[str, Callable[[Run], str]] = field(default_factory=dict)
    """Other forms of the numbers, by the suffix of the file."""
    work: Callable[[Run, Any], object] | None = None
    """What is too slow for the window's thread. It is also given the user's choices for the view, or None."""
    lacking: str = "it needs a finished run"
    """Why it may not apply."""
    caption: str = ""
    """A view with a caption is in the report."""
    height_mm: float = 75

    @property
    def has_numbers(self) -> bool:
        return self.numbers is not None or self.table is not None

    def grid(self, run: Run) -> Grid | None:
        """Does the view's work too, so it is not for the window's thread."""
        subject = run if self.work is None else self.work(run, None)
        return None if self.table is None or subject is None else self.table(subject)


@dataclass(frozen=True, eq=False)
class Worked:
    """What a view's `work` gave, and from what."""

    run: Run
    options: object
    answer: Any

    def is_of(self, run: Run | None) -> bool:
        """A renamed run keeps its answer in sight while that is worked out again."""
        return run is not None and run.result is self.run.result
