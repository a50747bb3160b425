//! Any launch of a function: its inputs as the IR sees them, and as they lie in registers.

use super::memory::{Contents, Stores};
use super::registers::Registers;
use super::source::{load, within};
use super::value::{Scalar, layout, slice};
use crate::abi::{Convention, Extension, Interface, Location, Piece, SystemValue};
use crate::ir::{Function, LaunchInput, Module, Parameter};
use crate::isa::Operand;
use crate::prove::{Term, refines};
use crate::semantics::Domain;
use crate::verify::machine::Machine;

pub(super) struct Inputs {
    pub arguments: Vec<Vec<Scalar>>,
    pub are_valid: Term,
    exec: Term,
    item: [Term; 3],
    group: [Term; 3],
    /// Of a kernel's arguments.
    segment: Term,
    convention: Convention,
}

impl Inputs {
    pub fn new(
        module: &Module,
        function: &Function,
        interface: &Interface,
        contents: &mut Contents,
    ) -> Option<Self> {
        let segment = Term::constant(4, 0).concat(Term::input("segment", 60));
        let argument = |(index, parameter): (usize, &Parameter)| {
            let (attributes, leaves) =
                (&parameter.attributes, layout(&module.types, parameter.ty)?);
            let scalars = match &interface.kernel {
                _ if attributes.by_value.is_some() => return None,
                None => leaves
                    .iter()
                    .map(|leaf| Scalar::defined(Term::input("argument", leaf.width)))
                    .collect(),
                Some(kernel) => {
                    let address = segment + segment.like(kernel.arguments[index].offset.into());
                    let place = contents.place(address, true);
                    match attributes.by_reference {
                        Some(_) => vec![Scalar::defined(address)],
                        None => load(contents, &Stores::default(), place, &leaves)?,
                    }
                }
            };
            let bound = |id| module.constants.bits(id);
            let range = attributes.range.and_then(|(low, high)| bound(low).zip(bound(high)));
            Some(scalars.into_iter().map(|scalar| within(scalar, range.as_slice())).collect())
        };
        let arguments =
            function.parameters.iter().enumerate().map(argument).collect::<Option<_>>()?;
        let (exec, item) =
            (Term::input("exec", 64), [0; 3].map(|_| Term::input("item", 10).zext(32)));
        let in_group = |axis: usize| {
            item[axis].ule(item[axis].like(interface.settings.max_work_item_id(axis).into()))
        };
        Some(Self {
            arguments,
            are_valid: !exec.is(0) & in_group(0) & in_group(1) & in_group(2),
            exec,
            item,
            group: [0; 3].map(|_| Term::input("group", 32)),
            segment,
            convention: interface.convention,
        })
    }

    pub fn launch(&self, input: LaunchInput) -> Option<Term> {
        match input {
            LaunchInput::WorkItemId(axis) => self.item.get(usize::from(axis)).copied(),
            LaunchInput::WorkGroupId(axis) => self.group.get(usize::from(axis)).copied(),
            LaunchInput::KernargSegmentPointer if self.convention == Convention::Kernel => {
                Some(self.segment)
            }
            _ => None,
        }
    }

    /// The registers on entry.
    pub fn registers(&self, machine: &Machine) -> Option<Registers> {
        use SystemValue::*;
        let mut registers = Registers::new(Term::input("lane", 6), self.exec);
        let is_kernel = self.convention == Convention::Kernel;
        let [x, y, z] = self.item;
        for (value, register) in machine.system_registers() {
            let term = match value {
                ArgumentPointer if is_kernel => self.segment,
                WorkItemX if !is_kernel => x.trunc(10).concat(y.trunc(10)).concat(z.trunc(12)),
                WorkItemX => x,
                WorkItemY => y,
                WorkItemZ => z,
                WorkGroupX => self.group[0],
                WorkGroupY => self.group[1],
                WorkGroupZ => self.group[2],
                _ => continue,
            };
            registers.write(register, term);
        }
        for (pieces, scalars) in machine.interface.signature.parameters.iter().zip(&self.arguments)
        {
            for piece in pieces {
                let bits = part(scalars, piece)?.bits;
                let extended = bits.extend(piece.extension == Extension::Sign, piece.extended_bits);
                let dword = match 32 - piece.extended_bits {
                    0 => extended,
                    above => extended.concat(Term::garbage(above)),
                };
                if let Some(register) = machine.register_of(piece) {
                    registers.write(register, dword);
                }
            }
        }
        Some(registers)
    }
}

fn part(scalars: &[Scalar], piece: &Piece) -> Option<Scalar> {
    slice(scalars.get(piece.scalar as usize..)?, piece.shift, piece.bits)
}

/// The condition that the registers hold the function's results.
pub(super) fn returns(
    registers: &mut Registers,
    interface: &Interface,
    results: &[Scalar],
) -> Option<Term> {
    let mut all = interface.signature.result_pointer.is_none().then(|| Term::truth(true))?;
    for piece in &interface.signature.result {
        let Location::Register(register) = piece.location else { return None };
        let dword = registers.read(Operand::Register(register, 1), 32)?;
        // One half of a pair may be poison without the other.
        let step = piece.bits.min(results.get(piece.scalar as usize)?.bits.width());
        for low in (0..piece.bits).step_by(step as usize) {
            let expected =
                part(results, &Piece { shift: piece.shift + low, bits: step, ..*piece })?;
            let same = match piece.extension {
                Extension::Any => refines(dword.extract(low, step), expected.bits, &[]),
                extension => dword.equals(expected.bits.extend(extension == Extension::Sign, 32)),
            };
            all = all & (expected.poison | same);
        }
    }
    Some(all)
}
