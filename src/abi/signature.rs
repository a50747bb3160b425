//! Where the arguments and the result of a function travel.

use super::inputs::{PixelInputs, SystemValue, SystemValues};
use super::{Bank, Convention, MAX_SCRATCH_BYTES, Settings};
use crate::diagnostic::Diagnostic;
use crate::ir::{
    AddressSpace, FloatType, Function, Module, Parameter, ParameterAttributes, ParameterFlags,
    TypeId, Types,
};
use crate::isa::{Os, Register, Target};

/// The most bytes in one argument or result that is passed by value.
const MAX_VALUE_BYTES: u64 = 1 << 16;
/// The most registers of each bank that a shader's arguments or results take.
const SHADER_SGPRS: u32 = 44;
const SHADER_VGPRS: u32 = 136;
/// The SGPRs below the return address.
const ARGUMENT_SGPRS: u32 = 30;

/// The place of up to 32 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Location {
    Register(Register),
    /// The `dword`th VGPR of a pixel shader's input. [`PixelInputs::vgpr`] finds it.
    Pixel {
        slot: u32,
        dword: u32,
    },
    /// Bytes of each lane's scratch memory above the stack pointer.
    Stack(u32),
}

/// What the bits above a narrow piece hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extension {
    Any,
    Zero,
    Sign,
}

impl Extension {
    fn of(attributes: &ParameterAttributes) -> Self {
        match attributes.flags {
            flags if flags.contains(ParameterFlags::SIGNEXT) => Self::Sign,
            flags if flags.contains(ParameterFlags::ZEROEXT) => Self::Zero,
            _ => Self::Any,
        }
    }
}

/// The part of a value that travels in the low bits of one register or stack slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Piece {
    /// The scalar that it comes from, counting through vectors, arrays and structures.
    pub scalar: u32,
    /// Its first bit within that scalar.
    pub shift: u32,
    /// Two 16-bit elements of a vector make one piece of 32 bits.
    pub bits: u32,
    /// Its first bit in the value as it would lie in memory.
    pub memory_bit: u32,
    pub extension: Extension,
    /// How far the extension reaches. The bits above may be anything.
    pub extended_bits: u32,
    pub location: Location,
}

/// The places of a shader's or callable function's arguments and result.
///
/// A kernel has none: its arguments are in [`Kernel`](super::Kernel).
#[derive(Clone, Debug, Default)]
pub struct Signature {
    /// The pieces of each parameter. One that is `byval` has a single piece, the start of its
    /// bytes on the stack.
    pub parameters: Vec<Vec<Piece>>,
    /// Empty if the result goes to memory.
    pub result: Vec<Piece>,
    /// The register with the private address at which a large result is stored.
    pub result_pointer: Option<Register>,
    /// The bytes of arguments on the stack.
    pub stack_bytes: u32,
    /// The SGPRs that the hardware fills for a shader: its user SGPRs.
    pub user_sgprs: u32,
    /// The inputs that a pixel shader has if it needs just those that the IR mentions.
    pub pixel: PixelInputs,
}

/// A piece that has no place yet.
#[derive(Clone, Copy)]
struct Part {
    piece: Piece,
    /// A shader returns it in a VGPR.
    is_float: bool,
    /// It begins a scalar or a vector, and so one of a pixel shader's inputs.
    is_first: bool,
    /// An `i1` that is in no vector.
    is_boolean: bool,
}

impl Part {
    fn at(self, location: Location) -> Piece {
        Piece { location, ..self.piece }
    }
}

impl Signature {
    pub fn of(
        module: &Module,
        function: &Function,
        settings: &Settings,
        target: Target,
    ) -> Result<Self, Diagnostic> {
        let mut signature = Self::default();
        if function.convention == Convention::Kernel {
            return Ok(signature);
        }
        let types = &module.types;
        let values = function.parameters.iter().map(|parameter| parameter.ty);
        if values.chain([function.result]).any(|ty| types.store_size(ty) > MAX_VALUE_BYTES) {
            let message = format!("an argument or result has more than {MAX_VALUE_BYTES} bytes");
            return Err(Diagnostic::new(function.span, message));
        }
        let mut copies = function.parameters.iter().filter_map(|it| it.attributes.by_value);
        if copies.any(|ty| types.alloc_size(ty) > MAX_SCRATCH_BYTES.into()) {
            let message = format!("a `byval` argument has more than {MAX_SCRATCH_BYTES} bytes");
            return Err(Diagnostic::new(function.span, message));
        }
        if function.convention.is_shader() {
            signature.place_shader(types, function, target)?;
        } else {
            signature.place_callable(types, function, settings.vgpr_limit(target));
        }
        Ok(signature)
    }

