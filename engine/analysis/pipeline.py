"""From a table and the user's choices to a Run: the one path that every interface takes."""

from collections.abc import Callable

from engine.analysis.run import Run, make_run
from engine.declaration import Settings
from engine.prepare.dataset import Dataset, prepare
from engine.prepare.partitions import with_partitions
from engine.prepare.settings import Preparation
from engine.prepare.working import Working
from engine.results import Frame
from engine.running import run_method
from engine.tables.table import Table

Watcher = Callable[[Frame], None]


def analyse_table(
    table: Table | Working,
    preparation: Preparation,
    method: str,
    settings: Settings,
    *,
    prepared: Dataset | None = None,
    watcher_for: Callable[[Dataset], Watcher | None] | None = None,
) -> Run:
    """`prepared` saves preparing again. `watcher_for` sees the dataset first, and may watch the frames."""
    dataset = prepared or prepare(table, preparation)
    watcher = watcher_for(dataset) if watcher_for else None
    result = run_method(dataset.space, method, with_partitions(dataset, settings), watcher, reporting=True)
    return make_run(dataset, result, settings)
