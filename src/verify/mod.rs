//! Machine code against the IR's meaning.

pub mod machine;
