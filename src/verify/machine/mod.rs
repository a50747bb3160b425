//! The machine's side of a comparison: launches a function as its object's metadata says.

mod callable;
mod entry;
mod values;

use values::Passing;

use crate::abi::{Convention, Ending, Interface};
use crate::emit::Config;
use crate::ir::{AddressSpace, Function, Module, Parameter};
use crate::isa::{Operand, Os, Target};
use crate::semantics::ir::{Leaf, Shape};
use crate::sim::interpret::Launch;
use crate::sim::launch::{Group, Resources};
use crate::sim::wave::{
    Cause, Computed, Entry, Extent, Fault, Limits, Program, Simulator, Status, Wave,
};
use crate::sim::world::lanes::LANES;
use crate::sim::world::{Space, World, layout};

/// What a run of the machine code gave.
#[derive(Debug)]
pub struct Outcome {
    pub world: World,
    pub fault: Option<Fault>,
    /// By scalar and work-item.
    pub results: Vec<Vec<u128>>,
    /// The lanes of each wave that were active when it returned; none if it ended instead.
    pub returned: Vec<u64>,
    /// Whether each wave ended the program.
    pub ended: Vec<bool>,
    /// The bytes of the object's sections that changed, each with its address and first value.
    pub overwritten: Vec<(u64, u8)>,
    pub computed: Computed,
}

/// One function of an object, ready to be run.
pub struct Machine<'a> {
    pub(super) program: &'a Program,
    pub(super) entry: &'a Entry,
    /// Of a kernel or shader.
    config: Option<Config>,
    pub(super) interface: Interface,
    parameters: Vec<Passing>,
    result: Vec<Leaf>,
    has_dynamic_lds: bool,
}

impl<'a> Machine<'a> {
    /// Fails with the reason why the function cannot be checked.
    pub fn load(
        program: &'a Program,
        module: &Module,
        function: &Function,
    ) -> Result<Self, String> {
        let entry = program.entry(&function.name).ok_or("the object has no such function")?;
        let interface =
            Interface::new(module, function, program.target()).map_err(|it| it.message)?;
        let config = function
            .convention
            .is_entry()
            .then(|| launch_config(program, entry, module, function))
            .transpose()?;
        let types = &module.types;
        let passing = |parameter: &Parameter| match parameter.attributes.by_value {
            Some(ty) => Passing::Copy(types.alloc_size(ty) as u32),
            None => Passing::Pieces(Shape::of(types, parameter.ty).leaves),
        };
        let parameters = function
            .parameters
            .iter()
            .take(interface.signature.parameters.len())
            .map(passing)
            .collect();
        let result = Shape::of(types, function.result).leaves;
        let has_dynamic_lds = module.globals.iter().any(|global| {
            global.address_space == AddressSpace::LOCAL && types.alloc_size(global.ty) == 0
        });
        Ok(Self { program, entry, config, interface, parameters, result, has_dynamic_lds })
    }

    /// Where the object has a variable, or expects one that it does not define.
    pub fn symbol_address(&self, name: &str) -> Option<u64> {
        self.program.image().symbol_address(name)
    }

    pub fn run(&self, launch: &Launch, mut world: World) -> Outcome {
        let group = Group { grid: launch.grid, id: launch.group_id };
        let started =
            (0..launch.exec.len()).map(|index| self.start(launch, &group, index, &mut world));
        let (mut waves, mut fault) = match started.collect::<Result<Vec<_>, _>>() {
            Ok(waves) => (waves, None),
            Err(cause) => (Vec::new(), Some(self.breach(cause, 0, "the launch of"))),
        };
        let before = (self.interface.ending == Ending::Return).then(|| waves.clone());
        let mut simulator = Simulator::new(self.program, self.limits(launch.step_limit), world);
        simulator.computed = Some(Computed::default());
        let content = simulator.world.memory(Space::Global).content();
        simulator.scalar_loads_miss = content.is_some_and(|it| it.seed % 2 == 1);
        fault = fault.or_else(|| simulator.run_group(&mut waves).err().map(|fault| *fault));

        let Simulator { world, computed, .. } = simulator;
        let mut results = vec![vec![0; launch.exec.len() * LANES]; self.result.len()];
        let has_returned = |wave: &&Wave| wave.status == Status::Returned;
        for wave in waves.iter().filter(has_returned) {
            let kept = before
                .as_ref()
                .map_or(Ok(()), |before| self.check_return(&before[wave.index], wave, &world));
            let taken = self.take_results(wave, world.memory(Space::Private), &mut results);
            fault = fault.or(kept
                .and(taken)
                .err()
                .map(|cause| self.breach(cause, wave.index, "the return from")));
        }
        let returned =
            waves.iter().map(|wave| if has_returned(&wave) { wave.exec() } else { 0 }).collect();
        let ended = waves.iter().map(|wave| wave.status == Status::Ended).collect();
        let overwritten = self.program.image().changes(world.memory(Space::Global)).collect();
        let computed = computed.unwrap_or_default();
        Outcome { world, fault, results, returned, ended, overwritten, computed }
    }

