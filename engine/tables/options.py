"""Reading options that come from outside: a recipe, a project or a caller."""

from dataclasses import fields

from engine.errors import InputError
from engine.support.documents import Section
from engine.tables.numerals import DECIMALS
from engine.tables.table import ReadOptions


def check_options(options: ReadOptions) -> None:
    separator = options.separator
    if separator is not None and (len(separator) != 1 or not separator.isascii() or separator in '"\r\n\0'):
        raise InputError("The separator must be one plain character, such as a comma or a semicolon.")
    if options.decimal not in (None, *DECIMALS):
        raise InputError("The decimal mark must be a point or a comma.")
    if (options.header_row or 0) < 0:
        raise InputError("The header row is counted from 1; 0 means that there is none.")


def read_options(section: Section) -> ReadOptions:
    """From the JSON that `dataclasses.asdict` gives."""
    section.allow_only([option.name for option in fields(ReadOptions)])

    def text(key: str) -> str | None:
        return section.text(key) if section.has(key) else None

    def flag(key: str) -> bool | None:
        return section.flag(key) if section.has(key) else None

    return ReadOptions(
        encoding=text("encoding"),
        separator=text("separator"),
        decimal=text("decimal"),
        header_row=section.whole("header_row") if section.has("header_row") else None,
        sheet=text("sheet"),
        transpose=section.flag("transpose"),
        missing_codes=section.texts("missing_codes"),
        keep_codes=section.flag("keep_codes"),
        keep_rows=section.flag("keep_rows"),
        day_first=flag("day_first"),
        dash_is_zero=flag("dash_is_zero"),
    )
