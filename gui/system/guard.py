"""An exception that reaches Qt in the middle of painting or showing a widget ends the process."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def reporting_errors() -> Iterator[None]:
    """Hand an error to the exception hook, which shows it, in place of raising it."""
    try:
        yield
    except Exception as error:
        sys.excepthook(type(error), error, error.__traceback__)
