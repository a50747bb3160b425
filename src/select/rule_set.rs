//! A set of rule files, with their rules ready for matching.

use std::borrow::Cow;

use rustc_hash::FxHashSet;

use super::rule::{self, Programs, Rule, RuleId};
use crate::diagnostic::Diagnostic;
use crate::semantics::Op;

/// What the build script makes of rules/.
mod built_in {
    use crate::isa::{Feature, Opcode};
    use crate::select::rule::*;
    use crate::semantics::{Flags, Generic, Mode, Op, Space, Type, Variant};

    include!(concat!(env!("OUT_DIR"), "/built_in_rules.rs"));
}

#[derive(Clone, Debug)]
pub struct RuleFile {
    pub name: Cow<'static, str>,
    pub text: Cow<'static, str>,
}

/// The rules that selection may use.
#[derive(Clone, Debug, Default)]
pub struct RuleSet {
    files: Vec<RuleFile>,
    /// The rules' names, back to back, and where each ends.
    names: Cow<'static, str>,
    name_ends: Cow<'static, [u32]>,
    disabled: FxHashSet<RuleId>,
    /// Of the enabled rules.
    pub(super) programs: Programs,
}

impl RuleSet {
    /// The rules that eggcn carries.
    pub fn built_in() -> Self {
        use built_in::{FILES, ITEMS, NAME_ENDS, NAMES, PARTS, RULES, STEPS};
        let file = |&(name, text): &(&'static str, &'static str)| RuleFile {
            name: name.into(),
            text: text.into(),
        };
        Self {
            files: FILES.iter().map(file).collect(),
            names: NAMES.into(),
            name_ends: NAME_ENDS.into(),
            disabled: FxHashSet::default(),
            programs: Programs {
                rules: RULES.into(),
                steps: STEPS.into(),
                parts: PARTS.into(),
                items: ITEMS.into(),
            },
        }
    }

    /// Adds the rules of a file, or none of them if one is faulty. This does not prove them.
    pub fn add(&mut self, name: &str, text: &str) -> Result<(), Diagnostic> {
        let rules = rule::read(text, self.files.len(), self.id_count(), Op::has_meaning)?;
        for rule in &rules {
            self.names.to_mut().push_str(&rule.name);
            self.name_ends.to_mut().push(self.names.len() as u32);
        }
        self.programs.add(&rules);
        self.files.push(RuleFile { name: name.to_owned().into(), text: text.to_owned().into() });
        Ok(())
    }

    /// Switches off each rule whose name or family's name matches, and says how many there were.
    pub fn disable(&mut self, pattern: &glob::Pattern) -> usize {
        let matches = |id: &RuleId| {
            let name = self.name(*id);
            pattern.matches(name)
                || name.split_once('/').is_some_and(|(family, _)| pattern.matches(family))
        };
        let matching: Vec<RuleId> =
            self.programs.rules.iter().map(|rule| rule.id).filter(matches).collect();
        self.disabled.extend(&matching);
        self.programs.rules.to_mut().retain(|rule| !self.disabled.contains(&rule.id));
        matching.len()
    }

    pub(crate) fn files(&self) -> &[RuleFile] {
        &self.files
    }

    /// One more than the highest id.
    pub(crate) fn id_count(&self) -> usize {
        self.name_ends.len()
    }

    /// Every enabled rule, in the order of the files.
    pub(crate) fn rules(&self) -> impl Iterator<Item = Rule> {
        let mut rules = Vec::new();
        for (index, file) in self.files.iter().enumerate() {
            let read = rule::read(&file.text, index, rules.len(), Op::has_meaning);
            rules.extend(read.expect("each file was read when it was added"));
        }
        rules.into_iter().filter(|rule| !self.disabled.contains(&rule.id))
    }

    pub(crate) fn name(&self, id: RuleId) -> &str {
        let start = id.index().checked_sub(1).map_or(0, |previous| self.name_ends[previous]);
        &self.names[start as usize..self.name_ends[id] as usize]
    }
}
