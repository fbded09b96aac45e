"""Write docs/parameters.md from the methods' declarations: `python -m docs.make_parameters`."""

from pathlib import Path

from engine.cli.listing import allowed_values, default_value, meaning
from engine.declaration import Method, Parameter
from engine.methods import METHOD_GROUPS, get_method

PAGE = Path(__file__).with_name("parameters.md")

_INTRODUCTION = """\
# Method settings

A setting has the same name after `--set`, in a recipe and in `engine.cluster`; the window shows its label.
A dagger (†) marks those under Advanced. A setting whose default is found from the data also takes `auto`.
Every method accepts `seed`, whether it needs one or not.

This page is generated from the methods' declarations by `python -m docs.make_parameters`."""


def page() -> str:
    parts = [_INTRODUCTION]
    for group, names in METHOD_GROUPS.items():
        parts += [f"## {group}", *(_section(get_method(name)) for name in names)]
    return "\n\n".join(parts) + "\n"


def _section(method: Method) -> str:
    table = [
        "| Setting | Label | Default | Takes | Meaning |",
        "|---|---|---|---|---|",
        *map(_row, method.parameters),
    ]
    return "\n\n".join([f"### {method.label}: `{method.name}`", method.summary, "\n".join(table)])


def _row(parameter: Parameter) -> str:
    label = parameter.label + (" †" if parameter.advanced else "")
    cells = [
        f"`{parameter.name}`",
        label,
        default_value(parameter),
        allowed_values(parameter),
        meaning(parameter),
    ]
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8", newline="\n")
