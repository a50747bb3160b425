//! Scalar operations in a control-flow graph.
