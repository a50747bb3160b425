//! A set of rule files, whose rules are parsed when a program first has their root operation.

use std::borrow::Cow;
use std::sync::OnceLock;

use rustc_hash::FxHashSet;

use super::catalog::{Catalog, Entry};
use super::{Rule, RuleId, family, parser};
use crate::diagnostic::{Diagnostic, Span};
use crate::select::pattern::Group;
use crate::semantics::{Op, Variant};

// `FILES`, `TEXT`, `ENTRIES` and `BY_ROOT`, which the build script makes of rules/.
include!(concat!(env!("OUT_DIR"), "/built_in_rules.rs"));

#[derive(Clone, Debug)]
pub struct RuleFile {
    pub name: Cow<'static, str>,
    pub text: Cow<'static, str>,
}

/// The rules that selection may use.
#[derive(Clone, Debug, Default)]
pub struct RuleSet {
    files: Vec<RuleFile>,
    catalog: Catalog,
    disabled: FxHashSet<RuleId>,
    /// By the first rule with each root.
    groups: Vec<OnceLock<Box<Group>>>,
}

impl RuleSet {
    /// The rules that eggcn carries.
    pub fn built_in() -> Self {
        Self {
            files: FILES
                .iter()
                .map(|&(name, text)| RuleFile { name: name.into(), text: text.into() })
                .collect(),
            catalog: Catalog {
                text: TEXT.into(),
                entries: ENTRIES.into(),
                by_root: BY_ROOT.into(),
            },
            disabled: FxHashSet::default(),
            groups: vec![OnceLock::new(); ENTRIES.len()],
        }
    }

    /// Adds the rules of a file, or none of them if one is faulty. This does not prove them.
    pub fn add(&mut self, name: &str, text: &str) -> Result<(), Diagnostic> {
        let families = family::families(text)?;
        let mut names = FxHashSet::default();
        for family in &families {
            let name = &text[family.name.clone()];
            if !names.insert(name) {
                return Err(Diagnostic::new(
                    family.name.clone(),
                    format!("two rules are named `{name}`"),
                ));
            }
            for index in 0..family.members() {
                let expansion = family.expand(text, index);
                parser::body(&expansion.text).map_err(|error| expansion.locate(error))?;
            }
        }
        self.catalog.add(self.files.len(), text, &families);
        self.files.push(RuleFile { name: name.to_owned().into(), text: text.to_owned().into() });
        self.groups = vec![OnceLock::new(); self.id_count()];
        Ok(())
    }

    /// Switches off each rule whose name or family's name matches, and says how many there were.
    pub fn disable(&mut self, pattern: &glob::Pattern) -> usize {
        let matches = |&id: &RuleId| {
            let name = self.name(id);
            pattern.matches(name)
                || name.split_once('/').is_some_and(|(family, _)| pattern.matches(family))
        };
        let matching: Vec<RuleId> = self.ids().filter(matches).collect();
        self.disabled.extend(&matching);
        self.groups.fill(OnceLock::new());
        matching.len()
    }

    pub(crate) fn files(&self) -> &[RuleFile] {
        &self.files
    }

    /// One more than the highest id.
    pub(crate) fn id_count(&self) -> usize {
        self.catalog.entries.len()
    }

    fn ids(&self) -> impl Iterator<Item = RuleId> {
        (0..self.id_count()).map(RuleId::new).filter(|id| !self.disabled.contains(id))
    }

    /// Every enabled rule, in the order of the files.
    pub(crate) fn rules(&self) -> impl Iterator<Item = Rule> {
        self.ids().map(|id| self.rule(id))
    }

    pub(crate) fn name(&self, id: RuleId) -> &str {
        self.catalog.text(self.catalog.entries[id].name)
    }

    fn rule(&self, id: RuleId) -> Rule {
        let Entry { file, span: [start, end], simplifies, body, .. } = self.catalog.entries[id];
        let body = parser::body(self.catalog.text(body)).unwrap_or_else(|error| {
            panic!("the built-in rule `{}` is faulty: {error}", self.name(id))
        });
        let (settings, guards) =
            body.conditions.into_iter().partition(|condition| condition.variables() == 0);
        Rule {
            id,
            name: self.name(id).to_owned(),
            file: file as usize,
            span: Span { start, end },
            variables: body.variables,
            left: body.left,
            right: body.right,
            settings,
            guards,
            one_way: body.one_way,
            simplifies,
        }
    }

    /// The enabled rules whose left side has `op` at its root.
    pub(in crate::select) fn group(&self, op: Op) -> Option<&Group> {
        let address;
        let (root, width, Variant { flag, clamp, lanes }) = match op {
            Op::Generic(generic, width) => {
                (generic.signature().name, width.bits(), Variant::default())
            }
            Op::Machine(opcode, variant) => (opcode.name(), 0, variant),
            Op::Address(..) => {
                address = op.to_string();
                (address.as_str(), 0, Variant::default())
            }
        };
        let mut members =
            self.catalog.with_root(root, width, [flag, clamp, lanes]).map(RuleId).peekable();
        let group = &self.groups[*members.peek()?];
        let enabled = members.filter(|id| !self.disabled.contains(id));
        Some(group.get_or_init(|| Box::new(Group::new(enabled.map(|id| self.rule(id))))))
    }
}
