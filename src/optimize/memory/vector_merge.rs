//! Merges neighbouring vector and LDS accesses within a block, and forwards stores to loads.
//!
//! Loads move up to the first of their kind, and stores down to the last. A load that an earlier
//! one covers, and a store that a later one covers, disappear on the way.

use std::mem;

use itertools::Itertools;
use smallvec::SmallVec;

use super::fields::source_of;
use super::linear::displaced;
use super::locations::{Location, Locations};
use super::{access_of, is_range_checked, may_end_lanes};
use crate::flat::{
    Access, AccessKind, Builder, EffectId, EffectKind, Extent, Memory, Regions, Replacements,
    Value, Values,
};
use crate::isa::{self, MemoryOperation, Modifiers, Os};
use crate::optimize::freeze::Frozen;
use crate::semantics::{Flags, Generic, Space, Type};

/// The most runs that are open at once, and the most accesses in one.
const OPEN_RUNS: usize = 24;
const RUN_LENGTH: usize = 64;
/// The most effects that the accesses of a run are moved across.
const RUN_SPAN: usize = 192;
const WIDEST: i64 = 16;

#[derive(Clone, Copy)]
struct Member {
    id: EffectId,
    position: usize,
    /// How many effects that may end lanes come before it.
    stretch: u32,
    offset: i64,
    bytes: i64,
    align: u32,
}

impl Member {
    fn end(&self) -> i64 {
        self.offset + self.bytes
    }
}

/// Loads or stores from one base, any of which can join any other.
struct Run {
    base: u32,
    access: Access,
    memory: Memory,
    members: Vec<Member>,
    /// For loads, the footprints of the writes that come after the first, or may yet move there.
    writes: Vec<Memory>,
}

struct Merger<'a, 'f> {
    builder: &'a mut Builder<'f>,
    replacements: &'a mut Replacements,
    /// The effects of the block; `None` where one has gone.
    effects: Vec<Option<EffectId>>,
    runs: Vec<Run>,
    stretch: u32,
    frozen: Frozen,
}

pub fn run(
    builder: &mut Builder,
    locations: &Locations,
    frozen: Frozen,
    replacements: &mut Replacements,
) {
    let (effects, runs) = (Vec::new(), Vec::new());
    let mut merger = Merger { builder, replacements, effects, runs, stretch: 0, frozen };
    for block in merger.builder.function.block_ids() {
        merger.effects.extend(merger.builder.function.blocks[block].effects.drain(..).map(Some));
        for position in 0..merger.effects.len() {
            if let Some(id) = merger.effects[position] {
                merger.visit(id, position, locations.get(id));
            }
        }
        merger.close(|_, _| true);
        merger.builder.function.blocks[block].effects.extend(merger.effects.drain(..).flatten());
    }
}

impl Merger<'_, '_> {
    fn visit(&mut self, id: EffectId, position: usize, location: Option<Location>) {
        let effect = &self.builder.function.effects[id];
        let memory = effect.memory;
        self.stretch += u32::from(may_end_lanes(&memory));
        let plain =
            access_of(effect).filter(|access| is_plain(access, &memory)).cloned().zip(location);
        let member = plain.as_ref().map(|(access, location)| Member {
            id,
            position,
            stretch: self.stretch,
            offset: location.offset,
            bytes: access.description().bytes.into(),
            align: location.align,
        });
        let belongs = |run: &Run| {
            plain.as_ref().is_some_and(|(access, location)| {
                (run.base, run.access.kind, run.access.space)
                    == (location.base, access.kind, access.space)
                    && run.access.modifiers == access.modifiers
                    && (run.memory.reads, run.memory.writes) == (memory.reads, memory.writes)
            })
        };
        if let (Some((access, location)), Some(member)) = (&plain, member)
            && self.forward(access, location.base, member)
        {
            return;
        }
        self.close(|builder, run| {
            let conflicts = |other: &Memory| other.conflicts_with(&memory);
            let is_full =
                run.members.len() == RUN_LENGTH || position - run.members[0].position > RUN_SPAN;
            is_full
                || match (run.access.kind, belongs(run)) {
                    (AccessKind::Load, true) => run.writes.iter().any(conflicts),
                    // A lane that ends here may have no right to the bytes of later loads.
                    (AccessKind::Load, false) => {
                        may_end_lanes(&memory) && run.access.space.address_type() == Type::B64
                    }
                    (_, true) => member
                        .is_some_and(|new| run.members.iter().any(|old| overlap_partly(old, &new))),
                    (_, false) => run
                        .members
                        .iter()
                        .any(|it| conflicts(&builder.function.effects[it.id].memory)),
                }
        });
        if !memory.writes.is_empty() {
            let loads =
                self.runs.iter_mut().filter(|run| run.memory.reads.intersects(memory.writes));
            loads.for_each(|run| run.writes.push(memory));
        }
        let (Some(member), Some((access, location))) = (member, &plain) else { return };
        if let Some(run) = self.runs.iter_mut().find(|run| belongs(run)) {
            run.members.push(member);
            return;
        }
        if self.runs.len() == OPEN_RUNS {
            let oldest = self.runs.remove(0);
            self.merge(oldest);
        }
        let (access, members) = (access.clone(), vec![member]);
        let writes = self.open_stores(&memory);
        self.runs.push(Run { base: location.base, access, memory, members, writes });
    }

