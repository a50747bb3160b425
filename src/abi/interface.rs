//! Everything about a function but its code.

use super::{
    Bank, Budget, Convention, Input, Kernel, LdsLayout, Location, Settings, Signature, Source,
    Symbol, SystemValue, SystemValues,
};
use crate::diagnostic::Diagnostic;
use crate::ir::{Function, Linkage, Module, TypeId, Visibility};
use crate::isa::{Os, Register, Target};
use crate::semantics::FloatMode;

const MAX_ALIGNMENT: u32 = 1 << 16;

/// How a function ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// `s_endpgm`
    EndProgram,
    /// `s_setpc_b64 s[30:31]`. Every counter is waited for on entry and before the return.
    Return,
    /// A shader with results runs off its end, into code that the driver appends. The results
    /// are waited for.
    Epilogue,
}

/// What a function may do with a register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Free,
    /// It must hold its first value again on return, in every lane.
    Preserved,
    /// It is never written: the scratch descriptor, the return address, the stack and frame
    /// pointers.
    Reserved,
}

/// Everything about a function but its code. It travels through every form, to the metadata.
#[derive(Clone, Debug)]
pub struct Interface {
    pub name: String,
    pub linkage: Linkage,
    pub visibility: Visibility,
    /// What the IR asks of its address, in bytes.
    pub alignment: u32,
    pub target: Target,
    pub convention: Convention,
    pub ending: Ending,
    pub settings: Settings,
    pub float_mode: FloatMode,
    /// A pixel shader's masks are in `signature.pixel`.
    pub signature: Signature,
    pub kernel: Option<Kernel>,
    /// No two have the same register.
    pub inputs: Vec<Input>,
    /// Where each returned dword goes.
    pub results: Vec<Register>,
    /// The system values that the object has to ask for. [`Self::place_inputs`] completes them.
    pub enabled: SystemValues,
    pub budget: Budget,
    pub lds: LdsLayout,
    /// The bytes of scratch memory in each lane, from the base that `Pseudo::SpillBase` gives. The
    /// allocator puts its spill slots after them, and adds their size.
    pub scratch_bytes: u32,
    /// The code sets up or uses `flat_scratch`.
    pub uses_flat_scratch: bool,
    /// The code casts a pointer into LDS to a flat one.
    pub makes_flat_lds_pointers: bool,
    /// What the code refers to, by the index in a pseudo-operation or a relocation.
    pub symbols: Vec<Symbol>,
}

impl Interface {
    /// The first of the two SGPRs that hold a callable function's return address.
    pub const RETURN_ADDRESS: Register = Register::sgpr(30);

    pub fn new(module: &Module, function: &Function, target: Target) -> Result<Self, Diagnostic> {
        let convention = function.convention;
        if target.os == Os::Hsa && (convention.is_shader() || convention == Convention::Graphics) {
            return Err(Diagnostic::new(function.span, "an HSA code object cannot hold a shader")
                .with_help("use the triple amdgcn-amd-amdpal or amdgcn-mesa-mesa3d"));
        }
        let alignment = function.alignment.unwrap_or(1);
        if alignment > MAX_ALIGNMENT {
            let message = format!("a function is aligned to at most {MAX_ALIGNMENT} bytes");
            return Err(Diagnostic::new(function.span, message));
        }
        let settings = Settings::of(module, function)?;
        let signature = Signature::of(module, function, &settings, target)?;
        let kernel = (convention == Convention::Kernel)
            .then(|| Kernel::of(module, function, target))
            .transpose()?;
        let ending = match convention.is_entry() {
            false => Ending::Return,
            true if function.result == TypeId::VOID => Ending::EndProgram,
            true => Ending::Epilogue,
        };
        let results = signature.result.iter().filter_map(|piece| match piece.location {
            Location::Register(register) => Some(register),
            _ => None,
        });
        let mut interface = Self {
            name: function.name.clone(),
            linkage: function.linkage,
            visibility: function.visibility,
            alignment,
            convention,
            ending,
            float_mode: settings.float_mode(),
            results: results.collect(),
            enabled: always_enabled(function, target, kernel.as_ref()),
            budget: settings.budget(target),
            lds: LdsLayout::of(module, function)?,
            inputs: Vec::new(),
            scratch_bytes: signature.stack_bytes,
            uses_flat_scratch: false,
            makes_flat_lds_pointers: false,
            symbols: Vec::new(),
            kernel,
            settings,
            signature,
            target,
        };
        interface.make_room_for_signature();
        Ok(interface)
    }

    /// Takes from the budget VGPRs that the object may have to declare beyond those allocated.
    pub fn withhold_vgprs(&mut self, count: u32) {
        self.budget.vgprs -= count;
        self.make_room_for_signature();
    }

    fn make_room_for_signature(&mut self) {
        let pieces = self.signature.parameters.iter().flatten();
        let arguments = pieces.filter(|piece| piece.location.bank() == Some(Bank::Vgpr)).count();
        let least = if self.convention.is_entry() { arguments + 2 } else { 32 };
        self.budget.vgprs = self.budget.vgprs.max(least.max(self.results.len()) as u32);
        let least = if self.convention.is_entry() { self.signature.user_sgprs + 8 } else { 48 };
        self.budget.sgprs = self.budget.sgprs.max(least);
    }

