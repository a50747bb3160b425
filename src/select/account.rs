//! An account of a selection in plain data: its figures, and why each instruction was chosen.

use egg::Id;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::Selection;
use super::choices::{Plan, Recipe, Source, Want};
use super::extract::{ChoiceId, Extraction, SlotId};
use super::node::Head;
use super::rule::RuleId;
use crate::diagnostic::Span;
use crate::flat::{Def, Value};
use crate::isa::Modifiers;

/// How often a rule fired, and how many of the chosen nodes it helped to make.
#[derive(Clone, Debug, Serialize)]
pub struct RuleUse {
    pub name: String,
    pub matches: u32,
    pub wins: u32,
}

/// The figures of one selection.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Summary {
    pub classes: usize,
    pub nodes: usize,
    /// No rule could add anything more.
    pub saturated: bool,
    /// Of the extracted program, under the cost model.
    pub cost: u64,
    /// No program in the e-graph costs less.
    pub lower_bound: Option<u64>,
    pub optimal: bool,
    pub rules: Vec<RuleUse>,
}

/// One way to get a [`Need`].
#[derive(Clone, Debug, Serialize)]
pub struct Alternative {
    /// Such as `v_mad_f32 -#4, #7, 0x3f800000`, where `#n` is an entry of the account's needs.
    pub text: String,
    /// Its own cost, weighted by its loop.
    pub cost: u64,
    pub needs: Vec<usize>,
    /// The chain of rules that made it, in the order in which they fired.
    pub rules: Vec<String>,
    /// How much the whole program's cost would change with it in place of the chosen one. `None`
    /// where the need is not in the program, or the change would make a cycle or reach too far.
    pub change: Option<i64>,
}

/// A value in one place, such as a VGPR. `machine::Origin::choice` is the index of one.
#[derive(Clone, Debug, Serialize)]
pub struct Need {
    /// Such as `fadd.32 in a VGPR`.
    pub text: String,
    /// The IR instructions whose values are in its class.
    #[serde(skip)]
    pub spans: Vec<Span>,
    /// The IR instruction or parameter that its class was first made for.
    #[serde(skip)]
    pub origin: Option<Span>,
    pub alternatives: Vec<Alternative>,
    /// The alternative that the program uses, if it uses this need.
    pub chosen: Option<usize>,
}

/// The whole extraction problem with its solution.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Account {
    pub needs: Vec<Need>,
    pub roots: Vec<usize>,
}

