//! The time that each phase takes. It is only ever reported: no decision depends on it.

use std::time::{Duration, Instant};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    Lower,
    Optimize,
    Saturate,
    Extract,
    Place,
    Finish,
}

const NAMES: [&str; 6] = ["lower", "optimize", "saturate", "extract", "place", "finish"];

#[derive(Clone, Copy, Debug, Default)]
pub struct Times([Duration; NAMES.len()]);

impl Times {
    /// Does `work`, and counts its time toward `phase`.
    pub fn of<T>(&mut self, phase: Phase, work: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let result = work();
        self.0[phase as usize] += start.elapsed();
        result
    }

    /// Each phase's name and time, in the order of the phases.
    pub fn iter(&self) -> impl Iterator<Item = (&'static str, Duration)> {
        NAMES.into_iter().zip(self.0)
    }
}
