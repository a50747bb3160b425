//! Coalescing: nodes that are given registers together, at fixed distances from each other.

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::file::RegisterFile;
use super::pinned::Pinned;
use super::problem::{Class, Move, Node, Problem, Rank, Source};
use super::range::{LiveRange, State, Value};
use super::reuse;
use crate::isa::Register;

/// Tuples that overlap at different offsets could chain into a web too wide to place.
const WIDEST: usize = 16;

/// A row of consecutive registers, its lanes. Positions count from the web's root node.
#[derive(Clone, Debug)]
pub struct Web {
    pub class: Class,
    /// The position of the first lane.
    low: i32,
    /// For each lane, the node under which its live range is kept.
    pub lanes: SmallVec<[Node; 4]>,
    /// The first lane's register is `phase` more than a multiple of `alignment`.
    pub alignment: u8,
    pub phase: u8,
    /// The first lane's register, if it is settled. The live ranges are then kept by register.
    pub pinned: Option<Register>,
    fits_m0: bool,
}

/// Under what a node's live range is kept, with all that share its register.
#[derive(PartialEq, Eq)]
enum Seat {
    Register(Register),
    Lane(Node),
}

/// A union-find forest over the nodes.
pub struct Webs<'a> {
    file: &'a RegisterFile,
    /// Each node's parent, and its position from there.
    links: Vec<(Node, i32)>,
    webs: Vec<Web>,
    ranges: Vec<LiveRange>,
    pinned: Pinned,
    /// The inputs in registers that may be read but not written.
    read_only: SmallVec<[(Register, Value); 8]>,
}

impl<'a> Webs<'a> {
    /// Meets the problem's constraints, then removes as many of its moves as it can, heaviest first.
    /// Also gives what is pinned to each register.
    pub fn coalesce(
        problem: &mut Problem,
        file: &'a RegisterFile,
        reuse_span: State,
    ) -> (Self, Vec<LiveRange>) {
        let mut webs = Self::new(problem, file);
        for &(tuple, alignment) in &problem.tuples {
            webs.line_up(problem.members(tuple), alignment);
        }
        for &(node, register) in &problem.pins {
            let pinned = webs.pin(node, register);
            debug_assert!(pinned, "an instruction needs two values in {register}");
        }
        for &(source, def) in &problem.ties {
            let tied = webs.join(source, def);
            debug_assert!(tied, "a tied operand conflicts with its result");
        }
        let mut moves: Vec<_> = problem.moves.iter().collect();
        moves.sort_by_key(|it| std::cmp::Reverse((it.frequency, it.rank)));
        for moves in moves.chunk_by_mut(|a, b| (a.frequency, a.rank) == (b.frequency, b.rank)) {
            if moves[0].rank == Rank::Convention {
                webs.sort_by_gain(moves);
            }
            for it in moves {
                if let Source::Node(from) = it.from {
                    webs.join(from, it.to);
                }
            }
        }
        if reuse_span > 0 {
            reuse::reuse_copies(problem, &mut webs, reuse_span);
        }
        problem.wants_vcc.sort_by_key(|&(_, weight)| std::cmp::Reverse(weight));
        for &(node, _) in &problem.wants_vcc {
            webs.pin(node, Register::VCC);
        }
        let pinned = std::mem::take(&mut webs.pinned).into_ranges();
        (webs, pinned)
    }

    fn new(problem: &mut Problem, file: &'a RegisterFile) -> Self {
        let nodes = (0..problem.nodes.len()).map(Node::new);
        let webs = nodes.clone().zip(&problem.nodes).map(|(node, data)| Web {
            class: data.class,
            low: 0,
            lanes: smallvec![node],
            alignment: 1,
            phase: 0,
            pinned: None,
            fits_m0: data.fits_m0,
        });
        let read_only = problem.pins.iter().filter(|(_, register)| !file.is_writable(*register));
        Self {
            file,
            links: nodes.map(|node| (node, 0)).collect(),
            webs: webs.collect(),
            read_only: read_only.map(|&(node, at)| (at, problem.nodes[node].value)).collect(),
            ranges: std::mem::take(&mut problem.ranges),
            pinned: Pinned::new(problem.states),
        }
    }

