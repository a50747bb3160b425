//! Instruction selection in an e-graph: import, saturation, extraction, placement.

mod account;
mod analysis;
mod choices;
mod classes;
mod extract;
mod graph;
mod guard;
mod homes;
mod import;
mod matcher;
mod neighbours;
mod node;
mod outline;

mod place;
pub mod rule;
mod rule_set;
mod snapshot;
mod write;

pub use account::{Account, Need, Summary};
pub use extract::{Extraction, Extractor};
pub use guard::Match;
pub use rule_set::RuleSet;

use choices::{Choices, Demands, Inputs};
use extract::{SlotId, Solution};
use graph::Graph;
use homes::Homes;
use import::Imported;
use outline::Outline;
use snapshot::Snapshot;

use crate::analysis::Divergence;
use crate::cost::Model;
use crate::diagnostic::Diagnostic;
use crate::index::BlockId;
use crate::semantics::Machine;
use crate::{flat, machine};

/// How far saturation goes.
#[derive(Clone, Copy, Debug)]
pub struct Effort {
    /// Equalities with more operations than this on their left are not tried.
    pub largest_pattern: u32,
    /// How many more times the rules are tried at every node, while they still add something.
    pub extra_rounds: u32,
}

/// A function in a saturated e-graph, from which programs can be extracted.
pub struct Selection<'a> {
    function: &'a flat::Function,
    model: &'a Model,
    divergence: Divergence,
    outline: Outline,
    homes: Homes<'a>,
    graph: Snapshot<'a>,
    imported: Imported,
    choices: Choices,
    demands: Demands,
    saturated: bool,
}

impl<'a> Selection<'a> {
    /// `function` must have passed through `optimize`, which leaves its blocks in their final order.
    pub fn saturate(
        function: &'a flat::Function,
        rules: &'a RuleSet,
        model: &'a Model,
        effort: Effort,
    ) -> Result<Self, Diagnostic> {
        let divergence = Divergence::of(function);
        let outline = Outline::of(function);
        let homes = Homes::of(function, &divergence);
        let (target, mode) = (function.interface.target, function.interface.float_mode);
        let mut graph = Graph::new(rules, target, Machine { target, mode }, effort.largest_pattern);
        let imported = import::import(function, &divergence, &outline, &homes, &mut graph);
        let saturated = (0..effort.extra_rounds).any(|_| !graph.explore_again()) && !graph.starved;
        graph.offer_halves();
        if let Some(rule) = graph.runaway_rule() {
            let message =
                format!("the rules do not come to an end; `{}` keeps firing", rules.name(rule));
            return Err(Diagnostic::new(function.span, message)
                .with_help("give it a guard, so that it does not apply to its own result"));
        }
        let graph = Snapshot::of(graph);
        let inputs = Inputs {
            function,
            graph: &graph,
            imported: &imported,
            outline: &outline,
            homes: &homes,
            model,
        };
        let (choices, demands) =
            choices::build(inputs, |block| divergence.is_divergent_branch(BlockId::new(block)));
        Ok(Self {
            function,
            model,
            divergence,
            outline,
            homes,
            graph,
            imported,
            choices,
            demands,
            saturated,
        })
    }

    pub fn extract(&self, extractor: Extractor, budget: u64) -> Result<Extraction, Diagnostic> {
        extract::extract(&self.choices.problem, extractor, budget)
            .map_err(|slot| self.unselectable(slot))
    }

    pub fn write(&self, solution: &Solution) -> machine::Function {
        let Self { function, model, outline, homes, graph, imported, choices, demands, .. } = self;
        let placement = place::place(choices, demands, solution, outline);
        let inputs = Inputs { function, graph, imported, outline, homes, model };
        let decisions = write::Decisions { choices, demands, solution, placement: &placement };
        write::write(inputs, decisions, |block| {
            self.divergence.is_divergent_branch(BlockId::new(block))
        })
    }

    fn unselectable(&self, slot: SlotId) -> Diagnostic {
        let class = self.choices.wants[slot].class();
        let what = class.map_or_else(|| "a constant".to_owned(), |class| self.class_text(class));
        let span = class.map_or(self.function.span, |class| {
            self.function.values[self.graph.cause_of(class)].span
        });
        let processor = self.function.interface.target.processor.name();
        Diagnostic::new(
            span,
            format!("no enabled rule gives instructions for {what} on {processor}"),
        )
    }
}
