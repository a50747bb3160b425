//! Weighted MaxSAT by cores (the OLL algorithm, stratified), with constraints that arrive lazily.

use batsat::{Callbacks, ClauseKind, Lit, Solver, SolverInterface, SolverOpts, lbool};
use rustc_hash::FxHashMap;

/// A conflict counts as this many steps, and a propagation as one.
const STEPS_PER_CONFLICT: u64 = 200;

/// Stops a search that has used up its conflicts.
struct Meter {
    conflicts_left: u64,
}

impl Callbacks for Meter {
    fn on_new_clause(&mut self, _: &[Lit], kind: ClauseKind) {
        self.conflicts_left =
            self.conflicts_left.saturating_sub(u64::from(kind == ClauseKind::Learnt));
    }

    fn stop(&self) -> bool {
        self.conflicts_left == 0
    }
}

/// A literal that costs its weight if it is true.
struct Penalty {
    literal: Lit,
    weight: u64,
    /// The counter of which it is the newest output.
    counter: Option<usize>,
}

/// Counts the true literals of a core in unary, one more output each time that one is needed.
struct Counter {
    inputs: Vec<Lit>,
    /// For each prefix of the inputs, "at least `reached` of them are true".
    column: Vec<Option<Lit>>,
    reached: usize,
    weight: u64,
}

/// What the caller makes of a model.
pub enum Verdict {
    /// It is a solution, of this cost.
    Solution(u64),
    /// It breaks these clauses, which are to be added.
    Breaks(Vec<Vec<Lit>>),
}

pub struct MaxSat {
    solver: Solver<Meter>,
    penalties: Vec<Penalty>,
    by_literal: FxHashMap<Lit, usize>,
    counters: Vec<Counter>,
    /// Cores that have been paid for, but whose counters are not built yet.
    cores: Vec<(Vec<Lit>, u64)>,
    lower_bound: u64,
}

impl MaxSat {
    pub fn new() -> Self {
        Self {
            solver: Solver::new(SolverOpts::default(), Meter { conflicts_left: 0 }),
            penalties: Vec::new(),
            by_literal: FxHashMap::default(),
            counters: Vec::new(),
            cores: Vec::new(),
            lower_bound: 0,
        }
    }

    pub fn new_literal(&mut self) -> Lit {
        Lit::new(self.solver.new_var_default(), true)
    }

    pub fn require(&mut self, clause: impl IntoIterator<Item = Lit>) {
        self.solver.add_clause_reuse(&mut clause.into_iter().collect());
    }

    pub fn penalize(&mut self, literal: Lit, weight: u64) {
        self.add_penalty(Penalty { literal, weight, counter: None });
    }

    fn add_penalty(&mut self, penalty: Penalty) {
        if penalty.weight > 0 {
            self.by_literal.insert(penalty.literal, self.penalties.len());
            self.penalties.push(penalty);
        }
    }

    pub fn steps(&self) -> u64 {
        self.solver.num_propagations() + STEPS_PER_CONFLICT * self.solver.num_conflicts()
    }

    /// Shows `judge` models until none can be cheaper than the best, which starts at `best`, or
    /// until the budget ends. Gives a cost that no solution is below.
    pub fn minimize(
        &mut self,
        mut best: u64,
        budget: u64,
        mut judge: impl FnMut(&dyn Fn(Lit) -> bool) -> Verdict,
    ) -> u64 {
        let mut stratum = self.stratum_below(u64::MAX);
        while self.lower_bound < best && self.steps() < budget {
            self.solver.cb_mut().conflicts_left =
                (budget - self.steps()).div_ceil(STEPS_PER_CONFLICT);
            let heavy = self.penalties.iter().filter(|penalty| penalty.weight >= stratum);
            let assumptions: Vec<Lit> = heavy.map(|penalty| !penalty.literal).collect();
            let answer = self.solver.solve_limited(&assumptions);
            if answer == lbool::FALSE {
                let core = self.trimmed_core();
                if core.is_empty() {
                    return best;
                }
                self.pay_for(core);
                continue;
            } else if answer != lbool::TRUE {
                break;
            }
            match judge(&|literal| self.solver.value_lit(literal) == lbool::TRUE) {
                Verdict::Breaks(clauses) => {
                    clauses.into_iter().for_each(|clause| self.require(clause))
                }
                Verdict::Solution(cost) => {
                    best = best.min(cost);
                    if self.cores.is_empty() {
                        stratum = self.stratum_below(stratum);
                    }
                    self.relax_cores();
                    self.harden(best);
                }
            }
        }
        self.lower_bound.min(best)
    }

