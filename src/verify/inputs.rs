//! Makes the inputs of a trial: the launch, the arguments and the memory.

use fastrand::Rng;
use itertools::Itertools;

use super::recipe::{Gene, Patch, Recipe};
use super::usage::Usage;
use super::values::{IntegerStyle, Values, pick};
use crate::abi::{Convention, Interface};
use crate::ir::{AddressSpace, Function, Module, Parameter, ParameterFlags, Type, TypeId};
use crate::semantics::ir::{Leaf, Shape};
use crate::sim::interpret::tape::Input;
use crate::sim::interpret::{Launch, ones};
use crate::sim::world::dispatch::Grid;
use crate::sim::world::lanes::LANES;
use crate::sim::world::{Content, Palette, Space, World, layout, mix};

/// The bytes at the start of a buffer that hold values of the type read from it.
const TYPED_BYTES: usize = 2048;
/// The bytes of LDS or private memory between two pointer arguments.
const CALLER_SPACING: u64 = 0x1000;

pub(super) struct Inputs {
    pub launch: Launch,
    pub world: World,
    /// The start of each region of global memory that holds typed values.
    pub regions: Vec<u64>,
    /// By parameter, scalar and work-item; a kernel's have one value for all.
    pub arguments: Vec<Vec<Vec<u128>>>,
}

impl Inputs {
    fn apply(&mut self, Patch { input, value }: Patch, parameters: &[Parameter]) {
        match input {
            Input::Argument { index, scalar, item } => {
                let items = &mut self.arguments[index][scalar];
                if is_inreg(&parameters[index]) || items.len() == 1 {
                    items.fill(value);
                } else if let Some(own) = items.get_mut(item) {
                    *own = value;
                }
            }
            Input::Attribute(which) => self.world.parameters.preset(which, value as u32),
            Input::Memory { space, address, bytes } => {
                let data = &value.to_le_bytes()[..bytes as usize];
                // Generated memory has every address.
                self.world.memory_mut(space).preset(address, data).unwrap_or_default();
            }
        }
    }
}

pub(super) struct Generator<'a> {
    module: &'a Module,
    function: &'a Function,
    interface: &'a Interface,
    usage: Usage,
    shapes: Vec<Shape>,
}

/// What the arguments of one trial have in common.
struct Setting {
    grid: Grid,
    items: usize,
    /// How many neighbouring lanes get the same values.
    run: usize,
    /// Pointers that may overlap do.
    overlaps: bool,
    is_whole: bool,
    /// A compute shader's vector arguments are the ids of its work-items.
    has_ids: bool,
    /// This many of its last scalar arguments, where the ids of its group are, are zero.
    zero_ids: usize,
}

impl<'a> Generator<'a> {
    pub fn new(module: &'a Module, function: &'a Function, interface: &'a Interface) -> Self {
        let shapes = function.parameters.iter().map(|it| Shape::of(&module.types, it.ty)).collect();
        Self { module, function, interface, usage: Usage::of(module, function), shapes }
    }

    pub fn inputs(
        &self,
        recipe @ Recipe { genes, patches, .. }: &Recipe,
        usual_steps: u64,
    ) -> Inputs {
        let step_limit = recipe.step_limit(usual_steps);
        let mut random = Rng::with_seed(genes[0].seed);
        let group_size = self.group_size(&mut random);
        let most = pick(&mut random, &[4, 4, 4, 4, 4, 40]);
        let counts = group_size
            .map(|size| if size > 1 || random.u8(..4) == 0 { random.u32(1..=most) } else { 1 });
        let grid = Grid { size: [0, 1, 2].map(|axis| group_size[axis] * counts[axis]), group_size };
        let group_id = counts.map(|count| if random.bool() { 0 } else { random.u32(..count) });
        let exec = self.exec(&mut random, grid.group_items());
        let is_pixel = self.interface.convention == Convention::Pixel;
        let setting = Setting {
            grid,
            items: exec.len() * LANES,
            run: pick(
                &mut random,
                if is_pixel { &[1, 1, 4, LANES] } else { &[1, 1, 1, 1, 1, LANES] },
            ),
            overlaps: !self.usage.promises_no_overlap && random.u8(..6) == 0,
            is_whole: random.u8(..if self.usage.reorders { 2 } else { 6 }) == 0,
            has_ids: self.interface.convention == Convention::Compute && random.u8(..8) != 0,
            zero_ids: random.usize(..=4),
        };
        let launch = Launch { grid, group_id, exec, arguments: Vec::new(), step_limit };
        let world = self.world(genes[1], &setting);
        let mut inputs = Inputs { launch, world, regions: Vec::new(), arguments: Vec::new() };
        for (index, &gene) in genes[2..].iter().enumerate() {
            let argument = self.argument(index, gene, &setting, &mut inputs);
            inputs.arguments.push(argument);
        }
        patches.iter().for_each(|&patch| inputs.apply(patch, &self.function.parameters));
        self.deliver(&mut inputs);
        inputs
    }

