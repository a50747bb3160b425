//! Lists where a run of the machine code differs from a run of the IR.

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::fmt;

use itertools::Itertools;

use super::inputs::Inputs;
use super::machine::Outcome;
use crate::abi::{Bank, Convention, Interface};
use crate::ir::{Function, Intrinsic, Module, Operation, TypeId};
use crate::sim::interpret::{Cell, Column, Ending, Export, Observed};
use crate::sim::world::lanes::{self, LANES};
use crate::sim::world::{Access, AccessKind, Space, differing_bytes, layout};

/// So many bytes of each variable are always compared, and the rest where the two sides differ.
const SAMPLED_BYTES: usize = 4096;

/// Something that both sides can be seen to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Spot {
    Result {
        scalar: usize,
        item: usize,
    },
    Returned {
        wave: usize,
    },
    Export {
        item: usize,
        target: u8,
        channel: Channel,
    },
    /// Whether a pixel that is dead or a helper is exported as valid.
    Validity {
        item: usize,
    },
    /// Whether a wave whose pixels have all died makes an export marked done, without which the
    /// hardware waits for ever.
    Farewell {
        wave: usize,
    },
    /// A byte of the object that lies in no variable that the IR may have written.
    UnusedByte {
        address: u64,
    },
    Memory {
        space: Space,
        address: u64,
    },
    /// The volatile or atomic access with this number among a work-item's.
    Access {
        item: usize,
        number: usize,
    },
    Message {
        number: usize,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Channel {
    Dword(usize),
    Compressed(usize),
    Done,
    ValidMask,
}

impl Spot {
    /// The work-item to whose arguments a report should look.
    pub fn item(self) -> Option<usize> {
        match self {
            Self::Result { item, .. }
            | Self::Export { item, .. }
            | Self::Validity { item }
            | Self::Access { item, .. } => Some(item),
            _ => None,
        }
    }
}

impl fmt::Display for Spot {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Result { scalar, item } => {
                write!(out, "scalar {scalar} of work-item {item}'s result")
            }
            Self::Returned { wave } => write!(out, "the mask with which wave {wave} returns"),
            Self::Export { item, target, channel } => {
                write!(out, "{channel:?} of work-item {item}'s export to target {target}")
            }
            Self::Validity { item } => write!(out, "the validity of the dead pixel {item}"),
            Self::Farewell { wave } => write!(out, "the last export of the dead wave {wave}"),
            Self::UnusedByte { address } => write!(out, "the object's byte at {address:#x}"),
            Self::Memory { space, address } => {
                write!(out, "the dword at {address:#x} in {space:?} memory")
            }
            Self::Access { item, number } => {
                write!(out, "the address of work-item {item}'s volatile or atomic access {number}")
            }
            Self::Message { number } => write!(out, "message {number} with its m0"),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Difference {
    pub expected: Option<Cell>,
    pub found: Option<u128>,
}

impl fmt::Display for Difference {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let found = self.found.map_or("absent".to_owned(), |bits| format!("{bits:#x}"));
        let expected = self.expected.map_or("absent".to_owned(), |cell| cell.to_string());
        write!(out, "is {found} and should be {expected}")
    }
}

#[derive(Default)]
pub(super) struct Comparison {
    pub differences: BTreeMap<Spot, Difference>,
    /// How many values were compared in some bit.
    pub checked: usize,
    /// How many the IR left wholly open.
    pub open: usize,
}

pub(super) struct Sides<'a> {
    pub module: &'a Module,
    pub function: &'a Function,
    pub interface: &'a Interface,
    pub inputs: &'a Inputs,
    pub ir: &'a Ending,
    pub machine: &'a Outcome,
}

impl Comparison {
    pub fn of(sides: &Sides) -> Self {
        let mut comparison = Self::default();
        comparison.results(sides);
        comparison.exports(sides);
        comparison.memory(sides);
        comparison.accesses(sides);
        comparison.messages(sides);
        comparison
    }

    fn check(&mut self, spot: Spot, width: u32, expected: Option<Cell>, found: Option<u128>) {
        if expected.is_some_and(|cell| cell.open.trailing_ones() >= width) {
            self.open += 1;
            return;
        }
        self.checked += 1;
        if !expected.zip(found).is_some_and(|(cell, bits)| cell.admits(bits)) {
            self.differences.insert(spot, Difference { expected, found });
        }
    }

