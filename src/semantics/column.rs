//! The domain of a whole wave's values, in which a meaning is looked up once for all lanes.

use super::{Arithmetic, Binary, Bits, Domain, domain_operators, ieee};

const LANES: usize = 64;

/// A concrete value of at most 64 bits in each lane.
#[derive(Clone, Copy, Debug)]
pub struct Column {
    values: [u64; LANES],
    width: u32,
}

impl Column {
    /// The low `width` bits of each lane's value.
    #[inline(always)]
    pub fn from_fn(width: u32, value: impl Fn(usize) -> u64) -> Self {
        debug_assert!((1..=64).contains(&width));
        let mask = u64::MAX >> (64 - width);
        let mut column = Self { values: [0; LANES], width };
        for lane in 0..LANES {
            column.values[lane] = value(lane) & mask;
        }
        column
    }

    #[inline(always)]
    pub fn values(&self) -> &[u64; LANES] {
        &self.values
    }
}

/// A column from each lane's bits. It is a macro so that even a debug build makes one plain loop.
macro_rules! each_lane {
    ($width:expr, |$lane:ident| $bits:expr) => {{
        let (mut column, mut $lane) = (Column { values: [0; LANES], width: $width }, 0);
        while $lane < LANES {
            column.values[$lane] = $bits;
            $lane += 1;
        }
        column
    }};
}

/// Computes a [`Bits`] from those of each lane. The common width gets a loop of its own.
macro_rules! lanewise {
    ($width:expr, $($name:ident = $column:expr),* => $result:expr) => {
        if $($column.width == 32)&&* {
            each_lane!($width, |lane| {
                $(let $name = Bits::new(32, $column.values[lane]);)*
                $result.u64()
            })
        } else {
            each_lane!($width, |lane| {
                $(let $name = Bits::new($column.width, $column.values[lane]);)*
                $result.u64()
            })
        }
    };
}

domain_operators!(Column);

impl Domain for Column {
    #[inline]
    fn constant(width: u32, value: u128) -> Self {
        Self { values: [Bits::new(width, value).u64(); LANES], width }
    }

    fn garbage(width: u32) -> Self {
        Self::constant(width, Bits::garbage(width).value())
    }

    #[inline(always)]
    fn width(self) -> u32 {
        self.width
    }

    fn known(self) -> Option<u128> {
        (self.values == [self.values[0]; LANES]).then_some(self.values[0].into())
    }

    fn binary(self, op: Binary, other: Self) -> Self {
        macro_rules! loops {
            ($($width:expr => $($op:ident)*;)*) => {
                match op {
                    $($(Binary::$op => {
                        lanewise!($width, a = self, b = other => a.binary(Binary::$op, b))
                    })*)*
                }
            };
        }
        loops! {
            self.width => Add Sub Mul And Or Xor Shl Lshr Ashr Udiv Urem;
            1 => Eq Ult Slt;
        }
    }

    fn extract(self, low: u32, width: u32) -> Self {
        let mask = u64::MAX >> (64 - width);
        each_lane!(width, |lane| self.values[lane] >> low & mask)
    }

    fn concat(self, high: Self) -> Self {
        let width = self.width + high.width;
        each_lane!(width, |lane| self.values[lane] | high.values[lane] << self.width)
    }

    #[inline]
    fn zext(self, width: u32) -> Self {
        Self { width, ..self }
    }

    fn sext(self, width: u32) -> Self {
        let (sign, mask) = (1 << (self.width - 1), u64::MAX >> (64 - width));
        each_lane!(width, |lane| (self.values[lane] ^ sign).wrapping_sub(sign) & mask)
    }

    fn select(self, then: Self, otherwise: Self) -> Self {
        each_lane!(then.width, |lane| {
            let taken = self.values[lane].wrapping_neg();
            (then.values[lane] & taken) | (otherwise.values[lane] & !taken)
        })
    }

    fn arithmetic(op: Arithmetic, operands: &[Self]) -> Self {
        let (first, last) = (&operands[0], &operands[operands.len() - 1]);
        let (second, width) = (operands.get(1).unwrap_or(first), op.result_width(first.width));
        macro_rules! apply {
            ($op:expr) => {
                lanewise!(width, a = first, b = second, c = last => ieee::evaluate($op, [a, b, c]))
            };
        }
        match op {
            Arithmetic::Add => apply!(Arithmetic::Add),
            Arithmetic::Mul => apply!(Arithmetic::Mul),
            Arithmetic::Fma => apply!(Arithmetic::Fma),
            _ => apply!(op),
        }
    }

    fn flush(self) -> Self {
        lanewise!(self.width, x = self => x.flush())
    }

    fn count_ones(self) -> Self {
        lanewise!(self.width, x = self => x.count_ones())
    }

    fn leading_zeros(self) -> Self {
        lanewise!(self.width, x = self => x.leading_zeros())
    }

    fn reverse_bits(self) -> Self {
        lanewise!(self.width, x = self => x.reverse_bits())
    }
}
