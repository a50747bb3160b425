//! The IR interpreter and the wave simulator.

pub mod cases;
pub mod interpret;
pub mod launch;
pub mod load;
pub mod wave;
pub mod world;
