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


def orange_rows(top: Top) -> list[int]:
    """The rows below the names that give types and then roles: both, the first or none."""
    if len(top.rows) < 3 or not top.words[top.rows[0]].any():
        return []
    first = top.rows[0]
    # A blank line may lie between them, or be one of them.
    return max(_declared_in(top, *top.rows[1:3]), _declared_in(top, first + 1, first + 2), key=len)


def _declared_in(top: Top, type_row: int, flag_row: int) -> list[int]:
    types, flags = top.texts[type_row], [_words(text) for text in top.texts[flag_row]]
    if not all(text in _TYPES or " " in text for text in types if text):
        return []
    known = [text for text in types if text in _TYPES]
    spelt_out = any(len(text) > 1 for text in known)
    words = [word for cell in flags for word in cell]
    if all(word in _ROLES or (word in "cmiw" and len(word) == 1) or "=" in word for word in words):
        # Rows of data may hold single letters too, but then in every cell.
        is_header = _ROLES & set(words) or spelt_out or (known and not top.words[flag_row].all())
        is_sure = len(known) > 1 or top.numeric.any() or _ROLES & set(words)
        return [type_row, flag_row] if is_header and is_sure else []
    over_numbers = {text for text, numeric in zip(types, top.numeric, strict=True) if numeric}
    all_typed = len(known) == len(types) or (spelt_out and len(known) == sum(map(bool, types)))
    return [type_row] if all_typed and over_numbers & {"c", "continuous"} else []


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
