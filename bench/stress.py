#!/usr/bin/env python3
"""Verifies programs from llvm-stress, and fails on a crash, a hang or wrong code.

Nearly every such program is undefined or endless, which leaves nothing to compare. So each is
compiled as it is, and verified as a kernel that is defined and shows its values.
"""

import argparse
import json
import random
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

Lines = Iterator[str]
TYPE = r"(<\d+ x \w+>|\w+)"
VALUE = r"(<[^>]*>|splat \([^)]*\)|[^\s,]+)"
TARGETS = [("gfx900", "amd-amdhsa"), ("tonga", "amd-amdhsa"), ("gfx906", "mesa-mesa3d")]
BACKWARD_JUMPS = 5
SECONDS = 60

# Each lane has three pointers, and a place for its values, of 128 bytes each.
PROLOGUE = """define amdgpu_kernel void @stress(
ptr addrspace(1) align 16 %buffer, i32 %a, i64 %arg4, i8 %arg5)
"amdgpu-flat-work-group-size"="1,4" {{
%id = call i32 @llvm.amdgcn.workitem.id.x()
%own = getelementptr [512 x i8], ptr addrspace(1) %buffer, i32 %id
%arg0 = addrspacecast ptr addrspace(1) %own to ptr
%arg1 = getelementptr i8, ptr %arg0, i32 128
%arg2 = getelementptr i8, ptr %arg0, i32 256
%shown = getelementptr i8, ptr addrspace(1) %own, i32 384
%filling = load <32 x i32>, ptr addrspace(1) %shown, align 16
%arg3 = add i32 %a, {spread}
%fuel = alloca i32
store i32 {fuel}, ptr %fuel"""


class Outcome(NamedTuple):
    name: str
    cause: str
    program: str


def length(vector: str) -> int:
    return int(vector[1:].split()[0])


def width(integer: str) -> int:
    return int(integer.rstrip(">").split("i")[-1])


def splat(ty: str, number: int) -> str:
    return f"splat (i{width(ty)} {number})" if ty.startswith("<") else str(number)


def result_type(line: str) -> str | None:
    if cast := re.search(rf" to {TYPE}$", line):
        return cast[1]
    if compare := re.search(rf"= [if]cmp \w+ {TYPE}", line):
        return re.sub(r"\w+(?=>?$)", "i1", compare[1])
    if extract := re.search(r"= extractelement <\d+ x (\w+)>", line):
        return extract[1]
    other = re.search(rf"= select {TYPE} {VALUE}, {TYPE}", line)
    return other[3] if other else next(iter(re.findall(rf"= \w+ {TYPE}", line)), None)


def defined(line: str, new: str) -> Lines:
    """What stands for an instruction so that it is defined. New values begin with `new`."""
    if match := re.match(r"(%\w+) = alloca", line):
        yield f"{match[1]} = alloca [128 x i8], align 16"
        yield f"store <32 x i32> %filling, ptr {match[1]}, align 16"
    elif match := re.match(r"(.* = (?:extract|insert)element (<.*?>) .*, i32) (\S+)$", line):
        yield f"{new} = urem i32 {match[3]}, {length(match[2])}"
        yield f"{match[1]} {new}"
    elif match := re.match(rf"(.* = (?:shl|lshr|ashr) {TYPE} {VALUE},) (.*)", line):
        yield f"{new} = and {match[2]} {match[4]}, {splat(match[2], width(match[2]) - 1)}"
        yield f"{match[1]} {new}"
    elif match := re.match(rf"(.* =) ([su])(div|rem) {TYPE} {VALUE}, (.*)", line):
        result, sign, operation, ty, dividend, divisor = match.groups()
        yield f"{new}.even = shl {ty} {divisor}, {splat(ty, 2 if width(ty) > 1 else 0)}"
        yield f"{new} = or {ty} {new}.even, {splat(ty, 1)}"
        yield f"{result} {sign if width(ty) > 1 else 'u'}{operation} {ty} {dividend}, {new}"
    elif match := re.match(rf"(.* =) (fpto[su]i) (.*) to {TYPE}", line):
        yield f"{match[1]} call {match[4]} @llvm.{match[2]}.sat({match[3]})"
    elif match := re.match(r"br i1 (\S+), (.*)", line):
        yield f"{new}.before = load i32, ptr %fuel"
        yield f"{new}.has_fuel = icmp ne i32 {new}.before, 0"
        yield f"{new} = and i1 {match[1]}, {new}.has_fuel"
        yield f"{new}.spent = zext i1 {new} to i32"
        yield f"{new}.after = sub i32 {new}.before, {new}.spent"
        yield f"store i32 {new}.after, ptr %fuel"
        yield f"br i1 {new}, {match[2]}"
    else:
        yield re.sub(r"align (32|64|128)$", "align 16", line)


