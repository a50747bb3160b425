//! Gives each web its registers or its spill slot.

use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::copies::Location;
use super::file::RegisterFile;
use super::occupancy::{Occupancy, Points, Set};
use super::problem::{Class, Node, Problem};
use super::range::{LiveRange, Segment, State, around};
use super::webs::{Web, Webs};
use crate::abi::{Bank, Budget, WAVE_SIZE};
use crate::finish::numbering::number_apart;
use crate::isa::Register;

/// A try is given up once some web has no place at all, and this many are beyond the aim.
const HOPELESS: usize = 256;

/// An order in which webs are placed.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Order {
    Widest,
    Forward,
    Backward,
    Longest,
    /// That of an earlier try, with the webs that were beyond the aim put first.
    LateFirst,
}

/// Each order, and whether the try avoids shadows.
const TRIES: [(Order, bool); 11] = [
    (Order::Widest, true),
    (Order::Longest, true),
    (Order::Backward, true),
    (Order::Widest, false),
    (Order::Forward, false),
    (Order::Backward, false),
    (Order::Longest, false),
    (Order::LateFirst, false),
    (Order::LateFirst, false),
    (Order::LateFirst, false),
    (Order::LateFirst, false),
];

/// The registers and slots that belong to no ordinary web.
#[derive(Clone, Debug, Default)]
pub struct Frame {
    /// The VGPRs whose lanes are the slots of spilled SGPRs.
    pub lane_holders: Vec<Register>,
    /// The VGPRs that are written in inactive lanes too, the lane holders among them.
    pub whole_wave: Vec<Register>,
    /// Slots in use. Where there are any, the last is kept free to break cycles of moves.
    pub lane_slots: u32,
    pub scratch_slots: u32,
    /// For moves between slots, and for cycles.
    pub spare_sgpr: Option<Register>,
    /// For moves between slots, and for offsets too large for the instruction.
    pub spare_vgprs: Option<[Register; 2]>,
    pub overflow: Option<Overflow>,
}

/// The lane slots beyond the holders. They are lanes of scratch slots.
#[derive(Clone, Copy, Debug)]
pub struct Overflow {
    pub first_scratch_slot: u32,
    /// A pair that keeps exec while one lane is accessed.
    pub saved_exec: Register,
}

pub struct Assignment {
    /// By node. A constant that is made again at each use has none.
    pub locations: Vec<Option<Location>>,
    pub frame: Frame,
    /// One past the highest register of each bank.
    pub used: Budget,
    pub sgprs: Occupancy,
}

/// Tries to stay within `aim`. Fails with the bank that does not fit the register file at all.
pub fn assign(
    problem: &Problem,
    webs: &mut Webs,
    pinned: &[LiveRange],
    file: &RegisterFile,
    aim: Budget,
    with_spare_sgpr: bool,
) -> Result<Assignment, Bank> {
    let mut packer = Packer::new(problem, webs, pinned);
    let mut frame = Frame {
        lane_slots: packer.number_slots(Class::LaneSlot),
        scratch_slots: packer.number_slots(Class::ScratchSlot),
        ..Frame::default()
    };
    let mut sgprs: Vec<_> = file.registers(Bank::Sgpr).collect();
    if with_spare_sgpr || frame.lane_slots > 0 {
        frame.spare_sgpr = Some(packer.set_aside(&mut sgprs).ok_or(Bank::Sgpr)?);
    }
    let mut vgprs: Vec<_> = file.registers(Bank::Vgpr).collect();
    let pages = frame.lane_slots.div_ceil(WAVE_SIZE);
    let holders = pages.min(file.most_holders());
    if holders < pages {
        let saved_exec = packer.set_pair_aside(&mut sgprs).ok_or(Bank::Sgpr)?;
        frame.overflow = Some(Overflow { first_scratch_slot: frame.scratch_slots, saved_exec });
        // The last scratch slot has to stay free.
        frame.scratch_slots += pages - holders + 1;
    }
    let (used_sgprs, occupancy) = packer.pack(Class::Sgpr, &sgprs, aim.sgprs).ok_or(Bank::Sgpr)?;
    packer.set_vgprs_aside(&mut frame, holders as usize, &mut vgprs).ok_or(Bank::Vgpr)?;
    let (used_vgprs, _) = packer.pack(Class::Vgpr, &vgprs, aim.vgprs).ok_or(Bank::Vgpr)?;
    let apart = frame.whole_wave.iter().map(|register| u32::from(register.number()) + 1);
    let used = Budget { sgprs: used_sgprs, vgprs: apart.fold(used_vgprs, u32::max) };
    let locations = (0..problem.nodes.len()).map(|node| packer.location(node)).collect();
    Ok(Assignment { locations, frame, used, sgprs: occupancy })
}

