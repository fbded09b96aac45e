"""Cutting an expression into columns, values and a short list of words. Nothing else gets any further."""

import re
import unicodedata
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Literal

from engine.errors import InputError
from engine.support.documents import did_you_mean
from engine.support.wording import excerpt

LONGEST_EXPRESSION = 20_000
MOST_TOKENS = 2_000
KEYWORDS = frozenset({"and", "or", "not", "in", "is", "null", "true", "false", "between", "like"})
KEYWORDS |= {"case", "when", "then", "else", "end"}

_LONGEST_BARE_NAME = 120
_WORD = re.compile(r"\w+")
_PIECE = re.compile(r"\w+|\S")
_NUMBER = re.compile(r"(\d+([.٫]\d*)?|\.\d+)([eE][-+]?\d+)?(?!\w)")
_SIGN = re.compile(r"<=|>=|<>|!=|==|[-+*/%<>=(),≤≥≠×÷−]")
_SIGNS = {"==": "=", "!=": "<>", "≠": "<>", "≤": "<=", "≥": ">=", "×": "*", "÷": "/", "−": "-"}
_QUOTED = re.compile(r"""'(?:[^']|'')*'|"(?:[^"]|"")*"|`[^`]*`|[‘’][^‘’]*[‘’]|[“”][^“”]*[“”]""")
_INSTEAD = {
    "^": "Write power(a, 2).",
    "&": "Write: and.",
    "|": "Write: or.",
    "!": "Write: not.",
    ";": "Values are separated by commas.",
    "[": "Use round brackets.",
}


class ExpressionError(InputError):
    def __init__(self, text: str, span: tuple[int, int], problem: str, *, unknown: bool = False) -> None:
        super().__init__(f"{excerpt(text)}, at character {span[0] + 1}: {problem}")
        self.span = span
        """Where the mistake starts and stops in the text."""
        self.problem = problem
        self.unknown = unknown
        """Whether the mistake is a name that no column has."""


@dataclass(frozen=True)
class Token:
    kind: Literal["column", "number", "text", "function", "sign", "value"]
    """A keyword is a sign. A value is a part that has been worked out."""
    text: str
    span: tuple[int, int]


def tokens_of(text: str, names: Collection[str], functions: Collection[str]) -> list[Token]:
    if len(text) > LONGEST_EXPRESSION:
        raise ExpressionError(text, (0, len(text)), f"It is longer than {LONGEST_EXPRESSION:,} characters.")
    tokens = []
    for token in _Scanner(text, names, functions).tokens():
        tokens.append(token)
        if len(tokens) > MOST_TOKENS:
            raise ExpressionError(text, token.span, f"It has more than {MOST_TOKENS:,} parts. Split it.")
    return tokens


def name_text(name: str) -> str:
    """A column's name as an expression holds it."""
    plain = re.fullmatch(r"[^\W\d]\w*", name) and name.lower() not in KEYWORDS
    return name if plain else '"' + name.replace('"', '""') + '"'


def value_literal(value: str) -> str:
    return "'" + value.replace("'", "''") + "'"


class _Scanner:
    def __init__(self, text: str, names: Collection[str], functions: Collection[str]) -> None:
        self._text, self._functions = text, functions
        self._names = {name.casefold(): name for name in names} | {name: name for name in names}

    def tokens(self) -> Iterator[Token]:
        at, last = 0, None
        while piece := _PIECE.search(self._text, at):
            last = self._token(piece.start(), last)
            at = last.span[1]
            yield last

    def _token(self, at: int, last: Token | None) -> Token:
        text = self._text
        if found := _QUOTED.match(text, at):
            return self._quoted(found, last)
        number, word = _NUMBER.match(text, at), _WORD.match(text, at)
        word_end = number.end() if number else word.end() if word else at
        name, end = self._longest_name(at) if word else (None, at)
        if name is not None and end > word_end:
            return Token("column", name, (at, end))
        if number:
            digits = "".join(str(unicodedata.decimal(letter, letter)) for letter in number[0])
            return Token("number", digits.replace("٫", "."), number.span())
        if word:
            return self._word(word, name)
        if sign := _SIGN.match(text, at):
            return Token("sign", _SIGNS.get(sign[0], sign[0]), sign.span())
        if text[at] in "'\"`‘’“”":
            raise ExpressionError(text, (at, len(text)), "This quotation mark is never closed.")
        hint = _INSTEAD.get(text[at], "")
        raise ExpressionError(text, (at, at + 1), f"{excerpt(text[at])} has no meaning here. {hint}".strip())

    def _word(self, word: re.Match[str], name: str | None) -> Token:
        lower, is_call = word[0].lower(), self._text[word.end() :].lstrip().startswith("(")
        if is_call and lower in self._functions:
            return Token("function", lower, word.span())
        if lower in KEYWORDS:
            return Token("sign", lower, word.span())
        if name is not None:
            return Token("column", name, word.span())
        if is_call:
            hint = did_you_mean(lower, self._functions) or f"There are: {', '.join(self._functions)}."
            raise ExpressionError(self._text, word.span(), f"There is no function {excerpt(word[0])}. {hint}")
        raise self._unknown(word[0], word.span())

    def _quoted(self, found: re.Match[str], last: Token | None) -> Token:
        mark = found[0][0]
        inner = found[0][1:-1].replace(mark * 2, mark)
        if mark in "'‘’":
            return Token("text", inner, found.span())
        if name := self._name(inner):
            return Token("column", name, found.span())
        if last is not None and last.kind == "sign" and last.text in ("=", "<>"):  # as spreadsheets quote
            return Token("text", inner, found.span())
        raise self._unknown(inner, found.span())

    def _name(self, written: str) -> str | None:
        return self._names.get(written) or self._names.get(written.casefold())

    def _longest_name(self, at: int) -> tuple[str | None, int]:
        """So that a name with spaces or hyphens needs no quotation marks."""
        ends = [piece.end() for piece in _PIECE.finditer(self._text, at, at + _LONGEST_BARE_NAME)]
        named = ((self._name(self._text[at:end]), end) for end in reversed(ends))
        return next(((name, end) for name, end in named if name), (None, at))

    def _unknown(self, written: str, span: tuple[int, int]) -> ExpressionError:
        hint = did_you_mean(written, list(self._names.values())[:4000])
        hint = hint or f"Text goes in single quotes: {value_literal(excerpt(written)[1:-1])}."
        return ExpressionError(
            self._text, span, f"There is no column {excerpt(written)}. {hint}", unknown=True
        )
