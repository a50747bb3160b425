//! Applies a scalar operation to each element of its operands, in each lane.

use rustc_hash::FxHashSet;
use smallvec::{SmallVec, smallvec};

use super::batch::Batch;
use super::cell::{Cell, ones};
use super::column::{Column, Columns, all_uniform};
use super::control::At;
use super::inexact::{Latitude, Product};
use super::scalar::{self, Scalar};
use super::tape::Kind;
use super::{Run, Stop};
use crate::ir::{
    ArithmeticIntrinsic, BinaryOperation, Cast, Flags, FloatIntrinsic, Function, Instruction,
    IntegerIntrinsic, Intrinsic, Module, Operation, Reduction, TypeId, Value,
};
use crate::semantics::ir::{Shape, Step, widen};
use crate::semantics::{Bits, Domain, Float};
use crate::sim::world::lanes::{self, LANES};

const TOO_WIDE: Stop = Stop::Unsupported("arithmetic on more than 128 bits");

/// A multiplication that may be fused into the addition that uses it.
struct Fusable {
    factors: [Columns; 2],
    width: u32,
    negated: bool,
    /// Which operand of the addition it is.
    position: usize,
}

impl<'a> Run<'a, '_> {
    pub(super) fn elementwise(&mut self, at: &At<'a>) -> Result<Columns, Stop> {
        let types = &self.module.types;
        let operands: SmallVec<[_; 4]> =
            at.operand_types.iter().map(|&ty| types.scalar(ty)).collect();
        let scalar = self.scalar_of(at, at.operation, &operands, at.ty)?;
        let products = self.fusable_products(at)?;
        let (mut firsts, mut seconds) = (Columns::new(), Columns::new());
        for element in 0..at.operands[0].len() {
            let columns: SmallVec<[_; 4]> =
                at.operands.iter().map(|all| &all[element % all.len()]).collect();
            let (mut first, second) =
                self.apply(at.mask, &scalar, &columns, (&products, element))?;
            self.record(&mut first, scalar.step.width, || {
                // Inputs that made two pointers equal might break a promise of `noalias`.
                types.address_space(operands[0]).is_none().then_some(())?;
                let widths = scalar.operands.iter().map(|operand| operand.0);
                let operands = columns.iter().copied().cloned().zip(widths).collect();
                Some((Kind::Step(scalar.step, at.site(element)?), operands))
            });
            let assumed =
                self.choices.assumptions.iter().find(|it| Some(it.site) == at.site(element));
            firsts.push(assumed.map_or(first, |it| Column::uniform(Cell::exact(it.bits))));
            seconds.extend(second);
        }
        firsts.extend(seconds);
        Ok(firsts)
    }

    pub(super) fn scalar_of(
        &self,
        at: &At<'a>,
        operation: Operation,
        operands: &[TypeId],
        result: TypeId,
    ) -> Result<Scalar, Stop> {
        let (types, interface) = (&self.module.types, self.interpreter.interface);
        let step = Step::new(types, operation, at.flags, operands[0], result);
        let operands: SmallVec<_> =
            operands.iter().map(|&ty| (types.bits(ty), types.float(ty))).collect();
        if step.width > 128 || operands.iter().any(|&(width, _)| width > 128) {
            return Err(TOO_WIDE);
        }
        let second = types.member(result, 1).filter(|_| types.is_aggregate(result));
        Ok(Scalar {
            step,
            operands,
            second_width: second.map(|ty| types.bits(types.scalar(ty))),
            machine: self.interpreter.machine(),
            denormals: [interface.settings.denormals32, interface.settings.denormals16_64],
            latitude: step.result.map(|_| self.latitude(at)).unwrap_or_default(),
        })
    }

    fn latitude(&self, at: &At<'a>) -> Latitude {
        let Some((function, id)) = at.source else { return Latitude::default() };
        let instruction = &function.instructions[id];
        let mut inputs = self.inputs(function, instruction);
        let shares = |flag, input: &Instruction| (at.flags & self.flags_of(input)).contains(flag);
        let is_root = |operation| {
            matches!(
                operation,
                Operation::Intrinsic(
                    Intrinsic::Float(FloatIntrinsic::Sqrt)
                        | Intrinsic::Arithmetic(ArithmeticIntrinsic::Sqrt)
                )
            )
        };
        Latitude {
            site: instruction.span.start,
            ulps: self.module.allowed_error(function, instruction).unwrap_or(0.0).into(),
            fuses_root: inputs
                .any(|input| is_root(input.operation) && shares(Flags::CONTRACT, input)),
            reorders: at.flags.contains(Flags::REASSOC)
                && self.reordered_sites(function).contains(&instruction.span.start),
        }
    }

    fn inputs(
        &self,
        function: &'a Function,
        instruction: &'a Instruction,
    ) -> impl Iterator<Item = &'a Instruction> + use<'a> {
        let (module, operands) = (self.module, function.operands(instruction));
        operands.iter().filter_map(move |&value| Some(origin(module, function, value)?.0))
    }

    /// Every link of a chain with `reassoc`. The first counts too: it may round a digit away.
    fn reordered_sites(&self, function: &'a Function) -> &'a FxHashSet<u32> {
        let may_reorder = |instruction: &Instruction| {
            self.flags_of(instruction).contains(Flags::REASSOC)
                && is_reorderable(instruction.operation)
        };
        self.running_frame().plan.reordered_sites.get_or_init(|| {
            let mut sites = FxHashSet::default();
            for user in function.instructions.iter().filter(|user| may_reorder(user)) {
                for input in self.inputs(function, user).filter(|input| may_reorder(input)) {
                    sites.extend([user.span.start, input.span.start]);
                }
            }
            sites
        })
    }

    fn fusable_products(&mut self, at: &At<'a>) -> Result<SmallVec<[Fusable; 2]>, Stop> {
        let mut products = SmallVec::new();
        let (
            Operation::Binary(BinaryOperation::FAdd | BinaryOperation::FSub),
            Some((function, id)),
        ) = (at.operation, at.source.filter(|_| at.flags.contains(Flags::CONTRACT)))
        else {
            return Ok(products);
        };
        for (position, &value) in function.operands(&function.instructions[id]).iter().enumerate() {
            if let Some((product, negated)) = origin(self.module, function, value)
                && product.operation == Operation::Binary(BinaryOperation::FMul)
                && self.flags_of(product).contains(Flags::CONTRACT)
                && let [left, right] = *function.operands(product)
            {
                let width = self.module.types.bits(self.module.types.scalar(product.ty));
                let factors = [self.value(left)?, self.value(right)?];
                products.push(Fusable { factors, width, negated, position });
            }
        }
        Ok(products)
    }

    /// One element: its result, and the second field if it has one.
    fn apply(
        &mut self,
        mask: u64,
        scalar: &Scalar,
        operands: &[&Column],
        (fusable, element): (&[Fusable], usize),
    ) -> Result<(Column, Option<Column>), Stop> {
        let factors = fusable.iter().flat_map(|product| &product.factors).map(|all| &all[element]);
        let is_uniform = all_uniform(operands.iter().copied().chain(factors));
        let (live, mut undefined) = (self.wave.live, false);
        let mut seconds = scalar.second_width.map(|_| vec![Cell::POISON; LANES]);
        // A live lane is sure to have been computed by the machine.
        let asked = if is_uniform && mask & live != 0 { mask & live } else { mask };
        let batch = (!is_uniform && fusable.is_empty())
            .then(|| Batch::of(scalar, operands, mask, &self.choices.guide))
            .flatten();
        let by_itself = |lane: usize| {
            self.observed.lane_steps += 1;
            let mut cells = [Cell::POISON; 4];
            cells.iter_mut().zip(operands).for_each(|(cell, column)| *cell = column.get(lane));
            let product = |one: &Fusable| {
                let [left, right] = one.factors.each_ref().map(|all| all[element].get(lane));
                let factors = [left, right].map(|cell| Bits::new(one.width, cell.bits));
                Product { factors, negated: one.negated, position: one.position }
            };
            let products: SmallVec<[_; 2]> = fusable.iter().map(product).collect();
            let mut chooser = self.choices.guide.for_item(self.wave.item(lane), &products);
            let results = scalar.evaluate(&cells[..operands.len()], &mut chooser);
            undefined |= results.is_none() && lanes::is_active(live, lane);
            let [first, second] = results.unwrap_or([Cell::POISON; 2]);
            if let Some(seconds) = &mut seconds {
                seconds[lane] = second;
            }
            first
        };
        let first = match &batch {
            Some(batch) => {
                Column::from_words(batch.values.values(), batch.settled, mask, by_itself)
            }
            None => Column::build(asked, is_uniform, by_itself),
        };
        if undefined {
            return Err(Stop::Undefined("a division is by zero or overflows"));
        }
        Ok((first, seconds.map(|cells| Column::build(asked, is_uniform, |lane| cells[lane]))))
    }

    fn apply_once(
        &mut self,
        mask: u64,
        scalar: &Scalar,
        operands: &[&Column],
    ) -> Result<Column, Stop> {
        Ok(self.apply(mask, scalar, operands, (&[], 0))?.0)
    }

    pub(super) fn target_arithmetic(
        &mut self,
        at: &At<'a>,
        which: ArithmeticIntrinsic,
    ) -> Result<Columns, Stop> {
        use ArithmeticIntrinsic::*;
        match which {
            // Each half depends on one operand, whatever the other is.
            CvtPkRtz | CvtPkNormI16 | CvtPkNormU16 | CvtPkI16 | CvtPkU16 => {
                let scalar = self.scalar_of(at, at.operation, &at.operand_types[..1], at.ty)?;
                (0..2).map(|half| self.apply_once(at.mask, &scalar, &[at.scalar(half)])).collect()
            }
            FDot2 | SDot2 | UDot2 => {
                let whole: Vec<_> = Shape::pieces(32, 32, 0, TypeId::I32).collect();
                let halves = &self.shape(at.operand_types[0]).leaves;
                let [a, b] =
                    [0, 1].map(|index| self.repack(at.mask, &at.operands[index], halves, &whole));
                let types = [TypeId::I32, TypeId::I32, at.ty, TypeId::I1];
                let scalar = self.scalar_of(at, at.operation, &types, at.ty)?;
                Ok(smallvec![self.apply_once(
                    at.mask,
                    &scalar,
                    &[&a[0], &b[0], at.scalar(2), at.scalar(3)]
                )?])
            }
            _ => self.elementwise(at),
        }
    }

    pub(super) fn reduce(&mut self, at: &At<'a>, reduction: Reduction) -> Result<Columns, Stop> {
        let mut scalar = self.scalar_of(at, reducing(reduction), &[at.ty; 2], at.ty)?;
        scalar.latitude.reorders = at.flags.contains(Flags::REASSOC);
        let mut elements = at.operands.iter().flatten();
        let mut result = elements.next().ok_or(TOO_WIDE)?.clone();
        for element in elements {
            result = self.apply_once(at.mask, &scalar, &[&result, element])?;
        }
        Ok(smallvec![result])
    }

    /// What the fast-math flags of a `select` or a `phi` make of its value.
    pub(super) fn with_fast_math(
        &self,
        flags: Flags,
        ty: TypeId,
        mask: u64,
        mut columns: Columns,
    ) -> Columns {
        const NANS: u16 = 0x3;
        const INFINITIES: u16 = 0x204;
        let Some(format) = self.module.types.float(ty) else { return columns };
        let classes = |flag, classes| if flags.contains(flag) { classes } else { 0 };
        let excluded = classes(Flags::NNAN, NANS) | classes(Flags::NINF, INFINITIES);
        self.restrict(ty, mask, &mut columns, &[], excluded);
        if flags.contains(Flags::NSZ) {
            for column in &mut columns {
                *column = column.map(mask, |cell| scalar::with_either_zero(cell, format));
            }
        }
        columns
    }

    /// Makes poison of integers outside all the `ranges`, and of floats in the `excluded` classes.
    pub(super) fn restrict(
        &self,
        ty: TypeId,
        mask: u64,
        columns: &mut Columns,
        ranges: &[(u128, u128)],
        excluded: u16,
    ) {
        if ranges.is_empty() && excluded == 0 {
            return;
        }
        for (column, leaf) in columns.iter_mut().zip(&self.shape(ty).leaves) {
            let format = self.module.types.float(leaf.ty);
            let holds = |bits: u128, &(low, high): &(u128, u128)| {
                bits.wrapping_sub(low) & ones(leaf.width)
                    < high.wrapping_sub(low) & ones(leaf.width)
            };
            let is_allowed = |cell: Cell| match format {
                Some(_) => {
                    let float = widen(Bits::new(leaf.width, cell.bits), format);
                    !float.is_in_class(Bits::constant(16, excluded.into())).is_true()
                }
                None => cell.open == 0 && ranges.iter().any(|range| holds(cell.bits, range)),
            };
            *column = column.map(mask, |cell| if is_allowed(cell) { cell } else { Cell::POISON });
        }
    }
}

