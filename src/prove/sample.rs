//! Tests a claim on concrete inputs.

use fastrand::Rng;
use itertools::Itertools;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Term;
use super::term::Operator;
use crate::semantics::{Bits, Domain, Float};

/// A value for each input, and perhaps for approximations and open NaNs.
pub type Assignment = FxHashMap<Term, Bits>;

/// Terms laid out for quick evaluation.
pub(super) struct Circuit {
    /// Each with the places of its operands.
    gates: Vec<(Term, Operator, SmallVec<[u32; 3]>)>,
    values: Vec<Bits>,
    inputs: Vec<usize>,
    roots: Vec<usize>,
}

impl Circuit {
    pub fn new(roots: &[Term]) -> Self {
        let cone = Term::cone(roots);
        let places: FxHashMap<Term, u32> = cone.iter().copied().zip(0..).collect();
        let gate = |&term: &Term| {
            let node = term.node();
            (term, node.operator, node.operands().iter().map(|operand| places[operand]).collect())
        };
        let gates: Vec<_> = cone.iter().map(gate).collect();
        Self {
            values: cone
                .iter()
                .map(|term| Bits::constant(term.width(), term.known().unwrap_or(0)))
                .collect(),
            inputs: (0..gates.len())
                .filter(|&place| matches!(gates[place].1, Operator::Input(_)))
                .collect(),
            roots: roots.iter().map(|root| places[root] as usize).collect(),
            gates,
        }
    }

    /// The circuit without the identities of its terms.
    pub fn shape(self) -> impl Eq + std::hash::Hash + use<> {
        let gates = self
            .gates
            .into_iter()
            .map(|(term, operator, operands)| (term.width(), operator, operands));
        (gates.collect::<Vec<_>>(), self.roots)
    }

    pub fn size(&self) -> usize {
        self.gates.len()
    }

    pub fn input_bits(&self) -> u32 {
        self.inputs.iter().map(|&place| self.values[place].width()).sum()
    }

    pub fn root(&self, index: usize) -> Bits {
        self.values[self.roots[index]]
    }

    /// Evaluates every gate but those that `given` has a value for.
    pub fn run(&mut self, given: Option<&Assignment>) {
        let mut values = [Bits::truth(false); 3];
        for (place, (term, operator, operands)) in self.gates.iter().enumerate() {
            for (value, &operand) in values.iter_mut().zip(operands) {
                *value = self.values[operand as usize];
            }
            let given = given.and_then(|given| given.get(term).copied());
            if let Some(value) =
                given.or_else(|| operator.apply(term.width(), &values[..operands.len()]))
            {
                self.values[place] = value;
            }
        }
    }

    pub fn assignment(&self) -> Assignment {
        self.inputs.iter().map(|&place| (self.gates[place].0, self.values[place])).collect()
    }

    /// Sets the inputs to the bits of `number`.
    pub fn enumerate(&mut self, mut number: u64) {
        for &place in &self.inputs {
            let width = self.values[place].width();
            self.values[place] = Bits::new(width, number);
            number >>= width;
        }
    }

    fn input_values(&self) -> Vec<Bits> {
        self.inputs.iter().map(|&place| self.values[place]).collect()
    }
}

/// Chooses inputs for a circuit whose first root is an assumption.
///
/// Guards reject nearly all random inputs. So it also changes, a little at a time, inputs that
/// have passed.
pub(super) struct Sampler {
    random: Rng,
    constants: Vec<Bits>,
    passed: Vec<Vec<Bits>>,
}

impl Sampler {
    pub fn new(circuit: &Circuit) -> Self {
        let is_constant = |place: &usize| matches!(circuit.gates[*place].1, Operator::Constant(_));
        let constants = (0..circuit.size()).filter(is_constant).map(|place| circuit.values[place]);
        Self { random: Rng::with_seed(1), constants: constants.collect(), passed: Vec::new() }
    }

    /// Keeps the circuit's present inputs to start from.
    pub fn keep(&mut self, circuit: &Circuit) {
        if self.passed.len() < 64 {
            self.passed.push(circuit.input_values());
        } else {
            self.passed[self.random.usize(..64)] = circuit.input_values();
        }
    }

    /// Runs the circuit on new inputs, and says whether they meet the assumption.
    pub fn run(&mut self, circuit: &mut Circuit) -> bool {
        let start = self.random.choice(&self.passed).filter(|_| self.random.u8(..8) != 0).cloned();
        let changes = if start.is_some() { 2 } else { circuit.inputs.len() };
        let mut values = start.unwrap_or_else(|| circuit.input_values());
        for index in 0..values.len() {
            if self.random.usize(..values.len()) < changes {
                let other = values[self.random.usize(..values.len())];
                values[index] = self.value(values[index].width(), other);
            }
        }
        circuit.inputs.iter().zip(values).for_each(|(&place, value)| circuit.values[place] = value);
        circuit.run(None);
        let passes = circuit.root(0).is_true();
        if passes {
            self.keep(circuit);
        }
        passes
    }

    fn value(&mut self, width: u32, other_input: Bits) -> Bits {
        let related = match self.random.u8(..8) {
            0 => self.random.choice(&self.constants).copied().unwrap_or(other_input),
            1 => other_input,
            _ => return edge_value(&mut self.random, width),
        };
        let related = related.resize(width);
        match self.random.u8(..8) {
            0 => !related,
            1 => -related,
            2 => related.like(width.into()) - related,
            3 => related + related.like(self.random.i128(-2..=2)),
            _ => related,
        }
    }
}

/// A random value that is likely to lie at an edge, as an integer or as a float.
pub fn edge_value(random: &mut Rng, width: u32) -> Bits {
    let any = Bits::new(width, random.u128(..));
    let amount = any.like(random.i128(0..width.into()));
    let value = match random.u8(..10) {
        0 => any.like(0),
        1 => any.like(random.i128(0..=(width + 1).into())),
        2 => any.like(1).shl(amount) + any.like(random.i128(-1..=1)),
        3 => any.like(-1).lshr(any.like(random.i128(0..width.into()))).shl(amount),
        4 | 5 => any.lshr(amount),
        6 | 7 if matches!(width, 16 | 32 | 64) => {
            let special = [0.0, 0.5, 1.0, 2.0, 3.0, f64::INFINITY, f64::NAN][random.usize(..7)];
            let near = any.like_float(special) + any.like([0, 0, 1, -1][random.usize(..4)]);
            return near.copysign(any);
        }
        _ => any,
    };
    if random.u8(..4) == 0 { !value } else { value }
}

/// `a - b`, if it is the same on a few inputs that are small and aligned. It is only a guess.
pub fn constant_difference(a: Term, b: Term) -> Option<Bits> {
    let (mut circuit, mut random) = (Circuit::new(&[a - b]), Rng::with_seed(1));
    let differences = (0..4).map(|_| {
        for &place in &circuit.inputs {
            let width = circuit.values[place].width();
            circuit.values[place] =
                Bits::new(width, random.u16(..1 << 9) & if width > 10 { !15 } else { 0x7c });
        }
        circuit.run(None);
        circuit.root(0)
    });
    differences.dedup().exactly_one().ok()
}
