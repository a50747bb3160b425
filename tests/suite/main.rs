//! The end-to-end tests.

mod divergence;
mod encoding;
mod files;
mod graphs;
mod simulator;
mod support;
mod commands;
mod objects;
mod report;
