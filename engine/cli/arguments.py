"""The options of `cluster-studio run`."""

import os
from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace
from contextlib import suppress
from pathlib import Path
from typing import Any

from engine.cli.request import Request, split_names
from engine.errors import InputError
from engine.methods import DEFAULT_METHOD, METHOD_NAMES
from engine.prepare.settings import (
    DROP_RULES,
    MATRIX_KINDS,
    MISSING_RULES,
    ROLES,
    SCALES,
    SUMMARIES,
    TYPES,
    WEIGHT_LIMITS,
    Grouping,
    Preparation,
    Summary,
)

DESCRIPTION = """\
Cluster the rows of a table, without a window. Only FILE is required: the rest
is found from the data. Options given here override those of a recipe."""

EXAMPLES = """\
examples:
  cluster-studio run customers.csv --out segments.csv --report segments.pdf
  cluster-studio run iris.csv --method kmeans --set k=3 --known species --json
  cluster-studio run june.csv --recipe monthly.json --figure scatter=june.png

The exit status is 0 when done, 2 for bad input and 130 after Ctrl+C."""

_SEPARATOR_WORDS = {"comma": ",", "semicolon": ";", "tab": "\t", "\\t": "\t", "space": " ", "pipe": "|"}
_DECIMAL_WORDS = {"point": ".", "comma": ",", ".": ".", ",": ","}


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s FILE [options]"
    parser.add_argument("source", metavar="FILE", type=path_type, help="a table, or a saved project")
    parser.add_argument("--recipe", metavar="FILE", type=path_type, help="repeat the analysis in a recipe")
    _add_method(parser.add_argument_group("method").add_argument)
    _add_columns(parser.add_argument_group("columns (suggested unless given)").add_argument)
    _add_rows(parser.add_argument_group("rows and new columns").add_argument)
    _add_preparation(parser.add_argument_group("preparation").add_argument)
    _add_reading(parser.add_argument_group("reading (found from the file unless given)").add_argument)
    _add_output(parser.add_argument_group("output").add_argument)


def request_from(options: Namespace) -> Request:
    def typed(*names: str) -> dict[str, Any]:
        return {name: value for name in names if (value := getattr(options, name)) is not None}

    reading = typed(
        "encoding",
        "separator",
        "decimal",
        "header_row",
        "sheet",
        "transpose",
        "keep_codes",
        "keep_rows",
        "day_first",
        "dash_is_zero",
    )
    if options.na is not None:
        reading["missing_codes"] = tuple(options.na)
    steps = typed("scale", "missing", "log_skewed", "components")
    steps |= typed("most_variable", "matrix")
    steps |= {key: None for key in ("components", "most_variable") if steps.get(key) == 0}
    if options.per is not None:
        steps["per"] = Grouping(options.per, tuple(options.summary)) if options.per else None
    elif options.summary:
        raise InputError("--summary needs --per, which names the column to group the rows by.")
    if options.drop:
        steps["drop"] = tuple(dict.fromkeys(options.drop))
    if steps.get("matrix") == "no":
        steps["matrix"] = ""
    return Request(
        source=options.source,
        recipe=options.recipe,
        reading=reading,
        columns={role: names for role in ROLES if (names := getattr(options, role)) is not None},
        details=(
            *((name, "type", kind) for name, kind in options.type),
            *((name, "levels", tuple(split_names(text))) for name, text in options.levels),
            *((name, "weight", weight) for name, weight in options.weight),
        ),
        steps=steps,
        filters=tuple(options.where),
        derived=tuple(options.derive),
        method=options.method,
        settings={key.lower(): value for key, value in options.set},
        assign=options.assign,
        out=options.out,
        assign_out=options.assign_out,
        figures=tuple(options.figure),
        data=tuple(options.data),
        report=options.report,
        onto_source=options.out_rows == "source",
        save_recipe=options.save_recipe,
        save_project=options.save_project,
        as_json=options.json,
    )


