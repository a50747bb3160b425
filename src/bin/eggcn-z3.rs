//! Answers eggcn's SMT queries. It is a program of its own so that compiling never loads z3.

#[path = "../prove/protocol.rs"]
mod protocol;

use std::io::{self, BufRead, Write};

use protocol::{Method, Reply, Request};
use z3::{Config, Model, Params, SatResult, Tactic};

fn main() -> io::Result<()> {
    let mut output = io::stdout().lock();
    for line in io::stdin().lock().lines() {
        let request: Request = serde_json::from_str(&line?)?;
        // In a context of its own, an answer does not depend on earlier queries.
        let reply = z3::with_z3_config(&Config::new(), || answer(&request));
        writeln!(output, "{}", serde_json::to_string(&reply)?)?;
    }
    Ok(())
}

fn answer(request: &Request) -> Reply {
    let mut parameters = Params::new();
    parameters.set_u32("rlimit", request.steps);
    let solver = match request.method {
        Method::Circuits => {
            let steps = [
                "simplify",
                "propagate-values",
                "solve-eqs",
                "fpa2bv",
                "simplify",
                "ackermannize_bv",
            ];
            let prepare = steps
                .iter()
                .rfold(Tactic::new("qfbv"), |later, step| Tactic::new(step).and_then(&later));
            prepare.solver()
        }
        Method::Integers => {
            parameters.set_u32("smt.bv.solver", 2);
            Tactic::new("simplify").and_then(&Tactic::new("smt")).solver()
        }
    };
    solver.set_params(&parameters);
    solver.from_string(request.script.as_str());
    if solver.get_assertions().len() != request.assertions {
        return Reply::Unreadable;
    }
    match (solver.check(), solver.get_model()) {
        (SatResult::Unsat, _) => Reply::Unsatisfiable,
        (SatResult::Sat, Some(model)) => Reply::Satisfiable(values(&model).collect()),
        _ => Reply::OutOfSteps,
    }
}

fn values(model: &Model) -> impl Iterator<Item = (String, u128)> {
    model.iter().filter(|constant| constant.arity() == 0).filter_map(|constant| {
        let text = model.eval(&constant.apply(&[]), true)?.to_string();
        let value = match text.split_at_checked(2)? {
            ("#x", digits) => u128::from_str_radix(digits, 16).ok()?,
            ("#b", digits) => u128::from_str_radix(digits, 2).ok()?,
            _ => text.parse::<bool>().ok()?.into(),
        };
        Some((constant.name(), value))
    })
}
