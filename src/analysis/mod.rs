//! Facts about a function, in any of its forms.

mod divergence;

pub use divergence::{Divergence, IrDivergence};