def _add_method(add: Any) -> None:
    methods = f"{', '.join(METHOD_NAMES)} (default: {DEFAULT_METHOD})"
    add("--method", metavar="NAME", type=str.lower, choices=METHOD_NAMES, help=methods)
    settings = 'a setting, such as k=4; may be repeated. "cluster-studio methods NAME" lists them'
    add("--set", metavar="KEY=VALUE", type=pair_type, action="append", default=[], help=settings)


def _add_columns(add: Any) -> None:
    add("--features", dest="feature", metavar="A,B", action="append", help="the columns to cluster on")
    add("--ignore", dest="ignored", metavar="A,B", action="append", help="columns to leave out")
    add("--known", metavar="COLUMN", nargs=1, help="a known group to score the clusters against")
    add("--name", metavar="COLUMN", nargs=1, help="the column that names the rows")
    repeated: dict[str, Any] = {"action": "append", "default": []}
    add("--type", metavar="COLUMN=TYPE", type=_column_type, help=", ".join(TYPES), **repeated)
    add("--levels", metavar="COLUMN=A,B", type=pair_type, help="an order's levels, lowest first", **repeated)
    add(
        "--weight", metavar="COLUMN=W", type=_weight, help="how much a column counts (default: 1)", **repeated
    )


def _add_rows(add: Any) -> None:
    repeated: dict[str, Any] = {"action": "append", "default": []}
    add(
        "--where",
        metavar="CONDITION",
        help="keep these rows, such as \"zone = 'north' and visits >= 5\"",
        **repeated,
    )
    add(
        "--drop", type=str.lower, choices=DROP_RULES, help="leave out the rows that a check finds", **repeated
    )
    add(
        "--derive",
        metavar="NAME=EXPRESSION",
        type=pair_type,
        help='a new column, such as "basket=spend / visits"',
        **repeated,
    )
    add(
        "--per", metavar="COLUMN", help="make one row for each value: by default recency, frequency and spend"
    )
    summary = f"a column of --per, in place of those. HOW is one of {', '.join(SUMMARIES)}"
    add("--summary", metavar="NAME=HOW[:COLUMN]", type=_summary, help=summary, **repeated)


def _add_preparation(add: Any) -> None:
    default = Preparation()
    add("--scale", type=str.lower, choices=SCALES, help=f"how to scale features (default: {default.scale})")
    missing = f"what fills an empty cell, or drop its row (default: {default.missing})"
    add("--missing", type=str.lower, choices=MISSING_RULES, help=missing)
    add(
        "--log", dest="log_skewed", action=BooleanOptionalAction, help="take the logarithm of skewed features"
    )
    add("--components", metavar="N", type=count_type, help="reduce to N principal components (0: do not)")
    add("--most-variable", metavar="N", type=count_type, help="keep the N features that vary most (0: all)")
    add(
        "--matrix",
        type=str.lower,
        choices=(*filter(None, MATRIX_KINDS), "no"),
        help="what a square table holds",
    )


def _add_reading(add: Any) -> None:
    add(
        "--na",
        metavar="CODE",
        action="append",
        help="a code for a missing value, such as -999; may be repeated",
    )
    add("--encoding", metavar="NAME", help="such as utf-8, utf-16, cp1252 or cp1256")
    add(
        "--separator",
        metavar="MARK",
        type=_separator,
        help="comma, semicolon, tab, space, pipe or a character",
    )
    add("--decimal", metavar="MARK", type=_decimal, help="point or comma")
    add(
        "--header-row", metavar="N", type=count_type, help="the line with the column names (0: there is none)"
    )
    add("--sheet", metavar="NAME", help="the sheet of a workbook")
    add("--transpose", action=BooleanOptionalAction, help="swap rows and columns")
    add("--keep-codes", action=BooleanOptionalAction, help="take codes such as 999 as real values")
    add("--keep-rows", action=BooleanOptionalAction, help="take rows of annotations or aggregates as data")
    add("--dash-is-zero", action=BooleanOptionalAction, help="read a lone dash as 0, not as missing")
    add("--day-first", action=BooleanOptionalAction, help="read 01/02/2024 as the first of February")


