//! What allocation has to solve: nodes with live ranges, constraints on them, and moves.
//!
//! Each temp is a node. An operand that needs particular registers, or whose temp may be spilled,
//! gets nodes of its own, its *ports*, joined to the temps by moves. So do phis, inputs and results.
//! Every move is thus beside a definition or a use, under the same exec mask.

use super::range::{LiveRange, State, Value};
use crate::index::{BlockId, index_type};
use crate::isa::Register;
use crate::machine::{Inst, Origin};

index_type! {
    /// One dword that needs a place. The temps are the first nodes.
    Node
}

/// The kind of place that a node needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Sgpr,
    Vgpr,
    /// A VGPR that is written in lanes which are on another path.
    WholeWave,
    LaneSlot,
    ScratchSlot,
    /// SCC, or a constant that is made again at each use.
    Nowhere,
}

#[derive(Clone, Copy, Debug)]
pub struct NodeData {
    pub class: Class,
    pub value: Value,
    pub constant: Option<u32>,
    pub fits_m0: bool,
    /// An instruction reads it in place, or it is not a temp. Otherwise only moves need it.
    pub is_read: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum Source {
    Node(Node),
    Constant(u32),
}

/// Reads its source in the state before `state`, and has written `to` in that one.
#[derive(Clone, Copy, Debug)]
pub struct Move {
    pub state: State,
    pub to: Node,
    pub from: Source,
    /// What `to` holds afterward.
    pub value: Value,
    /// How often it runs.
    pub frequency: u32,
    pub rank: Rank,
}

/// Among moves that run equally often, those of a later rank are removed first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    /// Writing a constant afresh is no worse than copying it.
    Constant,
    /// From an input or to a result. Removing it pins a web, so it waits until the webs are known.
    Convention,
    /// The only dword that one tuple takes from another. Removing it would tie all their lanes.
    LoneLane,
    Ordinary,
    /// One of so many dwords that one tuple takes from another, in order.
    Run(u8),
}

/// The nodes of an operand, as a part of [`Problem::members`]. It is empty if none are allocated.
#[derive(Clone, Copy, Debug, Default)]
pub struct Group {
    pub start: u32,
    pub count: u32,
}

/// Three states: its sources are read in the first, and its results are there in the second. The
/// moves to its source ports lead to the first, and those from its result ports to the third.
#[derive(Clone, Copy, Debug)]
pub struct Step<'a> {
    pub block: BlockId,
    /// `None` for the steps that stand for phis, inputs and results.
    pub inst: Option<&'a Inst>,
    pub origin: &'a Origin,
    /// Where its sources and then its defs begin in [`Problem::operands`]. Copies have none there.
    pub first_operand: u32,
    /// From this state on, moves to VGPRs reach every lane that goes on to this step.
    pub lanes_since: State,
}

pub const STATES_PER_STEP: State = 3;

#[derive(Clone, Copy, Debug)]
pub struct BlockStates {
    pub start: State,
    pub end: State,
    /// On the wave's path and on a lane's: the lowest and the highest, or else the block before.
    pub predecessors: [[BlockId; 2]; 2],
}

#[derive(Default)]
pub struct Problem<'a> {
    pub steps: Vec<Step<'a>>,
    pub states: State,
    pub blocks: Vec<BlockStates>,
    pub nodes: Vec<NodeData>,
    /// By node.
    pub ranges: Vec<LiveRange>,
    pub members: Vec<Node>,
    pub operands: Vec<Group>,
    /// Nodes that must be in consecutive registers, with the alignment of the first.
    pub tuples: Vec<(Group, u8)>,
    pub pins: Vec<(Node, Register)>,
    /// Pairs that must share a register.
    pub ties: Vec<(Node, Node)>,
    /// In the order of their states.
    pub moves: Vec<Move>,
    /// Masks whose instructions are shorter in VCC, with a weight.
    pub wants_vcc: Vec<(Node, u32)>,
    /// Pairs whose instruction is shorter if they share a register.
    pub hints: Vec<(Node, Node)>,
    /// Ranges in which a node is dead, but a write to its register would need a wait or a nop.
    pub shadows: Vec<(Node, State, State)>,
    /// For each phi, the port that its inputs move to, and its def.
    pub phi_ports: Vec<(Node, Node)>,
    /// The state after `Pseudo::SpillBase`, from which on scratch memory can be used.
    pub scratch_from: Option<State>,
}

impl Problem<'_> {
    pub fn members(&self, group: Group) -> &[Node] {
        &self.members[group.start as usize..][..group.count as usize]
    }

    /// The sources and the defs of a step's instruction, which is not a copy.
    pub fn operands_of(&self, step: &Step, inst: &Inst) -> (&[Group], &[Group]) {
        let (sources, rest) =
            self.operands[step.first_operand as usize..].split_at(inst.sources.len());
        (sources, &rest[..inst.defs.len()])
    }
}
