//! A set of rule files, indexed by the operation at each rule's root.

use std::borrow::Cow;
use std::sync::OnceLock;

use rustc_hash::{FxHashMap, FxHashSet};

use super::family::{self, Family};
use super::{Rule, RuleId, parser};
use crate::diagnostic::Diagnostic;
use crate::select::pattern::Group;
use crate::semantics::Op;

macro_rules! built_in {
    ($($name:literal),* $(,)?) => {
        &[$((concat!("rules/", $name, ".rules"), include_str!(concat!("../../../rules/", $name, ".rules")))),*]
    };
}

/// Among `simplify` rules the first that applies wins, so the order matters.
const BUILT_IN: &[(&str, &str)] = built_in![
    "algebra",
    "bits",
    "logic",
    "halves",
    "integer",
    "carry",
    "choices",
    "multiply",
    "compare",
    "wide",
    "short",
    "float",
    "packed",
    "modifiers",
    "bytes",
    "address",
    "licences",
    "fast_math",
    "unread",
];

#[derive(Clone, Debug)]
pub struct RuleFile {
    pub name: Cow<'static, str>,
    pub text: Cow<'static, str>,
    families: Vec<Family>,
}

#[derive(Clone, Debug)]
struct Member {
    file: u32,
    family: u32,
    /// Which combination of the family's parameters.
    index: u32,
    enabled: bool,
}

/// The rules of one root operation. They are parsed when a program first has that operation.
#[derive(Clone, Debug, Default)]
struct Root {
    members: Vec<RuleId>,
    group: OnceLock<Group>,
}

/// The rules that selection may use.
#[derive(Clone, Debug, Default)]
pub struct RuleSet {
    files: Vec<RuleFile>,
    members: Vec<Member>,
    roots: FxHashMap<Op, Root>,
}

impl RuleSet {
    /// The rules that eggcn carries.
    pub fn built_in() -> Self {
        let mut set = Self::default();
        for &(name, text) in BUILT_IN {
            let families = family::families(text).expect("the built-in rules are tested");
            let file = RuleFile { name: name.into(), text: text.into(), families };
            set.index(file, |file, family, index| {
                parser::root(&family.expand_head(&file.text, index).text)
                    .expect("the built-in rules are tested")
            });
        }
        set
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
        let file =
            RuleFile { name: name.to_owned().into(), text: text.to_owned().into(), families };
        self.index(file, |file, family, index| {
            parser::root(&family.expand(&file.text, index).text)
                .expect("the rule has just been parsed")
        });
        Ok(())
    }

    fn index(&mut self, file: RuleFile, root_of: impl Fn(&RuleFile, &Family, usize) -> Op) {
        for (number, family) in file.families.iter().enumerate() {
            for index in 0..family.members() {
                let root = self.roots.entry(root_of(&file, family, index)).or_default();
                root.members.push(RuleId::new(self.members.len()));
                root.group.take();
                let (file, family, index) = (self.files.len() as u32, number as u32, index as u32);
                self.members.push(Member { file, family, index, enabled: true });
            }
        }
        self.files.push(file);
    }

    /// Switches off each rule whose name or family's name matches, and says how many there were.
    pub fn disable(&mut self, pattern: &glob::Pattern) -> usize {
        let matches = |&id: &RuleId| {
            let name = self.name(id);
            pattern.matches(&name)
                || name.split_once('/').is_some_and(|(family, _)| pattern.matches(family))
        };
        let matching: Vec<RuleId> = self.ids().filter(matches).collect();
        matching.iter().for_each(|&id| self.members[id].enabled = false);
        self.roots.values_mut().for_each(|root| drop(root.group.take()));
        matching.len()
    }

    pub(crate) fn files(&self) -> &[RuleFile] {
        &self.files
    }

    /// One more than the highest id.
    pub(crate) fn id_count(&self) -> usize {
        self.members.len()
    }

    fn ids(&self) -> impl Iterator<Item = RuleId> {
        (0..self.members.len()).map(RuleId::new).filter(|&id| self.members[id].enabled)
    }

    /// Every enabled rule, in the order of the files.
    pub(crate) fn rules(&self) -> impl Iterator<Item = Rule> {
        self.ids().map(|id| self.rule(id))
    }

    fn locate(&self, id: RuleId) -> (&RuleFile, &Family, usize) {
        let member = &self.members[id];
        let file = &self.files[member.file as usize];
        (file, &file.families[member.family as usize], member.index as usize)
    }

    pub(crate) fn name(&self, id: RuleId) -> String {
        let (file, family, index) = self.locate(id);
        family.member_name(&file.text, index)
    }

    pub(crate) fn rule(&self, id: RuleId) -> Rule {
        let (file, family, index) = self.locate(id);
        let expansion = family.expand(&file.text, index);
        let body = parser::body(&expansion.text).unwrap_or_else(|error| {
            panic!(
                "a built-in rule is faulty\n{}",
                expansion.locate(error).render(&file.name, &file.text)
            )
        });
        let (settings, guards) =
            body.conditions.into_iter().partition(|condition| condition.variables() == 0);
        Rule {
            id,
            name: self.name(id),
            file: self.members[id].file as usize,
            span: family.name.clone().into(),
            variables: body.variables,
            left: body.left,
            right: body.right,
            settings,
            guards,
            one_way: body.one_way,
            simplifies: family.simplifies,
        }
    }

    /// The enabled rules whose left side has `op` at its root.
    pub(in crate::select) fn group(&self, op: Op) -> Option<&Group> {
        let root = self.roots.get(&op)?;
        let enabled = root.members.iter().filter(|&&id| self.members[id].enabled);
        Some(root.group.get_or_init(|| Group::new(enabled.map(|&id| self.rule(id)))))
    }
}
