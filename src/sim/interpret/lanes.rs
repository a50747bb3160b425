//! The operations that read other lanes.
//!
//! A helper lane takes part for certain only where whole quad mode is demanded. Elsewhere, what it
//! would contribute is left open.

use smallvec::smallvec;

use super::cell::{Cell, ones};
use super::column::{Column, Columns};
use super::control::At;
use super::plan::Reach;
use super::{Run, Stop};
use crate::ir::{
    AtomicOperation, FloatPredicate, IntegerPredicate, LaneIntrinsic, Operation, TypeId,
    WaveReduction,
};
use crate::sim::world::atomic;
use crate::sim::world::lanes::{self, Dpp, DppSource, LANES, is_active};

/// The lanes that run an instruction.
#[derive(Clone, Copy)]
struct Participants {
    certain: u64,
    /// Includes the certain ones.
    possible: u64,
}

impl Participants {
    /// What another lane gets from `source`: its value, or `otherwise` if it is inactive.
    fn read(self, column: &Column, source: usize, otherwise: Cell) -> Cell {
        match (is_active(self.certain, source), is_active(self.possible, source)) {
            (true, _) => column.get(source),
            (_, true) => Cell::POISON,
            _ => otherwise,
        }
    }

    /// The lanes in which a condition holds.
    fn ballot(self, condition: &Column, width: u32) -> Cell {
        let mut result = Cell { bits: 0, open: u128::from(self.possible & !self.certain) };
        for lane in lanes::active(self.certain) {
            let cell = condition.get(lane).frozen(1);
            result.bits |= cell.bits << lane;
            result.open |= cell.open << lane;
        }
        Cell { bits: result.bits & ones(width), open: result.open & ones(width) }
    }
}