    fn place_shader(
        &mut self,
        types: &Types,
        function: &Function,
        target: Target,
    ) -> Result<(), Diagnostic> {
        let too_many = |what| {
            let limits = format!("{SHADER_SGPRS} SGPRs or {SHADER_VGPRS} VGPRs");
            Diagnostic::new(function.span, format!("a shader's {what} need more than {limits}"))
        };
        // Mesa puts the address of its ring buffers before the arguments.
        let first_sgpr = if target.os == Os::Mesa { 2 } else { 0 };
        let mut sgprs = (first_sgpr..SHADER_SGPRS).map(sgpr);
        let mut vgprs = (0..SHADER_VGPRS).map(vgpr);
        let mentioned = mentioned_parameters(function);
        for (parameter, mentioned) in function.parameters.iter().zip(mentioned) {
            let parts = split_argument(types, function.convention, parameter);
            let pieces = parts.into_iter().map(|part| {
                let location = if parameter.attributes.flags.contains(ParameterFlags::INREG) {
                    sgprs.next()
                } else if function.convention == Convention::Pixel {
                    vgprs.next().map(|_| self.pixel.add_dword(part.is_first, mentioned))
                } else {
                    vgprs.next()
                };
                location.map(|location| part.at(location))
            });
            let pieces = pieces.collect::<Option<_>>().ok_or_else(|| too_many("arguments"))?;
            self.parameters.push(pieces);
        }
        self.user_sgprs = SHADER_SGPRS - sgprs.len() as u32;
        if function.convention == Convention::Pixel {
            self.pixel.finish(function)?;
        }

        let (mut sgprs, mut vgprs) = ((0..SHADER_SGPRS).map(sgpr), (0..SHADER_VGPRS).map(vgpr));
        for part in split(types, function.result, &function.result_attributes) {
            let location = if part.is_float { vgprs.next() } else { sgprs.next() };
            self.result.push(part.at(location.ok_or_else(|| too_many("results"))?));
        }
        Ok(())
    }

    fn place_callable(&mut self, types: &Types, function: &Function, vgpr_limit: u32) {
        let is_graphics = function.convention == Convention::Graphics;
        let implicit = SystemValues::declared(function);
        let is_free = |&index: &u32| {
            is_graphics
                || !implicit.iter().any(|value: SystemValue| {
                    let first = value.callable_sgpr();
                    first.is_some_and(|first| (first..first + value.dwords()).contains(&index))
                })
        };
        let mut sgprs = (4..ARGUMENT_SGPRS).filter(is_free).map(sgpr);
        // The default convention keeps v31 for the work-item's ids.
        let mut vgprs = (0..if is_graphics { 32 } else { 31 }).map(vgpr);

        let result = split(types, function.result, &function.result_attributes);
        let in_sgprs = function.result_attributes.flags.contains(ParameterFlags::INREG);
        let capacity = match (is_graphics, in_sgprs) {
            (true, true) => 0,
            (true, false) => SHADER_VGPRS,
            (false, _) => 32,
        };
        if result.len() <= capacity.min(vgpr_limit) as usize {
            self.result =
                result.iter().zip(0..).map(|(part, index)| part.at(vgpr(index))).collect();
        } else {
            vgprs.next();
            self.result_pointer = Some(Register::vgpr(0));
        }

        for parameter in &function.parameters {
            let attributes = &parameter.attributes;
            let parts = split_argument(types, function.convention, parameter);
            let pieces = parts.into_iter().map(|part| {
                if let Some(ty) = attributes.by_value {
                    let alignment = attributes.alignment.unwrap_or(types.alignment(ty));
                    return part.at(self.stack_slot(types.alloc_size(ty) as u32, alignment));
                }
                let register = match (attributes.flags.contains(ParameterFlags::INREG), is_graphics)
                {
                    (_, true) if part.is_boolean => None,
                    (true, true) => sgprs.next(),
                    (true, false) => sgprs.next().or_else(|| vgprs.next()),
                    (false, _) => vgprs.next(),
                };
                part.at(register.unwrap_or_else(|| self.stack_slot(4, 4)))
            });
            let pieces = pieces.collect();
            self.parameters.push(pieces);
        }
    }

