//! Orders that keep few values live.

use super::region::{Pressure, Region};
use crate::abi::Bank;

const SGPR: usize = Bank::Sgpr as usize;
const VGPR: usize = Bank::Vgpr as usize;
/// In place of the number of tasks that a task waits for.
const TAKEN: usize = usize::MAX;

/// What is live after each task of `order`.
pub fn profile<'a>(region: &'a Region, order: &'a [u32]) -> impl Iterator<Item = Pressure> {
    let mut sweep = Sweep::new(region, Direction::Down);
    let mut live = region.entry;
    order.iter().map(move |&task| {
        let growth = sweep.growth(task);
        region.reads.get(task).iter().for_each(|&value| sweep.unread[value as usize] -= 1);
        live = [live[SGPR] + growth[SGPR], live[VGPR] + growth[VGPR]];
        live
    })
}

pub fn peak(region: &Region, order: &[u32]) -> Pressure {
    profile(region, order).fold(region.entry, higher)
}

pub fn higher(a: Pressure, b: Pressure) -> Pressure {
    [a[SGPR].max(b[SGPR]), a[VGPR].max(b[VGPR])]
}

/// Improves on `order`, whose peak is `first_peak`, until `excess` of the peak is 0 or no
/// heuristic is left.
pub fn lean_order(
    region: &Region,
    order: &[u32],
    first_peak: Pressure,
    excess: impl Fn(Pressure) -> u32,
) -> (Vec<u32>, Pressure) {
    let mut best = (order.to_vec(), first_peak);
    let scalars_matter = excess([first_peak[SGPR], 0]) > 0;
    // Each recipe starts afresh from `order`: a sweep can lead the next one astray.
    const RECIPES: [[(Direction, bool); 2]; 4] = [
        [(Direction::Up, false), (Direction::Down, false)],
        [(Direction::Down, false), (Direction::Up, false)],
        [(Direction::Up, true), (Direction::Down, false)],
        [(Direction::Down, true), (Direction::Up, false)],
    ];
    for recipe in RECIPES {
        let mut current = order.to_vec();
        for (direction, depth_first) in recipe {
            if excess(best.1) == 0 {
                return best;
            }
            current = Sweep::new(region, direction).run(&current, depth_first, scalars_matter);
            let peak = peak(region, &current);
            if excess(peak) < excess(best.1) {
                best = (current.clone(), peak);
            }
        }
    }
    best
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Direction {
    Down,
    Up,
}

/// A pass that takes at once each task which adds nothing to the live values.
struct Sweep<'a> {
    region: &'a Region,
    direction: Direction,
    /// By value: the readers not yet taken.
    unread: Vec<u32>,
}

impl<'a> Sweep<'a> {
    fn new(region: &'a Region, direction: Direction) -> Self {
        let unread =
            (0..region.values.len() as u32).map(|value| region.readers.get(value).len() as u32);
        Self { region, direction, unread: unread.collect() }
    }

    /// How taking `task` next changes what is live at the sweep's front.
    fn growth(&self, task: u32) -> Pressure {
        let mut growth = self.region.tasks[task as usize].results;
        for (index, value) in self.region.reads(task).filter(|(_, value)| !value.outlives_block) {
            let at_last_read = match self.direction {
                Direction::Down => 1,
                Direction::Up => self.region.readers.get(index).len() as u32,
            };
            if self.unread[index as usize] == at_last_read {
                growth[value.bank as usize] -= value.weight;
            }
        }
        if self.direction == Direction::Up { growth.map(|it| -it) } else { growth }
    }

    fn is_free(&self, task: u32, scalars_matter: bool) -> bool {
        let growth = self.growth(task);
        let may_add_scalars =
            !scalars_matter && (self.direction == Direction::Up || growth[VGPR] < 0);
        growth[VGPR] <= 0 && growth[SGPR] <= if may_add_scalars { 2 } else { 0 }
    }

    /// Where no task is free, it takes the next of `order`, or if `depth_first` the newest ready one.
    fn run(mut self, order: &[u32], depth_first: bool, scalars_matter: bool) -> Vec<u32> {
        let (region, is_up) = (self.region, self.direction == Direction::Up);
        let blockers = |task| {
            if is_up {
                region.successors.get(task).len()
            } else {
                region.predecessors.get(task).len()
            }
        };
        let mut blockers: Vec<_> = region.task_ids().map(blockers).collect();
        let mut fallback = order.to_vec();
        if !is_up {
            fallback.reverse();
        }
        let mut candidates: Vec<u32> =
            fallback.iter().copied().filter(|&it| blockers[it as usize] == 0).collect();
        let mut result = Vec::with_capacity(order.len());

        loop {
            let task = match candidates.pop() {
                Some(task)
                    if blockers[task as usize] == 0 && self.is_free(task, scalars_matter) =>
                {
                    task
                }
                Some(_) => continue,
                None => match fallback.pop() {
                    Some(task) if blockers[task as usize] == TAKEN => continue,
                    Some(task) => task,
                    None => break,
                },
            };
            blockers[task as usize] = TAKEN;
            result.push(task);
            for &value in region.reads.get(task) {
                let (readers, unread) =
                    (region.readers.get(value), &mut self.unread[value as usize]);
                *unread -= 1;
                if *unread as usize == if is_up { readers.len() - 1 } else { 1 } {
                    candidates.extend(readers);
                }
            }
            let mut release = |next: u32| {
                blockers[next as usize] -= 1;
                if blockers[next as usize] == 0 {
                    candidates.push(next);
                    fallback.extend(depth_first.then_some(next));
                }
            };
            match self.direction {
                Direction::Up => {
                    region.predecessors.get(task).iter().for_each(|&next| release(next))
                }
                Direction::Down => {
                    region.successors.get(task).iter().for_each(|edge| release(edge.task))
                }
            }
        }
        if is_up {
            result.reverse();
        }
        result
    }
}
