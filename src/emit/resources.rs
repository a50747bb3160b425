//! What a function needs of the hardware, as resource registers, descriptors and headers.

use super::registers::*;
use crate::abi::{Convention, Interface, Kernel, SystemValue};
use crate::isa::{Feature, Os};
use crate::machine::Code;

/// The SGPRs that every program declares on a processor with the initialisation bug.
const FIXED_SGPRS: u32 = 96;
/// The user SGPRs in which Mesa passes every shader the address of its scratch descriptor.
const MESA_USER_SGPRS: u32 = 2;

pub struct Resources<'a> {
    pub code: &'a Code,
    pub interface: &'a Interface,
    /// Without VCC and the other extra ones.
    pub numbered_sgprs: u32,
    pub sgprs: u32,
    pub vgprs: u32,
}

impl<'a> Resources<'a> {
    pub fn of(code: &'a Code) -> Self {
        let interface = &code.interface;
        let (target, launch) = (interface.target, interface.launch_registers());
        let wave_offset = interface.convention.is_entry()
            && interface.scratch_bytes > 0
            && !interface.enabled.contains(SystemValue::ScratchOffset);
        let numbered_sgprs = code.usage.sgprs.max(launch.sgprs + u32::from(wave_offset));
        let sgprs = match target.has(Feature::SgprInitBug) && interface.convention.is_entry() {
            true => FIXED_SGPRS,
            false => {
                numbered_sgprs + target.extra_sgprs(code.usage.vcc, interface.uses_flat_scratch)
            }
        };
        let vgprs = code.usage.vgprs.max(launch.vgprs).max(1);
        Self { code, interface, numbered_sgprs, sgprs, vgprs }
    }

    /// Kernels and callable functions count as compute shaders.
    pub fn stage(&self) -> Stage {
        let stage = STAGES.into_iter().find(|stage| stage.convention == self.interface.convention);
        stage.unwrap_or(STAGES[0])
    }

    pub fn enables(&self, value: SystemValue) -> bool {
        self.interface.enabled.contains(value)
            || value == SystemValue::ScratchOffset && self.interface.scratch_bytes > 0
    }

    /// The number of work-item ids after the first.
    pub fn extra_work_item_ids(&self) -> u32 {
        SystemValue::WORK_ITEM.iter().rposition(|&id| self.enables(id)).unwrap_or(0) as u32
    }

    pub fn rsrc1(&self) -> u32 {
        let settings = &self.interface.settings;
        (self.vgprs.div_ceil(4) - 1)
            | (self.sgprs.max(1).div_ceil(8) - 1) << 6
            | settings.float_mode_field() << 12
            | u32::from(settings.dx10_clamp) << 21
            | u32::from(settings.ieee) << 23
    }

    /// Only a shader's driver knows which of its SGPR arguments are user data.
    pub fn rsrc2(&self) -> u32 {
        let interface = self.interface;
        let user_sgprs = match (interface.convention, interface.target.os) {
            (Convention::Kernel, _) => interface.user_sgprs(),
            (Convention::Compute, Os::Mesa) => MESA_USER_SGPRS,
            _ => 0,
        };
        let groups = SystemValue::WORK_GROUP.into_iter().zip(7..);
        // HSA takes the size of LDS from the dispatch packet.
        let lds_field = self.stage().lds_field().filter(|_| interface.target.os != Os::Hsa);
        u32::from(self.enables(SystemValue::ScratchOffset))
            | user_sgprs << 1
            | groups.map(|(id, bit)| u32::from(self.enables(id)) << bit).sum::<u32>()
            | self.extra_work_item_ids() << 11
            | lds_field.map_or(0, |(start, _)| interface.lds.bytes.div_ceil(LDS_GRANULE) << start)
    }

    /// The registers that a driver sets, with their values.
    pub fn registers(&self) -> Vec<(u32, u32)> {
        let (stage, pixel) = (self.stage(), &self.interface.signature.pixel);
        let mut registers = vec![(stage.rsrc1, self.rsrc1()), (stage.rsrc1 + 1, self.rsrc2())];
        if stage.convention == Convention::Pixel {
            registers.push((SPI_PS_INPUT_ENA, pixel.enabled));
            registers.push((SPI_PS_INPUT_ADDR, pixel.allocated));
        }
        registers
    }

    /// Its part of Mesa's section: the addresses of registers, with their values.
    pub fn config_record(&self) -> impl Iterator<Item = [u32; 2]> + use<> {
        let is_compute = self.stage().convention == Convention::Compute;
        let ring = if is_compute { COMPUTE_TMPRING_SIZE } else { SPI_TMPRING_SIZE };
        let rest = [
            (ring, self.interface.scratch_bytes.div_ceil(SCRATCH_GRANULE) << 12),
            (SPILLED_SGPRS, self.code.usage.spilled_sgprs),
            (SPILLED_VGPRS, self.code.usage.spilled_vgprs),
        ];
        self.registers().into_iter().chain(rest).map(|(register, value)| [4 * register, value])
    }

    /// The user SGPRs that a kernel asks for, a bit each.
    fn properties(&self) -> u32 {
        let user = SystemValue::ALL.into_iter().filter(|value| value.is_user_sgpr());
        user.zip(0..).map(|(value, bit)| u32::from(self.enables(value)) << bit).sum()
    }

    /// HSA's kernel descriptor. A relocation gives the distance to the code, at byte 16.
    pub fn kernel_descriptor(&self, kernel: &Kernel) -> [u8; DESCRIPTOR_BYTES] {
        with_words(&[
            (0, self.interface.lds.bytes),
            (4, self.interface.scratch_bytes),
            (8, kernel.segment_bytes),
            (48, self.rsrc1()),
            (52, self.rsrc2()),
            (56, self.properties()),
        ])
    }

    /// `amd_kernel_code_t`, version 1.2.
    pub fn kernel_header(&self, kernel: &Kernel) -> [u8; KERNEL_HEADER_BYTES] {
        const DWORD_ELEMENTS_AND_WIDE_POINTERS: u32 = 1 << 17 | 1 << 19;
        let (interface, target) = (self.interface, self.interface.target);
        let mut digits = target.processor.name().chars().rev().map(|digit| digit.to_digit(16));
        let [stepping, minor, major] = [(); 3].map(|()| digits.next().flatten().unwrap_or(0));
        let xnack = u32::from(target.has(Feature::Xnack)) << 22;
        with_words(&[
            (0, 1),
            (4, 2),
            (8, 1 | major << 16),
            (12, minor | stepping << 16),
            (16, KERNEL_HEADER_BYTES as u32),
            (48, self.rsrc1()),
            (52, self.rsrc2()),
            (56, self.properties() | DWORD_ELEMENTS_AND_WIDE_POINTERS | xnack),
            (60, interface.scratch_bytes),
            (64, interface.lds.bytes),
            (68, interface.lds.gds_bytes),
            (72, kernel.segment_bytes),
            (84, self.sgprs | self.vgprs << 16),
            // The logarithms of three alignments and of the wave's size, and no call convention.
            (100, kernel.segment_alignment.max(16).ilog2() | 0x0604_0400),
            (104, u32::MAX),
        ])
    }
}

fn with_words<const BYTES: usize>(words: &[(usize, u32)]) -> [u8; BYTES] {
    let mut bytes = [0; BYTES];
    for &(offset, word) in words {
        bytes[offset..offset + 4].copy_from_slice(&word.to_le_bytes());
    }
    bytes
}
