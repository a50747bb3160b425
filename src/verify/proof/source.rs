//! Runs a loop-free IR function on symbols, for one work-item, along all paths at once.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::inputs::Inputs;
use super::memory::{Contents, Place, Stores};
use super::value::{self, Scalar, layout};
use crate::graph::Loops;
use crate::index::BlockId;
use crate::ir::{
    Access, AddressSpace, AtomicOrdering, Cast, Function, Instruction, Intrinsic, Module,
    Operation, TypeId, Value,
};
use crate::prove::{Term, term_count};
use crate::semantics::ir::{Index, IndexWalk, Leaf, Step, meaning};
use crate::semantics::{Domain, Machine};

/// What the function does, where it is defined.
pub(super) struct Behaviour {
    pub is_defined: Term,
    pub results: Vec<Scalar>,
    pub stores: Stores,
    /// The same stores, with ones for the bits that may be anything.
    pub poison: Stores,
}

pub(super) struct Source<'a> {
    pub module: &'a Module,
    pub function: &'a Function,
    pub inputs: &'a Inputs,
    pub machine: Machine,
    pub contents: &'a mut Contents,
}

struct Run<'a> {
    source: Source<'a>,
    values: FxHashMap<Value, Vec<Scalar>>,
    edges: FxHashMap<(BlockId, BlockId), Term>,
    block: BlockId,
    reached: Term,
    behaviour: Behaviour,
}

impl Source<'_> {
    /// Gives nothing if the function loops, or does what has no symbolic meaning here.
    pub fn run(self) -> Option<Behaviour> {
        let (function, graph) = (self.function, self.function.graph());
        if Loops::of(&graph).count() > 0 {
            return None;
        }
        let (stores, poison, is_defined) =
            (Stores::default(), Stores::default(), self.inputs.are_valid);
        let mut run = Run {
            values: (0..)
                .map(Value::Parameter)
                .zip(self.inputs.arguments.iter().cloned())
                .collect(),
            source: self,
            edges: FxHashMap::default(),
            block: BlockId::new(0),
            reached: Term::truth(true),
            behaviour: Behaviour { is_defined, results: Vec::new(), stores, poison },
        };
        for block in graph.reverse_postorder() {
            let entering =
                graph.predecessors(block).iter().filter_map(|&from| run.edges.get(&(from, block)));
            run.reached = entering.copied().reduce(|a, b| a | b).unwrap_or(Term::truth(true));
            run.block = block;
            for id in function.blocks[block].instructions() {
                let value = run
                    .instruction(&function.instructions[id])
                    .filter(|_| term_count() < super::MOST_TERMS)?;
                run.values.insert(Value::Instruction(id), value);
            }
        }
        Some(run.behaviour)
    }
}

