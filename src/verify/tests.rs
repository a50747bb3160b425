//! Checks the divergence analysis against what the interpreter sees.

use fastrand::Rng;

use super::inputs::Generator;
use super::recipe::Recipe;
use crate::abi::Interface;
use crate::analysis::IrDivergence;
use crate::ir::{self, Flags, FunctionId, InstructionId, Value};
use crate::isa::{Os, Processor, Target};
use crate::sim::interpret::tape::Tape;
use crate::sim::interpret::{Choices, Guide, Habits, Interpreter};

/// A divergent join, a uniform one, and a counter that is uniform only inside its loop.
const JOINS_AND_LOOPS: &str = "
define amdgpu_cs float @f(i32 inreg %uniform, <4 x i32> inreg %buffer, i32 %lane) {
entry:
  %odd = trunc i32 %lane to i1
  br i1 %odd, label %left, label %join
left:
  %doubled = shl i32 %uniform, 1
  br label %join
join:
  %joined = phi i32 [ 1, %entry ], [ %doubled, %left ]
  %small = icmp ult i32 %uniform, 4
  br i1 %small, label %right, label %loop
right:
  br label %loop
loop:
  %count = phi i32 [ 0, %join ], [ 1, %right ], [ %next, %loop ]
  %next = add i32 %count, 1
  %limit = and i32 %lane, 7
  %again = icmp ult i32 %next, %limit
  br i1 %again, label %loop, label %exit
exit:
  %after = add i32 %next, %uniform
  %first = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %after)
  %ticket = call i32 @llvm.amdgcn.raw.buffer.atomic.add.i32(i32 1, <4 x i32> %buffer, i32 0, i32 0, i32 0)
  %result = bitcast i32 %first to float
  ret float %result
}";

#[test]
fn exactly_the_values_called_divergent_differ_between_lanes() {
    let module = ir::parse(JOINS_AND_LOOPS).unwrap();
    let function = &module.functions[0];
    let target = Target::new(Processor::from_name("gfx900").unwrap(), Os::Pal);
    let interface = Interface::new(&module, function, target).unwrap();
    let generator = Generator::new(&module, function, &interface);
    let interpreter =
        Interpreter::new(&module, FunctionId(0), &interface, Flags::empty(), |_| None);
    let (mut random, mut habits) = (Rng::with_seed(1), Habits::default());
    let mut differs = vec![false; function.instructions.len()];
    for _ in 0..20 {
        let inputs =
            generator.inputs(&Recipe::new(&mut random, function.parameters.len(), 0.3), 10_000);
        let choices = Choices {
            guide: Guide::new(&mut habits, None, 0),
            races: None,
            moves_objects: false,
            tape: Tape::default(),
            assumptions: &[],
        };
        let seen = interpreter.run(&inputs.launch, inputs.world, choices).observed.divergent;
        differs.iter_mut().zip(seen).for_each(|(ever, now)| *ever |= now);
    }
    let divergence = IrDivergence::of(&module, function);
    for (index, instruction) in function.instructions.iter().enumerate() {
        let said = divergence.is_divergent(Value::Instruction(InstructionId::new(index)));
        let text = &JOINS_AND_LOOPS[instruction.span.start as usize..instruction.span.end as usize];
        assert!(instruction.operation.is_terminator() || said == differs[index], "{text}");
    }
}
