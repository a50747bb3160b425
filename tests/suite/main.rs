//! The end-to-end tests.

mod encoding;
mod files;
mod simulator;
mod support;
mod commands;
mod objects;
mod report;