impl Run<'_> {
    fn value(&self, value: Value) -> Option<Vec<Scalar>> {
        match value {
            Value::Constant(id) => value::constant(self.source.module, id),
            _ => self.values.get(&value).cloned(),
        }
    }

    fn require(&mut self, condition: Term) {
        self.behaviour.is_defined = self.behaviour.is_defined & self.reached.implies(condition);
    }

    fn instruction(&mut self, instruction: &Instruction) -> Option<Vec<Scalar>> {
        let Source { module, function, .. } = self.source;
        let (types, ids) = (&module.types, function.operands(instruction));
        let leaves = layout(types, instruction.ty)?;
        if instruction.operation == Operation::Phi {
            return self.phi(instruction);
        }
        let operands = ids.iter().map(|&id| self.value(id)).collect::<Option<Vec<_>>>()?;
        let type_of = |index: usize| module.type_of(function, ids[index]);
        let result = match (instruction.operation, &operands[..]) {
            (operation, _) if operation.is_terminator() => self.leave(instruction, &operands),
            (Operation::Freeze, [x]) => x.iter().map(|x| Scalar::defined(x.bits)).collect(),
            (Operation::Select, [condition, a, b]) => {
                let choose = |(c, (&a, &b)): (&Scalar, _)| {
                    Scalar::choose(c.bits, a, b).poisoned_by(c.poison)
                };
                condition.iter().cycle().zip(a.iter().zip(b)).map(choose).collect()
            }
            (Operation::Cast(Cast::Bitcast), [x]) => value::bitcast(x, &leaves)?,
            (Operation::Cast(Cast::AddrSpaceCast), [x]) => [type_of(0), instruction.ty]
                .iter()
                .all(|&ty| self.is_global(ty))
                .then(|| x.clone())?,
            (Operation::ExtractElement, [vector, index]) => {
                vec![value::extract_element(vector, index[0])]
            }
            (Operation::InsertElement, [vector, new, index]) => {
                value::insert_element(vector, new[0], index[0])
            }
            (Operation::ShuffleVector, [a, b, mask]) => {
                let both = [&a[..], b].concat();
                mask.iter().map(|&index| value::extract_element(&both, index)).collect()
            }
            (Operation::ExtractValue, [whole, path @ ..]) => {
                whole[value::member(types, type_of(0), path)?].to_vec()
            }
            (Operation::InsertValue, [whole, new, path @ ..]) => {
                let place = value::member(types, type_of(0), path)?;
                [&whole[..place.start], new, &whole[place.end..]].concat()
            }
            (Operation::GetElementPtr { source }, [pointer, indices @ ..]) if leaves.len() == 1 => {
                vec![self.element_pointer(source, pointer[0], indices)?]
            }
            (Operation::Load(access), [pointer]) => {
                let place = self.place(access, type_of(0), pointer[0])?;
                load(self.source.contents, &self.behaviour.stores, place, &leaves)?
            }
            (Operation::Store(access), [value, pointer]) => {
                let place = self.place(access, type_of(1), pointer[0])?;
                self.store(place, type_of(0), value)?
            }
            (Operation::Intrinsic(Intrinsic::Assume), [condition, ..]) => {
                self.require(condition[0].bits);
                Vec::new()
            }
            (Operation::Intrinsic(Intrinsic::Input(input)), _) => {
                vec![Scalar::defined(self.source.inputs.launch(input)?)]
            }
            (_, [first, ..]) if !leaves.is_empty() => {
                self.elementwise(instruction, first.len(), &operands)?
            }
            _ => return None,
        };
        let fits = result
            .iter()
            .map(|scalar| scalar.bits.width())
            .eq(leaves.iter().map(|leaf| leaf.width));
        let ranges = module.ranges(function, instruction);
        fits.then(|| result.into_iter().map(|scalar| within(scalar, &ranges)).collect())
    }

    fn phi(&self, phi: &Instruction) -> Option<Vec<Scalar>> {
        let mut merged: Option<Vec<Scalar>> = None;
        for (from, value) in self.source.function.incoming(phi) {
            if let Some(&taken) = self.edges.get(&(from, self.block)) {
                merged =
                    Some(merge(taken, self.value(value)?, merged.as_deref().unwrap_or_default()));
            }
        }
        merged
    }

    fn leave(&mut self, exit: &Instruction, operands: &[Vec<Scalar>]) -> Vec<Scalar> {
        let conditions = match (exit.operation, operands) {
            (Operation::Branch, [condition]) => vec![condition[0].bits, !condition[0].bits],
            (Operation::Switch, [value, cases @ ..]) => {
                let hits =
                    cases.iter().map(|case| value[0].bits.equals(case[0].bits)).collect_vec();
                let misses = hits.iter().fold(Term::truth(true), |all, &hit| all & !hit);
                [misses].into_iter().chain(hits).collect()
            }
            _ => vec![Term::truth(true)],
        };
        match (exit.operation, operands) {
            (Operation::Unreachable, _) => self.require(Term::truth(false)),
            (Operation::Return, [value]) => {
                self.behaviour.results = merge(self.reached, value.clone(), &self.behaviour.results)
            }
            (_, [condition, ..]) => self.require(!condition[0].poison),
            _ => {}
        }
        for (&to, condition) in self.source.function.blocks_of(exit).iter().zip(conditions) {
            let edge = self.edges.entry((self.block, to)).or_insert(Term::truth(false));
            *edge = *edge | (self.reached & condition);
        }
        Vec::new()
    }

    fn elementwise(
        &mut self,
        instruction: &Instruction,
        count: usize,
        operands: &[Vec<Scalar>],
    ) -> Option<Vec<Scalar>> {
        // The amdgcn intrinsics take a vector as one value.
        let is_packed =
            matches!(instruction.operation, Operation::Intrinsic(Intrinsic::Arithmetic(_)));
        if operands.iter().any(|operand| operand.is_empty() || (is_packed && operand.len() > 1)) {
            return None;
        }
        let step = Step::of(self.source.module, self.source.function, instruction);
        let (mut first, mut second) = (Vec::new(), Vec::new());
        for index in 0..count {
            let elements =
                operands.iter().map(|operand| operand[index.min(operand.len() - 1)]).collect_vec();
            let meaning = meaning(
                &step,
                &elements.iter().map(|x| x.bits).collect_vec(),
                self.source.machine,
            )?;
            let poison = elements.iter().fold(meaning.poison, |any, element| any | element.poison);
            self.require(!meaning.undefined);
            first.push(Scalar { bits: meaning.value, poison });
            second.extend(meaning.second.map(|bits| Scalar { bits, poison }));
        }
        Some([first, second].concat())
    }

    /// The promises of `inbounds` and its kin are not used, which only asks more of the code.
    fn element_pointer(
        &self,
        source: TypeId,
        mut pointer: Scalar,
        indices: &[Vec<Scalar>],
    ) -> Option<Scalar> {
        let (mut walk, width) =
            (IndexWalk::new(&self.source.module.types, source), pointer.bits.width());
        for index in indices.iter().map(|index| index[0]) {
            let offset = match walk.step(index.bits.known().map(|bits| bits as u64)) {
                Index::Field(start) => pointer.bits.like(start.into()),
                Index::Elements(size) => {
                    index.bits.sext(index.bits.width().max(width)).trunc(width)
                        * pointer.bits.like(size.into())
                }
            };
            pointer = Scalar { bits: pointer.bits + offset, poison: pointer.poison | index.poison };
        }
        (width <= 64).then_some(pointer)
    }

    fn is_global(&self, pointer: TypeId) -> bool {
        let space = self.source.module.types.address_space(pointer);
        matches!(space, Some(AddressSpace::FLAT | AddressSpace::GLOBAL | AddressSpace::CONSTANT))
    }

    fn place(&mut self, access: Access, ty: TypeId, pointer: Scalar) -> Option<Place> {
        if !self.is_global(ty) || access.ordering != AtomicOrdering::NotAtomic {
            return None;
        }
        let misalignment = pointer.bits & pointer.bits.like((access.alignment - 1).into());
        self.require(!pointer.poison & misalignment.is(0));
        let is_constant =
            self.source.module.types.address_space(ty) == Some(AddressSpace::CONSTANT);
        Some(self.source.contents.place(pointer.bits, is_constant))
    }

    fn store(&mut self, place: Place, ty: TypeId, scalars: &[Scalar]) -> Option<Vec<Scalar>> {
        let leaves = layout(&self.source.module.types, ty)?;
        for (leaf, scalar) in leaves.iter().zip(scalars) {
            if !leaf.offset.is_multiple_of(8) {
                return None;
            }
            // The bits that fill the last byte are unspecified.
            let (place, width) =
                (place.after(leaf.offset as u32 / 8), leaf.width.next_multiple_of(8));
            let free = !(!scalar.poison.sext(leaf.width)).zext(width);
            self.behaviour.stores.store(place, scalar.bits.zext(width), self.reached);
            self.behaviour.poison.store(place, free, self.reached);
        }
        Some(Vec::new())
    }
}

