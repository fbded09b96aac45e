"""The Method card: the choice of method, its settings, and Run."""

from engine.methods import METHOD_GROUPS, get_method
from gui.control import Controls
from gui.panels.settings_form import SettingsForm
from gui.widgets.basic import Card, Paragraph, button
from gui.widgets.choice import Choice


class MethodPanel(Card):
    def __init__(self, controls: Controls) -> None:
        super().__init__("2  Method")
        self._controls, self._state = controls, controls.state
        names = {name: get_method(name).label for group in METHOD_GROUPS.values() for name in group}
        self.method = Choice("Method", names, controls.choice.choose_method)
        self.summary = Paragraph()
        self.form = SettingsForm(
            controls.choice.set,
            controls.choice.suggest,
            lambda: self._state.working.table if self._state.working else None,
        )
        self.run_button = button("Run", self._run_or_stop, "primary")
        """Placed by the workspace, where it never scrolls out of sight."""
        for widget in (self.method, self.summary, self.form):
            self.body.addWidget(widget)
        self._state.watch(self, self._show_settings, "method", "settings", "dataset")
        self._state.watch(self, self._show_used, "method", "settings", "preparation", "run")
        self.body.addStretch(1)
        self._state.watch(self, self._show_running, "running")

    def _show_settings(self) -> None:
        method = self._controls.choice.method
        self.method.show_value(method.name)
        self.summary.say(method.summary)
        self.form.show_settings(method, self._state.settings, after=self.method)
        if (dataset := self._state.dataset) is not None:
            self.form.offer_distances(dataset.space.metrics)

    def _show_used(self) -> None:
        run = self._state.run
        self.form.show_used({} if run is None or self._state.mismatch(run) else run.result.settings)

    def _show_running(self) -> None:
        self.run_button.setText("Stop" if self._state.running else "Run")
        self.run_button.setToolTip("Esc" if self._state.running else "Ctrl+R")

    def _run_or_stop(self) -> None:
        if self._state.running:
            self._controls.worker.stop()
        else:
            self._controls.runs.run()
