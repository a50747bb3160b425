//! What a wave gets from its launch and sends out, and the intrinsics that end or hold its lanes.

use smallvec::smallvec;

use super::access::Manner;
use super::cell::Cell;
use super::column::{Column, Columns};
use super::control::At;
use super::{Run, Stop};
use crate::ir::{DataShareIntrinsic, Intrinsic, LaunchInput, TypeId};
use crate::semantics::ir::Shape;
use crate::sim::world::lanes::{self, LANES};
use crate::sim::world::{self, layout};

pub struct Export {
    pub wave: usize,
    /// The live lanes that made it.
    pub lanes: u64,
    pub target: u8,
    /// The dwords that are enabled; two at most when compressed.
    pub values: [Option<Column>; 4],
    pub compressed: bool,
    pub done: bool,
    pub valid_mask: bool,
}

impl From<&world::Export> for Export {
    fn from(export: &world::Export) -> Self {
        let &world::Export { wave, exec, target, enabled, compressed, done, valid_mask, .. } =
            export;
        let value = |index: usize| {
            let is_enabled = enabled >> (index << u8::from(compressed)) & 1 == 1;
            is_enabled
                .then(|| Column::from_fn(exec, |lane| Cell::exact(export.values[index][lane])))
        };
        let values = std::array::from_fn(value);
        Self { wave, lanes: exec, target, values, compressed, done, valid_mask }
    }
}

pub struct Message {
    pub message: u16,
    pub m0: Cell,
}

impl Run<'_, '_> {
    pub(super) fn input(&self, input: LaunchInput) -> Column {
        let kernel = self.interpreter.interface.kernel.as_ref();
        Column::uniform(match input {
            LaunchInput::WorkItemId(axis) => {
                let id = |lane| self.launch.grid.item_id(self.wave.item(lane))[usize::from(axis)];
                return Column::from_fn(self.wave.running, |lane| Cell::exact(id(lane)));
            }
            LaunchInput::WorkGroupId(axis) => Cell::exact(self.launch.group_id[usize::from(axis)]),
            LaunchInput::DispatchPointer => Cell::exact(layout::DISPATCH_PACKET),
            LaunchInput::QueuePointer => Cell::exact(layout::QUEUE),
            LaunchInput::KernargSegmentPointer if kernel.is_none() => Cell::POISON,
            LaunchInput::KernargSegmentPointer => Cell::exact(layout::KERNEL_ARGUMENTS),
            LaunchInput::ImplicitArgumentPointer => Cell::exact(
                layout::KERNEL_ARGUMENTS
                    + kernel.map_or(0, |kernel| u64::from(kernel.hidden_offset)),
            ),
            LaunchInput::ImplicitBufferPointer => Cell::exact(layout::DRIVER_TABLE),
            LaunchInput::WavefrontSize => Cell::exact(LANES as u32),
            LaunchInput::DispatchId => Cell::any(64),
            LaunchInput::GroupStaticSize => Cell::any(32),
        })
    }

    pub(super) fn effect(&mut self, at: &At, which: Intrinsic) -> Result<Columns, Stop> {
        use Intrinsic::*;
        let live = at.mask & self.wave.live;
        match which {
            Export | ExportCompressed => self.export(at, which == ExportCompressed),
            Kill | Demote => self.discard(at, which == Kill)?,
            Assume if lanes::active(live).any(|lane| at.scalar(0).get(lane).known() != Some(1)) => {
                return Err(Stop::Undefined("an assumption does not hold"));
            }
            Trap if live != 0 => return Err(Stop::Trap),
            EndProgram => self.wave.running = 0,
            InitExec => self.wave.restart(at.immediate(0) as u64),
            InitExecFromInput => {
                let input = at
                    .scalar(0)
                    .of_any(at.mask)
                    .known()
                    .ok_or(Stop::Undefined("the lane count is undefined"))?;
                let count = input.unbounded_shr(at.immediate(1) as u32) & 127;
                if count > LANES as u128 {
                    return Err(Stop::Undefined("the lane count is above 64"));
                }
                self.wave.restart(((1u128 << count) - 1) as u64);
            }
            Barrier => {
                self.observed.has_divergent_barrier |=
                    at.mask != self.wave.running && self.launch.exec.len() > 1;
                self.wave.epoch += 1;
            }
            SendMessage | SendMessageHalt if live != 0 => {
                let (message, m0) = (at.immediate(0) as u16, at.scalar(1).of_any(live));
                self.observed.messages.push(Message { message, m0 });
            }
            DataShare(which @ (DataShareIntrinsic::Append | DataShareIntrinsic::Consume)) => {
                return Ok(smallvec![self.count_lanes(at, which == DataShareIntrinsic::Append)?]);
            }
            DataShare(_) => return Err(Stop::Unsupported("global counters and wave sync")),
            SetRounding | SetFpMode | SetRegister => {
                return Err(Stop::Unsupported("changes of the mode"));
            }
            _ => {}
        }
        Ok(self.filled(at.ty, Cell::any))
    }

    fn export(&mut self, at: &At, compressed: bool) {
        let (count, bits_each) = if compressed { (2, 2) } else { (4, 1) };
        let dword: Vec<_> = Shape::pieces(32, 32, 0, TypeId::I32).collect();
        let value = |index: usize| {
            let is_enabled = index < count
                && at.immediate(1) >> (bits_each * index) & ((1 << bits_each) - 1) != 0;
            is_enabled.then(|| {
                let leaves = &self.shape(at.operand_types[2 + index]).leaves;
                self.repack(at.mask, &self.frozen(at, 2 + index), leaves, &dword).remove(0)
            })
        };
        let values = std::array::from_fn(value);
        let export = Export {
            wave: self.wave.index,
            lanes: at.mask & self.wave.live,
            target: at.immediate(0) as u8,
            values,
            compressed,
            done: at.immediate(2 + count) != 0,
            valid_mask: at.immediate(3 + count) != 0,
        };
        self.observed.exports.push(export);
    }

    /// A demoted lane goes on as a helper for as long as its quad has a live one.
    fn discard(&mut self, at: &At, ends_lanes: bool) -> Result<(), Stop> {
        for lane in lanes::active(at.mask) {
            let keep = at.scalar(0).get(lane).known();
            if keep.is_none() && lanes::is_active(self.wave.live, lane) {
                return Err(Stop::Undefined(
                    "a kill depends on a value that is undefined or left open",
                ));
            } else if keep != Some(1) {
                self.wave.live &= !(1 << lane);
                self.wave.running &= !(u64::from(ends_lanes) << lane);
                self.wave.lost |= u64::from(ends_lanes && keep.is_none()) << lane;
            }
        }
        self.wave.running &= lanes::whole_quads(self.wave.live);
        Ok(())
    }

    /// `ds.append` and `ds.consume`
    fn count_lanes(&mut self, at: &At, adds: bool) -> Result<Column, Stop> {
        let live = at.mask & self.wave.live;
        let space = self.module.types.address_space(at.operand_types[0]).unwrap_or_default();
        let address = [Column::uniform(at.scalar(0).of_any(at.mask))];
        let pointer = self.pointer(space, &address, 0)?;
        self.check_bounds(pointer, 4)?;
        let change = if adds { live.count_ones() } else { live.count_ones().wrapping_neg() };
        let manner = Manner { together: Some(live), ..Manner::default() };
        Ok(Column::uniform(self.modify(
            lanes::first(live),
            pointer.place(0),
            4,
            manner,
            |_, old| {
                old.known()
                    .map_or(Cell::POISON, |bits| Cell::exact((bits as u32).wrapping_add(change)))
            },
        )))
    }
}
