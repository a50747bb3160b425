//! Why each instruction of a function was chosen, in four formats.

mod dot;
mod gym;
mod html;
mod pressure;
mod text;

use itertools::Itertools;
use serde::Serialize;

use crate::cost::{Figures, Model, Timing};
use crate::diagnostic::Span;
use crate::emit::instruction_text;
use crate::isa::{Opcode, Target};
use crate::machine::{Code, CodeBlock};
use crate::pipeline::Compiled;
use crate::select::Account;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// Each instruction with its IR, its rules and the alternatives that lost
    Text,
    /// One self-contained page
    Html,
    /// The e-graph for Graphviz, with the extraction marked
    Dot,
    /// The extraction problem, in extraction-gym's format
    Json,
}

#[derive(Serialize)]
struct Instruction {
    text: String,
    /// The IR lines that it came from, counted from 1.
    lines: Vec<usize>,
    /// The entry of the account's needs that it gives.
    need: Option<u32>,
    cycles: u32,
    stall: u64,
    vgprs: u32,
    sgprs: u32,
}

#[derive(Serialize)]
struct Block {
    depth: u32,
    successors: Vec<usize>,
    instructions: Vec<Instruction>,
}

#[derive(Serialize)]
struct Function<'a> {
    name: &'a str,
    figures: Figures,
    /// The most VGPRs for 10 waves, for 9, and so on.
    vgpr_limits: Vec<u32>,
    blocks: Vec<Block>,
    account: Account,
}

#[derive(Serialize)]
struct Explanation<'a> {
    file: &'a str,
    lines: Vec<&'a str>,
    functions: Vec<Function<'a>>,
}

/// Functions that were compiled without their account are left out.
pub fn render(
    file: &str,
    source: &str,
    functions: &[Compiled],
    model: &Model,
    format: Format,
) -> String {
    let line_ends: Vec<usize> = source.match_indices('\n').map(|(at, _)| at).collect();
    let line_of = |span: Span| 1 + line_ends.partition_point(|&end| end < span.start as usize);
    let functions = functions.iter().filter_map(|it| {
        let account = with_names(it.record.account.clone()?, source);
        Some(function(&it.code, account, model, &line_of))
    });
    let explanation =
        Explanation { file, lines: source.lines().collect(), functions: functions.collect() };
    match format {
        Format::Text => text::Text(&explanation).to_string(),
        Format::Html => html::page(&explanation),
        Format::Dot => dot::Dot(&explanation).to_string(),
        Format::Json => gym::json(&explanation),
    }
}

/// Adds to each value the name that the IR has for it, or for what it is a part of.
fn with_names(mut account: Account, source: &str) -> Account {
    for need in &mut account.needs {
        let text = need.origin.map(|span| &source[span.start as usize..span.end as usize]);
        if let Some(name) = text.and_then(defined_name) {
            need.text = format!("({name}) {}", need.text);
        }
    }
    account
}

/// An instruction starts with its name, and a parameter ends with it.
fn defined_name(text: &str) -> Option<&str> {
    let name = match text.split_once('=') {
        Some((result, _)) => result.trim_end(),
        None if text.contains(',') => return None,
        None => text.split_whitespace().next_back()?,
    };
    name.starts_with('%').then_some(name)
}

fn function<'a>(
    code: &'a Code,
    account: Account,
    model: &Model,
    line_of: &impl Fn(Span) -> usize,
) -> Function<'a> {
    let target = code.interface.target;
    let successors: Vec<Vec<usize>> = code
        .blocks
        .iter()
        .enumerate()
        .map(|(index, block)| successors(code, index, block))
        .collect();
    let mut facts =
        Timing::of_each(code, model).into_iter().zip(pressure::live_registers(code, &successors));
    let block = |(block, successors): (&CodeBlock, Vec<usize>)| {
        let instructions = block.insts.iter().zip(facts.by_ref()).map(|(inst, (timing, live))| {
            let need = inst.origin.choice;
            let shared = need.into_iter().flat_map(|need| &account.needs[need as usize].spans);
            let spans = shared.chain([&inst.origin.span]).filter(|span| span.start < span.end);
            Instruction {
                text: match inst.target {
                    Some(target) => format!("{} block {}", inst.instruction.opcode, target.0),
                    None => instruction_text(&inst.instruction, target),
                },
                lines: spans.map(|&span| line_of(span)).sorted().dedup().collect(),
                need,
                cycles: timing.cycles,
                stall: timing.stall,
                vgprs: live.vgprs,
                sgprs: live.sgprs,
            }
        });
        Block { depth: block.loop_depth, successors, instructions: instructions.collect() }
    };
    Function {
        name: &code.interface.name,
        figures: Figures::of(code, model),
        vgpr_limits: (1..=Target::MAX_WAVES).rev().map(|waves| target.max_vgprs(waves)).collect(),
        blocks: code.blocks.iter().zip(successors).map(block).collect(),
        account,
    }
}

fn successors(code: &Code, index: usize, block: &CodeBlock) -> Vec<usize> {
    let last = block.insts.last().map(|inst| inst.instruction.opcode);
    let leaves = matches!(last, Some(Opcode::s_branch | Opcode::s_endpgm | Opcode::s_setpc_b64));
    let next = Some(index + 1).filter(|&next| !leaves && next < code.blocks.len());
    block.insts.iter().filter_map(|inst| Some(inst.target?.index())).chain(next).unique().collect()
}
