"""Writes the vertex shader that a fragment shader needs to become a pipeline."""

import itertools
import re
from collections.abc import Iterator

# These match declarations as spirv-cross prints them.
NAME_AND_LENGTHS = r" (?P<name>\w+)(?P<lengths>(?:\[\d+\])*);"
MEMBER = re.compile(r"(?P<type>\w+)" + NAME_AND_LENGTHS)
STRUCT = re.compile(r"^struct (?P<type>\w+)(?P<body>\n\{[^}]*\});", re.MULTILINE)
INPUT = re.compile(
    r"^(?:layout\(.*\) )?(?:\w+ )*in (?P<type>\w+)(?P<body>\n\{[^}]*\})?" + NAME_AND_LENGTHS,
    re.MULTILINE,
)


def feeding_shader(fragment_shader: str) -> Iterator[str]:
    """Its outputs are such that RADV can neither fold them into the reader nor merge them."""
    structs = list(STRUCT.finditer(fragment_shader))
    inputs = [it for it in INPUT.finditer(fragment_shader) if not it["name"].startswith("gl_")]
    bodies = {it["type"]: it["body"] for it in structs + inputs if it["body"]}
    yield from re.findall(r"^#(?:version|extension) .*", fragment_shader, re.MULTILINE)
    yield from (it[0] for it in structs)
    yield from (re.sub(r"\bin\b", "out", it[0], count=1) for it in inputs)
    yield "layout(push_constant) uniform FeedSource { float feed_scale; };"
    yield "void main() { float feed = feed_scale * gl_VertexIndex; gl_Position = vec4(feed);"
    for variable in inputs:
        yield from assignments("", variable, bodies)
    yield "}"


def assignments(prefix: str, declaration: re.Match[str], bodies: dict[str, str]) -> Iterator[str]:
    """Statements that give every number in a variable or member a value of its own."""
    kind = declaration["type"]
    ranges = [range(int(length)) for length in re.findall(r"\d+", declaration["lengths"])]
    for indices in itertools.product(*ranges):
        place = prefix + declaration["name"] + "".join(f"[{index}]" for index in indices)
        if kind in bodies:
            for member in MEMBER.finditer(bodies[kind]):
                yield from assignments(f"{place}.", member, bodies)
        else:
            values = ", ".join(["feed = 9 * sin(feed)"] * numbers_in(kind))
            yield f"{place} = {kind}({values});"


def numbers_in(kind: str) -> int:
    """For a scalar, vector or matrix type."""
    shape = re.search(r"(vec|mat)(\d)x?(\d)?$", kind)
    if not shape:
        return 1
    return int(shape[2]) * (int(shape[3] or shape[2]) if shape[1] == "mat" else 1)