    fn group_size(&self, random: &mut Rng) -> [u32; 3] {
        let (settings, convention) = (&self.interface.settings, self.interface.convention);
        if let Some(required) = settings.required_work_group_size {
            return required;
        }
        let most = settings.max_work_group_size;
        let bounds = self.function.attributes.get("amdgpu-flat-work-group-size");
        let least =
            bounds.and_then(|text| text.split(',').next()?.trim().parse().ok()).unwrap_or(1);
        let items = match convention {
            Convention::Kernel | Convention::Compute if self.usage.has_barrier => {
                pick(random, &[1, 16, 64, 64, 128, 256])
            }
            Convention::Kernel | Convention::Compute => pick(random, &[1, 1, 12, 64, 64, 64, 96]),
            _ => LANES as u32,
        };
        let items = items.clamp(least.min(most), most);
        let width = pick(random, &[items, items, items.isqrt(), 4, 8]);
        let width = if items.is_multiple_of(width) { width } else { items };
        let depth = if (items / width).is_multiple_of(2) && random.u8(..4) == 0 { 2 } else { 1 };
        [width, items / width / depth, depth]
    }

    fn exec(&self, random: &mut Rng, items: usize) -> Vec<u64> {
        let whole =
            (0..items).step_by(LANES).map(|first| ones((items - first).min(LANES) as u32) as u64);
        let is_dispatched = match self.interface.convention {
            Convention::Kernel => true,
            Convention::Compute => self.usage.has_barrier || items > LANES,
            _ => false,
        };
        let partial = |all: u64| {
            let some = random.u64(..);
            let lane = 1 << random.u32(..all.count_ones());
            if is_dispatched {
                all
            } else {
                all & pick(random, &[all, all, some | lane, some << 1 | lane, lane])
            }
        };
        whole.map(partial).collect()
    }

    fn world(&self, gene: Gene, setting: &Setting) -> World {
        use Palette::*;
        let mut random = Rng::with_seed(gene.seed);
        let float = self.usage.floats.get(random.usize(..self.usage.floats.len().max(1)));
        let (floats, whole) = match float {
            Some(&TypeId::HALF) => (Halves, WholeHalves),
            Some(&TypeId::DOUBLE) => (Doubles, WholeDoubles),
            _ => (pick(&mut random, &[Floats, Floats, UnitFloats]), WholeFloats),
        };
        let floats = if setting.is_whole { whole } else { floats };
        let palette = match gene.is_wild {
            true => pick(&mut random, &[Edges, Edges, Bits]),
            false => {
                pick(&mut random, &[floats, floats, floats, Mixed, Mixed, Small, Small, Aligned])
            }
        };
        let mut world = World::generated(Content { seed: gene.seed, palette });
        self.usage.images.iter().for_each(|&image| world.images.expect(image));
        world
    }

