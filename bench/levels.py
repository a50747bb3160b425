#!/usr/bin/env python3
"""Compiles at -O2 and at -O3, and fails if any function is worse at -O3.

It also prints how often extraction was proved optimal, and the mean gap to the lower bound.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import geometric_mean, mean
from typing import Any

Functions = dict[tuple[str, str], dict[str, Any]]


def compile_at(level: int, options: argparse.Namespace) -> Functions:
    """The --stats of each function that compiles, by file and name."""
    with tempfile.TemporaryDirectory() as scratch:
        command = [options.eggcn, "compile", *options.paths, "--mcpu", options.mcpu, f"-O{level}"]
        command += ["--emit", "obj", "--out-dir", scratch, "--keep-going", "--stats", "json"]
        stats = subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout
    return {(entry["file"], entry["name"]): entry for entry in json.loads(stats)["functions"]}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+", help=".ll files, or folders of them")
    parser.add_argument("--eggcn", default=Path(__file__).parents[1] / "target/release/eggcn")
    parser.add_argument("--mcpu", default="gfx900")
    options = parser.parse_args()

    base, best = compile_at(2, options), compile_at(3, options)
    worse = [key for key in base if key not in best or best[key]["cycles"] > base[key]["cycles"]]
    for file, name in worse:
        print(f"worse at -O3: {file}: {name}")
    both = [key for key in base if key in best and best[key]["cycles"] and best[key]["cost"]]
    cycles = geometric_mean(best[key]["cycles"] / base[key]["cycles"] for key in both)
    optimal = mean(best[key]["optimal"] for key in both)
    gap = mean(1 - best[key]["lower_bound"] / best[key]["cost"] for key in both)
    print(
        f"functions={len(base)} cycles={cycles:.3f} worse={len(worse)}",
        f"optimal={optimal:.3f} gap={gap:.4f}",
    )
    return int(bool(worse))


if __name__ == "__main__":
    sys.exit(main())
