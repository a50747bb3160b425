//! Proofs by SMT.
