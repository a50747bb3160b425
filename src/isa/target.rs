//! Processors, their features, and the operating systems that load their code.

use itertools::Itertools;

use crate::diagnostic::nearest;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Generation {
    Gfx8,
    Gfx9,
}

/// Something that only some processors have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Feature {
    Gfx8,
    Gfx9,
    PackedMath,
    MadMix,
    FmaMix,
    /// The dot products, `v_fmac_f32` and `v_xnor_b32`.
    Dot,
    /// `v_fma_f32` at full rate.
    FastFma,
    /// A d16 format access has one component in each register.
    UnpackedD16,
    Lds16Banks,
    /// Every program must declare exactly 96 SGPRs.
    SgprInitBug,
    /// It can replay a memory access after a page fault.
    Xnack,
    /// With ECC on, a d16 load overwrites the other half of its register.
    SramEcc,
    /// A d16 image store or gather counts its registers as if they were unpacked.
    ImageD16Bug,
}

impl Feature {
    /// Each feature with its name in rule guards.
    pub const NAMES: [(&'static str, Self); 13] = [
        ("gfx8", Self::Gfx8),
        ("gfx9", Self::Gfx9),
        ("packed_math", Self::PackedMath),
        ("mad_mix", Self::MadMix),
        ("fma_mix", Self::FmaMix),
        ("dot", Self::Dot),
        ("fast_fma", Self::FastFma),
        ("unpacked_d16", Self::UnpackedD16),
        ("lds_16_banks", Self::Lds16Banks),
        ("sgpr_init_bug", Self::SgprInitBug),
        ("xnack", Self::Xnack),
        ("sram_ecc", Self::SramEcc),
        ("image_d16_bug", Self::ImageD16Bug),
    ];

    pub fn from_name(name: &str) -> Option<Self> {
        Self::NAMES.iter().find(|entry| entry.0 == name).map(|entry| entry.1)
    }
}

/// A chip, or several with the same instruction set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Processor {
    /// Carrizo
    Gfx801,
    /// Tonga and Iceland
    Gfx802,
    /// Fiji and Polaris
    Gfx803,
    /// Tonga Pro
    Gfx805,
    /// Stoney
    Gfx810,
    /// Vega 10
    Gfx900,
    /// Raven
    Gfx902,
    /// Vega 12
    Gfx904,
    /// Vega 20
    Gfx906,
    /// Raven 2
    Gfx909,
    /// Renoir
    Gfx90c,
}

struct Chip {
    processor: Processor,
    /// Its number first.
    names: &'static [&'static str],
    elf_machine: u8,
    features: u16,
}

const fn chip(
    processor: Processor,
    names: &'static [&'static str],
    elf_machine: u8,
    mut list: &[Feature],
) -> Chip {
    let mut features = 0;
    while let [first, rest @ ..] = list {
        features |= 1 << *first as u16;
        list = rest;
    }
    Chip { processor, names, elf_machine, features }
}

static CHIPS: [Chip; 11] = {
    use {Feature::*, Processor::*};
    [
        chip(Gfx801, &["gfx801", "carrizo"], 0x28, &[Gfx8, UnpackedD16, FastFma, Xnack]),
        chip(Gfx802, &["gfx802", "tonga", "iceland"], 0x29, &[Gfx8, UnpackedD16, SgprInitBug]),
        chip(Gfx803, &["gfx803", "fiji", "polaris10", "polaris11"], 0x2a, &[Gfx8, UnpackedD16]),
        chip(Gfx805, &["gfx805", "tongapro"], 0x3c, &[Gfx8, UnpackedD16, SgprInitBug]),
        chip(Gfx810, &["gfx810", "stoney"], 0x2b, &[Gfx8, Lds16Banks, Xnack, ImageD16Bug]),
        chip(Gfx900, &["gfx900"], 0x2c, &[Gfx9, PackedMath, FastFma, Xnack, MadMix]),
        chip(Gfx902, &["gfx902"], 0x2d, &[Gfx9, PackedMath, FastFma, Xnack, MadMix]),
        chip(Gfx904, &["gfx904"], 0x2e, &[Gfx9, PackedMath, FastFma, Xnack, FmaMix]),
        chip(Gfx906, &["gfx906"], 0x2f, &[Gfx9, PackedMath, FastFma, Xnack, FmaMix, Dot, SramEcc]),
        chip(Gfx909, &["gfx909"], 0x31, &[Gfx9, PackedMath, FastFma, Xnack, MadMix]),
        chip(Gfx90c, &["gfx90c"], 0x32, &[Gfx9, PackedMath, FastFma, Xnack, MadMix]),
    ]
};

