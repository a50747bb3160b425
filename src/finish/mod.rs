//! From machine SSA to instructions.

mod allocate;
mod liveness;
mod moves;
mod prepare;
pub mod registers;
mod scc;
mod schedule;
mod shrink;
mod unused;
pub mod wave;

pub use allocate::AllocationError;
