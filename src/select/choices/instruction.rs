//! The choices that one machine node gives: each legal way to supply its operands.

use egg::Id;

use super::operand::{Candidate, Candidates, Supply};
use super::{Builder, Plan, Source};
use crate::isa::{
    self, Clamp, Format, Info, Kind, Modifiers, Omod, Opcode, OperandClass, Select, Unit, Unused,
};
use crate::select::homes::Home;
use crate::select::node::{Head, Node};
use crate::semantics::{Generic, Op, Variant};

/// The result modifiers that have been peeled off on the way to an instruction, outermost first.
#[derive(Clone, Copy, Default)]
pub struct Output {
    /// The part of the register to write, and the class whose other parts stay.
    part: Option<(Select, Option<Id>)>,
    /// `Some(true)` clamps both halves of a packed result.
    clamp: Option<bool>,
    omod: Omod,
}

/// An instruction before its operands are chosen.
#[derive(Clone, Copy)]
struct Shell {
    opcode: Opcode,
    modifiers: Modifiers,
    flag: bool,
    old: Option<Id>,
    birth: u32,
}

/// One legal encoding of a shell with chosen operands.
struct Fit {
    opcode: Opcode,
    modifiers: Modifiers,
    swapped: bool,
    size: u8,
    needs_vcc: bool,
}

/// Where the instruction leaves the result that `variant` names.
pub fn home_of(opcode: Opcode, variant: Variant) -> Home {
    match Home::of_result(opcode.info().defs[usize::from(variant.flag)].kind) {
        Home::Sgpr if variant.lanes => Home::Mask,
        home => home,
    }
}

