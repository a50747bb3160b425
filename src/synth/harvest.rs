//! Cuts small expressions out of real functions, and ranks them.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::repertoire::reads_or_makes_floats;
use super::tree::{NAMES, Tree};
use crate::analysis::Divergence;
use crate::cost::Model;
use crate::flat::{Def, Function, Value};
use crate::semantics::{Facts, FloatMode, Generic, Op, Type, is_approximate};

const MOST_OPERATIONS: usize = 5;
const MOST_CONSTANTS: usize = 3;
/// Of the fragments that differ only in their constants, so many are kept.
const MOST_OF_ONE_SHAPE: usize = 3;
const MOST_HOSTS: usize = 4;

/// An expression, and what is known where it occurs.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Fragment {
    pub tree: Tree,
    /// The type of each variable, and its bits that are zero.
    pub variables: Vec<(Type, u64)>,
    pub is_uniform: bool,
    pub mode: FloatMode,
}

pub(super) struct Harvested {
    pub fragment: Fragment,
    /// How often it occurs, with more for each enclosing loop.
    pub weight: u64,
    /// Some of the functions that have it.
    pub hosts: Vec<usize>,
}

/// The fragments of `functions`, the most frequent first.
pub(super) fn harvest(functions: &[Function], model: &Model) -> Vec<Harvested> {
    let mut all: Vec<Harvested> = Vec::new();
    let mut places: FxHashMap<Fragment, usize> = FxHashMap::default();
    for (host, function) in functions.iter().enumerate() {
        let mut weights: FxHashMap<usize, u64> = FxHashMap::default();
        for (fragment, depth) in fragments(function) {
            let place = *places.entry(fragment.clone()).or_insert_with(|| {
                all.push(Harvested { fragment, weight: 0, hosts: Vec::new() });
                all.len() - 1
            });
            *weights.entry(place).or_default() += model.loop_weight(depth);
        }
        for (place, weight) in weights {
            // One unrolled loop must not outweigh what many functions have.
            all[place].weight += weight.isqrt();
            if all[place].hosts.len() < MOST_HOSTS {
                all[place].hosts.push(host);
            }
        }
    }
    all.sort_by_cached_key(|found| {
        (std::cmp::Reverse(found.weight), found.fragment.tree.parts().len())
    });
    let mut shapes: FxHashMap<_, usize> = FxHashMap::default();
    all.retain(|Harvested { fragment, .. }| {
        let count = shapes
            .entry((fragment.tree.text(&|_, _| String::new()), fragment.is_uniform))
            .or_default();
        *count += 1;
        *count <= MOST_OF_ONE_SHAPE
    });
    all
}

/// Each fragment with the depth of its loop.
fn fragments(function: &Function) -> Vec<(Fragment, u32)> {
    let (live, divergence) = (function.live_values(), Divergence::of(function));
    let mut uses = vec![0_u32; live.len()];
    let mut trimmed = function.clone();
    trimmed.for_each_use(|value| uses[value.index()] += 1);
    let cutter = Cutter { function, uses, facts: facts(function) };
    let mut fragments = Vec::new();
    for root in function.value_ids().filter(|value| live[value.index()]) {
        let depth = divergence.loops().depth(divergence.home(root));
        for inner in
            cutter.cuts(root, MOST_OPERATIONS).into_iter().filter(|cut| cutter.is_private(cut))
        {
            let mut leaves = Vec::new();
            let tree = cutter.tree(root, &inner, &mut leaves);
            if (1..=NAMES.len()).contains(&leaves.len()) && is_worth_searching(&tree) {
                let variables = leaves.iter().map(|&leaf| cutter.describe(leaf)).collect();
                // The scalar unit has no floats.
                let is_uniform =
                    !divergence.is_divergent(root) && !tree.operations().any(reads_or_makes_floats);
                let mode = function.interface.float_mode;
                fragments.push((Fragment { tree, variables, is_uniform, mode }, depth));
            }
        }
    }
    fragments
}

/// A tree that only takes a variable apart, or puts two together, is a smaller one in disguise.
fn is_worth_searching(tree: &Tree) -> bool {
    let parts = tree.parts();
    let occurs_once = |part: &Tree| parts.iter().filter(|&&other| other == part).count() == 1;
    let is_lone_variable = |part: &Tree| matches!(part, Tree::Variable(..)) && occurs_once(part);
    let is_disguise = |part: &&Tree| match part {
        Tree::Apply(
            Op::Generic(Generic::Lo | Generic::Hi | Generic::Pack, Type::B64),
            operands,
        ) => operands.iter().all(is_lone_variable),
        _ => false,
    };
    tree.constants().len() <= MOST_CONSTANTS
        && tree.operations().count() <= MOST_OPERATIONS
        && !parts.iter().any(is_disguise)
}

