//! The registers that memory operations in flight have still to write or read.
//!
//! An operation is complete only when a wait guarantees it, never because time has passed.

use std::ops::Range;

use super::Cause;
use crate::isa::{Operand, Register, Wait};

/// Operations that share a counter and, but for `Unordered`, complete in the order of issue.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Queue {
    Vector,
    Lds,
    Gds,
    /// Scalar loads, and flat accesses that reach LDS.
    Unordered,
    ColorExport,
    PositionExport,
    ParameterExport,
    GdsData,
}

const QUEUES: usize = 8;
/// The queues from here on read their registers late; those before it write them.
const FIRST_READER: usize = Queue::ColorExport as usize;

#[derive(Clone)]
pub(super) struct Waits {
    issued: [u32; QUEUES],
    completed: [u32; QUEUES],
    /// For each register, its last operation in each queue.
    last: Vec<[u32; QUEUES]>,
    /// For each register, its last vector operation that went through the sampler.
    last_sampled: Vec<u32>,
    scalar_loads: Vec<Range<u64>>,
}

impl Waits {
    pub fn new(vgprs: usize) -> Self {
        Self {
            issued: [0; QUEUES],
            completed: [0; QUEUES],
            last: vec![[0; QUEUES]; Register::vgpr(0).index() + vgprs],
            last_sampled: Vec::new(),
            scalar_loads: Vec::new(),
        }
    }

    pub fn issue(&mut self, queue: Queue, operands: &[Operand]) {
        self.issued[queue as usize] += 1;
        for register in operands.iter().flat_map(|operand| operand.indices()) {
            self.last[register][queue as usize] = self.issued[queue as usize];
        }
    }

    /// Issues a vector load, whose writes keep their order only with loads that are sampled alike.
    pub fn issue_load(&mut self, results: &[Operand], is_sampled: bool) -> Result<(), Cause> {
        const VECTOR: usize = Queue::Vector as usize;
        if is_sampled {
            self.last_sampled.resize(self.last.len(), 0);
        }
        for index in results.iter().flat_map(|result| result.indices()) {
            let Some(sampled) = self.last_sampled.get_mut(index) else { break };
            let last = self.last[index][VECTOR];
            if last > self.completed[VECTOR] && (last == *sampled) != is_sampled {
                return Err(Cause::Unwaited { register: Register(index as u16), counter: "vmcnt" });
            }
            *sampled = if is_sampled { self.issued[VECTOR] + 1 } else { 0 };
        }
        self.issue(Queue::Vector, results);
        Ok(())
    }

    pub fn note_scalar_load(&mut self, address: u64, bytes: u64) {
        match self.scalar_loads.last_mut() {
            Some(last) if last.end == address => last.end = address.saturating_add(bytes),
            _ => self.scalar_loads.push(address..address.saturating_add(bytes)),
        }
    }

    pub fn wait(&mut self, wait: Wait) {
        let unordered = if wait.lgkm == 0 { 0 } else { u8::MAX };
        let Wait { vm, exp, lgkm } = wait;
        for (queue, left) in [vm, lgkm, lgkm, unordered, exp, exp, exp, exp].into_iter().enumerate()
        {
            if left != u8::MAX {
                let guaranteed = self.issued[queue].saturating_sub(left.into());
                self.completed[queue] = self.completed[queue].max(guaranteed);
            }
        }
        if wait.lgkm == 0 {
            self.scalar_loads.clear();
        }
    }

    pub fn is_idle(&self) -> bool {
        self.issued == self.completed
    }

    pub fn check_read(&self, operand: Operand) -> Result<(), Cause> {
        self.check(operand, 0..FIRST_READER, None)
    }

    /// An operation may overwrite what an earlier one of its own ordered `queue` will write.
    pub fn check_write(&self, operand: Operand, queue: Option<Queue>) -> Result<(), Cause> {
        self.check(operand, 0..QUEUES, queue.filter(|&queue| queue != Queue::Unordered))
    }

    pub fn check_store(&self, address: u64, bytes: usize) -> Result<(), Cause> {
        let end = address.saturating_add(bytes as u64);
        match self.scalar_loads.iter().any(|load| load.start < end && address < load.end) {
            true => Err(Cause::ScalarLoadInFlight(address)),
            false => Ok(()),
        }
    }

    fn check(
        &self,
        operand: Operand,
        queues: Range<usize>,
        own: Option<Queue>,
    ) -> Result<(), Cause> {
        let own = own.map(|queue| queue as usize);
        for index in operand.indices() {
            let Some(last) = self.last.get(index) else { break };
            let is_pending =
                |&queue: &usize| last[queue] > self.completed[queue] && Some(queue) != own;
            let register = Register(index as u16);
            match queues.clone().find(is_pending) {
                None => {}
                Some(0) => return Err(Cause::Unwaited { register, counter: "vmcnt" }),
                Some(FIRST_READER..) => return Err(Cause::StillRead(register)),
                Some(_) => return Err(Cause::Unwaited { register, counter: "lgkmcnt" }),
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const V0: Operand = Operand::vgpr(0, 1);
    const V1: Operand = Operand::vgpr(1, 1);

    #[test]
    fn a_count_completes_all_but_the_newest_loads() {
        let mut waits = Waits::new(2);
        waits.issue(Queue::Vector, &[V0]);
        waits.issue(Queue::Vector, &[V1]);
        waits.wait(Wait { vm: 1, ..Wait::NOTHING });
        assert_eq!(waits.check_read(V0), Ok(()));
        assert!(waits.check_read(V1).is_err());
        assert_eq!(waits.check_write(V1, Some(Queue::Vector)), Ok(()));
        assert!(waits.check_write(V1, Some(Queue::Lds)).is_err());
    }

    #[test]
    fn a_sample_and_a_plain_load_may_write_in_either_order() {
        for (first, second) in [(false, false), (false, true), (true, false), (true, true)] {
            let mut waits = Waits::new(1);
            waits.issue_load(&[V0], first).unwrap();
            assert_eq!(waits.issue_load(&[V0], second).is_ok(), first == second);
        }
    }

    #[test]
    fn a_scalar_load_may_overtake_an_lds_read() {
        let mut waits = Waits::new(2);
        waits.issue(Queue::Lds, &[V0]);
        waits.issue(Queue::Unordered, &[Operand::sgpr(0, 1)]);
        waits.wait(Wait { lgkm: 1, ..Wait::NOTHING });
        assert!(waits.check_read(V0).is_err());
        assert!(waits.check_read(Operand::sgpr(0, 2)).is_err());
        waits.wait(Wait::EVERYTHING);
        assert!(waits.is_idle());
    }

    #[test]
    fn an_exported_register_may_be_read_but_not_written() {
        let mut waits = Waits::new(2);
        waits.issue(Queue::ColorExport, &[V0]);
        assert_eq!(waits.check_read(V0), Ok(()));
        assert_eq!(waits.check_write(V0, None), Err(Cause::StillRead(Register::vgpr(0))));
    }
}
