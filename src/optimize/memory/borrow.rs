//! Lends the index of one access to another. Its flags hold only where its own access has run.

use smallvec::{SmallVec, smallvec};

use super::Shape;
use super::linear::STEPS;
use crate::flat::{Builder, EffectId, Value};
use crate::index::BlockId;
use crate::semantics::{Flags, Generic};

/// Where an access stands. Within a block, effects are numbered in their order.
#[derive(Clone, Copy, Default)]
pub struct Position {
    pub block: BlockId,
    pub id: EffectId,
}

impl Position {
    /// Whether this access has run whenever `other` runs.
    pub fn precedes(self, other: Self, shape: &Shape) -> bool {
        match self.block == other.block {
            true => self.id <= other.id,
            false => shape.dominators.dominates(self.block, other.block),
        }
    }
}

/// The operation and the operands of a value that a wrapping polynomial is read through.
fn arithmetic(builder: &Builder, value: Value) -> Option<(Generic, [Value; 2])> {
    let generics = [Generic::Add, Generic::Sub, Generic::Mul, Generic::Shl];
    generics.into_iter().find_map(|generic| Some((generic, builder.matches(generic, value)?)))
}

/// `earlier` with the flags of only those operations that `index` has as well.
pub fn with_common_flags(builder: &mut Builder, earlier: Value, index: Value) -> Option<Value> {
    let mut own: SmallVec<[Value; 16]> = smallvec![index];
    for next in 0..STEPS as usize {
        let Some(&value) = own.get(next) else { break };
        own.extend(arithmetic(builder, value).into_iter().flat_map(|(_, operands)| operands));
    }
    let mut steps = STEPS;
    without_flags(builder, earlier, &own, &mut steps)
}

/// Leaves the `kept` parts as they are. `None` if there are more other operations than `steps`.
fn without_flags(
    builder: &mut Builder,
    value: Value,
    kept: &[Value],
    steps: &mut u32,
) -> Option<Value> {
    let Some((generic, [a, b])) = arithmetic(builder, value).filter(|_| !kept.contains(&value))
    else {
        return Some(value);
    };
    *steps = steps.checked_sub(1)?;
    let a = without_flags(builder, a, kept, steps)?;
    let b = without_flags(builder, b, kept, steps)?;
    Some(builder.flagged(generic, Flags::empty(), a, b))
}