impl Selection<'_> {
    pub fn summary(&self, extraction: &Extraction) -> Summary {
        let live = extraction.solution.live_slots(&self.choices.problem);
        let wins =
            live.into_iter().flat_map(|slot| self.chain(extraction.solution.choice(slot))).counts();
        let rule_use = |(rule, &matches): (RuleId, &u32)| RuleUse {
            name: self.graph.rules.name(rule).to_owned(),
            matches,
            wins: wins.get(&rule).map_or(0, |&wins| wins as u32),
        };
        Summary {
            classes: self.graph.size.0,
            nodes: self.graph.size.1,
            saturated: self.saturated,
            cost: extraction.cost,
            lower_bound: extraction.lower_bound,
            optimal: extraction.lower_bound == Some(extraction.cost),
            rules: (0..)
                .map(RuleId)
                .zip(&self.graph.matches)
                .filter(|&(_, &matches)| matches > 0)
                .map(rule_use)
                .collect(),
        }
    }

    pub fn account(&self, extraction: &Extraction) -> Account {
        let (problem, solution) = (&self.choices.problem, &extraction.solution);
        let changes = super::extract::changes(problem, solution);
        let live = solution.live_slots(problem);
        let spans = self.spans_by_class(&live);
        let alternative = |choice: ChoiceId| Alternative {
            text: self.recipe_text(self.choices.recipes[choice]),
            cost: problem.cost(choice),
            needs: problem.needs(choice).iter().map(|need| need.index()).collect(),
            rules: self
                .chain(choice)
                .into_iter()
                .map(|rule| self.graph.rules.name(rule).to_owned())
                .collect(),
            change: changes[choice],
        };
        let is_possible = |&choice: &ChoiceId| {
            problem.needs(choice).iter().all(|&need| solution.get(need).is_some())
        };
        let possible = |slot: SlotId| problem.choices(slot).filter(is_possible);
        let need = |slot: SlotId| {
            let want = self.choices.wants[slot];
            let spans = want.class().and_then(|class| spans.get(&class));
            Need {
                text: self.want_text(want),
                spans: spans.into_iter().flatten().copied().sorted().dedup().collect(),
                origin: spans.and_then(|spans| spans.first().copied()),
                alternatives: possible(slot).map(alternative).collect(),
                chosen: None,
            }
        };
        let mut needs: Vec<Need> = problem.slots().map(need).collect();
        for slot in live {
            needs[slot].chosen = possible(slot).position(|choice| choice == solution.choice(slot));
        }
        Account { needs, roots: problem.roots.iter().map(|root| root.index()).collect() }
    }

    /// Of each class's values, and of the operands that its instruction has absorbed.
    fn spans_by_class(&self, live: &[SlotId]) -> FxHashMap<Id, Vec<Span>> {
        const MOST_ABSORBED: usize = 12;
        let computed: FxHashSet<Id> =
            live.iter().filter_map(|&slot| self.choices.wants[slot].class()).collect();
        let class_of = |value: Value| Some(self.graph.class(self.imported.classes[value]?).id);
        let is_absorbed = |&value: &Value| {
            matches!(self.function.values[value].def, Def::Pure { .. })
                && class_of(value).is_some_and(|class| !computed.contains(&class))
        };
        let mut spans: FxHashMap<Id, Vec<Span>> = FxHashMap::default();
        for value in (0..self.function.values.len()).map(Value::new) {
            let Some(class) = class_of(value) else { continue };
            let mut pending = vec![value];
            for _ in 0..MOST_ABSORBED {
                let Some(data) = pending.pop().map(|value| &self.function.values[value]) else {
                    break;
                };
                spans.entry(class).or_default().push(data.span);
                if let Def::Pure { operands, .. } = &data.def {
                    pending.extend(operands.iter().copied().filter(is_absorbed));
                }
            }
        }
        spans
    }

    /// The rules behind the choice's instruction, and then those behind its result modifier.
    fn chain(&self, choice: ChoiceId) -> Vec<RuleId> {
        let cause = |birth: Option<u32>| self.graph.births[birth? as usize].rule;
        let instruction = match self.choices.recipes[choice] {
            Recipe::Instruction(plan) => self.choices.plans.get(plan).birth,
            _ => None,
        };
        let ends = [self.choices.births[choice], instruction].into_iter().dedup();
        let causes =
            ends.flat_map(|end| std::iter::successors(cause(end), |&(_, matched)| cause(matched)));
        let mut rules: Vec<RuleId> = causes.map(|(rule, _)| rule).collect();
        rules.reverse();
        rules
    }

    pub(super) fn class_text(&self, class: Id) -> String {
        match self.graph.oldest(class).head {
            Head::Op(op) => op.to_string(),
            Head::Const([low, high], _) => format!("{:#x}", u64::from(high) << 32 | u64::from(low)),
            Head::Edge(_) => "a value with one-way alternatives".to_owned(),
            Head::Leaf(_) => "a given value".to_owned(),
        }
    }

    fn want_text(&self, want: Want) -> String {
        match want {
            Want::Class(class, home) => format!("{} in {home}", self.class_text(class)),
            Want::Const(bits, _, home) => format!("{bits:#x} in {home}"),
            Want::Instruction(_) => "an instruction with two results".to_owned(),
            Want::Address(class) => self.class_text(class),
            Want::Condition([class, _], _) => format!("a branch on {}", self.class_text(class)),
            Want::CopiedToVgpr(class, _) => {
                format!("{} for a phi or return", self.class_text(class))
            }
            Want::Immediate(bits) => format!("{bits:#x}"),
            Want::Undefined => "undefined".to_owned(),
        }
    }

    fn recipe_text(&self, recipe: Recipe) -> String {
        match recipe {
            Recipe::Instruction(plan) => plan_text(self.choices.plans.get(plan)),
            Recipe::Copy(opcode, slot) => format!("{opcode} #{}", slot.0),
            Recipe::Leaf(_) | Recipe::Immediate(_) | Recipe::Undefined => "as it is".to_owned(),
            Recipe::Same(slot) => format!("#{}", slot.0),
            Recipe::Flag(slot) => format!("the second result of #{}", slot.0),
            Recipe::Half(slot, half) => format!("dword {half} of #{}", slot.0),
            Recipe::Pair([low, high]) => format!("the pair #{}, #{}", low.0, high.0),
            Recipe::Negated(slot) => format!("the opposite branch on #{}", slot.0),
            Recipe::Address(mode, registers, offset) => {
                let registers = registers.iter().flatten().map(|slot| format!(" #{}", slot.0));
                format!("{}{} offset:{offset}", mode.name(), registers.format(""))
            }
        }
    }
}

fn plan_text(plan: Plan) -> String {
    let Modifiers { neg, abs, .. } = plan.modifiers();
    let source = |(index, source): (usize, &Source)| {
        let mark = |bits: u8, text| if bits >> index & 1 != 0 { text } else { "" };
        let text = match source {
            Source::Slot(slot) => format!("#{}", slot.0),
            Source::Const(bits) => format!("{bits:#x}"),
            Source::Exec => "exec".to_owned(),
        };
        format!("{}{bar}{text}{bar}", mark(neg, "-"), bar = mark(abs, "|"))
    };
    let Modifiers { clamp, omod, op_sel, .. } = plan.modifiers();
    let marks = [
        (plan.modifiers().has_sdwa(), " sdwa"),
        (op_sel != 0, " op_sel"),
        (clamp, " clamp"),
        (omod != Default::default(), " omod"),
    ];
    let marks = marks.into_iter().filter_map(|(present, text)| present.then_some(text));
    format!(
        "{} {}{}",
        plan.opcode,
        plan.sources.iter().enumerate().map(source).format(", "),
        marks.format("")
    )
}
