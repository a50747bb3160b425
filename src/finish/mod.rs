//! From machine SSA to instructions.

pub mod wave;
