//! A superoptimizing instruction selector for AMD GCN GPUs.

pub mod abi;
pub mod analysis;
pub mod cli;
pub mod cost;
pub mod diagnostic;
pub mod emit;
pub mod finish;
pub mod flat;
pub mod graph;
pub mod index;
pub mod ir;
pub mod isa;
pub mod lower;
pub mod machine;
pub mod optimize;
pub mod pipeline;
pub mod prove;
pub mod report;
pub mod select;
pub mod semantics;
pub mod sim;
pub mod synth;
pub mod verify;
