//! The symbolic domain: hash-consed terms in a store that belongs to the thread.

use std::cell::RefCell;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::simplify;
use crate::semantics::{Arithmetic, Binary, Bits, Domain, domain_operators};

/// A bit vector that depends on inputs. It is valid inside the [`scope`] that made it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Term {
    /// Operands have lower numbers than their users.
    number: u32,
    width: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Operator {
    Constant(Bits),
    /// An entry of the store's names.
    Input(u32),
    Binary(Binary),
    /// The high half of the unsigned product of two 32-bit values.
    MulHigh,
    /// From this bit up.
    Extract(u32),
    /// `(low, high)`
    Concat,
    SignExtend,
    Select,
    Arithmetic(Arithmetic),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Node {
    pub operator: Operator,
    pub width: u32,
    /// Filled up with [`Term::NONE`].
    pub terms: [Term; 3],
}

impl Node {
    pub fn operands(&self) -> &[Term] {
        &self.terms[..self.terms.iter().take_while(|&&term| term != Term::NONE).count()]
    }
}

#[derive(Default)]
struct Store {
    nodes: Vec<Node>,
    /// What each node that was asked for has been simplified to.
    results: FxHashMap<Node, Term>,
    names: Vec<String>,
    /// How many simplifications are under way, one inside the other.
    depth: u32,
}

/// Deeper than this, terms are left as they are, so that the stack stays small.
const DEEPEST: u32 = 96;

thread_local! {
    static STORE: RefCell<Store> = RefCell::default();
}

/// Runs `work` with an empty store of terms, which is dropped afterwards.
pub fn scope<R>(work: impl FnOnce() -> R) -> R {
    let outer = STORE.take();
    let result = work();
    STORE.set(outer);
    result
}

/// How many terms the current scope holds.
pub fn term_count() -> usize {
    STORE.with_borrow(|store| store.nodes.len())
}

impl Term {
    const NONE: Self = Self { number: u32::MAX, width: 0 };

    /// A new input. Its name is for counterexamples.
    pub fn input(name: &str, width: u32) -> Self {
        let index = STORE.with_borrow_mut(|store| {
            store.names.push(name.to_owned());
            store.names.len() - 1
        });
        Self::new(Operator::Input(index as u32), width, &[])
    }

    /// The name of an input.
    pub fn name(self) -> Option<String> {
        let Operator::Input(index) = self.node().operator else { return None };
        Some(STORE.with_borrow(|store| store.names[index as usize].clone()))
    }

    pub(super) fn node(self) -> Node {
        STORE.with_borrow(|store| store.nodes[self.number as usize])
    }

    pub(super) fn new(operator: Operator, width: u32, operands: &[Self]) -> Self {
        let mut node = Node { operator, width, terms: [Self::NONE; 3] };
        node.terms[..operands.len()].copy_from_slice(operands);
        if simplify::commutes(operator) && simplify::rank(operands[0]) > simplify::rank(operands[1])
        {
            node.terms.swap(0, 1);
        }
        if let Some(term) = STORE.with_borrow(|store| store.results.get(&node).copied()) {
            return term;
        }
        let depth = STORE.with_borrow_mut(|store| {
            store.depth += 1;
            store.depth
        });
        let is_leaf = operands.is_empty();
        let simpler = if is_leaf || depth > DEEPEST { None } else { simplify::simplify(node) };
        STORE.with_borrow_mut(|store| {
            store.depth -= 1;
            let term = simpler.unwrap_or_else(|| {
                store.nodes.push(node);
                Self { number: store.nodes.len() as u32 - 1, width }
            });
            debug_assert_eq!(term.width, width, "{node:?}");
            store.results.insert(node, term);
            term
        })
    }

    /// The terms that `roots` are made of, with each operand before its users.
    pub(super) fn cone(roots: &[Self]) -> Vec<Self> {
        let mut seen = rustc_hash::FxHashSet::default();
        let mut cone = Vec::new();
        let mut stack: Vec<(Self, bool)> = roots.iter().rev().map(|&root| (root, false)).collect();
        while let Some((term, opened)) = stack.pop() {
            if opened {
                cone.push(term);
            } else if seen.insert(term) {
                stack.push((term, true));
                stack.extend(term.node().operands().iter().map(|&operand| (operand, false)));
            }
        }
        cone
    }

    /// This term with others in place of some of its parts.
    pub fn substitute(self, replacements: &[(Self, Self)]) -> Self {
        let mut new: FxHashMap<Self, Self> = replacements.iter().copied().collect();
        for term in Self::cone(&[self]) {
            if !new.contains_key(&term) {
                let node = term.node();
                let operands: SmallVec<[Self; 3]> =
                    node.operands().iter().map(|old| new[old]).collect();
                new.insert(term, Self::new(node.operator, node.width, &operands));
            }
        }
        new[&self]
    }
}

domain_operators!(Term);

impl Domain for Term {
    fn constant(width: u32, value: u128) -> Self {
        Self::new(Operator::Constant(Bits::new(width, value)), width, &[])
    }

    fn garbage(width: u32) -> Self {
        Self::input("garbage", width)
    }

    fn width(self) -> u32 {
        self.width
    }

    fn known(self) -> Option<u128> {
        match self.node().operator {
            Operator::Constant(bits) => Some(bits.value()),
            _ => None,
        }
    }

    fn binary(self, op: Binary, other: Self) -> Self {
        assert_eq!(self.width, other.width, "operands of {op:?}");
        let compares = matches!(op, Binary::Eq | Binary::Ult | Binary::Slt);
        Self::new(Operator::Binary(op), if compares { 1 } else { self.width }, &[self, other])
    }

    fn extract(self, low: u32, width: u32) -> Self {
        if width == self.width { self } else { Self::new(Operator::Extract(low), width, &[self]) }
    }

    fn concat(self, high: Self) -> Self {
        Self::new(Operator::Concat, self.width + high.width, &[self, high])
    }

    fn sext(self, width: u32) -> Self {
        if width == self.width { self } else { Self::new(Operator::SignExtend, width, &[self]) }
    }

    fn select(self, then: Self, otherwise: Self) -> Self {
        Self::new(Operator::Select, then.width, &[self, then, otherwise])
    }

    fn minimum(self, signed: bool, other: Self) -> Self {
        let (a, b) = (self.min(other), self.max(other));
        a.less(signed, b).select(a, b)
    }

    fn maximum(self, signed: bool, other: Self) -> Self {
        let (a, b) = (self.min(other), self.max(other));
        a.less(signed, b).select(b, a)
    }

    fn arithmetic(op: Arithmetic, operands: &[Self]) -> Self {
        Self::new(Operator::Arithmetic(op), op.result_width(operands[0].width), operands)
    }
}

impl Operator {
    /// The result on concrete operands. An input has none.
    pub fn apply(self, width: u32, operands: &[Bits]) -> Option<Bits> {
        Some(match self {
            Self::Constant(bits) => bits,
            Self::Input(_) => return None,
            Self::Binary(op) => operands[0].binary(op, operands[1]),
            Self::MulHigh => (operands[0].zext(64) * operands[1].zext(64)).high_half(),
            Self::Extract(low) => operands[0].extract(low, width),
            Self::Concat => operands[0].concat(operands[1]),
            Self::SignExtend => operands[0].sext(width),
            Self::Select => operands[0].select(operands[1], operands[2]),
            Self::Arithmetic(op) => Bits::arithmetic(op, operands),
        })
    }
}
