"""Checks on a request's files, made before any work."""

import sys
from collections.abc import Sequence
from contextlib import suppress
from itertools import combinations, product
from pathlib import Path

from engine.cli.request import Request
from engine.errors import InputError
from engine.project import SUFFIX
from engine.support.paths import followed
from engine.support.writing import check_writable
from engine.tables.export import EXPORT_SUFFIXES


def check_paths(request: Request) -> None:
    if request.assign_out and not request.assign:
        raise InputError("--assign-out needs --assign, which names the table whose rows to assign.")
    check_targets(request.inputs, request.outputs)
    require_suffix("--out", request.out, tuple(EXPORT_SUFFIXES))
    require_suffix("--assign-out", request.assign_out, tuple(EXPORT_SUFFIXES))
    require_suffix("--save-project", request.save_project, (SUFFIX,))


def check_targets(inputs: Sequence[Path], outputs: Sequence[tuple[str, Path]]) -> None:
    """Each output comes with the option that names it."""
    for source, (option, target) in product(inputs, outputs):
        if _same_file(source, target):
            raise InputError(f"{option} would write over the input {source.name}. Choose another name.")
    for (option, target), (other_option, other) in combinations(outputs, 2):
        if _same_file(target, other):
            raise InputError(
                f"{option} and {other_option} would both write {target.name}. Give each its own file."
            )
    for _, target in outputs:
        check_writable(target)


def require_suffix(option: str, path: Path | None, suffixes: tuple[str, ...]) -> None:
    if path is not None and path.suffix.lower() not in suffixes:
        raise InputError(f"{option} cannot write {path.name}. End the name with {' or '.join(suffixes)}.")


def _same_file(first: Path, second: Path) -> bool:
    first, second = followed(first), followed(second)
    with suppress(OSError):
        return first.samefile(second)
    with suppress(OSError):  # one is yet to be made, so only its folder and name can tell
        ignores_case = sys.platform in ("win32", "darwin")
        names = {path.name.casefold() if ignores_case else path.name for path in (first, second)}
        return len(names) == 1 and first.parent.samefile(second.parent)
    return False
