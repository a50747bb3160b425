//! Random functions for the allocator's tests: tuples, ties, M0, VCC, SCC, branches and loops.

use fastrand::Rng;
use smallvec::smallvec;

use crate::abi::{Bank, Interface};
use crate::finish::wave::{Block, Exit, Function};
use crate::flat::{Pseudo, Regions};
use crate::index::BlockId;
use crate::isa::Opcode::{self, *};
use crate::isa::Register;
use crate::machine::{Inst, Op, Operand, Origin, Phi, Temp, TempData, Temps};

const EXEC: Operand = Operand::Fixed(Register::EXEC, 2);

/// `interface` must have results in VGPRs only. About `size` instructions use the last `reach`
/// values of each bank.
pub fn function(interface: Interface, seed: u64, size: usize, reach: usize) -> Function {
    let span = Default::default();
    let function = Function {
        interface,
        temps: Vec::new(),
        inputs: Vec::new(),
        blocks: vec![Block::default()],
        span,
    };
    let mut generator = Generator {
        function,
        random: Rng::with_seed(seed),
        pools: Default::default(),
        reach,
        depth: 0,
    };
    generator.inputs();
    generator.statements(size);
    let results = (0..generator.function.interface.results.len())
        .map(|_| generator.input(Bank::Vgpr))
        .collect();
    generator.block().exit = Exit::Return(results);
    generator.function
}

struct Generator {
    function: Function,
    random: Rng,
    /// By bank: the temps that dominate the current place.
    pools: [Vec<Temp>; 3],
    reach: usize,
    depth: u32,
}

impl Generator {
    fn current(&self) -> BlockId {
        BlockId::new(self.function.blocks.len() - 1)
    }

    fn block(&mut self) -> &mut Block {
        let current = self.current();
        &mut self.function.blocks[current]
    }

    fn open(&mut self, lanes_from: &[BlockId], wave_from: &[BlockId]) -> BlockId {
        let (lane_predecessors, wave_predecessors) = (lanes_from.into(), wave_from.into());
        self.function.blocks.push(Block {
            lane_predecessors,
            wave_predecessors,
            loop_depth: self.depth,
            ..Block::default()
        });
        self.current()
    }

    fn fresh(&mut self, bank: Bank, count: usize) -> Temps {
        let first = self.function.temps.len();
        self.function.temps.extend((0..count).map(|_| TempData { bank, whole_wave: false }));
        (first..first + count).map(Temp::new).collect()
    }

    fn pick(&mut self, bank: Bank, count: usize) -> Operand {
        let pool = &self.pools[bank as usize];
        let recent = &pool[pool.len().saturating_sub(self.reach)..];
        let start = self.random.usize(..recent.len());
        match recent.get(start..start + count).filter(|_| self.random.bool()) {
            Some(run) => Operand::Temps(run.into()),
            None => Operand::Temps(
                (0..count).map(|_| recent[self.random.usize(..recent.len())]).collect(),
            ),
        }
    }

    /// What a phi or a result may take.
    fn input(&mut self, bank: Bank) -> Operand {
        match self.random.u8(..12) {
            0 => Operand::Const(self.random.u64(..100)),
            1 => Operand::Off,
            2 => self.pick(Bank::Sgpr, 1),
            _ => self.pick(bank, 1),
        }
    }

    fn inputs(&mut self) {
        let sgprs = (0..12).chain([32]).map(Register::sgpr);
        for register in sgprs.chain((0..6).map(Register::vgpr)) {
            let bank = if register.is_vgpr() { Bank::Vgpr } else { Bank::Sgpr };
            let temp = self.fresh(bank, 1)[0];
            self.function.inputs.push((temp, register));
            self.pools[bank as usize].push(temp);
        }
        let base = [0, 1, 2, 3, 12].map(|index| Operand::temp(self.pools[0][index]));
        self.add(Op::Pseudo(Pseudo::SpillBase), &[], base);
        self.compare();
    }

