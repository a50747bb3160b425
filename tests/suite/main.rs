//! The end-to-end tests.

mod encoding;
mod files;
mod simulator;
mod support;