impl Builder<'_> {
    /// Offers the instructions under a `dst.*` node, with that modifier.
    pub(super) fn offer_with_output(&mut self, node: &Node, outer: Output) {
        let Some(output) = self.peel(node, outer) else { return };
        for inner in self.eligible(self.class(node.operands()[0])) {
            match inner.head {
                Head::Op(Op::Machine(opcode, variant))
                    if home_of(opcode, variant) == Home::Vgpr =>
                {
                    self.offer_instruction(inner, output);
                }
                _ => self.offer_with_output(inner, output),
            }
        }
    }

    /// The hardware scales, then clamps, then places, so the modifiers must nest in that order.
    fn peel(&self, node: &Node, mut output: Output) -> Option<Output> {
        let (generic, _) = node.generic()?;
        let unscaled = output.omod == Omod::None;
        let unclamped = unscaled && output.clamp.is_none();
        let index = || self.class(node.operands()[1]).data.constant().map(|index| index as usize);
        match generic {
            Generic::Widen if unclamped && output.part.is_some() => {}
            Generic::DstByte | Generic::DstInsertByte if unclamped && output.part.is_none() => {
                output.part = Some((Select::ALL[index()? & 3], node.operands().get(2).copied()));
            }
            Generic::DstWord | Generic::DstInsertWord if unclamped && output.part.is_none() => {
                output.part = Some((
                    [Select::Word0, Select::Word1][index()? & 1],
                    node.operands().get(2).copied(),
                ));
            }
            Generic::DstClamp | Generic::DstClampHalves if unclamped => {
                output.clamp = Some(generic == Generic::DstClampHalves)
            }
            Generic::DstTimes2 if unscaled => output.omod = Omod::Mul2,
            Generic::DstTimes4 if unscaled => output.omod = Omod::Mul4,
            Generic::DstHalve if unscaled => output.omod = Omod::Div2,
            _ => return None,
        }
        Some(output)
    }

    fn shell(&self, node: &Node, output: Output) -> Option<Shell> {
        let Head::Op(Op::Machine(opcode, variant)) = node.head else { return None };
        let info = opcode.info();
        let result = info.defs[0].ty;
        let is_packed = result == isa::Type::PackedF16;
        let clamps = |packed: bool| {
            info.clamp == Clamp::Float
                && packed == is_packed
                && (!packed || info.format == Format::Vop3p)
        };
        let scales = info.omod && result.is_float() && !is_packed && !variant.clamp;
        if !output.clamp.is_none_or(clamps) || (output.omod != Omod::None && !scales) {
            return None;
        }
        let clamp = variant.clamp || output.clamp.is_some();
        let modifiers = Modifiers { clamp, omod: output.omod, ..Modifiers::default() };
        let mut shell =
            Shell { opcode, modifiers, flag: variant.flag, old: None, birth: node.birth };
        let Some((select, old)) = output.part else { return Some(shell) };
        shell.old = old;
        let is_half = result.bits() == 16;
        let keeps = is_half && info.keeps_other_half(self.target);
        match (select, old.is_some(), opcode) {
            _ if info.tied.is_some() => return None,
            (Select::Word0, inserts, _) if is_half && inserts == keeps => {}
            (Select::Word1, true, Opcode::v_mad_mixlo_f16) => {
                shell.opcode = Opcode::v_mad_mixhi_f16
            }
            (Select::Word1, true, Opcode::v_fma_mixlo_f16) => {
                shell.opcode = Opcode::v_fma_mixhi_f16
            }
            (Select::Word1, true, _) if keeps && info.op_sel && info.format == Format::Vop3 => {
                shell.modifiers.op_sel = 1 << 3
            }
            (_, inserts, _) if info.sdwa => {
                shell.modifiers.sdwa.destination = select;
                shell.modifiers.sdwa.unused = if inserts { Unused::Preserve } else { Unused::Pad };
            }
            _ => return None,
        }
        Some(shell)
    }

    pub(super) fn offer_instruction(&mut self, node: &Node, output: Output) {
        let Head::Op(Op::Machine(opcode, _)) = node.head else { return };
        let Some(shell) = self.shell(node, output).filter(|_| opcode.exists_on(self.target)) else {
            return;
        };
        let mut lists: [Candidates; 4] = Default::default();
        for (index, &operand) in node.operands().iter().enumerate() {
            self.candidates(operand, opcode.info(), index, &mut lists[index]);
        }
        let (lists, mut picks) = (&lists[..node.operands().len()], [0; 4]);
        loop {
            self.offer_if_useful(&shell, lists, picks);
            let Some(index) = (0..lists.len()).find(|&index| picks[index] + 1 < lists[index].len())
            else {
                break;
            };
            for pick in &mut picks[..index] {
                *pick = 0;
            }
            picks[index] += 1;
        }
    }

    fn offer_if_useful(&mut self, shell: &Shell, lists: &[Candidates], picks: [usize; 4]) {
        for (index, operand) in picked(lists, picks).enumerate() {
            for better in (0..picks[index]).filter(|better| operand.better >> better & 1 != 0) {
                let mut other = picks;
                other[index] = better;
                if self.best_fit(shell, picked(lists, other)).is_some() {
                    return;
                }
            }
        }
        let Some(fit) = self.best_fit(shell, picked(lists, picks)) else { return };
        let mut sources = [Source::Exec; 5];
        for (source, operand) in sources.iter_mut().zip(picked(lists, picks)) {
            *source = self.source(operand.supply);
        }
        if fit.swapped {
            sources.swap(0, 1);
        }
        if let Some(old) = shell.old {
            sources[lists.len()] = Source::Slot(self.class_slot(old, Home::Vgpr));
        }
        // Either constraint may cost the allocator a copy.
        let constraints = u64::from(fit.needs_vcc) + 2 * u64::from(shell.old.is_some());
        let price = self.inputs.model.price(fit.opcode, fit.size.into())
            + constraints * self.price(Opcode::s_mov_b32) / 8;
        self.offer_plan(
            price,
            Plan {
                opcode: fit.opcode,
                modifiers: Some(&fit.modifiers).filter(|&it| *it != Modifiers::default()),
                sources: &sources[..lists.len() + usize::from(shell.old.is_some())],
                flag: shell.flag,
                birth: Some(shell.birth),
            },
        );
    }

    fn source(&mut self, supply: Supply) -> Source {
        match supply {
            Supply::Const(bits) => Source::Const(bits),
            Supply::Register(class, home) => Source::Slot(self.class_slot(class, home)),
        }
    }

    /// The shorter encoding, with the first two operands as they are or exchanged.
    fn best_fit<'c>(
        &self,
        shell: &Shell,
        operands: impl ExactSizeIterator<Item = &'c Candidate>,
    ) -> Option<Fit> {
        let info = shell.opcode.info();
        let mut modifiers = shell.modifiers;
        let classes = &mut [OperandClass::Off; 4][..operands.len()];
        for (index, operand) in operands.enumerate() {
            operand.reading.apply(info, index, &mut modifiers);
            classes[index] = operand.class;
        }
        let straight = self.fit(shell.opcode, modifiers, classes, false);
        let may_shrink = straight.as_ref().is_none_or(|fit| fit.size > 4)
            && matches!(info.format, Format::Vop2 | Format::Vopc);
        let Some(twin) = info.swapped.filter(|_| may_shrink) else { return straight };
        classes.swap(0, 1);
        let crossed = self.fit(twin, modifiers.with_sources_swapped(), classes, true);
        straight.into_iter().chain(crossed).min_by_key(|fit| fit.size)
    }

    fn fit(
        &self,
        opcode: Opcode,
        modifiers: Modifiers,
        classes: &[OperandClass],
        swapped: bool,
    ) -> Option<Fit> {
        let info = opcode.info();
        let defs = result_classes(info);
        let encoding =
            isa::encoding(self.target, opcode, &defs[..info.defs.len()], classes, &modifiers)?;
        let has_mask = info.unit() == Unit::Vector
            && defs.iter().chain(classes).any(|&class| class == OperandClass::Vcc);
        let lacks_long_form = modifiers.has_sdwa()
            || classes.iter().any(|class| matches!(class, OperandClass::Literal(_)));
        Some(Fit {
            opcode,
            modifiers,
            swapped,
            size: encoding.size,
            needs_vcc: has_mask && lacks_long_form,
        })
    }
}

fn picked(lists: &[Candidates], picks: [usize; 4]) -> impl ExactSizeIterator<Item = &Candidate> {
    lists.iter().zip(picks).map(|(list, pick)| &list[pick])
}

fn result_classes(info: &Info) -> [OperandClass; 2] {
    let mut classes = [OperandClass::Off; 2];
    for (class, def) in classes.iter_mut().zip(info.defs.iter()) {
        *class = match def.kind {
            Kind::Vgpr | Kind::Any => OperandClass::Vgpr,
            Kind::Mask | Kind::Vcc => OperandClass::Vcc,
            _ => OperandClass::Sgpr(u32::MAX),
        };
    }
    classes
}
