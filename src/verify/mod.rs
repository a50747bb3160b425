//! Machine code against the IR's meaning.
