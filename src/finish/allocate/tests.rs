//! The allocator against its checker, and the checker against damaged allocations.

use super::copies::{Location, Transfer};
use super::rewrite::Item;
use super::{AllocationError, Goal, allocate, random};
use crate::abi::{Budget, Interface};
use crate::cost::Model;
use crate::finish::liveness::Liveness;
use crate::finish::prepare;
use crate::finish::registers::{Options, assign};
use crate::finish::schedule::Scheduler;
use crate::finish::wave::Function;
use crate::flat::Pseudo;
use crate::isa::{Os, Processor, Register, Target};
use crate::machine::{Code, Op};

const ROOMY: Budget = Budget { sgprs: 102, vgprs: 256 };
const TIGHT: Budget = Budget { sgprs: 48, vgprs: 24 };

fn random_function(seed: u64, size: usize, reach: usize, budget: Budget) -> Function {
    let convention = ["", "amdgpu_vs"][seed as usize % 2];
    let processor = Processor::from_name(["gfx900", "tonga"][seed as usize / 2 % 2]).unwrap();
    let text = format!("define {convention} <4 x float> @f() {{ ret <4 x float> undef }}");
    let module = crate::ir::parse(&text).unwrap();
    let interface =
        Interface::new(&module, &module.functions[0], Target::new(processor, Os::Pal)).unwrap();
    random::function(Interface { budget, ..interface }, seed, size, reach)
}

fn finish(function: Function) -> Result<Code, AllocationError> {
    let model = Model::built_in(function.interface.target);
    assign(function, &model, &Options::default())
}

fn with_allocation(mut function: Function, test: impl FnOnce(super::Allocation)) {
    prepare::prepare(&mut function);
    let (liveness, budget) = (Liveness::of(&function), function.interface.budget);
    let schedule =
        Scheduler::new(&function, &liveness, &Model::built_in(function.interface.target), TIGHT)
            .schedule(budget, false);
    test(
        allocate(
            &function,
            &liveness,
            &schedule,
            Goal { aim: budget, least: budget, reuses_copies: true },
        )
        .unwrap(),
    );
}

#[test]
fn every_use_finds_its_value() {
    for seed in 0..300 {
        let (reach, budget) = [(8, ROOMY), (40, ROOMY), (60, TIGHT)][seed as usize % 3];
        with_allocation(random_function(seed, 120, reach, budget), |allocation| {
            assert_eq!(allocation.check(), Ok(()), "seed {seed}");
        });
    }
}

#[test]
fn spilled_code_can_be_encoded() {
    for seed in 0..4 {
        let mut function = random_function(seed, 600, 400, TIGHT);
        function.interface.scratch_bytes = 4000;
        let code = finish(function).unwrap();
        assert!(code.usage.spilled_sgprs > 32 && code.usage.spilled_vgprs > 24, "{:?}", code.usage);
        assert!(code.usage.vgprs <= TIGHT.vgprs && code.usage.sgprs <= TIGHT.sgprs);
        assert!(code.interface.scratch_bytes >= 4000 + 4 * code.usage.spilled_vgprs);
        for inst in code.blocks.iter().flat_map(|block| &block.insts) {
            assert!(inst.instruction.encoding(code.interface.target).is_some(), "{inst:?}");
        }
    }
}

#[test]
fn asks_for_scratch_memory_when_it_has_none() {
    let mut function = random_function(1, 300, 200, TIGHT);
    function.blocks[0].insts.retain(|inst| inst.op != Op::Pseudo(Pseudo::SpillBase));
    assert!(matches!(finish(function), Err(AllocationError::NeedsScratch)));
}

#[test]
fn the_checker_finds_a_move_from_the_wrong_register() {
    for seed in 0..20 {
        with_allocation(random_function(seed, 60, 8, ROOMY), |mut allocation| {
            for item in &mut allocation.items.items {
                if let Item::Transfer(Transfer::Move { from, .. }, _) = item {
                    *from = Location::Register(Register::sgpr(101));
                }
            }
            assert!(allocation.check().is_err(), "seed {seed}");
        });
    }
}
