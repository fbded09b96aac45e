"""Choosing the method and its settings, with help from Suggest."""

from collections.abc import Collection
from typing import Any

from engine.analysis.sweep import Sweep, sweep_k
from engine.declaration import Method, Settings
from engine.errors import InputError
from engine.methods import DEFAULT_METHOD, get_method
from engine.methods.switching import switched
from engine.prepare.dataset import Dataset
from engine.prepare.partitions import with_partitions
from engine.results import NOISE
from engine.running import measured_for, run_method
from engine.support.arrays import Floats
from engine.support.wording import counted
from gui.control.history import Document, Editing, History
from gui.state import Notice
from gui.worker import Job


class ChoiceControl(Editing):
    def __init__(self, history: History) -> None:
        super().__init__(history)
        history.start(Document(method=DEFAULT_METHOD))
        self._settings: Settings = {}
        self.state.watch(self, self._forget_suggestions, "dataset", "method")
        self.state.watch(self, self._follow_settings, "settings")

    @property
    def method(self) -> Method:
        return get_method(self.state.method)

    def choose_method(self, name: str) -> None:
        state = self.state
        if name != state.method:
            lasting = state.lasting_settings()["settings"]
            settings, aside = switched(self.method, lasting, get_method(name), state.set_aside)
            self.history.change(
                "change of method", method=name, settings=settings, set_aside=aside, passing=frozenset()
            )

    def set(self, name: str, value: object) -> None:
        """Only what differs from the default is kept. It may be invalid; the form and Run say so."""
        if (parameter := self.method.parameter(name)) is None:
            return
        settings = with_setting(self.method, self.state.lasting_settings()["settings"], name, value)
        if settings != self.state.settings:
            text, series = f"change of “{parameter.label}”", (self.state.method, name)
            self.history.change(text, series, settings=settings, passing=frozenset())

    def suggest(self) -> None:
        dataset = self.state.dataset
        if dataset is None:
            problem = self.state.data_problem or "The data is still being prepared. Try again in a moment."
            self.state.update(notice=Notice(problem, "note"))
        elif self.method.neighbour_distances is not None:
            self._count_at_epsilon(new_curve=True)
        elif self.method.parameter("k") is not None:
            self._sweep(dataset)
        else:
            self.state.update(
                notice=Notice(f"{self.method.label} finds the number of clusters itself.", "info")
            )

    def _sweep(self, dataset: Dataset) -> None:
        method, settings, (low, high) = self.state.method, self.state.settings, self.k_range
        runs = self.state.runs

        def finish(sweep: Sweep) -> None:
            self.state.update(sweep=sweep)
            if self.state.runs is runs and not self.state.running:  # else the user has moved on
                self.set("k", sweep.recommended)
                self.state.update(tab="Choose", notice=None, status=f"k is set to {sweep.recommended}")

        def work(job: Job) -> Sweep:
            return sweep_k(dataset.space, method, with_partitions(dataset, settings), low, high)

        self.worker.start("sweep", work, finish, title="Trying each k")

    def _count_at_epsilon(self, new_curve: bool) -> None:
        state, method, dataset, given = self.state, self.method, self.state.dataset, self.state.settings
        distances, curve = method.neighbour_distances, None if new_curve else state.distance_curve
        if dataset is None or distances is None or valid_settings(method, given) != given:
            return
        state.update(epsilon=given.get("epsilon", state.epsilon), epsilon_counts="Counting…")

        def work(job: Job) -> tuple[Floats, float, str]:
            result = run_method(dataset.space, method.name, given)
            noise, epsilon = int((result.labels == NOISE).sum()), result.settings["epsilon"]
            counts = f"{counted(result.cluster_count, 'cluster')} and {counted(noise, 'row')} of noise"
            shown = (
                distances(measured_for(dataset.space, result), method.checked(given))
                if curve is None
                else curve
            )
            return shown, epsilon, f"Epsilon {epsilon:.3g} gives {counts}."

        def finish(answer: tuple[Floats, float, str]) -> None:
            is_first = state.distance_curve is None
            state.update(distance_curve=answer[0], epsilon=answer[1], epsilon_counts=answer[2])
            if is_first or new_curve:
                state.update(tab="Choose")

        self.worker.start(
            "counts",
            work,
            finish,
            title="Measuring distances",
            stopped=lambda: state.update(epsilon_counts=""),
        )

    def _forget_suggestions(self) -> None:
        self.worker.cancel("sweep", "counts")
        self.k_range = (2, 10)
        self.state.update(sweep=None, distance_curve=None, epsilon=None, epsilon_counts="")

    def _follow_settings(self) -> None:
        before, now = self._settings, self.state.settings
        changed = {name for name in {*before, *now} if before.get(name) is not now.get(name)}
        self._settings = now
        self.worker.cancel("sweep")
        if changed - {"k"}:
            self.state.update(sweep=None)
        if changed and self.state.distance_curve is not None:
            self._count_at_epsilon(new_curve=changed != {"epsilon"} or "epsilon" not in now)


def passing_among(method: Method, names: Collection[str]) -> frozenset[str]:
    """Of the settings that pick a candidate, the advanced ones are passing."""
    return frozenset(p.name for p in method.parameters if p.advanced and p.name in names)


def with_setting(method: Method, settings: Settings, name: str, value: object) -> dict[str, Any]:
    others, parameter = without(method, settings, name, rivals_too=value is not None), method.parameter(name)
    return others if parameter is None or value == parameter.default else others | {name: value}


def without(method: Method, settings: Settings, name: str, rivals_too: bool = True) -> dict[str, Any]:
    """The settings without `name`, and without those that cannot be set together with it."""
    pairs = [(p.name, p.instead_of) for p in method.parameters if rivals_too]
    dropped = {name, *(each for pair in pairs if name in pair for each in pair)}
    return {key: value for key, value in settings.items() if key not in dropped}


def valid_settings(method: Method, settings: Settings) -> dict[str, Any]:
    valid = {}
    for name, value in settings.items():
        if (parameter := method.parameter(name)) is not None:
            try:
                parameter.checked(value)
            except InputError:
                continue
            valid[name] = value
    return valid