def adapted(program: str, seed: int, is_steered: bool) -> Lines:
    """A steered program branches on its arguments, as its own conditions may be left open."""
    chance = random.Random(seed)
    yield PROLOGUE.format(spread=chance.choice(["0", "%id"]), fuel=BACKWARD_JUMPS)
    yield "br label %BB"
    body = re.sub(r"%(\d)\b", r"%arg\1", program.split("{\n", 1)[1])
    body = re.sub(r"\b(undef|poison)\b", "zeroinitializer", body)
    for number, line in enumerate(map(str.strip, body.splitlines())):
        if is_steered and line.startswith("br i1"):
            yield f"%way{number} = icmp ult i32 %arg3, {chance.randrange(8)}"
            line = re.sub(r"i1 \S+,", f"i1 %way{number},", line)
        yield from defined(line, f"%new{number}")
        ty = result_type(line)
        if ty and "ptr" not in ty and "alloca" not in line and chance.random() < 0.7:
            yield f"store volatile {ty} {line.split()[0]}, ptr addrspace(1) %shown, align 16"


def check(command: list[str], program: str, seed: int) -> Outcome:
    processor, system = TARGETS[seed % len(TARGETS)]
    command = [*command, "-", "--mcpu", processor, "--mtriple", f"amdgcn-{system}"]
    try:
        run = subprocess.run(
            command, input=program, capture_output=True, text=True, timeout=SECONDS
        )
    except subprocess.TimeoutExpired:
        return Outcome("hung", "", program)
    if run.returncode not in (0, 1) or not run.stdout:
        return Outcome("refused" if run.returncode == 1 else "crashed", run.stderr, program)
    if "verify" not in command:
        return Outcome("compiled", "", program)
    [function] = json.loads(run.stdout)["functions"]
    is_refused = function["why"].startswith("it does not compile")
    return Outcome("refused" if is_refused else function["verdict"], function["why"], program)


def outcomes(seed: int, size: int, eggcn: str) -> Iterator[tuple[str, Outcome]]:
    program = subprocess.check_output(
        ["llvm-stress-22", f"-seed={seed}", f"-size={size}"], text=True
    )
    yield "original", check([eggcn, "compile"], program, seed)
    for is_steered in False, True:
        kernel = "\n".join(adapted(program, seed, is_steered))
        outcome = check([eggcn, "verify", "--no-proof", "--json"], kernel, seed)
        if outcome.name != "unchecked":
            break
    yield "adapted", outcome


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--eggcn", default=str(Path(__file__).parents[1] / "target/release/eggcn"))
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=5000)
    parser.add_argument("--size", type=int, default=100, help="for llvm-stress")
    parser.add_argument("--keep", type=Path, help="a folder for the programs that fail")
    options = parser.parse_args()

    counts: Counter[tuple[str, str, str]] = Counter()
    failed = False
    for seed in range(options.first, options.first + options.count):
        for form, (name, cause, program) in outcomes(seed, options.size, options.eggcn):
            if name in ("differs", "crashed", "hung"):
                failed = True
                print(f"{form} {seed}: {name}: {cause}", flush=True)
                if options.keep:
                    (options.keep / f"{form}-{seed}.ll").write_text(program)
            has_cause = name in ("refused", "unchecked")
            counts[form, name, cause.split("\n")[0] if has_cause else ""] += 1
    for key, count in sorted(counts.items()):
        print(count, *key)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
