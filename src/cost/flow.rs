//! The paths and loops of a list of instructions, found from its branches alone.

use smallvec::SmallVec;

use super::figures::Step;

/// Deeper loops weigh no more.
const DEEPEST: u32 = 3;
const NONE: u32 = u32::MAX;

type Edges = Vec<SmallVec<[u32; 2]>>;

pub struct Flow {
    /// The next step comes before a branch's target.
    pub successors: Edges,
    pub depths: Vec<u32>,
}

impl Flow {
    pub fn new(steps: &[Step]) -> Self {
        let edges = steps.iter().enumerate().map(|(index, step)| {
            let next = step.instruction.opcode.falls_through().then_some(index + 1);
            let inside = next.into_iter().chain(step.target).filter(|&it| it < steps.len());
            inside.map(|it| it as u32).collect()
        });
        let mut flow = Self { successors: edges.collect(), depths: vec![0; steps.len()] };
        if steps.iter().enumerate().any(|(index, step)| step.target.is_some_and(|it| it < index)) {
            flow.find_loops();
        }
        flow
    }

    /// The inner loops are the cycles that remain of a loop without its entries.
    fn find_loops(&mut self) {
        let mut predecessors: Edges = vec![SmallVec::new(); self.successors.len()];
        for (successors, step) in self.successors.iter().zip(0..) {
            successors.iter().for_each(|&successor| predecessors[successor as usize].push(step));
        }
        let mut inside = vec![true; self.successors.len()];
        for depth in 1..=DEEPEST {
            let cycles = self.cycles(&inside, &predecessors);
            for (step, &cycle) in cycles.iter().enumerate() {
                let enters = predecessors[step].iter().any(|&from| cycles[from as usize] != cycle);
                inside[step] = cycle != NONE && step != 0 && !enters;
                if cycle != NONE {
                    self.depths[step] = depth;
                }
            }
        }
    }

    /// Numbers the strongly connected components of more than one step (Kosaraju).
    fn cycles(&self, inside: &[bool], predecessors: &Edges) -> Vec<u32> {
        let mut open = inside.to_vec();
        let order = self.postorder(0..inside.len(), &mut open);
        let mut components = vec![NONE; inside.len()];
        let (mut open, mut work) = (inside.to_vec(), Vec::new());
        for &root in order.iter().rev() {
            work.extend(std::mem::take(&mut open[root]).then_some(root));
            while let Some(step) = work.pop() {
                for from in predecessors[step].iter().map(|&from| from as usize) {
                    if std::mem::take(&mut open[from]) {
                        (components[from], components[root]) = (root as u32, root as u32);
                        work.push(from);
                    }
                }
            }
        }
        components
    }

    /// Visits the `open` steps, and closes them. A loop's body ends up after its exits.
    fn postorder(&self, roots: std::ops::Range<usize>, open: &mut [bool]) -> Vec<usize> {
        let mut order = Vec::new();
        let mut work: Vec<_> = roots.rev().map(|root| (root, false)).collect();
        while let Some((step, is_finished)) = work.pop() {
            if is_finished {
                order.push(step);
            } else if std::mem::take(&mut open[step]) {
                work.push((step, true));
                let mut next = self.successors[step].clone();
                next.sort_by_key(|&it| (std::cmp::Reverse(self.depths[it as usize]), it));
                work.extend(next.into_iter().map(|it| (it as usize, false)));
            }
        }
        order
    }

    /// The reachable steps, each once, as a wave would meet them.
    pub fn order(&self) -> impl Iterator<Item = usize> {
        let count = self.successors.len();
        self.postorder(0..count.min(1), &mut vec![true; count]).into_iter().rev()
    }

    /// `avoided`, and after them up to `count` steps that `start` reaches without passing those.
    pub fn nearest(&self, start: u32, avoided: &[u32], count: usize) -> Vec<u32> {
        let mut found = avoided.to_vec();
        let mut work = std::collections::VecDeque::from([start]);
        while let Some(step) = work.pop_front().filter(|_| found.len() < avoided.len() + count) {
            if !found.contains(&step) {
                found.push(step);
                work.extend(&self.successors[step as usize]);
            }
        }
        found
    }
}
