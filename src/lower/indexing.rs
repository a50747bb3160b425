//! Reaches a register among several by M0, where all lanes agree on the index.
//!
//! That is known only once the function is lowered. So the first lowering selects among the
//! registers and notes each index, and a second is made if any turns out to be uniform.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::{Lowering, Parts};
use crate::analysis::Divergence;
use crate::diagnostic::Span;
use crate::flat::{Function, Memory, Value};
use crate::index::BlockId;
use crate::isa::{Modifiers, Opcode};
use crate::semantics::Type;

/// Among fewer elements, selects cost no more.
const FEWEST_TO_READ: usize = 8;
const FEWEST_TO_WRITE: usize = 5;
/// The longest row of registers that is indexed. A callable function has gaps after its first 40.
const WIDEST: usize = 32;
const WIDEST_IN_CALLABLE: usize = 16;

/// An access at a variable index.
pub(super) struct Site {
    span: Span,
    block: BlockId,
    index: Value,
}

/// The element of `parts` at `index`. Elements have `length` parts, and begin every `stride`.
#[derive(Clone, Copy)]
pub(super) struct Element<'a> {
    pub parts: &'a [Value],
    pub index: Value,
    pub stride: usize,
    pub length: usize,
}

/// The IR instructions whose index is uniform, wherever they were inlined.
pub(super) fn uniform_places(function: &Function, sites: &[Site]) -> FxHashSet<Span> {
    let mut places: FxHashSet<Span> = sites.iter().map(|site| site.span).collect();
    if !sites.is_empty() {
        let divergence = Divergence::of(function);
        for &Site { span, block, index } in sites {
            let has_left = divergence.loop_left(divergence.home(index), block).is_some();
            if divergence.is_divergent(index) || has_left {
                places.remove(&span);
            }
        }
    }
    places
}

/// The registers of an [`Element`]: its dword `n` is the one at `offset` in `dwords[n..][..reach]`.
struct Row {
    dwords: Parts,
    offset: Value,
    reach: usize,
    length: usize,
}

impl Lowering<'_> {
    /// `None` where selects have to do.
    pub(super) fn read_indexed(&mut self, element: Element) -> Option<Parts> {
        let Row { dwords, offset, reach, length } = self.row(element, FEWEST_TO_READ)?;
        let read = |first: usize| {
            self.move_relative(Opcode::v_movrels_b32, &[&dwords[first..][..reach], &[offset]], 1)[0]
        };
        let read: Parts = (0..length).map(read).collect();
        Some(self.regroup(&read, self.ty(element.parts[0])))
    }

    /// The parts with the element replaced by `new`.
    pub(super) fn write_indexed(&mut self, element: Element, new: &[Value]) -> Option<Parts> {
        let Row { mut dwords, offset, reach, .. } = self.row(element, FEWEST_TO_WRITE)?;
        for (first, dword) in self.ungroup(new).into_iter().enumerate() {
            let old = &mut dwords[first..][..reach];
            let sources = [&[dword], &[offset], &*old];
            let written = self.move_relative(Opcode::v_movreld_b32, &sources, reach);
            old.copy_from_slice(&written);
        }
        Some(self.regroup(&dwords, self.ty(element.parts[0])))
    }

    fn row(&mut self, element: Element, fewest: usize) -> Option<Row> {
        let Element { parts, index, stride, length } = element;
        let width = match self.ty(*parts.first()?) {
            Type::B32 => 1,
            Type::B64 => 2,
            Type::B1 | Type::B16 => return None,
        };
        let (interface, last) = (&self.function.interface, (parts.len() - length) / stride);
        let widest = if interface.convention.is_entry() { WIDEST } else { WIDEST_IN_CALLABLE };
        if length == 0
            || last == 0
            || width * parts.len() > widest.min(interface.budget.vgprs as usize / 2)
        {
            return None;
        }
        // Selects of what is undefined or the same fold away.
        let selected = parts.iter().filter(|&&part| !self.is_undef(part)).unique().count();
        if selected < fewest * length {
            return None;
        }
        if !self.uniform_places.contains(&self.span) {
            self.sites.push(Site { span: self.span, block: self.block, index });
            return None;
        }
        // Out of range the result is poison, but no other register may be touched.
        let index = self.umin(index, last as u32);
        let offset = self.mul(index, (width * stride) as u32);
        let (reach, length) = (width * stride * last + 1, width * length);
        Some(Row { dwords: self.ungroup(parts), offset, reach, length })
    }

    fn move_relative(&mut self, opcode: Opcode, sources: &[&[Value]], results: usize) -> Parts {
        self.native(opcode, Modifiers::default(), sources, results, Memory::default())
    }

    fn ungroup(&mut self, parts: &[Value]) -> Parts {
        match self.ty(parts[0]) {
            Type::B64 => parts.iter().flat_map(|&part| self.halves(part)).collect(),
            _ => parts.into(),
        }
    }

    fn regroup(&mut self, dwords: &[Value], ty: Type) -> Parts {
        match ty {
            Type::B64 => dwords.chunks(2).map(|pair| self.pack(pair[0], pair[1])).collect(),
            _ => dwords.into(),
        }
    }
}
