//! The intrinsics of the graphics stages: interpolation, exports, kills and the launch mask.

use super::{Lowered, Lowering};
use crate::abi::Convention;
use crate::flat::{
    Builder, Effect, EffectKind, Function, Memory, Pseudo, Regions, Replacements, Value, Values,
};
use crate::ir::{self, Interpolation};
use crate::isa::{Feature, Modifiers, Opcode};
use crate::semantics::Type;

/// What `v_interp_mov_f32` reads for the value at the first vertex.
const PARAMETER_P0: u8 = 2;

/// Whether helper lanes may be switched on for some part of the function.
fn may_have_helpers(function: &Function) -> bool {
    let is_pixel = function.interface.convention == Convention::Pixel;
    let needs_them = |effect: &Effect| match &effect.kind {
        EffectKind::Native(native) => {
            is_pixel && native.opcode.info().image.is_some_and(|it| it.needs_whole_quad())
        }
        kind => *kind == EffectKind::Pseudo(Pseudo::Wqm),
    };
    is_pixel && function.interface.settings.whole_quad_results
        || function.effects.iter().any(needs_them)
}

/// Without helpers, every lane that runs is live.
pub(super) fn settle_live_masks(function: &mut Function, replacements: &mut Replacements) {
    let queries =
        function.effects.iter().filter(|it| it.kind == EffectKind::Pseudo(Pseudo::LiveMask));
    let masks: Values = queries.map(|query| query.results[0]).collect();
    if masks.is_empty() || may_have_helpers(function) {
        return;
    }
    let mut builder = Builder::new(function);
    masks.into_iter().for_each(|mask| replacements.insert(mask, builder.boolean(true)));
}

impl Lowering<'_> {
    pub fn interpolate(
        &mut self,
        interpolation: Interpolation,
        operands: &[ir::Value],
    ) -> Lowered<Value> {
        use Interpolation::*;
        let (values, rest) =
            operands.split_at(if matches!(interpolation, P2 | P2F16) { 2 } else { 1 });
        let (channel, attribute) = (self.immediate(rest[0]), self.immediate(rest[1]));
        if channel > 3 || attribute > 63 {
            return Err(self.refuse("an attribute is at most 63, and its channel at most 3"));
        }
        let plain = Modifiers {
            channel: channel as u8,
            attribute: attribute as u8,
            ..Modifiers::default()
        };
        let is_high = matches!(interpolation, P1F16 | P2F16) && self.immediate(rest[2]) != 0;
        let modifiers = Modifiers { op_sel: is_high.into(), ..plain };
        let values: Values = values.iter().map(|&it| self.scalar(it)).collect::<Result<_, _>>()?;
        let mask = self.scalar(rest[rest.len() - 1])?;
        let m0 = [self.make_uniform(mask)];
        let run = |cx: &mut Self, opcode, modifiers, sources: &[&[Value]]| {
            cx.native(opcode, modifiers, sources, 1, Memory::default())[0]
        };
        let (first, last) = (&values[..1], &values[values.len() - 1..]);
        Ok(match interpolation {
            P1 => run(self, Opcode::v_interp_p1_f32, modifiers, &[first, &m0]),
            P2 => run(self, Opcode::v_interp_p2_f32, modifiers, &[last, first, &m0]),
            Mov => {
                let Some(parameter @ ..=2) = self.bits(values[0]) else {
                    return Err(self.refuse("the parameter of `interp.mov` is 0, 1 or 2"));
                };
                let modifiers = Modifiers { parameter: parameter as u8, ..modifiers };
                run(self, Opcode::v_interp_mov_f32, modifiers, &[&m0])
            }
            P1F16 if self.target().has(Feature::Lds16Banks) => {
                let moved = Modifiers { parameter: PARAMETER_P0, ..plain };
                let vertex = run(self, Opcode::v_interp_mov_f32, moved, &[&m0]);
                run(self, Opcode::v_interp_p1lv_f16, modifiers, &[first, &[vertex], &m0])
            }
            P1F16 => run(self, Opcode::v_interp_p1ll_f16, modifiers, &[first, &m0]),
            P2F16 => {
                let result =
                    run(self, Opcode::v_interp_p2_legacy_f16, modifiers, &[last, first, &m0]);
                self.lo(result)
            }
        })
    }

    pub fn export(&mut self, compressed: bool, operands: &[ir::Value]) -> Lowered<()> {
        let [target, enabled, data @ .., done, valid_mask] = operands else { return Ok(()) };
        let enabled = self.immediate(*enabled);
        let mut values: [Values; 4] = Default::default();
        for (index, &operand) in data.iter().enumerate() {
            let channels = if compressed { 3 << (2 * index) } else { 1 << index };
            if enabled & channels != 0 {
                values[index] = self.dwords(operand)?;
            }
        }
        let modifiers = Modifiers {
            export_target: self.immediate(*target) as u8 & 63,
            compressed,
            done: self.immediate(*done) != 0,
            valid_mask: self.immediate(*valid_mask) != 0,
            ..Modifiers::default()
        };
        let sources = values.each_ref().map(|values| &values[..]);
        self.native(Opcode::exp, modifiers, &sources, 0, Memory::writing(Regions::OUTSIDE));
        Ok(())
    }

    /// A kill or a demotion. It decides which lanes store and export, so none of those passes it.
    pub fn discard(&mut self, pseudo: Pseudo, keep: ir::Value) -> Lowered<()> {
        let keep = self.scalar(keep)?;
        if self.bits(keep) != Some(1) {
            let memory =
                Memory { reads: Regions::all(), writes: Regions::OUTSIDE, ..Memory::default() };
            self.emit(EffectKind::Pseudo(pseudo), &[keep], &[], Memory { ordered: true, ..memory });
        }
        Ok(())
    }

    /// Whether the lane is no helper: on entry, or now.
    pub fn liveness(&mut self, on_entry: bool) -> Value {
        if self.entry.convention != Convention::Pixel {
            return self.boolean(true);
        }
        self.query_lane(if on_entry { Pseudo::LiveOnEntry } else { Pseudo::LiveMask })
    }

    /// `LiveMask` or `LiveOnEntry`.
    pub fn query_lane(&mut self, pseudo: Pseudo) -> Value {
        let reads = if pseudo == Pseudo::LiveMask { Regions::OUTSIDE } else { Regions::empty() };
        let memory = Memory { reads, ..Memory::default() };
        self.emit(EffectKind::Pseudo(pseudo), &[], &[Type::B1], memory)[0]
    }

    /// Sets exec before anything else.
    pub fn initialize_exec(&mut self, pseudo: Pseudo, operands: &[Value]) {
        self.at_entry(EffectKind::Pseudo(pseudo), operands, &[], Memory::barrier(Regions::all()));
        self.abi.prologue.rotate_right(1);
    }
}
