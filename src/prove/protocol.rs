//! What eggcn and its solver program say to each other, as one line of JSON each way.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Method {
    /// Everything becomes one propositional formula.
    Circuits,
    /// Bit vectors become integers, which suits products.
    Integers,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Request {
    /// Declarations and assertions in SMT-LIB.
    pub script: String,
    /// How many assertions it has. z3 drops those that it cannot read, and says nothing.
    pub assertions: usize,
    pub method: Method,
    /// z3's resource limit, which counts steps and not time.
    pub steps: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Reply {
    Unsatisfiable,
    /// The value of each declared constant that matters.
    Satisfiable(BTreeMap<String, u128>),
    OutOfSteps,
    Unreadable,
}
