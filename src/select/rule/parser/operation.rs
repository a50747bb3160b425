//! Parses an operation's name, width and bracketed attributes.

use super::Parser;
use crate::diagnostic::Diagnostic;
use crate::isa::Opcode;
use crate::semantics::{Flags, Generic, Mode, Op, Space, Type};

impl Parser<'_> {
    /// `result` is the type that the place needs, which often tells the width.
    pub(super) fn operation(&mut self, result: Option<Type>) -> Result<(Op, Flags), Diagnostic> {
        let place = self.lexer.place();
        let name = self.lexer.word("an operation")?;
        let mut op = resolve(name, result)
            .map_err(|error| Diagnostic { span: place.clone().into(), ..error })?;
        let mut flags = Flags::empty();
        if self.lexer.eat("[") {
            while !self.lexer.eat("]") {
                let attribute_place = self.lexer.place();
                match (self.lexer.word("an attribute or `]`")?, &mut op) {
                    ("flag", Op::Machine(_, variant)) => variant.flag = true,
                    ("clamp", Op::Machine(_, variant)) => variant.clamp = true,
                    ("lanes", Op::Machine(_, variant)) => variant.lanes = true,
                    (word, _) => {
                        flags |= Flags::from_name(&word.to_uppercase()).ok_or_else(|| {
                            Diagnostic::new(
                                attribute_place,
                                format!("`{name}` has no attribute `{word}`"),
                            )
                        })?;
                    }
                }
            }
        }
        if !(self.has_meaning)(op) {
            let message = format!("`{op}` is not an operation on the values of one lane");
            return Err(Diagnostic::new(place, message));
        }
        Ok((op, flags))
    }
}

fn resolve(name: &str, result: Option<Type>) -> Result<Op, Diagnostic> {
    let fail = |message: String| Diagnostic::new(0..0, message);
    let (base, suffix) = split_width(name);
    let Some(generic) = Generic::from_name(base) else {
        return Opcode::from_name(name).map(Op::from).or_else(|| address(name)).ok_or_else(|| {
            let generics = Generic::ALL.iter().map(|generic| generic.signature().name);
            let known = generics.chain(Opcode::ALL.iter().map(|opcode| opcode.name()));
            let unknown = fail(format!("unknown operation `{name}`"));
            match name.split_once('.').map_or(name, |(stem, _)| stem) {
                "fsub" => unknown.with_help("subtraction is `(fadd a (fneg b))`"),
                "udiv" | "sdiv" | "urem" | "srem" | "fdiv" | "frem" => {
                    unknown.with_help("divisions are expanded before rules see them")
                }
                stem if Generic::from_name(stem).is_some() => {
                    unknown.with_help(format!("a width is a number of bits, as in `{stem}.32`"))
                }
                _ => unknown.suggest(base, known),
            }
        });
    };
    let signature = generic.signature();
    let widths = signature.widths.iter().filter_map(|&bits| Type::with_bits(bits));
    let mut fitting = widths.filter(|&width| match (suffix, result) {
        (Some(bits), _) => width.bits() == bits,
        (None, Some(result)) => signature.widths.len() == 1 || signature.result.at(width) == result,
        (None, None) => true,
    });
    match (fitting.next(), fitting.next()) {
        (Some(width), None) => Ok(Op::Generic(generic, width)),
        (Some(width), Some(_)) => Err(fail(format!("the width of `{name}` is not clear here"))
            .with_help(format!("write it out, as in `{name}.{}`", width.bits()))),
        (None, _) => {
            Err(fail(format!("`{base}` exists at the widths {:?} only", signature.widths)))
        }
    }
}

/// Splits `add.32` into its name and width.
fn split_width(word: &str) -> (&str, Option<u32>) {
    let split =
        word.rsplit_once('.').and_then(|(name, bits)| Some((name, Some(bits.parse().ok()?))));
    split.unwrap_or((word, None))
}

fn address(name: &str) -> Option<Op> {
    use Mode::{At, Imm, Sgpr, SgprSgpr, SgprVgpr, Vgpr};
    let (space, mode) = name.split_once('.')?;
    let space = Space::ALL.into_iter().find(|known| known.name() == space)?;
    let modes: &[Mode] = match space {
        Space::Global => &[At, Vgpr, SgprVgpr],
        Space::Flat | Space::Local | Space::LocalPair => &[At, Vgpr],
        Space::Scalar => &[At, Sgpr, SgprSgpr],
        Space::ScalarBuffer => &[At, Imm, Sgpr],
        Space::Buffer | Space::Swizzled => &[At, Imm, Vgpr],
    };
    modes.iter().find(|known| known.name() == mode).map(|&mode| Op::Address(space, mode))
}