pub(super) fn load(
    contents: &mut Contents,
    stores: &Stores,
    place: Place,
    leaves: &[Leaf],
) -> Option<Vec<Scalar>> {
    let scalar = |leaf: &Leaf| {
        let low = leaf.offset as u32 % 8;
        let bytes = Some((low + leaf.width).div_ceil(8)).filter(|&bytes| bytes <= 16)?;
        let loaded = stores.load(contents, place.after(leaf.offset as u32 / 8), bytes);
        let bits = loaded.extract(low, leaf.width);
        // A lone value that does not fill its bytes must have been stored as that type.
        Some(Scalar {
            bits,
            poison: Term::truth(leaves.len() == 1) & !bits.zext(8 * bytes).equals(loaded),
        })
    };
    leaves.iter().map(scalar).collect()
}

fn merge(condition: Term, mut then: Vec<Scalar>, otherwise: &[Scalar]) -> Vec<Scalar> {
    then.iter_mut()
        .zip(otherwise)
        .for_each(|(then, &other)| *then = Scalar::choose(condition, *then, other));
    then
}

/// Poison outside the half-open ranges, which wrap, if there are any.
pub(super) fn within(scalar: Scalar, ranges: &[(u128, u128)]) -> Scalar {
    let inside = |&(low, high): &(u128, u128)| {
        let [low, high] = [low, high].map(|bound| Term::constant(scalar.bits.width(), bound));
        low.equals(high) | (scalar.bits - low).ult(high - low)
    };
    ranges
        .iter()
        .map(inside)
        .reduce(|a, b| a | b)
        .map_or(scalar, |inside| scalar.poisoned_by(!inside))
}
