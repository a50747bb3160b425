//! What each operation computes, written once over a value domain.
