//! Global memory as one work-item sees it.
//!
//! An address is a base and a constant offset. The IR's accesses fix the bases; each access of the
//! machine is matched with one of them, and the proof has to show that the match is right.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use crate::prove::{Term, constant_difference, refines, split_offset};
use crate::semantics::Domain;

/// Further from a base than this, an address is not taken to belong to it.
const REACH: u128 = 1 << 40;

/// An entry of [`Contents::bases`], and an offset from it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Place(usize, i64);

impl Place {
    pub fn after(self, bytes: u32) -> Self {
        Self(self.0, self.1.wrapping_add(bytes.into()))
    }
}

/// What memory holds on entry. Nothing is assumed about two bases that may be equal.
#[derive(Default)]
pub(super) struct Contents {
    /// Each with whether nothing writes what is read through it.
    bases: Vec<(Term, bool)>,
    bytes: FxHashMap<Place, Term>,
    /// The places that the IR touches.
    touched: Vec<Place>,
}

impl Contents {
    /// The place of an address of the IR.
    pub fn place(&mut self, address: Term, is_constant: bool) -> Place {
        let (base, offset) = split_offset(address);
        let index = self.bases.iter().position(|&(known, _)| known == base).unwrap_or_else(|| {
            self.bases.push((base, is_constant));
            self.bases.len() - 1
        });
        self.bases[index].1 &= is_constant;
        let place = Place(index, offset);
        self.touched.push(place);
        place
    }

    /// The place that an address of the machine seems to be, and the condition that it is.
    pub fn recognise(&self, address: Term) -> Option<(Place, Term)> {
        let distance = |index: usize| {
            let difference = constant_difference(address, self.bases[index].0)?;
            (difference.abs().value() < REACH).then(|| Place(index, difference.signed() as i64))
        };
        let nearness = |place: &Place| {
            let same_base = self.touched.iter().filter(|touched| touched.0 == place.0);
            same_base.map(|touched| touched.1.abs_diff(place.1)).min()
        };
        let place = (0..self.bases.len()).filter_map(distance).min_by_key(nearness)?;
        Some((place, address.equals(self.address(place))))
    }

    fn address(&self, Place(base, offset): Place) -> Term {
        let base = self.bases[base].0;
        base + base.like(offset.into())
    }

    /// Bytes as they were on entry.
    pub fn load(&mut self, place: Place, bytes: u32) -> Term {
        Stores::default().load(self, place, bytes)
    }
}

/// By offset, the condition that a byte was written, and its value.
type Run = BTreeMap<i64, (Term, Term)>;

/// The stores so far, in runs through one base.
#[derive(Clone, Default)]
pub(super) struct Stores(Vec<(usize, Run)>);

impl Stores {
    pub fn load(&self, contents: &mut Contents, first: Place, bytes: u32) -> Term {
        let byte = |index: u32| {
            let place @ Place(base, offset) = first.after(index);
            let mut value =
                *contents.bytes.entry(place).or_insert_with(|| Term::input("memory", 8));
            for (written, run) in self.0.iter().filter(|_| !contents.bases[base].1) {
                for (&at, &(happened, stored)) in run {
                    let same = match *written == base {
                        true => Term::truth(at == offset),
                        false => {
                            contents.address(Place(*written, at)).equals(contents.address(place))
                        }
                    };
                    value = (happened & same).select(stored, value);
                }
            }
            value
        };
        (0..bytes).map(byte).reduce(Term::concat).expect("an access has bytes")
    }

    pub fn store(&mut self, first @ Place(base, _): Place, value: Term, condition: Term) {
        if self.0.last().is_none_or(|(last, _)| *last != base) {
            self.0.push((base, BTreeMap::new()));
        }
        let (_, run) = self.0.last_mut().expect("a run has just been made sure of");
        for index in 0..value.width() / 8 {
            let byte = value.extract(8 * index, 8);
            let (happened, stored) = run.entry(first.after(index).1).or_insert((condition, byte));
            (*happened, *stored) = (*happened | condition, condition.select(byte, *stored));
        }
    }

    /// A condition under which these stores leave memory as `expected` may. Where `poison`, which
    /// mirrors `expected`, has a bit set, any value will do.
    pub fn refine(&self, expected: &Self, poison: &Self) -> Term {
        let mut actual = self.0.iter().peekable();
        let mut all = Term::truth(true);
        for ((base, run), (_, poison)) in expected.0.iter().zip(&poison.0) {
            let nothing = BTreeMap::new();
            let made = actual.next_if(|(other, _)| other == base).map_or(&nothing, |(_, run)| run);
            for (offset, &(happened, byte)) in run {
                let is_free = poison[offset].1;
                let Some(&(did, stored)) = made.get(offset) else {
                    all = all & happened.implies(is_free.is(-1));
                    continue;
                };
                let matches = did & refines(stored & !is_free, byte & !is_free, &[]);
                all = all & happened.select(is_free.is(-1) | matches, !did);
            }
            all = made
                .iter()
                .filter(|(at, _)| !run.contains_key(at))
                .fold(all, |all, (_, &(did, _))| all & !did);
        }
        actual.flat_map(|(_, run)| run.values()).fold(all, |all, &(did, _)| all & !did)
    }
}
