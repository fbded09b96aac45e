"""How a method describes itself. Forms, the command line, checks and the reference derive from this."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from numbers import Real
from operator import attrgetter
from typing import Any, Literal, TypeAlias

import numpy as np

from engine.errors import InputError
from engine.results import Frames, Result
from engine.support.arrays import Floats, Labels

Settings: TypeAlias = Mapping[str, Any]

_FLAG_WORDS = {
    "true": True,
    "yes": True,
    "on": True,
    "1": True,
    "false": False,
    "no": False,
    "off": False,
    "0": False,
}


@dataclass(frozen=True, kw_only=True)
class Parameter:
    name: str
    label: str
    help: str
    kind: Literal["int", "float", "choice", "choices", "flag", "partitions"]
    """`partitions` is an array of rows x partitions; the window and command line fill it from columns.

    `choices` is one or more of the choices, joined by commas.
    """
    default: Any = None
    minimum: float = 0
    maximum: float = math.inf
    above_minimum: bool = False
    """The minimum itself is refused."""
    limit_reason: str = ""
    choices: Mapping[str, str] = field(default_factory=dict)
    """Each value with its plain name."""
    aliases: Mapping[str, str] = field(default_factory=dict)
    """Words that stand for several `choices`."""
    accepts_array: bool = False
    unset: str = ""
    """What None means, such as "Suggested". Empty if a value is required."""
    suggest: Callable[[Any, Settings], Any] | None = None
    """Finds a value, from the data as `Method.run` gets it, when this is unset. None leaves it so."""
    advanced: bool = False
    only_when: tuple[str, tuple[Any, ...]] | None = None
    """Another parameter's name, and its values under which this one has an effect."""
    instead_of: str = ""
    """Another parameter that cannot be set together with this one; the form clears one for the other."""

    def checked(self, value: object) -> Any:
        """The value in its proper type. Text, as typed on a command line, is converted."""
        if self.unset and (value is None or (isinstance(value, str) and value.lower() in ("", "auto"))):
            return None
        if self.kind == "partitions" or (self.accepts_array and isinstance(value, np.ndarray | list | tuple)):
            return value
        if self.kind == "choice":
            if isinstance(value, str) and value.lower() in self.choices:
                return value.lower()
            raise self._refusal(f"one of {', '.join(self.choices)}", value)
        if self.kind == "choices":
            return self._checked_choices(value)
        if self.kind == "flag":
            if str(value).lower() in _FLAG_WORDS:
                return _FLAG_WORDS[str(value).lower()]
            raise self._refusal("yes or no", value)
        return self._checked_number(value)

    @property
    def limits(self) -> str:
        """The allowed numbers, in words."""
        noun = "a whole number" if self.kind == "int" else "a number"
        low, high = f"{self.minimum:,.12g}", f"{self.maximum:,.12g}"
        if self.above_minimum:
            return f"{noun} above {low}" + (f" and at most {high}" if self.maximum < math.inf else "")
        return f"{noun} from {low} to {high}" if self.maximum < math.inf else f"{noun} of at least {low}"

    def _checked_choices(self, value: object) -> str:
        text = ",".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
        words = text.lower().replace("+", " ").replace(",", " ").split()
        ticked = {name for word in words for name in self.aliases.get(word, word).split(",")}
        if not ticked or not ticked <= self.choices.keys():
            raise self._refusal(f"one or more of {', '.join(self.choices)}", value)
        return ",".join(name for name in self.choices if name in ticked)

    def _checked_number(self, value: object) -> float:
        try:
            number = (
                float(value) if isinstance(value, str | Real) and not isinstance(value, bool) else math.nan
            )
        except (ValueError, OverflowError):
            number = math.nan
        high_enough = number > self.minimum if self.above_minimum else number >= self.minimum
        if not (math.isfinite(number) and high_enough and number <= self.maximum):
            raise self._refusal(self.limits, value)
        if self.kind == "int" and not number.is_integer():
            raise self._refusal(self.limits, value)
        return int(number) if self.kind == "int" else number

    def _refusal(self, wanted: str, value: object) -> InputError:
        shown = " ".join(str(value).split())[:40] or "empty"
        name = self.label if self.name in self.label.lower() else f"{self.label} ({self.name})"
        return InputError(f"{name} must be {wanted}, not {shown}. {self.limit_reason}".strip())


@dataclass(frozen=True, kw_only=True)
class Method:
    name: str
    label: str
    summary: str
    """One plain sentence on when to use it."""
    explanation: str
    """How it works, in a short paragraph."""
    citation: str
    parameters: tuple[Parameter, ...]
    run: Callable[..., Frames]
    """Called with the data, which it must not change, and each parameter by name."""
    watched: Callable[..., Frames] | None = None
    """Takes the place of `run` when someone watches: slower steps to the same answer."""
    needs: Literal["vectors", "space"] = "vectors"
    """Whether the data is the matrix of coordinates, or the Space under the distance that was chosen."""
    takes_float32: bool = False
    """Coordinates in single precision are passed as they are, not copied into double."""
    assign: Callable[[Any, Result, Any], tuple[Result, str]] | None = None
    """From the fitted Space, its result and a Space of new rows: their result, and the rule in a clause.

    Without it, new rows join the cluster of their nearest rows.
    """
    holds: tuple[str, ...] = ()
    """The fields, such as `ensemble.kept`, that a result must have to be cut again or to take new rows."""
    model_fits: Callable[[Result, int, int], bool] | None = None
    """Whether the `model` of a stored result suits it, given the rows and coordinates."""
    own_view: Callable[[Result, Floats], Floats | None] | None = None
    """Rows of the Space's vectors as the method saw them; None where it took them as they are."""
    account: Callable[[Result], str] | None = None
    """For a report: what was run, whose it is, and what is reconstructed."""
    memory: Callable[[int, int, Settings], int]
    """Bytes needed beyond the matrix, given rows, columns and settings."""
    lighter: str = "Use fewer rows or features, or k-means."
    """What to try when the memory is not there."""
    after_cut: Callable[[Result, Labels, Floats], Result] | None = None
    """Rebuilds a result for the labels of a new cut of its tree, if more than the labels changes."""
    neighbour_distances: Callable[[Any, Settings], Floats] | None = None
    """For a method with an `epsilon`: the rising curve of distances on which it is chosen."""

    def parameter(self, name: str) -> Parameter | None:
        return next((parameter for parameter in self.parameters if parameter.name == name), None)

    def fault_in(self, result: Result, rows: int, columns: int) -> str:
        """The part of a stored result that is missing or does not fit; empty if it is whole."""
        missing = next((name for name in self.holds if attrgetter(name)(result) is None), "")
        return missing or ("model" if self.model_fits and not self.model_fits(result, rows, columns) else "")

    def checked(self, given: Settings) -> dict[str, Any]:
        """A valid value for every parameter. Any method takes a seed, whether it needs one or not.

        A metric is passed on too, for the run to judge, since some fix the coordinates.
        """
        for name in given:
            if name not in ("seed", "metric") and self.parameter(name) is None:
                known = ", ".join(parameter.name for parameter in self.parameters)
                raise InputError(f"{self.label} has no setting {name!r}. It has: {known}.")
        passed_on = {"metric": given["metric"]} if "metric" in given else {}
        return passed_on | {p.name: p.checked(given.get(p.name, p.default)) for p in self.parameters}
