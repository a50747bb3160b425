//! Which SGPRs already hold the lanes in exec, and which masks have no bits outside them.
//!
//! Each distinct value of exec gets a number, so that it is saved once at most.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Variable;
use super::route::{Edge, Lanes, Route};
use super::shape::Shape;
use crate::finish::exec::{ALL_LANES, EXEC, NO_LANES, copy};
use crate::index::{BlockId, index_type};
use crate::isa::{Format, Opcode};
use crate::machine::{Function, Inst, Op, Operand, Temp};

/// The DPP controls up to this one move values within each quad.
const LAST_QUAD_PERMUTATION: u16 = 0xff;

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
    /// The versions that are made of whole quads.
    whole_quads: FxHashSet<Version>,
    /// For the version that whole quad mode starts with, the mask whose quads it is.
    quad_source: Option<(Version, Operand)>,
    /// The masks that are made of whole quads.
    quad_masks: FxHashSet<[Temp; 2]>,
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
        let gates = || route.blocks.iter().filter_map(|block| Some(block.gate.as_ref()?.lanes));
        let mut needed = vec![false; count];
        for lanes in gates() {
            if let Lanes::Chosen(edge) = lanes {
                needed[edge.from] = true;
                known.quad_source.take_if(|source| source.0 == known.versions[edge.from]);
            }
        }
        for lanes in gates() {
            if let Lanes::Restored(block) = lanes {
                needed[block] |= known.quad_source(block).is_none();
            }
        }
        for block in (0..count).map(BlockId::new).filter(|&block| needed[block]) {
            known.saved[block] = Some(known.save(function, shape, block));
        }
        known
    }

    /// A mask whose whole quads are the lanes at the end of `block`, which then need no saving.
    pub fn quad_source(&self, block: BlockId) -> Option<&Operand> {
        self.quad_source
            .as_ref()
            .filter(|source| source.0 == self.versions[block])
            .map(|source| &source.1)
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
        let lanes = here.gate.as_ref().filter(|_| here.direct.is_empty()).map(|gate| gate.lanes);
        let Some(
            Lanes::Narrowed(edge @ Edge { side: 0, .. })
            | Lanes::Chosen(edge @ Edge { side: 0, .. }),
        ) = lanes
        else {
            return self.new_version(None);
        };
        let mask = &function.blocks[edge.from].exit.operands()[0];
        let version =
            self.new_version(self.is_within(mask, edge.from).then(|| (block, mask.clone())));
        if self.whole_quads.contains(&self.versions[edge.from])
            && key(mask).is_some_and(|key| self.quad_masks.contains(&key))
        {
            self.whole_quads.insert(version);
        }
        version
    }

    /// Gives the version of exec after the instruction.
    fn step(&mut self, inst: &mut Inst, block: BlockId, version: Version) -> Version {
        let Op::Real(opcode) = inst.op else { return version };
        if let Some(key) = inst.defs.first().and_then(key) {
            self.learn(inst, key, block, version);
        }
        // In whole quads, a move within each quad finds every source active.
        if let Some(dpp) = &mut inst.modifiers.dpp
            && dpp.control <= LAST_QUAD_PERMUTATION
            && dpp.row_mask & dpp.bank_mask == 15
            && self.whole_quads.contains(&version)
        {
            dpp.bound_control = true;
            inst.sources.truncate(opcode.info().sources.len());
        }
        if !inst.writes_exec() {
            return version;
        }
        let source = &inst.sources[0];
        let new = match (opcode, self.fact(source), source) {
            (Opcode::s_mov_b64, Some(Fact::Equal(earlier)), _) => return earlier,
            (Opcode::s_mov_b64, _, Operand::Const(_)) => {
                self.new_version(Some((block, source.clone())))
            }
            _ => self.new_version(None),
        };
        if opcode == Opcode::s_wqm_b64 && *source == EXEC {
            self.quad_source =
                self.holders[version].last().map(|(_, holder)| (new, holder.clone()));
        }
        if opcode == Opcode::s_wqm_b64 || (*source == ALL_LANES && opcode != Opcode::s_cselect_b64)
        {
            self.whole_quads.insert(new);
        }
        new
    }

    /// Notes what is known of the mask that an instruction makes.
    fn learn(&mut self, inst: &mut Inst, mask: [Temp; 2], block: BlockId, version: Version) {
        use Opcode::*;
        let Op::Real(opcode) = inst.op else { return };
        let within = |index: usize| self.is_within_version(&inst.sources[index], version);
        let is_idle = opcode == s_and_b64
            && inst.sources[0] == EXEC
            && within(1)
            && inst.defs[1] == Operand::Off;
        let fact = match opcode {
            s_mov_b64 if inst.sources[0] == EXEC => Some(Fact::Equal(version)),
            s_and_saveexec_b64 | s_or_saveexec_b64 => Some(Fact::Equal(version)),
            s_and_b64 if within(0) || within(1) => Some(Fact::Within(version)),
            s_andn2_b64 if within(0) => Some(Fact::Within(version)),
            s_or_b64 | s_xor_b64 | s_cselect_b64 if within(0) && within(1) => {
                Some(Fact::Within(version))
            }
            _ => (opcode.info().format == Format::Vopc).then_some(Fact::Within(version)),
        };
        self.facts.extend(fact.map(|fact| (mask, fact)));
        self.quad_masks.extend((opcode == s_wqm_b64).then_some(mask));
        if fact == Some(Fact::Equal(version)) {
            self.holders[version].push((block, inst.defs[0].clone()));
        }
        if is_idle {
            *inst = copy(&inst.defs[0], &inst.sources[1], inst.origin);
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
