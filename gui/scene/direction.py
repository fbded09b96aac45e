"""Keeping an English sentence in order when it holds Persian, Arabic or Hebrew names."""

import re

_MARK = "\N{LEFT-TO-RIGHT MARK}"
_OPEN, _CLOSE = "\N{RIGHT-TO-LEFT EMBEDDING}", "\N{POP DIRECTIONAL FORMATTING}"
_LETTERS = "\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc"
_BETWEEN = r"0-9 :.!?/%&+\-–_'\x22\u200c\u200d\u200f"
_WORDS = rf"[{_LETTERS}](?:[{_BETWEEN}]*[{_LETTERS}])*"
_ENCLOSED = rf" ?(?:[(\[][0-9 ]*{_WORDS}[0-9 %]*[)\]]|«{_WORDS}[0-9 ]*»)"
_NUMBER = r" ?[0-9]+(?![0-9%]|[.,][0-9]| [a-z]{2,}s\b)"
_NAME = re.compile(rf"((?:«{_WORDS}»|{_WORDS})(?:{_ENCLOSED}|[{_BETWEEN}]*{_WORDS}|{_NUMBER})*)")
"""A name runs on through its own punctuation, brackets and number, but not into a list or its figures."""


def stretches(text: str) -> list[tuple[str, bool]]:
    """The parts of `text`, each with whether it runs from right to left."""
    return [(part, bool(at % 2)) for at, part in enumerate(_NAME.split(text)) if part]


def left_to_right(text: str) -> str:
    """Without the marks, such a name drags the brackets and figures that follow it to its other side."""
    if text.isascii() or text.startswith(_MARK) or not _NAME.search(text):
        return text
    return _MARK + _NAME.sub(rf"{_OPEN}\1{_CLOSE}{_MARK}", text)
