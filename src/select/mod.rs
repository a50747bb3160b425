//! Instruction selection in an e-graph.
