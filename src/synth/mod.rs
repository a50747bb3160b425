//! The search for new rules.