/// Why a processor, a triple or a list of attributes was refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum TargetError {
    /// A processor, and its family.
    #[error("`{0}` is of the {1} family; eggcn compiles for GFX8 and GFX9 (gfx801 to gfx90c)")]
    OtherFamily(String, &'static str),
    /// A name, and the processor's name that is near it.
    #[error("unknown processor `{0}`; did you mean `{1}`?")]
    Misspelt(String, &'static str),
    /// A name that is near no processor's.
    #[error("unknown processor `{0}`; choose one of {names}", names = Processor::names().join(", "))]
    UnknownProcessor(String),
    /// Another architecture or system.
    #[error(
        "the triple `{0}` is not supported; use amdgcn-amd-amdhsa, amdgcn-amd-amdpal, amdgcn-mesa-mesa3d or amdgcn--"
    )]
    Triple(String),
    /// An attribute, and the processor that lacks it.
    #[error("the attribute `{0}` is not supported on {1}")]
    Attribute(String, &'static str),
}

impl Processor {
    #[inline]
    fn chip(self) -> &'static Chip {
        &CHIPS[self as usize]
    }

    /// Every supported processor.
    pub fn all() -> impl Iterator<Item = Self> {
        CHIPS.iter().map(|chip| chip.processor)
    }

    /// Every name that [`Processor::from_name`] takes.
    pub fn names() -> impl Iterator<Item = &'static str> {
        CHIPS.iter().flat_map(|chip| chip.names).copied()
    }

    /// Takes a `gfx` number, or a name such as `tonga`.
    pub fn from_name(name: &str) -> Result<Self, TargetError> {
        if let Some(chip) = CHIPS.iter().find(|chip| chip.names.contains(&name)) {
            return Ok(chip.processor);
        }
        let name = name.to_owned();
        Err(match (other_family(&name), nearest(&name, Self::names())) {
            (Some(family), _) => TargetError::OtherFamily(name, family),
            (None, Some(nearest)) => TargetError::Misspelt(name, nearest),
            (None, None) => TargetError::UnknownProcessor(name),
        })
    }

    /// Its `gfx` number.
    pub fn name(self) -> &'static str {
        self.chip().names[0]
    }

    /// The low byte of an object's `e_flags`.
    pub(crate) fn elf_machine(self) -> u8 {
        self.chip().elf_machine
    }

    pub(crate) fn from_elf_machine(machine: u8) -> Option<Self> {
        Self::all().find(|processor| processor.elf_machine() == machine)
    }
}

fn other_family(name: &str) -> Option<&'static str> {
    match (name, name.strip_prefix("gfx").map(str::as_bytes)) {
        ("tahiti" | "pitcairn" | "verde" | "oland" | "hainan", _) | (_, Some([b'6', _, _])) => {
            Some("GFX6")
        }
        ("kaveri" | "hawaii" | "kabini" | "mullins" | "bonaire", _) | (_, Some([b'7', _, _])) => {
            Some("GFX7")
        }
        ("gfx908" | "gfx90a", _) | (_, Some([b'9', b'4' | b'5', _])) => Some("CDNA"),
        (_, Some([b'1', b'0'..=b'3', _, _])) => Some("RDNA"),
        _ => None,
    }
}

/// Who loads the code: the third part of the triple.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Os {
    /// `amdgcn-amd-amdhsa`
    Hsa,
    /// `amdgcn-amd-amdpal`
    Pal,
    /// `amdgcn-mesa-mesa3d`
    Mesa,
    /// `amdgcn--`, whose objects are like Mesa's.
    #[default]
    None,
}

impl Os {
    /// Refuses a triple of another architecture or system.
    pub fn from_triple(triple: &str) -> Result<Self, TargetError> {
        let mut parts = triple.split('-');
        let architecture = parts.next();
        let system = parts.find(|part| !matches!(*part, "" | "amd" | "mesa" | "unknown" | "none"));
        match (architecture, system) {
            (Some("amdgcn"), Some("amdhsa")) => Ok(Self::Hsa),
            (Some("amdgcn"), Some("amdpal")) => Ok(Self::Pal),
            (Some("amdgcn"), Some("mesa3d")) => Ok(Self::Mesa),
            (Some("amdgcn"), None) => Ok(Self::None),
            _ => Err(TargetError::Triple(triple.to_owned())),
        }
    }

    /// The `EI_OSABI` of its objects.
    pub(crate) fn elf_abi(self) -> u8 {
        match self {
            Self::Hsa => 64,
            Self::Pal => 65,
            Self::Mesa => 66,
            Self::None => 0,
        }
    }

    /// Its usual triple.
    pub fn triple(self) -> &'static str {
        match self {
            Self::Hsa => "amdgcn-amd-amdhsa",
            Self::Pal => "amdgcn-amd-amdpal",
            Self::Mesa => "amdgcn-mesa-mesa3d",
            Self::None => "amdgcn--",
        }
    }
}