    fn results(&mut self, Sides { interface, ir, machine, .. }: &Sides) {
        for (wave, &returned) in ir.observed.returned.iter().enumerate() {
            let items = || lanes::active(returned).map(|lane| wave * LANES + lane);
            let scalars = ir.observed.results.iter().zip(&machine.results).enumerate();
            for (scalar, (expected, found)) in scalars {
                let pieces = interface
                    .signature
                    .result
                    .iter()
                    .filter(|piece| piece.scalar as usize == scalar);
                let width = pieces.map(|piece| piece.bits).sum::<u32>();
                // A scalar register holds the value of one lane, and the IR does not say which.
                // The second half of a packed pair has no piece of its own.
                let holder = interface
                    .signature
                    .result
                    .iter()
                    .rfind(|piece| piece.scalar as usize <= scalar);
                let is_shared =
                    holder.is_some_and(|piece| piece.location.bank() == Some(Bank::Sgpr));
                let may_be_helpers = interface.convention == Convention::Pixel
                    && returned != lanes::whole_quads(returned);
                let shared =
                    items().map(|item| expected[item]).reduce(Cell::or).filter(|_| is_shared);
                let shared = shared
                    .map(|cell| if cell.open != 0 && may_be_helpers { Cell::POISON } else { cell });
                for item in items() {
                    self.check(
                        Spot::Result { scalar, item },
                        width.max(1),
                        shared.or(Some(expected[item])),
                        Some(found[item]),
                    );
                }
            }
            let helpers = if interface.settings.whole_quad_results {
                lanes::whole_quads(returned) & !returned
            } else {
                0
            };
            let expected = Cell { bits: returned.into(), open: helpers.into() };
            let returns = !ir.observed.results.is_empty() || !interface.convention.is_entry();
            if returns && !expected.admits(machine.returned[wave].into()) {
                self.check(
                    Spot::Returned { wave },
                    64,
                    Some(expected),
                    Some(machine.returned[wave].into()),
                );
            }
        }
    }

    fn exports(&mut self, sides @ Sides { ir, machine, interface, .. }: &Sides) {
        let found: Vec<_> = machine.world.trace.exports.iter().map(Export::from).collect();
        let both = [&ir.observed.exports, &found].map(|exports| exported(exports));
        for &key @ (wave, target, channel) in both[0].keys().merge(both[1].keys()).dedup() {
            let columns = both.each_ref().map(|side| side.get(&key));
            for lane in lanes::active(ir.observed.live[wave]) {
                let [expected, found] =
                    columns.map(|column| Some(column?.get(lane)).filter(|&cell| cell != ABSENT));
                // A compiler may add an empty export that ends the shader.
                let is_flag = matches!(channel, Channel::Done | Channel::ValidMask);
                if expected.is_some() || found.is_some() && !is_flag {
                    let spot = Spot::Export { item: wave * LANES + lane, target, channel };
                    self.check(spot, 32, expected, found.map(|cell| cell.bits));
                }
            }
        }
        if interface.convention == Convention::Pixel {
            self.validity(&ir.observed, &found);
            self.farewells(sides, &found);
        }
    }

    fn farewells(&mut self, sides: &Sides, found: &[Export]) {
        let waves = sides.ir.observed.live.iter().zip(&sides.machine.ended);
        for (wave, (&live, &has_ended)) in waves.enumerate() {
            let is_done = || found.iter().any(|export| export.wave == wave && export.done);
            if live == 0 && has_ended && !is_done() && is_whole_shader(sides) {
                self.check(Spot::Farewell { wave }, 1, Some(Cell::exact(1u8)), None);
            }
        }
    }