    /// Puts first the moves that would vanish together with the most others, by pinning one web.
    fn sort_by_gain(&mut self, moves: &mut [&Move]) {
        let mut joint = |it: &Move| {
            let from = if let Source::Node(from) = it.from { from } else { it.to };
            let [(a, a_lane), (b, b_lane)] = [from, it.to].map(|node| self.find(node));
            match (self.webs[a].pinned, self.webs[b].pinned) {
                (Some(first), None) => (b, (first.index() + a_lane).wrapping_sub(b_lane)),
                (None, Some(first)) => (a, (first.index() + b_lane).wrapping_sub(a_lane)),
                _ => (it.to, usize::MAX),
            }
        };
        let mut gains = FxHashMap::<_, u32>::default();
        moves.iter().for_each(|it| *gains.entry(joint(it)).or_default() += 1);
        moves.sort_by_cached_key(|it| std::cmp::Reverse(gains[&joint(it)]));
    }

    /// Keeps `earlier` in its register through `bridge`, and gives `node` that register.
    pub fn bridge(&mut self, earlier: Node, node: Node, bridge: LiveRange) -> bool {
        let is_clear = [earlier, node].iter().all(|&it| match self.seat(it) {
            Seat::Register(register) => !self.pinned.conflicts_with(register, &bridge),
            Seat::Lane(lane) => !self.ranges[lane].conflicts_with(&bridge),
        });
        let is_joined = is_clear && self.join(earlier, node);
        match self.seat(node) {
            Seat::Register(register) if is_joined => self.pinned.add(register, &bridge),
            Seat::Lane(lane) if is_joined => self.ranges[lane].absorb(bridge),
            _ => {}
        }
        is_joined
    }

    pub fn are_joined(&mut self, a: Node, b: Node) -> bool {
        self.seat(a) == self.seat(b)
    }

    fn seat(&mut self, node: Node) -> Seat {
        let (root, lane) = self.find(node);
        match self.webs[root].pinned {
            Some(first) => Seat::Register(first.offset(lane as u16)),
            None => Seat::Lane(self.webs[root].lanes[lane]),
        }
    }

    /// The root of the node's web, and the node's lane in it.
    pub fn find(&mut self, mut node: Node) -> (Node, usize) {
        let mut position = 0;
        loop {
            let (parent, offset) = self.links[node];
            if parent == node {
                return (node, (position - self.webs[node].low) as usize);
            }
            let (grandparent, further) = self.links[parent];
            self.links[node] = (grandparent, offset + further);
            (node, position) = (grandparent, position + offset + further);
        }
    }

    pub fn roots(&self) -> impl Iterator<Item = (Node, &Web)> {
        let nodes = (0..self.links.len()).map(Node::new);
        nodes.filter(|&node| self.links[node].0 == node).map(|node| (node, &self.webs[node]))
    }

    pub fn web(&self, root: Node) -> &Web {
        &self.webs[root]
    }

    /// The live ranges of the lanes of a web that is not pinned.
    pub fn lanes(&self, root: Node) -> impl Iterator<Item = &LiveRange> + Clone {
        self.webs[root].lanes.iter().map(|&lane| &self.ranges[lane])
    }

    /// Makes one web of nodes that are still alone.
    fn line_up(&mut self, nodes: &[Node], alignment: u8) {
        for (position, &node) in nodes.iter().enumerate() {
            self.links[node] = (nodes[0], position as i32);
        }
        let web = &mut self.webs[nodes[0]];
        (web.lanes, web.alignment, web.fits_m0) = (nodes.into(), alignment, false);
    }

