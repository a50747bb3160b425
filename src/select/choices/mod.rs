//! Turns the saturated e-graph into an extraction problem.
//!
//! A slot is a class in one place, such as a VGPR or SCC. Its choices are the instructions of the
//! class with each legal assignment of banks, constants and modifiers to their operands, and the
//! copies from the class's other places.

mod instruction;
mod operand;
mod recipe;
mod skeleton;
mod value;

pub use recipe::{Plan, Plans, Recipe, Source};
pub use skeleton::Demands;

use egg::Id;
use rustc_hash::FxHashMap;

use super::extract::{Problem, SlotId};
use super::homes::{Home, Homes};
use super::import::Imported;
use super::node::{Head, Node, Position};
use super::outline::Outline;
use super::snapshot::{Class, Snapshot};
use crate::cost::Model;
use crate::flat::Function;
use crate::isa::Target;
use crate::semantics::Type;

/// What a slot stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Want {
    Class(Id, Home),
    /// Constants are apart from the e-graph, so that all widths and the halves of pairs share them.
    Const(u64, Type, Home),
    /// An instruction of which both results may be wanted, by the node of its first.
    Instruction(Node),
    /// An address class, in one of its modes.
    Address(Id),
    /// What decides a branch: its condition or the opposite; `true` if the branch is divergent.
    Condition([Id; 2], bool),
    /// What a phi or a return copies, in a block of that loop depth. It may come from an SGPR.
    CopiedToVgpr(Id, u32),
    /// A constant as the operand itself.
    Immediate(u64),
    Undefined,
}

impl Want {
    pub fn class(self) -> Option<Id> {
        match self {
            Self::Class(class, _) | Self::Address(class) => Some(class),
            Self::Condition([class, _], _) | Self::CopiedToVgpr(class, _) => Some(class),
            Self::Const(..) | Self::Instruction(_) | Self::Immediate(_) | Self::Undefined => None,
        }
    }
}

/// The extraction problem, and what its slots and choices mean.
pub struct Choices {
    pub problem: Problem,
    /// By slot.
    pub wants: Vec<Want>,
    /// By choice.
    pub recipes: Vec<Recipe>,
    /// By choice, the birth of the node that it came from.
    pub births: Vec<Option<u32>>,
    pub plans: Plans,
}

impl Choices {
    /// Most programs need no more, and growing would leave as much again behind.
    fn with_capacity(nodes: usize) -> Self {
        let (slots, choices) = (nodes / 2, 5 * nodes / 4);
        Self {
            problem: Problem::with_capacity(slots, choices),
            wants: Vec::with_capacity(slots),
            recipes: Vec::with_capacity(choices),
            births: Vec::with_capacity(choices),
            plans: Plans::with_capacity(3 * nodes / 4),
        }
    }
}

/// What the choices are made from.
#[derive(Clone, Copy)]
pub struct Inputs<'a> {
    pub function: &'a Function,
    pub graph: &'a Snapshot<'a>,
    pub imported: &'a Imported,
    pub outline: &'a Outline,
    pub homes: &'a Homes<'a>,
    pub model: &'a Model,
}

struct Builder<'a> {
    inputs: Inputs<'a>,

    target: Target,
    choices: Choices,
    /// By class and home: most slots are of this kind, and a table is quicker than a map.
    class_slots: Vec<[Option<SlotId>; 4]>,
    other_slots: FxHashMap<Want, SlotId>,
    /// The loop weight of the slot that is being filled.
    weight: u64,
    /// The birth of the node whose choices are being added.
    birth: Option<u32>,
}

/// The choices of everything that the function's skeleton demands.
pub fn build(inputs: Inputs, is_divergent_branch: impl Fn(usize) -> bool) -> (Choices, Demands) {
    let mut builder = Builder {
        inputs,
        target: inputs.function.interface.target,
        choices: Choices::with_capacity(inputs.graph.size.1),
        class_slots: vec![[None; 4]; inputs.graph.id_count()],
        other_slots: FxHashMap::default(),
        weight: 1,
        birth: None,
    };
    let demands = builder.demand_skeleton(is_divergent_branch);
    while let Some(&want) = builder.choices.wants.get(builder.choices.problem.slot_count()) {
        (builder.weight, builder.birth) = (1, None);
        builder.fill(want);
        builder.choices.problem.close_slot();
    }
    (builder.choices, demands)
}

impl<'a> Builder<'a> {
    fn class(&self, id: Id) -> Class<'a> {
        self.inputs.graph.class(id)
    }

    fn slot(&mut self, want: Want) -> SlotId {
        let next = SlotId::new(self.choices.wants.len());
        let slot = match want {
            Want::Class(class, home) => {
                *self.class_slots[usize::from(class)][home as usize].get_or_insert(next)
            }
            _ => *self.other_slots.entry(want).or_insert(next),
        };
        if slot == next {
            self.choices.wants.push(want);
        }
        slot
    }

    fn class_slot(&mut self, class: Id, home: Home) -> SlotId {
        let class = self.class(class);
        match class.data.constant() {
            Some(bits) => self.constant_slot(bits, class.data.ty, home),
            None => self.slot(Want::Class(class.id, home)),
        }
    }

    fn constant_slot(&mut self, bits: u64, ty: Type, home: Home) -> SlotId {
        self.slot(Want::Const(bits, if ty == Type::B16 { Type::B32 } else { ty }, home))
    }

    /// Adds a choice to the slot that is being filled.
    fn offer(&mut self, price: u64, recipe: Recipe) {
        self.offer_needing(price, recipe, recipe.needs().into_iter().flatten());
    }

    fn offer_needing(&mut self, price: u64, recipe: Recipe, needs: impl Iterator<Item = SlotId>) {
        self.choices.problem.add_choice(price * self.weight, needs);
        self.choices.recipes.push(recipe);
        self.choices.births.push(self.birth);
    }

    fn offer_plan(&mut self, price: u64, plan: Plan) {
        let recipe = Recipe::Instruction(self.choices.plans.add(plan));
        self.offer_needing(price, recipe, plan.needs());
    }

    /// Weighs the slot's choices by the loop in which its value can first be computed.
    fn weigh_at(&mut self, available: Position) {
        let Inputs { outline, model, .. } = self.inputs;
        self.weight = model.loop_weight(outline.loops.depth(outline.block(available)));
    }

    /// The nodes that can be had wherever the class may be wanted. The others, such as
    /// `(x + p) - (y + p)` in the class of `x - y`, need a value that may not dominate the use.
    fn eligible(&self, class: Class<'a>) -> impl Iterator<Item = &'a Node> + use<'a> {
        let Inputs { graph, outline, .. } = self.inputs;
        class.nodes.iter().filter(move |node| {
            let available = match node.head {
                Head::Leaf(leaf) => outline.position(leaf),
                _ => node.available(|operand| graph.class(operand).data),
            };
            available <= class.data.available
        })
    }
}
