//! Instructions to bytes and text, and back.
