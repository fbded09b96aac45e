"""The methods and their settings in words, for `cluster-studio methods` and the manual."""

import shutil
import textwrap

from engine.declaration import Parameter
from engine.methods import DEFAULT_METHOD, METHOD_GROUPS, METHOD_NAMES, get_method


def list_methods() -> str:
    width = max(map(len, METHOD_NAMES))
    lines = []
    for group, names in METHOD_GROUPS.items():
        lines.append(group)
        for method in map(get_method, names):
            lines.append(wrapped(f"{method.label}. {method.summary}", f"  {method.name:{width}}  "))
        lines.append("")
    closing = f'The default is {DEFAULT_METHOD}. "cluster-studio methods NAME" lists the settings of one.'
    return "\n".join([*lines, wrapped(closing)])


def describe_method(name: str) -> str:
    method = get_method(name)
    width = max(len(parameter.name) for parameter in method.parameters)
    lines = [
        wrapped(f"{method.label}. {method.summary} {method.explanation}"),
        "",
        "Settings, for --set KEY=VALUE",
    ]
    for parameter in method.parameters:
        text = f"{meaning(parameter)} Takes {allowed_values(parameter)}. Default: {default_value(parameter)}."
        lines.append(wrapped(text, f"  {parameter.name:{width}}  "))
    return "\n".join([*lines, "", wrapped(method.citation, "Source: ")]).rstrip()


def meaning(parameter: Parameter) -> str:
    if parameter.only_when is None:
        return parameter.help
    other, values = parameter.only_when
    return f"{parameter.help} Used only when {other} is {' or '.join(map(setting_text, values))}."


def allowed_values(parameter: Parameter) -> str:
    if parameter.kind == "choice":
        return ", ".join(parameter.choices) + (", or rows of numbers" if parameter.accepts_array else "")
    if parameter.choices:
        return f"one or more of {', '.join(parameter.choices)}"
    return {"flag": "yes or no", "partitions": "column names"}.get(parameter.kind, parameter.limits)


def default_value(parameter: Parameter) -> str:
    return parameter.unset.lower() if parameter.default is None else setting_text(parameter.default)


def setting_text(value: object) -> str:
    """A value as it is typed after `--set`."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "not set" if value is None else f"{value:.6g}" if isinstance(value, float) else str(value)


def wrapped(text: str, lead: str = "") -> str:
    width = max(min(shutil.get_terminal_size((110, 24)).columns - 1, 110), len(lead) + 30)
    return textwrap.fill(
        text, width, initial_indent=lead, subsequent_indent=" " * len(lead), break_on_hyphens=False
    )