    /// The footprints of the stores to what `load` reads that may still move down past it.
    fn open_stores(&self, load: &Memory) -> Vec<Memory> {
        let runs = self.runs.iter().filter(|run| run.memory.writes.intersects(load.reads));
        let stores = runs.flat_map(|run| &run.members);
        stores.map(|store| self.builder.function.effects[store.id].memory).collect()
    }

    /// Replaces a load of whole dwords that an open store has written.
    fn forward(&mut self, access: &Access, base: u32, load: Member) -> bool {
        let function = &self.builder.function;

        // A store past the end of a buffer is dropped, and the load gives zero.
        let is_checked = is_range_checked(access, &function.effects[load.id].memory);
        if access.kind != AccessKind::Load || load.bytes < 4 || is_checked || access.modifiers.glc {
            return false;
        }
        let runs =
            self.runs.iter().filter(|run| run.base == base && run.access.kind == AccessKind::Store);
        let covers = |store: &&Member| {
            store.offset <= load.offset
                && load.end() <= store.end()
                && (load.offset - store.offset) % 4 == 0
        };
        let Some(store) = runs.flat_map(|run| &run.members).rfind(covers) else { return false };
        let first = access.address_operands() + (load.offset - store.offset) as usize / 4;
        let data = &function.effects[store.id].operands[first..][..load.bytes as usize / 4];
        if !data.iter().all(|&dword| self.frozen.may_replace_load(function, dword)) {
            return false;
        }
        for (&result, &stored) in function.effects[load.id].results.iter().zip(data) {
            self.replacements.insert(result, stored);
        }
        self.effects[load.position] = None;
        true
    }

    fn close(&mut self, must_close: impl Fn(&Builder, &Run) -> bool) {
        let mut index = 0;
        while let Some(run) = self.runs.get(index) {
            if must_close(self.builder, run) {
                let run = self.runs.remove(index);
                self.merge(run);
            } else {
                index += 1;
            }
        }
    }

    fn merge(&mut self, mut run: Run) {
        let mut members = mem::take(&mut run.members);
        if members.len() < 2 {
            return;
        }
        members.sort_by_key(|member| {
            (member.offset, -member.bytes, std::cmp::Reverse(member.position))
        });
        if run.access.kind == AccessKind::Store {
            members.dedup_by(|earlier, later| {
                let is_dead = earlier.offset == later.offset;
                if is_dead {
                    self.effects[earlier.position] = None;
                }
                is_dead
            });
        }
        let mut merged = Vec::with_capacity(members.len());
        let mut rest = &members[..];
        while let [first, ..] = rest {
            let reach = rest.iter().take_while(|it| it.offset < first.offset + WIDEST).count();
            let longest = (2..=reach)
                .rev()
                .find_map(|count| Some((count, self.width(&run, &rest[..count])?)));
            let (count, member) = match longest {
                Some((count, bytes)) => (count, self.widen(&run, &rest[..count], bytes)),
                None => (1, *first),
            };
            merged.push(member);
            rest = &rest[count..];
        }
        if run.access.space == Space::Local {
            self.pair(&run, merged);
        }
    }

