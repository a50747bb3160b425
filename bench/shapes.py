#!/usr/bin/env python3
"""Prints LLVM IR of one shape, with about the given number of instructions."""

import argparse
from collections.abc import Callable, Iterable, Iterator
from functools import partial

Lines = Iterator[str]
OPERATIONS = ["add", "xor", "mul", "sub", "or", "and"]
DEEPEST_LOOP = 50
# Lanes wait for each part of a group at once, and docs/ir.md has the limit on that.
LARGEST_GROUP = 4000


def kernel(body: Iterable[str], name: str = "shape") -> Lines:
    """The body has a buffer %p, each lane's word %x of it, and a uniform %n. It defines %result."""
    yield f"define amdgpu_kernel void @{name}(ptr addrspace(1) %buffer, i32 %n) {{"
    yield "entry:"
    yield "%id = call i32 @llvm.amdgcn.workitem.id.x()"
    yield "%p = getelementptr i32, ptr addrspace(1) %buffer, i32 %id"
    yield "%x = load i32, ptr addrspace(1) %p"
    yield from body
    yield "store i32 %result, ptr addrspace(1) %p"
    yield "ret void"
    yield "}"


def mixed(size: int, reach: Callable[[int], int]) -> Lines:
    """Each value combines the one before it with one that lies reach(i) further back."""
    yield "%v0 = add i32 %x, %n"
    for i in range(1, size):
        back = i - 1 - reach(i)
        other = f"%v{back}" if 0 <= back < i - 1 else str(1000 + i)
        yield f"%v{i} = {OPERATIONS[i % 4]} i32 %v{i - 1}, {other}"
    yield f"%result = xor i32 %v{size - 1}, %x"


def block(size: int) -> Lines:
    return kernel(mixed(size, lambda i: 1 + i * 7 % 23))


def chain(size: int) -> Lines:
    return kernel(mixed(size, lambda _: 0))


def blocks(size: int) -> Lines:
    def body() -> Lines:
        count = size // 6
        yield "%v0 = add i32 %x, 1"
        yield "br label %join0"
        yield "join0:"
        for i in range(count):
            yield f"%c{i} = icmp ult i32 {'%n' if i % 2 else f'%v{i}'}, {i + 100}"
            yield f"br i1 %c{i}, label %then{i}, label %join{i + 1}"
            yield f"then{i}:"
            yield f"%t{i} = xor i32 %v{i}, {i + 7}"
            yield f"store volatile i32 %t{i}, ptr addrspace(1) %p"
            yield f"br label %join{i + 1}"
            yield f"join{i + 1}:"
            yield f"%v{i + 1} = phi i32 [%v{i}, %join{i}], [%t{i}, %then{i}]"
        yield f"%result = xor i32 %v{count}, %x"

    return kernel(body())


def loop_nest(nest: int, value: str, before: str) -> Lines:
    """Ends in the block %exit{nest}.0, with its sum in %sum{nest}."""
    for depth in range(DEEPEST_LOOP):
        at = f"{nest}.{depth}"
        latch = f"head{at}" if depth == DEEPEST_LOOP - 1 else f"exit{nest}.{depth + 1}"
        yield f"br label %head{at}"
        yield f"head{at}:"
        yield f"%i{at} = phi i32 [0, %{before}], [%next{at}, %{latch}]"
        yield f"%s{at} = phi i32 [{value}, %{before}], [%sum{nest}, %{latch}]"
        value, before = f"%s{at}", f"head{at}"
    yield f"%sum{nest} = mul i32 {value}, %x"
    for depth in reversed(range(DEEPEST_LOOP)):
        at = f"{nest}.{depth}"
        yield f"%next{at} = add i32 %i{at}, 1"
        yield f"%more{at} = icmp ult i32 %next{at}, %n"
        yield f"br i1 %more{at}, label %head{at}, label %exit{at}"
        yield f"exit{at}:"


