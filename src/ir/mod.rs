//! LLVM IR text: its reader, checker and printer.
