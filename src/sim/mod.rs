//! The IR interpreter and the wave simulator.

pub mod world;
