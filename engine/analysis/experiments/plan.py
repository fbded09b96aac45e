"""What an experiment is to run, and the trials that this comes to."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product
from math import prod
from typing import Any

from engine.analysis.experiments.damage import DAMAGES
from engine.declaration import Parameter, Settings
from engine.errors import InputError
from engine.methods import get_method
from engine.methods.ensemble_parameters import MEMBER_SETTINGS
from engine.prepare.settings import Preparation
from engine.tables.table import Table

MOST_TRIALS = 200_000


@dataclass(frozen=True, eq=False)
class Source:
    name: str
    """Unique in its plan."""
    table: Table
    preparation: Preparation
    groups: int | None
    """How many known groups it has."""
    description: str
    """Of its rows, features and preparation."""


@dataclass(frozen=True)
class Entrant:
    method: str
    settings: Settings = field(default_factory=dict)
    """Only those that the user set."""

    @property
    def label(self) -> str:
        given = ", ".join(f"{key}={value_text(value)}" for key, value in self.settings.items())
        return get_method(self.method).label.removesuffix(" ensemble") + (f" ({given})" if given else "")


@dataclass(frozen=True)
class Trial:
    """All that decides one run's result. Cells of the plan that agree in it share the run."""

    data: str
    method: str
    settings_json: str
    seed: int
    damage: tuple[str, float] | None = None

    @property
    def settings(self) -> dict[str, Any]:
        return dict(json.loads(self.settings_json))


@dataclass(frozen=True)
class Cell:
    """A trial's place in the plan."""

    source: int
    entrant: int
    value: int
    trial: Trial


@dataclass(frozen=True, eq=False)
class Plan:
    sources: tuple[Source, ...] = ()
    entrants: tuple[Entrant, ...] = ()
    repeats: int = 10
    varied: str = ""
    """A method's setting, or one of DAMAGES."""
    values: tuple[Any, ...] = ()
    known_k: bool = True
    """k is the number of known groups unless it is set. Otherwise each method chooses."""
    same_members: bool = False
    """Every ensemble makes its members as the first does, and so combines the very same ones."""

    @property
    def ensembles(self) -> list[Entrant]:
        return [entrant for entrant in self.entrants if get_method(entrant.method).parameter("members")]

    @property
    def variable(self) -> dict[str, Parameter]:
        """All that could be varied."""
        declared = (p for entrant in self.entrants for p in get_method(entrant.method).parameters)
        usable = [p for p in declared if p.kind in ("int", "float", "choice", "flag") and p.name != "seed"]
        return {p.name: next(q for q in usable if q.name == p.name) for p in usable} | DAMAGES

    @property
    def steps(self) -> tuple[Any, ...]:
        """The varied values; a lone None if nothing is varied."""
        return self.values if self.varied and self.values else (None,)

    def checked_values(self, varied: str, typed: Iterable[object]) -> tuple[Any, ...]:
        if varied not in self.variable:
            raise InputError(
                f"None of these methods has a setting {varied!r}. Vary one of: {', '.join(self.variable)}."
            )
        values = tuple(dict.fromkeys(map(self.variable[varied].checked, typed)))
        if not values:
            raise InputError(f"Give the values of {varied} to try, with commas between.")
        return values

    def check(self) -> None:
        if not (self.sources and self.entrants):
            raise InputError("An experiment needs at least one data set and one method.")
        if repeated := [
            label for label, count in Counter(e.label for e in self.entrants).items() if count > 1
        ]:
            raise InputError(f"{repeated[0]} is listed twice. Remove one, or change its settings.")
        if self.varied:
            self.checked_values(self.varied, self.values)
        if self.size > MOST_TRIALS:
            raise InputError(f"That makes {self.size:,} runs, and an experiment may have {MOST_TRIALS:,}.")

    @property
    def size(self) -> int:
        return prod((len(self.sources), len(self.entrants), len(self.steps), self.repeats))

    @cached_property
    def cells(self) -> tuple[Cell, ...]:
        """Repeat by repeat, so that the whole table fills in early. None if there would be too many."""
        return tuple(self._cells()) if self.size <= MOST_TRIALS else ()

    def _cells(self) -> Iterator[Cell]:
        places = list(product(*(range(len(each)) for each in (self.sources, self.steps, self.entrants))))
        settings = [self._settings(self.sources[s], self.entrants[e], self.steps[v]) for s, v, e in places]
        seeded = [get_method(entrant.method).parameter("seed") is not None for entrant in self.entrants]
        for seed in range(self.repeats):
            for (source, value, entrant), given in zip(places, settings, strict=True):
                damage = (
                    (self.varied, self.steps[value]) if self.varied in DAMAGES and self.steps[value] else None
                )
                text = json.dumps(given | {"seed": seed} if seeded[entrant] else given, sort_keys=True)
                trial = Trial(self.sources[source].name, self.entrants[entrant].method, text, seed, damage)
                yield Cell(source, entrant, value, trial)

    def _settings(self, source: Source, entrant: Entrant, value: object) -> dict[str, Any]:
        method, given = get_method(entrant.method), dict(entrant.settings)
        if self.same_members and entrant in (ensembles := self.ensembles):
            first = get_method(ensembles[0].method).checked(ensembles[0].settings)
            first["algorithms"] = first["algorithms"] or "mixed"  # left automatic, each would choose its own
            given |= {key: first[key] for key in MEMBER_SETTINGS if key in first and method.parameter(key)}
        if self.values and method.parameter(self.varied) is not None:
            given[self.varied] = value
        rivals = {p.name for p in method.parameters if p.instead_of == "k"} | {"k"}
        if (
            (k := method.parameter("k"))
            and self.known_k
            and source.groups
            and not given.keys() & {*rivals, k.instead_of}
        ):
            given["k"] = source.groups
        return given


def value_text(value: object) -> str:
    if isinstance(value, list | tuple):
        return "+".join(map(value_text, value))
    return "auto" if value is None else f"{value:g}" if isinstance(value, float) else str(value)


def checked_entrant(method_name: str, given: Mapping[str, Any]) -> Entrant:
    method = get_method(method_name)
    if "seed" in given:
        raise InputError("An experiment sets the seed itself: 0 for the first repeat, then 1, and so on.")
    checked = method.checked(given)
    return Entrant(method.name, {key: checked[key] for key in given})
