"""Turns a compute or fragment shader, in GLSL or SPIR-V, into the LLVM IR that RADV makes of it."""

import argparse
import json
import math
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from feed import feeding_shader
from vulkan import COMPUTE, FRAGMENT, VERTEX, Binding, Device, VulkanError

SPIRV_MAGIC = b"\x03\x02\x23\x07"
FAMILIES = ["tonga", "fiji", "polaris10", "polaris11", "stoney", "vega10", "vega20", "raven"]
# The last three let OpenGL's dialect through: loose uniforms, and no locations or bindings.
GLSLANG_FLAGS = ["--target-env", "vulkan1.2", "-R", "--aml", "--amb"]
# Vulkan's descriptor type for each list of spirv-cross, and for a texel buffer in that list.
DESCRIPTOR_TYPES = {
    "separate_samplers": (0, 0),
    "textures": (1, 4),
    "separate_images": (2, 4),
    "images": (3, 5),
    "ubos": (6, 6),
    "ssbos": (7, 7),
    "subpass_inputs": (10, 10),
}
Reflection = dict[str, Any]


class Refusal(Exception):
    pass


def tool(*command: str | Path) -> str:
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    if done.returncode:
        raise Refusal(f"{command[0]} failed:\n{done.stdout}{done.stderr}".rstrip())
    return done.stdout


def to_spirv(source: Path, output: Path) -> bytes:
    contents = source.read_bytes()
    if contents.startswith(SPIRV_MAGIC):
        output.write_bytes(contents)
    else:
        tool("glslangValidator", *GLSLANG_FLAGS, "-o", output, source.resolve())
    return output.read_bytes()


def bindings(reflection: Reflection) -> list[Binding]:
    found = {}
    for name, types in DESCRIPTOR_TYPES.items():
        for resource in reflection.get(name, []):
            place = (resource.get("set", 0), resource.get("binding", 0))
            count = max(1, math.prod(resource.get("array", [])))
            found[place] = Binding(*place, types[resource["type"].endswith("Buffer")], count)
    return list(found.values())


def translate(source: Path, family: str, scratch: Path) -> str:
    code = to_spirv(source, scratch / "shader.spv")
    reflection = json.loads(tool("spirv-cross", scratch / "shader.spv", "--reflect"))
    entry = reflection["entryPoints"][0]
    if entry["mode"] not in ("comp", "frag"):
        raise Refusal("only compute and fragment shaders are supported")
    device = Device(family)
    layout = device.layout(bindings(reflection))
    if entry["mode"] == "comp":
        stage = device.stage(COMPUTE, code, entry["name"])
        return device.llvm_ir(device.compute_pipeline(stage, layout), 0)
    glsl = tool("spirv-cross", scratch / "shader.spv", "--vulkan-semantics", "--version", "450")
    (scratch / "feed.vert").write_text("\n".join(feeding_shader(glsl)))
    feed = device.stage(VERTEX, to_spirv(scratch / "feed.vert", scratch / "feed.spv"), "main")
    outputs = reflection.get("outputs", [])
    targets = max((it["location"] + math.prod(it.get("array", [])) for it in outputs), default=0)
    stages = [feed, device.stage(FRAGMENT, code, entry["name"])]
    return device.llvm_ir(device.graphics_pipeline(stages, layout, targets), 1)


def main() -> int:
    parser = argparse.ArgumentParser(prog="shader-to-ir", description=__doc__)
    parser.add_argument("shader", type=Path, help="a .comp or .frag file, or SPIR-V")
    parser.add_argument("--family", choices=FAMILIES, default="vega10", help="vega10 is gfx900")
    options = parser.parse_args()
    try:
        with tempfile.TemporaryDirectory() as scratch:
            sys.stdout.write(translate(options.shader, options.family, Path(scratch)))
    except (Refusal, VulkanError, OSError) as error:
        print(f"error: {options.shader}: {error}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
