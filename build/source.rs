//! Writes compiled rules as Rust source.

use itertools::Itertools;

use crate::rule::{Item, Part, Prepared, Programs, Rule, Setting, Step};
use crate::semantics::{Flags, Op};

/// `files` are names and texts.
pub fn tables(files: &[(String, String)], rules: &[Rule]) -> String {
    let mut programs = Programs::default();
    programs.add(rules);
    let (mut names, mut name_ends) = (String::new(), Vec::new());
    for rule in rules {
        names += &rule.name;
        name_ends.push(names.len());
    }
    [
        format!("pub static FILES: &[(&str, &str)] = &{files:?};\n"),
        format!("pub static NAMES: &str = {names:?};\n"),
        format!("pub static NAME_ENDS: &[u32] = &{name_ends:?};\n"),
        table("RULES", "Prepared", &programs.rules, prepared),
        table("STEPS", "Step", &programs.steps, step),
        table("PARTS", "Part", &programs.parts, part),
        table("ITEMS", "Item", &programs.items, item),
    ]
    .concat()
}

fn table<T>(name: &str, ty: &str, rows: &[T], row: fn(&T) -> String) -> String {
    format!("pub static {name}: &[{ty}] = &[\n{}];\n", rows.iter().map(row).join(",\n"))
}

fn operation(op: Op) -> String {
    match op {
        Op::Generic(generic, ty) => format!("Op::Generic(Generic::{generic:?}, Type::{ty:?})"),
        Op::Machine(opcode, variant) => format!("Op::Machine(Opcode::{opcode:?}, {variant:?})"),
        Op::Address(space, mode) => format!("Op::Address(Space::{space:?}, Mode::{mode:?})"),
    }
}

/// `Debug` writes valid source for all fields but these two.
fn with_operation(debug: String, op: Op, flags: Flags) -> String {
    debug
        .replace(&format!("{op:?}"), &operation(op))
        .replace(&format!("{flags:?}"), &format!("Flags::from_bits_retain({})", flags.bits()))
}

fn prepared(rule: &Prepared) -> String {
    with_operation(format!("{rule:?}"), rule.op, rule.flags).replace("stage: ", "stage: Stage::")
}

fn step(step: &Step) -> String {
    match *step {
        Step::Open { op, flags, .. } => with_operation(format!("Step::{step:?}"), op, flags),
        _ => format!("Step::{step:?}"),
    }
}

fn part(part: &Part) -> String {
    match *part {
        Part::Variable(_) => format!("Part::{part:?}"),
        Part::Const(bits, ty) => format!("Part::Const({bits}, Type::{ty:?})"),
        Part::Computed(start, ty) => format!("Part::Computed({start}, Type::{ty:?})"),
        Part::Apply(op, arity) => format!("Part::Apply({}, {arity})", operation(op)),
    }
}

fn item(item: &Item) -> String {
    match *item {
        Item::Number(_) | Item::Constant(_) => format!("Item::{item:?}"),
        Item::Query(query, variable) => format!("Item::Query(Query::{query:?}, {variable:?})"),
        Item::Setting(Setting::Feature(feature)) => {
            format!("Item::Setting(Setting::Feature(Feature::{feature:?}))")
        }
        Item::Setting(setting) => format!("Item::Setting(Setting::{setting:?})"),
        Item::Binary(operator) => format!("Item::Binary(Binary::{operator:?})"),
        Item::Call(function) => format!("Item::Call(Function::{function:?})"),
        Item::Eval(op) => format!("Item::Eval({})", operation(op)),
    }
}
