//! The builder's identities, and what a rebuild keeps.

use super::{Builder, Exit, Function, Replacements, Value};
use crate::abi::Interface;
use crate::index::BlockId;
use crate::ir;
use crate::isa::{Os, Processor, Target};
use crate::semantics::{Generic, Type};

fn empty_function() -> Function {
    let module = ir::parse("define void @f() {\nret void\n}").unwrap();
    let target = Target::new(Processor::from_name("gfx900").unwrap(), Os::Hsa);
    let source = &module.functions[0];
    Function::new(Interface::new(&module, source, target).unwrap(), source.span)
}

fn returned(function: &Function) -> &[Value] {
    function.blocks[function.blocks.len() - 1].exit.operands()
}

#[test]
fn equal_values_are_made_once() {
    let mut function = empty_function();
    let mut builder = Builder::new(&mut function);
    let x = builder.input(0);
    assert_eq!(builder.add(x, 5), builder.add(5, x));
    let [low, high] = builder.halves(x);
    assert_eq!(builder.pack(low, high), x);
    let byte = builder.lshr(x, 24);
    assert_eq!(builder.and(byte, 0xff), byte);
}

#[test]
fn undef_is_never_an_operand() {
    let mut function = empty_function();
    let mut builder = Builder::new(&mut function);
    let (x, nothing) = (builder.input(0), builder.undef(Type::B32));
    let condition = builder.ult(x, 3);
    assert_eq!(builder.select(condition, nothing, x), x);
    assert_eq!(builder.or(x, nothing), x);
    let frozen = builder.freeze(nothing);
    assert_eq!(builder.bits(frozen), Some(0));
}

#[test]
fn a_replacement_may_come_later_and_its_users_fold_and_merge() {
    let mut function = empty_function();
    let mut builder = Builder::new(&mut function);
    let [x, y, z] = [0, 1, 2].map(|index| builder.input(index));
    let (first, constant) = (builder.add(x, 1), builder.mul(z, 6));
    let later = builder.not(y);
    let (second, seven) = (builder.add(later, 1), builder.dword(7));
    function.set_exit(BlockId(0), Exit::Return(vec![first, second, constant]));
    let mut replacements = Replacements::default();
    replacements.insert(x, later);
    replacements.insert(z, seven);
    function.rebuild(replacements);
    assert_eq!(function.validate(), Ok(()));
    let &[first, second, constant] = returned(&function) else { panic!("{function}") };
    assert_eq!((first, function.constant(constant)), (second, Some(42)));
    assert!(function.matches_constant(Generic::Add, first).is_some());
}

#[test]
fn phis_that_only_pass_a_value_round_are_removed() {
    let mut function = empty_function();
    let [header, done] = [(); 2].map(|()| function.add_block(function.span));
    function.set_exit(BlockId(0), Exit::Jump(header));
    let mut builder = Builder::new(&mut function);
    let x = builder.input(0);
    let [outer, inner] = [(); 2].map(|()| builder.phi(header, Type::B32, &[x]));
    let condition = builder.ult(outer, 3);
    function.set_exit(header, Exit::Branch { condition, then: header, otherwise: done });
    function.phi_inputs_mut(outer).push(inner);
    function.phi_inputs_mut(inner).push(inner);
    function.set_exit(done, Exit::Return(vec![outer]));
    let mut replacements = Replacements::default();
    function.find_trivial_phis(&mut replacements);
    function.rebuild(replacements);
    assert!(function.to_string().contains("return in0") && function.blocks[header].phis.is_empty());
}

#[test]
fn a_use_that_its_phi_does_not_dominate_is_invalid() {
    let mut function = empty_function();
    let [side, join] = [(); 2].map(|()| function.add_block(function.span));
    let mut builder = Builder::new(&mut function);
    let x = builder.input(0);
    let (condition, phi) = (builder.ult(x, 3), builder.phi(side, Type::B32, &[x]));
    let sum = builder.add(phi, 1);
    function.set_exit(BlockId(0), Exit::Branch { condition, then: side, otherwise: join });
    function.set_exit(side, Exit::Jump(join));
    function.set_exit(join, Exit::Return(vec![sum]));
    assert!(function.validate().unwrap_err().contains("does not exist in b2"));
}
