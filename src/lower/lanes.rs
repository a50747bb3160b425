//! The intrinsics that read other lanes, or the set of active lanes.

use smallvec::{SmallVec, smallvec};

use super::integer::Integer;
use super::{Lowered, Lowering, Parts};
use crate::abi::Bank;
use crate::flat::{Def, EffectKind, Memory, Pseudo, Value, Values};
use crate::ir::{self, FloatPredicate, IntegerPredicate, LaneIntrinsic, TypeId, WaveReduction};
use crate::isa::{Dpp, Modifiers, Opcode};
use crate::semantics::{Flags, Generic, Space, Type};

/// How many definitions the quick test of uniformity visits.
const UNIFORMITY_STEPS: usize = 32;

impl Lowering<'_> {
    pub fn lane_intrinsic(
        &mut self,
        intrinsic: LaneIntrinsic,
        instruction: &ir::Instruction,
        operands: &[ir::Value],
    ) -> Lowered<Parts> {
        use LaneIntrinsic::*;
        let ty = instruction.ty;
        let value = match intrinsic {
            Ballot | ICmp | FCmp => {
                let condition = self.lane_condition(intrinsic, operands)?;
                let (mask, bits) = (self.ballot(condition), self.types().bits(ty));
                self.resize(mask, Type::with_bits(bits).unwrap_or(Type::B32))
            }
            InverseBallot => {
                let mut dwords = self.dwords(operands[0])?;
                dwords.resize(2, self.dword(0));
                let [low, high] = [0, 1].map(|index| self.make_uniform(dwords[index]));
                let mask = self.pack(low, high);
                self.pseudo(Pseudo::LaneBit, &[mask], Type::B1)
            }
            WqmVote => {
                let condition = self.scalar(operands[0])?;
                let mask = self.ballot(condition);
                let quads = self.machine(Opcode::s_wqm_b64, Type::B64, &[mask]);
                self.pseudo(Pseudo::LaneBit, &[quads], Type::B1)
            }
            PsLive | LiveMask => self.liveness(intrinsic == PsLive),
            MbcntLo | MbcntHi => self.count_lower_lanes(intrinsic == MbcntHi, operands)?,
            Reduce(reduction) => {
                let value = self.scalar(operands[0])?;
                self.reduce_wave(reduction, value)?
            }
            _ => return self.move_between_lanes(intrinsic, ty, operands),
        };
        Ok(smallvec![value])
    }

    fn lane_condition(
        &mut self,
        intrinsic: LaneIntrinsic,
        operands: &[ir::Value],
    ) -> Lowered<Value> {
        let left = self.parts(operands[0])?;
        if intrinsic == LaneIntrinsic::Ballot {
            return Ok(left[0]);
        }
        let (ty, right) = (self.type_of(operands[0]), self.parts(operands[1])?);
        let code = self.immediate(operands[2]).into();
        match (IntegerPredicate::from_code(code), FloatPredicate::from_code(code)) {
            (Some(predicate), _) => {
                let [left, right] =
                    [left, right].map(|it| Integer::new(self.types().bits(ty), &it));
                Ok(self.compare(predicate, &left, &right))
            }
            (_, Some(predicate)) if let Some(format) = self.types().float(ty) => {
                Ok(self.compare_floats(predicate, format, Flags::empty(), left[0], right[0]))
            }
            _ => Err(self.refuse(format!("{code} is not a predicate"))),
        }
    }

    fn ballot(&mut self, condition: Value) -> Value {
        match self.bits(condition) {
            Some(0) => self.constant(Type::B64, 0),
            _ => self.pseudo(Pseudo::Ballot, &[condition], Type::B64),
        }
    }

    fn pseudo(&mut self, pseudo: Pseudo, operands: &[Value], result: Type) -> Value {
        self.emit(EffectKind::Pseudo(pseudo), operands, &[result], Memory::default())[0]
    }

    fn count_lower_lanes(&mut self, high: bool, operands: &[ir::Value]) -> Lowered<Value> {
        let (mask, addend) = (self.scalar(operands[0])?, self.scalar(operands[1])?);
        let opcode = if high { Opcode::v_mbcnt_hi_u32_b32 } else { Opcode::v_mbcnt_lo_u32_b32 };
        let count = self.lane_native(opcode, Modifiers::default(), &[&[mask], &[addend]]);
        let most = self.maximum(addend) + 32;
        self.assume_zero(count, u64::MAX << (most.ilog2() + 1));
        Ok(count)
    }

    fn lane_native(&mut self, opcode: Opcode, modifiers: Modifiers, sources: &[&[Value]]) -> Value {
        self.native(opcode, modifiers, sources, 1, Memory::default())[0]
    }

    /// The intrinsics that treat each dword of a value of any type alike.
    fn move_between_lanes(
        &mut self,
        intrinsic: LaneIntrinsic,
        ty: TypeId,
        operands: &[ir::Value],
    ) -> Lowered<Parts> {
        let mut dwords: SmallVec<[Values; 6]> =
            operands.iter().map(|&operand| self.dwords(operand)).collect::<Result<_, _>>()?;
        if matches!(intrinsic, LaneIntrinsic::ReadLane | LaneIntrinsic::WriteLane) {
            dwords[1][0] = self.make_uniform(dwords[1][0]);
        }
        let count = self.types().store_size(ty).div_ceil(4) as usize;
        let mut results = Values::new();
        for index in 0..count {
            let values: SmallVec<[Value; 6]> =
                dwords.iter().map(|dwords| *dwords.get(index).unwrap_or(&dwords[0])).collect();
            results.push(self.move_dword(intrinsic, &values)?);
        }
        Ok(self.split_dwords(ty, &results))
    }

    fn move_dword(&mut self, intrinsic: LaneIntrinsic, values: &[Value]) -> Lowered<Value> {
        use LaneIntrinsic::*;
        let plain = Modifiers::default();
        let wrap = |cx: &mut Self, pseudo| cx.pseudo(pseudo, values, Type::B32);
        Ok(match intrinsic {
            ReadFirstLane => self.make_uniform(values[0]),
            ReadLane if self.is_plainly_uniform(values[0]) => values[0],
            ReadLane => {
                self.lane_native(Opcode::v_readlane_b32, plain, &[&values[..1], &values[1..]])
            }
            WriteLane => {
                let value = self.make_uniform(values[0]);
                let sources = [&[value], &values[1..2], &values[2..]];
                self.lane_native(Opcode::v_writelane_b32, plain, &sources)
            }
            MovDpp => self.move_with_dpp(values[0], values[0], &values[1..])?,
            UpdateDpp => self.move_with_dpp(values[0], values[1], &values[2..])?,
            Swizzle => {
                let offset = self.bits(values[1]).unwrap_or(0) as u16;
                let modifiers = Modifiers { offset: offset.into(), ..plain };
                self.lane_native(Opcode::ds_swizzle_b32, modifiers, &[&values[..1]])
            }
            Permute | BackwardPermute => {
                let opcode = if intrinsic == Permute {
                    Opcode::ds_permute_b32
                } else {
                    Opcode::ds_bpermute_b32
                };
                let (base, offset) = match self.matches_constant(Generic::Add, values[0]) {
                    Some((base, offset @ ..=0xffff)) => (base, offset as i32),
                    _ => (values[0], 0),
                };
                self.lane_native(opcode, Modifiers { offset, ..plain }, &[&[base], &values[1..]])
            }
            Wqm => wrap(self, Pseudo::Wqm),
            SoftWqm => wrap(self, Pseudo::SoftWqm),
            StrictWqm => wrap(self, Pseudo::StrictWqm),
            StrictWwm => wrap(self, Pseudo::StrictWwm),
            _ => wrap(self, Pseudo::SetInactive),
        })
    }

    /// `controls` are the pattern, the row mask, the bank mask and the bound control.
    fn move_with_dpp(&mut self, old: Value, source: Value, controls: &[Value]) -> Lowered<Value> {
        let [control, row_mask, bank_mask, bound] =
            [0, 1, 2, 3].map(|index| self.bits(controls[index]).unwrap_or(0));
        if !u16::try_from(control).is_ok_and(Dpp::is_valid_control) {
            return Err(self.refuse(format!("GFX8 and GFX9 have no DPP control {control:#x}")));
        }
        let dpp = Dpp {
            control: control as u16,
            row_mask: row_mask as u8 & 15,
            bank_mask: bank_mask as u8 & 15,
            bound_control: bound & 1 != 0,
        };
        let writes_all = dpp.row_mask & dpp.bank_mask == 15 && dpp.bound_control;
        let count = if writes_all || self.is_undef(old) { 1 } else { 2 };
        let modifiers = Modifiers { dpp: Some(dpp), ..Modifiers::default() };
        Ok(self.lane_native(Opcode::v_mov_b32, modifiers, &[&[source][..], &[old]][..count]))
    }

    /// The value in the first active lane.
    pub fn make_uniform(&mut self, value: Value) -> Value {
        if self.is_plainly_uniform(value) {
            return value;
        }
        self.lane_native(Opcode::v_readfirstlane_b32, Modifiers::default(), &[&[value]])
    }

    /// Whether `value` is made of constants, SGPR inputs and kernel arguments alone.
    fn is_plainly_uniform(&self, value: Value) -> bool {
        let function = &self.function;
        let mut pending: SmallVec<[Value; 16]> = smallvec![value];
        for _ in 0..UNIFORMITY_STEPS {
            let Some(value) = pending.pop() else { return true };
            match &function.values[value].def {
                Def::Const(_) | Def::Undef => {}
                &Def::Input(index)
                    if function.interface.inputs[index as usize].bank == Bank::Sgpr => {}
                Def::Pure { operands, .. } => pending.extend_from_slice(operands),
                &Def::Result(id)
                    if matches!(&function.effects[id].kind,
                        EffectKind::Access(access) if access.space == Space::Scalar) => {}
                _ => return false,
            }
        }
        false
    }

    fn reduce_wave(&mut self, reduction: WaveReduction, value: Value) -> Lowered<Value> {
        let ty = self.ty(value);
        if ty < Type::B32 {
            return Err(self.refuse("a reduction over the wave has 32 or 64 bits"));
        }
        let (operation, identity) = match reduction {
            WaveReduction::Add => (Generic::Add, 0),
            WaveReduction::Sub => (Generic::Sub, 0),
            WaveReduction::And => (Generic::And, ty.mask()),
            WaveReduction::Or => (Generic::Or, 0),
            WaveReduction::Xor => (Generic::Xor, 0),
            WaveReduction::SMin => (Generic::Smin, ty.mask() >> 1),
            WaveReduction::SMax => (Generic::Smax, !(ty.mask() >> 1)),
            WaveReduction::UMin => (Generic::Umin, ty.mask()),
            WaveReduction::UMax => (Generic::Umax, 0),
        };
        let is_uniform = self.is_plainly_uniform(value);
        if is_uniform && !matches!(operation, Generic::Add | Generic::Sub | Generic::Xor) {
            return Ok(value);
        }
        let truth = self.boolean(true);
        let active = self.ballot(truth);
        let flags = Flags::empty();
        if is_uniform {
            let mut count = self.generic(Generic::Ctpop, flags, &[active.into()]);
            count = if operation == Generic::Xor { self.and(count, 1) } else { count };
            let count = self.resize(count, ty);
            let each = if operation == Generic::Sub { self.sub(0, value) } else { value };
            return Ok(self.mul(each, count));
        }
        let initial = [self.constant(ty, identity), active];
        let state = self.repeat(&initial, |cx, state| {
            let lane = cx.generic(Generic::Ffbl, flags, &[state[1].into()]);
            let read = |cx: &mut Self, dword| {
                cx.lane_native(Opcode::v_readlane_b32, Modifiers::default(), &[&[dword], &[lane]])
            };
            let term = if ty == Type::B64 {
                let [low, high] = cx.halves(value).map(|half| read(cx, half));
                cx.pack(low, high)
            } else {
                read(cx, value)
            };
            let one = cx.constant(Type::B64, 1);
            let bit = cx.shl(one, lane);
            let left = cx.xor(state[1], bit);
            Ok((smallvec![cx.flagged(operation, flags, state[0], term), left], cx.unequal(left, 0)))
        })?;
        Ok(state[0])
    }
}
