//! Cost models, and the figures of finished code.

mod model;

pub use model::{Latency, Model};
