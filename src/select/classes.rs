//! The nodes of a class: those in egg, and the ends beside it.

use egg::Id;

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
