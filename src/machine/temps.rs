//! Virtual registers, and the tuples of them that operands are.

use std::ops::{Deref, DerefMut};

use smallvec::SmallVec;

use crate::index::index_type;

index_type! {
    /// A virtual register of one dword, or one value of SCC. It is defined once.
    Temp
}

impl Temp {
    /// A place in a tuple whose contents do not matter. It has no definition and no bank.
    pub const UNDEF: Self = Self(u32::MAX);
}

/// Temps that an instruction needs in consecutive, aligned registers.
///
/// Nothing builds or splits a tuple: any temps of one bank may form one, the same temp more than
/// once, and the allocator adds a copy where it cannot put them in place. A lane mask is two SGPRs,
/// whose bits mean nothing in the lanes that were inactive where it was made.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Temps(Storage);

/// An operand takes half the room that a `SmallVec` in it would. Equal tuples are stored alike.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Storage {
    Narrow { count: u8, temps: [Temp; NARROW] },
    Wide(Box<SmallVec<[Temp; 8]>>),
}

const NARROW: usize = 3;

impl Temps {
    #[inline]
    fn push(&mut self, temp: Temp) {
        match &mut self.0 {
            Storage::Narrow { count, temps } if usize::from(*count) < NARROW => {
                temps[usize::from(*count)] = temp;
                *count += 1;
            }
            Storage::Narrow { temps, .. } => {
                self.0 = Storage::Wide(Box::new(temps.iter().copied().chain([temp]).collect()));
            }
            Storage::Wide(temps) => temps.push(temp),
        }
    }
}

impl Default for Temps {
    #[inline]
    fn default() -> Self {
        Self(Storage::Narrow { count: 0, temps: [Temp::UNDEF; NARROW] })
    }
}

impl Extend<Temp> for Temps {
    #[inline]
    fn extend<I: IntoIterator<Item = Temp>>(&mut self, temps: I) {
        temps.into_iter().for_each(|temp| self.push(temp));
    }
}

impl FromIterator<Temp> for Temps {
    #[inline]
    fn from_iter<I: IntoIterator<Item = Temp>>(temps: I) -> Self {
        let mut tuple = Self::default();
        tuple.extend(temps);
        tuple
    }
}

impl From<&[Temp]> for Temps {
    fn from(temps: &[Temp]) -> Self {
        temps.iter().copied().collect()
    }
}

impl Deref for Temps {
    type Target = [Temp];

    #[inline]
    fn deref(&self) -> &[Temp] {
        match &self.0 {
            Storage::Narrow { count, temps } => &temps[..usize::from(*count)],
            Storage::Wide(temps) => temps,
        }
    }
}

impl DerefMut for Temps {
    #[inline]
    fn deref_mut(&mut self) -> &mut [Temp] {
        match &mut self.0 {
            Storage::Narrow { count, temps } => &mut temps[..usize::from(*count)],
            Storage::Wide(temps) => temps,
        }
    }
}

impl std::fmt::Debug for Temps {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        self[..].fmt(formatter)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tuple_of_any_width_holds_its_temps() {
        for width in 0..20 {
            let temps: Vec<_> = (0..width).map(Temp).collect();
            let mut reversed: Temps = temps.iter().rev().copied().collect();
            reversed.reverse();
            assert_eq!(reversed[..], temps);
            assert_eq!(reversed, Temps::from(&temps[..]));
        }
    }
}
