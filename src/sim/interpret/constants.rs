//! The values of constants.

use super::cell::{Cell, ones};
use super::column::{Column, Columns};
use super::control::At;
use super::plan::Reach;
use super::{Run, Stop};
use crate::ir::{Constant, ConstantId, ConstantKind, TypeId};

impl Run<'_, '_> {
    pub(super) fn constant(&mut self, id: ConstantId) -> Result<Columns, Stop> {
        if let Some(columns) = &self.constants[id] {
            return Ok(columns.clone());
        }
        let columns = self.evaluate_constant(&self.module.constants[id])?;
        self.constants[id] = Some(columns.clone());
        Ok(columns)
    }

    fn evaluate_constant(
        &mut self,
        &Constant { ty, ref kind }: &Constant,
    ) -> Result<Columns, Stop> {
        let exact = |bits: u128| Column::uniform(Cell::exact(bits));
        Ok(match kind {
            &ConstantKind::Bits(bits) => self.integer(ty, &[bits as u64, (bits >> 64) as u64]),
            ConstantKind::WideBits(words) => self.integer(ty, words),
            ConstantKind::Zero => self.filled(ty, |_| Cell::exact(0u8)),
            ConstantKind::Undef | ConstantKind::Function(_) => self.filled(ty, Cell::any),
            ConstantKind::Poison => self.filled(ty, |_| Cell::POISON),
            ConstantKind::Bytes(bytes) => bytes.iter().map(|&byte| exact(byte.into())).collect(),
            ConstantKind::Metadata(_) => Columns::new(),
            &ConstantKind::Global(id) => Columns::from_iter([exact(self.variable(id)?.into())]),
            ConstantKind::Aggregate(members) => {
                let mut columns = Columns::new();
                for &member in members {
                    columns.extend(self.constant(member)?);
                }
                columns
            }
            &ConstantKind::Expression { operation, flags, ref operands } => {
                let at = At {
                    operation,
                    flags,
                    ty,
                    operands: operands
                        .iter()
                        .map(|&id| self.constant(id))
                        .collect::<Result<_, _>>()?,
                    operand_types: operands
                        .iter()
                        .map(|&id| self.module.constants[id].ty)
                        .collect(),
                    mask: !0,
                    reach: Reach::Exact,
                    source: None,
                };
                self.execute(&at, !0)?
            }
        })
    }

    fn integer(&self, ty: TypeId, words: &[u64]) -> Columns {
        let word = |index: usize| u128::from(words.get(index).copied().unwrap_or(0));
        let leaves = self.shape(ty).leaves.iter();
        let bits = leaves.map(|leaf| {
            let first = leaf.offset as usize / 64;
            (word(first) | word(first + 1) << 64) & ones(leaf.width)
        });
        bits.map(|bits| Column::uniform(Cell::exact(bits))).collect()
    }
}
