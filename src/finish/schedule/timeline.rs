//! The clock of a lone wave that runs every block once, and the loads that it has in flight.

use super::region::{Task, Value};
use crate::abi::Bank;
use crate::cost::{Latency, Model};
use crate::isa::Unit;

/// For vector memory and for the other loads, which have a wait counter each: a time, or 0.
pub type Arrivals = [u32; 2];

const VM: usize = 0;
const LGKM: usize = 1;

/// A wait also covers the loads that arrive within this many cycles.
pub const WAIT_REACH: u32 = 32;

pub fn later(a: Arrivals, b: Arrivals) -> Arrivals {
    [a[VM].max(b[VM]), a[LGKM].max(b[LGKM])]
}

#[derive(Clone)]
pub struct Timeline {
    latency: Latency,
    /// The cycles of a wait or a nop.
    beat: u32,
    clock: u32,
    /// The instructions so far.
    pub issued: u32,
    /// The cycles so far that were spent in issuing, not in stalls.
    busy: u32,
    /// The loads that arrive by these times have been waited for.
    awaited: Arrivals,
    last: Arrivals,
    last_scalar: u32,
    is_exporting: bool,
    /// By temp, for those that were loaded in an earlier block.
    carried: Vec<Arrivals>,
}

impl Timeline {
    pub fn new(model: &Model, temps: usize) -> Self {
        let (latency, beat, carried) = (model.latency, model.default_cycles(), vec![[0; 2]; temps]);
        Self {
            latency,
            beat,
            clock: 0,
            busy: 0,
            issued: 0,
            awaited: [0; 2],
            last: [0; 2],
            last_scalar: 0,
            is_exporting: false,
            carried,
        }
    }

    /// The cycles spent in issuing, and all cycles.
    pub fn elapsed(&self) -> [u32; 2] {
        [self.busy, self.clock]
    }

    pub fn carried(&mut self, value: &Value) -> &mut Arrivals {
        &mut self.carried[value.temp]
    }

    /// Whether some load has not been waited for.
    pub fn has_pending(&self) -> bool {
        later(self.last, self.awaited) != self.awaited
    }

    /// Whether some load has not arrived.
    pub fn has_in_flight(&self) -> bool {
        self.last.iter().any(|&arrival| arrival > self.clock)
    }

    /// How long a reader of loads that arrive at `needs` would stall, if it needs a wait.
    #[inline]
    pub fn stall(&self, needs: Arrivals) -> Option<u32> {
        // Scalar loads return in any order, so a wait for one is a wait for all.
        let is_unordered = self.last_scalar > self.awaited[LGKM];
        let vector = (needs[VM] > self.awaited[VM]).then_some(needs[VM]);
        let other = (needs[LGKM] > self.awaited[LGKM]).then_some(if is_unordered {
            self.last[LGKM]
        } else {
            needs[LGKM]
        });
        vector.max(other).map(|until| until.saturating_sub(self.clock))
    }

    /// The cycles of the nops that it takes to have issued `earliest` instructions.
    pub fn padding(&self, earliest: u32) -> u32 {
        self.beat * earliest.saturating_sub(self.issued)
    }

    /// Returns when the task's results arrive.
    pub fn issue(&mut self, task: &Task, needs: Arrivals, earliest: u32) -> Arrivals {
        if let Some(stall) = self.stall(needs) {
            self.clock += stall + self.beat;
            self.busy += self.beat;
            self.issued += 1;
            for counter in [VM, LGKM] {
                if needs[counter] > self.awaited[counter] {
                    self.awaited[counter] = self.last[counter].min(self.clock + WAIT_REACH);
                }
            }
        }
        // What follows an export is likely to take over its registers, and has to wait for it.
        let overwrites_export = self.is_exporting && task.results[Bank::Vgpr as usize] > 0;
        self.is_exporting = task.is_export || self.is_exporting && !overwrites_export;
        let cycles =
            self.padding(earliest) + task.cycles + self.beat * u32::from(overwrites_export);
        (self.clock, self.busy) = (self.clock + cycles, self.busy + cycles);
        self.issued = self.issued.max(earliest) + task.insts.len() as u32;
        let after = |latency: u16| self.clock + u32::from(latency);
        let arrivals = match task.loads_from {
            None => return [0; 2],
            Some(Unit::VectorMemory) => [after(self.latency.vector_memory), 0],
            Some(Unit::ScalarMemory) => {
                self.last_scalar = after(self.latency.scalar_memory);
                [0, self.last_scalar]
            }
            Some(_) => [0, after(self.latency.local_memory)],
        };
        self.last = later(self.last, arrivals);
        arrivals
    }
}
