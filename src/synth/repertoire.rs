//! The instructions and modifiers that a search may use, from the instruction table.

use itertools::Itertools;
use smallvec::SmallVec;

use super::harvest::Fragment;
use super::tree::Tree;
use crate::cost::Model;
use crate::isa::{self, Clamp, Format, Info, Kind, Opcode, Target, Unit, is_inline};
use crate::semantics::{Generic, Op, Type, Variant, is_approximate};

/// A search would exploit corner cases of these, which the manual does not settle.
const LOOSELY_DOCUMENTED: [&str; 7] =
    ["v_cube", "v_div_", "_rpi_", "norm_", "_legacy_f32", "qsad", "v_pack_"];

/// What an operand needs of the instruction that reads it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Need {
    Nothing,
    Constant(u64),
    Sdwa,
    /// SDWA or op_sel.
    HighHalf,
    Halves,
    Sign,
}

pub(super) struct Instruction {
    pub op: Op,
    pub operands: SmallVec<[Type; 4]>,
    pub cycles: u32,
    info: &'static Info,
    target: Target,
    /// Of the move for a constant that it cannot hold.
    move_cycles: u32,
}

/// The instructions that suit a fragment, those with few operands first.
pub(super) fn instructions(fragment: &Fragment, target: Target, model: &Model) -> Vec<Instruction> {
    let has_floats = fragment.tree.operations().any(reads_or_makes_floats);
    let types = fragment.tree.parts().into_iter().map(Tree::ty).collect_vec();
    let unit = if fragment.is_uniform { Unit::Scalar } else { Unit::Vector };
    let plain = Variant::default();
    let variants = [plain, Variant { flag: true, ..plain }, Variant { clamp: true, ..plain }];
    let fits = |&(&opcode, variant): &(&Opcode, Variant)| {
        let (op, info) = (Op::Machine(opcode, variant), opcode.info());
        let is_present = |ty: &Type| *ty == Type::B32 || types.contains(ty);
        // A tied or literal source only makes a shorter form of another instruction.
        let is_short_form =
            info.tied.is_some() || info.sources.iter().any(|slot| slot.kind == Kind::Literal);
        let is_packed = info.format == Format::Vop3p;
        (info.unit() == unit
            && opcode.exists_on(target)
            && op.has_meaning()
            && !is_approximate(opcode))
            && !LOOSELY_DOCUMENTED.iter().any(|part| opcode.name().contains(part))
            && (!is_short_form && info.swapped.is_none_or(|twin| twin >= opcode))
            && (has_floats || !reads_or_makes_floats(op))
            && (!has_floats || reads_or_makes_floats(op) || info.sources.len() < 3 || info.neg != 0)
            && (!is_packed || types.contains(&Type::B16))
            && (!variant.clamp || info.clamp == Clamp::Float || info.sources.len() == 2)
            && op.operand_types().iter().all(is_present)
            && (is_present(&op.result_type()) || op.result_type() == Type::B1)
    };
    let instruction = |(&opcode, variant): (&Opcode, Variant)| {
        let op = Op::Machine(opcode, variant);
        let (cycles, move_cycles) = (model.cycles(opcode), model.default_cycles());
        Instruction {
            op,
            operands: op.operand_types(),
            cycles,
            info: opcode.info(),
            target,
            move_cycles,
        }
    };
    let all = Opcode::ALL.iter().cartesian_product(variants).filter(fits).map(instruction);
    all.sorted_by_key(|instruction| (instruction.operands.len(), instruction.info.defs.len()))
        .collect()
}

pub(super) fn reads_or_makes_floats(op: Op) -> bool {
    use Generic::*;
    match op {
        Op::Machine(opcode, _) => opcode
            .info()
            .sources
            .iter()
            .chain(opcode.info().defs.iter())
            .any(|slot| slot.ty.is_float()),
        Op::Generic(Fneg | Fabs | Copysign | Feq | Flt | Fle | Flg | Ford, _) => true,
        _ => op.float_result().is_some(),
    }
}