/// The setting of XNACK or of SRAM ECC that code is made for, numbered as in `e_flags`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Setting {
    /// The processor lacks it.
    Unsupported,
    /// The code runs with it on or off.
    Any,
    /// The code needs it off.
    Off,
    /// The code needs it on.
    On,
}

/// What code is compiled for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Target {
    /// The chip.
    pub processor: Processor,
    /// Who loads the code.
    pub os: Os,
    /// Whether a memory access may be replayed after a page fault.
    pub xnack: Setting,
    /// Whether the registers have error correction.
    pub sram_ecc: Setting,
}

impl Target {
    pub(crate) const MAX_WAVES: u32 = 10;
    pub(crate) const MAX_VGPRS: u32 = 256;
    pub(crate) const LDS_BYTES: u32 = 65536;

    /// Code for it runs with any setting of XNACK and SRAM ECC.
    pub fn new(processor: Processor, os: Os) -> Self {
        let setting = |feature: Feature| match processor.chip().features >> feature as u16 & 1 {
            0 => Setting::Unsupported,
            _ => Setting::Any,
        };
        Self { processor, os, xnack: setting(Feature::Xnack), sram_ecc: setting(Feature::SramEcc) }
    }

    /// Applies a list such as `-xnack,+sramecc`, as llc's `-mattr` takes it.
    pub fn with_attributes(mut self, attributes: &str) -> Result<Self, TargetError> {
        for attribute in attributes.split(',').map(str::trim).filter(|text| !text.is_empty()) {
            let processor = self.processor.name();
            let refusal = || TargetError::Attribute(attribute.to_owned(), processor);
            let (setting, wanted) = match attribute {
                "+xnack" => (&mut self.xnack, Setting::On),
                "-xnack" => (&mut self.xnack, Setting::Off),
                "+sramecc" => (&mut self.sram_ecc, Setting::On),
                "-sramecc" => (&mut self.sram_ecc, Setting::Off),
                // These state what always holds, or steer only llc's own passes.
                "+wavefrontsize64" | "-wavefrontsize32" | "+flat-for-global"
                | "-flat-for-global" | "+promote-alloca" | "-promote-alloca"
                | "+load-store-opt" | "-load-store-opt" | "+DumpCode" => continue,
                _ => return Err(refusal()),
            };
            match (*setting, wanted) {
                (Setting::Unsupported, Setting::On) => return Err(refusal()),
                (Setting::Unsupported, _) => {}
                _ => *setting = wanted,
            }
        }
        Ok(self)
    }

    #[inline]
    pub(crate) fn generation(self) -> Generation {
        if self.processor >= Processor::Gfx900 { Generation::Gfx9 } else { Generation::Gfx8 }
    }

    #[inline]
    pub(crate) fn is_gfx9(self) -> bool {
        self.generation() == Generation::Gfx9
    }

    /// XNACK and SRAM ECC count unless they are set to off.
    #[inline]
    pub(crate) fn has(self, feature: Feature) -> bool {
        match feature {
            Feature::Xnack => matches!(self.xnack, Setting::Any | Setting::On),
            Feature::SramEcc => matches!(self.sram_ecc, Setting::Any | Setting::On),
            _ => self.processor.chip().features >> feature as u16 & 1 != 0,
        }
    }

    /// The SGPRs above the numbered ones that VCC, the XNACK mask and FLAT_SCRATCH take up.
    pub(crate) fn extra_sgprs(self, uses_vcc: bool, uses_flat_scratch: bool) -> u32 {
        match (uses_flat_scratch, self.has(Feature::Xnack), uses_vcc) {
            (true, ..) => 6,
            (_, true, _) => 4,
            (.., true) => 2,
            _ => 0,
        }
    }

    /// The most numbered SGPRs that leave room for `waves` waves, whichever extra ones are used.
    pub(crate) fn max_sgprs(self, waves: u32) -> u32 {
        let allocated =
            if self.has(Feature::SgprInitBug) { 96 } else { (800 / waves.max(1)) & !15 };
        (allocated - 6).min(102)
    }

    /// The most VGPRs that leave room for `waves` waves.
    pub(crate) fn max_vgprs(self, waves: u32) -> u32 {
        (Self::MAX_VGPRS / waves.max(1)) & !3
    }

    /// The waves that fit on a SIMD; `sgprs` includes the extra ones.
    pub(crate) fn occupancy(self, sgprs: u32, vgprs: u32) -> u32 {
        let by_sgprs = 800 / sgprs.max(1).next_multiple_of(16);
        let by_vgprs = Self::MAX_VGPRS / vgprs.max(1).next_multiple_of(4);
        Self::MAX_WAVES.min(by_sgprs).min(by_vgprs)
    }
}
