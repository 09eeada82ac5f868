//! The edges of a graph, as one flat list.

use super::Node;

#[derive(Default)]
pub struct Edges {
    /// Where the targets of each node end.
    ends: Vec<u32>,
    targets: Vec<Node>,
}

impl Edges {
    pub fn clear(&mut self) {
        self.ends.clear();
        self.targets.clear();
    }

    /// Adds an edge from the first node that has not been ended.
    pub fn add(&mut self, to: Node) {
        self.targets.push(to);
    }

    pub fn end_node(&mut self) {
        self.ends.push(self.targets.len() as u32);
    }

    pub fn node_count(&self) -> usize {
        self.ends.len()
    }

    pub fn of(&self, node: Node) -> &[Node] {
        let start = node.checked_sub(1).map_or(0, |previous| self.ends[previous as usize]);
        &self.targets[start as usize..self.ends[node as usize] as usize]
    }

    /// A counting sort by target.
    pub fn reverse_into(&self, reversed: &mut Edges) {
        reversed.clear();
        reversed.ends.resize(self.ends.len(), 0);
        reversed.targets.resize(self.targets.len(), 0);
        for &to in &self.targets {
            reversed.ends[to as usize] += 1;
        }
        // Each count becomes its node's start, which filling moves on to its end.
        let mut start = 0;
        for count in &mut reversed.ends {
            start += std::mem::replace(count, start);
        }
        for from in 0..self.ends.len() as Node {
            for &to in self.of(from) {
                let next = &mut reversed.ends[to as usize];
                reversed.targets[*next as usize] = from;
                *next += 1;
            }
        }
    }
}
