//! Turns moves that happen all at once into moves that happen in turn.

use rustc_hash::FxHashMap;

use super::assign::Frame;
use crate::isa::Register;

/// Where a dword can be kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Location {
    Register(Register),
    /// A slot in the lanes of the frame's lane holders.
    Lane(u32),
    /// A slot in each lane's scratch memory.
    Scratch(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Transfer {
    Move {
        to: Location,
        from: Location,
    },
    Set {
        to: Location,
        bits: u32,
    },
    /// Exchanges two VGPRs.
    Swap(Register, Register),
}

impl Location {
    pub fn register(self) -> Option<Register> {
        match self {
            Self::Register(register) => Some(register),
            Self::Lane(_) | Self::Scratch(_) => None,
        }
    }

    /// Whether it holds a value for each lane.
    pub fn is_vector(self) -> bool {
        matches!(self, Self::Scratch(_)) || self.register().is_some_and(Register::is_vgpr)
    }
}

/// A cycle of SGPRs found no free register. Exchanging by xor would clobber SCC.
#[derive(Debug)]
pub struct NoFreeSgpr;

/// Orders `moves`, which are pairs of a destination and a source, with no destination twice.
pub fn sequence(
    moves: &[(Location, Location)],
    frame: &Frame,
    free_sgpr: impl Fn() -> Option<Register>,
    mut emit: impl FnMut(Transfer),
) -> Result<(), NoFreeSgpr> {
    if let &[(to, from)] = moves {
        emit(Transfer::Move { to, from });
        return Ok(());
    }
    let mut source_of: FxHashMap<Location, Location> = moves.iter().copied().collect();
    let mut readers = FxHashMap::<Location, u32>::default();
    for &(_, from) in moves {
        *readers.entry(from).or_default() += 1;
    }
    for &(mut to, _) in moves {
        while readers.get(&to).is_none_or(|&count| count == 0) {
            let Some(from) = source_of.remove(&to) else { break };
            emit(Transfer::Move { to, from });
            readers.entry(from).and_modify(|count| *count -= 1);
            to = from;
        }
    }
    for &(start, _) in moves {
        let mut cycle = Vec::new();
        let mut next = start;
        while let Some(from) = source_of.remove(&next) {
            cycle.push(std::mem::replace(&mut next, from));
        }
        if !cycle.is_empty() {
            rotate(&cycle, frame, &free_sgpr, &mut emit)?;
        }
    }
    Ok(())
}

/// Each location takes the value of the next, and the last that of the first.
fn rotate(
    cycle: &[Location],
    frame: &Frame,
    free_sgpr: impl Fn() -> Option<Register>,
    mut emit: impl FnMut(Transfer),
) -> Result<(), NoFreeSgpr> {
    let registers: Option<Vec<Register>> = cycle.iter().map(|it| it.register()).collect();
    let spare = match (registers, cycle[0].is_vector()) {
        (Some(vgprs), true) => {
            vgprs.windows(2).for_each(|pair| emit(Transfer::Swap(pair[0], pair[1])));
            return Ok(());
        }
        (Some(_), false) => {
            Location::Register(frame.spare_sgpr.or_else(free_sgpr).ok_or(NoFreeSgpr)?)
        }
        (None, true) => Location::Scratch(frame.scratch_slots - 1),
        (None, false) => Location::Lane(frame.lane_slots - 1),
    };
    let mut to = spare;
    for &from in cycle.iter().chain([&spare]) {
        emit(Transfer::Move { to, from });
        to = from;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn frame() -> Frame {
        Frame { lane_slots: 9, scratch_slots: 9, ..Frame::default() }
    }

    #[test]
    fn the_transfers_do_what_the_moves_do_at_once() {
        let scalars =
            (0..4).map(Register::sgpr).map(Location::Register).chain((0..2).map(Location::Lane));
        let vectors =
            (0..4).map(Register::vgpr).map(Location::Register).chain((0..2).map(Location::Scratch));
        let locations: Vec<_> = scalars.chain(vectors).collect();
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let mut moves = Vec::new();
            for &to in &locations {
                let from = locations[random.usize(..if to.is_vector() { 12 } else { 6 })];
                moves.extend((from != to && random.u8(..8) > 0).then_some((to, from)));
            }
            let mut held: FxHashMap<_, _> = locations.iter().map(|&it| (it, it)).collect();
            let mut expected = held.clone();
            expected.extend(moves.iter().copied());
            let run = |transfer| match transfer {
                Transfer::Move { to, from } => held.extend([(to, held[&from])]),
                Transfer::Swap(a, b) => {
                    let [a, b] = [a, b].map(Location::Register);
                    held.extend([(a, held[&b]), (b, held[&a])]);
                }
                Transfer::Set { .. } => panic!("there are no constants"),
            };
            sequence(&moves, &frame(), || Some(Register::sgpr(9)), run).unwrap();
            held.retain(|location, _| locations.contains(location));
            assert_eq!(held, expected, "{moves:?}");
        }
    }

    #[test]
    fn a_scalar_cycle_needs_a_free_register() {
        let [a, b] = [0, 1].map(|number| Location::Register(Register::sgpr(number)));
        assert!(sequence(&[(a, b), (b, a)], &frame(), || None, |_| {}).is_err());
    }
}
