//! Cost models, and the figures of finished code.