    /// The least weight that is assumed next: a little under the heaviest that was left out.
    fn stratum_below(&self, stratum: u64) -> u64 {
        let lighter =
            self.penalties.iter().map(|penalty| penalty.weight).filter(|&weight| weight < stratum);
        (lighter.max().unwrap_or(0) / 2).max(1)
    }

    /// The penalties of the last failure, shrunk by solving under them alone in the other order.
    fn trimmed_core(&mut self) -> Vec<Lit> {
        let mut core = self.solver.unsat_core().to_vec();
        while core.len() > 2 {
            let assumptions: Vec<Lit> = core.iter().map(|&literal| !literal).collect();
            if self.solver.solve_limited(&assumptions) != lbool::FALSE
                || self.solver.unsat_core().len() >= core.len()
            {
                break;
            }
            core = self.solver.unsat_core().to_vec();
        }
        core
    }

    /// One of the core must be true, so the lightest weight in it is paid for certain.
    fn pay_for(&mut self, core: Vec<Lit>) {
        let members: Vec<usize> = core.iter().map(|literal| self.by_literal[literal]).collect();
        let weight = members.iter().map(|&member| self.penalties[member].weight).min().unwrap_or(0);
        self.lower_bound += weight;
        for member in members {
            self.penalties[member].weight -= weight;
            if let Some(counter) = self.penalties[member].counter.take() {
                self.count_further(counter);
            }
        }
        self.require(core.iter().copied());
        if core.len() > 1 {
            self.cores.push((core, weight));
        }
    }

    /// Each further true literal of a core costs its weight again.
    fn relax_cores(&mut self) {
        for (inputs, weight) in std::mem::take(&mut self.cores) {
            self.counters.push(Counter { column: Vec::new(), inputs, reached: 0, weight });
            self.count_further(self.counters.len() - 1);
            self.count_further(self.counters.len() - 1);
        }
    }

    fn count_further(&mut self, index: usize) {
        let (inputs, lower) =
            (self.counters[index].inputs.clone(), std::mem::take(&mut self.counters[index].column));
        let reached = self.counters[index].reached + 1;
        let mut column: Vec<Option<Lit>> = vec![None; inputs.len()];
        for position in reached - 1..inputs.len() {
            let here = self.new_literal();
            let one_fewer_before = position.checked_sub(1).and_then(|before| *lower.get(before)?);
            self.require(
                [!inputs[position], here]
                    .into_iter()
                    .chain(one_fewer_before.map(|literal| !literal)),
            );
            if let Some(before) = position.checked_sub(1).and_then(|before| column[before]) {
                self.require([!before, here]);
            }
            column[position] = Some(here);
        }
        if let (Some(&Some(literal)), 2..) = (column.last(), reached) {
            self.add_penalty(Penalty {
                literal,
                weight: self.counters[index].weight,
                counter: Some(index),
            });
        }
        (self.counters[index].column, self.counters[index].reached) = (column, reached);
    }

    /// A penalty heavier than the gap is in no solution that beats the best.
    fn harden(&mut self, best: u64) {
        for index in 0..self.penalties.len() {
            if self.penalties[index].weight > 0
                && self.lower_bound + self.penalties[index].weight >= best
            {
                self.penalties[index].weight = 0;
                self.require([!self.penalties[index].literal]);
            }
        }
    }
}
