//! The strict modes, in which a computation runs in the whole wave or in whole quads.

use std::mem::take;

use rustc_hash::FxHashMap;

use crate::abi::Bank;
use crate::finish::census::Census;
use crate::finish::exec::{ALL_LANES, EXEC, Run, compute, copy, move_mask, moved, runs};
use crate::flat::Pseudo;
use crate::isa::{self, Opcode, Unit};
use crate::machine::{Exit, Function, Inst, Op, Operand, Origin, Temp, TempData};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Mode {
    /// The lanes that are in the block.
    #[default]
    Plain,
    Quads,
    Wave,
}

/// `v_writelane_b32` ignores exec, so where lanes part, its result needs a register in them all.
pub(super) fn isolate_lane_writes(function: &mut Function, census: &Census) {
    if census.any_real(|opcode| opcode == Opcode::v_writelane_b32)
        && function
            .blocks
            .iter()
            .any(|block| matches!(block.exit, Exit::Branch { divergent: true, .. }))
    {
        let insts = function.blocks.iter().flat_map(|block| &block.insts);
        for temp in insts
            .filter(|inst| inst.op == Op::Real(Opcode::v_writelane_b32))
            .flat_map(Inst::defined)
        {
            function.temps[temp].whole_wave = true;
        }
    }
}

pub(super) fn switch_modes(function: &mut Function, census: &Census) {
    let is_strict =
        |op| matches!(op, Op::Pseudo(Pseudo::StrictWwm | Pseudo::StrictWqm | Pseudo::SetInactive));
    if !census.any(is_strict) {
        return;
    }
    inline_constants(function);
    let demands = demands(function);
    for index in 0..function.blocks.len() {
        let old = take(&mut function.blocks[index].insts);
        let mut writer = Writer {
            function,
            demands: &demands,
            insts: Vec::new(),
            mode: Mode::Plain,
            saved: Operand::Off,
        };
        let key = |inst: &Inst| Some(mode_of(inst, &demands)).filter(|&mode| mode != Mode::Plain);
        for run in runs(delay_results(old), key, |_, _| true) {
            match run {
                Run::Plain(inst) => writer.inst(inst),
                Run::Group(_, group) => group.into_iter().for_each(|inst| writer.inst(inst)),
            }
        }
        writer.switch_to(Mode::Plain, writer.function.blocks[index].exit_origin);
        function.blocks[index].insts = writer.insts;
    }
}

/// Moves each way out of a strict mode down to its first use, so that the regions before it join.
fn delay_results(old: Vec<Inst>) -> Vec<Inst> {
    /// How many may wait at once.
    const MOST: usize = 16;
    let (mut insts, mut waiting) = (Vec::with_capacity(old.len()), Vec::<Inst>::new());
    for inst in old {
        let is_read =
            |result: &Inst| result.defined().any(|def| inst.used().any(|temp| temp == def));
        if inst.writes_exec() || waiting.len() == MOST || waiting.iter().any(is_read) {
            insts.append(&mut waiting);
        }
        match inst.op {
            Op::Pseudo(Pseudo::StrictWwm | Pseudo::StrictWqm) => waiting.push(inst),
            _ => insts.push(inst),
        }
    }
    insts.extend(waiting);
    insts
}

/// `set.inactive` takes a constant as it is.
fn inline_constants(function: &mut Function) {
    let mut constants = FxHashMap::default();
    for inst in function.blocks.iter_mut().flat_map(|block| &mut block.insts) {
        if let Some((def, &Operand::Const(bits))) = moved(inst) {
            constants.extend(isa::is_inline(bits, isa::Type::B32).then_some((def, bits)));
        } else if inst.op == Op::Pseudo(Pseudo::SetInactive) {
            for source in &mut inst.sources {
                let bits = source.temps().next().and_then(|temp| constants.get(&temp));
                *source = bits.map_or(source.clone(), |&bits| Operand::Const(bits));
            }
        }
    }
}

/// For each temp, the lanes that need it. The demand stops at phis.
fn demands(function: &Function) -> Vec<Mode> {
    let mut demands = vec![Mode::Plain; function.temps.len()];
    for inst in function.blocks.iter().flat_map(|block| &block.insts).rev() {
        let (mode, first) = match inst.op {
            Op::Pseudo(Pseudo::StrictWwm) => (Mode::Wave, 0),
            Op::Pseudo(Pseudo::StrictWqm) => (Mode::Quads.max(mode_of(inst, &demands)), 0),
            Op::Pseudo(Pseudo::SetInactive) => (mode_of(inst, &demands), 1),
            _ => (mode_of(inst, &demands), 0),
        };
        for temp in inst.sources.iter().skip(first).flat_map(Operand::temps) {
            demands[temp] = demands[temp].max(mode);
        }
    }
    demands
}

