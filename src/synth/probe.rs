//! Asks selection what an expression or a function costs under a set of rules.

use itertools::Itertools;

use super::harvest::Fragment;
use super::tree::Tree;
use crate::abi::{Interface, Source};
use crate::cost::Model;
use crate::diagnostic::Span;
use crate::flat::{Builder, Exit, Function, Value};
use crate::index::BlockId;
use crate::isa::{Register, Target};
use crate::select::{Effort, Extractor, RuleSet, Selection};
use crate::semantics::{Flags, Generic, Op, Type};
use crate::{ir, machine};

pub(super) struct Probe<'a> {
    pub model: &'a Model,
    interface: Interface,
}

impl<'a> Probe<'a> {
    pub fn new(model: &'a Model, target: Target) -> Self {
        let module = ir::parse("define void @probe() {\nret void\n}").expect("this is valid IR");
        let interface = Interface::new(&module, &module.functions[0], target);
        Self { model, interface: interface.expect("every target takes a plain function") }
    }

    /// The cycles of the instructions that `-O2` selects, with more for each enclosing loop.
    pub fn function_cycles(&self, function: &Function, rules: &RuleSet) -> Option<u64> {
        let effort = Effort { largest_pattern: u32::MAX, extra_rounds: 0 };
        let selection = Selection::saturate(function, rules, self.model, effort).ok()?;
        let selected = selection.write(&selection.extract(Extractor::Local, 0).ok()?.solution);
        let cycles = |inst: &machine::Inst| self.model.cycles_of(inst.op);
        let of_block = |block: &machine::Block| {
            u64::from(block.insts.iter().map(cycles).sum::<u32>())
                * self.model.loop_weight(block.loop_depth)
        };
        Some(selected.blocks.iter().map(of_block).sum())
    }

    /// The cycles of `tree`, which is over the fragment's variables, with those in registers.
    pub fn cycles(&self, fragment: &Fragment, tree: &Tree, rules: &RuleSet) -> Option<u32> {
        let interface = Interface { float_mode: fragment.mode, ..self.interface.clone() };
        let mut function = Function::new(interface, Span::default());
        let mut wrapper = Wrapper {
            builder: Builder::new(&mut function),
            is_uniform: fragment.is_uniform,
            inputs: 0,
        };
        let variables =
            fragment.variables.iter().map(|&(ty, zeros)| wrapper.variable(ty, zeros)).collect_vec();
        let value = wrapper.build(tree, &variables);
        let results = wrapper.dwords(value);
        function.interface.results =
            (0..results.len() as u16).map(|index| register(fragment.is_uniform, index)).collect();
        function.set_exit(BlockId::new(0), Exit::Return(results));
        function.remove_dead_code();
        // A boolean takes an instruction to make, and one to return.
        let leaves =
            tree.parts().into_iter().filter(|part| matches!(part, Tree::Variable(..))).unique();
        let booleans = leaves.chain([tree]).filter(|part| part.ty() == Type::B1).count() as u32;
        let cycles = self.function_cycles(&function, rules)? as u32;
        Some(cycles.saturating_sub(booleans * self.model.default_cycles()))
    }
}

fn register(is_uniform: bool, index: u16) -> Register {
    if is_uniform { Register::sgpr(4 + index) } else { Register::vgpr(index) }
}

/// Builds a function from dwords to dwords around an expression.
struct Wrapper<'a> {
    builder: Builder<'a>,
    is_uniform: bool,
    inputs: u16,
}

impl Wrapper<'_> {
    fn apply(&mut self, op: Op, operands: &[Value]) -> Value {
        self.builder.pure(op, op.result_type(), Flags::empty(), operands)
    }

    fn variable(&mut self, ty: Type, zeros: u64) -> Value {
        let (generic, width, parts) = match ty {
            Type::B1 => (Generic::Ult, Type::B32, vec![0, 0]),
            Type::B16 => (Generic::Lo, Type::B32, vec![zeros]),
            Type::B64 => (Generic::Pack, ty, vec![zeros & Type::B32.mask(), zeros >> 32]),
            Type::B32 => {
                self.inputs += 1;
                let source = Source::Fixed(register(self.is_uniform, self.inputs));
                let index = self.builder.function.interface.input(source);
                let input = self.builder.input(index);
                self.builder.assume_zero(input, zeros);
                return input;
            }
        };
        let parts = parts.into_iter().map(|zeros| self.variable(Type::B32, zeros)).collect_vec();
        self.apply(Op::Generic(generic, width), &parts)
    }

    fn build(&mut self, tree: &Tree, variables: &[Value]) -> Value {
        match tree {
            Tree::Variable(index, _) => variables[*index],
            Tree::Const(bits, ty) => self.builder.constant(*ty, *bits),
            Tree::Apply(op, operands) => {
                let operands =
                    operands.iter().map(|operand| self.build(operand, variables)).collect_vec();
                self.apply(*op, &operands)
            }
        }
    }

    fn dwords(&mut self, value: Value) -> Vec<Value> {
        let word = |generic| Op::Generic(generic, Type::B32);
        match self.builder.ty(value) {
            Type::B1 => {
                let [a, b] = [0; 2].map(|zeros| self.variable(Type::B32, zeros));
                vec![self.apply(word(Generic::Select), &[value, a, b])]
            }
            Type::B16 => vec![self.apply(word(Generic::Widen), &[value])],
            Type::B32 => vec![value],
            Type::B64 => [Generic::Lo, Generic::Hi]
                .map(|half| self.apply(Op::Generic(half, Type::B64), &[value]))
                .to_vec(),
        }
    }
}
