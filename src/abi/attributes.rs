//! The function attributes that set the float mode, the work-group size and the register budget.

use super::{Convention, WAVE_SIZE};
use crate::diagnostic::Diagnostic;
use crate::ir::{Function, Module};
use crate::isa::Target;
use crate::semantics::FloatMode;

const MAX_WORK_GROUP_SIZE: u32 = 1024;
const SIMDS_PER_UNIT: u32 = 4;

/// Which denormals the hardware keeps. As a number, it is the field of the mode register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DenormalMode {
    Flush,
    KeepInputs,
    KeepResults,
    Keep,
}

/// How many registers a function may use, not counting VCC and the other special ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Budget {
    pub sgprs: u32,
    pub vgprs: u32,
}

/// What a function's attributes ask for.
#[derive(Clone, Debug)]
pub struct Settings {
    pub denormals32: DenormalMode,
    pub denormals16_64: DenormalMode,
    /// The function is callable, and takes either mode from its caller.
    inherits_denormals: bool,
    pub ieee: bool,
    pub dx10_clamp: bool,
    /// The most work-items in a work-group.
    pub max_work_group_size: u32,
    /// `!reqd_work_group_size`
    pub required_work_group_size: Option<[u32; 3]>,
    /// The least and the most waves on a SIMD that the code should allow for.
    pub waves: (u32, u32),
    /// The high half of every 32-bit constant pointer.
    pub address_high_bits: u32,
    /// The high half of the address of PAL's global table, if it is not that of the code.
    pub global_table_high_bits: Option<u32>,
    /// `amdgpu-ps-wqm-outputs`: the results are needed in helper lanes.
    pub whole_quad_results: bool,
    requested_sgprs: Option<u32>,
    requested_vgprs: Option<u32>,
}

impl Settings {
    pub fn of(module: &Module, function: &Function) -> Result<Self, Diagnostic> {
        let convention = function.convention;
        let switch = |name| function.attributes.get(name).map(|value| value == "true");
        let names = ["denormal-fp-math", "denormal-fp-math-f32"];
        let denormals16_64 = denormal_mode(function, names[0])?;
        let denormals32 = denormal_mode(function, names[1])?.or(denormals16_64);
        let is_dynamic =
            |name| function.attributes.get(name).is_some_and(|value| value.contains("dynamic"));
        let required_work_group_size = dimensions(module, function, "reqd_work_group_size");
        let max_work_group_size = match numbers(function, "amdgpu-flat-work-group-size")?[..] {
            [least, most] if (1..=most).contains(&least) && most <= MAX_WORK_GROUP_SIZE => most,
            [] if convention.is_shader() && convention != Convention::Compute => WAVE_SIZE,
            [] => MAX_WORK_GROUP_SIZE,
            _ => return Err(invalid(function, "amdgpu-flat-work-group-size")),
        };
        let needed_waves = max_work_group_size.div_ceil(WAVE_SIZE * SIMDS_PER_UNIT);
        let waves = match numbers(function, "amdgpu-waves-per-eu")?[..] {
            [least] => (least, Target::MAX_WAVES),
            [least, most] => (least, most),
            _ => (1, Target::MAX_WAVES),
        };
        let is_possible =
            (needed_waves..=waves.1).contains(&waves.0) && waves.1 <= Target::MAX_WAVES;
        Ok(Self {
            denormals32: denormals32.unwrap_or(DenormalMode::Keep),
            denormals16_64: denormals16_64.unwrap_or(DenormalMode::Keep),
            inherits_denormals: !convention.is_entry() && names.into_iter().any(is_dynamic),
            ieee: switch("amdgpu-ieee").unwrap_or(!convention.is_shader()),
            dx10_clamp: switch("amdgpu-dx10-clamp").unwrap_or(true),
            max_work_group_size,
            required_work_group_size,
            waves: if is_possible { waves } else { (needed_waves, Target::MAX_WAVES) },
            address_high_bits: number(function, "amdgpu-32bit-address-high-bits")?.unwrap_or(0),
            global_table_high_bits: number(function, "amdgpu-git-ptr-high")?
                .filter(|&bits| bits != u32::MAX),
            whole_quad_results: function.attributes.has("amdgpu-ps-wqm-outputs"),
            requested_sgprs: number(function, "amdgpu-num-sgpr")?.filter(|&count| count != 0),
            requested_vgprs: number(function, "amdgpu-num-vgpr")?.filter(|&count| count != 0),
        })
    }

