//! Facts about a function, in any of its forms.

mod demand;
mod divergence;

pub use demand::demanded_bits;
pub use divergence::{Divergence, IrDivergence};