impl Instruction {
    /// Whether it can read such an operand at this place.
    pub fn takes(&self, place: usize, need: Need) -> bool {
        let sdwa = self.info.sdwa && place < 2;
        let is_packed =
            matches!(self.info.sources[place].ty, isa::Type::PackedB16 | isa::Type::PackedF16);
        match need {
            Need::Nothing | Need::Constant(_) => true,
            Need::Sdwa => sdwa,
            Need::HighHalf => sdwa || self.info.op_sel,
            Need::Halves => is_packed,
            Need::Sign => self.info.neg >> place & 1 == 1 && !is_packed,
        }
    }

    /// Its cycles with the moves that its constants need. `selects` says that it writes by SDWA.
    pub fn cycles_with(&self, needs: &[Need], selects: bool) -> u32 {
        let sdwa = selects
            || needs
                .iter()
                .any(|need| matches!(need, Need::Sdwa | Need::HighHalf) && self.info.sdwa);
        let is_long = matches!(self.info.format, Format::Vop3 | Format::Vop3p)
            || needs.contains(&Need::Sign)
            || self.info.sources.iter().any(|slot| slot.kind == Kind::Mask);
        let literals =
            needs.iter().zip(self.info.sources.iter()).filter(|(need, slot)| match **need {
                Need::Constant(bits) => {
                    !is_inline(bits, slot.ty) || (sdwa && !self.target.is_gfx9())
                }
                _ => false,
            });
        let held = u32::from(!sdwa && !is_long);
        self.cycles + (literals.count() as u32).saturating_sub(held) * self.move_cycles
    }

    pub fn can_select_result(&self) -> bool {
        self.info.sdwa && self.op.result_type() == Type::B32
    }
}

fn modifier(generic: Generic, ty: Type, x: &Tree, indices: &[u64]) -> Tree {
    let indices = indices.iter().map(|&index| Tree::Const(index, Type::B32));
    Tree::Apply(Op::Generic(generic, ty), [x.clone()].into_iter().chain(indices).collect())
}

/// The ways to read a variable without an instruction of its own.
pub(super) fn readings(x: &Tree, fragment: &Fragment) -> Vec<(Tree, Need)> {
    use Generic::*;
    let (ty, mut readings) = (x.ty(), vec![(x.clone(), Need::Nothing)]);
    let has_floats = fragment.tree.operations().any(reads_or_makes_floats);
    let has_halves = fragment.tree.parts().iter().any(|part| part.ty() == Type::B16);
    if ty == Type::B64 {
        readings.extend([Lo, Hi].map(|half| (modifier(half, ty, x, &[]), Need::Nothing)));
    }
    if fragment.is_uniform {
        return readings;
    }
    if has_floats && ty != Type::B1 {
        let size = modifier(SrcAbs, ty, x, &[]);
        readings.extend(
            [modifier(SrcNeg, ty, x, &[]), modifier(SrcNeg, ty, &size, &[]), size]
                .map(|it| (it, Need::Sign)),
        );
    }
    if ty == Type::B32 && !has_floats {
        let parts = [(SrcByte, 4), (SrcSignedByte, 4), (SrcWord, 2), (SrcSignedWord, 2)];
        let parts =
            parts.into_iter().flat_map(|(part, count)| (0..count).map(move |index| (part, index)));
        readings.extend(parts.map(|(part, index)| (modifier(part, ty, x, &[index]), Need::Sdwa)));
    }
    if ty == Type::B32 && has_halves {
        readings.push((modifier(Lo, ty, x, &[]), Need::Nothing));
        readings.push((modifier(SrcWord, Type::B16, x, &[1]), Need::HighHalf));
        readings.extend(
            [[0, 0], [1, 0], [1, 1]]
                .map(|halves| (modifier(SrcHalves, ty, x, &halves), Need::Halves)),
        );
    }
    readings
}

/// The ways in which SDWA can place the result `x` among zeros.
pub(super) fn placements(x: &Tree) -> impl Iterator<Item = Tree> {
    let parts = (0..4)
        .map(|index| (Generic::DstByte, index))
        .chain((0..2).map(|index| (Generic::DstWord, index)));
    parts.map(|(part, index)| modifier(part, Type::B32, x, &[index]))
}