    /// Denormals count as kept unless both inputs and results are flushed.
    pub fn float_mode(&self) -> FloatMode {
        let is_partial =
            |mode| matches!(mode, DenormalMode::KeepInputs | DenormalMode::KeepResults);
        FloatMode {
            denormals32: self.denormals32 != DenormalMode::Flush,
            denormals16_64: self.denormals16_64 != DenormalMode::Flush,
            may_flush: self.inherits_denormals
                || is_partial(self.denormals32)
                || is_partial(self.denormals16_64),
            ieee: self.ieee,
            dx10_clamp: self.dx10_clamp,
        }
    }

    /// The `FLOAT_MODE` byte of a program's first resource register.
    pub fn float_mode_field(&self) -> u32 {
        (self.denormals32 as u32) << 4 | (self.denormals16_64 as u32) << 6
    }

    /// The highest work-item id in a dimension.
    pub fn max_work_item_id(&self, dimension: usize) -> u32 {
        let required = self.required_work_group_size.map(|sizes| sizes[dimension]);
        required.unwrap_or(self.max_work_group_size).saturating_sub(1)
    }

    /// The most VGPRs that the attributes allow. As in llc, a number that contradicts the waves
    /// does not count.
    pub(super) fn vgpr_limit(&self, target: Target) -> u32 {
        let most = target.max_vgprs(self.waves.0);
        let least =
            if self.waves.1 < Target::MAX_WAVES { target.max_vgprs(self.waves.1 + 1) } else { 0 };
        self.requested_vgprs.filter(|&count| least < count && count <= most).unwrap_or(most)
    }

    /// The registers that let a whole work-group, and the waves asked for, be resident.
    pub(super) fn budget(&self, target: Target) -> Budget {
        const SPECIAL_SGPRS: u32 = 6;
        const FEWEST: u32 = 16;
        let waves = self.waves.0;
        let sgprs = self.requested_sgprs.unwrap_or(u32::MAX).saturating_sub(SPECIAL_SGPRS);
        Budget {
            sgprs: sgprs.clamp(FEWEST, target.max_sgprs(waves)),
            vgprs: self.vgpr_limit(target).max(FEWEST),
        }
    }
}

pub(super) fn invalid(function: &Function, name: &str) -> Diagnostic {
    let value = function.attributes.get(name).unwrap_or_default();
    Diagnostic::new(function.span, format!("\"{value}\" is not a valid value of \"{name}\""))
}

/// The numbers in an attribute, which commas separate. There are none if it is absent.
pub(super) fn numbers(function: &Function, name: &str) -> Result<Vec<u32>, Diagnostic> {
    let parse = |text: &str| match text.trim().strip_prefix("0x") {
        Some(digits) => u32::from_str_radix(digits, 16).ok(),
        None => text.trim().parse::<i64>().ok().map(|number| number as u32),
    };
    let fields = function.attributes.get(name).into_iter().flat_map(|value| value.split(','));
    fields.map(parse).collect::<Option<_>>().ok_or_else(|| invalid(function, name))
}

pub(super) fn number(function: &Function, name: &str) -> Result<Option<u32>, Diagnostic> {
    match numbers(function, name)?[..] {
        [] => Ok(None),
        [number] => Ok(Some(number)),
        _ => Err(invalid(function, name)),
    }
}

/// The three numbers of metadata such as `reqd_work_group_size`.
pub(super) fn dimensions(module: &Module, function: &Function, name: &str) -> Option<[u32; 3]> {
    let size = |id| module.metadata_bits(id).map(|bits| bits as u32);
    match *module.metadata_elements(function.named_metadata(name)?) {
        [x, y, z] => Some([size(x)?, size(y)?, size(z)?]),
        _ => None,
    }
}

fn denormal_mode(function: &Function, name: &str) -> Result<Option<DenormalMode>, Diagnostic> {
    let Some(value) = function.attributes.get(name) else { return Ok(None) };
    let keeps = |kind| match kind {
        "preserve-sign" => Ok(false),
        "" | "ieee" | "dynamic" | "positive-zero" => Ok(true),
        _ => Err(invalid(function, name)),
    };
    let (results, inputs) = value.split_once(',').unwrap_or((value, value));
    Ok(Some(match (keeps(results)?, keeps(inputs)?) {
        (false, false) => DenormalMode::Flush,
        (false, true) => DenormalMode::KeepInputs,
        (true, false) => DenormalMode::KeepResults,
        (true, true) => DenormalMode::Keep,
    }))
}
