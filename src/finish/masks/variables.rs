//! Puts scalars that are assigned more than once into SSA form, along the wave's graph.

use std::mem::take;
use std::ops::Range;

use smallvec::smallvec;

use crate::abi::Bank;
use crate::finish::exec::{EXEC, NO_LANES, move_mask};
use crate::finish::wave::Function;
use crate::graph::{Dominators, Graph, PhiPlaces};
use crate::index::BlockId;
use crate::isa::Opcode;
use crate::machine::{Inst, Op, Operand, Phi, TempData, Temps};

/// SGPR temps that any number of instructions define, each as its first def.
#[derive(Clone, Debug)]
pub struct Variable {
    pub name: Operand,
    /// Its value until it is assigned, and whenever the wave enters its scope anew.
    pub initial: Operand,
    /// The blocks at whose start an earlier assignment can matter.
    pub scope: Range<u32>,
}

struct Renamer<'a> {
    variables: &'a [Variable],
    /// The variable that each temp is the first of.
    numbers: Vec<Option<u32>>,
    dominators: Dominators,
    /// For each variable, its values in the dominators of some visited block.
    values: Vec<Vec<(BlockId, Operand)>>,
    temps: Vec<TempData>,
}

pub(super) fn rename(function: &mut Function, variables: &[Variable]) {
    if variables.is_empty() {
        return;
    }
    let graph = Graph::new(function.blocks.iter().map(|block| block.exit.successors()));
    let mut renamer = Renamer {
        variables,
        numbers: vec![None; function.temps.len()],
        dominators: Dominators::of(&graph),
        values: vec![Vec::new(); variables.len()],
        temps: take(&mut function.temps),
    };
    for (number, variable) in (0..).zip(variables) {
        variable.name.temps().take(1).for_each(|temp| renamer.numbers[temp] = Some(number));
    }
    renamer.add_phis(function, &graph);
    let mut places = vec![[0; 2]; graph.block_count()];
    for to in graph.blocks() {
        for (place, &from) in function.blocks[to].wave_predecessors.iter().enumerate() {
            places[from][usize::from(graph.successors(from)[0] != to)] = place;
        }
    }
    let mut order: Vec<_> = graph.blocks().collect();
    order.sort_by_key(|&block| renamer.dominators.preorder_number(block));
    for block in order {
        renamer.rename_block(function, block);
        for (&to, place) in graph.successors(block).iter().zip(places[block]) {
            for phi in &mut function.blocks[to].phis {
                if renamer.temps[phi.def[0]].bank == Bank::Sgpr {
                    renamer.read(&mut phi.inputs[place], block);
                }
            }
        }
    }
    function.temps = renamer.temps;
}

impl Renamer<'_> {
    fn number(&self, operand: &Operand) -> Option<usize> {
        let number = *self.numbers.get(operand.temps().next()?.index())?;
        number.map(|number| number as usize)
    }

    fn add_phis(&self, function: &mut Function, graph: &Graph) {
        let mut assigned = vec![Vec::new(); self.variables.len()];
        for (block, data) in graph.blocks().zip(&function.blocks) {
            let numbers = data.all_insts().filter_map(|inst| self.number(inst.defs.first()?));
            numbers.for_each(|number| assigned[number].push(block));
        }
        let mut places = PhiPlaces::new(self.dominators.frontiers(graph));
        for (variable, blocks) in self.variables.iter().zip(assigned) {
            for join in places.of(&blocks, |join| variable.scope.contains(&join.0)) {
                let block = &mut function.blocks[join];
                let inputs = smallvec![variable.name.clone(); block.wave_predecessors.len()];
                let def = variable.name.temps().collect();
                block.phis.push(Phi { def, inputs, is_lane_mask: false });
            }
        }
    }

    fn rename_block(&mut self, function: &mut Function, block: BlockId) {
        let data = &mut function.blocks[block];
        for phi in &mut data.phis {
            if let Some(number) = self.number(&Operand::Temps(phi.def.clone())) {
                phi.def = self.new_value(number, block);
            }
        }
        for insts in [&mut data.head, &mut data.insts, &mut data.tail] {
            insts.retain_mut(|inst| self.rename_inst(inst, block));
        }
        data.exit.operands_mut().iter_mut().for_each(|operand| self.read(operand, block));
    }

    /// Says whether the instruction is still needed.
    fn rename_inst(&mut self, inst: &mut Inst, block: BlockId) -> bool {
        inst.sources.iter_mut().for_each(|source| self.read(source, block));
        let Some(number) = inst.defs.first().and_then(|def| self.number(def)) else { return true };
        let same = match (inst.op, &inst.sources[..]) {
            (Op::Copy, [value]) | (Op::Real(Opcode::s_or_b64), [Operand::Const(0), value]) => {
                Some(value.clone())
            }
            (Op::Real(Opcode::s_andn2_b64), [Operand::Const(0), _]) => Some(NO_LANES),
            _ => None,
        };
        match same {
            Some(value) if value != EXEC => {
                self.assign(number, block, value);
                return false;
            }
            Some(_) => *inst = move_mask(&inst.defs[0], &EXEC, inst.origin),
            None => {}
        }
        inst.defs[0] = Operand::Temps(self.new_value(number, block));
        true
    }

    fn read(&mut self, operand: &mut Operand, block: BlockId) {
        if let Some(number) = self.number(operand) {
            self.forget_other_branches(number, block);
            *operand = self.values[number]
                .last()
                .map_or(&self.variables[number].initial, |it| &it.1)
                .clone();
        }
    }

    fn forget_other_branches(&mut self, number: usize, block: BlockId) {
        while self.values[number]
            .pop_if(|(from, _)| !self.dominators.dominates(*from, block))
            .is_some()
        {}
    }

    fn assign(&mut self, number: usize, block: BlockId, value: Operand) {
        self.forget_other_branches(number, block);
        self.values[number].push((block, value));
    }

    fn new_value(&mut self, number: usize, block: BlockId) -> Temps {
        let fresh = |_| TempData { bank: Bank::Sgpr, whole_wave: false }.add_to(&mut self.temps);
        let temps: Temps = self.variables[number].name.temps().map(fresh).collect();
        self.assign(number, block, Operand::Temps(temps.clone()));
        temps
    }
}