    fn add(
        &mut self,
        op: impl Into<Op>,
        defs: &[(Bank, usize)],
        sources: impl IntoIterator<Item = Operand>,
    ) -> &mut Inst {
        let mut inst = Inst::new(op, [], sources, Origin::default());
        for &(bank, count) in defs {
            let temps = self.fresh(bank, count);
            self.pools[bank as usize].extend(temps.iter());
            inst.defs.push(Operand::Temps(temps));
        }
        self.block().insts.push_mut(inst)
    }

    fn simple(
        &mut self,
        opcode: Opcode,
        defs: &[(Bank, usize)],
        sources: &[(Bank, usize)],
    ) -> &mut Inst {
        let sources: Vec<_> = sources.iter().map(|&(bank, count)| self.pick(bank, count)).collect();
        self.add(opcode, defs, sources)
    }

    fn compare(&mut self) {
        self.simple(s_cmp_lt_u32, &[(Bank::Scc, 1)], &[(Bank::Sgpr, 1); 2]);
    }

    fn instruction(&mut self) {
        let (s, v, scc) =
            (|count| (Bank::Sgpr, count), |count| (Bank::Vgpr, count), (Bank::Scc, 1));
        let constant = Operand::Const(self.random.u64(..3) * 1000);
        match self.random.u8(..20) {
            0 => _ = self.simple(s_add_u32, &[s(1), scc], &[s(1), s(1)]),
            1 => _ = self.simple(s_cselect_b32, &[s(1)], &[s(1), s(1), scc]),
            2 => _ = self.simple(s_and_b64, &[s(2), scc], &[s(2), s(2)]),
            3 => _ = self.simple(s_load_dwordx8, &[s(8)], &[s(2)]),
            4 => _ = self.simple(v_cmp_lt_f32, &[s(2)], &[s(1), v(1)]),
            5 => _ = self.simple(v_div_fmas_f32, &[v(1)], &[v(1), v(1), v(1), s(2)]),
            6 => _ = self.simple(v_interp_p2_f32, &[v(1)], &[v(1), v(1), s(1)]),
            7 => _ = self.simple(v_mad_u64_u32, &[v(2), s(2)], &[v(1), v(1), v(2)]),
            8 => self.simple(image_sample, &[v(4)], &[v(3), s(8), s(4)]).modifiers.dmask = 15,
            9 => {
                let sources = [self.pick(Bank::Vgpr, 2), Operand::Off, self.pick(Bank::Vgpr, 4)];
                self.add(flat_store_dwordx4, &[], sources).memory.writes = Regions::GLOBAL;
            }
            10 => _ = self.add(v_mov_b32, &[v(1)], [constant]),
            11 => _ = self.add(s_mov_b32, &[s(1)], [constant]),
            12 => _ = self.simple(v_mov_b32, &[v(1)], &[v(1)]),
            13 => _ = self.simple(v_mov_b32, &[v(1)], &[s(1)]),
            14 => {
                let sources = [constant, self.pick(Bank::Vgpr, 1)];
                self.add(v_add_co_u32, &[v(1), s(2)], sources);
            }
            15 => self.compare(),
            16 => _ = self.simple(v_mac_f32, &[v(1)], &[s(1), v(1), v(1)]),
            _ => _ = self.simple(v_mad_f32, &[v(1)], &[v(1); 3]),
        }
    }

    fn statements(&mut self, mut size: usize) {
        while size > 0 {
            let part =
                if self.random.u8(..10) == 0 { self.random.usize(1..=size.min(200)) } else { 1 };
            match self.random.u8(..3) {
                _ if part == 1 => self.instruction(),
                0 => self.repeat(part - 1),
                kind => self.choose(part - 1, kind == 1),
            }
            size -= part;
        }
    }

    fn branch(
        &mut self,
        from: BlockId,
        condition: Option<Operand>,
        taken: BlockId,
        otherwise: BlockId,
    ) {
        let opcode = match &condition {
            None => s_cbranch_execz,
            Some(condition) if condition.temps().count() == 2 => s_cbranch_vccz,
            Some(_) => s_cbranch_scc1,
        };
        let inst = Inst::new(opcode, [], condition, Origin::default());
        self.function.blocks[from].exit = Exit::Branch { inst: Box::new(inst), taken, otherwise };
    }

