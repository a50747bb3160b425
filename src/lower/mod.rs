//! From LLVM IR to the flat form.
//!
//! An IR value becomes a list of flat values, its [`Parts`]:
//!
//! | IR type | parts |
//! |---|---|
//! | `i1` | one of 1 bit |
//! | `i16`, `half`, `bfloat` | one of 16 bits |
//! | other scalars of up to 32 or 64 bits | one of 32 or 64 bits |
//! | wider scalars | 32-bit limbs, from the lowest |
//! | vectors, arrays, structures | the parts of each member |
//!
//! The bits of a part above the IR's width may be anything, until an operation needs them.

mod amdgcn_arithmetic;
mod apertures;
mod atomics;
mod buffers;
mod calls;
mod context;
mod control;
mod convention;
mod convert;
mod data_share;
mod divide;
mod divide_constant;
mod effects;
mod element_address;
mod float;
mod float_divide;
mod graphics;
mod images;
mod indexing;
mod instruction;
mod integer;
mod integer_intrinsic;
mod lanes;
mod layout;
mod limbs;
mod memory;
mod mode;
mod ordering;
mod pointers;
mod private;
mod scratch;
mod switch;
mod transcendental;
mod transfers;
mod vector;

use context::{Lowered, Lowering, Parts};

use rustc_hash::FxHashSet;

use crate::abi::Interface;
use crate::diagnostic::Diagnostic;
use crate::isa::Target;
use crate::{flat, ir};

/// What lowering depends on, beside the IR.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    pub target: Target,
    /// Gives every float operation `contract`, `reassoc`, `nsz`, `arcp` and `afn`.
    pub fast_math: bool,
    /// Sets up scratch memory even if the IR needs none, so that VGPRs can be spilled.
    pub force_scratch: bool,
}

/// Lowers a function that has a body, with all that it calls.
pub fn lower(
    module: &ir::Module,
    function: &ir::Function,
    options: &Options,
) -> Result<flat::Function, Diagnostic> {
    if let Some(refusal) = &function.refusal {
        return Err(refusal.clone());
    }
    let attempt = |uniform_places| {
        let interface = Interface::new(module, function, options.target)?;
        let mut flat = flat::Function::new(interface, function.span);
        flat.values.reserve(2 * function.instructions.len());
        let mut lowering = Lowering::new(module, function, options, &mut flat);
        lowering.uniform_places = uniform_places;
        lowering.lower_entry_function()?;
        let sites = lowering.sites;
        Ok((flat, sites))
    };
    let (mut flat, sites) = attempt(FxHashSet::default())?;
    let uniform_places = indexing::uniform_places(&flat, &sites);
    if !uniform_places.is_empty() {
        (flat, _) = attempt(uniform_places)?;
    }
    flat.sort_blocks();
    let mut replacements = flat::Replacements::default();
    graphics::settle_live_masks(&mut flat, &mut replacements);
    flat.find_trivial_phis(&mut replacements);
    flat.rebuild(replacements);
    Ok(flat)
}

#[cfg(test)]
mod tests;