/// What has side effects runs in the block's own lanes, whatever reads its result.
fn mode_of(inst: &Inst, demands: &[Mode]) -> Mode {
    let is_plain = inst.memory.has_side_effects() || copies_to_scalar(inst);
    inst.defined().filter(|_| !is_plain).map(|temp| demands[temp]).max().unwrap_or_default()
}

/// Selection's way to a uniform value's SGPR or SCC. The other lanes may not have that value.
fn copies_to_scalar(inst: &Inst) -> bool {
    inst.origin.choice.is_some()
        && match inst.op {
            Op::Real(Opcode::v_readfirstlane_b32) => true,
            Op::Real(Opcode::s_and_b64) => inst.sources.contains(&EXEC),
            _ => false,
        }
}

struct Writer<'a> {
    function: &'a mut Function,
    demands: &'a [Mode],
    insts: Vec<Inst>,
    mode: Mode,
    /// The block's lanes, while the mode is a strict one.
    saved: Operand,
}

impl Writer<'_> {
    fn inst(&mut self, inst: Inst) {
        let mode = mode_of(&inst, self.demands);
        let inst = match inst.op {
            Op::Pseudo(Pseudo::SetInactive) if mode != Mode::Plain => {
                return self.set_inactive(&inst, mode);
            }
            Op::Pseudo(Pseudo::StrictWwm | Pseudo::StrictWqm | Pseudo::SetInactive) => {
                copy(&inst.defs[0], &inst.sources[0], inst.origin)
            }
            _ => inst,
        };
        let is_scalar = matches!(inst.unit(), Some(Unit::Scalar | Unit::ScalarMemory))
            && !inst.sources.contains(&EXEC)
            && !inst.writes_exec();
        if !is_scalar && inst.op != Op::Real(Opcode::v_readlane_b32) {
            self.switch_to(mode, inst.origin);
        }
        self.push(inst);
    }

    fn push(&mut self, inst: Inst) {
        for temp in inst.defined().filter(|_| self.mode != Mode::Plain) {
            let data = &mut self.function.temps[temp];
            data.whole_wave = data.bank == Bank::Vgpr;
        }
        self.insts.push(inst);
    }

    fn set_inactive(&mut self, inst: &Inst, mode: Mode) {
        self.switch_to(mode, inst.origin);
        let [active, inactive] =
            [0, 1].map(|index| self.selectable(&inst.sources[index], inst.origin));
        let select = compute(
            Opcode::v_cndmask_b32,
            &inst.defs[0],
            [&inactive, &active, &self.saved],
            inst.origin,
        );
        self.push(select);
    }

    /// The value as a source that leaves the constant bus to the mask.
    fn selectable(&mut self, value: &Operand, origin: Origin) -> Operand {
        match value {
            _ if *value == Operand::temp(Temp::UNDEF) => Operand::Const(0),
            &Operand::Const(bits) if isa::is_inline(bits, isa::Type::B32) => value.clone(),
            _ if self.function.is_in(Bank::Vgpr, value) => value.clone(),
            _ => {
                let vector = Operand::temp(
                    TempData { bank: Bank::Vgpr, whole_wave: true }
                        .add_to(&mut self.function.temps),
                );
                self.insts.push(copy(&vector, value, origin));
                vector
            }
        }
    }

    fn switch_to(&mut self, mode: Mode, origin: Origin) {
        if mode == self.mode {
            return;
        }
        if self.mode == Mode::Plain {
            self.saved = self.function.new_mask();
            if mode == Mode::Quads {
                self.insts.push(move_mask(&self.saved, &EXEC, origin));
            }
        }
        self.insts.push(match (self.mode, mode) {
            (_, Mode::Plain) => move_mask(&EXEC, &self.saved, origin),
            (_, Mode::Quads) => compute(Opcode::s_wqm_b64, &EXEC, [&self.saved], origin),
            (Mode::Plain, Mode::Wave) => {
                compute(Opcode::s_or_saveexec_b64, &self.saved, [&ALL_LANES], origin)
            }
            (_, Mode::Wave) => move_mask(&EXEC, &ALL_LANES, origin),
        });
        self.mode = mode;
    }
}
