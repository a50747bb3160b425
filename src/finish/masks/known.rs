//! Which SGPRs already hold the lanes in exec, and which masks have no bits outside them.
//!
//! Each distinct value of exec gets a number, so that it is saved once at most.

use rustc_hash::FxHashMap;

use super::Variable;
use super::route::{Lanes, Route};
use super::shape::Shape;
use crate::finish::exec::{EXEC, NO_LANES, copy};
use crate::index::{BlockId, index_type};
use crate::isa::{Format, Opcode};
use crate::machine::{Exit, Function, Inst, Op, Operand, Temp};

index_type! {
    /// A value of exec.
    Version
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Fact {
    Within(Version),
    Equal(Version),
}

#[derive(Default)]
pub(super) struct Known {
    /// Exec at the end of each block.
    versions: Vec<Version>,
    facts: FxHashMap<[Temp; 2], Fact>,
    /// For each version, what holds it from the end of some block on.
    holders: Vec<Vec<(BlockId, Operand)>>,
    /// What holds the lanes at the end of each block whose lanes a gate needs.
    pub saved: Vec<Option<Operand>>,
    /// The mask that each block has to save exec in.
    pub saves: Vec<Option<Operand>>,
}

fn key(operand: &Operand) -> Option<[Temp; 2]> {
    let Operand::Temps(temps) = operand else { return None };
    temps[..].try_into().ok()
}

impl Known {
    /// Also drops the `and` with exec of masks that need none.
    pub fn find(
        function: &mut Function,
        shape: &Shape,
        route: &Route,
        variables: &[Variable],
    ) -> Self {
        let count = function.blocks.len();
        let mut known =
            Self { saved: vec![None; count], saves: vec![None; count], ..Self::default() };
        for block in (0..count).map(BlockId::new) {
            let mut version = known.on_entry(function, shape, route, block);
            for inst in &mut function.blocks[block].insts {
                if !variables.iter().any(|variable| inst.defs.first() == Some(&variable.name)) {
                    version = known.step(inst, block, version);
                }
            }
            known.versions.push(version);
        }
        let mut needed = vec![false; count];
        for gate in route.blocks.iter().filter_map(|block| block.gate.as_ref()) {
            match gate.lanes {
                Lanes::Restored(block) => needed[block] = true,
                Lanes::Chosen(edge) => needed[edge.from] = true,
                _ => {}
            }
        }
        for block in (0..count).map(BlockId::new).filter(|&block| needed[block]) {
            known.saved[block] = Some(known.save(function, shape, block));
        }
        known
    }

    /// Whether the mask has no bits but those of the lanes at the end of `block`.
    pub fn is_within(&self, mask: &Operand, block: BlockId) -> bool {
        self.is_within_version(mask, self.versions[block])
    }

    fn is_within_version(&self, mask: &Operand, version: Version) -> bool {
        *mask == EXEC
            || *mask == NO_LANES
            || matches!(self.fact(mask), Some(Fact::Within(it) | Fact::Equal(it)) if it == version)
    }

    fn fact(&self, mask: &Operand) -> Option<Fact> {
        self.facts.get(&key(mask)?).copied()
    }

    fn new_version(&mut self, holder: Option<(BlockId, Operand)>) -> Version {
        self.holders.push(Vec::from_iter(holder));
        Version::new(self.holders.len() - 1)
    }

    fn on_entry(
        &mut self,
        function: &Function,
        shape: &Shape,
        route: &Route,
        block: BlockId,
    ) -> Version {
        let here = &route.blocks[block];
        let direct = here.direct.iter().map(|edge| Some(self.versions[edge.from]));
        let gated = here.gate.iter().map(|gate| match gate.lanes {
            Lanes::Restored(from) => Some(self.versions[from]),
            _ => None,
        });
        let shrinks = shape.loops.headed_by(block).is_some_and(|id| !route.loops[id].keeps_lanes);
        let mut versions = direct.chain(gated);
        if let Some(Some(first)) = versions.next()
            && versions.all(|version| version == Some(first))
            && !shrinks
        {
            return first;
        }
        let holder =
            match here.gate.as_ref().filter(|_| here.direct.is_empty()).map(|gate| gate.lanes) {
                Some(Lanes::Narrowed(edge) | Lanes::Chosen(edge)) if edge.side == 0 => {
                    match &function.blocks[edge.from].exit {
                        Exit::Branch { condition, .. } | Exit::Kill { keep: condition, .. } => {
                            self.is_within(condition, edge.from).then(|| (block, condition.clone()))
                        }
                        _ => None,
                    }
                }
                _ => None,
            };
        self.new_version(holder)
    }

    /// Gives the version of exec after the instruction.
    fn step(&mut self, inst: &mut Inst, block: BlockId, version: Version) -> Version {
        let (Op::Real(opcode), Some(def)) = (inst.op, inst.defs.first()) else { return version };
        if let Some(key) = key(def) {
            let within = |index: usize| self.is_within_version(&inst.sources[index], version);
            let is_save = opcode == Opcode::s_mov_b64 && inst.sources[0] == EXEC
                || matches!(opcode, Opcode::s_and_saveexec_b64 | Opcode::s_or_saveexec_b64);
            let is_within = match opcode {
                Opcode::s_and_b64 => within(0) || within(1),
                Opcode::s_andn2_b64 => within(0),
                Opcode::s_or_b64 | Opcode::s_xor_b64 | Opcode::s_cselect_b64 => {
                    within(0) && within(1)
                }
                _ => inst.info().is_some_and(|info| info.format == Format::Vopc),
            };
            let is_idle = opcode == Opcode::s_and_b64 && inst.sources[0] == EXEC && within(1);
            if is_save {
                self.facts.insert(key, Fact::Equal(version));
                self.holders[version].push((block, def.clone()));
            } else if is_within {
                self.facts.insert(key, Fact::Within(version));
            }
            if is_idle && inst.defs[1] == Operand::Off {
                *inst = copy(def, &inst.sources[1], inst.origin);
            }
        }
        if !inst.writes_exec() {
            return version;
        }
        match (opcode, self.fact(&inst.sources[0]), &inst.sources[0]) {
            (Opcode::s_mov_b64, Some(Fact::Equal(earlier)), _) => earlier,
            (Opcode::s_mov_b64, _, bits @ Operand::Const(_)) => {
                self.new_version(Some((block, bits.clone())))
            }
            _ => self.new_version(None),
        }
    }

    /// Finds what holds the lanes at the end of `block`, or has them saved outside as many loops
    /// as possible.
    fn save(&mut self, function: &mut Function, shape: &Shape, block: BlockId) -> Operand {
        /// More distant holders are not worth a long search.
        const CANDIDATES: usize = 8;
        let version = self.versions[block];
        let mut holders = self.holders[version].iter().rev().take(CANDIDATES);
        if let Some((_, holder)) =
            holders.find(|(from, _)| shape.dominators.dominates(*from, block))
        {
            return holder.clone();
        }
        let preheaders = shape.loops.around(block).map(|id| shape.preheader(id));
        let site =
            preheaders.take_while(|&it| self.versions[it] == version).last().unwrap_or(block);
        let mask = self.saves[site].get_or_insert_with(|| function.new_mask()).clone();
        self.holders[version].push((site, mask.clone()));
        mask
    }
}
