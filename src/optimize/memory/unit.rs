//! Chooses between the scalar and the vector unit for each load, and finds the invariant ones.
//!
//! The scalar cache does not see vector stores, so it may read only what nothing has written since
//! the launch.

use super::{Shape, Variation, access_of};
use crate::flat::{
    Access, AccessKind, Builder, Effect, EffectId, EffectKind, Function, Memory, Pseudo, Regions,
    Replacements, Value, Values, alignment_at,
};
use crate::index::BlockId;
use crate::isa::{MemoryOperation, Modifiers, Opcode};
use crate::semantics::{Generic, Space, Type};

/// The objects in global memory that may have been written, a bit for each number modulo 63.
#[derive(Clone, Copy, Default)]
struct Written(u64);

impl Written {
    /// The wave has synchronised with others, and so sees what they wrote.
    const SYNCHRONIZED: u64 = 1 << 63;

    fn objects_of(memory: &Memory) -> u64 {
        memory.object.map_or(!Self::SYNCHRONIZED, |object| 1 << (object.get() % 63))
    }

    fn add(&mut self, effect: &Effect) {
        if !effect.memory.writes.contains(Regions::GLOBAL) {
            return;
        }
        let changes_memory = match &effect.kind {
            EffectKind::Access(_) => true,
            EffectKind::Native(native) => {
                native.opcode.info().image.is_some()
                    || matches!(native.opcode, Opcode::buffer_wbinvl1 | Opcode::buffer_wbinvl1_vol)
            }
            // Other kernels and the host may write whatever this one has released.
            EffectKind::Pseudo(pseudo) => matches!(pseudo, Pseudo::Wait { vector: true, .. }),
        };
        self.0 |=
            if changes_memory { Self::objects_of(&effect.memory) } else { Self::SYNCHRONIZED };
    }

    fn has_synchronized(self) -> bool {
        self.0 & Self::SYNCHRONIZED != 0
    }

    fn touches(self, memory: &Memory) -> bool {
        self.0 & Self::objects_of(memory) != 0
    }
}

/// What may be written before each block, and in the whole function.
fn written_before(function: &Function, shape: &Shape) -> (Vec<Written>, Written) {
    let mut own = vec![Written::default(); function.blocks.len()];
    let mut in_loops = vec![0; shape.loops.count()];
    let outermost = |block: BlockId| shape.outermost_loops[block];
    for &block in &shape.order {
        function.blocks[block].effects.iter().for_each(|&id| own[block].add(&function.effects[id]));
        if let Some(id) = outermost(block) {
            in_loops[id] |= own[block].0;
        }
    }
    let mut before = vec![Written::default(); own.len()];
    for &block in &shape.order {
        let incoming =
            shape.graph.predecessors(block).iter().map(|&from| before[from].0 | own[from].0);
        let repeated = outermost(block).map_or(0, |id| in_loops[id]);
        before[block] = Written(incoming.fold(repeated, |all, bits| all | bits));
        if let Some(id) = outermost(block) {
            in_loops[id] = before[block].0;
        }
    }
    (before, Written(own.iter().fold(0, |all, written| all | written.0)))
}

/// For each value, whether stores are all that use it.
fn only_stored(function: &Function) -> Vec<bool> {
    let mut is_only_stored = vec![true; function.values.len()];
    for value in function.value_ids() {
        function
            .operands(value)
            .iter()
            .chain(function.phi_inputs(value))
            .for_each(|&it| is_only_stored[it] = false);
    }
    for effect in &function.effects {
        let store = access_of(effect).filter(|access| access.kind == AccessKind::Store);
        let others = store.map_or(effect.operands.len(), Access::address_operands);
        effect.operands[..others].iter().for_each(|&it| is_only_stored[it] = false);
    }
    function
        .blocks
        .iter()
        .flat_map(|block| block.exit.operands())
        .for_each(|&it| is_only_stored[it] = false);
    is_only_stored
}

