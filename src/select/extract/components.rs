//! The strongly connected components of the slots: only within one can choices form a cycle.

use super::{Problem, SlotId};

const UNSET: u32 = u32::MAX;

pub struct Components {
    /// Every slot, component by component, each component after those that it needs.
    pub order: Vec<SlotId>,
    component: Vec<u32>,
}

impl Components {
    /// Tarjan's algorithm, on a stack of its own.
    pub fn of(problem: &Problem) -> Self {
        let count = problem.slot_count();
        let mut result = Self { order: Vec::with_capacity(count), component: vec![UNSET; count] };
        let mut entered = vec![UNSET; count];
        let mut open: Vec<SlotId> = Vec::new();
        let mut path: Vec<(SlotId, &[SlotId], u32)> = Vec::new();
        let mut clock = 0;
        for root in problem.slots() {
            let mut next = Some(root).filter(|&root| entered[root] == UNSET);
            loop {
                if let Some(slot) = next.take() {
                    entered[slot] = clock;
                    open.push(slot);
                    path.push((slot, problem.all_needs(slot), clock));
                    clock += 1;
                }
                let Some((slot, needs, low)) = path.last_mut() else { break };
                if let Some(&need) = needs.split_off_first() {
                    if entered[need] == UNSET {
                        next = Some(need);
                    } else if result.component[need] == UNSET {
                        *low = entered[need].min(*low);
                    }
                    continue;
                }
                let (slot, low) = (*slot, *low);
                path.pop();
                if low == entered[slot] {
                    result.close(slot, &mut open);
                } else if let Some((_, _, outer)) = path.last_mut() {
                    *outer = low.min(*outer);
                }
            }
        }
        result
    }

    fn close(&mut self, head: SlotId, open: &mut Vec<SlotId>) {
        while let Some(member) = open.pop() {
            self.component[member] = head.0;
            self.order.push(member);
            if member == head {
                break;
            }
        }
    }

    pub fn together(&self, a: SlotId, b: SlotId) -> bool {
        self.component[a] == self.component[b]
    }

    pub fn iter(&self) -> impl Iterator<Item = &[SlotId]> {
        self.order.chunk_by(|&a, &b| self.together(a, b))
    }
}