struct Packer<'a> {
    problem: &'a Problem<'a>,
    webs: &'a Webs<'a>,
    roots: Vec<(Node, Class)>,
    /// By register.
    pinned: &'a [LiveRange],
    /// Each node's web and lane.
    places: Vec<(Node, u32)>,
    /// By root: the number of the first register or of the slot.
    numbers: Vec<Option<u32>>,
    /// By root: a node whose register would give a shorter encoding.
    hints: Vec<Option<Node>>,
    /// By the node that stands for a lane: where a write to its dead register would cost a wait
    /// or a nop.
    shadows: FxHashMap<Node, LiveRange>,
}

/// One try at packing a bank.
struct Packing {
    allowed: Set,
    aim: usize,
    occupied: Occupancy,
    /// What is in a shadow, if this try heeds them.
    shaded: Option<Occupancy>,
    used: usize,
    /// How many webs were placed beyond the aim or not at all, and an order with them first.
    late: usize,
    next_order: Vec<Node>,
}

impl<'a> Packer<'a> {
    fn new(problem: &'a Problem, webs: &'a mut Webs, pinned: &'a [LiveRange]) -> Self {
        let count = problem.nodes.len();
        let places: Vec<_> = (0..count)
            .map(|node| webs.find(Node::new(node)))
            .map(|(root, lane)| (root, lane as u32))
            .collect();
        let mut hints = vec![None; count];
        for &(node, like) in &problem.hints {
            hints[places[node].0] = Some(like);
        }
        let mut shadows = FxHashMap::<Node, LiveRange>::default();
        for &(node, start, end) in &problem.shadows {
            let (root, lane) = places[node];
            let shadow = shadows.entry(webs.web(root).lanes[lane as usize]).or_default();
            shadow.insert(Segment { start, end, value: 0 });
        }
        let mut numbers = vec![None; count];
        let mut roots = Vec::new();
        for (root, web) in webs.roots() {
            roots.push((root, web.class));
            numbers[root] = web.pinned.map(|first| first.number().into());
        }
        Self { problem, webs, roots, pinned, places, numbers, hints, shadows }
    }

    fn location(&self, node: usize) -> Option<Location> {
        let (root, lane) = self.places[node];
        let number = self.numbers[root]? + lane;
        match self.webs.web(root).class {
            Class::Sgpr => Some(Location::Register(Register::sgpr(number as u16))),
            Class::Vgpr | Class::WholeWave => {
                Some(Location::Register(Register::vgpr(number as u16)))
            }
            Class::LaneSlot => Some(Location::Lane(number)),
            Class::ScratchSlot => Some(Location::Scratch(number)),
            Class::Nowhere => None,
        }
    }

    fn roots(&self, class: Class) -> impl Iterator<Item = Node> {
        self.roots.iter().filter(move |it| it.1 == class).map(|it| it.0)
    }

    /// The unpinned webs of a class that are live somewhere, with their first and last states.
    fn spans(&self, class: Class) -> Vec<(State, State, Node)> {
        let roots = self.roots(class).filter(|&root| self.webs.web(root).pinned.is_none());
        let spans = roots.filter_map(|root| {
            let lanes = self.webs.lanes(root).map(LiveRange::segments);
            let start = lanes.clone().filter_map(|lane| Some(lane.first()?.start)).min()?;
            let end = lanes.filter_map(|lane| Some(lane.last()?.end)).max()?;
            Some((start, end, root))
        });
        spans.collect()
    }

    /// Returns how many slots it takes, with a spare one.
    fn number_slots(&mut self, class: Class) -> u32 {
        let spans = self.spans(class);
        let (slots, count) = number_apart(&spans.iter().map(|it| it.0..it.1).collect_vec());
        for ((.., root), slot) in spans.into_iter().zip(slots) {
            self.numbers[root] = Some(slot);
        }
        count + u32::from(count > 0)
    }

    fn is_unpinned(&self, register: Register) -> bool {
        self.pinned[register.index()].segments().is_empty()
    }

    /// Takes the highest register that nothing is pinned to.
    fn set_aside(&self, registers: &mut Vec<Register>) -> Option<Register> {
        let index = registers.iter().rposition(|&register| self.is_unpinned(register))?;
        Some(registers.remove(index))
    }

