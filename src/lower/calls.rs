//! Calls, each of which is inlined.

use std::mem;

use super::control::Frame;
use super::{Lowered, Lowering, Parts};
use crate::diagnostic::Diagnostic;
use crate::ir::{self, AddressSpace};

const CALL_DEPTH_LIMIT: usize = 128;

impl<'a> Lowering<'a> {
    /// A refusal from inside a callee says which function it costs.
    pub fn call(&mut self, callee: &'a ir::Function, arguments: &[ir::Value]) -> Lowered<Parts> {
        let (span, is_outermost) = (self.span, self.callers.is_empty());
        self.inline(callee, arguments).map_err(|mut refusal| {
            if is_outermost && refusal.span != span {
                refusal.message +=
                    &format!(" (in a call from `{}`)", self.entry.name.escape_debug());
            }
            refusal
        })
    }

    /// Lowers the callee's body in the place of a call.
    fn inline(&mut self, callee: &'a ir::Function, arguments: &[ir::Value]) -> Lowered<Parts> {
        self.check_callee(callee)?;
        self.check_by_value(callee)?;
        let mut frame = Frame::new(callee, self.options);
        for (parameter, &argument) in callee.parameters.iter().zip(arguments) {
            let mut parts = self.parts(argument)?;
            if let Some(ty) = parameter.attributes.by_value {
                let alignment =
                    parameter.attributes.alignment.unwrap_or(self.types().alignment(ty));
                parts = self.copy_by_value(&parts, ty, alignment)?;
            }
            frame.parameters.push(parts);
        }
        frame.continuation = Some(self.new_join());
        let (span, caller) = (self.span, mem::replace(&mut self.frame, frame));
        self.callers.push(caller);
        self.lower_body()?;
        let mut continuation = self.frame.continuation.take().expect("it was set above");
        self.frame = self.callers.pop().expect("it was pushed above");
        self.span = span;
        let result = self.enter_join(&mut continuation, false);
        Ok(match continuation.incoming.is_empty() {
            true => self.undefined(callee.result),
            false => self.unpack_lanes(callee.result, result),
        })
    }

    /// The copy that `byval` asks for is on the stack, where only a private pointer reaches it.
    pub fn check_by_value(&self, function: &ir::Function) -> Lowered<()> {
        let is_misplaced = |parameter: &&ir::Parameter| {
            parameter.attributes.by_value.is_some()
                && self.types().address_space(parameter.ty) != Some(AddressSpace::PRIVATE)
        };
        match function.parameters.iter().find(is_misplaced) {
            Some(parameter) if !function.convention.is_entry() => Err(Diagnostic::new(
                parameter.span,
                "a `byval` pointer has to be in address space 5",
            )),
            _ => Ok(()),
        }
    }

    fn check_callee(&self, callee: &ir::Function) -> Lowered<()> {
        let mut active = self.callers.iter().chain([&self.frame]);
        let cause = if let Some(refusal) = &callee.refusal {
            return Err(refusal.clone());
        } else if callee.is_declaration() {
            "it has no body in this file".into()
        } else if callee.convention.is_entry() {
            "it is a kernel or a shader".into()
        } else if active.any(|frame| std::ptr::eq(frame.function, callee)) {
            "the call is recursive".into()
        } else if self.callers.len() >= CALL_DEPTH_LIMIT {
            format!("calls are nested more than {CALL_DEPTH_LIMIT} deep")
        } else {
            return Ok(());
        };
        let refusal = self.refuse(format!("cannot call `{}`: {cause}", callee.name.escape_debug()));
        Err(refusal.with_help("every call is inlined"))
    }
}