impl<'a> Run<'a, '_> {
    /// `active` holds the lanes that control flow has brought here.
    pub(super) fn lane_operation(
        &mut self,
        at: &At<'a>,
        which: LaneIntrinsic,
        active: u64,
    ) -> Result<Columns, Stop> {
        use LaneIntrinsic::*;
        let certain = if at.reach == Reach::Exact { at.mask & self.wave.live } else { at.mask };
        let among = Participants { certain, possible: at.mask | self.wave.lost };
        let each_leaf = |leaf: &dyn Fn(usize, &Column) -> Column| {
            at.operands[0].iter().enumerate().map(|(index, column)| leaf(index, column)).collect()
        };
        let width = self.module.types.bits(at.ty);
        Ok(match which {
            Wqm | SoftWqm | StrictWqm | StrictWwm => at.operands[0].clone(),
            SetInactive => each_leaf(&|index, column| column.over(active, &at.operands[1][index])),
            ReadFirstLane => {
                let firsts = 1 << lanes::first(at.mask) | certain & certain.wrapping_neg();
                each_leaf(&|_, column| Column::uniform(column.of_any(firsts)))
            }
            ReadLane | WriteLane => {
                let chosen = at.scalar(1).of_any(at.mask).known();
                let Some(chosen) = chosen
                    .filter(|&lane| lane < LANES as u128 && is_active(certain, lane as usize))
                else {
                    // A write would lose whatever the register holds for that lane.
                    return match which {
                        ReadLane => Ok(self.filled(at.ty, |_| Cell::POISON)),
                        _ => Err(Stop::Undefined("`writelane` names no one active lane")),
                    };
                };
                each_leaf(&|index, column| match which {
                    ReadLane => Column::uniform(column.get(chosen as usize)),
                    _ => Column::uniform(column.of_any(at.mask))
                        .over(1 << chosen, &at.operands[2][index]),
                })
            }
            MovDpp | UpdateDpp => self.dpp(at, among, which == UpdateDpp),
            Ballot => smallvec![Column::uniform(among.ballot(at.scalar(0), width))],
            ICmp | FCmp => {
                smallvec![Column::uniform(among.ballot(&self.lane_comparison(at, which)?, width))]
            }
            Reduce(reduction) => {
                smallvec![Column::uniform(reduce(reduction, at.scalar(0), among, width))]
            }
            _ => smallvec![self.per_lane(at, which, among)],
        })
    }

    fn lane_comparison(&mut self, at: &At<'a>, which: LaneIntrinsic) -> Result<Column, Stop> {
        let operation = match which {
            LaneIntrinsic::ICmp => {
                IntegerPredicate::from_code(at.immediate(2)).map(Operation::ICmp)
            }
            _ => FloatPredicate::from_code(at.immediate(2)).map(Operation::FCmp),
        };
        let comparison = At {
            operation: operation.unwrap_or(Operation::Unsupported),
            ty: TypeId::I1,
            operands: at.operands[..2].into(),
            operand_types: at.operand_types[..2].into(),
            ..*at
        };
        Ok(self.elementwise(&comparison)?.remove(0))
    }

    fn dpp(&self, at: &At, among: Participants, has_old: bool) -> Columns {
        let source = usize::from(has_old);
        let dpp = Dpp {
            control: at.immediate(source + 1) as u16,
            row_mask: at.immediate(source + 2) as u8,
            bank_mask: at.immediate(source + 3) as u8,
            bound_control: at.immediate(source + 4) != 0,
        };
        let leaf = |(index, column): (usize, &Column)| {
            Column::from_fn(at.mask, |lane| match dpp.source(lane, among.possible) {
                DppSource::Lane(from) => among.read(column, from, Cell::POISON),
                DppSource::Zero => Cell::exact(0u8),
                DppSource::Disabled if has_old => at.operands[0][index].get(lane),
                DppSource::Disabled => Cell::POISON,
            })
        };
        at.operands[source].iter().enumerate().map(leaf).collect()
    }

    fn per_lane(&self, at: &At, which: LaneIntrinsic, among: Participants) -> Column {
        use LaneIntrinsic::*;
        let known = |operand: usize, lane| at.scalar(operand).get(lane).known();
        let zero = Cell::exact(0u8);
        let cell = |lane: usize| {
            Some(match which {
                PsLive | LiveMask => {
                    let is_live = Cell::exact(is_active(self.wave.live, lane));
                    // `ps.live` may be moved above a demotion.
                    if which == PsLive {
                        is_live.or(Cell::exact(is_active(self.wave.launched, lane)))
                    } else {
                        is_live
                    }
                }
                InverseBallot => Cell::exact(at.scalar(0).of_any(at.mask).known()? >> lane & 1),
                WqmVote => {
                    let quad = among.ballot(at.scalar(0), 64);
                    let any = |bits: u128| bits >> (lane & !3) & 15 != 0;
                    Cell::exact(any(quad.bits & !quad.open))
                        .or(Cell::exact(any(quad.bits | quad.open)))
                }
                MbcntLo | MbcntHi => {
                    let below = ((1u128 << lane) - 1) >> if which == MbcntHi { 32 } else { 0 };
                    Cell::exact(
                        (known(1, lane)? as u32)
                            .wrapping_add((known(0, lane)? & below).count_ones()),
                    )
                }
                Swizzle => among.read(
                    at.scalar(0),
                    lanes::swizzle_source(at.immediate(1) as u16, lane),
                    zero,
                ),
                BackwardPermute => {
                    among.read(at.scalar(1), lanes::permute_lane(known(0, lane)? as u32), zero)
                }
                _ => {
                    let mut received = zero;
                    for sender in lanes::active(at.mask) {
                        if lanes::permute_lane(known(0, sender)? as u32) == lane {
                            received = among.read(at.scalar(1), sender, zero);
                        }
                    }
                    received
                }
            })
        };
        Column::from_fn(at.mask, |lane| cell(lane).unwrap_or(Cell::POISON))
    }
}

fn reduce(reduction: WaveReduction, column: &Column, among: Participants, width: u32) -> Cell {
    let (all, sign) = (ones(width) as u64, 1 << (width - 1));
    let (operation, identity) = match reduction {
        WaveReduction::Add => (AtomicOperation::Add, 0),
        WaveReduction::Sub => (AtomicOperation::Sub, 0),
        WaveReduction::And => (AtomicOperation::And, all),
        WaveReduction::Or => (AtomicOperation::Or, 0),
        WaveReduction::Xor => (AtomicOperation::Xor, 0),
        WaveReduction::SMin => (AtomicOperation::SMin, all ^ sign),
        WaveReduction::SMax => (AtomicOperation::SMax, sign),
        WaveReduction::UMin => (AtomicOperation::UMin, all),
        WaveReduction::UMax => (AtomicOperation::UMax, 0),
    };
    let total = lanes::active(among.possible).try_fold(identity, |total, lane| {
        atomic::update(
            operation,
            width,
            total,
            among.read(column, lane, Cell::POISON).known()? as u64,
            0,
        )
    });
    total.map_or(Cell::POISON, Cell::exact)
}
