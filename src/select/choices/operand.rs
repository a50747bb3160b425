//! The ways in which one operand of an instruction can be supplied: bank, constant and modifiers.

use egg::Id;
use half::f16;
use smallvec::SmallVec;

use super::Builder;
use crate::isa::{self, Format, Info, Kind, Modifiers, OperandClass, Select, Slot, Unit};
use crate::select::homes::Home;
use crate::select::node::{Head, Node};
use crate::select::snapshot::Class;
use crate::semantics::{Generic, Type};

/// Further candidates of one operand multiply the choices, and hardly ever win.
const MOST_CANDIDATES: usize = 7;

#[derive(Clone, Copy)]
pub enum Supply {
    Register(Id, Home),
    Const(u64),
}

/// The source modifiers of one operand.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Reading {
    neg: bool,
    neg_high: bool,
    abs: bool,
    /// An f16 operand of a mix instruction.
    mix: bool,
    select: Select,
    signed: bool,
    /// For a packed operand: each half of the result reads the other half.
    crossed: [bool; 2],
}

#[derive(Clone, Copy)]
pub struct Candidate {
    pub supply: Supply,
    pub class: OperandClass,
    pub reading: Reading,
    /// It is useless wherever one of these candidates, a bit for each, is legal in its place.
    pub better: u16,
}

pub type Candidates = SmallVec<[Candidate; 4]>;

/// The hardware selects a part, converts, takes the absolute value and negates, in that order.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Layer {
    Register,
    Part,
    Mix,
    Abs,
    Neg,
}

/// The operand that candidates are gathered for.
#[derive(Clone, Copy)]
struct Operand {
    info: &'static Info,
    index: usize,
    slot: Slot,
}

impl Operand {
    fn is_packed(self) -> bool {
        matches!(self.slot.ty, isa::Type::PackedB16 | isa::Type::PackedF16)
    }

    fn takes(self, sources: u8) -> bool {
        sources >> self.index & 1 != 0
    }

    fn takes_sdwa(self) -> bool {
        self.info.sdwa && self.index < 2
    }
}

impl Reading {
    pub fn apply(self, info: &Info, index: usize, modifiers: &mut Modifiers) {
        let bit = |set: bool| u8::from(set) << index;
        modifiers.neg |= bit(self.neg);
        modifiers.neg_hi |= bit(self.neg_high);
        modifiers.abs |= bit(self.abs);
        modifiers.op_sel |= bit(self.crossed[0]);
        if info.format == Format::Vop3p {
            let is_mixed = info.sources[index].ty == isa::Type::Mixed;
            modifiers.op_sel_hi |= bit(if is_mixed { self.mix } else { !self.crossed[1] });
        }
        if self.select != Select::Dword && info.sdwa {
            modifiers.sdwa.sources[index] = self.select;
            modifiers.sdwa.sign_extend |= bit(self.signed);
        } else {
            modifiers.op_sel |= bit(self.select == Select::Word1);
        }
    }
}

fn push(list: &mut Candidates, supply: Supply, class: OperandClass, reading: Reading, better: u16) {
    list.push(Candidate { supply, class, reading, better });
}

fn push_register(list: &mut Candidates, class: Id, home: Home, reading: Reading, better: u16) {
    let kind = if home == Home::Vgpr {
        OperandClass::Vgpr
    } else {
        OperandClass::Sgpr(usize::from(class) as u32)
    };
    push(list, Supply::Register(class, home), kind, reading, better);
}

