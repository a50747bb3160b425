//! Reads the rules of a file.

use rustc_hash::FxHashSet;

use super::{Rule, RuleId, family, parser};
use crate::diagnostic::Diagnostic;
use crate::semantics::Op;

/// The rules of the file numbered `file`, with ids from `first` on.
pub fn read(
    text: &str,
    file: usize,
    first: usize,
    has_meaning: fn(Op) -> bool,
) -> Result<Vec<Rule>, Diagnostic> {
    let (mut rules, mut names) = (Vec::new(), FxHashSet::default());
    for family in family::families(text)? {
        let name = &text[family.name.clone()];
        if !names.insert(name) {
            return Err(Diagnostic::new(family.name, format!("two rules are named `{name}`")));
        }
        for member in 0..family.members() {
            let expansion = family.expand(text, member);
            let body = parser::body(&expansion.text, has_meaning)
                .map_err(|error| expansion.locate(error))?;
            let (settings, guards) =
                body.conditions.into_iter().partition(|condition| condition.variables() == 0);
            rules.push(Rule {
                id: RuleId::new(first + rules.len()),
                name: family.member_name(text, member),
                file,
                span: family.name.clone().into(),
                variables: body.variables,
                left: body.left,
                right: body.right,
                settings,
                guards,
                one_way: body.one_way,
                simplifies: family.simplifies,
            });
        }
    }
    Ok(rules)
}
