//! From LLVM IR to the flat form.