    /// The scalars of one argument. It also fills the buffer that the argument points to.
    fn argument(
        &self,
        index: usize,
        gene: Gene,
        setting: &Setting,
        inputs: &mut Inputs,
    ) -> Vec<Vec<u128>> {
        let parameter = &self.function.parameters[index];
        let mut values = Values::new(gene, setting.is_whole, &self.usage);
        let later_scalars = self.function.parameters[index + 1..].iter().filter(|it| is_inreg(it));
        if setting.has_ids && is_inreg(parameter) && later_scalars.count() < setting.zero_ids {
            values.integers = IntegerStyle::Zero;
        }
        let may_overlap =
            setting.overlaps && !parameter.attributes.flags.contains(ParameterFlags::NOALIAS);
        let region = if may_overlap { 0 } else { 1 + index };
        let scalar = |number| self.items(index, number, region + 64 * number, setting, &mut values);
        let scalars: Vec<_> = (0..self.shapes[index].leaves.len()).map(scalar).collect();
        let usage = self.usage.parameters[index];
        let pointee = if gene.seed.is_multiple_of(2) { usage.pointee } else { usage.last_pointee };
        if let (Some(pointee), Type::Pointer(space)) = (pointee, &self.module.types[parameter.ty])
            && (space.pointer_bits() == 64 || *space == AddressSpace::CONSTANT_32BIT)
            && parameter.attributes.by_reference.is_none()
            && !may_overlap
        {
            let high = u64::from(self.interface.settings.address_high_bits) << 32;
            let address = scalars[0][0] as u64 | if space.pointer_bits() == 32 { high } else { 0 };
            self.fill(address, pointee, &mut values, inputs);
        }
        scalars
    }

    /// The scalar with this number of an argument, in each work-item.
    fn items(
        &self,
        index: usize,
        number: usize,
        region: usize,
        setting: &Setting,
        values: &mut Values,
    ) -> Vec<u128> {
        let (parameter, usage) = (&self.function.parameters[index], self.usage.parameters[index]);
        let mut leaf = self.shapes[index].leaves[number];
        if setting.has_ids && !is_inreg(parameter) && leaf.ty == TypeId::I32 {
            let earlier = self.function.parameters[..index].iter().zip(&self.shapes);
            let vectors = earlier.filter(|(it, _)| !is_inreg(it)).map(|(_, it)| it.leaves.len());
            if let axis @ 0..3 = vectors.sum::<usize>() + number {
                return (0..setting.items)
                    .map(|item| setting.grid.item_id(item)[axis].into())
                    .collect();
            }
        }
        leaf.ty =
            usage.read_as.filter(|&ty| self.module.types.bits(ty) == leaf.width).unwrap_or(leaf.ty);
        let alignment = parameter.attributes.alignment.unwrap_or(4);
        let stride = usage.access_bytes.max(alignment.into()).next_power_of_two();
        let count = if self.interface.kernel.is_some() { 1 } else { setting.items };
        let run = if is_inreg(parameter) { count } else { setting.run.min(count) };
        let value = |item: usize| self.scalar(values, leaf, item, (region, item as u64 * stride));
        (0..count)
            .step_by(run)
            .map(value)
            .flat_map(|value| std::iter::repeat_n(value, run))
            .collect()
    }

    /// A pointer gets this offset in the region of this number.
    fn scalar(
        &self,
        values: &mut Values,
        leaf: Leaf,
        index: usize,
        (region, offset): (usize, u64),
    ) -> u128 {
        let nearby = |first: u32, regions: usize| {
            u64::from(first) + (region % regions) as u64 * CALLER_SPACING + offset % CALLER_SPACING
        };
        match self.module.types[leaf.ty] {
            Type::Float(format) => values.float(leaf.ty, format),
            Type::Pointer(space) => match space {
                AddressSpace::LOCAL | AddressSpace::REGION => {
                    nearby(layout::CALLER_LOCAL, 7).into()
                }
                AddressSpace::PRIVATE => nearby(layout::CALLER_PRIVATE, 15).into(),
                AddressSpace::CONSTANT_32BIT => (((1 + region as u64 % 255) << 23) + offset).into(),
                _ if space.pointer_bits() == 64 => {
                    (layout::buffer(region % 0x4000) + offset).into()
                }
                _ if leaf.width == 128 => values.random.u128(..),
                _ => (offset as u32).into(),
            },
            _ => values.integer(leaf.width, index),
        }
    }

