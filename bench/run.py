#!/usr/bin/env python3
"""Times eggcn beside llc-22, on generated shapes or on the given files, and prints a table.

Times are user and system time with start-up, on one thread: the best of the runs. Memory is the
peak resident set, which GNU time measures. A figure after ">" is that of a run stopped at the time
limit. Growth is from the shape's size before, and the ratio is llc's figure over eggcn's.
"""

import argparse
import os
import resource
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from shapes import SHAPES

BENCH = Path(__file__).resolve().parent
ENOUGH_SECONDS = 10.0  # a command that has taken this long in all is not run again
MOST_RUNS = 5
COLUMNS = ["size", "s", "MiB", "growth: time", "memory", "llc s", "MiB", "ratio: time", "memory"]


@dataclass(frozen=True)
class Cost:
    seconds: float
    mebibytes: float
    is_stopped: bool  # at the time limit, so that both figures are lower bounds


def run_once(command: list[str], limit: int) -> Cost | None:
    """What the command cost, unless it failed."""
    with tempfile.TemporaryFile("w+") as errors:
        process = subprocess.Popen(
            ["time", "--format=%M", *command],
            stderr=errors,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_CPU, (limit, limit)),
        )
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        errors.seek(0)
        lines = errors.read().splitlines()
    is_stopped = process.returncode - 128 in (signal.SIGKILL, signal.SIGXCPU)
    if process.returncode == 0 or is_stopped:
        return Cost(usage.ru_utime + usage.ru_stime, int(lines[-1]) / 1024, is_stopped)
    print(lines[0], file=sys.stderr)
    return None


def measure(command: list[str], limit: int) -> Cost | None:
    costs: list[Cost] = []
    while len(costs) < MOST_RUNS and sum(cost.seconds for cost in costs) < ENOUGH_SECONDS:
        if (cost := run_once(command, limit)) is None or cost.is_stopped:
            return cost
        costs.append(cost)
    return min(costs, key=lambda cost: cost.seconds)


def cells(cost: Cost | None) -> list[str]:
    if cost is None:
        return ["", ""]
    mark = ">" * cost.is_stopped
    return [f"{mark}{cost.seconds:.3f}", f"{mark}{cost.mebibytes:.0f}"]


def ratios(cost: Cost | None, base: Cost | None) -> list[str]:
    """How many times the time and the memory of `base` it takes."""
    if cost is None or base is None or base.is_stopped:
        return ["", ""]
    mark = ">" * cost.is_stopped
    both = [cost.seconds / base.seconds, cost.mebibytes / base.mebibytes]
    return [f"{mark}{ratio:.1f}" for ratio in both]


def inputs(options: argparse.Namespace, scratch: Path) -> Iterator[tuple[str, str, Path]]:
    """Each input's name, its size if it is generated, and its file."""
    for path in options.paths:
        for source in sorted(path.rglob("*.ll")) if path.is_dir() else [path]:
            yield str(source), "", source
    for shape in [] if options.paths else options.shapes:
        for size in options.sizes:
            with (source := scratch / "shape.ll").open("w") as file:
                generate = [sys.executable, str(BENCH / "shapes.py"), shape, str(size)]
                subprocess.run(generate, stdout=file, check=True)
            yield shape, str(size), source


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="*", type=Path, help=".ll files, or folders of them")
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=list(SHAPES))
    parser.add_argument("--sizes", nargs="+", type=int, default=[1000, 10000, 100000])
    parser.add_argument("--eggcn", default=str(BENCH.parent / "target/release/eggcn"))
    parser.add_argument("--llc", default="llc-22", help="an empty name leaves llc out")
    parser.add_argument("--mcpu", default="gfx900")
    parser.add_argument("-O", dest="level", default="2", help="for eggcn; llc runs at -O2")
    parser.add_argument("--limit", type=int, default=60, help="seconds for one run")
    return parser.parse_args()


def main() -> int:
    options = parse_options()
    failed = False
    smaller: dict[str, Cost | None] = {}
    print("| input |", " | ".join(COLUMNS), "|\n|---|" + "--:|" * len(COLUMNS))
    with tempfile.TemporaryDirectory() as scratch:
        for name, size, source in inputs(options, Path(scratch)):
            flags = [f"-mcpu={options.mcpu}", "-filetype=obj", str(source), "-o", f"{scratch}/a.o"]
            ours = measure([options.eggcn, f"-O{options.level}", "-j1", *flags], options.limit)
            theirs = measure([options.llc, "-O2", *flags], options.limit) if options.llc else None
            growth, smaller[name] = ratios(ours, smaller.get(name)), ours
            row = [name, size, *cells(ours), *growth, *cells(theirs), *ratios(theirs, ours)]
            print("|", " | ".join(row), "|", flush=True)
            failed |= ours is None or ours.is_stopped
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
