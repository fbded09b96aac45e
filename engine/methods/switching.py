"""The one rule for what becomes of the user's settings when another method is chosen."""

from contextlib import suppress
from typing import Any

from engine.declaration import Method, Settings
from engine.errors import InputError


def switched(
    old: Method, settings: Settings, new: Method, waiting: Settings | None = None
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The settings for `new`, and those that it cannot take, which wait for a method that can.

    Only what the user changed from a default is carried. `waiting` is the second answer of the last switch.
    """
    wishes = dict(waiting or {})
    for parameter in old.parameters:
        value = settings.get(parameter.name, parameter.default)
        if value is not None and not (isinstance(value, str | int | float) and value == parameter.default):
            wishes[parameter.name] = value
    carried: dict[str, Any] = {}
    for parameter in new.parameters:
        if parameter.name in wishes and parameter.instead_of not in carried:
            with suppress(InputError):
                carried[parameter.name] = parameter.checked(wishes[parameter.name])
    return carried, {name: value for name, value in wishes.items() if new.parameter(name) is None}