    /// A pixel that is dead before it is exported must not be in the last valid mask.
    fn validity(&mut self, observed: &Observed, found: &[Export]) {
        for (wave, &live) in observed.live.iter().enumerate() {
            let sets_mask = |export: &&Export| export.wave == wave && export.valid_mask;
            let allowed =
                observed.exports.iter().filter(sets_mask).fold(live, |all, it| all | it.lanes);
            let valid = found.iter().rfind(sets_mask).map_or(0, |export| export.lanes);
            for lane in lanes::active(valid & !allowed) {
                self.check(
                    Spot::Validity { item: wave * LANES + lane },
                    1,
                    Some(Cell::exact(0u8)),
                    Some(1),
                );
            }
        }
    }

    fn memory(&mut self, sides: &Sides) {
        let Sides { ir, machine, .. } = sides;
        let variables = ir.memory.variables.iter().sorted_by_key(|range| range.start).collect_vec();
        let variable_at = |address: u64| {
            let earlier = &variables[..variables.partition_point(|range| range.start <= address)];
            earlier.last().filter(|range| range.contains(&address))
        };
        for space in [Space::Global, Space::Local, Space::Gds, Space::Private, Space::Image] {
            for address in dwords_to_compare(sides, space) {
                let variable = variable_at(address).filter(|_| space == Space::Global);
                let bytes = variable.map_or(4, |range| (range.end - address).min(4));
                let cells = (0..bytes)
                    .map(|byte| ir.memory.read((space, address.wrapping_add(byte)), 1).frozen(8));
                let expected = cells.rfold(Cell::exact(0u8), |high, low| Cell {
                    bits: high.bits << 8 | low.bits,
                    open: high.open << 8 | low.open,
                });
                let found = machine.world.memory(space).load(address, bytes as usize);
                let spot = Spot::Memory { space, address };
                self.check(spot, 8 * bytes as u32, Some(expected), found.ok().map(u128::from));
            }
        }
        if ir.memory.has_unnamed_variable {
            return;
        }
        // The IR's side has only the variables that this run used.
        let ours = LazyCell::new(|| ir.memory.world.memory(Space::Global).written().collect_vec());
        for &(address, first) in &machine.overwritten {
            if variable_at(address).is_none() && ours.binary_search(&address).is_err() {
                let found = machine.world.memory(Space::Global).load(address, 1);
                let spot = Spot::UnusedByte { address };
                self.check(spot, 8, Some(Cell::exact(first)), found.ok().map(u128::from));
            }
        }
    }

    /// Each work-item's volatile and atomic accesses must be among the machine's, in order.
    fn accesses(&mut self, Sides { ir, machine, .. }: &Sides) {
        let found = &machine.world.trace.accesses;
        let expected =
            ir.memory.world.trace.accesses.iter().into_group_map_by(|access| access.item);
        for (&item, accesses) in expected.iter().sorted_by_key(|entry| entry.0) {
            // One lane may make a wave's scalar loads, and its atomics combined.
            let is_ours = |access: &&Access| {
                access.item == item
                    || (access.is_scalar || access.kind == AccessKind::Atomic)
                        && access.item / 64 == item / 64
            };
            let mut rest = found.iter().filter(is_ours);
            if let Some(number) =
                accesses.iter().position(|wanted| !rest.any(|access| stands_for(access, wanted)))
            {
                let spot = Spot::Access { item: item as usize, number };
                self.check(spot, 64, Some(Cell::exact(accesses[number].address)), None);
            } else {
                self.checked += 1;
            }
        }
    }

    fn messages(&mut self, Sides { interface, ir, machine, .. }: &Sides) {
        // A geometry shader goes on without lanes, to say that it is done.
        let may_go_on =
            interface.convention == Convention::Geometry && ir.observed.live.contains(&0);
        let pairs = ir.observed.messages.iter().zip_longest(&machine.world.trace.messages);
        for (number, pair) in pairs.take_while(|pair| pair.has_left() || !may_go_on).enumerate() {
            let (expected, found) = pair.left_and_right();
            let expected = expected.map(|it| {
                let m0 = it.m0.frozen(32);
                Cell { bits: u128::from(it.message) << 32 | m0.bits, ..m0 }
            });
            let found = found.map(|it| u128::from(it.message) << 32 | u128::from(it.m0));
            self.check(Spot::Message { number }, 64, expected, found);
        }
    }
}

/// No export has this value, which is wider than a dword.
const ABSENT: Cell = Cell { bits: 1 << 64, open: 0 };

