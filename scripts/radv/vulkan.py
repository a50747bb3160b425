"""Just enough of Vulkan to build a pipeline on RADV without a GPU and read its LLVM IR."""

import ctypes
import os
from collections.abc import Sequence
from ctypes import c_char_p, c_float, c_size_t, c_uint32, c_uint64, c_void_p
from dataclasses import dataclass
from pathlib import Path
from typing import Any

VERTEX, FRAGMENT, COMPUTE = 0x1, 0x10, 0x20
ALL_STAGES = 0x7FFF_FFFF
API_VERSION = 1 << 22 | 3 << 12
CAPTURE_REPRESENTATIONS = 0x80
PUSH_CONSTANT_BYTES = 256
RGBA32_FLOAT = 109
NULL = c_void_p()


class VulkanError(Exception):
    pass


@dataclass(frozen=True)
class Binding:
    set: int
    binding: int
    descriptor_type: int
    count: int


class Representation(ctypes.Structure):
    _fields_ = (
        ("type", c_uint32),
        ("next", c_void_p),
        ("name", ctypes.c_char * 256),
        ("description", ctypes.c_char * 256),
        ("is_text", c_uint32),
        ("size", c_size_t),
        ("data", c_void_p),
    )


def struct(*members: Any) -> ctypes.Structure:
    """A C struct of these members. A plain number has 32 bits."""
    values = [c_uint32(member) if isinstance(member, int) else member for member in members]
    fields = [(f"member{index}", type(value)) for index, value in enumerate(values)]
    structure: type[ctypes.Structure] = type("Struct", (ctypes.Structure,), {"_fields_": fields})
    return structure(*values)


class Device:
    """Everything that it creates lives until the process ends."""

    def __init__(self, family: str) -> None:
        drivers = sorted(Path("/usr/share/vulkan/icd.d").glob("radeon_icd*.json"))
        if not drivers:
            raise VulkanError("RADV is not installed")
        os.environ["VK_ICD_FILENAMES"] = ":".join(map(str, drivers))
        os.environ |= {"RADV_FORCE_FAMILY": family, "RADV_DEBUG": "llvm,nocache"}
        self.library = ctypes.CDLL("libvulkan.so.1")
        self.library.vkGetDeviceProcAddr.restype = c_void_p
        self.buffers: list[Any] = []
        instance, gpu, self.handle = c_void_p(), c_void_p(), c_void_p()
        application = self.info(0, NULL, 0, NULL, 0, API_VERSION)
        description = self.info(1, 0, application, 0, NULL, 0, NULL)
        self.call("vkCreateInstance", description, NULL, ctypes.byref(instance))
        count = ctypes.byref(c_uint32(1))
        self.call("vkEnumeratePhysicalDevices", instance, count, ctypes.byref(gpu))
        queue = self.info(2, 0, 0, 1, self.array([c_float(1)]))
        extension = self.array([self.text("VK_KHR_pipeline_executable_properties")])
        description = self.info(3, 0, 1, queue, 0, NULL, 1, extension, NULL)
        self.call("vkCreateDevice", gpu, description, NULL, ctypes.byref(self.handle))

    def call(self, name: str, *arguments: Any) -> None:
        if name.endswith("KHR"):
            address = self.library.vkGetDeviceProcAddr(self.handle, c_char_p(name.encode()))
            function: Any = ctypes.CFUNCTYPE(ctypes.c_int)(address)
        else:
            function = getattr(self.library, name)
        if (result := function(*arguments)) < 0:
            raise VulkanError(f"{name} failed with VkResult {result}")

    def array(self, items: Sequence[Any]) -> c_void_p:
        self.buffers.append(ctypes.create_string_buffer(b"".join(map(bytes, items))))
        return c_void_p(ctypes.addressof(self.buffers[-1]))

    def text(self, text: str) -> c_void_p:
        return self.array([text.encode()])

    def info(self, structure_type: int, *members: Any) -> c_void_p:
        return self.array([struct(structure_type, NULL, *members)])

    def create(self, kind: str, description: c_void_p) -> c_uint64:
        handle = c_uint64()
        batch = (c_uint64(0), 1) if kind.endswith("Pipelines") else ()
        self.call(f"vkCreate{kind}", self.handle, *batch, description, NULL, ctypes.byref(handle))
        return handle

    def layout(self, bindings: Sequence[Binding]) -> c_uint64:
        sets = []
        for number in range(max((it.set + 1 for it in bindings), default=0)):
            entries = [
                struct(it.binding, it.descriptor_type, it.count, ALL_STAGES, NULL)
                for it in bindings
                if it.set == number
            ]
            description = self.info(32, 0, len(entries), self.array(entries))
            sets.append(self.create("DescriptorSetLayout", description))
        constants = self.array([struct(ALL_STAGES, 0, PUSH_CONSTANT_BYTES)])
        description = self.info(30, 0, len(sets), self.array(sets), 1, constants)
        return self.create("PipelineLayout", description)

    def stage(self, stage: int, code: bytes, entry: str) -> ctypes.Structure:
        description = self.info(16, 0, c_size_t(len(code)), self.array([code]))
        module = self.create("ShaderModule", description)
        return struct(18, NULL, 0, stage, module, self.text(entry), NULL)

    def compute_pipeline(self, stage: ctypes.Structure, layout: c_uint64) -> c_uint64:
        description = self.info(29, CAPTURE_REPRESENTATIONS, stage, layout, c_uint64(0), 0)
        return self.create("ComputePipelines", description)

    def graphics_pipeline(
        self, stages: Sequence[ctypes.Structure], layout: c_uint64, targets: int
    ) -> c_uint64:
        """Draws triangles into `targets` float attachments, without blending or a depth buffer."""
        formats = self.array([c_uint32(RGBA32_FLOAT)] * targets)
        rendering = self.info(1000044002, 0, targets, formats, 0, 0)
        blending = self.array([struct(*[0] * 7, 0xF)] * targets)
        states = [
            self.info(19, 0, 0, NULL, 0, NULL),  # vertex input
            self.info(20, 0, 3, 0),  # input assembly
            NULL,  # tessellation
            self.info(22, 0, 1, NULL, 1, NULL),  # viewport
            self.info(23, *[0] * 10, c_float(1)),  # rasterization
            self.info(24, 0, 1, 0, 0, NULL, 0, 0),  # multisampling
            NULL,  # depth and stencil
            self.info(26, 0, 0, 0, targets, blending, 0, 0, 0, 0),
            self.info(27, 0, 2, self.array([c_uint32(0), c_uint32(1)])),  # dynamic viewport
        ]
        head = [28, rendering, CAPTURE_REPRESENTATIONS, len(stages), self.array(stages)]
        description = struct(*head, *states, layout, c_uint64(0), 0, c_uint64(0), 0)
        return self.create("GraphicsPipelines", self.array([description]))

    def llvm_ir(self, pipeline: c_uint64, index: int) -> str:
        """That of the pipeline's shader number `index`."""
        count, executable = c_uint32(8), self.info(1000269003, pipeline, index)
        found = (Representation * count.value)(*[Representation(1000269005)] * count.value)
        query = "vkGetPipelineExecutableInternalRepresentationsKHR"
        self.call(query, self.handle, executable, ctypes.byref(count), found)
        for representation in found[: count.value]:
            representation.data = self.array([bytes(representation.size)])
        self.call(query, self.handle, executable, ctypes.byref(count), found)
        for representation in found[: count.value]:
            if b"LLVM" in representation.name:
                return ctypes.string_at(representation.data).decode()
        raise VulkanError("this build of RADV has no LLVM back end")