def loops(size: int) -> Lines:
    def body() -> Lines:
        value, before = "%x", "entry"
        for nest in range(max(1, size // (6 * DEEPEST_LOOP))):
            yield from loop_nest(nest, value, before)
            value, before = f"%sum{nest}", f"exit{nest}.0"
        yield f"%result = xor i32 {value}, %x"

    return kernel(body())


def live(size: int) -> Lines:
    def body() -> Lines:
        count = size // 4
        for i in range(count):
            yield f"%v{i} = load volatile i32, ptr addrspace(1) %p"
        yield "%s0 = add i32 %x, %n"
        for i in range(count):
            yield f"%m{i} = xor i32 %s{i}, %v{count - 1 - i}"
            yield f"%r{i} = lshr i32 %m{i}, 3"
            yield f"%s{i + 1} = add i32 %m{i}, %r{i}"
        yield f"%result = xor i32 %s{count}, %x"

    return kernel(body())


def stores(size: int) -> Lines:
    def body() -> Lines:
        for i in range(size // 3):
            yield f"%a{i} = getelementptr i32, ptr addrspace(1) %p, i32 {i + i // 3 + 1}"
            yield f"%v{i} = {OPERATIONS[i % len(OPERATIONS)]} i32 %x, {i + 3}"
            yield f"store i32 %v{i}, ptr addrspace(1) %a{i}"
        yield "%result = add i32 %x, %n"

    return kernel(body())


def switch(size: int) -> Lines:
    def body() -> Lines:
        cases = range(size // 3)
        labels = " ".join(f"i32 {3 * i}, label %case{i}" for i in cases)
        yield f"switch i32 %n, label %end [{labels}]"
        for i in cases:
            yield f"case{i}:"
            yield f"%v{i} = {OPERATIONS[i % len(OPERATIONS)]} i32 %x, {i + 3}"
            yield f"store volatile i32 %v{i}, ptr addrspace(1) %p"
            yield "br label %end"
        yield "end:"
        yield "%result = phi i32 [%x, %entry], " + ", ".join(f"[%v{i}, %case{i}]" for i in cases)

    return kernel(body())


def store(value: object) -> str:
    return f"store volatile i32 {value}, ptr addrspace(1) %p"


def groups(size: int, each: int, group: Callable[[str, int, str], Lines]) -> Lines:
    """As few groups in a row as the limits allow, of parts with so many instructions `each`.

    A group has a name and a number of parts, takes a value, and defines %{name}.out.
    """

    def body() -> Lines:
        value, parts = "%x", max(2, size // each)
        for first in range(0, parts - 1, LARGEST_GROUP):
            name = f"g{first}"
            yield f"br label %{name}"
            yield f"{name}:"
            yield from group(name, min(LARGEST_GROUP, parts - first), value)
            value = f"%{name}.out"
        yield f"%result = xor i32 {value}, %x"

    return kernel(body())


def exits(size: int) -> Lines:
    """Divergent loops with many exits, each to a block of its own."""

    def loop(g: str, count: int, value: str) -> Lines:
        yield f"br label %{g}.0"
        yield f"{g}.0:"
        yield f"%{g}.i = phi i32 [{value}, %{g}], [%{g}.next, %{g}.{count}]"
        for i in range(count):
            yield f"%{g}.v{i} = xor i32 %{g}.i, {i + 7}"
            yield store(f"%{g}.v{i}")
            yield f"%{g}.c{i} = icmp ugt i32 %{g}.v{i}, %n"
            yield f"br i1 %{g}.c{i}, label %{g}.exit{i}, label %{g}.{i + 1}"
            yield from [f"{g}.exit{i}:", store(i), f"br label %{g}.end", f"{g}.{i + 1}:"]
        yield from [f"%{g}.next = add i32 %{g}.i, 1", f"br label %{g}.0", f"{g}.end:"]
        yield f"%{g}.out = phi i32 " + ", ".join(f"[%{g}.v{i}, %{g}.exit{i}]" for i in range(count))

    return groups(size, 6, loop)


def falling_cases(g: str, count: int, value: str, repeats: bool) -> Lines:
    labels = " ".join(f"i32 {3 * i}, label %{g}.{i}" for i in range(1, count))
    yield f"switch i32 {value}, label %{g}.0 [{labels}]"
    for i in range(count):
        before = (i - 1) % count
        fallen = f", [%{g}.v{before}, %{g}.{before}]" if i or repeats else ""
        yield f"{g}.{i}:"
        yield f"%{g}.in{i} = phi i32 [{value}, %{g}]{fallen}"
        yield f"%{g}.v{i} = {OPERATIONS[i % 4]} i32 %{g}.in{i}, {i + 3}"
        yield store(f"%{g}.v{i}")
        if repeats and i == count - 1:
            yield f"%{g}.more = icmp ult i32 %{g}.v{i}, %n"
            yield f"br i1 %{g}.more, label %{g}.0, label %{g}.{count}"
        else:
            yield f"br label %{g}.{i + 1}"
    yield f"{g}.{count}:"
    yield f"%{g}.out = add i32 %{g}.v{count - 1}, 1"


def fallthrough(size: int) -> Lines:
    """Divergent switches whose cases fall through."""
    return groups(size, 4, partial(falling_cases, repeats=False))


def entries(size: int) -> Lines:
    """Irreducible loops, which a divergent switch enters at any block."""
    return groups(size, 4, partial(falling_cases, repeats=True))


def ifs(size: int) -> Lines:
    """Nests of divergent branches."""

    def nest(g: str, count: int, value: str) -> Lines:
        for i in range(count):
            yield f"%{g}.c{i} = icmp ne i32 {value}, {i}"
            yield f"br i1 %{g}.c{i}, label %{g}.then{i}, label %{g}.join{i}"
            yield from [f"{g}.then{i}:", store(value)]
        for i in reversed(range(count)):
            yield from [f"br label %{g}.join{i}", f"{g}.join{i}:", store("%x")]
        yield f"%{g}.out = add i32 {value}, %n"

    return groups(size, 5, nest)


def variables(size: int) -> Lines:
    """As in unoptimised code: many private variables, each live across many divergent branches."""

    def body() -> Lines:
        count = size // 9
        for i in range(count):
            yield f"%a{i} = alloca i32, addrspace(5)"
            yield f"store i32 %x, ptr addrspace(5) %a{i}"
        for i in range(count):
            yield f"%c{i} = icmp eq i32 %x, {i}"
            yield f"br i1 %c{i}, label %then{i}, label %join{i}"
            yield from [f"then{i}:", f"%v{i} = load volatile i32, ptr addrspace(1) %p"]
            yield from [f"store i32 %v{i}, ptr addrspace(5) %a{i}", f"br label %join{i}"]
            yield f"join{i}:"
        for i in range(count):
            yield from [f"%r{i} = load i32, ptr addrspace(5) %a{i}", store(f"%r{i}")]
        yield "%result = add i32 %x, %n"

    return kernel(body())


def functions(size: int) -> Lines:
    for i in range(size // 10):
        yield from kernel(mixed(4, lambda _: 1), f"shape{i}")


PLAIN = [block, chain, blocks, loops, live, stores, switch, functions]
SHAPES = {shape.__name__: shape for shape in [*PLAIN, exits, fallthrough, entries, ifs, variables]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shape", choices=SHAPES)
    parser.add_argument("size", type=int)
    options = parser.parse_args()
    print('target triple = "amdgcn-amd-amdhsa"')
    print("declare i32 @llvm.amdgcn.workitem.id.x()")
    for line in SHAPES[options.shape](max(options.size, 10)):
        print(line)


if __name__ == "__main__":
    main()
