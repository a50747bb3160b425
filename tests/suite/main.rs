//! The end-to-end tests.

mod commands;
mod divergence;
mod files;
mod fuzz;
mod graphs;
mod objects;
mod random;
mod report;
mod simulator;
mod support;