fn facts(function: &Function) -> Vec<Facts> {
    let mut facts: Vec<Facts> = Vec::new();
    for data in &function.values {
        let given = Facts::of_bits(data.ty, data.known_zero, 0);
        facts.push(match &data.def {
            Def::Const(bits) => Facts::constant(data.ty, *bits),
            Def::Pure { op, operands, .. } => {
                let operands = operands.iter().map(|operand| facts[operand.index()]).collect_vec();
                given.meet(Facts::of(*op, &operands, function.machine()))
            }
            _ => given,
        });
    }
    facts
}

struct Cutter<'a> {
    function: &'a Function,
    uses: Vec<u32>,
    facts: Vec<Facts>,
}

impl Cutter<'_> {
    /// The operation of a value, if another may compute the same.
    fn operation(&self, value: Value) -> Option<(Op, &[Value])> {
        use Generic::{Fadd, Fma, Fmul, Fmuladd, Freeze, Widen};
        match &self.function.values[value].def {
            Def::Pure {
                op: Op::Address(..) | Op::Generic(Fmuladd | Freeze | Widen, _), ..
            } => None,
            // What rounds has no exact equal but itself.
            Def::Pure { op: Op::Generic(Fadd | Fmul | Fma, _), .. } => None,
            Def::Pure { op: Op::Machine(opcode, _), .. } if is_approximate(*opcode) => None,
            Def::Pure { op, operands, .. } => Some((*op, operands)),
            _ => None,
        }
    }

    /// Whether only the first value of a cut is needed elsewhere. Taking a half is free, so that
    /// may be shared.
    fn is_private(&self, cut: &[Value]) -> bool {
        let reads = cut.iter().unique().flat_map(|&user| self.function.operands(user)).counts();
        cut[1..]
            .iter()
            .all(|value| self.is_half(*value) || self.uses[value.index()] as usize <= reads[value])
    }

    fn is_half(&self, value: Value) -> bool {
        matches!(self.operation(value), Some((Op::Generic(Generic::Lo | Generic::Hi, _), _)))
    }

    /// The sets of at most `room` values from `root` down.
    fn cuts(&self, root: Value, room: usize) -> Vec<Vec<Value>> {
        let Some((_, operands)) = self.operation(root).filter(|_| room > 0) else {
            return Vec::new();
        };
        let mut cuts = vec![vec![root]];
        for &operand in operands.iter().unique() {
            if self.uses[operand.index()] > 2 && !self.is_half(operand) {
                continue;
            }
            let deeper = cuts.iter().flat_map(|cut| {
                self.cuts(operand, room - cut.len())
                    .into_iter()
                    .map(move |more| [&cut[..], &more].concat())
            });
            cuts.extend(deeper.collect_vec());
        }
        cuts
    }

    fn tree(&self, value: Value, inner: &[Value], leaves: &mut Vec<Value>) -> Tree {
        let ty = self.function.values[value].ty;
        if let Some(bits) = self.function.constant(value) {
            return Tree::Const(bits, ty);
        }
        if let Some((op, operands)) = self.operation(value).filter(|_| inner.contains(&value)) {
            return Tree::Apply(
                op,
                operands.iter().map(|&operand| self.tree(operand, inner, leaves)).collect(),
            );
        }
        if !leaves.contains(&value) {
            leaves.push(value);
        }
        Tree::Variable(leaves.iter().take_while(|&&leaf| leaf != value).count(), ty)
    }

    /// Zeros are rounded to the sizes that instructions care for, so that like fragments meet.
    fn describe(&self, leaf: Value) -> (Type, u64) {
        let (ty, zeros) = (self.function.values[leaf].ty, self.facts[leaf.index()].zeros);
        let high = [1, 8, 16, 24, 31, 32].map(|count| ty.mask() & !(ty.mask() >> count));
        let masks = high.into_iter().chain([0xff, 0xffff]).filter(|mask| zeros & mask == *mask);
        (ty, masks.fold(0, |all, mask| all | mask))
    }
}