    /// Gives a buffer values of the type that is read from it.
    fn fill(&self, address: u64, ty: TypeId, values: &mut Values, inputs: &mut Inputs) {
        let (width, size) = (self.module.types.bits(ty), self.module.types.alloc_size(ty) as usize);
        if width > 128 || inputs.regions.contains(&address) {
            return;
        }
        if matches!(values.integers, IntegerStyle::Zero | IntegerStyle::One) {
            values.integers = IntegerStyle::Small;
        }
        let region = 0x1000 + mix(address, 0) as usize % 0x1000;
        let mut bytes = Vec::with_capacity(TYPED_BYTES);
        for index in 0..TYPED_BYTES / size {
            let value = self.scalar(
                values,
                Leaf { width, offset: 0, ty },
                index,
                (region, 64 * index as u64),
            );
            bytes.extend_from_slice(&value.to_le_bytes()[..size]);
        }
        let global = inputs.world.memory_mut(Space::Global);
        global.map(address, bytes);
        inputs.regions.push(address);
        let palette = match (ty, values.integers) {
            (TypeId::HALF, _) => Palette::Halves,
            (TypeId::FLOAT, _) => Palette::Floats,
            (TypeId::DOUBLE, _) => Palette::Doubles,
            (_, IntegerStyle::Bits | IntegerStyle::Edges | IntegerStyle::Scattered) => {
                Palette::Bits
            }
            _ => Palette::Small,
        };
        global.paint(address..address.saturating_add(1 << 22), palette);
    }

    /// Puts the arguments where the launch has them.
    fn deliver(&self, Inputs { launch, world, arguments, .. }: &mut Inputs) {
        let mut segment = Vec::new();
        if let Some(kernel) = &self.interface.kernel {
            let filler = world.memory(Space::Global).content().unwrap_or(Content::GARBAGE);
            segment.extend(
                (0..kernel.hidden_offset.div_ceil(4))
                    .flat_map(|index| filler.dword(index.into()).to_le_bytes()),
            );
            segment.truncate(kernel.hidden_offset as usize);
            for (index, slot) in kernel.arguments.iter().enumerate() {
                if self.function.parameters[index].attributes.by_reference.is_none() {
                    let bytes = &mut segment[slot.offset as usize..];
                    pack(
                        bytes,
                        &self.shapes[index],
                        arguments[index].iter().map(|values| values[0]),
                    );
                }
            }
        } else {
            launch.arguments = arguments.clone();
        }
        segment.extend(launch.grid.hidden_arguments());
        let global = world.memory_mut(Space::Global);
        global.map(layout::KERNEL_ARGUMENTS, segment);
        launch.grid.map_packet(global);
    }

    /// The inputs in words, with the arguments of one work-item.
    pub fn describe(&self, inputs: &Inputs, item: usize) -> String {
        let argument = |(index, scalars): (usize, &Vec<Vec<u128>>)| {
            let values =
                scalars.iter().take(8).map(|values| format!("{:#x}", values[item % values.len()]));
            let name = &self.function.parameters[index].name;
            let name =
                if name.is_empty() { index.to_string() } else { name.escape_debug().to_string() };
            format!("%{name} = {}", values.format(" "))
        };
        let Launch { grid, group_id, exec, .. } = &inputs.launch;
        let exec = exec.iter().map(|mask| format!("{mask:#x}")).join(" ");
        let launch = format!("group {group_id:?} of size {:?}, exec {exec}", grid.group_size);
        [launch].into_iter().chain(inputs.arguments.iter().enumerate().map(argument)).join(", ")
    }
}

fn is_inreg(parameter: &Parameter) -> bool {
    parameter.attributes.flags.contains(ParameterFlags::INREG)
}

/// Writes a value's scalars as they lie in memory.
fn pack(bytes: &mut [u8], shape: &Shape, scalars: impl Iterator<Item = u128>) {
    for leaf in &shape.stored {
        bytes[leaf.offset as usize / 8..leaf.end().div_ceil(8) as usize].fill(0);
    }
    for (leaf, value) in shape.leaves.iter().zip(scalars) {
        for (bit, position) in (leaf.offset as usize..leaf.end() as usize).enumerate() {
            bytes[position / 8] |= ((value >> bit) as u8 % 2) << (position % 8);
        }
    }
}
