//! Makes the values of a flat function, each pure one only once.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Def, Effect, EffectId, EffectKind, Function, Memory, Value, ValueData};
use crate::diagnostic::Span;
use crate::index::BlockId;
use crate::semantics::{self, Facts, Flags, Generic, Machine, Op, Type};

/// The operands of a pure operation, the inputs of a phi or the results of an effect.
pub type Values = SmallVec<[Value; 4]>;

/// Adds to a function. It shares equal pure values, folds constants and keeps `known_zero`.
pub struct Builder<'f> {
    pub function: &'f mut Function,
    /// The place in the source that new values and effects come from.
    pub span: Span,
    shared: Option<FxHashMap<Key, Value>>,
}

/// What makes two values the same, in few words, since hashing is much of building.
#[derive(PartialEq, Eq, Hash)]
struct Key(u64, u64, u64);

impl Key {
    /// No operation has these codes.
    const CONST: u64 = 1 << 63;
    const UNDEF: u64 = 1 << 62;
    const INPUT: u64 = 1 << 61;

    fn of(ty: Type, def: &Def) -> Option<Self> {
        match def {
            &Def::Const(bits) => Some(Self(Self::CONST | ty as u64, bits, 0)),
            Def::Undef => Some(Self(Self::UNDEF | ty as u64, 0, 0)),
            &Def::Input(index) => Some(Self(Self::INPUT, index.into(), 0)),
            Def::Pure { op, flags, operands } => Some(Self::pure(*op, *flags, operands)),
            Def::Result(_) | Def::Phi { .. } => None,
        }
    }

    fn pure(op: Op, flags: Flags, operands: &[Value]) -> Self {
        let at = |index: usize| operands.get(index).map_or(0, |value| u64::from(value.0));
        let head = u64::from(flags.bits()) << 32 | u64::from(op.code());
        Self(head, at(1) << 32 | at(0), at(3) << 32 | at(2))
    }
}

impl<'f> Builder<'f> {
    pub fn new(function: &'f mut Function) -> Self {
        Self { span: function.span, function, shared: None }
    }

    /// The table of shared values, which a pass that makes none never pays for.
    fn shared(&mut self) -> &mut FxHashMap<Key, Value> {
        let values = &self.function.values;
        self.shared.get_or_insert_with(|| {
            let mut shared =
                FxHashMap::with_capacity_and_hasher(values.capacity(), Default::default());
            let keys = values.iter().map(|data| Key::of(data.ty, &data.def)).enumerate().rev();
            shared.extend(keys.filter_map(|(index, key)| Some((key?, Value::new(index)))));
            shared
        })
    }

    pub fn ty(&self, value: Value) -> Type {
        self.function.values[value].ty
    }

    pub fn def(&self, value: Value) -> &Def {
        &self.function.values[value].def
    }

    /// The bits of `value`, if it is a constant.
    pub fn bits(&self, value: Value) -> Option<u64> {
        self.function.constant(value)
    }

    pub fn is_undef(&self, value: Value) -> bool {
        *self.def(value) == Def::Undef
    }

    pub fn known_zero(&self, value: Value) -> u64 {
        self.function.values[value].known_zero
    }

    /// The largest unsigned number that the known bits allow.
    pub fn maximum(&self, value: Value) -> u64 {
        !self.known_zero(value) & self.ty(value).mask()
    }

    /// Records bits that are zero in every execution.
    pub fn assume_zero(&mut self, value: Value, bits: u64) {
        let data = &mut self.function.values[value];
        data.known_zero |= bits & data.ty.mask();
    }

    /// A constant, cut to the type's width.
    pub fn constant(&mut self, ty: Type, bits: u64) -> Value {
        let bits = bits & ty.mask();
        self.intern(ty, Def::Const(bits), !bits & ty.mask())
    }

    pub fn dword(&mut self, bits: u32) -> Value {
        self.constant(Type::B32, bits.into())
    }

    pub fn boolean(&mut self, truth: bool) -> Value {
        self.constant(Type::B1, truth.into())
    }

    pub fn undef(&mut self, ty: Type) -> Value {
        self.intern(ty, Def::Undef, 0)
    }

    /// The entry of the interface's inputs at `index`.
    pub fn input(&mut self, index: u32) -> Value {
        self.intern(Type::B32, Def::Input(index), 0)
    }

    fn intern(&mut self, ty: Type, def: Def, known_zero: u64) -> Value {
        let next = Value::new(self.function.values.len());
        let value = Key::of(ty, &def).map_or(next, |key| *self.shared().entry(key).or_insert(next));
        if value == next { self.push(ty, def, known_zero) } else { value }
    }

    /// Adds a value that is known not to fold, unless a newer one has come to equal it.
    pub(super) fn adopt(&mut self, ty: Type, def: Def, known_zero: u64) -> Value {
        match self.shared {
            Some(_) => self.intern(ty, def, known_zero),
            None => self.push(ty, def, known_zero),
        }
    }

