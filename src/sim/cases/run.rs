//! Runs one case as the HSA runtime would dispatch it.

use std::io::Write;

use itertools::iproduct;

use super::{Argument, Case, Mismatch};
use crate::emit::{ArgumentSlot, Config};
use crate::isa::{Os, Target};
use crate::sim::launch::{Group, Resources};
use crate::sim::wave::{Entry, Fault, Program, Simulator, Wave, mode};
use crate::sim::world::{Space, World, layout};

/// The alignment of the kernel arguments, and of each dynamic part of LDS.
const ALIGNMENT: usize = 16;
const MAX_ARGUMENT_BYTES: u32 = 1 << 21;

#[derive(Debug, thiserror::Error)]
pub enum CaseError {
    #[error("`{0}` is not a kernel of an HSA code object; compile it for amdgcn-amd-amdhsa")]
    NotAKernel(String),
    #[error("the kernel takes {expected} arguments, and the case gives {given}")]
    ArgumentCount { expected: usize, given: usize },
    #[error("argument {index} is a {kind} of {size} bytes, which the case's {given} cannot be")]
    ArgumentKind { index: usize, kind: String, size: u32, given: String },
    #[error("the work-group needs more than {} bytes of LDS", Target::LDS_BYTES)]
    TooMuchLds,
    #[error("the kernel's arguments do not fit in the segment that the object declares")]
    BadSegment,
    #[error("the grid has more work-groups than the limit of {0} instructions")]
    TooManyGroups(u64),
    #[error(transparent)]
    Fault(#[from] Box<Fault>),
}

#[derive(Debug)]
pub struct CaseResult {
    /// The contents of each buffer argument afterwards.
    pub buffers: Vec<Vec<u8>>,
    pub cycles: u64,
    pub instructions: u64,
}

impl CaseResult {
    /// The first buffer that does not hold what the case expects, by its argument's number.
    pub fn first_mismatch(&self, case: &Case) -> Option<(usize, Mismatch)> {
        let expectations =
            case.arguments.iter().enumerate().filter_map(|(index, argument)| match argument {
                Argument::Buffer { expectation, .. } => Some((index, expectation)),
                _ => None,
            });
        expectations.zip(&self.buffers).find_map(|((index, expectation), actual)| {
            Some((index, expectation.as_ref()?.first_mismatch(actual)?))
        })
    }
}

/// Runs the work-groups one after another. `log` gets a line for each instruction.
pub fn run_case<'a>(
    program: &'a Program,
    kernel: &Entry,
    case: &Case,
    step_limit: u64,
    log: Option<&'a mut dyn Write>,
) -> Result<CaseResult, CaseError> {
    let config = kernel.config.as_ref().filter(|_| program.target().os == Os::Hsa);
    let config = config.ok_or_else(|| CaseError::NotAKernel(kernel.name.clone()))?;
    let resources = Resources(config);
    let mut limits = resources.limits(step_limit);
    limits.local.own = limits.local.own.max(program.image().lds_end);
    let world = prepare(config, case, &mut limits.local.own)?;
    let mut simulator = Simulator::new(program, limits, world);
    simulator.log = log;

    let system_registers = resources.system_registers(resources.user_values());
    let [width, height, depth] = case.grid.group_counts();
    // Each takes a step at least. The limit's own fault is the clearer one for a single group.
    if u128::from(width) * u128::from(height) * u128::from(depth) > step_limit.max(1).into() {
        return Err(CaseError::TooManyGroups(step_limit));
    }
    for (z, y, x) in iproduct!(0..depth, 0..height, 0..width) {
        let group = Group { grid: case.grid, id: [x, y, z] };
        let wave = |index| {
            let mut wave = Wave::new(
                index,
                kernel.address,
                mode::of_resources(config.rsrc1),
                resources.vgprs(),
            );
            wave.set_exec(group.exec(index));
            for &(value, register) in &system_registers {
                group.provide(&mut wave, value, register, program.target());
            }
            wave
        };
        simulator.run_group(&mut (0..group.wave_count()).map(wave).collect::<Vec<_>>())?;
        simulator.world.memory_mut(Space::Local).forget_writes();
        simulator.world.memory_mut(Space::Private).forget_writes();
    }
    let global = simulator.world.memory(Space::Global);
    let buffers =
        (0..case.arguments.len()).filter_map(|index| global.region(layout::buffer(index)));
    Ok(CaseResult {
        buffers: buffers.map(<[u8]>::to_vec).collect(),
        cycles: simulator.cycles,
        instructions: simulator.steps,
    })
}

/// Maps the buffers and the kernel's arguments, and adds the dynamic parts to `lds_bytes`.
fn prepare(config: &Config, case: &Case, lds_bytes: &mut u32) -> Result<World, CaseError> {
    let is_explicit = |slot: &&ArgumentSlot| !slot.value_kind.starts_with("hidden_");
    let slots: Vec<_> = config.arguments.iter().filter(is_explicit).collect();
    if slots.len() != case.arguments.len() {
        return Err(CaseError::ArgumentCount {
            expected: slots.len(),
            given: case.arguments.len(),
        });
    }
    if config.kernarg_bytes > MAX_ARGUMENT_BYTES {
        return Err(CaseError::BadSegment);
    }
    let mut world = World::bounded();
    let global = world.memory_mut(Space::Global);
    let mut segment = vec![0xcd; (config.kernarg_bytes as usize).next_multiple_of(ALIGNMENT)];
    let mut end = 0;
    for (index, (slot, argument)) in slots.into_iter().zip(&case.arguments).enumerate() {
        check_kind(index, slot, argument)?;
        let bytes = match *argument {
            Argument::Value(ref bytes) => bytes.clone(),
            Argument::Local(size) => {
                let address = lds_bytes
                    .checked_next_multiple_of(ALIGNMENT as u32)
                    .ok_or(CaseError::TooMuchLds)?;
                *lds_bytes = address.saturating_add(size);
                address.to_le_bytes().to_vec()
            }
            Argument::Buffer { ref bytes, .. } => {
                global.map(layout::buffer(index), bytes.clone());
                layout::buffer(index).to_le_bytes().to_vec()
            }
        };
        end = slot.offset as usize + bytes.len();
        segment
            .get_mut(slot.offset as usize..end)
            .ok_or(CaseError::BadSegment)?
            .copy_from_slice(&bytes);
    }
    if *lds_bytes > Target::LDS_BYTES {
        return Err(CaseError::TooMuchLds);
    }
    for (byte, hidden) in
        segment.iter_mut().skip(end.next_multiple_of(8)).zip(case.grid.hidden_arguments())
    {
        *byte = hidden;
    }
    global.map(layout::KERNEL_ARGUMENTS, segment);
    case.grid.map_packet(global);
    Ok(world)
}

fn check_kind(index: usize, slot: &ArgumentSlot, argument: &Argument) -> Result<(), CaseError> {
    let is_local = slot.value_kind == "dynamic_shared_pointer";
    let (fits, given) = match argument {
        Argument::Value(bytes) => {
            (bytes.len() == slot.size as usize, format!("`value` of {} bytes", bytes.len()))
        }
        Argument::Local(_) => (is_local, "`local`".to_owned()),
        Argument::Buffer { .. } => (slot.size == 8, "`buffer`".to_owned()),
    };
    match fits {
        true => Ok(()),
        false => Err(CaseError::ArgumentKind {
            index,
            kind: slot.value_kind.clone(),
            size: slot.size,
            given,
        }),
    }
}