    /// Takes the highest aligned pair that nothing is pinned to.
    fn set_pair_aside(&self, sgprs: &mut Vec<Register>) -> Option<Register> {
        let index = sgprs.windows(2).rposition(|pair| {
            pair[0].number() % 2 == 0
                && pair[0].offset(1) == pair[1]
                && pair.iter().all(|&it| self.is_unpinned(it))
        })?;
        sgprs.drain(index..index + 2).next()
    }

    fn set_vgprs_aside(
        &mut self,
        frame: &mut Frame,
        holders: usize,
        vgprs: &mut Vec<Register>,
    ) -> Option<()> {
        if frame.scratch_slots > 0 {
            frame.spare_vgprs = Some([self.set_aside(vgprs)?, self.set_aside(vgprs)?]);
        }
        if frame.lane_slots == 0 && self.spans(Class::WholeWave).is_empty() {
            return Some(());
        }
        let unpinned: Vec<_> = vgprs.iter().copied().filter(|&it| self.is_unpinned(it)).collect();
        let (used, _) = self.pack(Class::WholeWave, &unpinned, 256)?;
        let taken = unpinned.partition_point(|register| u32::from(register.number()) < used);

        frame.whole_wave = unpinned.get(..taken + holders)?.to_vec();
        frame.lane_holders = frame.whole_wave[taken..].to_vec();
        frame.whole_wave.extend(frame.overflow.and(frame.spare_vgprs).into_iter().flatten());
        vgprs.retain(|register| !frame.whole_wave.contains(register));
        Some(())
    }

    /// First fit, in several orders until one stays within `aim`. Returns one past the highest
    /// register taken.
    fn pack(&mut self, class: Class, registers: &[Register], aim: u32) -> Option<(u32, Occupancy)> {
        let (spans, points) = (self.spans(class), Rc::new(self.points(class, registers)));
        let mut aim = aim as usize;
        let mut best: Option<(Packing, Vec<Option<u32>>)> = None;
        let mut order: Vec<Node> = Vec::new();
        for (index, &(rule, heeds_shadows)) in TRIES.iter().enumerate() {
            match (rule, &best) {
                (Order::LateFirst, Some((packing, _))) if TRIES[index - 1].0 != rule => {
                    order.clone_from(&packing.next_order)
                }
                (Order::LateFirst, _) => {}
                _ => order = self.sorted(&spans, rule),
            }
            let mut packing = self.start_packing(class, registers, &points, aim, heeds_shadows);
            let is_complete = self.place_all(&order, &mut packing);
            if is_complete && packing.late == 0 {
                return Some((packing.used as u32, packing.occupied));
            }
            if index == 0 {
                let Some(last) = registers.get(self.peak(class, registers).saturating_sub(1))
                else {
                    break;
                };
                // What cannot be met is not worth trying for.
                aim = aim.max(usize::from(last.number() + 1).next_multiple_of(4));
            }
            order.clone_from(&packing.next_order);
            if is_complete && best.as_ref().is_none_or(|(best, _)| packing.used < best.used) {
                best = Some((packing, self.numbers.clone()));
            }
            if best.as_ref().is_some_and(|(best, _)| best.used <= aim) {
                break;
            }
        }
        let (packing, numbers) = best?;
        self.numbers = numbers;
        Some((packing.used as u32, packing.occupied))
    }

    fn sorted(&self, spans: &[(State, State, Node)], rule: Order) -> Vec<Node> {
        let keyed = spans.iter().map(|&(start, end, root)| {
            let width = self.webs.web(root).lanes.len() as u32;
            let key = match rule {
                Order::Forward => (start, !width),
                Order::Backward => (!end, !width),
                Order::Longest => {
                    (!self.webs.lanes(root).map(LiveRange::length).sum::<u32>(), start)
                }
                Order::Widest | Order::LateFirst => (!width, start),
            };
            (key, root)
        });
        keyed.sorted_unstable().map(|(_, root)| root).collect()
    }

    /// Where the class's webs, and whatever is pinned to its registers, are live.
    fn segments(&self, class: Class, registers: &[Register]) -> impl Iterator<Item = &Segment> {
        let pinned = registers.iter().map(|&register| &self.pinned[register.index()]);
        self.roots(class)
            .flat_map(|root| self.webs.lanes(root))
            .chain(pinned)
            .flat_map(LiveRange::segments)
    }

    fn points(&self, class: Class, registers: &[Register]) -> Points {
        let live = self.segments(class, registers).map(|segment| segment.start..segment.end);
        let shadows = self.problem.shadows.iter().map(|&(_, start, end)| start..end);
        // Rewriting looks for an SGPR that is free around a move.
        let moves = if class == Class::Sgpr { &self.problem.moves[..] } else { &[] };
        Points::of(
            self.problem.states,
            live.chain(shadows).chain(moves.iter().map(|it| around(it.state))),
        )
    }

