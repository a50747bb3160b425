//! Where a value is moved to a register again, keeps the earlier copy alive instead.

use rustc_hash::FxHashMap;

use super::problem::{Class, Move, Node, Problem, STATES_PER_STEP, Source};
use super::range::{LiveRange, Segment, State, Value};
use super::webs::Webs;

/// How many blocks a copy is kept through.
const FURTHEST: usize = 12;

/// No copy is kept for more than `span` states.
pub fn reuse_copies(problem: &mut Problem, webs: &mut Webs, span: State) {
    let mut copies = FxHashMap::<(Value, bool), [Option<(Node, State)>; 3]>::default();
    for index in 0..problem.moves.len() {
        let Move { state, to, from, value, .. } = problem.moves[index];
        let class = problem.nodes[to].class;
        if let (Class::LaneSlot | Class::ScratchSlot, Source::Node(port)) = (class, from)
            && value == to.0
            && problem.nodes[port].value == value
            && let held @ (Class::Sgpr | Class::Vgpr) = problem.nodes[port].class
        {
            // A result that has just been spilled is still in its register.
            copies.entry((value, held == Class::Vgpr)).or_default()[0] = Some((port, state - 1));
        }
        if !matches!(class, Class::Sgpr | Class::Vgpr)
            || matches!(from, Source::Node(from) if webs.are_joined(from, to))
        {
            continue;
        }
        let recent = copies.entry((value, class == Class::Vgpr)).or_default();
        let reused = recent.iter().flatten().find(|&&(earlier, start)| {
            let end = reach(problem, start, state, class == Class::Vgpr)
                .filter(|end| end - start <= span);
            end.is_some_and(|end| {
                webs.bridge(earlier, to, LiveRange::from_iter([Segment { start, end, value }]))
            })
        });
        if let Some(&(earlier, _)) = reused {
            problem.moves[index].from = Source::Node(earlier);
        }
        recent.rotate_right(1);
        recent[0] = Some((to, state));
    }
}

/// Until when a copy made at `start` must be kept for a use at `end`, if every path to the use
/// passes it, with no fewer lanes.
fn reach(problem: &Problem, start: State, mut end: State, by_lane: bool) -> Option<State> {
    let step = |state: State| &problem.steps[(state / STATES_PER_STEP) as usize];
    let (first, mut last) = (step(start).block, step(end).block);
    let mut block = first;
    while block < last {
        block.0 += 1;
        let [lowest, highest] = problem.blocks[block].predecessors[usize::from(by_lane)];
        if lowest < first || block.index() > first.index() + FURTHEST {
            return None;
        }
        if highest >= last && highest >= block {
            (last, end) = (highest, problem.blocks[highest].end);
        }
    }
    let lanes_since = step(end.min(problem.states - 1)).lanes_since;
    (start < end && (!by_lane || lanes_since <= start)).then_some(end)
}