    fn start(
        &self,
        launch: &Launch,
        group: &Group,
        index: usize,
        world: &mut World,
    ) -> Result<Wave, Cause> {
        let vgprs = self.resources().map_or(Target::MAX_VGPRS, Resources::vgprs);
        let mut wave = Wave::new(index, self.entry.address, self.mode(), vgprs);
        for (value, register) in self.system_registers() {
            group.provide(&mut wave, value, register, self.program.target());
        }
        if !self.interface.convention.is_entry() {
            self.call(&mut wave, group);
        } else if self.os() == Os::Mesa && self.interface.convention.is_shader() {
            wave.set_scalar(Operand::sgpr(0, 2), layout::DRIVER_TABLE);
        }
        wave.set_exec(launch.exec[index]);
        self.pass_arguments(&launch.arguments, &mut wave, world.memory_mut(Space::Private))?;
        if self.resources().is_some_and(Resources::has_scratch) {
            self.describe_scratch(&mut wave, world);
        }
        Ok(wave)
    }

    fn resources(&self) -> Option<Resources<'_>> {
        self.config.as_ref().map(Resources)
    }

    fn limits(&self, steps: u64) -> Limits {
        let Some(resources) = self.resources() else { return callable::limits(steps) };
        let declared = resources.limits(steps);
        // A graphics stage gets its LDS from the driver.
        let declares_lds =
            matches!(self.interface.convention, Convention::Kernel | Convention::Compute);
        let local = match declares_lds && !self.has_dynamic_lds {
            true => declared.local.own.max(self.program.image().lds_end),
            false => Target::LDS_BYTES,
        };
        Limits {
            local: Extent { own: local, callers: Some(layout::CALLER_LOCAL) },
            private: Extent { callers: Some(layout::CALLER_PRIVATE), ..declared.private },
            exit: (self.interface.ending == Ending::Epilogue).then_some(self.entry.end),
            ..declared
        }
    }

    fn os(&self) -> Os {
        self.program.target().os
    }

    fn breach(&self, cause: Cause, wave: usize, when: &str) -> Fault {
        Fault { cause, place: format!("{when} {}", self.entry.name), wave, lane: None }
    }
}

fn launch_config(
    program: &Program,
    entry: &Entry,
    module: &Module,
    function: &Function,
) -> Result<Config, String> {
    let stage = |function: &Function| match function.convention {
        Convention::Kernel => Convention::Compute,
        convention => convention,
    };
    let has_no_config =
        |other: &Function| program.entry(&other.name).is_some_and(|it| it.config.is_none());
    if module.definitions().any(|other| stage(other) == stage(function) && has_no_config(other))
        && program.target().os == Os::Pal
    {
        return Err(
            "the object has one set of registers for several functions of this stage".to_owned()
        );
    }
    let mut config = entry
        .config
        .clone()
        .ok_or("the object's metadata does not say how to launch this function")?;
    // Whoever passes a private pointer has enabled scratch memory.
    let is_private = |parameter: &Parameter| {
        module.types.address_space(parameter.ty) == Some(AddressSpace::PRIVATE)
    };
    config.rsrc2 |= u32::from(function.parameters.iter().any(is_private));
    Ok(config)
}
