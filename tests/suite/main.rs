//! The end-to-end tests.

mod commands;
mod divergence;
mod explain;
mod files;
mod fuzz;
mod graphs;
mod limits;
mod manual;
mod metadata;
mod objects;
mod proofs;
mod random;
mod report;
mod selection;
mod simulator;
mod support;
mod verify;
