//! Cost models, and the figures of finished code.

mod figures;
mod flow;
mod model;

pub use figures::Figures;
pub(crate) use figures::{Step, Timing};
pub use model::{Latency, Model};
