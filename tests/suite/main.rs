//! The end-to-end tests.

mod simulator;