    /// Puts two nodes in one register, if nothing forbids it.
    fn join(&mut self, a: Node, b: Node) -> bool {
        let ((a, a_lane), (b, b_lane)) = (self.find(a), self.find(b));
        if a == b || self.webs[a].class != self.webs[b].class {
            return a == b && a_lane == b_lane;
        }
        let register = |root: Node, lane| self.webs[root].pinned.map(|it| it.offset(lane as u16));
        match (register(a, a_lane), register(b, b_lane)) {
            (Some(a), Some(b)) => a == b,
            (Some(register), None) => self.pin_lane(b, b_lane, register),
            (None, Some(register)) => self.pin_lane(a, a_lane, register),
            (None, None) if a_lane >= b_lane => self.merge(a, b, a_lane - b_lane),
            (None, None) => self.merge(b, a, b_lane - a_lane),
        }
    }

    /// Lays `inner` over `outer`, from the lane `shift` on.
    fn merge(&mut self, outer: Node, inner: Node, shift: usize) -> bool {
        let (host, guest) = (&self.webs[outer], &self.webs[inner]);
        let too_wide =
            shift + guest.lanes.len() > host.lanes.len().max(guest.lanes.len()).max(WIDEST);
        let guest_phase =
            (i32::from(guest.phase) - shift as i32).rem_euclid(guest.alignment.into());
        let common = host.alignment.min(guest.alignment);
        let misaligned = guest_phase as u8 % common != host.phase % common;
        if too_wide
            || misaligned
            || self
                .lanes(outer)
                .skip(shift)
                .zip(self.lanes(inner))
                .any(|(a, b)| a.conflicts_with(b))
        {
            return false;
        }
        self.links[inner] = (outer, host.low + shift as i32 - guest.low);
        let (alignment, fits_m0) = (guest.alignment, guest.fits_m0);
        let lanes = std::mem::take(&mut self.webs[inner].lanes);
        let host = &mut self.webs[outer];
        host.fits_m0 &= fits_m0;
        if alignment > host.alignment {
            (host.alignment, host.phase) = (alignment, guest_phase as u8);
        }
        for (index, lane) in lanes.into_iter().enumerate() {
            if let Some(&kept) = host.lanes.get(shift + index) {
                let range = std::mem::take(&mut self.ranges[lane]);
                self.ranges[kept].absorb(range);
            } else {
                host.lanes.push(lane);
            }
        }
        true
    }

    fn pin(&mut self, node: Node, register: Register) -> bool {
        let (root, lane) = self.find(node);
        match self.webs[root].pinned {
            Some(first) => first.offset(lane as u16) == register,
            None => self.pin_lane(root, lane, register),
        }
    }

    fn pin_lane(&mut self, root: Node, lane: usize, register: Register) -> bool {
        let web = &self.webs[root];
        let Some(number) = register.number().checked_sub(lane as u16) else { return false };
        let first = Register(register.0 - lane as u16);
        let fits = matches!(web.class, Class::Sgpr | Class::Vgpr)
            && usize::from(number) + web.lanes.len() <= 256
            && number % u16::from(web.alignment) == u16::from(web.phase)
            && (register != Register::M0 || web.fits_m0)
            && self
                .lanes(root)
                .zip(0..)
                .all(|(range, lane)| self.admits(first.offset(lane), range));
        if fits {
            for (index, &lane) in web.lanes.iter().enumerate() {
                self.pinned
                    .add(first.offset(index as u16), &std::mem::take(&mut self.ranges[lane]));
            }
            self.webs[root].pinned = Some(first);
        }
        fits
    }

    fn admits(&self, register: Register, range: &LiveRange) -> bool {
        if self.file.is_writable(register) {
            return !self.pinned.conflicts_with(register, range);
        }
        let held = self.read_only.iter().find(|(at, _)| *at == register);
        held.is_some_and(|&(_, value)| range.segments().iter().all(|it| it.value == value))
    }
}
