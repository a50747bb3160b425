//! The state of lowering: the flat value of each IR value, and the block being filled.

use std::ops::{Deref, DerefMut};

use rustc_hash::{FxHashMap, FxHashSet};

use super::control::Frame;
use super::float::Licence;
use super::indexing::Site;
use super::private::Variables;
use super::{Options, convention};
use crate::diagnostic::{Diagnostic, Span};
use crate::flat::{self, Builder, EffectKind, Exit, Memory, Value};
use crate::index::BlockId;
use crate::ir::{self, ConstantId, ConstantKind, TypeId};
use crate::semantics::Type;

/// The flat values that make up one IR value.
pub(super) type Parts = flat::Values;

pub(super) type Lowered<T> = Result<T, Diagnostic>;

/// Lowers one function. It has all the methods of its [`Builder`].
pub(super) struct Lowering<'a> {
    pub module: &'a ir::Module,
    pub options: &'a Options,
    /// The function being compiled.
    pub entry: &'a ir::Function,
    /// The block that takes new effects.
    pub block: BlockId,
    pub abi: convention::State,
    /// The function whose instructions are being lowered: the entry, or one that it calls.
    pub frame: Frame<'a>,
    /// The functions that wait for an inlined call to end, outermost first.
    pub callers: Vec<Frame<'a>>,
    pub variables: Variables,
    /// The operand and the licence of each square root, for a division by it.
    pub square_roots: FxHashMap<Value, (Value, Licence)>,
    /// The float that each converted one came from, for its sign.
    pub converted_from: FxHashMap<Value, Value>,
    /// The f32 arguments that `nofpclass` keeps from being denormal.
    pub normal_floats: Vec<Value>,
    pub has_constrained_arithmetic: bool,
    /// The instructions whose index is known to be uniform, and the accesses for which that is open.
    pub uniform_places: FxHashSet<Span>,
    pub sites: Vec<Site>,
    /// The parts of all results so far. An insertion makes no operation, but copies its vector.
    pub result_parts: usize,
    builder: Builder<'a>,
}

impl<'a> Deref for Lowering<'a> {
    type Target = Builder<'a>;

    fn deref(&self) -> &Builder<'a> {
        &self.builder
    }
}

impl DerefMut for Lowering<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.builder
    }
}

impl<'a> Lowering<'a> {
    pub fn new(
        module: &'a ir::Module,
        entry: &'a ir::Function,
        options: &'a Options,
        function: &'a mut flat::Function,
    ) -> Self {
        Self {
            module,
            options,
            entry,
            block: BlockId(0),
            abi: Default::default(),
            frame: Frame::new(entry, options),
            callers: Vec::new(),
            variables: Variables::default(),
            square_roots: FxHashMap::default(),
            converted_from: FxHashMap::default(),
            normal_floats: Vec::new(),
            has_constrained_arithmetic: false,
            uniform_places: FxHashSet::default(),
            sites: Vec::new(),
            result_parts: 0,
            builder: Builder::new(function),
        }
    }

