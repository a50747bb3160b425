//! Instruction selection in an e-graph: import, saturation, extraction, placement.

mod choices;
mod extract;
mod graph;
mod homes;
mod import;
mod matcher;
mod node;
mod outline;
mod pattern;
mod place;
pub mod rule;
mod write;

pub use extract::Extractor;
pub use rule::RuleSet;

use choices::{Choices, Demands, Inputs, Want};
use extract::{SlotId, Solution};
use graph::Graph;
use homes::Homes;
use import::Imported;
use node::Head;
use outline::Outline;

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
    graph: Graph<'a>,
    imported: Imported,
    choices: Choices,
    demands: Demands,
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
        for _ in 0..effort.extra_rounds {
            if !graph.explore_again() {
                break;
            }
        }
        graph.offer_halves();
        if let Some(rule) = graph.runaway_rule() {
            let message =
                format!("the rules do not come to an end; `{}` fired most", rules.name(rule));
            return Err(Diagnostic::new(function.span, message)
                .with_help("give it a guard, so that it does not apply to its own result"));
        }
        graph.egraph.rebuild();
        let inputs = Inputs {
            function,
            egraph: &graph.egraph,
            imported: &imported,
            outline: &outline,
            homes: &homes,
            model,
        };
        let (choices, demands) =
            choices::build(inputs, |block| divergence.is_divergent_branch(BlockId::new(block)));
        Ok(Self { function, model, divergence, outline, homes, graph, imported, choices, demands })
    }

    pub fn extract(&self, extractor: Extractor) -> Result<Solution, Diagnostic> {
        extract::extract(&self.choices.problem, extractor).map_err(|slot| self.unselectable(slot))
    }

    pub fn write(&self, solution: &Solution) -> machine::Function {
        let Self { function, model, outline, homes, graph, imported, choices, demands, .. } = self;
        let placement = place::place(choices, demands, solution, outline);
        let inputs = Inputs { function, egraph: &graph.egraph, imported, outline, homes, model };
        let decisions = write::Decisions {
            choices,
            demands,
            solution,
            placement: &placement,
            births: &graph.births,
        };
        write::write(inputs, decisions, |block| {
            self.divergence.is_divergent_branch(BlockId::new(block))
        })
    }

    /// `slot` is the first that nothing gives, of those that a root cannot do without.
    fn unselectable(&self, slot: SlotId) -> Diagnostic {
        let class = match self.choices.wants[slot] {
            Want::Class(class, _) | Want::Instruction(_, class) | Want::Address(class) => {
                Some(class)
            }
            Want::Condition([class, _], _) | Want::CopiedToVgpr(class, _) => Some(class),
            _ => None,
        };
        let oldest = class
            .and_then(|class| self.graph.egraph[class].nodes.iter().min_by_key(|node| node.birth));
        let span = oldest.map_or(self.function.span, |node| {
            self.function.values[self.graph.births[node.birth as usize].value].span
        });
        let what = match oldest.map(|node| node.head) {
            Some(Head::Op(op)) => format!("`{op}`"),
            _ => "this value".to_owned(),
        };
        let processor = self.function.interface.target.processor.name();
        Diagnostic::new(
            span,
            format!("no enabled rule gives instructions for {what} on {processor}"),
        )
    }
}
