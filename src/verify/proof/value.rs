//! IR values as lists of symbolic scalars, and the operations that only rearrange them.

use itertools::Itertools;

use crate::ir::{ConstantId, ConstantKind, Module, TypeId, Types};
use crate::prove::Term;
use crate::semantics::Domain;
use crate::semantics::ir::{Leaf, Shape};

const MOST_BYTES: u64 = 512;

#[derive(Clone, Copy)]
pub(super) struct Scalar {
    pub bits: Term,
    pub poison: Term,
}

impl Scalar {
    pub fn defined(bits: Term) -> Self {
        Self { bits, poison: Term::truth(false) }
    }

    pub fn poisoned_by(self, condition: Term) -> Self {
        Self { poison: self.poison | condition, ..self }
    }

    pub fn choose(condition: Term, then: Self, otherwise: Self) -> Self {
        Self {
            bits: condition.select(then.bits, otherwise.bits),
            poison: condition.select(then.poison, otherwise.poison),
        }
    }
}

/// The scalars of a type, if they are few and narrow enough for a proof.
pub(super) fn layout(types: &Types, ty: TypeId) -> Option<Vec<Leaf>> {
    let leaves = (types.store_size(ty) <= MOST_BYTES).then(|| Shape::of(types, ty).leaves)?;
    leaves.iter().all(|leaf| leaf.width == types.bits(leaf.ty)).then_some(leaves)
}

/// `undef` becomes zero, which is one of the values that it allows.
pub(super) fn constant(module: &Module, id: ConstantId) -> Option<Vec<Scalar>> {
    let constant = &module.constants[id];
    let leaves = layout(&module.types, constant.ty)?;
    let each = |value, poison| {
        let scalar = |leaf: &Leaf| Scalar {
            bits: Term::constant(leaf.width, value),
            poison: Term::truth(poison),
        };
        Some(leaves.iter().map(scalar).collect())
    };
    match &constant.kind {
        &ConstantKind::Bits(bits) => each(bits, false),
        ConstantKind::Zero | ConstantKind::Undef => each(0, false),
        ConstantKind::Poison => each(0, true),
        ConstantKind::Aggregate(members) => {
            let members = members.iter().map(|&member| self::constant(module, member));
            Some(members.collect::<Option<Vec<_>>>()?.concat())
        }
        _ => None,
    }
}

/// The scalar that lies in `width` bits from `low` up, when `scalars` are laid end to end.
pub(super) fn slice(scalars: &[Scalar], low: u32, width: u32) -> Option<Scalar> {
    let mut start = 0;
    let parts = scalars.iter().filter_map(|scalar| {
        let (first, end) = (start, start + scalar.bits.width());
        start = end;
        let (from, to) = (low.max(first), (low + width).min(end));
        (from < to)
            .then(|| Scalar { bits: scalar.bits.extract(from - first, to - from), ..*scalar })
    });
    parts.reduce(|low, high| Scalar {
        bits: low.bits.concat(high.bits),
        poison: low.poison | high.poison,
    })
}

pub(super) fn bitcast(scalars: &[Scalar], to: &[Leaf]) -> Option<Vec<Scalar>> {
    to.iter().map(|leaf| slice(scalars, leaf.offset as u32, leaf.width)).collect()
}

fn is_index(index: Scalar, position: usize) -> Term {
    index.bits.zext(index.bits.width().max(32)).is(position as i128)
}

pub(super) fn extract_element(vector: &[Scalar], index: Scalar) -> Scalar {
    let beyond = vector[0].poisoned_by(Term::truth(true));
    let pick =
        |others, (position, &element)| Scalar::choose(is_index(index, position), element, others);
    vector.iter().enumerate().fold(beyond, pick).poisoned_by(index.poison)
}

pub(super) fn insert_element(vector: &[Scalar], new: Scalar, index: Scalar) -> Vec<Scalar> {
    let hits = (0..vector.len()).map(|position| is_index(index, position)).collect_vec();
    let poison = index.poison | !hits.iter().fold(Term::truth(false), |any, &hit| any | hit);
    vector
        .iter()
        .zip(hits)
        .map(|(&old, hit)| Scalar::choose(hit, new, old).poisoned_by(poison))
        .collect()
}

/// Which of an aggregate's scalars make up the member at a path of constant indices.
pub(super) fn member(
    types: &Types,
    mut ty: TypeId,
    path: &[Vec<Scalar>],
) -> Option<std::ops::Range<usize>> {
    let mut first = 0;
    for index in path {
        let index = index[0].bits.known()? as u64;
        for earlier in 0..index {
            first += layout(types, types.member(ty, earlier)?)?.len();
        }
        ty = types.member(ty, index)?;
    }
    Some(first..first + layout(types, ty)?.len())
}