    /// The index of the input from `source`, which is added if it is new.
    pub fn input(&mut self, source: Source) -> u32 {
        let known = self.inputs.iter().position(|input| input.source == source);
        known.unwrap_or_else(|| {
            let bank = match source {
                Source::Fixed(register) if !register.is_vgpr() => Bank::Sgpr,
                Source::Fixed(_) | Source::Pixel { .. } => Bank::Vgpr,
                Source::Launch { value, .. } => value.bank(),
            };
            self.inputs.push(Input { bank, source, readable_bytes: 0, register: None });
            self.inputs.len() - 1
        }) as u32
    }

    /// Where a dword of a system value comes from, if this convention provides it.
    pub fn system_source(&self, value: SystemValue, dword: u32) -> Option<Source> {
        let sgpr = |index: u32| Source::Fixed(Register::sgpr((index + dword) as _));
        let is_scratch =
            matches!(value, SystemValue::ScratchDescriptor | SystemValue::ScratchOffset);
        match self.convention {
            Convention::Kernel => Some(Source::Launch { value, dword }),
            Convention::Default if value == SystemValue::WorkItemX => {
                Some(Source::Fixed(Register::vgpr(31)))
            }
            Convention::Default => value.callable_sgpr().map(sgpr),
            Convention::Graphics => value.callable_sgpr().filter(|_| is_scratch).map(sgpr),
            _ if value != SystemValue::ScratchOffset => None,
            _ if self.is_merged_stage() => Some(sgpr(5)),
            _ => Some(sgpr(self.signature.user_sgprs)),
        }
    }

    /// GFX9 runs hull and geometry shaders together with the stage before, after eight system
    /// SGPRs.
    pub fn is_merged_stage(&self) -> bool {
        self.target.is_gfx9() && matches!(self.convention, Convention::Hull | Convention::Geometry)
    }

    /// Gives each input its register, once selection knows which of them are `used`.
    pub fn place_inputs(&mut self, used: &[bool]) {
        let mut pixel_slots = 0;
        for (input, _) in self.inputs.iter().zip(used).filter(|&(_, &used)| used) {
            match input.source {
                Source::Fixed(_) => {}
                Source::Pixel { slot, .. } => pixel_slots |= 1u32.checked_shl(slot).unwrap_or(0),
                Source::Launch { value, .. } => self.enabled.insert(value),
            }
        }
        if self.convention == Convention::Pixel {
            self.signature.pixel.narrow_to(pixel_slots);
        }
        if self.enabled.contains(SystemValue::WorkItemZ) {
            self.enabled.insert(SystemValue::WorkItemY);
        }
        let (pixel, enabled) = (&self.signature.pixel, self.enabled);
        for input in &mut self.inputs {
            input.register = match input.source {
                Source::Fixed(register) => Some(register),
                Source::Pixel { slot, dword } => pixel.vgpr(pixel.allocated, slot, dword),
                Source::Launch { value, dword } => enabled
                    .contains(value)
                    .then(|| enabled.launch_register(value).offset(dword as _)),
            };
        }
    }

    /// The `USER_SGPR` field of the program's second resource register.
    pub fn user_sgprs(&self) -> u32 {
        let launch = self.enabled.iter().filter(|value| value.is_user_sgpr());
        self.signature.user_sgprs + launch.map(SystemValue::dwords).sum::<u32>()
    }

    /// The registers that the hardware writes at launch. The object must declare at least these.
    pub fn launch_registers(&self) -> Budget {
        let enabled = |bank| {
            let values = self.enabled.iter().filter(|value| value.bank() == bank);
            values.map(SystemValue::dwords).sum::<u32>()
        };
        let pieces = self.signature.parameters.iter().flatten();
        let vgprs = match self.convention {
            Convention::Default | Convention::Graphics => 0,
            Convention::Pixel => self.signature.pixel.vgpr_count(),
            _ => pieces.filter(|piece| piece.location.bank() == Some(Bank::Vgpr)).count() as u32,
        };
        Budget {
            sgprs: self.signature.user_sgprs + enabled(Bank::Sgpr),
            vgprs: vgprs + enabled(Bank::Vgpr),
        }
    }

    /// What the function may do with a numbered SGPR or VGPR.
    pub fn role(&self, register: Register) -> Role {
        let number = usize::from(register.number());
        match (self.convention, number) {
            _ if self.convention.is_entry() => Role::Free,
            (_, 40..)
                if register.is_vgpr() && number / 8 % 2 == 1 && number >= self.results.len() =>
            {
                Role::Preserved
            }
            _ if register.is_vgpr() => Role::Free,
            (_, 0..4 | 30..34) => Role::Reserved,
            (Convention::Default, 34..40 | 48..56 | 64..72 | 80..88 | 96..)
            | (Convention::Graphics, 4..30 | 64..) => Role::Preserved,
            _ => Role::Free,
        }
    }
}

/// The system values that a kernel gets whether it uses them or not.
fn always_enabled(function: &Function, target: Target, kernel: Option<&Kernel>) -> SystemValues {
    let Some(kernel) = kernel else { return SystemValues::default() };
    let mut enabled = SystemValues::from_iter([SystemValue::WorkGroupX, SystemValue::WorkItemX]);
    // These objects cannot say which user SGPRs they want, so the attributes are the contract.
    if matches!(target.os, Os::Pal | Os::None) {
        let declared = SystemValues::declared(function).iter();
        declared.filter(|&value| value != SystemValue::KernelId).for_each(|it| enabled.insert(it));
        if !kernel.arguments.is_empty() {
            enabled.insert(SystemValue::ArgumentPointer);
        }
    }
    enabled
}