    /// The most registers of the class that are occupied at once.
    fn peak(&self, class: Class, registers: &[Register]) -> usize {
        let mut changes = vec![0i32; self.problem.states as usize + 1];
        for segment in self.segments(class, registers) {
            changes[segment.start as usize] += 1;
            changes[segment.end as usize] -= 1;
        }
        let live = changes.iter().scan(0, |live, change| {
            *live += change;
            Some(*live)
        });
        live.max().unwrap_or(0) as usize
    }

    /// Returns whether every web found a place.
    fn place_all(&mut self, order: &[Node], packing: &mut Packing) -> bool {
        let (mut timely, mut is_complete) = (Vec::with_capacity(order.len()), true);
        order.iter().for_each(|&root| self.numbers[root] = None);
        for &root in order {
            let end = self.place(root, packing);
            is_complete &= end.is_some();
            if !is_complete && packing.next_order.len() > HOPELESS {
                packing.next_order = order.to_vec();
                return false;
            }
            if end.is_some_and(|end| end <= packing.aim) {
                timely.push(root);
            } else {
                packing.next_order.push(root);
            }
        }
        packing.late = packing.next_order.len();
        packing.next_order.append(&mut timely);
        is_complete
    }

    fn start_packing(
        &self,
        class: Class,
        registers: &[Register],
        points: &Rc<Points>,
        aim: usize,
        shade: bool,
    ) -> Packing {
        let mut packing = Packing {
            allowed: Set::default(),
            aim,
            occupied: Occupancy::new(points),
            shaded: (shade && !self.shadows.is_empty()).then(|| Occupancy::new(points)),
            used: 0,
            late: 0,
            next_order: Vec::new(),
        };
        for &register in registers {
            let number = usize::from(register.number());
            packing.allowed.insert(number);
            if !self.is_unpinned(register) {
                packing.take(number, &self.pinned[register.index()]);
            }
        }
        if let Some(shaded) = &mut packing.shaded {
            for web in self.roots(class).map(|root| self.webs.web(root)) {
                let Some(first) = web.pinned else { continue };
                self.shadows_of(web).for_each(|(lane, shadow)| {
                    shaded.mark(usize::from(first.number()) + lane, shadow)
                });
            }
        }
        packing
    }

    /// Returns one past the web's last register.
    fn place(&mut self, root: Node, packing: &mut Packing) -> Option<usize> {
        let web = self.webs.web(root);
        let width = web.lanes.len();
        let lanes = self.webs.lanes(root).enumerate();
        let mut possible = Set::aligned(web.alignment, web.phase);
        let mut unshaded = Set::below((packing.aim + 1).saturating_sub(width));
        for (lane, range) in lanes.clone() {
            possible = possible & (packing.allowed & !packing.occupied.during(range)).lowered(lane);
            if let Some(shaded) = &packing.shaded {
                unshaded = unshaded & !shaded.during(range).lowered(lane);
            }
        }
        for (lane, shadow) in packing.shaded.iter().flat_map(|_| self.shadows_of(web)) {
            unshaded = unshaded & !packing.occupied.during(shadow).lowered(lane);
        }
        let choices =
            Some(possible & unshaded).filter(|&it| it != Set::default()).unwrap_or(possible);
        let first = self
            .hint(root)
            .filter(|&first| width == 1 && choices.contains(first))
            .or(choices.first())?;
        lanes.for_each(|(lane, range)| packing.take(first + lane, range));
        if let Some(shaded) = &mut packing.shaded {
            self.shadows_of(web).for_each(|(lane, shadow)| shaded.mark(first + lane, shadow));
        }
        self.numbers[root] = Some(first as u32);
        Some(first + width)
    }

    /// The lanes that have shadows, with those.
    fn shadows_of(&self, web: &Web) -> impl Iterator<Item = (usize, &LiveRange)> {
        web.lanes
            .iter()
            .enumerate()
            .filter_map(|(lane, node)| Some((lane, self.shadows.get(node)?)))
    }

    fn hint(&self, root: Node) -> Option<usize> {
        let (other, lane) = self.places[self.hints[root]?];
        let same_class = self.webs.web(other).class == self.webs.web(root).class;
        self.numbers[other].filter(|_| same_class).map(|first| (first + lane) as usize)
    }
}

impl Packing {
    fn take(&mut self, number: usize, range: &LiveRange) {
        self.used = self.used.max(number + 1);
        self.occupied.mark(number, range);
    }
}