impl Builder<'_> {
    /// Fills `list`. It is never left empty, though all of them may prove illegal.
    pub(super) fn candidates(
        &self,
        class: Id,
        info: &'static Info,
        index: usize,
        list: &mut Candidates,
    ) {
        let class = self.class(class);
        let operand = Operand { info, index, slot: info.sources[index] };
        let plain = Reading::default();
        match (class.data.ty, operand.slot.kind, class.data.constant()) {
            (Type::B1, Kind::Scc, _) => push_register(list, class.id, Home::Scc, plain, 0),
            (Type::B1, Kind::Scalar, Some(bit)) => {
                push(list, Supply::Const(bit.wrapping_neg()), OperandClass::Inline, plain, 0)
            }
            (Type::B1, ..) => {
                push(list, Supply::Register(class.id, Home::Mask), OperandClass::Vcc, plain, 0)
            }
            (.., Some(bits)) => gather_constant(class, bits, operand, list),
            _ if info.unit() == Unit::Scalar => push_register(list, class.id, Home::Sgpr, plain, 0),
            _ => self.gather(class, operand, plain, Layer::Neg, list),
        }
    }

    /// The class in each bank, and then under each modifier of `layer` or within it.
    fn gather(
        &self,
        class: Class,
        operand: Operand,
        reading: Reading,
        layer: Layer,
        list: &mut Candidates,
    ) {
        if class.data.scalar && operand.slot.kind != Kind::Vgpr {
            push_register(list, class.id, Home::Sgpr, reading, 0);
            let is_only_scalar = class.nodes.iter().any(|node| matches!(node.head, Head::Leaf(_)));
            push_register(
                list,
                class.id,
                Home::Vgpr,
                reading,
                u16::from(is_only_scalar) << (list.len() - 1),
            );
        } else {
            push_register(list, class.id, Home::Vgpr, reading, 0);
        }
        self.gather_modified(class, operand, reading, layer, list);
    }

    fn gather_modified(
        &self,
        class: Class,
        operand: Operand,
        reading: Reading,
        layer: Layer,
        list: &mut Candidates,
    ) {
        for node in class.nodes {
            let Some((generic, _)) = node.generic() else { continue };
            if (generic < Generic::SrcNeg && generic != Generic::Widen)
                || list.len() >= MOST_CANDIDATES
            {
                continue;
            }
            let inner = self.class(node.operands()[0]);
            if inner.data.available > class.data.available || inner.data.is_constant {
                continue;
            }
            if generic == Generic::Widen {
                if layer >= Layer::Part && operand.takes_sdwa() {
                    self.gather_modified(inner, operand, reading, Layer::Part, list);
                }
            } else if let Some((reading, within)) =
                self.unwrap(node, generic, operand, reading, layer)
            {
                self.gather(inner, operand, reading, within, list);
            }
        }
    }

    /// The reading with the modifier of `node` added, and the layers that may still lie within it.
    fn unwrap(
        &self,
        node: &Node,
        generic: Generic,
        operand: Operand,
        mut reading: Reading,
        layer: Layer,
    ) -> Option<(Reading, Layer)> {
        let constant = |index: usize| {
            self.class(node.operands()[index]).data.constant().map(|bits| bits as usize)
        };
        let Operand { info, slot, .. } = operand;
        let packed = operand.is_packed();
        let takes_op_sel = reading.mix || (info.op_sel && slot.ty.bits() == 16);
        let (own, within) = match generic {
            Generic::SrcNeg if operand.takes(info.neg) && !packed => {
                reading.neg = true;
                (Layer::Neg, Layer::Abs)
            }
            Generic::SrcNegHalves if operand.takes(info.neg) && slot.ty == isa::Type::PackedF16 => {
                (reading.neg, reading.neg_high) = (constant(1)? & 1 != 0, constant(1)? & 2 != 0);
                (Layer::Neg, Layer::Part)
            }
            Generic::SrcAbs if operand.takes(info.abs) && !packed => {
                reading.abs = true;
                (Layer::Abs, Layer::Mix)
            }
            Generic::SrcMix if slot.ty == isa::Type::Mixed => {
                reading.mix = true;
                (Layer::Mix, Layer::Part)
            }
            Generic::SrcHalves if packed && info.format == Format::Vop3p => {
                reading.crossed = [constant(1)? & 1 == 1, constant(2)? & 1 == 0];
                (Layer::Part, Layer::Register)
            }
            Generic::SrcByte | Generic::SrcSignedByte if operand.takes_sdwa() => {
                (reading.select, reading.signed) =
                    (Select::ALL[constant(1)? & 3], generic == Generic::SrcSignedByte);
                (Layer::Part, Layer::Register)
            }
            Generic::SrcWord | Generic::SrcSignedWord if operand.takes_sdwa() || takes_op_sel => {
                reading.select = [Select::Word0, Select::Word1][constant(1)? & 1];
                reading.signed = generic == Generic::SrcSignedWord;
                (Layer::Part, Layer::Register)
            }
            _ => return None,
        };
        (own <= layer).then_some((reading, within))
    }
}

/// In the instruction if it can be, else in a register.
fn gather_constant(class: Class, bits: u64, operand: Operand, list: &mut Candidates) {
    let (ty, plain) = (operand.slot.ty, Reading::default());
    if let Some((bits, reading)) = inline_form(bits, operand) {
        push(list, Supply::Const(bits), OperandClass::Inline, reading, 0);
    }
    // Only `I64` promises nothing about how a literal's top bit is extended.
    let literal = isa::literal_word(bits, if ty == isa::Type::B64 { isa::Type::I64 } else { ty });
    let is_plainly_inline = list.first().is_some_and(|first| first.reading == plain);
    if let Some(word) =
        literal.filter(|_| !is_plainly_inline && operand.info.format != Format::Vop3p)
    {
        push(list, Supply::Const(bits), OperandClass::Literal(word), plain, 0);
    }
    let in_instruction = (1 << list.len()) - 1;
    if !is_plainly_inline || operand.slot.kind == Kind::Sgpr {
        push_register(list, class.id, Home::Sgpr, plain, in_instruction);
    }
    if operand.info.unit() == Unit::Vector {
        push_register(list, class.id, Home::Vgpr, plain, in_instruction);
    }
}

/// An inline constant that reads as `bits` under some modifiers.
fn inline_form(bits: u64, operand: Operand) -> Option<(u64, Reading)> {
    let (ty, plain) = (operand.slot.ty, Reading::default());
    if ty == isa::Type::Mixed {
        let half = f16::from_f32(f32::from_bits(bits as u32));
        let is_exact =
            u64::from(half.to_f32().to_bits()) == bits && (half.is_normal() || bits == 0);
        let half = u64::from(half.to_bits());
        return (is_exact && isa::is_inline(half, isa::Type::F16))
            .then_some((half, Reading { mix: true, ..plain }));
    }
    if isa::is_inline(bits, ty) {
        return Some((bits, plain));
    }
    if operand.is_packed() {
        let halves = [bits as u16, (bits >> 16) as u16];
        let words =
            halves.into_iter().flat_map(|half| [u64::from(half), u64::from(half as i16 as u32)]);
        return words.filter(|&word| isa::is_inline(word, ty)).find_map(|word| {
            let find = |half: u16| {
                [word as u16, (word >> 16) as u16].iter().position(|&part| part == half)
            };
            Some((
                word,
                Reading { crossed: [find(halves[0])? == 1, find(halves[1])? == 0], ..plain },
            ))
        });
    }
    let negated = bits ^ 1 << (ty.bits() - 1);
    (operand.takes(operand.info.neg) && isa::is_inline(negated, ty))
        .then_some((negated, Reading { neg: true, ..plain }))
}
