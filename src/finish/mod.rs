//! From machine SSA to instructions.
