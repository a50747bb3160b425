//! The domain of a whole wave's values, in which a meaning is looked up once for all lanes.

use super::{Arithmetic, Binary, Bits, Domain, domain_operators};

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

    /// Applies a function of [`Bits`] in each lane. The common width gets a loop of its own.
    #[inline(always)]
    fn lanewise<const COUNT: usize>(
        width: u32,
        operands: [&Self; COUNT],
        function: impl Fn([Bits; COUNT]) -> Bits,
    ) -> Self {
        if operands.iter().all(|operand| operand.width == 32) {
            Self::from_fn(width, |lane| {
                function(operands.map(|x| Bits::new(32, x.values[lane]))).u64()
            })
        } else {
            Self::from_fn(width, |lane| {
                function(operands.map(|x| Bits::new(x.width, x.values[lane]))).u64()
            })
        }
    }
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
        self.values.iter().all(|&value| value == self.values[0]).then_some(self.values[0].into())
    }

    fn binary(self, op: Binary, other: Self) -> Self {
        macro_rules! loops {
            ($($width:expr => $($op:ident)*;)*) => {
                match op {
                    $($(Binary::$op => Self::lanewise($width, [&self, &other], |[a, b]| a.binary(Binary::$op, b)),)*)*
                }
            };
        }
        loops! {
            self.width => Add Sub Mul And Or Xor Shl Lshr Ashr Udiv Urem;
            1 => Eq Ult Slt;
        }
    }

    fn extract(self, low: u32, width: u32) -> Self {
        Self::from_fn(width, |lane| self.values[lane] >> low)
    }

    fn concat(self, high: Self) -> Self {
        Self::from_fn(self.width + high.width, |lane| {
            self.values[lane] | high.values[lane] << self.width
        })
    }

    #[inline]
    fn zext(self, width: u32) -> Self {
        Self { width, ..self }
    }

    fn sext(self, width: u32) -> Self {
        let sign = 1 << (self.width - 1);
        Self::from_fn(width, |lane| (self.values[lane] ^ sign).wrapping_sub(sign))
    }

    fn select(self, then: Self, otherwise: Self) -> Self {
        Self::from_fn(then.width, |lane| {
            let taken = self.values[lane].wrapping_neg();
            (then.values[lane] & taken) | (otherwise.values[lane] & !taken)
        })
    }

    fn arithmetic(op: Arithmetic, operands: &[Self]) -> Self {
        let width = op.result_width(operands[0].width);
        match (op, operands) {
            (Arithmetic::Add, [a, b]) => {
                Self::lanewise(width, [a, b], |x| Bits::arithmetic(Arithmetic::Add, &x))
            }
            (Arithmetic::Mul, [a, b]) => {
                Self::lanewise(width, [a, b], |x| Bits::arithmetic(Arithmetic::Mul, &x))
            }
            _ => {
                let all = std::array::from_fn::<_, 3, _>(|index| {
                    &operands[index.min(operands.len() - 1)]
                });
                Self::lanewise(width, all, |x| Bits::arithmetic(op, &x))
            }
        }
    }

    fn flush(self) -> Self {
        Self::lanewise(self.width, [&self], |[x]| x.flush())
    }

    fn count_ones(self) -> Self {
        Self::lanewise(self.width, [&self], |[x]| x.count_ones())
    }

    fn leading_zeros(self) -> Self {
        Self::lanewise(self.width, [&self], |[x]| x.leading_zeros())
    }

    fn reverse_bits(self) -> Self {
        Self::lanewise(self.width, [&self], |[x]| x.reverse_bits())
    }
}