pub fn choose(builder: &mut Builder, shape: &Shape, replacements: &mut Replacements) {
    let mut variation = Variation::of(builder.function, shape);
    let (before, anywhere) = written_before(builder.function, shape);
    let is_only_stored = only_stored(builder.function);
    let is_entry = builder.function.interface.convention.is_entry();
    for &block in &shape.order {
        let mut written = before[block];
        let mut effects = Vec::with_capacity(builder.function.blocks[block].effects.len());
        for id in std::mem::take(&mut builder.function.blocks[block].effects) {
            let function = &*builder.function;
            let effect = &function.effects[id];
            written.add(effect);
            let memory = effect.memory;
            let access =
                access_of(effect).filter(|it| it.kind == AccessKind::Load && !memory.ordered);
            let Some(access) = access.cloned() else {
                if let Some(source) = effect.lane_source()
                    && !shape.has_strict_modes
                    && !variation.is_divergent(function, source)
                {
                    replacements.insert(effect.results[0], source);
                }
                effects.push(id);
                continue;
            };
            let is_global = memory.reads == Regions::GLOBAL && !access.modifiers.glc;
            let seen = if written.has_synchronized() { anywhere } else { written };
            let is_unwritten =
                memory.reads.is_empty() || (is_entry && is_global && !seen.touches(&memory));
            let is_uniform =
                effect.operands.iter().all(|&it| !variation.is_divergent(function, it));
            // What is only stored again would have to be copied to VGPRs, dword by dword.
            let is_copied = effect.results.iter().all(|&it| is_only_stored[it])
                && match access.description().bytes {
                    16 => true,
                    bytes => bytes < 4 && access.space == Space::Global && !memory.reads.is_empty(),
                };
            builder.span = effect.span;
            if is_global && !anywhere.touches(&memory) && (is_entry || !anywhere.has_synchronized())
            {
                builder.function.effects[id].memory = Memory::default();
            }
            let moved = match access.space {
                Space::Global | Space::Flat
                    if is_uniform && is_unwritten && !access.modifiers.slc && !is_copied =>
                {
                    to_scalar(builder, id, &access, &mut effects)
                }
                Space::ScalarBuffer if !is_uniform => {
                    Some(to_vector(builder, id, &access, &mut effects))
                }
                _ => None,
            };
            match moved {
                Some(results) => {
                    let old = &builder.function.effects[id].results;
                    old.iter().zip(results).for_each(|(&old, new)| replacements.insert(old, new));
                }
                None => effects.push(id),
            }
        }
        builder.function.blocks[block].effects = effects;
    }
}

/// The scalar unit reads whole aligned dwords.
fn to_scalar(
    builder: &mut Builder,
    id: EffectId,
    access: &Access,
    effects: &mut Vec<EffectId>,
) -> Option<Values> {
    let bytes = u32::from(access.description().bytes);
    let mut address = builder.function.effects[id].operands[0];
    let mut skipped = 0;
    if access.align < 4 && builder.known_zero(address) & 3 != 3 {
        let (base, offset) = builder.matches_constant(Generic::Add, address)?;
        skipped = offset as u32 % 4;
        if builder.known_zero(base) & 3 != 3 || (skipped != 0 && skipped + bytes > 4) {
            return None;
        }
        address = builder.add(base, offset - u64::from(skipped));
    }
    let scalar = Access { space: Space::Scalar, align: access.align.max(4), ..access.clone() };
    // Sixteen aligned bytes lie in one page.
    let size = if bytes == 12 && access.align >= 16 { 16 } else { bytes.max(4) };
    let mut results = reissue(builder, id, &scalar, &[address], size, effects);
    if bytes < 4 {
        results[0] = match skipped {
            0 => builder.and(results[0], (1u32 << (8 * bytes)) - 1),
            _ => builder.ubfe(results[0], 8 * skipped, 8 * bytes),
        };
    }
    Some(results)
}

fn to_vector(
    builder: &mut Builder,
    id: EffectId,
    access: &Access,
    effects: &mut Vec<EffectId>,
) -> Values {
    let mut operands = builder.function.effects[id].operands.clone();
    operands.push(builder.dword(0));
    let vector = Access { space: Space::Buffer, ..access.clone() };
    reissue(builder, id, &vector, &operands, access.description().bytes.into(), effects)
}

/// Loads `bytes` in the space of `like`, in pieces whose sizes both units have.
fn reissue(
    builder: &mut Builder,
    old: EffectId,
    like: &Access,
    operands: &[Value],
    bytes: u32,
    effects: &mut Vec<EffectId>,
) -> Values {
    let memory = builder.function.effects[old].memory;
    let modifiers = Modifiers { glc: like.modifiers.glc, ..Modifiers::default() };
    let (mut results, mut piece) = (Values::new(), Values::from_slice(operands));
    while let left @ 1.. = bytes - 4 * results.len() as u32 {
        let (offset, size) = (bytes - left, 1 << left.min(16).ilog2());
        let align = alignment_at(like.align, offset);
        let access = Access::plain(like.space, MemoryOperation::Load, size, modifiers, align);
        piece[0] = builder.add(operands[0], offset);
        let kind = EffectKind::Access(access.expect("both units load 1, 2 and 4 dwords"));
        let id =
            builder.detached_effect(kind, &piece, &[Type::B32; 4][..size as usize / 4], memory);
        effects.push(id);
        results.extend_from_slice(&builder.function.effects[id].results);
    }
    results
}
