//! The values that a function finds in registers on entry.

use super::attributes::number;
use super::{Bank, Location};
use crate::diagnostic::Diagnostic;
use crate::ir::Function;
use crate::isa::Register;

/// One dword that a function may find in a register on entry.
#[derive(Clone, Debug)]
pub struct Input {
    pub bank: Bank,
    pub source: Source,
    /// If it is the low half of an address, how many bytes from there can always be read.
    pub readable_bytes: u32,
    /// Set by [`Interface::place_inputs`](super::Interface::place_inputs), unless the input is
    /// left out.
    pub register: Option<Register>,
}

/// What decides an input's register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// The convention.
    Fixed(Register),
    /// The pixel-shader inputs before it.
    Pixel { slot: u32, dword: u32 },
    /// The system values of a kernel before it.
    Launch { value: SystemValue, dword: u32 },
}

/// What the hardware or the caller provides beside the arguments, in the order in which a kernel
/// receives it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum SystemValue {
    ScratchDescriptor,
    DispatchPointer,
    QueuePointer,
    /// The address of a kernel's arguments. A callable function gets that of the hidden ones.
    ArgumentPointer,
    DispatchId,
    FlatScratchInit,
    WorkGroupX,
    WorkGroupY,
    WorkGroupZ,
    /// The wave's place in scratch memory. In a callable function it is the stack pointer.
    ScratchOffset,
    /// In a callable function, this holds all three ids in ten bits each.
    WorkItemX,
    WorkItemY,
    WorkItemZ,
    /// Only in callable functions: the number of the kernel that called.
    KernelId,
}

impl SystemValue {
    pub const ALL: [Self; 14] = [
        Self::ScratchDescriptor,
        Self::DispatchPointer,
        Self::QueuePointer,
        Self::ArgumentPointer,
        Self::DispatchId,
        Self::FlatScratchInit,
        Self::WorkGroupX,
        Self::WorkGroupY,
        Self::WorkGroupZ,
        Self::ScratchOffset,
        Self::WorkItemX,
        Self::WorkItemY,
        Self::WorkItemZ,
        Self::KernelId,
    ];
    pub const WORK_GROUP: [Self; 3] = [Self::WorkGroupX, Self::WorkGroupY, Self::WorkGroupZ];
    pub const WORK_ITEM: [Self; 3] = [Self::WorkItemX, Self::WorkItemY, Self::WorkItemZ];

    pub fn dwords(self) -> u32 {
        match self {
            Self::ScratchDescriptor => 4,
            _ if self.is_user_sgpr() => 2,
            _ => 1,
        }
    }

    /// Whether it counts among a kernel's user SGPRs.
    pub fn is_user_sgpr(self) -> bool {
        self <= Self::FlatScratchInit
    }

    pub fn bank(self) -> Bank {
        if Self::WORK_ITEM.contains(&self) { Bank::Vgpr } else { Bank::Sgpr }
    }

    /// Its first SGPR in the default convention.
    pub fn callable_sgpr(self) -> Option<u32> {
        Some(match self {
            Self::ScratchDescriptor => 0,
            Self::DispatchPointer => 4,
            Self::QueuePointer => 6,
            Self::ArgumentPointer => 8,
            Self::DispatchId => 10,
            Self::WorkGroupX => 12,
            Self::WorkGroupY => 13,
            Self::WorkGroupZ => 14,
            Self::KernelId => 15,
            Self::ScratchOffset => 32,
            _ => return None,
        })
    }

    /// The attributes which together declare that a function does not need the value.
    fn waivers(self) -> &'static [&'static str] {
        match self {
            Self::DispatchPointer => &["amdgpu-no-dispatch-ptr"],
            Self::QueuePointer => &["amdgpu-no-queue-ptr"],
            Self::ArgumentPointer => &["amdgpu-no-implicitarg-ptr"],
            Self::DispatchId => &["amdgpu-no-dispatch-id"],
            Self::WorkGroupX => &["amdgpu-no-workgroup-id-x", "amdgpu-no-cluster-id-x"],
            Self::WorkGroupY => &["amdgpu-no-workgroup-id-y", "amdgpu-no-cluster-id-y"],
            Self::WorkGroupZ => &["amdgpu-no-workgroup-id-z", "amdgpu-no-cluster-id-z"],
            Self::KernelId => &["amdgpu-no-lds-kernel-id"],
            _ => &[],
        }
    }
}

/// A set of system values.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SystemValues(u16);

impl SystemValues {
    /// The values that attributes could waive, and do not.
    pub fn declared(function: &Function) -> Self {
        let is_declared =
            |value: &SystemValue| value.waivers().iter().any(|name| !function.attributes.has(name));
        SystemValue::ALL.into_iter().filter(is_declared).collect()
    }