    pub(super) fn push(&mut self, ty: Type, def: Def, known_zero: u64) -> Value {
        self.function.values.push(ValueData { ty, def, known_zero, span: self.span });
        Value::new(self.function.values.len() - 1)
    }

    /// The result, of type `ty`, of any pure operation.
    pub fn pure(&mut self, op: Op, ty: Type, flags: Flags, operands: &[Value]) -> Value {
        let mut operands = Values::from_slice(operands);
        if let Some(value) = self.resolve_undef(op, ty, &mut operands) {
            return value;
        }
        if operands.iter().all(|&operand| self.bits(operand).is_some()) {
            let constants: SmallVec<[u64; 4]> =
                operands.iter().flat_map(|&x| self.bits(x)).collect();
            if let Some(bits) = semantics::fold(op, &constants, self.function.machine()) {
                return self.constant(ty, bits);
            }
        }
        if let Op::Generic(generic, width) = op {
            if generic.signature().commutative && self.bits(operands[0]).is_some() {
                operands.swap(0, 1);
            }
            if let Some(value) = self.identity(generic, width, &operands) {
                return value;
            }
        }
        let key = Key::pure(op, flags, &operands);
        if let Some(&value) = self.shared().get(&key) {
            return value;
        }
        let known_zero = self.function.derive_known_zero(op, &operands) & ty.mask();
        if known_zero == ty.mask() {
            return self.constant(ty, 0);
        }
        let value = self.push(ty, Def::Pure { op, flags, operands }, known_zero);
        self.shared().insert(key, value);
        value
    }

    /// Appends an effect to `block`, and gives its results.
    pub fn effect(
        &mut self,
        block: BlockId,
        kind: EffectKind,
        operands: &[Value],
        result_types: &[Type],
        memory: Memory,
    ) -> Values {
        let id = self.detached_effect(kind, operands, result_types, memory);
        self.function.blocks[block].effects.push(id);
        self.function.effects[id].results.clone()
    }

    /// An effect that the caller puts in a block.
    pub fn detached_effect(
        &mut self,
        kind: EffectKind,
        operands: &[Value],
        result_types: &[Type],
        memory: Memory,
    ) -> EffectId {
        let id = EffectId::new(self.function.effects.len());
        let results = result_types.iter().map(|&ty| self.push(ty, Def::Result(id), 0)).collect();
        let operands = SmallVec::from_slice(operands);
        self.function.effects.push(Effect { kind, operands, results, memory, span: self.span });
        id
    }

    /// A new phi in `block`. Inputs for later predecessors are pushed onto
    /// [`Function::phi_inputs_mut`].
    pub fn phi(&mut self, block: BlockId, ty: Type, inputs: &[Value]) -> Value {
        let value = self.push(ty, Def::Phi { block, inputs: Values::from_slice(inputs) }, 0);
        self.function.blocks[block].phis.push(value);
        value
    }

    /// The value that is `inputs[i]` on the way from predecessor `i`, all of which exist: a phi,
    /// unless they are all the same.
    pub fn merge(&mut self, block: BlockId, inputs: &[Value]) -> Value {
        if inputs.iter().all(|&input| input == inputs[0]) {
            return inputs[0];
        }
        let known_zero = inputs.iter().fold(u64::MAX, |zero, &input| zero & self.known_zero(input));
        let phi = self.phi(block, self.ty(inputs[0]), inputs);
        self.assume_zero(phi, known_zero);
        phi
    }
}

impl Function {
    /// The processor and the float mode that its operations run on.
    pub fn machine(&self) -> Machine {
        Machine { target: self.interface.target, mode: self.interface.float_mode }
    }

    /// The bits of an operation's result that its operands' known bits make zero.
    pub fn derive_known_zero(&self, op: Op, operands: &[Value]) -> u64 {
        let bounds_itself = matches!(op, Op::Generic(Generic::Ctpop | Generic::Fabs, _));
        let has_facts = operands.iter().any(|&operand| self.values[operand].known_zero != 0);
        if !(has_facts || bounds_itself) || op.float_result().is_some() || !op.has_meaning() {
            return 0;
        }
        let mut facts = [Facts::unknown(Type::B1); 4];
        facts.iter_mut().zip(operands).for_each(|(facts, &value)| *facts = self.facts(value));
        Facts::of(op, &facts[..operands.len()], self.machine()).zeros
    }

    fn facts(&self, value: Value) -> Facts {
        let data = &self.values[value];
        match data.def {
            Def::Const(bits) => Facts::constant(data.ty, bits),
            _ if data.known_zero == 0 => Facts::unknown(data.ty),
            _ => Facts::of_bits(data.ty, data.known_zero, 0),
        }
    }
}