    /// The function whose instructions are being lowered.
    pub fn source(&self) -> &'a ir::Function {
        self.frame.function
    }

    pub fn types(&self) -> &'a ir::Types {
        &self.module.types
    }

    /// A refusal at the instruction being lowered.
    pub fn refuse(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(self.span, message)
    }

    pub fn type_of(&self, value: ir::Value) -> TypeId {
        self.module.type_of(self.source(), value)
    }

    /// The bits of an intrinsic's immediate operand.
    pub fn immediate(&self, value: ir::Value) -> u64 {
        self.module.constant_bits(value).unwrap_or_default() as u64
    }

    pub fn parts(&mut self, value: ir::Value) -> Lowered<Parts> {
        match value {
            ir::Value::Parameter(index) => Ok(self.frame.parameters[index as usize].clone()),
            ir::Value::Instruction(id) => Ok(self.frame.results[id].clone()),
            ir::Value::Constant(id) => self.constant_parts(id),
        }
    }

    /// The one part of a scalar of up to 64 bits.
    pub fn scalar(&mut self, value: ir::Value) -> Lowered<Value> {
        Ok(self.parts(value)?[0])
    }

    /// The value as it lies in memory.
    pub fn dwords(&mut self, value: ir::Value) -> Lowered<Parts> {
        let parts = self.parts(value)?;
        Ok(self.join_dwords(self.type_of(value), &parts))
    }

    fn constant_parts(&mut self, id: ConstantId) -> Lowered<Parts> {
        let ir::Constant { ty, ref kind } = self.module.constants[id];
        self.check_size(ty)?;
        Ok(match kind {
            &ConstantKind::Bits(bits) => self.integer(self.types().bits(ty), bits).parts,
            ConstantKind::WideBits(words) => {
                let limbs = words.iter().flat_map(|&word| [word as u32, (word >> 32) as u32]);
                let limbs = limbs.chain(std::iter::repeat(0)).take(self.part_count(ty));
                limbs.map(|limb| self.dword(limb)).collect()
            }
            ConstantKind::Zero => {
                self.part_types(ty).into_iter().map(|part| self.constant(part, 0)).collect()
            }
            ConstantKind::Undef | ConstantKind::Poison => self.undefined(ty),
            ConstantKind::Aggregate(members) => {
                let mut parts = Parts::new();
                for &member in members {
                    parts.extend(self.constant_parts(member)?);
                }
                parts
            }
            ConstantKind::Bytes(bytes) => {
                bytes.iter().map(|&byte| self.dword(byte.into())).collect()
            }
            &ConstantKind::Global(global) => self.global_address(global)?,
            ConstantKind::Function(_) => {
                return Err(self.refuse("the address of a function is not supported"));
            }
            ConstantKind::Expression { operation, flags, operands } => {
                let operands: Vec<_> = operands.iter().copied().map(ir::Value::Constant).collect();
                self.pure_operation(*operation, ty, *flags, &operands)?
            }
            ConstantKind::Metadata(_) => Parts::new(),
        })
    }

    pub fn undefined(&mut self, ty: TypeId) -> Parts {
        self.part_types(ty).into_iter().map(|part| self.undef(part)).collect()
    }

    /// Appends an effect to the current block, and gives its results.
    pub fn emit(
        &mut self,
        kind: EffectKind,
        operands: &[Value],
        result_types: &[Type],
        memory: Memory,
    ) -> Parts {
        self.builder.effect(self.block, kind, operands, result_types, memory)
    }

    pub fn new_block(&mut self) -> BlockId {
        self.builder.function.add_block(self.builder.span)
    }

    /// Ends the current block, which becomes the last predecessor of the exit's targets.
    pub fn end_block(&mut self, exit: Exit) {
        self.builder.function.blocks[self.block].span = self.builder.span;
        self.builder.function.set_exit(self.block, exit);
    }

    pub fn jump(&mut self, target: BlockId) {
        self.end_block(Exit::Jump(target));
    }

    pub fn branch(&mut self, condition: Value, then: BlockId, otherwise: BlockId) {
        self.end_block(Exit::Branch { condition, then, otherwise });
    }

    /// Runs `arm` with the truth of `condition`, each in a block of its own, and joins the values.
    pub fn either(
        &mut self,
        condition: Value,
        mut arm: impl FnMut(&mut Self, bool) -> Lowered<Parts>,
    ) -> Lowered<Parts> {
        if let Some(truth) = self.bits(condition) {
            return arm(self, truth != 0);
        }
        let [then, otherwise, after] = [(); 3].map(|()| self.new_block());
        self.branch(condition, then, otherwise);
        let mut run = |cx: &mut Self, block, truth| {
            cx.block = block;
            let values = arm(cx, truth)?;
            cx.jump(after);
            cx.block = after;
            Lowered::Ok(values)
        };
        let (first, second) = (run(self, then, true)?, run(self, otherwise, false)?);
        Ok(first.iter().zip(&second).map(|(&a, &b)| self.merge(after, &[a, b])).collect())
    }

    /// A loop that runs at least once. `body` takes the state and gives the next state and whether
    /// to go on. Gives the last state, in a new current block.
    pub fn repeat(
        &mut self,
        initial: &[Value],
        body: impl FnOnce(&mut Self, &[Value]) -> Lowered<(Parts, Value)>,
    ) -> Lowered<Parts> {
        let header = self.new_block();
        self.jump(header);
        self.block = header;
        let builder = &mut self.builder;
        let phis: Parts =
            initial.iter().map(|&x| builder.phi(header, builder.ty(x), &[x])).collect();
        let (next, again) = body(self, &phis)?;
        let after = self.new_block();
        self.branch(again, header, after);
        for (&phi, &value) in phis.iter().zip(&next) {
            self.function.phi_inputs_mut(phi).push(value);
        }
        self.block = after;
        Ok(next)
    }
}
