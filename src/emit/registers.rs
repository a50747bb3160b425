//! The hardware registers and ELF numbers through which an object configures its functions.

use crate::abi::Convention;

pub const SPI_PS_INPUT_ENA: u32 = 0xa1b3;
pub const SPI_PS_INPUT_ADDR: u32 = 0xa1b4;
pub const SPI_TMPRING_SIZE: u32 = 0xa1ba;
pub const COMPUTE_TMPRING_SIZE: u32 = 0x2e18;
/// Two pseudo-registers that end each function's record in Mesa's section.
pub const SPILLED_SGPRS: u32 = 1;
pub const SPILLED_VGPRS: u32 = 2;

/// The bytes of LDS in a unit of the resource registers.
pub const LDS_GRANULE: u32 = 512;
/// The bytes of scratch memory in each lane for a unit of a ring's `WAVESIZE`.
pub const SCRATCH_GRANULE: u32 = 16;

pub const CONFIG_SECTION: &str = ".AMDGPU.config";
pub const NOTE_OWNER: &[u8] = b"AMDGPU";
pub const NT_AMDGPU_METADATA: u32 = 32;
/// The note of PAL's older metadata, a list of registers and values.
pub const PAIRS_NOTE_OWNER: &[u8] = b"AMD";
pub const NT_AMD_PAL_METADATA: u32 = 12;
/// A Mesa kernel's symbol type. Such a kernel starts with a header.
pub const STT_AMDGPU_HSA_KERNEL: u8 = 10;
pub const KERNEL_HEADER_BYTES: usize = 256;
pub const DESCRIPTOR_BYTES: usize = 64;

/// A hardware stage.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Stage {
    pub convention: Convention,
    /// As PAL's metadata spells it.
    pub name: &'static str,
    /// Its place among the stages, in the order of the pipeline.
    pub position: u32,
    /// The number of its first resource register. The second follows it.
    pub rsrc1: u32,
}

pub const STAGES: [Stage; 7] = [
    Stage { convention: Convention::Compute, name: "cs", position: 6, rsrc1: 0x2e12 },
    Stage { convention: Convention::Pixel, name: "ps", position: 5, rsrc1: 0x2c0a },
    Stage { convention: Convention::Vertex, name: "vs", position: 4, rsrc1: 0x2c4a },
    Stage { convention: Convention::Geometry, name: "gs", position: 3, rsrc1: 0x2c8a },
    Stage { convention: Convention::Export, name: "es", position: 2, rsrc1: 0x2cca },
    Stage { convention: Convention::Hull, name: "hs", position: 1, rsrc1: 0x2d0a },
    Stage { convention: Convention::Local, name: "ls", position: 0, rsrc1: 0x2d4a },
];

impl Stage {
    /// The lowest bit and the width of the LDS size in its second resource register.
    pub fn lds_field(self) -> Option<(u32, u32)> {
        match self.convention {
            Convention::Compute => Some((15, 9)),
            Convention::Pixel => Some((8, 8)),
            _ => None,
        }
    }
}
