//! The IR interpreter and the wave simulator.