    fn stack_slot(&mut self, bytes: u32, alignment: u32) -> Location {
        let offset = self.stack_bytes.next_multiple_of(alignment.max(4));
        self.stack_bytes = offset.saturating_add(bytes.max(4).next_multiple_of(4));
        Location::Stack(offset)
    }
}

impl Location {
    /// The register file, unless it is the stack.
    pub fn bank(self) -> Option<Bank> {
        match self {
            Self::Register(register) if register.is_vgpr() => Some(Bank::Vgpr),
            Self::Register(_) => Some(Bank::Sgpr),
            Self::Pixel { .. } => Some(Bank::Vgpr),
            Self::Stack(_) => None,
        }
    }
}

fn sgpr(index: u32) -> Location {
    Location::Register(Register::sgpr(index as _))
}

fn vgpr(index: u32) -> Location {
    Location::Register(Register::vgpr(index as _))
}

/// Whether each parameter is an operand of some instruction.
fn mentioned_parameters(function: &Function) -> Vec<bool> {
    let mut mentioned = vec![false; function.parameters.len()];
    for instruction in &function.instructions {
        for operand in function.operands(instruction) {
            if let crate::ir::Value::Parameter(index) = *operand {
                mentioned[index as usize] = true;
            }
        }
    }
    mentioned
}

/// Only the default convention extends every narrow argument to a dword.
fn split_argument(types: &Types, convention: Convention, parameter: &Parameter) -> Vec<Part> {
    let mut parts = split(types, parameter.ty, &parameter.attributes);
    for Part { piece, is_boolean, .. } in &mut parts {
        match convention {
            Convention::Graphics if *is_boolean => {
                (piece.extension, piece.extended_bits) = (Extension::Zero, 8);
            }
            Convention::Default => {}
            _ if (2..=16).contains(&piece.bits) && piece.shift == 0 => {
                piece.extended_bits = piece.extended_bits.min(16);
            }
            _ => {}
        }
    }
    parts
}

/// The pieces of a value, in the order in which they take registers.
fn split(types: &Types, ty: TypeId, attributes: &ParameterAttributes) -> Vec<Part> {
    let extension = Extension::of(attributes);
    let mut parts = Vec::new();
    let mut scalars = 0;
    let mut pending = vec![(ty, 0)];
    while let Some((ty, offset)) = pending.pop() {
        if types.store_size(ty) == 0 {
            continue;
        }
        if types.is_aggregate(ty) {
            let members = (0..types.member_count(ty)).rev().filter_map(|index| {
                Some((types.member(ty, index)?, offset + types.member_offset(ty, index)))
            });
            pending.extend(members);
            continue;
        }
        let start = Piece {
            scalar: scalars,
            shift: 0,
            bits: 0,
            memory_bit: offset as u32 * 8,
            extension,
            extended_bits: 0,
            location: Location::Stack(0),
        };
        split_leaf(types, ty, start, &mut parts);
        scalars += types.vector_length(ty).unwrap_or(1);
    }
    parts
}

/// Splits a scalar or a vector that begins at `start`.
fn split_leaf(types: &Types, ty: TypeId, start: Piece, parts: &mut Vec<Part>) {
    let width = types.bits(types.scalar(ty));
    let length = types.vector_length(ty);
    let is_float = match types.float(ty) {
        Some(FloatType::Half | FloatType::Float) => true,
        Some(FloatType::BFloat) => length.is_none(),
        Some(FloatType::Double) | None => false,
    };
    let first = parts.len();
    let mut add = |element: u32, shift: u32, bits: u32| {
        let extension =
            if length.is_some() || bits == 32 { Extension::Any } else { start.extension };
        let piece = Piece {
            scalar: start.scalar + element,
            shift,
            bits,
            memory_bit: start.memory_bit + element * width + shift,
            extension,
            extended_bits: if extension == Extension::Any { bits } else { 32 },
            ..start
        };
        let is_boolean = width == 1 && length.is_none();
        parts.push(Part { piece, is_float, is_first: parts.len() == first, is_boolean });
    };
    let count = length.unwrap_or(1);
    if width == 16 {
        (0..count).step_by(2).for_each(|element| add(element, 0, 16 * (count - element).min(2)));
        return;
    }
    // A fat pointer travels as its descriptor, and then its offset.
    let is_fat = types.address_space(ty) == Some(AddressSpace::BUFFER_FAT_POINTER);
    for element in 0..count {
        for shift in (if is_fat { 32 } else { 0 }..width).step_by(32) {
            add(element, shift, (width - shift).min(32));
        }
    }
    if is_fat {
        (0..count).for_each(|element| add(element, 0, 32));
    }
}
