//! The GCN instruction set and its processors.
