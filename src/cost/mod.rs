//! Cost models, and the figures of finished code.

mod figures;
mod file;
mod flow;
mod model;

pub use figures::Figures;
pub(crate) use figures::{Step, Timing};
pub use file::{Latency, Model};
