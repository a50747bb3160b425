//! Runs lowered functions over the shared semantics, against the host's own arithmetic.

mod floats;
mod integers;
mod structure;

use fastrand::Rng;
use itertools::Itertools;

use super::{Options, lower};
use crate::abi::Source;
use crate::cost::Model;
use crate::diagnostic::Diagnostic;
use crate::flat::{Def, Exit, Function};
use crate::index::BlockId;
use crate::isa::{Opcode, Os, Processor, Register, Target};
use crate::semantics::{Bits, Op, evaluate};
use crate::{ir, optimize};

const PROCESSORS: [&str; 2] = ["gfx900", "tonga"];

/// How many inputs each case gets; `EGGCN_SAMPLES` asks for more.
fn samples() -> usize {
    std::env::var("EGGCN_SAMPLES").ok().and_then(|count| count.parse().ok()).unwrap_or(400)
}

/// Lowers and optimises the last function of a module.
fn flatten(processor: &str, text: &str) -> Result<Function, Diagnostic> {
    let module = ir::parse(text).unwrap_or_else(|error| panic!("{}", error.render("test", text)));
    let target = Target::new(Processor::from_name(processor).unwrap(), Os::Hsa);
    let options = Options { target, fast_math: false, force_scratch: false };
    let mut function = lower(&module, module.definitions().last().unwrap(), &options)?;
    function.validate().unwrap_or_else(|fault| panic!("{fault}\n{function}"));
    optimize::optimize(&mut function, &Model::built_in(target), optimize::Options::USUAL).unwrap();
    function.validate().unwrap_or_else(|fault| panic!("{fault}\n{function}"));
    Ok(function)
}

/// A function of scalars, run in one lane.
struct Probe {
    function: Function,
    /// The width of each parameter.
    widths: Vec<u32>,
    text: String,
    random: Rng,
}

fn width_of(ty: &str) -> u32 {
    match ty {
        "half" | "bfloat" => 16,
        "float" => 32,
        "double" => 64,
        _ => ty[1..].parse().unwrap(),
    }
}

impl Probe {
    /// The parameters are `%a`, `%b` and so on, and `body` computes `%r`.
    fn new(
        processor: &str,
        parameters: &[&str],
        result: &str,
        body: &str,
        attributes: &str,
    ) -> Self {
        let list =
            parameters.iter().zip('a'..).map(|(ty, name)| format!("{ty} %{name}")).join(", ");
        let text = format!(
            "define {result} @f({list}) {attributes} {{\n{body}\nret {result} %r\n}}\n\
             !1 = !{{float 1.0}}\n!3 = !{{float 2.5}}\n"
        );
        Self::of_module(processor, parameters, text)
    }

    fn of_module(processor: &str, parameters: &[&str], text: String) -> Self {
        let function = flatten(processor, &text).unwrap();
        let widths = parameters.iter().map(|ty| width_of(ty)).collect();
        Self { function, widths, text, random: Rng::with_seed(7) }
    }

    /// The result's dwords. The unused bits of the arguments and of `widen` are noise.
    fn run(&mut self, arguments: &[u128]) -> u128 {
        let mut registers = Vec::new();
        for (&argument, &bits) in arguments.iter().zip(&self.widths) {
            let noisy = argument | self.random.u128(..).unbounded_shl(bits);
            registers.extend((0..bits.div_ceil(32)).map(|index| (noisy >> (32 * index)) as u32));
        }
        let mut values = vec![0; self.function.values.len()];
        let mut block = BlockId(0);
        loop {
            self.evaluate_all(&registers, &mut values);
            let next = match &self.function.blocks[block].exit {
                &Exit::Jump(target) => target,
                &Exit::Branch { condition, then, .. } if values[condition] != 0 => then,
                &Exit::Branch { otherwise, .. } => otherwise,
                exit => {
                    return exit
                        .operands()
                        .iter()
                        .rfold(0, |sum, &x| sum << 32 | u128::from(values[x]));
                }
            };
            let inputs =
                self.function.edge_values(block, next).iter().map(|&x| values[x]).collect_vec();
            for (&phi, input) in self.function.blocks[next].phis.iter().zip(inputs) {
                assert_eq!(input & self.function.values[phi].known_zero, 0, "{}", self.function);
                values[phi] = input;
            }
            block = next;
        }
    }

