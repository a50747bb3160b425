//! Writes an effect as one instruction, with its operands in the table's order.

use smallvec::SmallVec;

use super::Writer;
use crate::flat::{Access, AccessKind, Effect, EffectId, EffectKind, Native, Pseudo};
use crate::isa::{Format, Kind, Modifiers};
use crate::machine::{Inst, Op, Operand, Origin, Temp, Temps};
use crate::select::choices::Recipe;
use crate::select::extract::SlotId;
use crate::select::homes::Home;
use crate::select::import::pair_unit;
use crate::semantics::{Mode, Space};

type Sources = SmallVec<[Operand; 3]>;

/// The registers and the immediate of a chosen address mode.
struct Address {
    vector: Operand,
    scalar_base: Operand,
    scalar_offset: Operand,
    immediate: i32,
}

/// One operand of dwords, or a lone constant as it is.
fn tuple(dwords: &[Operand]) -> Operand {
    match dwords {
        [] => Operand::Off,
        [Operand::Const(bits)] => Operand::Const(*bits),
        _ => Operand::Temps(
            dwords.iter().map(|dword| dword.temps().next().unwrap_or(Temp::UNDEF)).collect(),
        ),
    }
}

fn take<'a>(operands: &mut &'a [Operand], count: usize) -> &'a [Operand] {
    operands.split_off(..count.min(operands.len())).unwrap_or_default()
}

impl Writer<'_> {
    pub(super) fn effect(&mut self, id: EffectId) {
        let effect = &self.inputs.function.effects[id];
        let roots = self.roots(self.decisions.demands.effects[id].clone());
        let operands: SmallVec<[Operand; 16]> =
            roots.iter().map(|&root| self.operand(root)).collect();
        let (op, modifiers, sources) = match &effect.kind {
            EffectKind::Access(access) => {
                let (modifiers, sources) =
                    access_operands(effect, access, self.address(roots[0]), &operands[1..]);
                (Op::Real(access.opcode), modifiers, sources)
            }
            EffectKind::Native(native) => {
                (Op::Real(native.opcode), native.modifiers, native_sources(native, &operands))
            }
            EffectKind::Pseudo(pseudo) => {
                let sources = match pseudo {
                    Pseudo::SpillBase => operands.chunks(4).map(tuple).collect(),
                    _ => operands
                        .iter()
                        .map(|operand| {
                            if *operand == Operand::Off {
                                Operand::temp(Temp::UNDEF)
                            } else {
                                operand.clone()
                            }
                        })
                        .collect(),
                };
                (Op::Pseudo(*pseudo), Modifiers::default(), sources)
            }
        };
        let defs = self.effect_defs(effect, op, &sources);
        let origin = Origin {
            choice: roots
                .first()
                .filter(|_| matches!(effect.kind, EffectKind::Access(_)))
                .map(|root| root.0),
            span: effect.span,
        };
        self.insts.push(Inst {
            op,
            defs,
            sources,
            modifiers: modifiers.into(),
            memory: effect.memory,
            origin,
        });
    }

    fn effect_defs(
        &mut self,
        effect: &Effect,
        op: Op,
        sources: &[Operand],
    ) -> SmallVec<[Operand; 2]> {
        let mut results: Temps =
            effect.results.iter().flat_map(|&result| self.leaf_temps(result)).collect();
        let mut defs = SmallVec::new();
        if results.is_empty() {
            return defs;
        }
        let Op::Real(opcode) = op else { return SmallVec::from_elem(Operand::Temps(results), 1) };
        let info = opcode.info();
        let tied = info.tied_source(1, sources.len()).map_or(0, |index| match &sources[index] {
            Operand::Temps(temps) => temps.len(),
            _ => 0,
        });
        let unread = tied.max(info.defs[0].ty.dwords().into()).saturating_sub(results.len());
        results.extend(self.new_temps(Home::of_result(info.defs[0].kind), unread).iter().copied());
        defs.push(Operand::Temps(results));
        defs.resize(info.defs.len(), Operand::Off);
        defs
    }

    fn address(&mut self, mut slot: SlotId) -> Address {
        while let Recipe::Same(other) = self.recipe(slot) {
            slot = other;
        }
        let Recipe::Address(mode, registers, immediate) = self.recipe(slot) else {
            unreachable!("an address slot offers only modes and edges")
        };
        let [first, second] =
            registers.map(|register| register.map_or(Operand::Off, |slot| self.operand(slot)));
        let (vector, scalar_base, scalar_offset) = match mode {
            Mode::Sgpr | Mode::SgprSgpr => (Operand::Off, first, second),
            Mode::SgprVgpr => (second, first, Operand::Off),
            Mode::At | Mode::Imm | Mode::Vgpr => (first, Operand::Off, Operand::Off),
        };
        Address { vector, scalar_base, scalar_offset, immediate }
    }
}

fn native_sources(native: &Native, mut operands: &[Operand]) -> Sources {
    native.shape.iter().map(|&dwords| tuple(take(&mut operands, dwords.into()))).collect()
}

fn access_operands(
    effect: &Effect,
    access: &Access,
    address: Address,
    mut rest: &[Operand],
) -> (Modifiers, Sources) {
    let info = access.opcode.info();
    let mut modifiers = access.modifiers;
    if access.space == Space::LocalPair {
        let units = address.immediate / pair_unit(access) as i32;
        modifiers.offset += units;
        modifiers.offset1 += units as u8;
    } else {
        modifiers.offset = address.immediate;
    }
    if access.kind == AccessKind::Atomic && info.format != Format::Ds {
        modifiers.glc = !effect.results.is_empty();
    }
    let m0 = match effect.operands.len() == rest.len() {
        _ if modifiers.gds => rest.split_off_first(),
        true => rest.split_off_last(),
        false => None,
    };
    let mut sources = Sources::new();
    match info.format {
        Format::Smem if access.space == Space::Scalar => {
            sources.extend([address.scalar_base, address.scalar_offset])
        }
        Format::Smem => sources.extend([tuple(take(&mut rest, 4)), address.scalar_base]),
        Format::Mubuf | Format::Mtbuf => {
            let (descriptor, soffset) = (tuple(take(&mut rest, 4)), tuple(take(&mut rest, 1)));
            modifiers.offen = address.vector != Operand::Off;
            let mut vector: SmallVec<[Operand; 2]> = take(&mut rest, modifiers.idxen.into()).into();
            vector.extend(modifiers.offen.then_some(address.vector));
            sources.extend([tuple(&vector), descriptor, soffset]);
        }
        Format::Ds => {
            sources.push(address.vector);
            for slot in info.sources[1..].iter().filter(|slot| slot.kind != Kind::M0) {
                sources.push(tuple(take(&mut rest, slot.ty.dwords().into())));
            }
        }
        _ => sources.extend([address.vector, address.scalar_base]),
    }
    if !rest.is_empty() {
        sources.push(tuple(rest));
    }
    sources.extend(m0.cloned());
    (modifiers, sources)
}
