"""Orange's headers, which give types and roles: in rows below the names, or as in cD#species."""

import re
from dataclasses import replace

from engine.tables.inference.header import Top
from engine.tables.source import RawColumn
from engine.tables.table import Hint

_TYPES = {"c", "continuous", "d", "discrete", "s", "string", "text", "t", "time", "basket"}
_ROLES = {"class", "meta", "ignore", "weight"}
_PREFIXED = re.compile(r"([cim]{1,2}[CDTS]?|[CDTS][cim]{0,2})#(\S.*)")
_HINTS: dict[str, Hint] = {"c": "known", "i": "ignored", "w": "ignored", "m": "ignored"}


def orange_rows(top: Top) -> int:
    """How many rows below the first give types and roles: 2, 1 or none."""
    if len(top.texts) < 3 or not top.words[0].any():
        return 0
    types, flags = top.texts[1], [_words(text) for text in top.texts[2]]
    if not all(text in _TYPES or " " in text for text in types if text):
        return 0
    known = [text for text in types if text in _TYPES]
    spelt_out = any(len(text) > 1 for text in known)
    words = [word for cell in flags for word in cell]
    if all(word in _ROLES or (word in "cmiw" and len(word) == 1) or "=" in word for word in words):
        # Rows of data may hold single letters too, but then in every cell.
        is_header = _ROLES & set(words) or spelt_out or (known and not top.words[2].all())
        return 2 if is_header and (len(known) > 1 or top.numeric.any() or _ROLES & set(words)) else 0
    over_numbers = {text for text, numeric in zip(types, top.numeric, strict=True) if numeric}
    return int(len(known) == len(types) and bool(over_numbers & {"c", "continuous"}))


def declared_hint(kind: str | None, flags: str | None) -> Hint:
    kind = (kind or "").strip()
    roles = [flag[0] for flag in _words(flags or "") if "=" not in flag]
    role = "i" if "i" in roles or kind == "basket" else next(iter(roles), "")
    if kind in ("s", "string", "text") and role in ("m", ""):
        return "name"
    if role == "c" and kind in ("c", "continuous"):
        return "ignored"
    return _HINTS.get(role, "category" if kind in ("d", "discrete") or " " in kind else "")


def with_prefixes_read(columns: list[RawColumn]) -> list[RawColumn]:
    """A lone heading such as C#skills is only a name."""
    found = [_PREFIXED.fullmatch(column.heading or "") for column in columns]
    prefixes = [each[1] for each in found if each]
    if not prefixes or prefixes == ["C"]:
        return columns
    return [
        _unprefixed(column, each) if each else column for column, each in zip(columns, found, strict=True)
    ]


def _unprefixed(column: RawColumn, found: re.Match[str]) -> RawColumn:
    kind = "".join(filter(str.isupper, found[1])).lower()
    return replace(column, name=found[2], hint=declared_hint(kind, " ".join(filter(str.islower, found[1]))))


def _words(text: str) -> list[str]:
    """A space after a backslash is part of its word."""
    return re.findall(r"(?:\\ |\S)+", text)
