"""Time Cluster Studio beside its peers: `python -m tests.benchmarks.speed [PATTERN]`."""

import argparse
import os
import platform
import re
import sys
from importlib import import_module
from pathlib import Path

from engine.support.memory import size_in_words
from engine.support.threads import core_count
from tests.benchmarks.harness import OURS, Timing, measure

HEADINGS = (
    "Job",
    "Ours",
    "Fastest peer",
    "Ratio",
    "Target",
    "Peak memory (peer's)",
    "Answers",
    "Other peers",
)


def find_jobs(pattern):
    """Each job whose name or file matches, with the name of its module."""
    for path in sorted(Path(__file__).parent.glob("jobs_*.py")):
        module_name = f"tests.benchmarks.{path.stem}"
        for job in import_module(module_name).JOBS:
            if re.search(pattern, f"{path.stem} {job.name}", re.IGNORECASE):
                yield module_name, job


def report(job, ours, peers):
    """The cells of a job's line, and whether we ran and agreed with every peer that did."""
    if not isinstance(ours, Timing):
        return (job.name, ours, *[""] * (len(HEADINGS) - 2)), False
    timed = {name: timing for name, timing in peers.items() if isinstance(timing, Timing)}
    fastest = min(timed, key=lambda name: timed[name].seconds, default=None)
    differing = [name for name, timing in timed.items() if not job.agree(ours.answer, timing.answer)]
    memory, ratio, answers = size_in_words(ours.peak_bytes), "", ""
    if fastest:
        memory += f" ({size_in_words(timed[fastest].peak_bytes)})"
        ratio = f"{timed[fastest].seconds / ours.seconds:.1f}x"
        answers = f"DIFFER from {', '.join(differing)}" if differing else "agree"
    cells = (
        job.name,
        _outcome(ours),
        f"{fastest} {_outcome(timed[fastest])}" if fastest else "",
        ratio,
        "; ".join(_targets(job, ours, timed.get(fastest))),
        memory,
        answers,
        "; ".join(f"{name} {_outcome(timing)}" for name, timing in peers.items() if name != fastest),
    )
    return cells, not differing


def _outcome(timing):
    return f"{timing.seconds:.3g} s" if isinstance(timing, Timing) else timing


def _targets(job, ours, peer):
    def judged(target, is_met):
        return f"{target}: {'met' if is_met else 'MISSED'}"

    if job.target and peer:
        yield judged(f"{job.target:g}x", peer.seconds >= job.target * ours.seconds)
    elif job.target:
        yield f"{job.target:g}x: no peer ran"
    if job.memory_target and peer:
        is_met = ours.peak_bytes <= job.memory_target * peer.peak_bytes
        yield judged(f"{job.memory_target:.0%} of the memory", is_met)
    if job.memory_limit:
        yield judged(f"within {size_in_words(job.memory_limit)}", ours.peak_bytes <= job.memory_limit)


def _print_line(cells):
    print("|", " | ".join(cells), "|", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="a regular expression for the jobs to run")
    jobs = list(find_jobs(parser.parse_args().pattern))
    if not jobs:
        parser.error("no job matches")
    for name in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):  # lets each child's BLAS pick its best kernel
        os.environ.pop(name, None)
    print(f"{platform.system()} {platform.machine()}, {core_count()} cores\n")
    _print_line(HEADINGS)
    _print_line(["---"] * len(HEADINGS))
    all_sound = True
    for module_name, job in jobs:
        ours = measure(module_name, job.name, OURS)
        peers = {name: measure(module_name, job.name, name) for name in job.peers}
        cells, is_sound = report(job, ours, peers)
        _print_line(cells)
        all_sound &= is_sound
    return 0 if all_sound else 1


if __name__ == "__main__":
    sys.exit(main())
