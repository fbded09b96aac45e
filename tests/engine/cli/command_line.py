"""Running `cluster-studio` from a test."""

import csv
import io
import json
import os
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

import main
from tests.engine.methods.contract import assert_plain_line, three_groups

ROOT = Path(main.__file__).parent


def call(*words):
    """The exit status, standard output and standard error."""
    with redirect_stdout(io.StringIO()) as output, redirect_stderr(io.StringIO()) as errors:
        try:
            status = main.main([str(word) for word in words])
        except SystemExit as end:
            status = end.code
    return status, output.getvalue(), errors.getvalue()


def summary_of(*words):
    status, output, errors = call("run", *words, "--json")
    assert (status, errors) == (0, "")
    return json.loads(output, parse_constant=lambda name: 1 / 0)


def refusal_of(*words):
    status, output, errors = call("run", *words)
    assert (status, output) == (2, "")
    assert_plain_line(errors.removesuffix("\n"))
    return errors


def in_own_process(code, *words, folder=ROOT, **environment):
    """Run Python `code` with `sys` and `main` imported. An empty variable is removed."""
    variables = {key: value for key, value in {**os.environ, **environment}.items() if value}
    command = [sys.executable, "-c", f"import sys, main\n{code}", *map(str, words)]
    return subprocess.run(command, cwd=folder, env=variables, capture_output=True, timeout=300)


def write_groups(path, seed=0, heading="width,height,weight,kind"):
    """A table of 60 rows in groups of 24, 20 and 16."""
    data, groups = three_groups(seed=seed)
    rows = [f"{a:.3f},{b:.3f},{c:.3f},{'ABC'[group]}" for (a, b, c), group in zip(data, groups, strict=True)]
    path.write_text("\n".join([heading, *rows]) + "\n", encoding="utf-8")
    return path


def columns_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return {name: cells for name, *cells in zip(*csv.reader(file), strict=True)}
