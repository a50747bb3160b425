//! The roots of extraction: what the effects, phis and exits demand, and where.

use std::ops::Range;

use egg::Id;

use super::{Builder, Want};
use crate::flat::{Access, Effect, EffectId, EffectKind, Exit, Native, Regions, Value};
use crate::index::BlockId;
use crate::isa::{self, Format, Kind};
use crate::select::extract::SlotId;
use crate::select::homes::{Home, works_on_vgprs};

use crate::semantics::Type;

/// Ranges of the problem's roots, with a root for each operand.
#[derive(Default)]
pub struct Demands {
    /// By effect. An access that may reach LDS on GFX8 has one more root, for M0.
    pub effects: Vec<Range<usize>>,
    /// By block, the inputs of its phis, phi by phi.
    pub phis: Vec<Range<usize>>,
    /// By block.
    pub exits: Vec<Range<usize>>,
    /// By root, the block in which it is needed.
    pub blocks: Vec<BlockId>,
}

impl Builder<'_> {
    pub(super) fn demand_skeleton(
        &mut self,
        is_divergent_branch: impl Fn(usize) -> bool,
    ) -> Demands {
        let function = self.inputs.function;
        let mut demands =
            Demands { effects: vec![0..0; function.effects.len()], ..Demands::default() };
        for (index, block) in function.blocks.iter().enumerate() {
            let here = BlockId::new(index);
            demands.phis.push(self.demanding(|builder| {
                for &phi in &block.phis {
                    for (&input, &from) in function.phi_inputs(phi).iter().zip(&block.predecessors)
                    {
                        builder.demand_phi_input(phi, input, from);
                        demands.blocks.push(from);
                    }
                }
            }));
            for &effect in
                block.effects.iter().filter(|&&effect| !self.inputs.imported.idle[effect])
            {
                demands.effects[effect] = self.demanding(|builder| builder.demand_effect(effect));
            }
            demands.exits.push(self.demanding(|builder| {
                builder.demand_exit(&block.exit, here, is_divergent_branch(index))
            }));
            demands.blocks.resize(self.choices.problem.roots.len(), here);
        }
        demands
    }

    fn demanding(&mut self, demand: impl FnOnce(&mut Self)) -> Range<usize> {
        let start = self.choices.problem.roots.len();
        demand(self);
        start..self.choices.problem.roots.len()
    }

    fn root(&mut self, slot: SlotId) {
        self.choices.problem.roots.push(slot);
    }

    fn root_want(&mut self, want: Want) {
        let slot = self.slot(want);
        self.root(slot);
    }

    fn class_of(&self, value: Value) -> Option<Id> {
        self.inputs.imported.classes[value].map(|class| self.class(class).id)
    }

    /// `accepts` says which constants the user can take as they are.
    fn demand_class(&mut self, class: Option<Id>, home: Home, accepts: impl Fn(u64) -> bool) {
        let Some(class) = class else { return self.root_want(Want::Undefined) };
        let data = self.class(class).data;
        match data.constant().filter(|&bits| accepts(bits)) {
            Some(bits) => self.root_want(Want::Immediate(if data.ty == Type::B1 {
                bits.wrapping_neg()
            } else {
                bits
            })),
            None => {
                let slot = self.class_slot(class, home);
                self.root(slot);
            }
        }
    }

    fn demand_register(&mut self, value: Value, home: Home) {
        self.demand_class(self.class_of(value), home, |_| false);
    }

    /// A divergent value stays in a VGPR, for a waterfall loop to read.
    fn demand_scalar(&mut self, value: Value, kind: Kind) {
        let Some(class) = self.class_of(value) else {
            let slot = if kind == Kind::Sgpr {
                self.constant_slot(0, Type::B32, Home::Sgpr)
            } else {
                self.slot(Want::Immediate(0))
            };
            return self.root(slot);
        };
        let home = if self.class(class).data.uniform { Home::Sgpr } else { Home::Vgpr };
        let accepts = |bits| {
            kind == Kind::Literal || (kind == Kind::Scalar && isa::is_inline(bits, isa::Type::B32))
        };
        self.demand_class(Some(class), home, accepts);
    }

    fn demand_copied(&mut self, class: Option<Id>, home: Home, block: BlockId) {
        let is_scalar =
            |class: &Id| self.class(*class).data.scalar && !self.class(*class).data.is_constant;
        match class.filter(is_scalar) {
            Some(class) if home == Home::Vgpr => {
                self.root_want(Want::CopiedToVgpr(class, self.inputs.outline.loops.depth(block)));
            }
            _ => self.demand_class(class, home, |_| true),
        }
    }

    fn demand_phi_input(&mut self, phi: Value, input: Value, from: BlockId) {
        let homes = self.inputs.homes;
        let class = if homes.is_boolean_dword(phi) {
            self.inputs.imported.dwords[input]
        } else {
            self.class_of(input)
        };
        self.demand_copied(class, homes.of_leaf(phi), from);
    }

    fn demand_exit(&mut self, exit: &Exit, block: BlockId, divergent: bool) {
        match exit {
            Exit::Branch { condition, .. } => {
                match self.class_of(*condition).zip(self.inputs.imported.opposites[block]) {
                    Some(classes) => self.root_want(Want::Condition(classes.into(), divergent)),
                    None => self.root_want(Want::Const(
                        0,
                        Type::B1,
                        if divergent { Home::Mask } else { Home::Scc },
                    )),
                }
            }
            Exit::Return(values) => {
                for (&value, register) in values.iter().zip(&self.inputs.function.interface.results)
                {
                    let home = if register.is_vgpr() { Home::Vgpr } else { Home::Sgpr };
                    self.demand_copied(self.class_of(value), home, block);
                }
            }
            Exit::Jump(_) | Exit::Unreachable => {}
        }
    }

    fn demand_effect(&mut self, id: EffectId) {
        let effect = &self.inputs.function.effects[id];
        match &effect.kind {
            EffectKind::Access(access) => self.demand_access(id, effect, access),
            EffectKind::Native(native) => self.demand_native(effect, native),
            EffectKind::Pseudo(pseudo) => {
                for &operand in &effect.operands {
                    match self.inputs.function.values[operand].ty {
                        Type::B1 if self.class_of(operand).is_none() => {
                            self.root_want(Want::Immediate(0))
                        }
                        Type::B1 => self.demand_class(self.class_of(operand), Home::Mask, |_| true),
                        _ => self.demand_register(
                            operand,
                            if works_on_vgprs(*pseudo) { Home::Vgpr } else { Home::Sgpr },
                        ),
                    }
                }
            }
        }
    }

    fn demand_access(&mut self, id: EffectId, effect: &Effect, access: &Access) {
        let address =
            self.inputs.imported.addresses[id].expect("every access has its address imported");
        self.root_want(Want::Address(self.class(address).id));
        let format = access.opcode.info().format;
        let scalars: &[Kind] = match format {
            Format::Mubuf | Format::Mtbuf => {
                &[Kind::Sgpr, Kind::Sgpr, Kind::Sgpr, Kind::Sgpr, Kind::Scalar]
            }
            Format::Smem => &[Kind::Sgpr; 4],
            _ if access.modifiers.gds => &[Kind::M0],
            _ => &[],
        };
        for (index, &operand) in effect.operands[1..].iter().enumerate() {
            match scalars.get(index) {
                Some(&kind) => self.demand_scalar(operand, kind),
                None => self.demand_register(operand, Home::Vgpr),
            }
        }
        let is_in_lds = (effect.memory.reads | effect.memory.writes).contains(Regions::LOCAL);
        let has_pointers = self.inputs.function.interface.makes_flat_lds_pointers;
        if is_in_lds && (format == Format::Ds || has_pointers) && !self.target.is_gfx9() {
            self.root_want(Want::Const(Type::B32.mask(), Type::B32, Home::Sgpr));
        }
    }

    fn demand_native(&mut self, effect: &Effect, native: &Native) {
        let kinds = native.opcode.info().sources.iter().map(|slot| slot.kind).chain([Kind::Vgpr]);
        let kinds = kinds.zip(&native.shape).flat_map(|(kind, &dwords)| {
            let kind = if kind == Kind::Scalar && dwords > 1 { Kind::Sgpr } else { kind };
            std::iter::repeat_n(kind, dwords.into())
        });
        for (index, (kind, &operand)) in kinds.zip(&effect.operands).enumerate() {
            match kind {
                // Only the first source may take the constant bus, and only if M0 does not.
                Kind::Any
                    if native.modifiers.dpp.is_none()
                        && index == 0
                        && !native.opcode.moves_relative() =>
                {
                    self.demand_scalar(operand, Kind::Scalar);
                }
                Kind::Any if native.modifiers.dpp.is_none() => {
                    let is_inline = |bits| isa::is_inline(bits, isa::Type::B32);
                    self.demand_class(self.class_of(operand), Home::Vgpr, is_inline);
                }
                Kind::Vgpr | Kind::Any => self.demand_register(operand, Home::Vgpr),
                _ => self.demand_scalar(operand, kind),
            }
        }
    }
}