    fn condition(&mut self) -> Operand {
        if self.random.bool() { self.pick(Bank::Scc, 1) } else { self.pick(Bank::Sgpr, 2) }
    }

    fn phi_banks(&mut self, with_sgprs: bool) -> Vec<Bank> {
        let count = self.random.usize(..self.reach.min(12));
        (0..count)
            .map(|_| if with_sgprs && self.random.bool() { Bank::Sgpr } else { Bank::Vgpr })
            .collect()
    }

    fn add_phi(&mut self, bank: Bank, first: Operand, second: Operand) {
        let def = self.fresh(bank, 1);
        self.pools[bank as usize].push(def[0]);
        self.block().phis.push(Phi { def, inputs: smallvec![first, second], is_lane_mask: false });
    }

    /// Returns the arm's last block, and its inputs to the phis.
    fn arm(&mut self, size: usize, banks: &[Bank]) -> (BlockId, Vec<Operand>) {
        let lengths = self.pools.each_ref().map(Vec::len);
        self.statements(size);
        let inputs = banks.iter().map(|&bank| self.input(bank)).collect();
        self.pools.iter_mut().zip(lengths).for_each(|(pool, length)| pool.truncate(length));
        (self.current(), inputs)
    }

    fn choose(&mut self, size: usize, is_divergent: bool) {
        let (top, condition, banks) =
            (self.current(), self.condition(), self.phi_banks(!is_divergent));
        let saved = Operand::Temps(self.fresh(Bank::Sgpr, 2));
        let exec_write = |opcode, def: &Operand, source: Operand| {
            Inst::new(opcode, [def.clone()], [source], Origin::default())
        };
        if is_divergent {
            let mask = self.pick(Bank::Sgpr, 2);
            self.block().tail.push(exec_write(s_and_saveexec_b64, &saved, mask));
        }
        let then = self.open(&[top], &[top]);
        let (then_end, firsts) = self.arm(size / 2, &banks);
        let otherwise =
            self.open(&[top], &if is_divergent { vec![top, then_end] } else { vec![top] });
        if is_divergent {
            let flip = Inst::new(s_andn2_b64, [EXEC], [saved.clone(), EXEC], Origin::default());
            self.block().head.push(flip);
        }
        let (otherwise_end, seconds) = self.arm(size / 2, &banks);
        let ends = [then_end, otherwise_end];
        let join = self.open(&ends, &ends[usize::from(is_divergent)..]);
        self.branch(top, Some(condition).filter(|_| !is_divergent), otherwise, then);
        self.function.blocks[then_end].exit =
            Exit::Jump(if is_divergent { otherwise } else { join });
        self.function.blocks[otherwise_end].exit = Exit::Jump(join);
        if is_divergent {
            self.block().head.push(exec_write(s_mov_b64, &EXEC, saved));
        }
        for ((bank, first), second) in banks.into_iter().zip(firsts).zip(seconds) {
            self.add_phi(bank, first, second);
        }
    }

    fn repeat(&mut self, size: usize) {
        let (before, banks) = (self.current(), self.phi_banks(true));
        let firsts: Vec<_> = banks.iter().map(|&bank| self.input(bank)).collect();
        self.depth += 1;
        let header = self.open(&[before], &[before]);
        self.function.blocks[before].exit = Exit::Jump(header);
        banks.iter().zip(firsts).for_each(|(&bank, first)| self.add_phi(bank, first, Operand::Off));
        self.statements(size);
        let (latch, condition) = (self.current(), self.condition());
        for (index, &bank) in banks.iter().enumerate() {
            self.function.blocks[header].phis[index].inputs[1] = self.input(bank);
        }
        self.function.blocks[header].lane_predecessors.push(latch);
        self.function.blocks[header].wave_predecessors.push(latch);
        self.depth -= 1;
        let after = self.open(&[latch], &[latch]);
        self.branch(latch, Some(condition), header, after);
    }
}
