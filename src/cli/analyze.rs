//! `eggcn analyze`: prints what an analysis finds.

use std::path::PathBuf;

use clap::Subcommand;

use super::Failure;
use super::files::{self, Source};
use crate::analysis::IrDivergence;
use crate::diagnostic::Span;
use crate::ir::{Function, Module, Value};

const MARK: &str = "DIVERGENT: ";

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Mark the arguments, instructions and branches that may differ between lanes
    Divergence {
        /// A file of LLVM IR, or `-`
        input: PathBuf,
    },
}

pub fn run(Command::Divergence { input }: &Command) -> Result<(), Failure> {
    let (source, module) = Source::read_module(input)?;
    let listings: Vec<_> =
        module.definitions().map(|it| listing(&module, it, &source.text)).collect();
    files::print(&listings.join("\n"))
}

fn listing(module: &Module, function: &Function, text: &str) -> String {
    let divergence = IrDivergence::of(module, function);
    let quote = |span: Span| &text[span.start as usize..span.end as usize];
    let line = |value, span| {
        let mark = if divergence.is_divergent(value) { MARK } else { "" };
        let words: Vec<_> = quote(span).lines().map(str::trim).collect();
        format!("  {mark:width$}{}\n", words.join(" "), width = MARK.len())
    };
    let mut listing = format!("function {}\n", quote(function.span));
    for (index, parameter) in (0..).zip(&function.parameters) {
        listing += &line(Value::Parameter(index), parameter.span);
    }
    for block in &function.blocks {
        listing += match quote(block.label) {
            "" => "(unnamed)",
            label => label,
        };
        listing += ":\n";
        listing.extend(
            block
                .instructions()
                .map(|id| line(Value::Instruction(id), function.instructions[id].span)),
        );
    }
    listing
}