    pub fn contains(self, value: SystemValue) -> bool {
        self.0 >> value as u16 & 1 != 0
    }

    pub fn insert(&mut self, value: SystemValue) {
        self.0 |= 1 << value as u16;
    }

    pub fn iter(self) -> impl Iterator<Item = SystemValue> {
        SystemValue::ALL.into_iter().filter(move |&value| self.contains(value))
    }

    /// The first register of `value` in a kernel that enables this set.
    pub fn launch_register(self, value: SystemValue) -> Register {
        let before = self.iter().filter(|&other| other < value && other.bank() == value.bank());
        let index: u32 = before.map(SystemValue::dwords).sum();
        match value.bank() {
            Bank::Vgpr => Register::vgpr(index as _),
            _ => Register::sgpr(index as _),
        }
    }
}

impl FromIterator<SystemValue> for SystemValues {
    fn from_iter<I: IntoIterator<Item = SystemValue>>(values: I) -> Self {
        Self(values.into_iter().fold(0, |set, value| set | 1 << value as u16))
    }
}

/// The VGPRs that the hardware writes for each of a pixel shader's inputs.
const HARDWARE_DWORDS: [u32; 16] = [2, 2, 2, 3, 2, 2, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1];

/// The VGPR inputs of a pixel shader, a bit for each in the masks.
#[derive(Clone, Debug, Default)]
pub struct PixelInputs {
    /// `SPI_PS_INPUT_ADDR`: the inputs that have registers.
    pub allocated: u32,
    /// `SPI_PS_INPUT_ENA`: the inputs whose registers are written.
    pub enabled: u32,
    /// The size of each input. Those past the hardware's sixteen always have registers.
    dwords: Vec<u32>,
    /// `InitialPSInputAddr`
    initial: u32,
    mentioned: u32,
}

impl PixelInputs {
    pub(super) fn add_dword(&mut self, begins_input: bool, mentioned: bool) -> Location {
        if begins_input {
            self.dwords.push(0);
        }
        let slot = self.dwords.len() - 1;
        if mentioned && slot < HARDWARE_DWORDS.len() {
            self.mentioned |= 1 << slot;
        }
        self.dwords[slot] += 1;
        Location::Pixel { slot: slot as u32, dword: self.dwords[slot] - 1 }
    }

    pub(super) fn finish(&mut self, function: &Function) -> Result<(), Diagnostic> {
        self.initial = number(function, "InitialPSInputAddr")?.unwrap_or(0) & 0xffff;
        self.enable(self.mentioned);
        Ok(())
    }

    /// Leaves out what is not `used`. Arguments that lack the hardware's sizes are laid out by some
    /// agreement other than the masks, so they stay where they are.
    pub(super) fn narrow_to(&mut self, used: u32) {
        if self.dwords.iter().zip(HARDWARE_DWORDS).all(|(&dwords, expected)| dwords == expected) {
            self.enable(used & 0xffff);
        }
    }

    fn enable(&mut self, used: u32) {
        // The hardware hangs without barycentrics, and needs perspective ones for the position's w.
        let hangs = |mask: u32| mask & 0x7f == 0 || (mask & 0xf == 0 && mask & 1 << 11 != 0);
        (self.allocated, self.enabled) = (self.initial | used, used);
        if hangs(self.allocated) {
            self.allocated |= 1;
            self.enabled |= 1;
        } else if hangs(self.enabled) {
            self.enabled |= 1 << self.allocated.trailing_zeros();
        }
    }

    /// The register of an input's dword, given an object's `SPI_PS_INPUT_ADDR`.
    pub fn vgpr(&self, allocated: u32, slot: u32, dword: u32) -> Option<Register> {
        let has_registers = |slot: u32| slot >= 16 || allocated >> slot & 1 != 0;
        let is_padding = (self.initial | self.mentioned) & 1 == 0;
        let size = |slot: u32| match slot {
            0 if is_padding => HARDWARE_DWORDS[0],
            _ => self.dwords[slot as usize],
        };
        let before: u32 = (0..slot).filter(|&slot| has_registers(slot)).map(size).sum();
        has_registers(slot).then(|| Register::vgpr((before + dword) as _))
    }

    /// The VGPRs that the inputs take, which the object must declare even if the code uses fewer.
    pub fn vgpr_count(&self) -> u32 {
        let size = |slot: usize| match HARDWARE_DWORDS.get(slot) {
            Some(_) if self.allocated >> slot & 1 == 0 => 0,
            Some(&dwords) => dwords.max(self.dwords.get(slot).copied().unwrap_or(0)),
            None => self.dwords[slot],
        };
        (0..self.dwords.len().max(HARDWARE_DWORDS.len())).map(size).sum()
    }
}