    /// The size of the one access that can do the work of `members`.
    fn width(&self, run: &Run, members: &[Member]) -> Option<i64> {
        let (start, align) = (members[0].offset, members[0].align);
        let bytes = members.iter().map(Member::end).max()? - start;
        let covered: i64 = members.iter().map(|member| member.bytes).sum();
        let is_narrow = |member: &Member| member.bytes < 4;
        let has_narrow = members.iter().any(is_narrow);
        let is_placed = members.iter().all(|it| (it.offset - start) % it.bytes.min(4) == 0);
        let is_dense = match run.access.kind {
            AccessKind::Load => 2 * covered >= bytes,
            _ => covered == bytes && (!has_narrow || self.packs_cheaply(run, members)),
        };
        let regions = run.memory.reads | run.memory.writes;
        let target = self.builder.function.interface.target;
        let is_legal = match run.access.space {
            _ if members.iter().all(|it| (it.offset, it.bytes) == (start, bytes)) => true,
            _ if regions.contains(Regions::PRIVATE) => false,
            Space::Local => (bytes as u32).next_power_of_two() <= align,
            // A buffer checks the range of each dword, and so of all its bytes together.
            Space::Buffer => !has_narrow,
            Space::Swizzled => false,
            _ => {
                i64::from(align) >= bytes.min(4)
                    || (target.os == Os::Hsa && !regions.contains(Regions::LOCAL))
            }
        };
        (matches!(bytes, 1 | 2 | 4 | 8 | 12 | 16) && is_placed && is_dense && is_legal)
            .then_some(bytes)
    }

    /// Whether joining narrow data takes no more instructions than it saves.
    fn packs_cheaply(&self, run: &Run, members: &[Member]) -> bool {
        let data = |member: &Member| {
            self.builder.function.effects[member.id].operands[run.access.address_operands()]
        };
        let computed =
            members.iter().filter(|it| it.bytes == 1 && self.builder.bits(data(it)).is_none());
        // GFX8's flat accesses have no offset field, so each one also costs an addition.
        computed.count() <= 1
            || by_dword(members).all(|it| self.common_source(run, it).is_some())
            || !self.builder.function.interface.target.is_gfx9() && run.access.space == Space::Flat
    }

    /// The dword and the bit from which narrow stores take their data, if they take it in a row.
    fn common_source(&self, run: &Run, members: &[Member]) -> Option<(Value, u32)> {
        let function = &*self.builder.function;
        let mut sources = members.iter().map(|member| {
            let data = function.effects[member.id].operands[run.access.address_operands()];
            let (source, shift) = source_of(function, data, 8 * member.bytes.min(4) as u32);
            Some((source, shift.checked_sub(8 * (member.offset - members[0].offset) as u32)?))
        });
        sources.all_equal_value().ok()?
    }

    fn widen(&mut self, run: &Run, members: &[Member], bytes: i64) -> Member {
        let (offset, align) = (members[0].offset, members[0].align);
        let description = isa::Memory { bytes: bytes as u8, ..run.access.description() };
        let access =
            Access { align, ..run.access.described_as(description).expect("the size is legal") };
        let mut data = Values::new();
        if run.access.kind == AccessKind::Store {
            for dword in by_dword(members) {
                match self.common_source(run, dword).filter(|_| dword.len() > 1) {
                    Some((source, shift)) => data.push(self.builder.lshr(source, shift)),
                    None => dword
                        .iter()
                        .for_each(|it| self.append_data(run, it, it.offset - offset, &mut data)),
                }
            }
        }
        let results = if data.is_empty() { (bytes as usize).div_ceil(4) } else { 0 };
        let wide = self.replace(run, members, access, &data, results);
        let extent = self.builder.function.effects[members[0].id].memory.extent;
        self.builder.function.effects[wide.id].memory.extent =
            extent.map(|extent| Extent { bytes: bytes as u32, ..extent });
        if results != 0 {
            if bytes < 4 {
                let result = self.builder.function.effects[wide.id].results[0];
                self.builder.assume_zero(result, u64::MAX << (8 * bytes));
            }
            members.iter().for_each(|member| self.extract(member, &wide, member.offset - offset));
        }
        Member { bytes, ..wide }
    }

    fn append_data(&mut self, run: &Run, member: &Member, offset: i64, data: &mut Values) {
        let operands = &self.builder.function.effects[member.id].operands;
        let own = Values::from_slice(&operands[run.access.address_operands()..]);
        let builder = &mut *self.builder;
        match (data.last_mut(), offset as u32 % 4 * 8) {
            (Some(last), 16) if member.bytes == 2 => {
                let halves = [builder.lo(*last), builder.lo(own[0])];
                *last = builder.pack(halves[0], halves[1]);
            }
            (Some(last), shift @ 1..) => {
                let (low, high) =
                    (builder.and(*last, (1u32 << shift) - 1), builder.shl(own[0], shift));
                *last = builder.flagged(Generic::Or, Flags::DISJOINT, high, low);
            }
            _ => data.extend(own),
        }
    }

