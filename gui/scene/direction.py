"""Keeping an English sentence in order when it holds Persian, Arabic or Hebrew names."""

import re

_MARK = "\N{LEFT-TO-RIGHT MARK}"
_RIGHT_TO_LEFT = "[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]"


def left_to_right(text: str) -> str:
    """Without the marks, such a name drags the brackets and figures that follow it to its other side."""
    if not re.search(_RIGHT_TO_LEFT, text):
        return text
    return _MARK + re.sub(rf"({_RIGHT_TO_LEFT})(?= \(|[,;:.)])", rf"\1{_MARK}", text)
