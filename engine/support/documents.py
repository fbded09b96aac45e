"""The JSON of recipes and projects: written plainly, and read with errors that name the entry at fault."""

import json
import math
import sys
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any

import numpy as np

from engine.errors import InputError


def document_bytes(kind: str, version: int, entries: Mapping[str, Any], largest: int) -> bytes:
    """`largest` is the reader's limit, so that nothing is saved that would not open."""
    document = {"format": _format_name(kind), "version": version, **entries}
    text = json.dumps(document, ensure_ascii=False, allow_nan=False, indent=2, default=_plain)
    data = (text + "\n").encode(errors="backslashreplace")
    if len(data) > largest:
        raise InputError(
            f"The {kind} was not saved: its choices and notes take over {largest // 10**6:,} MB. "
            "Leave rows out with a filter, not one by one."
        )
    return data


def read_document(data: bytes, kind: str, newest_version: int) -> "Section":
    try:
        entries = json.loads(data, object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        raise InputError(
            f"It is cut off or mistyped at line {error.lineno}, column {error.colno}, and is not valid JSON. "
            "Check the commas, brackets and straight double quotes there."
        ) from None
    except UnicodeDecodeError:
        raise InputError("It is not UTF-8 text. Save it with that encoding.") from None
    except InputError:
        raise
    except (ValueError, RecursionError):
        raise InputError("It holds a number that is too long, or brackets that go too deep.") from None
    if not isinstance(entries, dict) or entries.get("format") != _format_name(kind):
        raise InputError(f'It is not a {kind}: it lacks the entry "format": "{_format_name(kind)}".')
    document = Section(entries)
    version = document.whole("version", minimum=1)
    if version > newest_version:
        raise InputError(
            f"It was saved by a newer Cluster Studio (format {version}; this one reads up to "
            f"{newest_version}). Update Cluster Studio to open it."
        )
    return document


@dataclass(frozen=True)
class Section:
    """One JSON object. An entry that is null counts as absent."""

    entries: Mapping[str, Any]
    place: str = ""

    def has(self, key: str) -> bool:
        return self.entries.get(key) is not None

    def allow_only(self, keys: Collection[str]) -> None:
        for key in self.entries:
            if key not in keys:
                hint = did_you_mean(key, keys) or f"The entries are: {', '.join(keys)}."
                raise InputError(f"There is no entry called {quoted(self.place + key)}. {hint}")

    def text(self, key: str, default: str | None = None) -> str:
        return _whole_text(self._value(key, str, "text in double quotes", default))

    def choice(self, key: str, choices: Collection[str], default: str | None = None) -> str:
        value = self.text(key, default).strip().lower()
        if value not in choices:
            raise self.refusal(key, f"one of {', '.join(choices)}")
        return value

    def flag(self, key: str) -> bool:
        return bool(self._value(key, bool, "true or false", False))

    def whole(self, key: str, minimum: int = 0, maximum: float = math.inf) -> int:
        wanted = "a whole number " + (
            f"of at least {minimum}" if maximum == math.inf else f"from {minimum} to {maximum:,}"
        )
        value = self._value(key, int | float | str, wanted)
        if isinstance(value, str):  # a number in quotes is a common slip, and can mean only one thing
            value = int(value) if value.isdecimal() and len(value) < 20 else math.nan
        if isinstance(value, bool) or not minimum <= value <= min(maximum, sys.maxsize) or value % 1:
            raise self.refusal(key, wanted)
        return int(value)

    def number(self, key: str) -> float:
        """JSON has no infinity or NaN, so those are the texts `inf`, `-inf` and `nan`."""
        value: Any = self.entries.get(key)
        if value in ("inf", "-inf", "nan") or (
            type(value) in (int, float) and abs(value) <= sys.float_info.max
        ):
            return float(value)
        raise self.refusal(key, "a number")

    def texts(self, key: str) -> tuple[str, ...]:
        """A list of texts. A lone text is a list of one, and a bare whole number is its digits."""
        value = self.entries.get(key)
        items = [] if value is None else value if isinstance(value, list) else [value]
        if not all(type(item) in (str, int) for item in items):
            raise self.refusal(key, "a list of texts in double quotes")
        return tuple(_whole_text(str(item)) for item in items)

    def wholes(self, key: str) -> tuple[int, ...]:
        wanted = "a list of whole numbers"
        items = self._value(key, list, wanted, [])
        if not all(type(item) is int and 0 <= item <= sys.maxsize for item in items):
            raise self.refusal(key, wanted)
        return tuple(items)

    def section(self, key: str) -> "Section":
        return Section(self._value(key, dict, "a group of entries in { }", {}), f"{self.place}{key}.")

    def sections(self, key: str) -> list["Section"]:
        wanted = "a list of groups in { }"
        items = self._value(key, list, wanted, [])
        if not all(isinstance(item, dict) for item in items):
            raise self.refusal(key, wanted)
        return [Section(item, f"{self.place}{key}[{index}].") for index, item in enumerate(items)]

    def refusal(self, key: str, wanted: str) -> InputError:
        found = json.dumps(self.entries[key], ensure_ascii=False)[:40] if self.has(key) else "missing"
        return InputError(f"The entry {quoted(self.place + key)} must be {wanted}, but is {found}.")

    def _value(self, key: str, kind: Any, wanted: str, default: Any = None) -> Any:
        value = self.entries[key] if self.has(key) else default
        if not isinstance(value, kind):
            raise self.refusal(key, wanted)
        return value


def json_number(value: float) -> float | str:
    """The form that `Section.number` reads."""
    return value if math.isfinite(value) else str(float(value))


def quoted(name: str) -> str:
    """A user's word, fit for a message of one line."""
    return json.dumps(name if len(name) <= 60 else name[:57] + "...", ensure_ascii=False)


def did_you_mean(word: str, known: Iterable[str]) -> str:
    folded = {name.casefold(): name for name in known}
    close = get_close_matches(word.casefold()[:200], folded, n=1)
    return f"Did you mean {quoted(folded[close[0]])}?" if close else ""


def _format_name(kind: str) -> str:
    return f"cluster-studio {kind}"


def _whole_text(text: str) -> str:
    """JSON can spell half a character, which no file or table would take later."""
    return text.encode(errors="replace").decode()


def _plain(value: object) -> object:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    raise TypeError(f"{type(value).__name__} has no form in JSON")


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    entries: dict[str, Any] = {}
    for key, value in pairs:
        if key in entries:
            raise InputError(f"The entry {quoted(key)} is there twice. Remove one.")
        entries[key] = value
    return entries
