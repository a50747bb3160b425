//! Makes sure that each SCC temp is still in SCC where it is used, which is then in its own block.

use rustc_hash::FxHashMap;

use super::wave::{Block, Exit, Function};
use crate::abi::Bank;
use crate::flat::Pseudo;
use crate::isa::{Format, Kind, Opcode};
use crate::machine::{Inst, Op, Operand, Temp, TempData};

/// Tests a condition again where SCC has lost it. The first comparison may be left unread.
pub fn legalize(function: &mut Function) {
    let mut retests = FxHashMap::default();
    for block in &function.blocks {
        let branch = if let Exit::Branch { inst, .. } = &block.exit { Some(&**inst) } else { None };
        let mut held = None;
        for inst in block.all_insts().chain(branch) {
            if let Some(wanted) =
                condition(inst.used(), &function.temps).filter(|&it| held != Some(it))
            {
                retests.insert(wanted, None);
            }
            held = holds_after(inst, held, &function.temps);
        }
    }
    if retests.is_empty() {
        return;
    }
    let mut legalizer = Legalizer { temps: &mut function.temps, retests, held: None };
    function.blocks.iter_mut().for_each(|block| legalizer.block(block));
}

fn condition(mut temps: impl Iterator<Item = Temp>, data: &[TempData]) -> Option<Temp> {
    temps.find(|&temp| data[temp].bank == Bank::Scc)
}

fn holds_after(inst: &Inst, held: Option<Temp>, temps: &[TempData]) -> Option<Temp> {
    let clobbers = match inst.op {
        Op::Real(opcode) => opcode.info().defs.iter().any(|slot| slot.kind == Kind::Scc),
        op => matches!(op, Op::Pseudo(Pseudo::SymbolAddress { .. })),
    };
    if clobbers { condition(inst.defined(), temps) } else { condition(inst.used(), temps).or(held) }
}

/// Whether it only sets SCC, from values that do not change.
fn is_comparison(inst: &Inst) -> bool {
    inst.info().is_some_and(|info| {
        !info.effect
            && (info.format == Format::Sopc
                || info.condition.is_some() && info.format == Format::Sopk)
    }) && !inst.sources.iter().any(|source| matches!(source, Operand::Fixed(..)))
}

struct Legalizer<'a> {
    temps: &'a mut Vec<TempData>,
    /// For each condition that is lost somewhere, once it is defined: a comparison that finds it.
    retests: FxHashMap<Temp, Option<Inst>>,
    /// The condition in SCC, and the name that it has there.
    held: Option<(Temp, Temp)>,
}

impl Legalizer<'_> {
    fn new_temp(&mut self, bank: Bank) -> Temp {
        self.temps.push(TempData { bank, whole_wave: false });
        Temp::new(self.temps.len() - 1)
    }

    fn block(&mut self, block: &mut Block) {
        self.held = None;
        for insts in [&mut block.head, &mut block.insts, &mut block.tail] {
            for mut inst in std::mem::take(insts) {
                self.restore(&mut inst.sources, insts);
                let before = self.held.map(|(_, name)| name);
                let after = holds_after(&inst, before, self.temps);
                if after != before {
                    self.held = after.map(|temp| (temp, temp));
                }
                let save = after
                    .filter(|_| after != before)
                    .and_then(|temp| self.plan_retest(temp, &inst));
                insts.push(inst);
                insts.extend(save);
            }
        }
        self.restore(block.exit.operands_mut(), &mut block.tail);
    }

    fn restore(&mut self, sources: &mut [Operand], insts: &mut Vec<Inst>) {
        for source in sources {
            let Some(wanted) = condition(source.temps(), self.temps) else { continue };
            if self.held.is_none_or(|(held, _)| held != wanted) {
                let Some(Some(mut retest)) = self.retests.get(&wanted).cloned() else { continue };
                let name = self.new_temp(Bank::Scc);
                retest.defs = [Operand::temp(name)].into_iter().collect();
                insts.push(retest);
                self.held = Some((wanted, name));
            }
            *source = Operand::temp(self.held.map_or(wanted, |(_, name)| name));
        }
    }

    /// Returns the instruction that has to save the condition, if one has to.
    fn plan_retest(&mut self, condition: Temp, maker: &Inst) -> Option<Inst> {
        self.retests.get(&condition)?;
        let is_not_zero = |value: Operand| {
            let is_wide = value.temps().count() == 2;
            let opcode = if is_wide { Opcode::s_cmp_lg_u64 } else { Opcode::s_cmp_lg_u32 };
            Inst::new(opcode, [], [value, Operand::Const(0)], maker.origin)
        };
        let (retest, save) = match (maker.op, &maker.defs[0]) {
            _ if is_comparison(maker) => (maker.clone(), None),
            (Op::Real(opcode), result @ Operand::Temps(_)) if opcode.info().scc_is_nonzero => {
                (is_not_zero(result.clone()), None)
            }
            _ => {
                let saved = Operand::temp(self.new_temp(Bank::Sgpr));
                let sources = [Operand::Const(1), Operand::Const(0), Operand::temp(condition)];
                (
                    is_not_zero(saved.clone()),
                    Some(Inst::new(Opcode::s_cselect_b32, [saved], sources, maker.origin)),
                )
            }
        };
        self.retests.insert(condition, Some(retest));
        save
    }
}