def _add_output(add: Any) -> None:
    add(
        "--out",
        metavar="FILE",
        type=path_type,
        help="the table with its clusters: .csv, .tsv, .xlsx, .parquet or .sav",
    )
    add(
        "--out-rows",
        choices=("groups", "source"),
        help="with --per, label the groups (default) or the file's own rows",
    )
    figure = "scatter, heatmap, membership, dendrogram, profiles... as .png, .svg or .pdf; repeatable"
    add("--figure", metavar="VIEW=FILE", type=_figure, action="append", default=[], help=figure)
    data = (
        "the numbers of profiles, rules, coassociation, members, dendrogram... as .csv or .xlsx; repeatable"
    )
    add("--data", metavar="VIEW=FILE", type=_figure, action="append", default=[], help=data)
    add("--report", metavar="FILE", type=path_type, help="a report: .docx, .pdf or .html")
    add("--assign", metavar="FILE", type=path_type, help="a second table, whose rows join the clusters found")
    add("--assign-out", metavar="FILE", type=path_type, help="that second table with its clusters")
    add("--save-recipe", metavar="FILE", type=path_type, help="these choices, to repeat: .json")
    add(
        "--save-project", metavar="FILE", type=path_type, help="the data and result, for the window: .cstudio"
    )
    add("--json", action="store_true", help="print one JSON object instead of the summary")


def path_type(text: str) -> Path:
    if not text:
        raise ArgumentTypeError("the file name is empty")
    return Path(os.path.expanduser(text))  # noqa: PTH111  (Path.expanduser refuses a name like ~$book.xlsx)


def pair_type(text: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not (key.strip() and equals):
        raise ArgumentTypeError(f"write a name, = and a value, such as k=4, not {text!r}")
    return key.strip(), value.strip()


def _column_type(text: str) -> tuple[str, str]:
    name, _, kind = text.rpartition("=")
    if not name or kind.strip().lower() not in TYPES:
        raise ArgumentTypeError(f"write a column, = and one of {', '.join(TYPES)}, not {text!r}")
    return name, kind.strip().lower()


def _weight(text: str) -> tuple[str, float]:
    name, _, number = text.rpartition("=")
    with suppress(ValueError):
        if name and WEIGHT_LIMITS[0] <= float(number) <= WEIGHT_LIMITS[1]:
            return name, float(number)
    raise ArgumentTypeError(f"write a column, = and a number above 0 and at most a million, not {text!r}")


def _summary(text: str) -> Summary:
    name, rest = pair_type(text)
    how, _, column = rest.partition(":")
    if how.lower() not in SUMMARIES:
        raise ArgumentTypeError(f"write it like spend=sum:amount, with one of {', '.join(SUMMARIES)}")
    return Summary(name, how.lower(), column)


def _figure(text: str) -> tuple[str, Path]:
    view, _, name = text.partition("=")
    if not (view and name):
        raise ArgumentTypeError(f"write a view, = and a file, such as scatter=clusters.png, not {text!r}")
    return view.strip().lower(), path_type(name)


def count_type(text: str) -> int:
    if not (text.isdecimal() and len(text) < 10):
        raise ArgumentTypeError(f"give a whole number, not {text!r}")
    return int(text)


def _separator(text: str) -> str:
    separator = _SEPARATOR_WORDS.get(text.lower(), text)
    if len(separator) != 1:
        raise ArgumentTypeError(f"give comma, semicolon, tab, space, pipe or one character, not {text!r}")
    return separator


def _decimal(text: str) -> str:
    if text.lower() not in _DECIMAL_WORDS:
        raise ArgumentTypeError(f"give point or comma, not {text!r}")
    return _DECIMAL_WORDS[text.lower()]
