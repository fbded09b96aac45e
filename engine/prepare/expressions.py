"""Working out a condition or a new column.

polars' SQL can read files, so the user's text never reaches it. It gets one bracket's contents at a time,
written anew from the keywords, signs, numbers and quoted texts that `tokens` allows.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise, takewhile

import numpy as np
import polars as pl

from engine.errors import InputError
from engine.jobs import check_cancelled
from engine.prepare.tokens import ExpressionError, Token, tokens_of, value_literal
from engine.support.arrays import Flags
from engine.support.memory import require_memory
from engine.support.wording import excerpt, some_of
from engine.tables.categories import in_order
from engine.tables.frames import column_from
from engine.tables.retyping import as_type, is_yes_no
from engine.tables.table import Column, Table

_DEEPEST = 30
_MOST_RANGES = 10
_ARITHMETIC = frozenset("+-*/%")
_COMPARING = frozenset({"=", "<>", "<", "<=", ">", ">=", "in", "between"})
_CONSTANTS = frozenset({"null", "true", "false"})
_LONGEST_CHAIN = 100
_TESTING = _ARITHMETIC | _COMPARING - {"between"} | _CONSTANTS | {"and", "not", "is", "like", "(", ",", ")"}
_CHAINED = {"+": _ARITHMETIC, "-": _ARITHMETIC, "and": _TESTING, "or": _TESTING | {"or"}}
"""The signs that may stand in the left side of each."""


@dataclass(frozen=True)
class _Function:
    apply: Callable[..., pl.Expr]
    fewest: int = 1
    most: float = 1
    takes_numbers: bool = True


def _across(combine: Callable[..., pl.Expr], whole_column: Callable[[pl.Expr], pl.Expr]) -> _Function:
    """Of several values in each row, passing over blanks; or of one column as a whole."""

    def apply(*values: pl.Expr) -> pl.Expr:
        if len(values) == 1:
            return whole_column(values[0])
        return pl.when(pl.any_horizontal(value.is_not_null() for value in values)).then(combine(*values))

    return _Function(apply, 1, math.inf)


def _date(days: pl.Expr) -> pl.Expr:
    return days.floor().clip(-700_000, 700_000).cast(pl.Int32).cast(pl.Date)


def _rounded(value: pl.Expr, places: pl.Expr | int = 0) -> pl.Expr:
    return (value * 10.0**places).round(mode="half_away_from_zero") / 10.0**places


FUNCTIONS = {
    "log": _Function(lambda value: value.log()),
    "ln": _Function(lambda value: value.log()),
    "log10": _Function(lambda value: value.log10()),
    "log2": _Function(lambda value: value.log(2)),
    "log1p": _Function(lambda value: value.log1p()),
    "exp": _Function(lambda value: value.exp()),
    "sqrt": _Function(lambda value: value.sqrt()),
    "abs": _Function(lambda value: value.abs()),
    "floor": _Function(lambda value: value.floor()),
    "ceil": _Function(lambda value: value.ceil()),
    "round": _Function(_rounded, 1, 2),
    "power": _Function(lambda value, power: value**power, 2, 2),
    "pow": _Function(lambda value, power: value**power, 2, 2),
    "mean": _across(pl.mean_horizontal, pl.Expr.mean),
    "avg": _across(pl.mean_horizontal, pl.Expr.mean),
    "sum": _across(pl.sum_horizontal, pl.Expr.sum),
    "min": _across(pl.min_horizontal, pl.Expr.min),
    "max": _across(pl.max_horizontal, pl.Expr.max),
    "least": _across(pl.min_horizontal, pl.Expr.min),
    "greatest": _across(pl.max_horizontal, pl.Expr.max),
    "median": _Function(lambda value: value.median()),
    "days_since": _Function(
        lambda day, until=None: (day.max() if until is None else until).floor() - day.floor(), 1, 2
    ),
    "year": _Function(lambda day: _date(day).dt.year()),
    "month": _Function(lambda day: _date(day).dt.month()),
    "weekday": _Function(lambda day: _date(day).dt.weekday()),
    "if": _Function(lambda test, yes, no: pl.when(test).then(yes).when(~test).then(no), 3, 3, False),
    "coalesce": _Function(pl.coalesce, 1, math.inf, False),
    "nullif": _Function(lambda value, blank: pl.when(value != blank).then(value), 2, 2, False),
    "lower": _Function(lambda text: text.str.to_lowercase(), takes_numbers=False),
    "upper": _Function(lambda text: text.str.to_uppercase(), takes_numbers=False),
    "length": _Function(lambda text: text.str.len_chars(), takes_numbers=False),
}


def evaluate(table: Table, text: str) -> pl.Series:
    """Numbers, texts or truths. What is not defined, such as a division by zero, is missing."""
    return _Evaluation(table, text).result()


def matching(table: Table, condition: str) -> Flags:
    """A row for which the condition cannot be told does not match."""
    truths = evaluate(table, condition)
    if truths.dtype != pl.Boolean:
        raise ExpressionError(condition, (0, len(condition)), "A condition compares, as visits >= 5 does.")
    return truths.fill_null(False).to_numpy()


def columns_in(table: Table, text: str) -> list[str]:
    tokens = tokens_of(text, [column.name for column in table.columns], FUNCTIONS)
    return list(dict.fromkeys(token.text for token in tokens if token.kind == "column"))


class _Evaluation:
    def __init__(self, table: Table, text: str) -> None:
        self._text, self._row_count = text, table.row_count
        self._columns = {column.name: column for column in table.columns}
        self._values: dict[str, pl.Series] = {}

    def result(self) -> pl.Series:
        tokens = tokens_of(self._text, self._columns, FUNCTIONS)
        if not tokens:
            raise InputError("The expression is empty.")
        held = sum(token.kind in ("column", "function") for token in tokens)
        require_memory(16 * held * self._row_count, "This expression", "Split it into shorter ones.")
        parts, _ = self._parts(iter(tokens), None, 0)
        if len(parts) > 1:
            raise self._mistake(parts[1][0] if parts[1] else tokens[-1], "Write decimals with a point.")
        return self._worked_out(self._expression(parts[0], numeric=False), parts[0])

    def _parts(
        self, stream: Iterator[Token], opening: Token | None, depth: int
    ) -> tuple[list[list[Token]], int]:
        """Up to the closing bracket, cut at commas, with inner brackets worked out; and where that ends."""
        parts: list[list[Token]] = [[]]
        for token in stream:
            if _is(token, ")"):
                if opening is None:
                    raise self._mistake(token, "This bracket was never opened.")
                if not all(parts):
                    raise self._mistake(token, "A value is missing before this bracket.")
                return parts, token.span[1]
            if _is(token, ","):
                parts.append([])
            elif _is(token, "("):
                if depth == _DEEPEST:
                    raise self._mistake(token, f"Brackets may go {_DEEPEST} deep.")
                self._close(parts[-1], token, *self._parts(stream, token, depth + 1))
            else:
                self._shorten(parts[-1], token)
                parts[-1].append(token)
        if opening is not None:
            raise self._mistake(opening, "This bracket is never closed.")
        return parts, len(self._text)

    def _close(self, before: list[Token], opening: Token, parts: list[list[Token]], end: int) -> None:
        if before and _is(before[-1], "in"):
            before += [opening, *self._listed(parts), Token("sign", ")", (end - 1, end))]
            return
        start = before.pop() if before and before[-1].kind == "function" else opening
        whole = Token("value", f"v{len(self._values)}.{start.span[0]}", (start.span[0], end))
        function = FUNCTIONS[start.text] if start.kind == "function" else _Function(lambda value: value)
        if not function.fewest <= len(parts) <= function.most:
            count = " or ".join(dict.fromkeys(map(str, (function.fewest, function.most))))
            raise self._mistake(whole, f"These brackets take {count} value{'s' * (count != '1')}.")
        numeric = start.kind == "function" and function.takes_numbers
        values = [self._worked_out(self._expression(part, numeric=numeric), part) for part in parts]
        if numeric and any(value.dtype == pl.String for value in values):
            raise self._mistake(whole, f"{start.text} takes numbers, not text.")
        given = (self._kept(value.cast(pl.Float64) if numeric else value) for value in values)
        self._values[whole.text] = self._worked_out(function.apply(*map(pl.col, given)), [whole])
        before.append(whole)

    def _shorten(self, before: list[Token], sign: Token) -> None:
        """Work out a long left side at once: the time to parse a chain grows with the cube of its length."""
        if sign.kind != "sign" or sign.text not in _CHAINED or not (before and _ends_value(before[-1])):
            return
        signs = _CHAINED[sign.text]
        left = list(takewhile(lambda each: each.kind != "sign" or each.text in signs, before[::-1]))[::-1]
        start = len(before) - len(left)
        in_range = sign.text in ("and", "or") and start and _is(before[start - 1], "between")
        if len(left) > _LONGEST_CHAIN and left[0].kind != "sign" and not in_range:
            del before[start:]
            self._close(before, left[0], [left], left[-1].span[1])

    def _listed(self, parts: list[list[Token]]) -> list[Token]:
        items = []
        for *signs, last in parts:
            if last.kind not in ("number", "text") or signs[1:] or (signs and not _is(signs[0], "-")):
                raise self._mistake(last, "A list holds numbers, or texts in single quotes.")
            items += [Token("sign", ",", last.span), *signs, last]
        return items[1:]

    def _expression(self, tokens: list[Token], *, numeric: bool) -> pl.Expr:
        self._check_order(tokens)
        written = [self._sql(tokens, at, numeric and len(tokens) == 1) for at in range(len(tokens))]
        for at, token in enumerate(tokens):
            if token.kind == "column":
                self._match_values(tokens, at, written)
        with suppress(pl.exceptions.PolarsError):
            expression = pl.sql_expr(" ".join(written))
            if self._values.keys() >= set(expression.meta.root_names()):  # a stray keyword is read as a name
                return expression
        raise self._mistake(_spanning(tokens), "This is not complete, or not in the right order.")

    def _check_order(self, tokens: list[Token]) -> None:
        for first, second in pairwise(tokens):
            if _ends_value(first) and (second.kind != "sign" or second.text in _CONSTANTS):
                raise self._mistake(second, "A sign or a word, such as + or and, is missing before this.")
            if (
                first.kind == second.kind == "sign"
                and first.text in _ARITHMETIC | _COMPARING - {"in"}
                and (second.text not in ("-", "+", "not", "case", *_CONSTANTS))
            ):
                raise self._mistake(second, "A value is missing before this.")
        if tokens and not _ends_value(tokens[-1]):
            raise self._mistake(tokens[-1], "A value is missing after this.")
        # polars copies the subject of these, so that nesting them would grow without bound.
        copying = [token for token in tokens if _is(token, "between")]
        copying += [one for one, two in pairwise(tokens) if _is(one, "case") and not _is(two, "when")] * 4
        if len(copying) > _MOST_RANGES:
            raise self._mistake(copying[-1], "Put each of these in brackets of its own.")

    def _sql(self, tokens: list[Token], at: int, numeric: bool) -> str:
        token = tokens[at]
        if token.kind == "number":
            if not math.isfinite(float(token.text)):
                raise self._mistake(token, "This number is too large.")
            return np.format_float_positional(float(token.text), trim="0")
        if token.kind == "text":
            return self._number_in(token, "date") if numeric else value_literal(token.text)
        if token.kind == "column":
            beside = [other for other in tokens[max(0, at - 1) : at + 2] if other.kind == "sign"]
            numeric = numeric or any(other.text in _ARITHMETIC for other in beside)
            return f'"{self._kept(self._series(token, numeric, [tokens[k] for k in _compared(tokens, at)]))}"'
        return f'"{token.text}"' if token.kind == "value" else token.text

    def _series(self, token: Token, numeric: bool, compared: Sequence[Token]) -> pl.Series:
        """A column is its numbers or its words, whichever it is used as."""
        column = self._columns[token.text]
        if any(other.kind == "sign" for other in compared):  # true or false
            return _numbers(self._typed(token, "yesno")) == 1
        if _by_words(column, compared):
            codes = column.categories()[0]
            return (
                pl.Series(np.where(codes < 0, np.nan, codes), nan_to_null=True)
                if column.levels
                else _words(column)
            )
        if column.numbers is not None:
            return _numbers(column)
        if numeric or compared:
            return _numbers(
                self._typed(token, "yesno" if is_yes_no(column) and not column.codebook else "number")
            )
        return _words(column)

    def _typed(self, token: Token, type: str) -> Column:
        try:
            return as_type(self._columns[token.text], type)
        except InputError:
            raise self._mistake(
                token, f"{token.text} holds text. Compare it with text in single quotes."
            ) from None

    def _match_values(self, tokens: list[Token], at: int, written: list[str]) -> None:
        """Write the texts that a column is compared with as the column holds them."""
        column, places = self._columns[tokens[at].text], _compared(tokens, at)
        compared = [tokens[place] for place in places]
        for place, token in zip(places, compared, strict=True):
            if token.kind != "text":
                continue
            if _by_words(column, compared):
                names = column.categories()[1]
                code = int(in_order(np.zeros(1, np.int32), [token.text], names)[0][0])
                if column.levels:
                    if code < 0:
                        raise self._mistake(token, f"The levels of {column.name} are {some_of(names)}.")
                    written[place] = f"{code}.0"
                elif code >= 0:
                    written[place] = value_literal(names[code])
            else:
                written[place] = self._number_in(token, column.kind)

    def _number_in(self, token: Token, kind: str) -> str:
        wanted = {"date": "a date such as '2024-12-31'", "duration": "a duration such as '1:30:00'"}
        try:
            numbers = as_type(column_from("value", pl.Series([token.text])), kind).numbers
        except InputError:
            numbers = None
        if numbers is None or np.isnan(numbers[0]):
            raise self._mistake(token, f"{excerpt(token.text)} is not {wanted.get(kind, 'a number')}.")
        return np.format_float_positional(numbers[0], trim="0")

    def _kept(self, values: pl.Series) -> str:
        name = f"v{len(self._values)}"
        self._values[name] = values
        return name

    def _worked_out(self, expression: pl.Expr, tokens: list[Token]) -> pl.Series:
        check_cancelled()
        inputs = [self._values[name].alias(name) for name in set(expression.meta.root_names())]
        frame = pl.DataFrame(inputs or [pl.repeat(None, self._row_count, eager=True)])
        try:
            values = frame.with_columns(result=expression)["result"]
        except pl.exceptions.PolarsError:
            raise self._mistake(_spanning(tokens), "This mixes text, numbers or conditions.") from None
        for used in inputs:  # each serves once, so its memory can go
            self._values[used.name] = used.clear()
        if values.dtype in (pl.String, pl.Boolean):
            return values
        numbers = values.cast(pl.Float64)
        return numbers.set(~numbers.is_finite().fill_null(True), None)

    def _mistake(self, token: Token, problem: str) -> ExpressionError:
        return ExpressionError(self._text, token.span, problem)


def _is(token: Token, sign: str) -> bool:
    return token.kind == "sign" and token.text == sign


def _ends_value(token: Token) -> bool:
    return token.kind != "sign" or token.text in (")", "end", *_CONSTANTS)


def _spanning(tokens: list[Token]) -> Token:
    return Token("value", "", (tokens[0].span[0], tokens[-1].span[1]) if tokens else (0, 0))


def _numbers(column: Column) -> pl.Series:
    return pl.Series(column.numbers, nan_to_null=True)


def _words(column: Column) -> pl.Series:
    codes, names = column.categories()
    return pl.Series([None, *names], dtype=pl.String).gather(codes + 1)


def _by_words(column: Column, compared: Sequence[Token]) -> bool:
    has_words = column.numbers is None or bool(column.levels)
    return has_words and any(token.kind == "text" for token in compared)


def _compared(tokens: list[Token], at: int) -> list[int]:
    """The places of the plain values that the token at `at` is directly compared with."""

    def is_plain(place: int) -> bool:
        return 0 <= place < len(tokens) and (
            tokens[place].kind in ("number", "text")
            or _is(tokens[place], "true")
            or _is(tokens[place], "false")
        )

    after = at + 1 + (at + 1 < len(tokens) and _is(tokens[at + 1], "not"))
    sign = tokens[after].text if after < len(tokens) and tokens[after].kind == "sign" else ""
    if sign == "in":
        closing = next((place for place in range(after, len(tokens)) if _is(tokens[place], ")")), after)
        return list(filter(is_plain, range(after, closing)))
    if sign in _COMPARING:
        return list(filter(is_plain, (after + 1, after + 3)[: 1 + (sign == "between")]))
    before = at >= 2 and tokens[at - 1].kind == "sign" and tokens[at - 1].text in _COMPARING
    return [at - 2] if before and is_plain(at - 2) else []