/// The instruction behind a value, past negations and extensions, and whether it is negated.
fn origin<'f>(
    module: &Module,
    function: &'f Function,
    mut value: Value,
) -> Option<(&'f Instruction, bool)> {
    let mut negated = false;
    loop {
        let Value::Instruction(id) = value else { return None };
        let instruction = &function.instructions[id];
        let is_zero = |value| {
            module
                .constant_bits(value)
                .is_some_and(|bits| bits << (129 - module.types.bits(instruction.ty)) == 0)
        };
        (value, negated) = match (instruction.operation, function.operands(instruction)) {
            (Operation::FNeg, &[operand]) => (operand, !negated),
            (Operation::Binary(BinaryOperation::FSub), &[zero, operand]) if is_zero(zero) => {
                (operand, !negated)
            }
            (Operation::Cast(Cast::FpExt), &[operand]) => (operand, negated),
            _ => return Some((instruction, negated)),
        };
    }
}

fn is_reorderable(operation: Operation) -> bool {
    match operation {
        Operation::Binary(binary) => binary.is_float(),
        Operation::Intrinsic(Intrinsic::Float(which)) => {
            matches!(which, FloatIntrinsic::Fma | FloatIntrinsic::FMulAdd)
        }
        _ => false,
    }
}

fn reducing(reduction: Reduction) -> Operation {
    let integer = |which| Operation::Intrinsic(Intrinsic::Integer(which));
    let float = |which| Operation::Intrinsic(Intrinsic::Float(which));
    match reduction {
        Reduction::Add => Operation::Binary(BinaryOperation::Add),
        Reduction::Mul => Operation::Binary(BinaryOperation::Mul),
        Reduction::And => Operation::Binary(BinaryOperation::And),
        Reduction::Or => Operation::Binary(BinaryOperation::Or),
        Reduction::Xor => Operation::Binary(BinaryOperation::Xor),
        Reduction::FAdd => Operation::Binary(BinaryOperation::FAdd),
        Reduction::FMul => Operation::Binary(BinaryOperation::FMul),
        Reduction::SMax => integer(IntegerIntrinsic::SMax),
        Reduction::SMin => integer(IntegerIntrinsic::SMin),
        Reduction::UMax => integer(IntegerIntrinsic::UMax),
        Reduction::UMin => integer(IntegerIntrinsic::UMin),
        Reduction::FMax => float(FloatIntrinsic::MaxNum),
        Reduction::FMin => float(FloatIntrinsic::MinNum),
        Reduction::FMaximum => float(FloatIntrinsic::Maximum),
        Reduction::FMinimum => float(FloatIntrinsic::Minimum),
    }
}
