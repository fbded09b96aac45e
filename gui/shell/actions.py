"""Every menu entry, in one table."""

from collections.abc import Callable
from dataclasses import dataclass

from gui.state import State


@dataclass(frozen=True)
class Entry:
    command: str
    """The method of `Commands` that it calls."""
    text: str
    shortcut: str = ""
    needs: Callable[[State], object] = lambda state: True
    icon: str = ""
    toolbar_text: str = ""


def _table(state: State) -> bool:
    return state.table is not None


def _points(state: State) -> bool:
    return state.picture is not None and state.plane is not None


def _run(state: State) -> bool:
    return state.run is not None and not state.running


def _selection(state: State) -> bool:
    return state.selection is not None


NEEDED_FIELDS = (
    "table",
    "picture",
    "plane",
    "run",
    "running",
    "selection",
    "activity",
    "recording",
    "to_undo",
    "to_redo",
)
RECENT, SAMPLES, THEMES, TABS, SEPARATOR = "Open &recent", "&Samples", "&Theme", "&Go to", "-"

MENUS: dict[str, tuple[Entry | str, ...]] = {
    "&File": (
        Entry("open", "&Open…", "Ctrl+O", icon="open", toolbar_text="Open"),
        RECENT,
        SAMPLES,
        Entry("change_import", "&Import settings…", "Ctrl+I", _table),
        SEPARATOR,
        Entry("save", "Save &project", "Ctrl+S", _table, "save", "Save project"),
        Entry("save_as", "Save project &as…", "Ctrl+Shift+S", _table),
        Entry("save_recipe", "Save re&cipe…", "", _table),
        Entry("apply_recipe", "App&ly recipe…", "", _table),
        SEPARATOR,
        Entry("export_table", "&Export table…", "Ctrl+E", _run, "table", "Export table"),
        Entry("export_selection", "Export selecte&d rows…", "", _selection),
        Entry("export_figure", "Export &figure…", "Ctrl+Shift+E", _points, "figure", "Export figure"),
        Entry("export_window", "Export &window as picture…"),
        Entry("export_report", "Repor&t…", "Ctrl+P", _run, "report", "Report"),
        Entry("report_sections", "Report sectio&ns…", "", _run),
        SEPARATOR,
        Entry("quit", "&Quit", "Ctrl+Q"),
    ),
    "&Edit": (
        Entry("undo", "&Undo", "Ctrl+Z", lambda state: state.to_undo and not state.running, "undo", "Undo"),
        Entry("redo", "&Redo", "Ctrl+Y", lambda state: state.to_redo and not state.running, "redo", "Redo"),
        SEPARATOR,
        Entry("paste", "&Paste cells as a table", "Ctrl+V"),
        Entry("copy_figure", "Copy &figure", "Ctrl+Shift+C", _points, "copy", "Copy figure"),
        Entry("copy_window", "Copy &window as picture"),
        SEPARATOR,
        Entry("leave_out_selection", "&Leave out the selected rows", "Ctrl+Del", _selection),
        Entry("keep_selection", "&Keep only the selected rows", "", _selection),
        Entry("clear_selection", "&Clear selection", "Ctrl+Shift+A", _selection),
    ),
    "&Data": (
        Entry("filter_rows", "&Filter rows…", "Ctrl+L", _table),
        Entry("new_column", "&New column…", "Ctrl+N", _table),
        Entry("group_rows", "&One row per…", "Ctrl+G", _table),
        Entry("keep_most_variable", "Keep the most &variable…", "", _table),
    ),
    "&Cluster": (
        Entry("run", "&Run", "Ctrl+R", _table),
        Entry("stop", "&Stop", "Esc", lambda state: state.activity),
        Entry("suggest", "Su&ggest k or Epsilon", "Ctrl+K", _table),
        Entry("consensus", "Choose k by co&nsensus", "", _run),
        Entry("replay", "Re&play or pause", "Ctrl+Shift+R", lambda state: state.recording),
        SEPARATOR,
        Entry("assign", "&Assign the rows of another file…", "", _run),
        Entry("experiment", "&Compare methods (experiment)…", "Ctrl+Shift+X"),
    ),
    "&View": (
        TABS,
        Entry("fit_plots", "&Fit plots", "Ctrl+0", _points),
        Entry("toggle_panels", "&Hide or show the side panels", "Ctrl+B", _table),
        THEMES,
    ),
    "&Help": (
        Entry("help", "About this &method", "F1"),
        Entry("copy_diagnostics", "Copy &diagnostics"),
        Entry("about", "&About Cluster Studio"),
    ),
}
TOOLBAR = (
    "open",
    SAMPLES,
    "save",
    SEPARATOR,
    "undo",
    "redo",
    SEPARATOR,
    "export_table",
    "export_figure",
    "copy_figure",
    "export_report",
)
USUAL_TABS = ("Columns", "Overview", "Profiles", "Heatmap", "Quality", "Compare", "Table")
"""They are always there, and have numbers. The others appear when they have something to show."""
TAB_NAMES = (
    "Columns",
    "Overview",
    "Choose",
    "Consensus",
    "Profiles",
    "Classes",
    "Heatmap",
    "Quality",
    "Ensemble",
    "Compare",
    "Table",
)
