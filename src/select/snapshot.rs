//! What is kept of a saturated e-graph. Extraction can then have the memory of egg's tables.

use std::ops::Range;

use egg::{Id, Language};
use rustc_hash::FxHashSet;

use super::RuleSet;
use super::analysis::ClassData;
use super::graph::{Birth, Graph};
use super::node::{Head, Node};
use crate::flat::Value;
use crate::semantics::{Op, Variant};

pub struct Snapshot<'a> {
    pub rules: &'a RuleSet,
    pub births: Vec<Birth>,
    /// By rule, how often it has fired.
    pub matches: Vec<u32>,
    /// The number of classes, and of nodes.
    pub size: (usize, usize),
    /// Class by class, with canonical operands.
    nodes: Vec<Node>,
    /// By any id: the canonical one, and its nodes.
    classes: Vec<(Id, Range<u32>)>,
    /// By canonical id.
    data: Vec<ClassData>,
    /// The nodes for the second results of instructions.
    flags: FxHashSet<Node>,
}

#[derive(Clone, Copy)]
pub struct Class<'a> {
    pub id: Id,
    pub data: &'a ClassData,
    pub nodes: &'a [Node],
}

impl<'a> Snapshot<'a> {
    pub fn of(mut graph: Graph<'a>) -> Self {
        graph.rebuild();
        let size = graph.size();
        let Graph { egraph, rules, births, matches, .. } = graph;
        let (ends, ids) = (&egraph.analysis.ends, 0..egraph.nodes().len());
        let mut nodes = Vec::with_capacity(size.1);
        let mut classes: Vec<_> = ids.clone().map(|id| (egraph.find(id.into()), 0..0)).collect();
        for class in egraph.classes() {
            let start = nodes.len();
            nodes.extend_from_slice(&class.nodes);
            for end in ends.of(class.id) {
                let end = end.map_children(|id| classes[usize::from(id)].0);
                if !nodes[start..].contains(&end) {
                    nodes.push(end);
                }
            }
            classes[usize::from(class.id)].1 = start as u32..nodes.len() as u32;
        }
        ids.for_each(|id| classes[id] = classes[usize::from(classes[id].0)].clone());
        let is_flag =
            |node: &Node| matches!(node.head, Head::Op(Op::Machine(_, Variant { flag: true, .. })));
        let flags = nodes.iter().copied().filter(is_flag).collect();
        Self { rules, births, matches, size, nodes, classes, data: egraph.analysis.data, flags }
    }

    #[inline]
    pub fn class(&self, id: Id) -> Class<'_> {
        let (id, Range { start, end }) = self.classes[usize::from(id)];
        let nodes = &self.nodes[start as usize..end as usize];
        Class { id, data: &self.data[usize::from(id)], nodes }
    }

    /// One more than the highest id.
    pub fn id_count(&self) -> usize {
        self.classes.len()
    }

    /// Whether the graph has this node for an instruction's second result.
    pub fn has_flag(&self, node: &Node) -> bool {
        self.flags.contains(node)
    }

    /// The node of a class that is the nearest to the program's own words.
    pub fn oldest(&self, class: Id) -> &Node {
        self.class(class).nodes.iter().min_by_key(|node| node.birth).expect("no class is empty")
    }

    /// The first value of the program for whose sake a node of the class was made.
    pub fn cause_of(&self, class: Id) -> Value {
        self.births[self.oldest(class).birth as usize].value
    }
}
