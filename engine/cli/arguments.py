"""The options of `cluster-studio run`."""

import os
from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace
from pathlib import Path
from typing import Any

from engine.cli.request import Request
from engine.methods import DEFAULT_METHOD, METHOD_NAMES
from engine.prepare.settings import MISSING_RULES, ROLES, SCALES, Preparation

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
    parser.add_argument("source", metavar="FILE", type=_path, help="a table, or a saved project")
    parser.add_argument("--recipe", metavar="FILE", type=_path, help="repeat the analysis in a recipe")
    _add_method(parser.add_argument_group("method").add_argument)
    _add_columns(parser.add_argument_group("columns (suggested unless given)").add_argument)
    _add_preparation(parser.add_argument_group("preparation").add_argument)
    _add_reading(parser.add_argument_group("reading (found from the file unless given)").add_argument)
    _add_output(parser.add_argument_group("output").add_argument)


def request_from(options: Namespace) -> Request:
    def typed(*names: str) -> dict[str, Any]:
        return {name: value for name in names if (value := getattr(options, name)) is not None}

    reading = typed("encoding", "separator", "decimal", "header_row", "sheet", "transpose")
    if options.na is not None:
        reading["missing_codes"] = tuple(options.na)
    steps = typed("scale", "missing", "log_skewed", "components")
    if options.components == 0:
        steps["components"] = None
    return Request(
        source=options.source,
        recipe=options.recipe,
        reading=reading,
        columns={role: names for role in ROLES if (names := getattr(options, role)) is not None},
        steps=steps,
        method=options.method,
        settings={key.lower(): value for key, value in options.set},
        assign=options.assign,
        out=options.out,
        assign_out=options.assign_out,
        figures=tuple(options.figure),
        report=options.report,
        save_recipe=options.save_recipe,
        save_project=options.save_project,
        as_json=options.json,
    )


def _add_method(add: Any) -> None:
    methods = f"{', '.join(METHOD_NAMES)} (default: {DEFAULT_METHOD})"
    add("--method", metavar="NAME", type=str.lower, choices=METHOD_NAMES, help=methods)
    settings = 'a setting, such as k=4; may be repeated. "cluster-studio methods NAME" lists them'
    add("--set", metavar="KEY=VALUE", type=_pair, action="append", default=[], help=settings)


def _add_columns(add: Any) -> None:
    add("--features", dest="feature", metavar="A,B", action="append", help="the columns to cluster on")
    add("--ignore", dest="ignored", metavar="A,B", action="append", help="columns to leave out")
    add("--known", metavar="COLUMN", nargs=1, help="a known group to score the clusters against")
    add("--name", metavar="COLUMN", nargs=1, help="the column that names the rows")


def _add_preparation(add: Any) -> None:
    default = Preparation()
    add("--scale", type=str.lower, choices=SCALES, help=f"how to scale features (default: {default.scale})")
    missing = (
        f"fill empty cells from the nearest rows or the median, or drop the row (default: {default.missing})"
    )
    add("--missing", type=str.lower, choices=MISSING_RULES, help=missing)
    add(
        "--log", dest="log_skewed", action=BooleanOptionalAction, help="take the logarithm of skewed features"
    )
    add("--components", metavar="N", type=_count, help="reduce to N principal components (0: do not)")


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
    add("--header-row", metavar="N", type=_count, help="the line with the column names (0: there is none)")
    add("--sheet", metavar="NAME", help="the sheet of a workbook")
    add("--transpose", action=BooleanOptionalAction, help="swap rows and columns")


def _add_output(add: Any) -> None:
    add(
        "--out", metavar="FILE", type=_path, help="the table with its clusters: .csv, .tsv, .xlsx or .parquet"
    )
    figure = "scatter, membership, dendrogram, profiles, silhouette... as .png, .svg or .pdf; repeatable"
    add("--figure", metavar="VIEW=FILE", type=_figure, action="append", default=[], help=figure)
    add("--report", metavar="FILE", type=_path, help="a report: .pdf or .html")
    add("--assign", metavar="FILE", type=_path, help="a second table, whose rows join the clusters found")
    add("--assign-out", metavar="FILE", type=_path, help="that second table with its clusters")
    add("--save-recipe", metavar="FILE", type=_path, help="these choices, to repeat: .json")
    add("--save-project", metavar="FILE", type=_path, help="the data and result, for the window: .cstudio")
    add("--json", action="store_true", help="print one JSON object instead of the summary")


def _path(text: str) -> Path:
    if not text:
        raise ArgumentTypeError("the file name is empty")
    return Path(os.path.expanduser(text))  # noqa: PTH111  (Path.expanduser refuses a name like ~$book.xlsx)


def _pair(text: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not (key.strip() and equals):
        raise ArgumentTypeError(f"write a name, = and a value, such as k=4, not {text!r}")
    return key.strip(), value.strip()


def _figure(text: str) -> tuple[str, Path]:
    view, _, name = text.partition("=")
    if not (view and name):
        raise ArgumentTypeError(f"write a view, = and a file, such as scatter=clusters.png, not {text!r}")
    return view.strip().lower(), _path(name)


def _count(text: str) -> int:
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
