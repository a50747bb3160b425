//! The nodes of a class: those in egg, and the ends beside it.

use std::ops::Range;

use egg::{Id, Language};

use super::analysis::ClassData;
use super::node::{EGraph, Node};

/// The nodes at which no rule starts. Half of all nodes are such instructions and modifiers, and
/// none needs to be found by its operands, so they are spared egg's hashing and unions.
#[derive(Debug, Default)]
pub struct Ends {
    /// Each with the next of its class.
    nodes: Vec<(Node, Option<u32>)>,
    /// By class.
    first: Vec<Option<u32>>,
}

impl Ends {
    fn first_mut(&mut self, class: Id) -> &mut Option<u32> {
        if self.first.len() <= usize::from(class) {
            self.first.resize(2 * usize::from(class) + 64, None);
        }
        &mut self.first[usize::from(class)]
    }

    /// `class` must be canonical, here and below.
    pub fn add(&mut self, class: Id, node: Node) {
        let index = self.nodes.len() as u32;
        let next = self.first_mut(class).replace(index);
        self.nodes.push((node, next));
    }

    pub fn join(&mut self, kept: Id, other: Id) {
        let mut moving = self.first_mut(other).take();
        while let Some(index) = moving {
            let next = self.first_mut(kept).replace(index);
            moving = std::mem::replace(&mut self.nodes[index as usize].1, next);
        }
    }

    pub fn of(&self, class: Id) -> impl Iterator<Item = &Node> {
        let first = self.first.get(usize::from(class)).copied().flatten();
        let indices = std::iter::successors(first, |&index| self.nodes[index as usize].1);
        indices.map(|index| &self.nodes[index as usize].0)
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }
}

pub fn nodes_of(egraph: &EGraph, class: Id) -> impl Iterator<Item = &Node> {
    let class = &egraph[class];
    class.nodes.iter().chain(egraph.analysis.ends.of(class.id))
}

/// A class of a finished graph.
#[derive(Clone, Copy)]
pub struct Class<'a> {
    pub id: Id,
    pub data: &'a ClassData,
    pub nodes: &'a [Node],
}

/// The nodes of a finished graph, class by class, with canonical operands.
pub struct Snapshot<'a> {
    egraph: &'a EGraph,
    nodes: Vec<Node>,
    /// By canonical id.
    ranges: Vec<Range<u32>>,
}

impl<'a> Snapshot<'a> {
    pub fn of(egraph: &'a EGraph) -> Self {
        let ends = &egraph.analysis.ends;
        let mut nodes = Vec::with_capacity(egraph.nodes().len() + ends.len());
        let mut ranges = vec![0..0; egraph.nodes().len()];
        for class in egraph.classes() {
            let start = nodes.len();
            nodes.extend_from_slice(&class.nodes);
            for end in ends.of(class.id) {
                let end = end.map_children(|id| egraph.find(id));
                if !nodes[start..].contains(&end) {
                    nodes.push(end);
                }
            }
            ranges[usize::from(class.id)] = start as u32..nodes.len() as u32;
        }
        Self { egraph, nodes, ranges }
    }

    /// Every id's class, so that reading one needs no hashing.
    pub fn classes(&self) -> Classes<'_> {
        let class = |index: usize| {
            let id = self.egraph.find(index.into());
            let Range { start, end } = self.ranges[usize::from(id)];
            Class {
                id,
                data: &self.egraph.analysis.data[usize::from(id)],
                nodes: &self.nodes[start as usize..end as usize],
            }
        };
        Classes((0..self.ranges.len()).map(class).collect())
    }
}

pub struct Classes<'a>(Vec<Class<'a>>);

impl<'a> std::ops::Index<Id> for Classes<'a> {
    type Output = Class<'a>;

    fn index(&self, id: Id) -> &Class<'a> {
        &self.0[usize::from(id)]
    }
}
