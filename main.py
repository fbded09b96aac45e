"""Cluster Studio's entry point. Everything heavy is imported late, so that the window opens fast."""

import argparse
import atexit
import errno
import gc
import io
import os
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NoReturn

BAD_INPUT = 2
INTERRUPTED = 130

_OTHER_COMMANDS = """\
without a window:
  cluster-studio run FILE ...         cluster a table; "cluster-studio run --help" lists the options
  cluster-studio experiment FILE ...  compare methods on several tables
  cluster-studio methods [NAME]       list the methods, or the settings of one
"""


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        _fail(f'{message[:1].upper()}{message[1:]}. See "{self.prog} --help".')


def main(arguments: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if arguments is None else arguments)
    # The engine has its own threads. BLAS's wait for each other by spinning, which stalls a busy computer.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # they are None under the windowed launcher
            stream.reconfigure(errors="backslashreplace")
    try:
        if words[:1] in (["run"], ["experiment"]):
            if arguments is None:
                _collect_less()
            return _in_terminal(_run if words[0] == "run" else _experiment, words[1:])
        if words[:1] == ["methods"]:
            return _list_methods(words[1:])
        return _open_window(words)
    except KeyboardInterrupt:
        _fail("Stopped.", INTERRUPTED)


def _open_window(words: list[str]) -> int:
    parser = _parser("", "Cluster analysis without programming. Opens the window.", _OTHER_COMMANDS)
    parser.add_argument("file", metavar="FILE", nargs="?", type=Path, help="a table or project to open")
    parser.add_argument("--version", action="store_true", help="show the version and exit")
    options = parser.parse_args(words)
    if options.version:
        from engine.support.version import VERSION

        return _show(f"Cluster Studio {VERSION}")
    _require_libraries(needs_display=True)
    from engine.support.diagnostics import catch_crashes
    from gui.shell.application import launch

    catch_crashes()
    return launch(options.file)


def _list_methods(words: list[str]) -> int:
    _require_processor()
    from engine.cli.listing import describe_method, list_methods
    from engine.methods import METHOD_NAMES

    parser = _parser("methods", "List the methods, or the settings that --set takes for one of them.")
    parser.add_argument("name", metavar="NAME", nargs="?", type=str.lower, choices=METHOD_NAMES)
    name = parser.parse_args(words).name
    return _show(describe_method(name) if name else list_methods())


def _run(words: list[str]) -> str:
    from engine.cli.arguments import DESCRIPTION, EXAMPLES, add_arguments, request_from

    parser = _parser("run", DESCRIPTION, EXAMPLES)
    add_arguments(parser)
    request = request_from(parser.parse_args(words))
    from engine.cli.execute import analyse, write_files
    from engine.cli.paths import check_paths
    from engine.cli.summary import as_json, as_text

    check_paths(request)
    if request.data:
        from gui.export.data import check_data, write_data

        check_data(request.data)
    if draws := bool(request.figures or request.report):
        _require_libraries(needs_display=False)
        from gui.export.headless import check_outputs, write_outputs

        check_outputs(request.figures, request.report)
    outcome = analyse(request)
    if request.data:  # these first, so that a view that does not apply leaves no table
        write_data(outcome.run, request.data)
    if draws:
        write_outputs(outcome.run, request.figures, request.report)
    notes = write_files(request, outcome)
    return (as_json if request.as_json else as_text)(request, outcome, notes)


def _experiment(words: list[str]) -> str:
    from engine.cli.experiment_arguments import DESCRIPTION, EXAMPLES, add_arguments

    parser = _parser("experiment", DESCRIPTION, EXAMPLES)
    add_arguments(parser)
    options = parser.parse_args(words)
    from engine.cli.experiment import REPORT_SUFFIXES, as_json, as_text, carry_out

    if reports := [path for path in options.out if path.suffix.lower() in REPORT_SUFFIXES]:
        _require_libraries(needs_display=False)
    summary, outcomes = carry_out(options)
    if reports:
        from gui.experiment.report import write_reports

        write_reports(summary, reports)
    return as_json(summary, outcomes, options.out) if options.json else as_text(summary, options.out)


def _in_terminal(command: Callable[[list[str]], str], words: list[str]) -> int:
    """Print what `command` gives, or one line on why it could not."""
    from engine.cli.terminal import terminal_job
    from engine.errors import Cancelled, InputError

    _require_processor()
    from engine.cli.compiling import help_with_compiling

    try:
        with terminal_job(), help_with_compiling():
            text = command(words)
    except InputError as error:
        _fail(str(error))
    except MemoryError:
        _fail("The memory ran out. Use fewer rows or features, or close other programs.")
    except OSError as error:
        _fail(f"The system refused a file that the run needs: {error}.")
    except Cancelled:
        raise KeyboardInterrupt from None
    return _show(text)


def _collect_less() -> None:
    """Searching the libraries for garbage, as they load and at exit, takes a tenth of a short run."""
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)


def _parser(command: str, description: str, epilog: str | None = None) -> _Parser:
    return _Parser(
        prog=f"cluster-studio {command}".strip(),
        description=description,
        epilog=epilog,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )


def _require_processor() -> None:
    from engine.support.processor import processor_problem

    if problem := processor_problem():
        _fail(problem)


def _require_libraries(needs_display: bool) -> None:
    from gui.system.libraries import missing_libraries

    if advice := missing_libraries(needs_display):
        _fail(advice)


def _show(text: str) -> int:
    try:
        print(text, flush=True)
    except OSError as error:
        # Python would try again as it exits, and complain at length.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if error.errno not in (errno.EPIPE, errno.EINVAL):  # a closed pipe is the second on Windows
            _fail(f"The output was not written: {error.strerror}.")
    return 0


def _fail(message: str, status: int = BAD_INPUT) -> NoReturn:
    if sys.stderr is not None:
        print(" ".join(message.splitlines()), file=sys.stderr)
    raise SystemExit(status)


if __name__ == "__main__":
    sys.exit(main())