/// What each lane exported last, by wave, target and channel.
fn exported(exports: &[Export]) -> BTreeMap<(usize, u8, Channel), Column> {
    let mut all = BTreeMap::new();
    for export in exports {
        let kind = if export.compressed { Channel::Compressed } else { Channel::Dword };
        let flag = |is_set: bool| is_set.then(|| Column::uniform(Cell::exact(1u8)));
        let flags =
            [(Channel::Done, flag(export.done)), (Channel::ValidMask, flag(export.valid_mask))];
        for (channel, column) in (0..).map(kind).zip(export.values.clone()).chain(flags) {
            let Some(column) = column else { continue };
            let last = all
                .entry((export.wave, export.target, channel))
                .or_insert_with(|| Column::uniform(ABSENT));
            *last = column.over(export.lanes, last);
        }
    }
    all
}

/// Whether a pixel shader has an export marked done, or results for an epilogue that has one.
fn is_whole_shader(&Sides { module, function, .. }: &Sides) -> bool {
    function.result != TypeId::VOID
        || function.instructions.iter().any(|it| match (it.operation, function.operands(it)) {
            (
                Operation::Intrinsic(Intrinsic::Export | Intrinsic::ExportCompressed),
                &[.., done, _],
            ) => module.constant_bits(done) == Some(1),
            _ => false,
        })
}

fn dwords_to_compare(sides: &Sides, space: Space) -> Vec<u64> {
    let Sides { ir, machine, inputs, .. } = sides;
    let [ours, theirs] = [&ir.memory.world, &machine.world].map(|world| world.memory(space));
    let written = ours.written().merge(theirs.written());
    let visible = written.filter(|&address| is_visible(sides, space, address));
    let mut dwords: Vec<u64> = visible.map(|address| address & !3).dedup().collect();
    if space != Space::Global {
        return dwords;
    }
    for range in &ir.memory.variables {
        dwords.extend(range.clone().take(SAMPLED_BYTES).step_by(4));
        let [one, other] = [ours, theirs].map(|memory| {
            let mut bytes = vec![0; (range.end - range.start) as usize];
            // Generated memory has every address.
            memory.read(range.start, &mut bytes).unwrap_or_default();
            bytes
        });
        let differing = differing_bytes(&one, &other).filter(|&offset| offset >= SAMPLED_BYTES);
        dwords.extend(differing.map(|offset| range.start + (offset as u64 & !3)).dedup());
    }
    for &start in &inputs.regions {
        let [first, one, other] = [inputs.world.memory(space), ours, theirs]
            .map(|memory| memory.region(start).unwrap_or_default().chunks(4));
        let changed = itertools::izip!(first, one, other)
            .positions(|(first, one, other)| first != one || first != other);
        dwords.extend(changed.map(|index| start + 4 * index as u64));
    }
    dwords
}

/// Whether a byte outlives the function.
fn is_visible(sides: &Sides, space: Space, address: u64) -> bool {
    let offset = address as u32;
    match space {
        Space::Local | Space::Gds => {
            let has_room = sides.interface.lds.bytes <= layout::CALLER_LOCAL / 2;
            has_room && (layout::CALLER_LOCAL..2 * layout::CALLER_LOCAL).contains(&offset)
        }
        Space::Private => {
            let has_copies =
                sides.function.parameters.iter().any(|it| it.attributes.by_value.is_some());
            !has_copies && (layout::CALLER_PRIVATE..2 * layout::CALLER_PRIVATE).contains(&offset)
        }
        Space::Global | Space::Image => true,
    }
}

fn stands_for(found: &Access, wanted: &Access) -> bool {
    // The compiler chooses where LDS variables lie.
    let is_variable = matches!(wanted.space, Space::Local | Space::Gds)
        && wanted.address >= 2 * u64::from(layout::CALLER_LOCAL);
    let covers = wanted.address.wrapping_sub(found.address) < found.bytes.into();
    // An update that changes nothing may be a load.
    let is_same_kind = found.kind == wanted.kind
        || (found.kind, wanted.kind) == (AccessKind::Load, AccessKind::Atomic);
    is_same_kind && found.space == wanted.space && (covers || is_variable)
}
