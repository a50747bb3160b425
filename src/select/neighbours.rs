//! Programs that differ from an extracted one in one choice, for a search over finished code.

use itertools::Itertools;

use super::Selection;
use super::extract::{self, ChoiceId, Extraction, SlotId};
use crate::isa::Opcode;

/// Another choice for one slot.
#[derive(Clone, Copy, Debug)]
pub struct Change(SlotId, ChoiceId);

impl Selection<'_> {
    /// The changes that cost no more than about one copy, the cheapest first.
    pub fn near_choices(&self, extraction: &Extraction) -> Vec<Change> {
        let (problem, solution) = (&self.choices.problem, &extraction.solution);
        let changes = extract::changes(problem, solution);
        let limit = self.model.price(Opcode::v_mov_b32, 16) as i64;
        let others = problem
            .slots()
            .flat_map(|slot| problem.choices(slot).map(move |choice| Change(slot, choice)));
        let others = others.filter(|&Change(slot, choice)| solution.get(slot) != Some(choice));
        let near = others
            .filter_map(|change| Some((changes[change.1].filter(|&cost| cost <= limit)?, change)));
        near.sorted_by_key(|&(cost, _)| cost).map(|(_, change)| change).collect()
    }

    /// `None` if the slot is not in the program, or the change would make a cycle.
    pub fn with_change(
        &self,
        extraction: &Extraction,
        Change(slot, choice): Change,
    ) -> Option<Extraction> {
        let solution = extract::changed(&self.choices.problem, &extraction.solution, slot, choice)?;
        Some(Extraction { cost: solution.cost(&self.choices.problem), solution, ..*extraction })
    }
}