    /// Takes the results of `member` from `wide`, in which they begin at byte `offset`.
    fn extract(&mut self, member: &Member, wide: &Member, offset: i64) {
        let olds = self.builder.function.effects[member.id].results.clone();
        for (old, index) in olds.into_iter().zip(offset as usize / 4..) {
            let dword = self.builder.function.effects[wide.id].results[index];
            let (shift, bits) = (offset as u32 % 4 * 8, member.bytes.min(4) as u32 * 8);
            let new = match shift {
                0 => self.builder.and(dword, u32::MAX >> (32 - bits)),
                _ if shift + bits == 32 => self.builder.lshr(dword, shift),
                _ => self.builder.ubfe(dword, shift, bits),
            };
            // What the IR says of a result holds only in the lanes that get as far as that load.
            if member.stretch == wide.stretch {
                self.builder.assume_zero(new, self.builder.known_zero(old));
            }
            self.replacements.insert(old, new);
        }
    }

    /// Puts one access, at the address of the first of `members`, in the place of them all.
    fn replace(
        &mut self,
        run: &Run,
        members: &[Member],
        access: Access,
        data: &[Value],
        results: usize,
    ) -> Member {
        let by_position = |member: &&Member| member.position;
        let leader = match run.access.kind {
            AccessKind::Load => members.iter().min_by_key(by_position),
            _ => members.iter().max_by_key(by_position),
        };
        let leader = *leader.expect("there are members");
        let effect = &self.builder.function.effects[leader.id];
        let mut operands: SmallVec<[Value; 12]> =
            effect.operands[..access.address_operands()].into();
        let mut memory = Memory { extent: None, ..effect.memory };
        self.builder.span = effect.span;
        operands[0] =
            displaced(self.builder, operands[0], members[0].offset - leader.offset, access.space);
        operands.extend_from_slice(data);
        for member in members {
            let object = self.builder.function.effects[member.id].memory.object;
            memory.object = memory.object.filter(|_| memory.object == object);
            self.effects[member.position] = None;
        }
        let types = &[Type::B32; 4][..results];
        let id = self.builder.detached_effect(EffectKind::Access(access), &operands, types, memory);
        self.effects[leader.position] = Some(id);
        Member { id, position: leader.position, stretch: leader.stretch, ..members[0] }
    }

    /// Joins LDS accesses of one size two by two.
    fn pair(&mut self, run: &Run, mut members: Vec<Member>) {
        members.retain(|it| matches!(it.bytes, 4 | 8) && i64::from(it.align) >= it.bytes);
        members.reverse();
        while let Some(first) = members.pop() {
            let stride = |second: &Member| {
                let fits = |stride: &i64| {
                    let (distance, unit) = (second.offset - first.offset, stride * first.bytes);
                    distance % unit == 0 && (1..=255).contains(&(distance / unit))
                };
                [1, 64].into_iter().find(fits).filter(|_| second.bytes == first.bytes)
            };
            let found =
                members.iter().enumerate().rev().find_map(|(index, it)| Some((index, stride(it)?)));
            let Some((index, stride)) = found else { continue };
            let pair = [first, members.remove(index)];
            let offset1 = ((pair[1].offset - first.offset) / (stride * first.bytes)) as u8;
            let description = isa::Memory {
                bytes: first.bytes as u8,
                pair_stride: stride as u8,
                ..run.access.description()
            };
            let modifiers = Modifiers { offset1, ..run.access.modifiers };
            let access = Access::new(Space::LocalPair, description, modifiers, first.align);
            let mut data = Values::new();
            if run.access.kind == AccessKind::Store {
                pair.iter().for_each(|member| self.append_data(run, member, 0, &mut data));
            }
            let results = if data.is_empty() { first.bytes as usize / 2 } else { 0 };
            let joined =
                self.replace(run, &pair, access.expect("pairs have 4 or 8 bytes"), &data, results);
            if results != 0 {
                self.extract(&pair[0], &joined, 0);
                self.extract(&pair[1], &joined, first.bytes);
            }
        }
    }
}

fn is_plain(access: &Access, memory: &Memory) -> bool {
    let description = access.description();
    let bare = isa::Memory::new(description.space, description.operation, description.bytes);
    description == bare
        && !matches!(description.operation, MemoryOperation::Atomic(_))
        && !access.space.is_scalar()
        && !memory.ordered
        && !access.modifiers.gds
}

/// Whether two stores share bytes without being at the same place.
fn overlap_partly(a: &Member, b: &Member) -> bool {
    a.offset < b.end() && b.offset < a.end() && (a.offset, a.bytes) != (b.offset, b.bytes)
}

/// The members that begin in each dword from the first one on.
fn by_dword(members: &[Member]) -> impl Iterator<Item = &[Member]> {
    let dword = |member: &Member| (member.offset - members[0].offset) / 4;
    members.chunk_by(move |a, b| dword(a) == dword(b))
}
