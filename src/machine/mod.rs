//! Machine instructions in SSA form.