    fn evaluate_all(&mut self, registers: &[u32], values: &mut [u64]) {
        // One run sees one hardware: an approximation errs alike each time it is evaluated.
        let mut random =
            Rng::with_seed(registers.iter().fold(0, |sum, &x| sum * 3 % (1 << 60) + u64::from(x)));
        for (index, data) in self.function.values.iter().enumerate() {
            let noise = random.u64(..);
            values[index] = match &data.def {
                &Def::Const(bits) => bits,
                &Def::Input(input) => {
                    let source = self.function.interface.inputs[input as usize].source;
                    let is_it =
                        |&number: &usize| source == Source::Fixed(Register::vgpr(number as _));
                    (0..registers.len()).find(is_it).map_or(0, |number| registers[number].into())
                }
                Def::Pure { op, operands, .. } => {
                    let bits = |&x| {
                        Bits::new(
                            self.function.values[x as crate::flat::Value].ty.bits(),
                            values[x],
                        )
                    };
                    let operands = operands.iter().map(bits).collect_vec();
                    disturb(
                        *op,
                        &operands,
                        evaluate(*op, &operands, self.function.machine()).u64(),
                        noise,
                    )
                }
                Def::Undef => noise & data.ty.mask(),
                Def::Phi { .. } | Def::Result(_) => continue,
            };
        }
    }
}

/// Gives a result the error that the hardware may: the float on either side of the true value for
/// f32, and 24 right bits for f64.
fn disturb(op: Op, operands: &[Bits], result: u64, noise: u64) -> u64 {
    use Opcode::*;
    let opcode = match op {
        Op::Generic(crate::semantics::Generic::Widen, ty) => {
            return operands[0].u64() | noise << (ty.bits() / 2) & ty.mask();
        }
        Op::Machine(opcode, _) => opcode,
        _ => return result,
    };
    let exact: fn(f64) -> f64 = match opcode {
        // Newton's method cannot mend this one reciprocal, so exact division relies on it.
        v_rcp_f32 if operands[0].u64().trailing_ones() >= 23 => return result,
        v_rcp_f32 | v_rcp_iflag_f32 => f64::recip,
        v_sqrt_f32 => f64::sqrt,
        v_rsq_f32 => |x| x.sqrt().recip(),
        v_exp_f32 => f64::exp2,
        v_log_f32 => f64::log2,
        v_rcp_f64 | v_rsq_f64 if f64::from_bits(result).is_normal() => return result ^ noise >> 35,
        _ => return result,
    };
    let (nearest, exact) = (f32::from_bits(result as u32), exact(operands[0].f64()));
    let other = if f64::from(nearest) < exact { nearest.next_up() } else { nearest.next_down() };
    let is_free = nearest.is_normal() && other.is_normal() && f64::from(nearest) != exact;
    if is_free && noise & 1 == 0 { other.to_bits().into() } else { result }
}

fn mask(bits: u32) -> u128 {
    u128::MAX >> (128 - bits)
}

fn signed(x: u128, bits: u32) -> i128 {
    ((x << (128 - bits)) as i128) >> (128 - bits)
}

/// Numbers of every size, often near a power of two or negative.
fn random_integer(random: &mut Rng, bits: u32) -> u128 {
    let size = if random.bool() { bits } else { random.u32(1..=bits) };
    let number = match random.u8(..4) {
        0 => (1u128 << (size - 1)).wrapping_add(random.u128(..5)).wrapping_sub(2),
        _ => random.u128(..) & mask(size),
    };
    (if random.u8(..4) == 0 { !number } else { number }) & mask(bits)
}
